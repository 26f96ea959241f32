//! The loads to expect with more players, or with a policy in force.

use maplens_summary::{Intervals, Span, minutes};

use crate::advice::{PolicyFile, residency};
use crate::core::{History, Loads, LoopLoad, MapHistory, MapLoad, QuarterLoad, Series};

/// Each map keeps what it costs when empty, for the time that it is loaded. The rest of its cost
/// is its players', and grows with them.
pub(super) fn expected(
    history: &History,
    loads: &Loads,
    scale: f64,
    policy: Option<&PolicyFile>,
) -> Loads {
    let mut expected = loads.clone();
    for of_loop in &mut expected.loops {
        let positions =
            of_loop.quarters.iter().map(|it| loads.axis.partition_point(|at| *at < it.quarter));
        let positions: Vec<usize> = positions.collect();
        let mut maps_load = vec![0.0; positions.len()];
        let mut maps = std::mem::take(&mut of_loop.maps);
        for (index, map) in &mut maps {
            let change = Change::of(&history.maps[*index], history, of_loop, scale, policy);
            let quarters = of_loop.quarters.iter().zip(&positions).zip(&mut maps_load);
            let load = Series::from_iter(quarters.map(|((quarter, at), total)| {
                let load = change.applied_to(map.load.at(*at), quarter);
                *total += load;
                (*at, load)
            }));
            *map = MapLoad { load, ticked: std::mem::take(&mut map.ticked) };
        }
        of_loop.maps = maps;
        for (quarter, maps_load) in of_loop.quarters.iter_mut().zip(maps_load) {
            // Work that is no map's, such as the network's, is taken to grow as theirs does.
            let before = quarter.load - quarter.other_load;
            quarter.other_load *= if before > 0.0 {
                (maps_load / before).clamp(scale.min(1.0), scale.max(1.0))
            } else {
                1.0
            };
            quarter.load = maps_load + quarter.other_load;
            quarter.players = quarter.players.map(|players| players * scale);
        }
    }
    expected
}

/// What changes for one map in one loop.
struct Change<'a> {
    map: &'a MapHistory,
    scale: f64,
    /// In an empty minute: with its mobs, and without.
    empty_ms: [f64; 2],
    /// When its host reported it unloaded, and without its mobs.
    reported: Option<[&'a Intervals; 2]>,
    advised: Option<[Intervals; 2]>,
}

impl<'a> Change<'a> {
    fn of(
        map: &'a MapHistory,
        history: &History,
        of_loop: &LoopLoad,
        scale: f64,
        policy: Option<&PolicyFile>,
    ) -> Self {
        let cost = &map.cost;
        // Where the two parts cannot be told apart, all of the cost may be the players'.
        let with_mobs =
            cost.split().empty_ms_per_minute.filter(|_| of_loop.runs_maps).unwrap_or(0.0);
        let without_mobs = if cost.evicted_minutes > 0.0 {
            cost.evicted_cost_ms / cost.evicted_minutes
        } else {
            0.0
        };
        let host = map.hosts.iter().find(|host| host.server == of_loop.server);
        Self {
            map,
            scale,
            empty_ms: [with_mobs, without_mobs.min(with_mobs)],
            reported: host.map(|host| [&host.lifecycle.unloaded, &host.lifecycle.evicted]),
            advised: policy
                .filter(|_| !map.facts.is_template)
                .map(|it| residency(map, history.span(), it)),
        }
    }

    fn applied_to(&self, load: f64, quarter: &QuarterLoad) -> f64 {
        let span: Span = quarter.quarter.span();
        let own_load = |loaded_ms: i64, with_mobs_ms: i64| {
            let cost_ms = self.empty_ms[0] * minutes(with_mobs_ms)
                + self.empty_ms[1] * minutes(loaded_ms - with_mobs_ms);
            cost_ms * 1e6 / quarter.available_ns
        };
        let [unloaded_ms, evicted_ms] =
            self.reported.map_or([0; 2], |all| all.map(|it| it.ms_within(span)));
        if load == 0.0 && unloaded_ms + evicted_ms == 0 {
            return 0.0;
        }
        let had_players = self.map.occupied.ms_within(span) > 0;
        let loaded_ms = quarter.running_ms - unloaded_ms;
        let own =
            if had_players { own_load(loaded_ms, loaded_ms - evicted_ms).min(load) } else { load };
        // Where it was not known who was there, a policy cannot be replayed.
        let advised = self.advised.as_ref().filter(|_| self.map.observed.ms_within(span) > 0);
        let advised = advised
            .map(|[loaded, with_mobs]| own_load(loaded.ms_within(span), with_mobs.ms_within(span)));
        let is_unchanged = advised == Some(own_load(loaded_ms, loaded_ms - evicted_ms));
        advised.filter(|_| !is_unchanged).unwrap_or(own) + (load - own) * self.scale
    }
}
