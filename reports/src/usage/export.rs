//! Daily rows.

use maplens_summary::{Calendar, Day};
use serde::Serialize;

use super::MapUsage;
use crate::History;
use crate::render::{Block, Report, Table};
use crate::units::{self, or_dash};

/// A map's figures on one day.
#[derive(Clone, Debug, Default, Serialize)]
pub struct DayUsage {
    /// The day.
    pub day: Day,
    /// Its figures.
    #[serde(flatten)]
    pub usage: MapUsage,
}

/// The answer to `export`.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Export {
    /// A row for each day and each map that a server named on it.
    pub rows: Vec<DayUsage>,
}

impl Export {
    /// Adds the rows of a one-day history.
    pub fn add(&mut self, history: &History) {
        let maps = history.maps.iter().filter(|map| !map.hosts.is_empty());
        let row = |map| DayUsage { day: history.window.from, usage: MapUsage::of(map, history) };
        self.rows.extend(maps.map(row));
    }
}

impl Report for Export {
    type Row = DayUsage;

    fn rows(&mut self) -> &mut Vec<DayUsage> {
        &mut self.rows
    }

    fn blocks(&self, _calendar: Calendar) -> Vec<Block> {
        let titles = [
            "Day",
            "Map",
            ">Observed",
            ">Visits",
            ">Players",
            ">Player time",
            ">Peak",
            ">Tick time",
        ];
        let rows = self.rows.iter().map(|DayUsage { day, usage }| {
            [
                day.to_string(),
                usage.map.clone(),
                units::minutes(usage.observed_minutes),
                or_dash(usage.visits, units::count),
                or_dash(usage.unique_players, units::count),
                or_dash(usage.player_minutes, units::player_time),
                or_dash(usage.peak_players.map(u64::from), units::count),
                or_dash(usage.tick_total_ms, units::millis),
            ]
        });
        vec![Table::list(titles, rows)]
    }
}
