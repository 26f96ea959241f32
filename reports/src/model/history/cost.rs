//! What a map costs when empty, and what each player adds.

use std::borrow::Cow;

use maplens_summary::{Intervals, MapDay, MapDayKey, MapQuarter, Merge, Quarters, minutes};

/// With less spread in its mean players than this, a line through a map's quarter hours is noise.
const LEAST_PLAYER_VARIANCE: f64 = 0.01;

/// Sums over the quarter hours in which a map was loaded, on days on which it had any cost.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct CostSums {
    pub loaded_minutes: f64,
    pub cost_ms: f64,
    pub player_minutes: f64,
    /// Minutes loaded, with its mobs, in quarter hours without a player.
    pub empty_minutes: f64,
    pub empty_cost_ms: f64,
    /// Minutes in quarter hours without a player that it spent wholly without its mobs.
    pub evicted_minutes: f64,
    pub evicted_cost_ms: f64,
    /// Mean players squared, weighted by loaded minutes.
    players_squared: f64,
    /// Mean players times cost.
    players_by_cost: f64,
}

/// A map's cost in two parts. A part is `None` where the data cannot tell it from the other.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct CostSplit {
    /// Milliseconds per loaded minute with nobody there.
    pub empty_ms_per_minute: Option<f64>,
    /// Milliseconds that each player-minute adds.
    pub ms_per_player_minute: Option<f64>,
}

impl CostSums {
    pub fn ms_per_minute(&self) -> Option<f64> {
        (self.loaded_minutes > 0.0).then(|| self.cost_ms / self.loaded_minutes)
    }

    /// The mean number of players while loaded.
    pub fn mean_players(&self) -> Option<f64> {
        (self.loaded_minutes > 0.0).then(|| self.player_minutes / self.loaded_minutes)
    }

    /// The cost when empty is measured where the map was ever empty for a quarter hour, and is
    /// otherwise the intercept of a least-squares line. The rest of its cost is its players'.
    pub fn split(&self) -> CostSplit {
        let (Some(cost), Some(players)) = (self.ms_per_minute(), self.mean_players()) else {
            return CostSplit::default();
        };
        let variance = self.players_squared / self.loaded_minutes - players * players;
        let empty = if self.empty_minutes > 0.0 {
            self.empty_cost_ms / self.empty_minutes
        } else if players == 0.0 {
            cost
        } else if variance >= LEAST_PLAYER_VARIANCE {
            let slope = (self.players_by_cost / self.loaded_minutes - players * cost) / variance;
            (cost - slope * players).clamp(0.0, cost)
        } else {
            return CostSplit::default();
        };
        let with_mobs = self.loaded_minutes - self.evicted_minutes;
        let added = (self.cost_ms - self.evicted_cost_ms - empty * with_mobs).max(0.0);
        CostSplit {
            empty_ms_per_minute: Some(empty),
            ms_per_player_minute: (players > 0.0).then(|| added / self.player_minutes),
        }
    }

    /// Adds one map's rows of one day. `running` gives the time in which a row's server had it.
    pub(super) fn add_day<'a>(
        &mut self,
        rows: impl Iterator<Item = &'a (MapDayKey, MapDay)> + Clone,
        running: impl Fn(&MapDayKey) -> Intervals,
        is_template: bool,
    ) {
        let mut quarters: Cow<Quarters<MapQuarter>> = Cow::Owned(Quarters::default());
        for (_, row) in rows.clone() {
            if quarters.entries().is_empty() {
                quarters = Cow::Borrowed(&row.quarters);
            } else {
                quarters.to_mut().merge(&row.quarters);
            }
        }
        if quarters.entries().iter().all(|(_, quarter)| quarter.cost_ns() == 0) {
            return;
        }
        // Other processes may do work for a map, but it is loaded where it ticks.
        let ticks = rows.clone().any(|(_, row)| row.totals.ticks.count > 0);
        let (mut loaded, mut evicted) = (Intervals::default(), Intervals::default());
        for (key, row) in rows {
            if if ticks { row.totals.ticks.count > 0 } else { row.totals.work_ns > 0 } {
                loaded.merge(&loaded_time(row, running(key), is_template));
                evicted.merge(&row.lifecycle.evicted);
            }
        }
        let Some(extent) = loaded.extent() else { return };
        let mut entries = quarters.entries().iter().peekable();
        for (quarter, _) in extent.by_quarter() {
            while entries.next_if(|(earlier, _)| *earlier < quarter).is_some() {}
            let figures =
                entries.next_if(|(held, _)| *held == quarter).map(|(_, figures)| *figures);
            let (loaded, evicted) =
                (loaded.ms_within(quarter.span()), evicted.ms_within(quarter.span()));
            if loaded > 0 {
                self.add_quarter(figures.unwrap_or_default(), loaded, evicted);
            }
        }
    }

    fn add_quarter(&mut self, figures: MapQuarter, loaded_ms: i64, evicted_ms: i64) {
        let (loaded, cost) = (minutes(loaded_ms), maplens_summary::millis(figures.cost_ns()));
        let players = figures.player_ms as f64 / loaded_ms as f64;
        self.loaded_minutes += loaded;
        self.cost_ms += cost;
        self.player_minutes += players * loaded;
        self.players_squared += players * players * loaded;
        self.players_by_cost += players * cost;
        if figures.player_ms == 0 && evicted_ms == 0 {
            self.empty_minutes += loaded;
            self.empty_cost_ms += cost;
        } else if figures.player_ms == 0 && evicted_ms >= loaded_ms {
            self.evicted_minutes += loaded;
            self.evicted_cost_ms += cost;
        }
    }
}

fn loaded_time(row: &MapDay, running: Intervals, is_template: bool) -> Intervals {
    let costly = row.quarters.entries().iter().filter(|(_, figures)| figures.cost_ns() > 0);
    let mut costly = costly.map(|(quarter, _)| quarter.span());
    let reported = &row.lifecycle.loaded;
    if is_template {
        // Instances come and go: the template exists while any of them costs something.
        running.intersection(&costly.collect())
    } else if !reported.is_empty() && costly.all(|quarter| reported.ms_within(quarter) > 0) {
        reported.clone()
    } else {
        // The host's reports do not account for its ticks, so silence means loaded.
        running.difference(&row.lifecycle.unloaded)
    }
}
