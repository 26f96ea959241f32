//! The queue that carries copies of the hooks' events to the keeper, and says whose it missed.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU64};

use maplens_spool::MapId;

use crate::clock::Stamp;
use crate::event::HookEvent;
use crate::queue::{Claim, Queue};

/// Maps whose ids differ by a multiple of 64 times this share a bit, which errs on the safe side.
const MISS_WORDS: usize = 1024;

pub(crate) struct TapQueue {
    pub queue: Queue,
    /// Spares the keeper a search of `missed` on every turn.
    ///
    /// A hook sets a map's bit and then releases this flag. The keeper acquires the flag as it
    /// clears it, and then takes the bits. A bit that comes too late for that is followed by its
    /// own setting of the flag, so it is taken on the next turn.
    has_missed: AtomicBool,
    /// A bit for each map with an event that did not fit the queue.
    missed: Box<[AtomicU64]>,
}

impl TapQueue {
    pub fn new(capacity: usize) -> Self {
        Self {
            queue: Queue::new(capacity),
            has_missed: false.into(),
            missed: (0..MISS_WORDS).map(|_| AtomicU64::new(0)).collect(),
        }
    }

    #[inline]
    pub fn copy(&self, stamp: Stamp, map: MapId, event: HookEvent) {
        use HookEvent::*;
        if !matches!(event, Idle(..) | LoadStarted | Decided { .. })
            && let Some(mut claim) = self.claim(1, map)
        {
            claim.push(event.pack(stamp, map));
        }
    }

    #[inline]
    pub fn claim(&self, len: u64, map: MapId) -> Option<Claim<'_>> {
        let claim = self.queue.claim(len);
        if claim.is_none() {
            let (word, bit) = miss_bit(map);
            self.missed[word].fetch_or(bit, Relaxed);
            // A swap, unlike a store, carries on the releases of other threads that missed.
            self.has_missed.swap(true, Release);
        }
        claim
    }

    /// Whether events were missed since the last call. If so, `maps` is set to whose they were.
    pub fn take_misses(&self, maps: &mut MissedMaps) -> bool {
        let has_missed = self.has_missed.load(Relaxed) && self.has_missed.swap(false, Acquire);
        if has_missed {
            for (taken, word) in maps.0.iter_mut().zip(&self.missed) {
                *taken = word.swap(0, Relaxed);
            }
        }
        has_missed
    }
}

pub(crate) struct MissedMaps(Box<[u64]>);

impl MissedMaps {
    pub fn new() -> Self {
        Self(vec![0; MISS_WORDS].into())
    }

    pub fn contains(&self, map: MapId) -> bool {
        let (word, bit) = miss_bit(map);
        self.0[word] & bit != 0
    }
}

fn miss_bit(map: MapId) -> (usize, u64) {
    ((map / 64) as usize % MISS_WORDS, 1 << (map % 64))
}
