//! The world's players as a whole: who came, how often, and how many at once.

use maplens_summary::{Attendance, Day, DayRows, Headcount, Merge};

use super::Scope;

/// `None` is a figure that the day's sources could not show.
#[derive(Clone, Debug)]
pub struct WorldDay {
    pub day: Day,
    pub player_ms: i64,
    pub unique_players: Option<u64>,
    pub peak_players: Option<u32>,
    pub sessions: Option<u64>,
}

#[derive(Clone, Debug, Default)]
pub struct WorldDays {
    /// The stored ones, in order.
    pub days: Vec<WorldDay>,
    /// Everyone who was seen on any of them.
    pub players: Headcount,
}

impl WorldDays {
    /// It needs days read with [`Attendance::PARTS`].
    pub(super) fn add(&mut self, scope: &Scope, day: &DayRows) {
        let servers = day.servers.iter();
        let servers =
            servers.filter(|(key, _)| scope.selects(&key.run.server, &key.content_version));
        let maps = day.maps.iter();
        let maps = maps.filter(|(key, _)| scope.selects(&key.server, &key.content_version));
        let attendance = Attendance::of(
            servers.map(|(key, server)| (key, server)),
            maps.map(|(key, map)| (key, &**map)),
        );
        self.players.merge(&attendance.players);
        self.days.push(WorldDay {
            day: day.day,
            player_ms: attendance.player_ms,
            unique_players: attendance.unique_players(),
            peak_players: attendance.peak_players,
            sessions: attendance.sessions,
        });
    }
}
