//! A recommendation's tables.

mod backtest;
mod reason;
mod verdict;

use maplens_summary::Calendar;

use super::units::{bytes, count, counted, millis, number, seconds, timeout};
use super::{Block, Present, Style, Table, texts};
use crate::model::Policy;
use crate::questions::advice::{MapAdvice, Recommendation, Setting, Validation, WeightSource};

impl Present for Recommendation {
    type Row = MapAdvice;

    fn rows(&mut self) -> &mut Vec<MapAdvice> {
        &mut self.maps
    }

    fn verdict(&self, _: Calendar) -> Option<String> {
        Some(verdict::verdict(self))
    }

    fn warnings(&self, _: Calendar) -> Vec<String> {
        texts(&self.warnings)
    }

    fn blocks(&self, Style { top, .. }: Style) -> Vec<Block> {
        let policies = Table::first(top, &self.maps)
            .text("Map", |it| it.map.clone())
            .text("Policy", |it| it.policy.to_string())
            .figure("Evict", |it| timeout(it.evict_mobs_after_s))
            .figure("Unload", |it| timeout(it.unload_after_s))
            .text("Confidence", |it| it.confidence.to_string())
            .text("Reason", |it| it.reason.to_string());
        let mut blocks = vec![Block::Text(verdict::verdict(self)), Block::Text(self.assumptions())];
        blocks.extend(self.validation.iter().flat_map(trial));
        blocks.extend(self.change_blocks(top));
        blocks.extend([
            Block::Heading("Policies".into()),
            Block::Text(self.summary()),
            policies.done(),
        ]);
        if !self.weekly_bursts.is_empty() {
            let bursts = Table::first(top, &self.weekly_bursts)
                .text("Map", |it| it.map.clone())
                .text("When", |it| format!("{} {}", it.weekday, it.time.as_deref().unwrap_or("")))
                .figure("Players", |it| count(it.peak_players.into()))
                .figure("Weeks", |it| it.weeks.to_string());
            blocks.extend([Block::Heading("Weekly crowds".into()), bursts.done()]);
        }
        blocks.extend(self.global_blocks());
        blocks
    }
}

impl Recommendation {
    fn summary(&self) -> String {
        let kinds = [
            (Policy::AlwaysLoaded, "never unloaded"),
            (Policy::KeepWarm, "kept longer than by the baseline"),
            (Policy::Lazy, "unloaded as soon as by the baseline, or sooner"),
        ];
        let kinds = kinds.map(|(policy, meaning)| {
            let maps = self.maps.iter().filter(|map| map.policy == policy).count();
            format!("{} {policy} ({meaning})", count(maps as u64))
        });
        format!("{}: {}.", counted(self.maps.len(), "map"), kinds.join(", "))
    }

    fn assumptions(&self) -> String {
        let mut memory = match self.weights {
            WeightSource::Measured => "Each map's memory is as measured",
            WeightSource::Catalog => "Each map's memory is estimated from the catalog",
            WeightSource::Equal => {
                "All maps count as one size, since no memory is measured and no catalog gives sizes"
            }
        }
        .to_owned();
        let others = self.maps.iter().filter(|map| map.weight_source != self.weights).count();
        if others > 0 {
            memory += &format!(", and guessed for {}", counted(others, "map"));
        }
        format!(
            "A cold load makes a player wait for an unloaded map. The baseline is one rule for all \
             maps: evict (remove) an empty map's mobs after {}, and unload it after {}. The goal is {}. {memory}.",
            timeout(self.baseline.evict_mobs_after_s),
            timeout(self.baseline.unload_after_s),
            self.goal.description,
        )
    }

    fn change_blocks(&self, top: usize) -> Vec<Block> {
        let Some(changes) = &self.changes else { return Vec::new() };
        let shown = |setting: Option<Setting>| match setting {
            None => "not listed".to_owned(),
            Some(Setting { policy: Policy::AlwaysLoaded, .. }) => "AlwaysLoaded".to_owned(),
            Some(Setting { policy, evict_mobs_after_s: evict, unload_after_s: unload }) => {
                format!("{policy}: evict {}, unload {}", timeout(evict), timeout(unload))
            }
        };
        let table = Table::first(top, changes)
            .text("Map", |it| it.map.clone())
            .text("Was", |it| shown(it.from))
            .text("Now", |it| shown(it.to));
        let summary =
            format!("{} changed from the previous policy.", counted(changes.len(), "map"));
        vec![Block::Heading("Changes".into()), Block::Text(summary), table.done()]
    }

    fn global_blocks(&self) -> Vec<Block> {
        let global = &self.global;
        if global.unload_after_s.is_none() && global.evict_mobs_after_s.is_none() {
            return Vec::new();
        }
        let settings = [
            ("rAthena", "mob_remove_delay", global.rathena.mob_remove_delay),
            ("asobi", "zone_idle_timeout", global.asobi.zone_idle_timeout),
            (
                "asobi",
                "max_active_zones",
                global.unload_after_s.and(Some(global.asobi.max_active_zones)),
            ),
        ];
        let table = Table::whole(settings.into_iter().filter(|(.., value)| value.is_some()))
            .text("Host", |(host, ..)| host.to_string())
            .text("Setting", |(_, name, _)| name.to_string())
            .figure("Value", |(.., value)| value.map(|value| value.to_string()));
        let mut text = format!(
            "Evict: {}. Unload: {}. That gives {} cold loads a day, against {} with a policy for each map.",
            timeout(global.evict_mobs_after_s),
            timeout(global.unload_after_s),
            number(global.cold_loads_per_day),
            number(self.predicted.cold_loads_per_day),
        );
        text.extend(global.caution.iter().map(|caution| format!(" {caution}")));
        vec![Block::Heading("One setting for all maps".into()), Block::Text(text), table.done()]
    }
}

fn trial(trial: &Validation) -> [Block; 3] {
    let policies = [
        ("Always loaded", &trial.always_loaded),
        ("Baseline", &trial.baseline),
        ("Advice", &trial.advice),
        ("Hindsight", &trial.hindsight),
    ];
    let table = Table::whole(policies)
        .text("Policy", |(name, _)| name.to_string())
        .figure("Cold loads", |(_, it)| number(it.cold_loads_per_day))
        .figure("Waiting", |(_, it)| it.wait_seconds_per_day.map(seconds))
        .figure("Mean maps", |(_, it)| number(it.mean_resident_maps))
        .figure("Peak maps", |(_, it)| count(it.peak_resident_maps))
        .figure("Mean memory", |(_, it)| it.mean_memory_bytes.map(bytes))
        .figure("Peak memory", |(_, it)| it.peak_memory_bytes.map(bytes))
        .figure("Empty ticks", |(_, it)| it.idle_tick_ms_per_day.map(millis));
    let title =
        format!("Tuned on days up to {}, tested from {}", trial.fitted_to, trial.scored_from);
    let key = "Loads and times are for one day. Empty ticks are the time spent ticking empty maps. \
               Hindsight is the best that anyone could do, knowing when each player would come.";
    [Block::Heading(title), table.done(), Block::Text(key.into())]
}
