//! A ring of words with one writer at a time and one reader, the drain.
//!
//! Taking the ring costs one compare-and-swap. After that each word is two plain stores to memory
//! that is written in order, so it stays cheap when a real tick has emptied the caches.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use crate::sync::{AtomicU64, Padded};

/// The C# package writes to rings itself, so this and the `repr(C)` layouts are part of the ABI.
pub(crate) const CAPACITY: usize = if cfg!(all(test, maplens_loom)) { 2 } else { 1 << 15 };

/// Far enough ahead for a slot to come from memory, or from the drain's core, in time.
const PREFETCH_AHEAD: u64 = 128;

const FREE: u64 = 0;
const TAKEN: u64 = 1;

type Slots = [AtomicU64; CAPACITY];

#[repr(C)]
pub(crate) struct Ring {
    /// The position after the last word written. Positions never wrap.
    tail: AtomicU64,
    state: AtomicU64,
    slots: Box<Slots>,
    /// The next position to read.
    head: Padded<AtomicU64>,
}

impl Ring {
    pub fn new() -> Self {
        // Built on the heap, since a host's thread may have a small stack.
        let slots: Box<[_]> = (0..CAPACITY).map(|_| AtomicU64::new(0)).collect();
        let Ok(slots) = slots.try_into() else { unreachable!("it has CAPACITY slots") };
        let [tail, state] = [0, FREE].map(AtomicU64::new);
        Self { tail, state, slots, head: Padded::default() }
    }

    /// `None` while another writer has the ring.
    #[inline]
    pub fn try_take(&self) -> Option<RingWriter<'_>> {
        // Acquire pairs with the release in `give_back`: the last writer's tail is seen.
        self.state.compare_exchange(FREE, TAKEN, Acquire, Relaxed).ok()?;
        Some(self.writer())
    }

    /// For the thread that has taken the ring.
    #[inline]
    pub fn writer(&self) -> RingWriter<'_> {
        let head = self.head.0.load(Acquire);
        // A C host that shared one writer between threads can leave the tail behind the head.
        let position = self.tail.load(Relaxed).max(head);
        let (ring, slots) = (Some(self), Some(&*self.slots));
        RingWriter { ring, slots, position, limit: head + CAPACITY as u64, state: TAKEN }
    }

    /// For the writer that took the ring, once it has written its last word.
    pub fn give_back(&self) {
        self.state.store(FREE, Release);
    }

    /// The position up to which words can be read.
    pub fn tail(&self) -> u64 {
        // Acquire pairs with the release in `push`.
        self.tail.load(Acquire)
    }

    /// How many words before `tail` have not been read.
    pub fn unread(&self, tail: u64) -> u64 {
        tail.saturating_sub(self.head.0.load(Relaxed)).min(CAPACITY as u64)
    }

    /// Reads the words before `tail`, an earlier result of [`Self::tail`].
    pub fn read(&self, tail: u64, mut take: impl FnMut(u64)) {
        let unread = self.unread(tail);
        if unread > 0 {
            (tail - unread..tail).for_each(|at| take(slot(&self.slots, at).load(Relaxed)));
            // Release: the slots have been read before a writer may use them again.
            self.head.0.store(tail, Release);
        }
    }
}

#[inline(always)]
fn slot(slots: &Slots, position: u64) -> &AtomicU64 {
    &slots[position as usize % CAPACITY]
}

/// Stores complete in order, so without this each new cache line would hold up all that follow.
#[inline(always)]
#[allow(unsafe_code, unused_variables, reason = "stable Rust has no prefetch for writing")]
fn prefetch_for_writing(slot: &AtomicU64) {
    // SAFETY: a prefetch changes nothing that a program can see, and every x86-64 accepts this one.
    #[cfg(all(target_arch = "x86_64", not(miri)))]
    unsafe {
        std::arch::asm!("prefetchw [{}]", in(reg) slot, options(nostack, preserves_flags, readonly));
    }
}

/// The right to write to a ring. The default, all zeros, has no ring.
#[derive(Default)]
#[repr(C)]
pub(crate) struct RingWriter<'a> {
    ring: Option<&'a Ring>,
    slots: Option<&'a Slots>,
    position: u64,
    /// Positions before this are known to be free.
    limit: u64,
    state: u64,
}

impl<'a> RingWriter<'a> {
    /// False if the ring is full, or is not this writer's.
    #[inline(always)]
    pub fn push(&mut self, word: u64) -> bool {
        let (Some(ring), Some(slots), position) = (self.ring, self.slots, self.position) else {
            return false;
        };
        if position >= self.limit {
            std::hint::cold_path();
            if self.state != TAKEN {
                return false;
            }
            self.limit = ring.head.0.load(Acquire) + CAPACITY as u64;
            if position >= self.limit {
                return false;
            }
        }
        prefetch_for_writing(slot(slots, position + PREFETCH_AHEAD));
        slot(slots, position).store(word, Relaxed);
        self.position = position + 1;
        ring.tail.store(position + 1, Release);
        true
    }

    #[inline(always)]
    pub fn ring(&self) -> Option<&'a Ring> {
        self.ring
    }

    /// Later words are refused. The pointers stay, so that a C thread that wrongly shares this
    /// writer cannot meet a null.
    pub fn close(&mut self) {
        (self.state, self.limit) = (FREE, 0);
    }
}
