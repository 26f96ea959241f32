//! What one thread is doing right now, published for the drain to look at.
//!
//! ```text
//!           depth = 2
//! levels  │ script │ query │ stale │ stale │ …
//! ```
//!
//! Entering stores a level and then releases the new depth. Leaving stores the old depth. Neither
//! reads a clock or waits, and only one thread writes.
//!
//! The drain acquires the depth and then reads that many levels. If the thread moves on meanwhile,
//! the drain may pair an outer level from before with an inner one from after. That misplaces one
//! look, and only where activities change within nanoseconds, which is not where a round is stuck.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use maplens_spool::MapId;

use super::table::Activity;
use crate::cost::{MAP_SHIFT, PHASE_SHIFT, Phase};

/// Activities that are nested deeper count as the one at this depth.
pub(crate) const MAX_DEPTH: usize = 8;

/// One level. It is packed as a cost is, with the activity in place of the time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Doing {
    pub activity: Activity,
    /// [`WHOLE_SERVER`](maplens_spool::WHOLE_SERVER) for none.
    pub map: MapId,
    pub phase: Phase,
}

impl Doing {
    #[inline(always)]
    pub fn pack(self) -> u64 {
        self.map << MAP_SHIFT | self.phase.pack() | u64::from(self.activity.0)
    }

    pub fn unpack(word: u64) -> Self {
        let activity = Activity::numbered((word % (1 << PHASE_SHIFT)) as u32);
        Self { activity, map: word >> MAP_SHIFT, phase: Phase::unpack(word) }
    }
}

#[derive(Default)]
pub(crate) struct ActivityStack {
    depth: AtomicU64,
    levels: [AtomicU64; MAX_DEPTH],
}

impl ActivityStack {
    /// Gives the depth to go back to.
    #[inline(always)]
    pub fn enter(&self, doing: Doing) -> u32 {
        let depth = self.depth.load(Relaxed) as u32;
        if let Some(level) = self.levels.get(depth as usize) {
            level.store(doing.pack(), Relaxed);
        }
        self.depth.store(u64::from(depth) + 1, Release);
        depth
    }

    #[inline(always)]
    pub fn go_back_to(&self, depth: u32) {
        self.depth.store(depth.into(), Release);
    }

    pub fn outermost(&self, depth: usize) -> impl Iterator<Item = Doing> {
        self.levels.iter().take(depth).map(|level| Doing::unpack(level.load(Relaxed)))
    }

    /// What the thread is doing, outermost first.
    pub fn path(&self) -> Vec<Doing> {
        self.outermost(self.depth.load(Acquire) as usize).collect()
    }
}
