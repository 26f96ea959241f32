//! When a loop's growing crowd will take it to its target load.

use chrono::Days;
use maplens_summary::{Calendar, Day};
use serde::Serialize;

use super::headroom::PlayerRange;
use super::line::{LEAST_POINTS, RisingLine};
use crate::core::LoopLoad;

/// No trend in a game's players lasts longer.
const FARTHEST_DAYS: f64 = 3.0 * 365.0;

/// The trend in weekly peaks of players. All but `weeks` is `None` unless they clearly rise.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Trend {
    pub weeks: usize,
    pub players_per_week: Option<f64>,
    /// `None` too if that is over three years off, or if load does not follow players.
    pub reaches_target_from: Option<Day>,
    pub reaches_target_by: Option<Day>,
}

/// `None` with under four whole weeks. They are counted back from the last day, and each has one
/// peak, since weekends would swamp a line through days.
pub(super) fn trend(
    of_loop: &LoopLoad,
    calendar: Calendar,
    at_target: Option<PlayerRange>,
) -> Option<Trend> {
    let [first, last] = [of_loop.quarters.first()?, of_loop.quarters.last()?]
        .map(|it| calendar.day_of(it.quarter.start()));
    let mut peaks = vec![None::<f64>; ((last - first).num_days() as usize + 1) / 7];
    for quarter in &of_loop.quarters {
        let weeks_ago = (last - calendar.day_of(quarter.quarter.start())).num_days() / 7;
        if let Some(peak) =
            peaks.get_mut(weeks_ago as usize).filter(|peak| **peak < quarter.players)
        {
            *peak = quarter.players;
        }
    }
    let points = (0..).zip(peaks).filter_map(|(ago, peak)| Some((-f64::from(ago), peak?)));
    let points: Vec<(f64, f64)> = points.collect();
    let line = RisingLine::through(&points);
    let day = |end: usize| {
        let players = at_target.map(|range| [range.low, range.high][end] as f64)?;
        let days = (line.as_ref()?.reaches(players)[end] * 7.0).max(0.0);
        (days <= FARTHEST_DAYS).then(|| last + Days::new(days.round() as u64))
    };
    (points.len() >= LEAST_POINTS).then(|| Trend {
        weeks: points.len(),
        players_per_week: line.as_ref().map(|line| line.slope),
        reaches_target_from: day(0),
        reaches_target_by: day(1),
    })
}
