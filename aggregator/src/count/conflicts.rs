//! Imported rows that contradict each other.

use maplens_summary::Timestamp;

use crate::MapIndex;

#[derive(Clone, Copy, Default)]
pub(crate) struct Conflicts {
    pub(crate) count: u64,
    pub(crate) first: Option<(Timestamp, MapIndex)>,
}

impl Conflicts {
    pub(super) fn add(&mut self, time: Timestamp, map: MapIndex) {
        self.absorb(Self { count: 1, first: Some((time, map)) });
    }

    pub(crate) fn absorb(&mut self, later: Self) {
        self.count += later.count;
        self.first = self.first.or(later.first);
    }
}
