//! The loads to expect with more players, or with a policy in force.
//!
//! A map's load has two parts: what it costs when empty, for the time that it is loaded, and the
//! rest, which is its players'. A policy changes the first, and the second grows with the players.

use maplens_summary::{Intervals, minutes};

use crate::advice::{PolicyFile, residency};
use crate::core::{History, Loads, LoopLoad, MapHistory, MapLoad, QuarterLoad, Series};

pub(super) fn expected(
    history: &History,
    loads: &Loads,
    scale: f64,
    policy: Option<&PolicyFile>,
) -> Loads {
    let mut expected = loads.clone();
    for of_loop in &mut expected.loops {
        let positions = loads.positions(of_loop);
        let mut maps_loads = vec![0.0; positions.len()];
        let mut players_loads = vec![0.0; positions.len()];
        let mut maps = std::mem::take(&mut of_loop.maps);
        for (index, map) in &mut maps {
            let map_history = &history.maps[*index];
            let model = MapModel::of(map_history, of_loop);
            let advised = policy.filter(|_| !map_history.facts.is_template);
            let advised = advised.and_then(|policy| residency(map_history, history, policy));
            let mut series = Series::default();
            for (place, quarter) in of_loop.quarters.iter().enumerate() {
                let measured = map.load.at(positions[place]);
                let of_players = model.players_load(measured, quarter);
                let own = model.own_load(measured - of_players, quarter, advised.as_ref());
                let load = own + of_players * scale;
                series.push(positions[place], load);
                maps_loads[place] += load;
                players_loads[place] += of_players;
            }
            *map = MapLoad { load: series, ticked: std::mem::take(&mut map.ticked) };
        }
        of_loop.maps = maps;
        for (place, quarter) in of_loop.quarters.iter_mut().enumerate() {
            quarter.other_load += (scale - 1.0) * players_other_load(quarter, players_loads[place]);
            quarter.load = maps_loads[place] + quarter.other_load;
            quarter.players = quarter.players.map(|players| players * scale);
        }
    }
    expected
}

/// Of the work that is no map's, such as the network's, players get the share that they have of
/// the maps' load.
pub(super) fn players_other_load(quarter: &QuarterLoad, players_load: f64) -> f64 {
    let maps_load = quarter.load - quarter.other_load;
    if maps_load > 0.0 { quarter.other_load * players_load / maps_load } else { 0.0 }
}

/// Tells the two parts apart, for one map in one loop.
pub(super) struct MapModel<'a> {
    map: &'a MapHistory,
    /// The cost of an empty minute, with its mobs and without.
    with_mobs_ms: f64,
    without_mobs_ms: f64,
    /// When its host reported it unloaded, and without its mobs.
    reported: Option<[&'a Intervals; 2]>,
}

impl<'a> MapModel<'a> {
    pub fn of(map: &'a MapHistory, of_loop: &LoopLoad) -> Self {
        // Where the two parts cannot be told apart, all of the cost may be the players'.
        let with_mobs_ms =
            map.cost.split().empty_ms_per_minute.filter(|_| of_loop.runs_maps).unwrap_or(0.0);
        let host = map.hosts.iter().find(|host| host.server == of_loop.server);
        Self {
            map,
            with_mobs_ms,
            without_mobs_ms: map.cost.evicted_ms_per_minute().unwrap_or(0.0).min(with_mobs_ms),
            reported: host.map(|host| [&host.lifecycle.unloaded, &host.lifecycle.evicted]),
        }
    }

    /// The players' part of a load that was measured in a quarter hour.
    pub fn players_load(&self, measured: f64, quarter: &QuarterLoad) -> f64 {
        if measured == 0.0 || self.map.occupied.ms_within(quarter.quarter.span()) == 0 {
            return 0.0;
        }
        (measured - self.empty_load(quarter, self.reported_time(quarter))).max(0.0)
    }

    /// The other part, from what it was. `advised` is when a policy would have had the map loaded,
    /// and with its mobs.
    fn own_load(&self, own: f64, quarter: &QuarterLoad, advised: Option<&[Intervals; 2]>) -> f64 {
        let span = quarter.quarter.span();
        // Where it was not known who was there, a policy cannot be replayed.
        let Some(advised) = advised.filter(|_| self.map.observed.ms_within(span) > 0) else {
            return own;
        };
        let reported = self.reported_time(quarter);
        let ran_elsewhere = own == 0.0 && reported == [quarter.running_ms; 2];
        let load = self.empty_load(quarter, advised.each_ref().map(|time| time.ms_within(span)));
        if ran_elsewhere || load == self.empty_load(quarter, reported) { own } else { load }
    }

    /// For how long it was loaded, and for how long with its mobs.
    fn reported_time(&self, quarter: &QuarterLoad) -> [i64; 2] {
        let span = quarter.quarter.span();
        let [unloaded_ms, evicted_ms] =
            self.reported.map_or([0; 2], |times| times.map(|time| time.ms_within(span)));
        let loaded_ms = quarter.running_ms - unloaded_ms;
        [loaded_ms, loaded_ms - evicted_ms]
    }

    fn empty_load(&self, quarter: &QuarterLoad, [loaded_ms, with_mobs_ms]: [i64; 2]) -> f64 {
        let cost_ms = self.with_mobs_ms * minutes(with_mobs_ms)
            + self.without_mobs_ms * minutes(loaded_ms - with_mobs_ms);
        cost_ms * 1e6 / quarter.available_ns
    }
}
