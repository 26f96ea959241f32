//! A recommendation as people read it.

use maplens_summary::Calendar;

use super::explain::timeout;
use super::recommendation::Setting;
use super::{MapAdvice, Recommendation, Validation, WeightSource};
use crate::Policy;
use crate::render::{Block, Report, Table};
use crate::units::{self, or_dash};

impl Report for Recommendation {
    type Row = MapAdvice;

    fn rows(&mut self) -> &mut Vec<MapAdvice> {
        &mut self.maps
    }

    fn blocks(&self, _calendar: Calendar) -> Vec<Block> {
        let mut blocks = vec![Block::Text(self.verdict.clone()), Block::Text(self.basis())];
        blocks.extend(self.validation.iter().flat_map(Validation::blocks));
        blocks.extend(self.change_blocks());
        let rows = self.maps.iter().map(|map| {
            [
                map.map.clone(),
                map.policy.to_string(),
                timeout(map.evict_mobs_after_s),
                timeout(map.unload_after_s),
                map.confidence.to_string(),
                map.reason.clone(),
            ]
        });
        blocks.extend([
            Block::Heading("Policies".into()),
            Block::Text(self.summary()),
            Table::list(["Map", "Policy", ">Evict", ">Unload", "Confidence", "Reason"], rows),
        ]);
        if !self.weekly_bursts.is_empty() {
            let rows = self.weekly_bursts.iter().map(|burst| {
                let when = format!("{} {}", burst.weekday, burst.time.as_deref().unwrap_or(""));
                let players = units::count(burst.peak_players.into());
                [burst.map.clone(), when, players, burst.weeks.to_string()]
            });
            blocks.push(Block::Heading("Weekly bursts".into()));
            blocks.push(Table::list(["Map", "When", ">Players", ">Weeks"], rows));
        }
        blocks.extend(self.global_blocks());
        blocks
    }
}

impl Recommendation {
    /// How many maps get each kind of policy, as a sentence.
    pub fn summary(&self) -> String {
        let kinds = [Policy::AlwaysLoaded, Policy::KeepWarm, Policy::Lazy].map(|policy| {
            let maps = self.maps.iter().filter(|map| map.policy == policy).count();
            format!("{} {policy}", units::count(maps as u64))
        });
        format!("{}: {}.", units::counted(self.maps.len(), "map"), kinds.join(", "))
    }

    /// The goal, the baseline and the weights, as sentences.
    pub fn basis(&self) -> String {
        let others = self.maps.iter().filter(|map| map.weight_source != self.weights).count();
        let mut weights = match self.weights {
            WeightSource::Measured => "measured memory",
            WeightSource::Catalog => "memory estimated from the catalog",
            WeightSource::Equal => "equal, since no memory is measured and no catalog gives sizes",
        }
        .to_owned();
        if others > 0 {
            weights += &format!(", filled in for {} without it", units::counted(others, "map"));
        }
        format!(
            "Goal: {}. Baseline: evict after {}, unload after {}. Weights: {weights}.",
            self.goal.description,
            timeout(self.baseline.evict_mobs_after_s),
            timeout(self.baseline.unload_after_s),
        )
    }

    fn change_blocks(&self) -> Vec<Block> {
        let Some(changes) = &self.changes else { return Vec::new() };
        let shown = |setting: Option<Setting>| match setting {
            None => "not listed".to_owned(),
            Some(Setting { policy: Policy::AlwaysLoaded, .. }) => "AlwaysLoaded".to_owned(),
            Some(Setting { policy, evict_mobs_after_s: evict, unload_after_s: unload }) => {
                format!("{policy}: evict {}, unload {}", timeout(evict), timeout(unload))
            }
        };
        let rows = changes.iter().map(|it| [it.map.clone(), shown(it.from), shown(it.to)]);
        let count = units::counted(changes.len(), "map");
        vec![
            Block::Heading("Changes".into()),
            Block::Text(format!("{count} changed from the previous policy.")),
            Table::list(["Map", "Was", "Now"], rows),
        ]
    }

    fn global_blocks(&self) -> Vec<Block> {
        let global = &self.global;
        if global.unload_after_s.is_none() && global.evict_mobs_after_s.is_none() {
            return Vec::new();
        }
        let zones = global.unload_after_s.map(|_| global.asobi.max_active_zones);
        let settings = [
            ("rAthena", "mob_remove_delay", global.rathena.mob_remove_delay),
            ("asobi", "zone_idle_timeout", global.asobi.zone_idle_timeout),
            ("asobi", "max_active_zones", zones),
        ];
        let rows = settings
            .into_iter()
            .filter_map(|(host, name, value)| Some([host.into(), name.into(), value?.to_string()]));
        let mut text = format!(
            "Evict: {}. Unload: {}, for {} cold loads a day against {} with a policy for each map.",
            timeout(global.evict_mobs_after_s),
            timeout(global.unload_after_s),
            units::number(global.cold_loads_per_day),
            units::number(self.predicted.cold_loads_per_day),
        );
        text.extend(global.caution.iter().map(|caution| format!(" {caution}")));
        vec![
            Block::Heading("One setting for all maps".into()),
            Block::Text(text),
            Table::whole(["Host", "Setting", ">Value"], rows),
        ]
    }
}

impl Validation {
    /// The four policies side by side, under a heading.
    pub fn blocks(&self) -> Vec<Block> {
        let titles = [
            "Policy",
            ">Cold loads",
            ">Wait",
            ">Mean maps",
            ">Peak maps",
            ">Mean memory",
            ">Peak memory",
            ">Idle ticks",
        ];
        let rows = self.side_by_side().map(|(name, score)| {
            [
                name.to_owned(),
                units::number(score.cold_loads_per_day),
                or_dash(score.wait_seconds_per_day, |wait| units::millis(wait * 1000.0)),
                units::number(score.mean_resident_maps),
                units::count(score.peak_resident_maps),
                or_dash(score.mean_memory_bytes, units::bytes),
                or_dash(score.peak_memory_bytes, units::bytes),
                or_dash(score.idle_tick_ms_per_day, units::millis),
            ]
        });
        let title = format!("Fitted up to {}, scored from {}", self.fitted_to, self.scored_from);
        let key = "Loads and times are for one day. Hindsight knows each gap's length ahead.";
        vec![Block::Heading(title), Table::whole(titles, rows), Block::Text(key.into())]
    }
}
