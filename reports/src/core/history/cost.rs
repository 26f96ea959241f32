//! What a map costs when empty, and what each player adds.

use std::borrow::Cow;

use maplens_summary::{
    Change, Intervals, MapDay, MapDayKey, MapQuarter, Merge, Quarters, Span, minutes,
};

/// With less spread in its mean players than this, a line through a map's quarter hours is noise.
const LEAST_PLAYER_VARIANCE: f64 = 0.01;
/// A line through fewer than four quarter hours cannot tell a map's own cost from its players'.
const LEAST_FITTED_MINUTES: f64 = 60.0;

/// Less empty time than this, beside an eviction, is mostly the rounding of a tick.
const LEAST_EMPTY_MINUTES: f64 = 1.0;
/// Sums by quarter hour cannot show that less time than this without mobs was any cheaper.
const LEAST_EVICTED_MINUTES: f64 = 30.0;

/// Sums over the quarter hours in which a map was loaded, on days on which it had any cost.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct CostSums {
    pub loaded_minutes: f64,
    pub cost_ms: f64,
    pub player_minutes: f64,
    /// Of the quarter hours in which it had its mobs at some time, and no player.
    empty: WithMobs,
    /// Of the quarter hours in which it had its mobs at some time.
    all: WithMobs,
    /// The same, each weighted by its mean players.
    by_players: WithMobs,
    /// Player-minutes, weighted by mean players.
    players_squared: f64,
    /// Of the quarter hours that it spent wholly without its mobs.
    pub evicted_minutes: f64,
    pub evicted_cost_ms: f64,
}

/// Quarter hours in which a map had its mobs, perhaps only for a part.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct WithMobs {
    minutes: f64,
    evicted_minutes: f64,
    cost_ms: f64,
}

impl WithMobs {
    fn add(&mut self, other: Self, weight: f64) {
        self.minutes += weight * other.minutes;
        self.evicted_minutes += weight * other.evicted_minutes;
        self.cost_ms += weight * other.cost_ms;
    }

    /// Less what the minutes without mobs cost.
    fn net_cost_ms(self, evicted_ms_per_minute: f64) -> f64 {
        (self.cost_ms - evicted_ms_per_minute * self.evicted_minutes).max(0.0)
    }
}

