//! A recommendation's tables.

mod backtest;
mod forecast;
mod hosts;
mod reason;
mod terms;
mod verdict;
mod warnings;

use maplens_summary::Calendar;

use crate::advice::{
    ForecastTrial, MapAdvice, Recommendation, Setting, Terms, Validation, WeightSource,
};
use crate::core::units::{bytes, count, counted, millis, number, percent, seconds, timeout};
use crate::core::{Block, Policy, Present, Style, Table, texts};

impl Present for Recommendation {
    type Row = MapAdvice;

    fn rows(&mut self) -> &mut Vec<MapAdvice> {
        &mut self.maps
    }

    fn verdict(&self, _: Calendar) -> Option<String> {
        Some(self.conclusion())
    }

    fn warnings(&self, _: Calendar) -> Vec<String> {
        texts(&self.warnings)
    }

    fn blocks(&self, Style { top, .. }: Style) -> Vec<Block> {
        let policies = Table::first(top, &self.maps)
            .text("Map", |it| it.map.clone())
            .text("Policy", |it| it.policy.to_string())
            .figure("Evict", |it| timeout(it.evict_mobs_after_s))
            .figure("Unload", |it| (!self.only_evicts()).then(|| timeout(it.unload_after_s)))
            .figure("Saves", |it| {
                it.memory_saved_bytes.map_or(percent(it.saved_share), |saved| bytes(saved as f64))
            })
            .text("Confidence", |it| it.confidence.to_string())
            .text("Reason", |it| it.reason.to_string());
        let mut blocks = vec![Block::Text(self.conclusion()), Block::Text(self.assumptions())];
        blocks.extend(
            self.validation
                .iter()
                .flat_map(|it| trial(it, self.forecast_trial.as_ref(), self.basis.terms)),
        );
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
                .figure("Weeks", |it| it.weeks.to_string())
                .text("Loaded from", |it| {
                    let map = self.maps.iter().find(|map| map.map == it.map)?;
                    let window = it.window.filter(|window| map.preload.contains(window))?;
                    Some(format!("{} {}", window.weekday, window.time.format("%H:%M")))
                });
            blocks.extend([Block::Heading("Weekly crowds".into()), bursts.done()]);
        }
        blocks.extend(self.global_blocks());
        blocks
    }
}

impl Recommendation {
    fn summary(&self) -> String {
        let terms = self.basis.terms;
        let kinds = [Policy::AlwaysLoaded, Policy::KeepWarm, Policy::Lazy];
        let meanings = terms.either(
            [
                "never unloaded",
                "kept loaded longer than by the baseline",
                "kept loaded no longer than by the baseline",
            ],
            [
                "never evicted",
                "mobs kept longer than by the baseline",
                "mobs kept no longer than by the baseline",
            ],
        );
        let kinds = kinds.into_iter().zip(meanings).filter_map(|(policy, meaning)| {
            let maps = self.maps.iter().filter(|map| map.policy == policy).count();
            (maps > 0).then(|| format!("{} {policy} ({meaning})", count(maps as u64)))
        });
        let saves = match terms.knows_memory {
            true => "the memory that a map saves on average",
            false => terms.either(
                "the share of the time that a map is unloaded",
                "the share of the time that a map is without its mobs",
            ),
        };
        match Vec::from_iter(kinds).join(", ") {
            kinds if kinds.is_empty() => "There is no such map.".into(),
            kinds => {
                format!("{}: {kinds}. They are ranked by {saves}.", counted(self.maps.len(), "map"))
            }
        }
    }

    fn assumptions(&self) -> String {
        let terms = self.basis.terms;
        let mut sizes = match self.weights {
            WeightSource::Measured => "Each map's memory is as measured",
            WeightSource::Catalog => "Each map's memory is estimated from its size, mobs and NPCs",
            WeightSource::Equal => terms.either(
                "All maps count as one size, since neither the host nor a catalog gives sizes",
                "All maps count as one size, since neither the host nor a catalog tells of their mobs",
            ),
        }
        .to_owned();
        let others = self.maps.iter().filter(|map| map.weight_source != self.weights).count();
        if others > 0 {
            sizes += &format!(", and guessed for {}", counted(others, "map"));
        }
        let Setting { evict_mobs_after_s: evict, unload_after_s: unload, .. } = self.baseline;
        let rule = match (evict, unload) {
            (None, None) => return hosts::abilities(&self.host),
            (_, None) => format!("evict an empty map's mobs after {}", timeout(evict)),
            _ if evict == unload => format!("unload an empty map after {}", timeout(unload)),
            _ => format!(
                "evict (remove) an empty map's mobs after {}, and unload it after {}",
                timeout(evict),
                timeout(unload)
            ),
        };
        let wait = terms.either(
            "A cold load makes a player wait for an unloaded map",
            "Eviction removes an empty map's mobs, and a respawn puts them back when a player comes",
        );
        format!(
            "{wait}. The baseline is one rule for all maps: {rule}. The goal is {}. {sizes}. {}",
            self.goal.description,
            hosts::abilities(&self.host),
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
}

fn trial(trial: &Validation, forecast: Option<&ForecastTrial>, terms: Terms) -> [Block; 3] {
    let mut policies = vec![
        ("Always loaded", &trial.always_loaded),
        ("Baseline", &trial.baseline),
        ("Advice", &trial.advice),
        ("Hindsight", &trial.hindsight),
    ];
    if let Some(ForecastTrial { timeouts: Some(timeouts), forecast: Some(forecast), .. }) = forecast
    {
        policies.splice(2..3, [("Time-outs", &timeouts.score), ("Forecast", &forecast.score)]);
    }
    let table = Table::whole(policies)
        .text("Policy", |(name, _)| name.to_string())
        .figure(terms.either("Cold loads", "Respawns"), |(_, it)| {
            number(terms.either(it.cold_loads_per_day, it.mob_respawns_per_day))
        })
        .figure("Preloads", |(_, it)| (it.preloads > 0).then(|| number(it.preloads_per_day)))
        .figure("Waiting", |(_, it)| it.wait_seconds_per_day.map(seconds))
        .figure("Mean maps", |(_, it)| {
            let with_mobs =
                (!terms.knows_memory).then_some(it.memory_share * it.mean_resident_maps);
            terms.either(Some(it.mean_resident_maps), with_mobs).map(number)
        })
        .figure("Peak maps", |(_, it)| terms.either(Some(count(it.peak_resident_maps)), None))
        .figure("Mean memory", |(_, it)| it.mean_memory_bytes.map(bytes))
        .figure("Peak memory", |(_, it)| it.peak_memory_bytes.map(bytes))
        .figure("Empty ticks", |(_, it)| it.idle_tick_ms_per_day.map(millis));
    let title =
        format!("Tuned on days up to {}, tested from {}", trial.fitted_to, trial.scored_from);
    let ticks = (trial.advice.idle_tick_ms_per_day)
        .map_or("", |_| " Empty ticks are the time spent ticking empty maps.");
    let key = format!(
        "Counts and times are for one day. A count of maps is of those {}.{ticks} Hindsight is the \
         best that anyone could do, knowing when each player would come.",
        terms.held()
    );
    [Block::Heading(title), table.done(), Block::Text(key)]
}
