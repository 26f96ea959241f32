//! The maps that gained or lost players.

use maplens_summary::{DAY_MS, minutes};
use serde::Serialize;

use crate::model::{History, MapHistory};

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
pub(super) fn changes(before: &History, after: &History) -> Vec<UsageChange> {
    let per_day = |map: &MapHistory| {
        let days = map.observed.total_ms() as f64 / DAY_MS as f64;
        (days > 0.0).then(|| minutes(map.totals.player_ms) / days)
    };
    // Both list every map that the world has heard of.
    let played = before.maps.iter().zip(&after.maps);
    let played = played.filter(|(old, new)| old.totals.had_players() || new.totals.had_players());
    let mut changes = Vec::from_iter(played.map(|(old, new)| UsageChange {
        map: new.name.to_string(),
        player_minutes_per_day_before: per_day(old),
        player_minutes_per_day_after: per_day(new),
        newly_unvisited: !new.totals.had_players() && !new.observed.is_empty(),
    }));
    changes.sort_by(|a, b| b.change().abs().total_cmp(&a.change().abs()));
    changes
}
