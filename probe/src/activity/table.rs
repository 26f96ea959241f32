//! Gives each name a number, from any thread, without a lock or an allocation.
//!
//! ```text
//! index, by hash    │ 0 │ 3 │ 0 │ 0 │ 2 │ 1 │ 0 │ …     an activity's number, or 0 while free
//! texts, by number  │ unused │ name 1 │ name 2 │ name 3 │ …
//! ```
//!
//! To add a name, a thread draws a new number, writes that number's text, and only then swaps the
//! number into a free place of the index, releasing it. So whoever acquires a number from the index
//! sees all of its text, and no text ever changes.
//!
//! Two threads may add the same name at once. Both walk the index from the same place, and places
//! are never freed, so they meet at the same free one. The loser of that swap finds its own name
//! there and takes the winner's number. The number that it drew is never used.

use std::hash::BuildHasher;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use foldhash::fast::FixedState;

use super::name::{self, Name, WORDS};
use crate::sync::AtomicU64;
use crate::zeroed::ZeroedWords;

/// How many numbers there are. A model can afford only a few.
const NUMBERS: usize = if cfg!(all(test, maplens_loom)) { 4 } else { 1 << 14 };
/// Never more than half full, so a walk is short and always ends.
const INDEX_LEN: usize = 2 * NUMBERS;
const FREE: u64 = 0;

/// The [name](crate::Probe::activity) of something that a loop does, such as a script or a query.
/// Use it only with the probe that gave it. The default is [`Activity::NONE`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Activity(pub(crate) u32);

impl Activity {
    /// No name. Entering it says only which map and phase the loop is in.
    pub const NONE: Self = Self(0);
    /// Stands for every name that came after the table was full.
    const TOO_MANY: Self = Self(1);

    /// Any number that no table gives is no activity.
    #[inline(always)]
    pub(crate) fn numbered(number: u32) -> Self {
        if (number as usize) < NUMBERS { Self(number) } else { Self::NONE }
    }
}

pub(crate) struct ActivityTable {
    index: ZeroedWords<INDEX_LEN>,
    texts: ZeroedWords<{ NUMBERS * WORDS }>,
    next_number: AtomicU64,
}

impl ActivityTable {
    pub fn new() -> Self {
        Self {
            index: ZeroedWords::new(),
            texts: ZeroedWords::new(),
            next_number: AtomicU64::new(u64::from(Activity::TOO_MANY.0) + 1),
        }
    }

    fn text(&self, number: u64) -> &[AtomicU64; WORDS] {
        &self.texts.as_chunks().0[number as usize]
    }

    fn words(&self, number: u64) -> [u64; WORDS] {
        self.text(number).each_ref().map(|word| word.load(Relaxed))
    }

    pub fn find_or_add(&self, name: &Name) -> Activity {
        if name.text().is_empty() {
            return Activity::NONE;
        }
        let words = name.words();
        let mut place = FixedState::default().hash_one(name.text()) as usize % INDEX_LEN;
        let mut drawn = None;
        loop {
            let mut found = self.index[place].load(Acquire);
            if found == FREE {
                drawn = drawn.or_else(|| self.write_text(words));
                let Some(number) = drawn else { return Activity::TOO_MANY };
                match self.index[place].compare_exchange(FREE, number, Release, Acquire) {
                    Ok(_) => return Activity(number as u32),
                    Err(winner) => found = winner,
                }
            }
            if self.words(found) == words {
                return Activity(found as u32);
            }
            place = (place + 1) % INDEX_LEN;
        }
    }

    /// Gives the text's number, or `None` if none is left.
    fn write_text(&self, words: [u64; WORDS]) -> Option<u64> {
        let next = |number| (number < NUMBERS as u64).then_some(number + 1);
        let number = self.next_number.fetch_update(Relaxed, Relaxed, next).ok()?;
        for (slot, word) in self.text(number).iter().zip(words) {
            slot.store(word, Relaxed);
        }
        Some(number)
    }

    /// `None` for no activity, and for a number that this table has not given.
    pub fn name(&self, activity: Activity) -> Option<String> {
        if activity == Activity::TOO_MANY {
            return Some("(too many activities to name)".to_owned());
        }
        Some(name::text_of(self.words(activity.0.into()))).filter(|text| !text.is_empty())
    }
}
