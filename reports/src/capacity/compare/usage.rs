//! The maps that gained or lost players.

use maplens_summary::{DAY_MS, minutes};
use serde::Serialize;

use super::MeasuredMap;

/// Figures are for an observed day, and `None` where the map was not observed.
#[derive(Clone, Debug, Serialize)]
pub struct UsageChange {
    pub map: String,
    pub player_minutes_per_day_before: Option<f64>,
    pub player_minutes_per_day_after: Option<f64>,
    /// It had players before, and was observed without any after.
    pub newly_unvisited: bool,
}

impl UsageChange {
    pub fn change(&self) -> f64 {
        self.player_minutes_per_day_after.unwrap_or(0.0)
            - self.player_minutes_per_day_before.unwrap_or(0.0)
    }
}

/// The maps that had players on either side, the largest change first.
pub(super) fn changes<'a>(
    pairs: impl Iterator<Item = (&'a MeasuredMap, &'a MeasuredMap)>,
) -> Vec<UsageChange> {
    let per_day = |map: &MeasuredMap| {
        let days = map.observed_ms as f64 / DAY_MS as f64;
        (days > 0.0).then(|| minutes(map.player_ms) / days)
    };
    let played = pairs.filter(|(old, new)| old.had_players || new.had_players);
    let mut changes = Vec::from_iter(played.map(|(old, new)| UsageChange {
        map: new.name.to_string(),
        player_minutes_per_day_before: per_day(old),
        player_minutes_per_day_after: per_day(new),
        newly_unvisited: !new.had_players && new.observed_ms > 0,
    }));
    changes.sort_by(|a, b| b.change().abs().total_cmp(&a.change().abs()));
    changes
}
