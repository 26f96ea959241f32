//! The maps that nobody visits.

use chrono::{DateTime, Utc};
use maplens_summary::{Calendar, Timestamp, minutes};
use serde::Serialize;

use crate::history::{MapHistory, Scope};
use crate::render::{Block, Report, Table};
use crate::units;
use crate::{History, Settings};

/// A map without players in the window.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct UnvisitedMap {
    /// Its name.
    pub map: String,
    /// How long it was watched.
    pub observed_minutes: f64,
    /// Its last visit ever.
    pub last_visited_at: Option<DateTime<Utc>>,
    /// This map has been watched for less than `min_evidence`.
    pub too_early: bool,
}

/// The answer to `never-visited`.
#[derive(Clone, Debug, Serialize)]
pub struct NeverVisited {
    /// The window holds less observed time than `min_evidence`.
    pub too_early: bool,
    /// When it will hold enough, if observation goes on without a break.
    pub too_early_until: Option<DateTime<Utc>>,
    /// Observed, with nobody on them; longest watched first.
    pub maps: Vec<UnvisitedMap>,
    /// Known to exist, and not observed in the window at all.
    pub not_observed: Vec<UnvisitedMap>,
    #[serde(skip)]
    min_evidence_ms: i64,
    #[serde(skip)]
    window_is_short: bool,
}

/// `last_visits` are each stored map's last visit ever, by key.
pub fn never_visited(
    history: &History,
    scope: &Scope,
    last_visits: &[(String, Timestamp)],
    settings: &Settings,
) -> NeverVisited {
    let mut last: Vec<_> = history.maps.iter().map(|map| map.facts.last_pruned_visit).collect();
    for (key, time) in last_visits {
        if let Some(index) = scope.index_of(key) {
            last[index] = last[index].max(Some(*time));
        }
    }
    let min_evidence_ms = settings.min_evidence_ms();
    let (mut maps, mut not_observed) = (Vec::new(), Vec::new());
    let is_unvisited =
        |map: &MapHistory| !map.summary.totals.had_players() && !map.is_retired(history.window);
    for (map, last) in history.maps.iter().zip(last).filter(|(map, _)| is_unvisited(map)) {
        let observed_ms = map.observed.total_ms();
        if observed_ms > 0 { &mut maps } else { &mut not_observed }.push(UnvisitedMap {
            map: map.name.to_string(),
            observed_minutes: minutes(observed_ms),
            last_visited_at: last.map(Timestamp::to_utc),
            too_early: observed_ms < min_evidence_ms,
        });
    }
    maps.sort_by(|a, b| b.observed_minutes.total_cmp(&a.observed_minutes));
    let missing_ms = min_evidence_ms - history.observed.total_ms();
    let until =
        history.observed.extent().filter(|_| missing_ms > 0).map(|span| span.end + missing_ms);
    NeverVisited {
        too_early: missing_ms > 0,
        too_early_until: until.map(Timestamp::to_utc),
        maps,
        not_observed,
        min_evidence_ms,
        window_is_short: history.span().len_ms() < min_evidence_ms,
    }
}

impl NeverVisited {
    /// Why the list is not to be trusted yet, if it is not.
    pub fn caution(&self, calendar: Calendar) -> Option<String> {
        let remedy = match self.too_early_until {
            _ if self.window_is_short => "This window is shorter than that".to_owned(),
            Some(until) => {
                format!("Without downtime that is until {}", units::time(calendar, until))
            }
            None => "None has been observed in this window".to_owned(),
        };
        let needed = units::millis(self.min_evidence_ms as f64);
        self.too_early.then(|| {
            format!("It is too early to call a map unvisited: that takes {needed} of observed time. {remedy}.")
        })
    }
}

impl Report for NeverVisited {
    type Row = UnvisitedMap;

    fn rows(&mut self) -> &mut Vec<UnvisitedMap> {
        &mut self.maps
    }

    fn blocks(&self, calendar: Calendar) -> Vec<Block> {
        let last_visit = |map: &UnvisitedMap| {
            map.last_visited_at.map_or("none on record".to_owned(), |at| units::time(calendar, at))
        };
        let mut blocks = Vec::from_iter(self.caution(calendar).map(Block::Text));
        let found = units::counted(self.maps.len(), "observed map");
        blocks.push(Block::Text(format!("{found} had no players.")));
        let rows = self.maps.iter().map(|map| {
            let note = if map.too_early && !self.too_early { " (too early)" } else { "" };
            [map.map.clone(), units::minutes(map.observed_minutes) + note, last_visit(map)]
        });
        blocks.push(Table::list(["Map", ">Observed", "Last visit"], rows));
        if !self.not_observed.is_empty() {
            let unknown = units::counted(self.not_observed.len(), "more map");
            blocks.push(Block::Text(format!(
                "Nothing can be said of {unknown}, not observed in the window."
            )));
            let rows = self.not_observed.iter().map(|map| [map.map.clone(), last_visit(map)]);
            blocks.push(Table::list(["Map", "Last visit"], rows));
        }
        blocks
    }
}
