//! The wall-clock time that frames have covered, which a clock that steps back must not cover again.

use std::ops::Range;

/// Beyond this many, the two earliest stretches count as one.
const MAX_STRETCHES: usize = 64;

/// Rising stretches of Unix milliseconds, with a gap between each two.
#[derive(Default)]
pub(super) struct Covered(Vec<Range<i64>>);

impl Covered {
    pub fn add(&mut self, mut new: Range<i64>) {
        if new.is_empty() {
            return;
        }
        self.0.retain(|old| {
            let is_apart = old.end < new.start || new.end < old.start;
            if !is_apart {
                new = new.start.min(old.start)..new.end.max(old.end);
            }
            is_apart
        });
        self.0.insert(self.0.partition_point(|old| old.start < new.start), new);
        if self.0.len() > MAX_STRETCHES {
            let earliest = self.0.remove(0);
            self.0[0].start = earliest.start;
        }
    }

    /// The stretch that holds or ends at this time. If there is none, one of no length.
    pub fn around(&self, time_ms: i64) -> Range<i64> {
        let found = self.0.iter().find(|stretch| (stretch.start..=stretch.end).contains(&time_ms));
        found.cloned().unwrap_or(time_ms..time_ms)
    }

    pub fn next_after(&self, time_ms: i64) -> Option<Range<i64>> {
        self.0.iter().find(|stretch| stretch.start > time_ms).cloned()
    }
}
