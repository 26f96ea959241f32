//! Stalls that have ended, until the drain takes them. In a storm it keeps the longest.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::{Mutex, MutexGuard};

use super::evidence::RoundEvidence;
use crate::cost::{LoopNumber, MAX_LOOPS};

/// The most stalls that can wait for the drain, and for a frame.
pub(crate) const MAX_STALLS: usize = 32;

#[derive(Default)]
struct LeftOut {
    count: AtomicU64,
    nanos: AtomicU64,
}

pub(crate) struct StallInbox {
    /// Evidence of no length marks a free slot.
    slots: Box<[Mutex<RoundEvidence>]>,
    /// By the number of the loop.
    left_out: Box<[LeftOut]>,
}

impl StallInbox {
    pub fn new() -> Self {
        let inbox = Self {
            slots: (0..MAX_STALLS).map(|_| Mutex::new(RoundEvidence::empty())).collect(),
            left_out: (0..=MAX_LOOPS).map(|_| LeftOut::default()).collect(),
        };
        // On some systems a mutex allocates when it is first used, which must not be in a hook.
        inbox.take_stalls();
        inbox
    }

    /// Calls `fill` on the slot of the shortest stall, if this one is longer. The loser is counted.
    #[cold]
    pub fn offer(
        &self,
        loop_number: LoopNumber,
        nanos: u64,
        fill: impl FnOnce(&mut RoundEvidence),
    ) {
        let slots = self.slots.iter().filter_map(|slot| slot.try_lock().ok());
        match slots.min_by_key(|round| round.nanos).filter(|round| round.nanos < nanos) {
            Some(mut shortest) => {
                if shortest.nanos > 0 {
                    self.leave_out(shortest.loop_number, shortest.nanos);
                }
                fill(&mut shortest);
            }
            None => self.leave_out(loop_number, nanos),
        }
    }

    fn leave_out(&self, loop_number: LoopNumber, nanos: u64) {
        let left_out = &self.left_out[loop_number];
        left_out.nanos.fetch_add(nanos, Relaxed);
        // Release: whoever takes the count finds its time.
        left_out.count.fetch_add(1, Release);
    }

    pub fn take_stalls(&self) -> Vec<RoundEvidence> {
        let slots = self.slots.iter().filter_map(lock_patiently);
        let take = |mut round: MutexGuard<RoundEvidence>| {
            let taken = round.clone();
            round.nanos = 0;
            taken
        };
        slots.filter(|round| round.nanos > 0).map(take).collect()
    }

    /// How many of a loop's stalls were left out since the last call, and their total length.
    pub fn take_left_out(&self, loop_number: LoopNumber) -> Option<(u64, u64)> {
        let left_out = &self.left_out[loop_number];
        let count = left_out.count.swap(0, Acquire);
        (count > 0).then(|| (count, left_out.nanos.swap(0, Relaxed)))
    }
}

/// The drain can afford to let a hook finish. A slot that stays busy is left for the next time.
fn lock_patiently<T>(slot: &Mutex<T>) -> Option<MutexGuard<'_, T>> {
    (0..100).find_map(|_| slot.try_lock().inspect_err(|_| std::thread::yield_now()).ok())
}
