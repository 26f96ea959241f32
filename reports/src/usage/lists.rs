//! All maps, the quiet ones and the busy ones.

use std::time::Duration;

use maplens_summary::{Calendar, DAY_MS};
use serde::Serialize;

use super::MapUsage;
use crate::History;
use crate::history::MapHistory;
use crate::render::{Block, Report, Table};
use crate::units::{self, or_dash};

/// Some maps' figures.
#[derive(Clone, Debug, Serialize)]
pub struct MapList {
    /// Which maps these are, as a sentence.
    #[serde(skip)]
    pub summary: String,
    /// The maps.
    pub maps: Vec<MapUsage>,
}

fn usage_of(history: &History, wanted: impl Fn(&MapHistory) -> bool) -> Vec<MapUsage> {
    let maps = history.maps.iter().filter(|map| wanted(map));
    let mut maps: Vec<MapUsage> = maps.map(|map| MapUsage::of(map, history)).collect();
    let player_minutes = |map: &MapUsage| map.player_minutes.unwrap_or(-1.0);
    maps.sort_by(|a, b| player_minutes(b).total_cmp(&player_minutes(a)));
    maps
}

/// Every map that a server named in the window, most played first; with `with_catalog`, the
/// catalog's other maps too.
pub fn maps(history: &History, with_catalog: bool) -> MapList {
    let is_listed =
        |map: &MapHistory| map.facts.catalog.is_some() && !map.is_retired(history.window);
    let maps = usage_of(history, |map| !map.hosts.is_empty() || with_catalog && is_listed(map));
    MapList { summary: format!("{}, most played first.", units::counted(maps.len(), "map")), maps }
}

/// The maps that had players, but less player time in an observed day than `below`; quietest first.
pub fn quiet(history: &History, below: Duration) -> MapList {
    let mean_players = below.as_millis() as f64 / DAY_MS as f64;
    let mut maps = usage_of(history, |map| {
        let totals = &map.summary.totals;
        totals.had_players()
            && (totals.player_ms as f64) < mean_players * map.observed.total_ms() as f64
    });
    let rate = |map: &MapUsage| map.player_minutes.unwrap_or(0.0) / map.observed_minutes;
    maps.sort_by(|a, b| rate(a).total_cmp(&rate(b)));
    let summary = format!(
        "{} had players, but under {} of player time a day. never-visited lists those with none.",
        units::counted(maps.len(), "map"),
        units::millis(below.as_millis() as f64),
    );
    MapList { summary, maps }
}

/// The maps that were occupied for at least a share of their observed time; fullest first.
pub fn busy(history: &History, least_occupancy: f64) -> MapList {
    let mut maps = usage_of(history, |map| {
        let (occupied, observed) = (map.summary.occupied.total_ms(), map.observed.total_ms());
        map.summary.totals.had_players()
            && observed > 0
            && occupied as f64 >= least_occupancy * observed as f64
    });
    maps.sort_by(|a, b| b.occupancy().unwrap_or(0.0).total_cmp(&a.occupancy().unwrap_or(0.0)));
    let summary = format!(
        "{} had someone there for at least {} of the observed time.",
        units::counted(maps.len(), "map"),
        units::percent(least_occupancy),
    );
    MapList { summary, maps }
}

impl Report for MapList {
    type Row = MapUsage;

    fn rows(&mut self) -> &mut Vec<MapUsage> {
        &mut self.maps
    }

    fn blocks(&self, _calendar: Calendar) -> Vec<Block> {
        let titles = [
            "Map",
            ">Visits",
            ">Players",
            ">Player time",
            ">Peak",
            ">Occupied",
            ">Tick p50",
            ">Tick p99",
        ];
        let rows = self.maps.iter().map(|map| {
            [
                map.map.clone(),
                or_dash(map.visits, units::count),
                or_dash(map.unique_players, units::count),
                or_dash(map.player_minutes, units::player_time),
                or_dash(map.peak_players.map(u64::from), units::count),
                or_dash(map.occupancy(), units::percent),
                or_dash(map.tick_p50_ms, units::millis),
                or_dash(map.tick_p99_ms, units::millis),
            ]
        });
        vec![Block::Text(self.summary.clone()), Table::list(titles, rows)]
    }
}
