//! When growth will take a server to its limit.

use chrono::Days;
use maplens_summary::{Calendar, Day};
use serde::Serialize;

use super::headroom::PlayerLimit;
use crate::usage::players::Growth;

/// No trend in a game's players lasts longer.
const FARTHEST_DAYS: f64 = 3.0 * 365.0;

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Trend {
    /// The whole weeks that it was found in.
    pub weeks: i64,
    /// A share, as in `players`.
    pub weekly_growth: f64,
    /// What the crowd gained in a mean week. This and the days are `None` unless it clearly rises.
    pub players_per_week: Option<f64>,
    /// `None` too if that is over three years off, or if there is no limit.
    pub reaches_target_on: Option<Day>,
    /// The same at the two ends of the growth's interval.
    pub reaches_target_from: Option<Day>,
    pub reaches_target_by: Option<Day>,
    #[serde(skip)]
    pub growth: Growth,
}

impl Trend {
    /// `crowd` is the players that the limit's scale multiplies.
    pub(super) fn of(
        growth: Growth,
        crowd: Option<f64>,
        limit: Option<PlayerLimit>,
        calendar: Calendar,
        last_day: Day,
    ) -> Self {
        let day_at = |weekly: f64| {
            let limit = limit.filter(|limit| growth.is_rising() && limit.scale >= 1.0)?;
            let days = 7.0 * limit.scale.ln() / weekly.ln_1p();
            // The room was measured with that day's players, who have grown since.
            let measured_on = calendar.day_of(limit.quarter.start());
            (days <= FARTHEST_DAYS)
                .then(|| (measured_on + Days::new(days.round() as u64)).max(last_day))
        };
        let weeks = growth.days / 7;
        let steps = (weeks - 1) as f64;
        let gained_share = 1.0 - (1.0 + growth.weekly).powf(-steps);
        Self {
            weeks,
            weekly_growth: growth.weekly,
            players_per_week: crowd
                .filter(|_| growth.is_rising())
                .map(|players| players * gained_share / steps),
            reaches_target_on: day_at(growth.weekly),
            reaches_target_from: day_at(growth.high),
            reaches_target_by: day_at(growth.low),
            growth,
        }
    }
}
