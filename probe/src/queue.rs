//! A bounded queue with many writers and one reader.
//!
//! ```text
//!            head                                   tail
//!  ── read ───┼─ filled ─ filled ─ claimed ─ filled ─┼── free ──▶ position
//!                                     ▲ the reader stops here for now
//! ```
//!
//! Positions only grow, and position `p` lives in slot `p % capacity`. A writer first claims
//! positions by moving the tail, which it may do only while they are within one capacity of the
//! head. It then writes each slot's words, and last releases `filled = p + 1`.
//!
//! So writers finish in any order, and the tail says nothing of what can be read. The reader takes
//! position `p` once it acquires `filled == p + 1`, a value that no earlier lap of the slot had. It
//! then releases the head, and a writer that acquires the head knows that the slot has been read. A
//! writer that is paused half way holds up the reader, but no other writer.
//!
//! A writer never waits for another thread. The common array queues spin and then yield, which is
//! a system call, while a peer is half way through a slot; and they cannot claim a row of slots.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use crate::event::Words;
use crate::sync::{AtomicU64, Padded};

#[derive(Default)]
struct Slot {
    /// One more than the position whose words the slot holds.
    filled: AtomicU64,
    words: [AtomicU64; 5],
}

pub(crate) struct Queue {
    /// The next position to claim. Positions never wrap: 2^64 events would take centuries.
    tail: Padded<AtomicU64>,
    /// The next position to read.
    head: Padded<AtomicU64>,
    slots: Box<[Slot]>,
}

impl Queue {
    pub fn new(capacity: usize) -> Self {
        let slots = (0..capacity.next_power_of_two()).map(|_| Slot::default()).collect();
        Self { tail: Padded::default(), head: Padded::default(), slots }
    }

    #[inline]
    fn slot(&self, position: u64) -> &Slot {
        &self.slots[position as usize & (self.slots.len() - 1)]
    }

    /// Takes `len` slots in a row, if that many are free.
    #[inline]
    pub fn claim(&self, len: u64) -> Option<Claim<'_>> {
        // Relaxed: the tail only shares out positions. `filled` publishes their contents.
        let next = self.tail.0.fetch_update(Relaxed, Relaxed, |tail| {
            // Acquire: the reader is done with the slots that are about to be overwritten.
            let limit = self.head.0.load(Acquire) + self.slots.len() as u64;
            tail.checked_add(len).filter(|&end| end <= limit)
        });
        next.ok().map(|next| Claim { queue: self, next, end: next + len })
    }

    /// The position after everything claimed so far.
    pub fn tail(&self) -> u64 {
        self.tail.0.load(Relaxed)
    }

    /// The position that `pop` reads next.
    pub fn head(&self) -> u64 {
        self.head.0.load(Relaxed)
    }

    /// The oldest words, unless their writer is still at work. For one thread at a time.
    pub fn pop(&self) -> Option<Words> {
        let head = self.head();
        let slot = self.slot(head);
        // Acquire pairs with the release in `Claim::push`.
        (slot.filled.load(Acquire) == head + 1).then(|| {
            let words = slot.words.each_ref().map(|word| word.load(Relaxed));
            self.head.0.store(head + 1, Release);
            words
        })
    }
}

/// Slots that one writer owns. Those it leaves unused get zeros, so the reader never sticks.
pub(crate) struct Claim<'a> {
    queue: &'a Queue,
    next: u64,
    end: u64,
}

impl Claim<'_> {
    #[inline]
    pub fn push(&mut self, words: Words) {
        if self.next != self.end {
            let slot = self.queue.slot(self.next);
            for (word, value) in slot.words.iter().zip(words) {
                word.store(value, Relaxed);
            }
            self.next += 1;
            slot.filled.store(self.next, Release);
        }
    }
}

impl Drop for Claim<'_> {
    #[inline]
    fn drop(&mut self) {
        while self.next != self.end {
            self.push(Words::default());
        }
    }
}
