//! The players of a day, over all its maps. Questions and the store's plain figures both use it.

use foldhash::HashMap;

use crate::{Headcount, MapDay, MapDayKey, Origin, Parts, ServerDay, ServerDayKey, Timestamp};

#[derive(Clone, Debug, Default)]
pub struct Attendance {
    pub players: Headcount,
    /// Presence, summed over players.
    pub player_ms: i64,
    /// The arrivals that came straight from no other map. `None` where players were only counted.
    pub sessions: Option<u64>,
    /// The most online at once. `None` for a day that was stored with neither peaks nor moves.
    pub peak_players: Option<u32>,
}

impl Attendance {
    /// What the rows must have been read with.
    pub const PARTS: Parts =
        Parts { sketches: true, transitions: true, moves: true, ..Parts::NONE };

    /// Of some rows of one day.
    pub fn of<'a>(
        servers: impl Iterator<Item = (&'a ServerDayKey, &'a ServerDay)> + Clone,
        maps: impl Iterator<Item = (&'a MapDayKey, &'a MapDay)> + Clone,
    ) -> Self {
        let played = maps.filter(|(_, map)| map.totals.had_players());
        let mut players = Headcount::default();
        let mut player_ms = 0_i64;
        let mut sessions = 0_u64;
        for (_, map) in played.clone() {
            players.add(&map.players);
            player_ms = player_ms.saturating_add(map.totals.player_ms);
            let moved_in: u64 = map.transitions.values().sum();
            sessions = sessions.saturating_add(map.totals.visits.saturating_sub(moved_in));
        }
        let mut origins = servers.clone().map(|(key, _)| key.run.origin);
        let is_only_counted = origins.all(|origin| origin == Origin::Counts)
            || played.clone().any(|(key, _)| key.origin == Origin::Counts);
        Self {
            players,
            player_ms,
            sessions: (!is_only_counted).then_some(sessions),
            peak_players: peak(servers, played.map(|(_, map)| map)),
        }
    }

    /// `None` where players were only counted.
    pub fn unique_players(&self) -> Option<u64> {
        self.sessions.map(|_| self.players.count())
    }
}

/// A server keeps its own exact peak. Servers peak at different times, so those do not add up:
/// the peak of several is found from the maps' moves, at each step of those.
fn peak<'a>(
    servers: impl Iterator<Item = (&'a ServerDayKey, &'a ServerDay)> + Clone,
    played: impl Iterator<Item = &'a MapDay> + Clone,
) -> Option<u32> {
    let of_one_server = servers.clone().map(|(_, server)| server.peak_players).max().unwrap_or(0);
    let mut sources = servers.clone().map(|(key, _)| (&key.run.server, key.run.origin));
    let first_source = sources.next();
    let mut observing = servers.filter(|(_, server)| !server.observed.is_empty());
    let is_exact = sources.all(|source| Some(source) == first_source)
        && observing.all(|(_, server)| server.peak_players > 0);
    if is_exact && of_one_server > 0 {
        return Some(of_one_server);
    }

    let mut changes = HashMap::<Timestamp, i64>::default();
    for flow in played.clone().flat_map(|map| map.moves.flows.steps()) {
        *changes.entry(flow.at).or_default() += i64::from(flow.change);
    }
    let of_one_map = played.map(|map| map.totals.peak_players).max().unwrap_or(0);
    if changes.is_empty() && of_one_server == 0 && of_one_map > 0 {
        return None;
    }
    let mut changes = Vec::from_iter(changes);
    changes.sort_unstable();
    let online = changes.into_iter().scan(0, |online, (_, change)| {
        *online += change;
        Some(*online)
    });
    let at_a_step = online.max().unwrap_or(0).clamp(0, u32::MAX.into()) as u32;
    Some(at_a_step.max(of_one_server).max(of_one_map))
}
