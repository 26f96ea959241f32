//! A ring of words with one writer at a time and one reader, the drain.
//!
//! ```text
//!              head                 tail                head + CAPACITY
//!  ── read ─────┼──── to be read ────┼──────── free ────────┼──▶ position
//!         the drain moves it   the writer moves it    the writer's limit
//! ```
//!
//! Positions only grow, and position `p` lives in slot `p % CAPACITY`. The writer fills a slot and
//! then releases the tail, so a reader that acquires the tail sees whole words. The reader empties
//! slots and then releases the head, so a writer that acquires the head overwrites only what has
//! been read. The writer keeps its own copy of the limit, and looks at the head only on reaching it.
//!
//! Taking the ring costs one compare-and-swap. After that each word is two plain stores to memory
//! that is written in order, so it stays cheap when a real tick has emptied the caches.

use std::ops::Range;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use crate::sync::{AtomicU64, Padded};
use crate::zeroed::ZeroedWords;

/// The C# package writes to rings itself, so this and the `repr(C)` layouts are part of the ABI.
pub(crate) const CAPACITY: usize = if cfg!(all(test, maplens_loom)) { 2 } else { 1 << 15 };

/// Far enough ahead for a slot to come from memory, or from the drain's core, in time.
const PREFETCH_AHEAD: u64 = 128;

const FREE: u64 = 0;
const TAKEN: u64 = 1;

/// The position of a closed writer, which is past any limit.
const CLOSED: u64 = u64::MAX;

type Slots = [AtomicU64; CAPACITY];

#[repr(C)]
pub(crate) struct Ring {
    tail: AtomicU64,
    state: AtomicU64,
    slots: ZeroedWords<CAPACITY>,
    head: Padded<AtomicU64>,
}

impl Ring {
    pub fn new() -> Self {
        Self {
            tail: AtomicU64::new(0),
            state: AtomicU64::new(FREE),
            slots: ZeroedWords::new(),
            head: Padded::default(),
        }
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
        RingWriter {
            ring: Some(self),
            slots: Some(&self.slots),
            // A C host that shared one writer between threads can leave the tail behind the head.
            position: self.tail.load(Relaxed).max(head),
            limit: head + CAPACITY as u64,
        }
    }

    /// For the writer that took the ring, once it has written its last word.
    pub fn give_back(&self) {
        self.state.store(FREE, Release);
    }

    /// The position up to which words can be read.
    #[inline]
    pub fn tail(&self) -> u64 {
        self.tail.load(Acquire)
    }

    /// How many words before `tail` have not been read.
    pub fn unread(&self, tail: u64) -> u64 {
        tail.saturating_sub(self.head.0.load(Relaxed)).min(CAPACITY as u64)
    }

    /// Hands `read` the words before `tail`, an earlier result of [`Self::tail`], and frees them.
    pub fn consume(&self, tail: u64, read: impl FnOnce(Words)) {
        let unread = self.unread(tail);
        if unread > 0 {
            read(Words { slots: &self.slots, positions: tail - unread..tail });
            self.head.0.store(tail, Release);
        }
    }

    /// A copy of the words at these positions, read or not, unless some have been overwritten.
    ///
    /// Words that have been read are free, so the writer may be overwriting them during the copy.
    /// It is never more than one entry ahead of the tail, though. So the copy is good if, after it,
    /// the tail is still well short of coming round to its first word.
    pub fn copy(&self, positions: Range<u64>) -> Option<Vec<u64>> {
        const MARGIN: u64 = 64;
        let first = positions.start;
        let len = positions.end.checked_sub(first).filter(|&len| len <= CAPACITY as u64)?;
        let is_unread = first >= self.head.0.load(Relaxed);
        let words = Words { slots: &self.slots, positions: first..first + len }.collect();
        std::sync::atomic::fence(Acquire);
        (is_unread || self.tail() + MARGIN <= first + CAPACITY as u64).then_some(words)
    }
}

/// A stretch of a ring.
pub(crate) struct Words<'a> {
    slots: &'a Slots,
    positions: Range<u64>,
}

impl Iterator for Words<'_> {
    type Item = u64;

    #[inline]
    fn next(&mut self) -> Option<u64> {
        self.positions.next().map(|position| slot(self.slots, position).load(Relaxed))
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
}

impl RingWriter<'_> {
    /// Writes all of the words, or none: false if the ring is full, or is not this writer's.
    #[inline(always)]
    pub fn push(&mut self, words: &[u64]) -> bool {
        let Some((ring, slots)) = self.ring.zip(self.slots) else { return false };
        let position = self.position;
        let last = position.saturating_add(words.len() as u64 - 1);
        if last >= self.limit {
            std::hint::cold_path();
            self.limit = ring.head.0.load(Acquire) + CAPACITY as u64;
            if last >= self.limit {
                return false;
            }
        }
        prefetch_for_writing(slot(slots, position + PREFETCH_AHEAD));
        for (offset, &word) in words.iter().enumerate() {
            slot(slots, position + offset as u64).store(word, Relaxed);
        }
        self.position = last + 1;
        ring.tail.store(last + 1, Release);
        true
    }

    /// Later words are refused. The pointers stay, so that a C thread that wrongly shares this
    /// writer cannot meet a null.
    pub fn close(&mut self) {
        self.position = CLOSED;
    }
}
