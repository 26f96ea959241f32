//! The simulator's own count of who was where, kept apart from all that the probe sees.

use crate::schedule::{MINUTE, Millis, QUARTER_HOUR};

/// The mean number of players on a map during a quarter hour.
#[derive(Clone, Copy)]
pub(crate) struct SimulatedAttendance {
    pub active: f64,
    pub idle: f64,
}

/// A number of players, integrated over time.
#[derive(Clone, Default)]
pub(crate) struct SimulatedHeadcount {
    players: u64,
    since: Millis,
    this_quarter: Millis,
    earlier: Millis,
}

impl SimulatedHeadcount {
    pub fn change(&mut self, by: i64, now: Millis) {
        self.this_quarter += self.players * (now - self.since);
        self.since = now;
        self.players = self.players.saturating_add_signed(by);
    }

    pub fn is_zero(&self) -> bool {
        self.players == 0
    }

    fn close_quarter(&mut self, end: Millis) -> f64 {
        self.change(0, end);
        self.earlier += self.this_quarter;
        std::mem::take(&mut self.this_quarter) as f64 / QUARTER_HOUR as f64
    }
}

/// One map's count.
#[derive(Clone, Default)]
pub(crate) struct Turnstile {
    pub visits: u64,
    pub present: SimulatedHeadcount,
    pub idle: SimulatedHeadcount,
}

impl Turnstile {
    pub fn close_quarter(&mut self, end: Millis) -> SimulatedAttendance {
        let present = self.present.close_quarter(end);
        let idle = self.idle.close_quarter(end);
        SimulatedAttendance { active: present - idle, idle }
    }

    /// In the quarter hours closed so far.
    pub fn player_minutes(&self) -> f64 {
        self.present.earlier as f64 / MINUTE as f64
    }
}
