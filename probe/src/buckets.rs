//! A cell's tick histogram, which takes memory only for the octaves that are used.
//!
//! ```text
//! a cell's octaves   │ - │ - │ 2 │ 0 │ - │ …      each one's place in the pool, once it has one
//!                             ╲   ╱
//! the pool           │ 32 words │ another cell's │ 32 words │ untouched …
//! ```
//!
//! A map whose ticks all go by a ring uses none. A hook that needs an octave draws the pool's next
//! place and swaps it in. If another thread is first, both use that one's. The cell keeps its
//! octaves for ever, from one map to the next.

use std::sync::Arc;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};

use maplens_spool::bucket_of;

use crate::sync::{AtomicU32, AtomicU64};
use crate::zeroed::ZeroedWords;

const IS_MODEL: bool = cfg!(all(test, maplens_loom));
/// Buckets in an octave. A model can afford only two, and one octave.
const OCTAVE: usize = if IS_MODEL { 2 } else { 32 };
/// Enough for any time that a cell's word can hold.
const OCTAVES: usize = if IS_MODEL { 1 } else { bucket_of(1 << 48) as usize / OCTAVE };
/// How many cells share a pool. It has room for every octave of each, and a real map uses ten.
const CELLS_IN_A_POOL: usize = if IS_MODEL { 2 } else { 64 };
const PLACES: usize = CELLS_IN_A_POOL * OCTAVES;

struct BucketPool {
    words: ZeroedWords<{ PLACES * OCTAVE }>,
    drawn: AtomicU64,
}

impl BucketPool {
    /// `place` counts from 1.
    #[inline]
    fn octave(&self, place: u32) -> Option<&[AtomicU64; OCTAVE]> {
        self.words.as_chunks().0.get((place as usize).checked_sub(1)?)
    }
}

/// Gives each new cell its share of a pool.
#[derive(Default)]
pub(crate) struct BucketSupply {
    pool: Option<Arc<BucketPool>>,
    cells: usize,
}

impl BucketSupply {
    pub fn for_new_cell(&mut self) -> Buckets {
        if self.cells.is_multiple_of(CELLS_IN_A_POOL) {
            self.pool = None;
        }
        self.cells += 1;
        let new_pool =
            || Arc::new(BucketPool { words: ZeroedWords::new(), drawn: AtomicU64::new(0) });
        let pool = Arc::clone(self.pool.get_or_insert_with(new_pool));
        Buckets { pool, places: std::array::from_fn(|_| AtomicU32::new(0)) }
    }
}

pub(crate) struct Buckets {
    pool: Arc<BucketPool>,
    /// Zero for an octave that has no place yet.
    places: [AtomicU32; OCTAVES],
}

impl Buckets {
    /// The word that counts ticks of this length.
    #[inline]
    pub fn word_for(&self, nanos: u64) -> Option<&AtomicU64> {
        let bucket = usize::from(bucket_of(nanos)).min(OCTAVES * OCTAVE - 1);
        let shared_place = &self.places[bucket / OCTAVE];
        let mut place = shared_place.load(Acquire);
        if place == 0 {
            std::hint::cold_path();
            let drawn = self.pool.drawn.fetch_add(1, Relaxed) as u32 + 1;
            place = shared_place.compare_exchange(0, drawn, AcqRel, Acquire).err().unwrap_or(drawn);
        }
        Some(&self.pool.octave(place)?[bucket % OCTAVE])
    }

    /// Each bucket that has a word, rising. An octave that is missed is there the next time.
    pub fn words(&self) -> impl Iterator<Item = (u16, &AtomicU64)> {
        self.words_at(|place| place.load(Relaxed))
    }

    /// The same, for a release, which has just cleared the cell's owner and must not miss a word.
    ///
    /// It reads each place with a releasing swap. An octave that was placed before that swap is
    /// among the words. A hook that places one after it, or first finds one there, acquires the
    /// swap, and so sees that the owner is gone before it writes.
    pub fn words_to_wipe(&self) -> impl Iterator<Item = (u16, &AtomicU64)> {
        self.words_at(|place| place.fetch_or(0, AcqRel))
    }

    fn words_at(
        &self,
        read: impl Fn(&AtomicU32) -> u32,
    ) -> impl Iterator<Item = (u16, &AtomicU64)> {
        let octaves = self.places.iter().map(move |place| self.pool.octave(read(place)));
        let first_buckets = (0..).step_by(OCTAVE);
        first_buckets
            .zip(octaves)
            .flat_map(|(first, words)| (first..).zip(words.into_iter().flatten()))
    }
}