/// A map's cost in two parts. A part is `None` where the data cannot tell it from the other.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct CostSplit {
    /// Milliseconds per loaded minute, with its mobs and nobody there.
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

    /// Minutes with its mobs, in quarter hours without a player.
    pub fn empty_minutes(&self) -> f64 {
        self.empty.minutes
    }

    /// Milliseconds per minute without its mobs.
    pub fn evicted_ms_per_minute(&self) -> Option<f64> {
        (self.evicted_minutes > 0.0).then(|| self.evicted_cost_ms / self.evicted_minutes)
    }

    /// Milliseconds per minute with its mobs, its players' part included.
    pub fn with_mobs_ms_per_minute(&self) -> Option<f64> {
        if self.all.minutes <= LEAST_EMPTY_MINUTES {
            None
        } else if self.loaded_minutes - self.all.minutes < LEAST_EVICTED_MINUTES {
            self.ms_per_minute()
        } else {
            let evicted = self.evicted_ms_per_minute().unwrap_or(0.0);
            Some(self.all.net_cost_ms(evicted) / self.all.minutes)
        }
    }

    /// The cost when empty is measured where the map had its mobs in a quarter hour without
    /// players, and is otherwise the intercept of a least-squares line. The rest of its cost is its
    /// players'. Only time with mobs counts, since an evicted map costs next to nothing.
    pub fn split(&self) -> CostSplit {
        let with_mobs = self.all.minutes;
        let evicted = self.evicted_ms_per_minute().unwrap_or(0.0);
        if with_mobs <= 0.0 {
            return CostSplit::default();
        }
        let cost = self.all.net_cost_ms(evicted) / with_mobs;
        let players = self.by_players.minutes / with_mobs;
        let variance = self.players_squared / with_mobs - players * players;
        let least = if self.empty.evicted_minutes > 0.0 { LEAST_EMPTY_MINUTES } else { 0.0 };
        let empty = if self.empty.minutes > least {
            self.empty.net_cost_ms(evicted) / self.empty.minutes
        } else if variance >= LEAST_PLAYER_VARIANCE {
            let covariance = self.by_players.net_cost_ms(evicted) / with_mobs - players * cost;
            (cost - covariance / variance * players).clamp(0.0, cost)
        } else {
            return CostSplit::default();
        };
        CostSplit {
            empty_ms_per_minute: Some(empty),
            ms_per_player_minute: (players > 0.0).then(|| (cost - empty).max(0.0) / players),
        }
    }

    /// The [split](Self::split), unless it is only a line through a few quarter hours.
    pub fn trusted_split(&self) -> CostSplit {
        let is_guess = self.empty.minutes == 0.0
            && self.player_minutes > 0.0
            && self.loaded_minutes < LEAST_FITTED_MINUTES;
        if is_guess { CostSplit::default() } else { self.split() }
    }

    /// Adds one map's rows of one day. `running` gives the time in which a row's server had it.
    pub(super) fn add_day<'a>(
        &mut self,
        rows: impl Iterator<Item = &'a (MapDayKey, Box<MapDay>)> + Clone,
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
        let mut loaded = Intervals::default();
        let mut evicted = Intervals::default();
        for (key, row) in rows {
            if if ticks { row.totals.ticks.count > 0 } else { row.totals.work_ns > 0 } {
                let running = running(key);
                evicted.merge(&before_first_spawn(row, &running));
                loaded.merge(&loaded_time(row, running, is_template));
                evicted.merge(&row.lifecycle.evicted);
            }
        }
        let Some(extent) = loaded.extent() else { return };
        // Most quarter hours have mobs and no player. Those only add up, so they go in as one.
        let mut idle_ms = 0;
        let mut idle_ns = 0_u64;
        let mut entries = quarters.entries();
        let nothing = MapQuarter::default();
        for (quarter, _) in extent.by_quarter() {
            while entries.first().is_some_and(|(earlier, _)| *earlier < quarter) {
                entries = &entries[1..];
            }
            let held = entries.first().filter(|(held, _)| *held == quarter);
            let figures = held.map_or(&nothing, |(_, figures)| figures);
            match (loaded.ms_within(quarter.span()), evicted.ms_within(quarter.span())) {
                (0, _) => {}
                (loaded, 0) if figures.player_ms == 0 => {
                    idle_ms += loaded;
                    idle_ns = idle_ns.saturating_add(figures.cost_ns());
                }
                (loaded, evicted) => self.add_quarter(*figures, loaded, evicted),
            }
        }
        if idle_ms > 0 {
            self.add_quarter(MapQuarter { work_ns: idle_ns, ..MapQuarter::default() }, idle_ms, 0);
        }
    }

    /// Adds a quarter hour, of which the map was loaded for some time, part of it without mobs.
    pub fn add_quarter(&mut self, figures: MapQuarter, loaded_ms: i64, evicted_ms: i64) {
        let loaded = minutes(loaded_ms);
        let cost_ms = maplens_summary::millis(figures.cost_ns());
        let player_minutes = minutes(figures.player_ms);
        self.loaded_minutes += loaded;
        self.cost_ms += cost_ms;
        self.player_minutes += player_minutes;
        if evicted_ms >= loaded_ms {
            if figures.player_ms == 0 {
                self.evicted_minutes += loaded;
                self.evicted_cost_ms += cost_ms;
            }
            return;
        }
        let evicted_minutes = minutes(evicted_ms);
        let quarter = WithMobs { minutes: loaded - evicted_minutes, evicted_minutes, cost_ms };
        let players = player_minutes / quarter.minutes;
        self.all.add(quarter, 1.0);
        self.by_players.add(quarter, players);
        self.players_squared += players * player_minutes;
        if figures.player_ms == 0 {
            self.empty.add(quarter, 1.0);
        }
    }
}

/// A run whose first report on a map is a respawn started without that map's mobs.
fn before_first_spawn(row: &MapDay, running: &Intervals) -> Intervals {
    let spawns = row.lifecycle.events.iter().filter(|event| {
        matches!(event.change, Change::MobsRespawned { .. })
            && event.before.is_none()
            && !event.on_instance
    });
    let waits = spawns.filter_map(|spawn| {
        let run = running.spans().iter().find(|run| run.start < spawn.at && spawn.at <= run.end)?;
        Some(Span::new(run.start, spawn.at))
    });
    waits.collect()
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
