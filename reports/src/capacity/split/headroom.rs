//! How many more players each loop can take.
//!
//! In every quarter hour, a loop's load is a straight line in the factor on its players: that of
//! [`what_if`](super::what_if). The limit is the least factor at which one of those lines reaches
//! the target, so it is exactly where `--scale-players` tips over.

use maplens_summary::Quarter;

use super::layout::Layout;
use super::plan::{MovePlan, SLACK};
use super::servers::rounded;
use super::what_if::{MapModel, players_other_load};
use crate::core::{History, Loads};

/// A players' part under this is only the rounding of a subtraction.
const LEAST_PLAYERS_LOAD: f64 = 1e-9;

#[derive(Clone, Copy, Debug)]
pub(super) struct PlayerLimit {
    /// The most times the measured players that stay within the target.
    pub scale: f64,
    /// The quarter hour that reaches it first.
    pub quarter: Quarter,
}

/// What a plan's limits are worked out from.
pub(super) struct Headroom<'a> {
    pub history: &'a History,
    pub measured: &'a Loads,
    /// With `scale` times the players. The layout is of these.
    pub expected: &'a Loads,
    pub layout: &'a Layout<'a>,
    pub scale: f64,
    pub target: f64,
}

/// `None` where players add nothing to the load, or it is over the target without them.
pub(super) struct Limits {
    /// For each loop.
    pub loops: Vec<Option<PlayerLimit>>,
    /// The least scale of the plan's servers.
    pub of_world: Option<f64>,
}

impl Headroom<'_> {
    pub fn limits(&self, plan: &MovePlan) -> Limits {
        let Self { expected, layout, .. } = self;
        let (mut of_maps, staying) = self.players_loads(plan);
        for (server, of_loop) in layout.loops.iter().enumerate() {
            let sums = of_maps[server].iter_mut().zip(&staying[*of_loop]);
            sums.for_each(|(sum, load)| *sum += load);
        }
        let totals = layout.problem.totals(plan.servers, &plan.server_of);
        let planned = totals
            .iter()
            .zip(&of_maps)
            .map(|(totals, of_players)| self.limit(totals.iter().copied().enumerate(), of_players));
        let planned = Vec::from_iter(planned);
        let loops = expected.loops.iter().enumerate().map(|(place, of_loop)| {
            if of_loop.runs_maps {
                return planned[layout.loops.binary_search(&place).ok()?];
            }
            let loads = of_loop.quarters.iter().map(|quarter| quarter.load);
            self.limit(expected.positions(of_loop).into_iter().zip(loads), &staying[place])
        });
        let loops = loops.map(|limit| limit.filter(|limit| limit.scale > 0.0)).collect();
        let least = planned.iter().flatten().map(|limit| limit.scale).reduce(f64::min);
        Limits { loops, of_world: least.filter(|scale| *scale > 0.0).map(rounded) }
    }

    /// The players' part of the measured loads, at each position of the time axis: what goes with
    /// the maps to each of the plan's servers, and what stays in each loop.
    fn players_loads(&self, plan: &MovePlan) -> (Vec<Vec<f64>>, Vec<Vec<f64>>) {
        let Self { history, measured, layout, .. } = self;
        let zeros = vec![0.0; measured.axis.len()];
        let mut of_maps = vec![zeros.clone(); plan.servers];
        let mut staying = vec![zeros.clone(); measured.loops.len()];
        for (place, of_loop) in measured.loops.iter().enumerate() {
            let mut quarters = vec![None; zeros.len()];
            for (at, quarter) in measured.positions(of_loop).into_iter().zip(&of_loop.quarters) {
                quarters[at] = Some(quarter);
            }
            let mut of_all_maps = zeros.clone();
            let played = of_loop.maps.iter();
            for (map, series) in played.filter(|(map, _)| !history.maps[**map].occupied.is_empty())
            {
                let model = MapModel::of(&history.maps[*map], of_loop);
                let carrier = layout.carrier(place, *map);
                for (at, load) in series.load.entries() {
                    let Some(quarter) = quarters[at] else { continue };
                    let load = model.players_load(load, quarter);
                    of_all_maps[at] += load;
                    match carrier(at).map(|item| plan.server_of[item]) {
                        Some(to) => of_maps[to][at] += load * layout.problem.slowness(to),
                        None => staying[place][at] += load,
                    }
                }
            }
            for (at, quarter) in quarters.iter().enumerate() {
                staying[place][at] +=
                    quarter.map_or(0.0, |quarter| players_other_load(quarter, of_all_maps[at]));
            }
        }
        (of_maps, staying)
    }

    /// Its scale is 0 or less if the load is over the target without any players.
    fn limit(
        &self,
        loads: impl Iterator<Item = (usize, f64)>,
        of_players: &[f64],
    ) -> Option<PlayerLimit> {
        let mut least: Option<PlayerLimit> = None;
        for (at, load) in loads {
            if of_players[at] < LEAST_PLAYERS_LOAD {
                if load > self.target + SLACK {
                    return Some(PlayerLimit { scale: 0.0, quarter: self.expected.axis[at] });
                }
                continue;
            }
            let scale = self.scale + (self.target - load) / of_players[at];
            if least.is_none_or(|least| scale < least.scale) {
                least = Some(PlayerLimit { scale, quarter: self.expected.axis[at] });
            }
        }
        least
    }
}
