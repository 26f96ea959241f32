//! Where players go from each map, and where they stop playing. These are counts, never routes.

use std::cmp::Reverse;

use serde::Serialize;

use crate::core::{Answer, History, Reader, Result};
use crate::usage::map_usage::MapUsage;

/// With fewer, a map's share is mostly chance.
const LEAST_SESSION_ENDS: u64 = 20;
/// A map stands out if a visit to it is this many times as likely to end a session.
const STANDS_OUT: f64 = 2.0;

/// How often players went straight from one map to another.
#[derive(Clone, Debug, Serialize)]
pub struct MapFlow {
    pub from_map: String,
    pub to_map: String,
    pub moves: u64,
}

/// The flows from or to the chosen maps, the most used first.
pub fn flows(reader: &mut Reader) -> Result<Answer<Vec<MapFlow>>> {
    let history = &reader.read(super::FLOW_NEEDS)?.history;
    let is_chosen = reader.map_filter(history, super::FLOW_NEEDS.view)?;
    let mut flows = MapFlow::most_used(history, usize::MAX);
    flows.retain(|flow| is_chosen(&flow.from_map) || is_chosen(&flow.to_map));
    Ok(Answer::of(history, flows))
}

impl MapFlow {
    pub(super) fn most_used(history: &History, top: usize) -> Vec<Self> {
        let mut flows = Vec::new();
        for map in &history.maps {
            let arrivals = map.transitions.iter();
            flows.extend(arrivals.map(|(from, moves)| (Reverse(*moves), from, &map.name)));
        }
        flows.sort_unstable();
        let spelling = |key: &String| {
            history.index_of(key).map_or(key.clone(), |index| history.maps[index].name.to_string())
        };
        let flows = flows.into_iter().take(top).map(|(Reverse(moves), from, to)| Self {
            from_map: spelling(from),
            to_map: to.to_string(),
            moves,
        });
        flows.collect()
    }
}

/// A map on which sessions end far more often than on the others.
#[derive(Clone, Debug, Serialize)]
pub struct QuitMap {
    pub map: String,
    pub visits: u64,
    pub mean_visit_minutes: Option<f64>,
    pub session_ends: u64,
    /// The share of its visits that end a session, and that of the other maps' visits.
    pub share: f64,
    pub share_elsewhere: f64,
}

impl QuitMap {
    /// Those with the most ends over the usual share first.
    pub(super) fn all_of(history: &History) -> Vec<Self> {
        let visited = history.maps.iter().filter(|map| map.totals.visits > 0);
        let all_visits: u64 = visited.clone().map(|map| map.totals.visits).sum();
        let all_ends: u64 = visited.clone().map(|map| map.session_ends()).sum();
        let standing_out = visited.filter_map(|map| {
            let visits = map.totals.visits;
            let session_ends = map.session_ends();
            let share = session_ends as f64 / visits as f64;
            let share_elsewhere = (all_ends - session_ends) as f64 / (all_visits - visits) as f64;
            let stands_out =
                session_ends >= LEAST_SESSION_ENDS && share >= STANDS_OUT * share_elsewhere;
            stands_out.then(|| Self {
                map: map.name.to_string(),
                visits,
                mean_visit_minutes: MapUsage::of(map, history).mean_visit_minutes,
                session_ends,
                share,
                share_elsewhere,
            })
        });
        let mut maps = Vec::from_iter(standing_out);
        maps.sort_by(|a, b| b.excess_ends().total_cmp(&a.excess_ends()));
        maps
    }

    fn excess_ends(&self) -> f64 {
        (self.share - self.share_elsewhere) * self.visits as f64
    }
}
