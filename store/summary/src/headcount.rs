//! Counts the players of many stored sets.

use foldhash::HashSet;

use crate::{Merge, Players};

/// Some 20 MB of hashes.
const MOST_HELD: usize = 1_000_000;

/// A union that stays exact for as long as all its parts are, however small each had to be to be
/// stored so.
#[derive(Clone, Debug)]
pub struct Headcount {
    estimate: Players,
    /// `None` once a part was only a sketch.
    hashes: Option<HashSet<u64>>,
}

impl Default for Headcount {
    fn default() -> Self {
        Self { estimate: Players::default(), hashes: Some(HashSet::default()) }
    }
}

impl Headcount {
    pub fn add(&mut self, players: &Players) {
        self.estimate.merge(players);
        self.add_hashes(players.hashes().map(|hashes| hashes.iter()));
    }

    pub fn is_exact(&self) -> bool {
        self.hashes.is_some()
    }

    pub fn count(&self) -> u64 {
        self.hashes.as_ref().map_or_else(|| self.estimate.count(), |hashes| hashes.len() as u64)
    }

    fn add_hashes<'a>(&mut self, added: Option<impl Iterator<Item = &'a u64>>) {
        match (&mut self.hashes, added) {
            (Some(hashes), Some(added)) if hashes.len() < MOST_HELD => hashes.extend(added),
            _ => self.hashes = None,
        }
    }
}

impl Merge for Headcount {
    fn merge(&mut self, other: &Self) {
        self.estimate.merge(&other.estimate);
        self.add_hashes(other.hashes.as_ref().map(HashSet::iter));
    }
}

#[cfg(test)]
mod tests {
    use std::hash::BuildHasher;

    use foldhash::quality::FixedState;

    use super::*;

    fn players(ids: std::ops::Range<u64>) -> Players {
        let mut players = Players::default();
        ids.for_each(|id| players.insert(FixedState::default().hash_one(id)));
        players
    }

    #[test]
    fn exact_parts_give_an_exact_count_past_what_one_can_hold() {
        let mut all = Headcount::default();
        [0..4000, 3000..7000, 6000..9001].into_iter().for_each(|ids| all.add(&players(ids)));
        assert_eq!((all.count(), all.is_exact()), (9001, true));
    }

    #[test]
    fn one_sketch_makes_it_an_estimate() {
        let mut all = Headcount::default();
        [0..100, 0..9000].into_iter().for_each(|ids| all.add(&players(ids)));
        assert!(!all.is_exact() && all.count().abs_diff(9000) < 450);
    }
}
