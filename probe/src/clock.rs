//! Where time comes from: the processor's counter and the wall clock, or a simulation.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicI64, AtomicU64};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

/// A clock that moves only when told to. Its clones show the same time.
#[derive(Clone, Debug)]
pub struct VirtualClock(Arc<VirtualTime>);

// Relaxed throughout: whoever drives a simulation orders its steps.
#[derive(Debug)]
struct VirtualTime {
    monotonic_ns: AtomicU64,
    wall_ns: AtomicI64,
}

impl VirtualClock {
    /// A clock that shows `wall`.
    pub fn new(wall: SystemTime) -> Self {
        Self(Arc::new(VirtualTime { monotonic_ns: 0.into(), wall_ns: unix_nanos(wall).into() }))
    }

    /// Lets time pass, on the monotonic clock and the wall clock alike.
    pub fn advance(&self, by: Duration) {
        let by = nanos(by);
        self.0.monotonic_ns.fetch_add(by, Relaxed);
        self.0.wall_ns.store(self.0.wall_ns.load(Relaxed).saturating_add_unsigned(by), Relaxed);
    }

    /// Lets time pass until the wall clock shows `wall`. A time already past changes nothing.
    pub fn advance_to(&self, wall: SystemTime) {
        self.advance(wall.duration_since(self.wall()).unwrap_or_default());
    }

    /// Steps the wall clock alone, either way, as a sleep or a time correction does.
    pub fn set_wall(&self, wall: SystemTime) {
        self.0.wall_ns.store(unix_nanos(wall), Relaxed);
    }

    /// What the wall clock shows.
    pub fn wall(&self) -> SystemTime {
        UNIX_EPOCH + Duration::from_nanos(self.0.wall_ns.load(Relaxed).unsigned_abs())
    }
}

/// A reading of the monotonic clock, in units that only its [`Clock`] knows.
pub(crate) type Stamp = u64;

#[derive(Debug)]
pub(crate) enum Clock {
    Real(quanta::Clock),
    Virtual(VirtualClock),
}

impl Clock {
    #[inline]
    pub fn stamp(&self) -> Stamp {
        match self {
            Self::Real(clock) => clock.raw(),
            Self::Virtual(clock) => clock.0.monotonic_ns.load(Relaxed),
        }
    }

    /// Zero if `to` is the earlier.
    #[inline]
    pub fn nanos_between(&self, from: Stamp, to: Stamp) -> u64 {
        match self {
            Self::Real(clock) => clock.delta_as_nanos(from, to),
            Self::Virtual(_) => to.saturating_sub(from),
        }
    }

    /// Negative if `to` is the earlier.
    pub fn signed_nanos_between(&self, from: Stamp, to: Stamp) -> i64 {
        let signed = |nanos: u64| i64::try_from(nanos).unwrap_or(i64::MAX);
        signed(self.nanos_between(from, to)) - signed(self.nanos_between(to, from))
    }

    pub fn is_real(&self) -> bool {
        matches!(self, Self::Real(_))
    }

    pub fn anchor(&self) -> Anchor {
        let wall_ns = match self {
            Self::Real(_) => unix_nanos(SystemTime::now()),
            Self::Virtual(clock) => clock.0.wall_ns.load(Relaxed),
        };
        Anchor { stamp: self.stamp(), wall_ns }
    }
}

/// Both clocks, read together.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Anchor {
    pub stamp: Stamp,
    pub wall_ns: i64,
}

impl Anchor {
    pub fn wall_ms(self) -> i64 {
        self.wall_ns / 1_000_000
    }

    /// What the wall clock showed at a later stamp, unless it stepped in between.
    pub fn wall_ms_at(self, clock: &Clock, stamp: Stamp) -> i64 {
        self.wall_ns.saturating_add_unsigned(clock.nanos_between(self.stamp, stamp)) / 1_000_000
    }
}

#[inline]
pub(crate) fn nanos(duration: Duration) -> u64 {
    u64::try_from(duration.as_nanos()).unwrap_or(u64::MAX)
}

/// Held between the years 1970 and 2262.
pub(crate) fn unix_nanos(time: SystemTime) -> i64 {
    let since_epoch = time.duration_since(UNIX_EPOCH).unwrap_or_default();
    i64::try_from(since_epoch.as_nanos()).unwrap_or(i64::MAX)
}
