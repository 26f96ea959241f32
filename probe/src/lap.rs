//! Times maps that tick one after another.

use std::time::Duration;

use crate::clock::{Clock, Stamp};
use crate::cost::CostKind;
use crate::map::Map;

/// A timer that reads the clock once per map: the end of one lap is the start of the next.
///
/// It measures elapsed time, so it may cross an `await` or change threads.
#[derive(Clone, Debug)]
pub struct Lap<'probe> {
    pub(crate) clock: Option<&'probe Clock>,
    pub(crate) start: Stamp,
}

impl<'probe> Lap<'probe> {
    #[inline]
    pub(crate) fn new(clock: Option<&'probe Clock>) -> Self {
        Self { clock, start: clock.map_or(0, Clock::stamp) }
    }

    #[inline]
    fn next_nanos(&mut self) -> u64 {
        let Some(clock) = self.clock else { return 0 };
        let start = std::mem::replace(&mut self.start, clock.stamp());
        clock.nanos_between(start, self.start)
    }

    /// Records the lap as one tick of `map`, and starts the next.
    #[inline]
    pub fn record(&mut self, map: &Map) {
        map.record(None, CostKind::Tick, self.next_nanos(), 1);
    }

    /// Gives the lap's length without recording it, and starts the next.
    #[inline]
    pub fn split(&mut self) -> Duration {
        Duration::from_nanos(self.next_nanos())
    }
}
