//! The maps that nobody visits.

use chrono::{DateTime, Utc};
use maplens_summary::{Timestamp, minutes};
use serde::Serialize;

use crate::core::{Answer, Coverage, MapHistory, Names, Needs, Reader, Reading, Result};

pub const NEEDS: Needs = Needs::TOTALS;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct UnvisitedMap {
    pub map: String,
    pub observed_minutes: f64,
    /// Its last visit ever.
    pub last_visited_at: Option<DateTime<Utc>>,
    /// This map has been watched for less than `min_evidence`.
    pub too_early: bool,
}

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
    pub min_evidence_ms: i64,
    #[serde(skip)]
    pub window_is_short: bool,
    /// The servers that report only other things than players.
    #[serde(skip)]
    pub without_players: Option<Names>,
    /// The maps that are not observed because players are never saved there.
    #[serde(skip)]
    pub hidden_from_polls: Option<Names>,
}

pub fn never_visited(reader: &mut Reader) -> Result<Answer<NeverVisited>> {
    let Reading { scope, history, .. } = &*reader.read(NEEDS)?;
    let mut last: Vec<_> = history.maps.iter().map(|map| map.facts.last_pruned_visit).collect();
    for (key, time) in reader.source.last_visits()? {
        if let Some(index) = scope.index_of(&key) {
            last[index] = last[index].max(Some(time));
        }
    }
    let min_evidence_ms = reader.settings.min_evidence_ms();
    let mut maps = Vec::new();
    let mut not_observed = Vec::new();
    let is_unvisited =
        |map: &MapHistory| !map.totals.had_players() && !map.is_retired(history.window);
    for (map, last) in history.maps.iter().zip(last).filter(|(map, _)| is_unvisited(map)) {
        let observed_ms = map.observed.total_ms();
        let was_used = map.totals.mob_kills > 0 || map.totals.npc_interactions > 0;
        if was_used && observed_ms > 0 {
            continue;
        }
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
    let is_hidden = |map: &&MapHistory| {
        map.observed.is_empty()
            && map.facts.catalog.is_some_and(|entry| entry.nosave == Some(true))
            && history.servers_of(map).any(|server| server.summary.polls_saved_maps)
    };
    let hidden = history.maps.iter().filter(|map| is_unvisited(map)).filter(is_hidden);
    let blind = history.servers.iter().filter(|server| !server.summary.without_players.is_empty());
    let answer = NeverVisited {
        without_players: Names::of(blind.map(|server| &server.name)),
        hidden_from_polls: Names::of(hidden.map(|map| &map.name)),
        too_early: missing_ms > 0,
        too_early_until: until.map(Timestamp::to_utc),
        maps,
        not_observed,
        min_evidence_ms,
        window_is_short: history.span().len_ms() < min_evidence_ms,
    };
    let coverage = Coverage::new(history.calendar, history.window, &history.observed);
    Ok(Answer { coverage, body: answer })
}
