//! All maps, the quiet ones and the busy ones.

use std::time::Duration;

use maplens_summary::{DAY_MS, Parts};
use serde::Serialize;

use crate::core::{Answer, History, MapHistory, Needs, Reader, Result};
use crate::usage::map_usage::MapUsage;

pub const NEEDS: Needs =
    Needs { parts: Parts { sketches: true, transitions: true, ..Parts::NONE }, ..Needs::TOTALS };

#[derive(Clone, Copy, Debug)]
pub enum MapChoice {
    /// Those that a server named in the window, or that the catalog lists; most played first.
    All,
    /// Those that had players, but less player time in an observed day; quietest first.
    Quiet { below: Duration },
    /// Those occupied for at least this share of their observed time; fullest first.
    Busy { occupancy: f64 },
}

#[derive(Clone, Debug, Serialize)]
pub struct MapList {
    #[serde(skip)]
    pub choice: MapChoice,
    pub maps: Vec<MapUsage>,
}

pub fn maps(reader: &mut Reader, choice: MapChoice) -> Result<Answer<MapList>> {
    let history = &reader.read(NEEDS)?.history;
    let chosen = chosen(history, choice, reader.query.server.is_none());
    let maps =
        chosen.into_iter().map(|index| MapUsage::of(&history.maps[index], history)).collect();
    Ok(Answer::of(history, MapList { choice, maps }))
}

/// The maps' places in the history, in the order of the list.
pub(crate) fn chosen(history: &History, choice: MapChoice, with_catalog: bool) -> Vec<usize> {
    let chosen =
        history.maps.iter().zip(0..).filter(|(map, _)| choice.holds(map, history, with_catalog));
    let mut chosen: Vec<(&MapHistory, usize)> = chosen.collect();
    let player_ms = |map: &MapHistory| map.is_seen().then_some(map.totals.player_ms);
    let per_observed = |ms: i64, map: &MapHistory| ms as f64 / map.observed.total_ms() as f64;
    let rank = |map: &MapHistory| match choice {
        MapChoice::All => 0.0,
        MapChoice::Quiet { .. } => per_observed(map.totals.player_ms, map),
        MapChoice::Busy { .. } => -per_observed(map.occupied.total_ms(), map),
    };
    chosen.sort_by(|(a, _), (b, _)| {
        rank(a).total_cmp(&rank(b)).then(player_ms(b).cmp(&player_ms(a)))
    });
    chosen.into_iter().map(|(_, index)| index).collect()
}

impl MapChoice {
    pub(crate) fn holds(self, map: &MapHistory, history: &History, with_catalog: bool) -> bool {
        let observed_ms = map.observed.total_ms() as f64;
        let was_played = map.totals.had_players() && observed_ms > 0.0;
        match self {
            Self::All => {
                let is_listed = map.facts.catalog.is_some() && !map.is_retired(history.window);
                !map.hosts.is_empty() || with_catalog && is_listed
            }
            Self::Quiet { below } => {
                let mean_players = below.as_millis() as f64 / DAY_MS as f64;
                was_played && (map.totals.player_ms as f64) < mean_players * observed_ms
            }
            Self::Busy { occupancy } => {
                was_played && map.occupied.total_ms() as f64 >= occupancy * observed_ms
            }
        }
    }
}
