//! A game server for tests: the real probe under a virtual clock.

use std::time::{Duration, SystemTime};

use chrono::{DateTime, Utc};
use maplens_probe::{Config, Probe, VirtualClock};

use super::Sandbox;

/// An RFC 3339 time.
pub fn time(text: &str) -> SystemTime {
    text.parse::<DateTime<Utc>>().unwrap().into()
}

pub struct Host {
    pub probe: Probe,
    pub clock: VirtualClock,
    pub flush_every: Duration,
}

impl Host {
    /// Starts a server that writes to the sandbox's `spool` folder.
    pub fn start(sandbox: &Sandbox, server: &str, at: &str) -> Self {
        Self::start_with(Config::new(sandbox.path("spool"), server), time(at))
    }

    pub fn start_with(config: Config, at: SystemTime) -> Self {
        let clock = VirtualClock::new(at);
        let probe = Probe::start(config.virtual_clock(&clock)).unwrap();
        Self { probe, clock, flush_every: Duration::from_mins(5) }
    }

    /// Lets time pass, flushing after each whole `flush_every` of it.
    pub fn pass(&self, mut time: Duration) {
        while time >= self.flush_every {
            self.clock.advance(self.flush_every);
            self.probe.flush();
            time -= self.flush_every;
        }
        self.clock.advance(time);
    }

    pub fn pass_minutes(&self, minutes: u64) {
        self.pass(Duration::from_mins(minutes));
    }
}
