//! Counts distinct players.

use serde::{Deserialize, Serialize};

use crate::Merge;

/// Up to here the hashes themselves are kept: 32 kB at most, and only on the busiest maps.
const EXACT_LIMIT: usize = 4096;
/// The hashes in one cache line.
const STRIDE: usize = 8;
/// 2^14 registers give a standard error of 1.04 / 128 = 0.8%.
const INDEX_BITS: u32 = 14;
const REGISTERS: usize = 1 << INDEX_BITS;
const MAX_RANK: usize = (u64::BITS - INDEX_BITS) as usize + 1;

/// A set of player hashes: exact while small, a HyperLogLog sketch after that.
///
/// The sketch is our own because it is stored for good, and because its estimate must not depend
/// on the order of merging.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "StoredPlayers", try_from = "StoredPlayers")]
pub struct Players(PlayerSet);

#[derive(Clone, Debug, PartialEq, Eq)]
enum PlayerSet {
    /// Rising.
    Exact(Vec<u64>),
    Sketch(Vec<u8>),
}

impl Default for Players {
    fn default() -> Self {
        Self(PlayerSet::Exact(Vec::new()))
    }
}

impl Players {
    /// Adds a player.
    pub fn insert(&mut self, hash: u64) {
        match &mut self.0 {
            PlayerSet::Sketch(registers) => observe(registers, hash),
            PlayerSet::Exact(hashes) => {
                if let Err(place) = hashes.binary_search(&hash) {
                    hashes.insert(place, hash);
                    self.keep_within_limit();
                }
            }
        }
    }

    /// Takes a player out, and says whether they were there. A sketch holds nobody's hash.
    pub fn remove(&mut self, hash: u64) -> bool {
        let PlayerSet::Exact(hashes) = &mut self.0 else { return false };
        hashes.binary_search(&hash).map(|place| hashes.remove(place)).is_ok()
    }

    /// Hashes its players again. A sketch has no hashes, so its registers are shuffled: it keeps
    /// its count and tells of nobody, but matches only sketches that were shuffled alike.
    pub fn rehash(&mut self, rehash: impl Fn(u64) -> u64) {
        match &mut self.0 {
            PlayerSet::Exact(hashes) => {
                hashes.iter_mut().for_each(|hash| *hash = rehash(*hash));
                hashes.sort_unstable();
            }
            PlayerSet::Sketch(registers) => {
                let mut order = Vec::from_iter(0..REGISTERS);
                order.sort_by_cached_key(|place| rehash(*place as u64));
                *registers = order.into_iter().map(|place| registers[place]).collect();
            }
        }
    }

    /// Whether [`count`](Self::count) is exact, and not an estimate.
    pub fn is_exact(&self) -> bool {
        matches!(self.0, PlayerSet::Exact(_))
    }

    /// `None` once it is a sketch.
    pub(crate) fn hashes(&self) -> Option<&[u64]> {
        match &self.0 {
            PlayerSet::Exact(hashes) => Some(hashes),
            PlayerSet::Sketch(_) => None,
        }
    }

    /// How many different players it holds.
    pub fn count(&self) -> u64 {
        match &self.0 {
            PlayerSet::Exact(hashes) => hashes.len() as u64,
            PlayerSet::Sketch(registers) => {
                (estimate(registers).round() as u64).max(EXACT_LIMIT as u64 + 1)
            }
        }
    }

    fn keep_within_limit(&mut self) {
        if matches!(&self.0, PlayerSet::Exact(hashes) if hashes.len() > EXACT_LIMIT) {
            self.become_sketch(vec![0; REGISTERS]);
        }
    }

    fn become_sketch(&mut self, mut registers: Vec<u8>) {
        if let PlayerSet::Exact(hashes) = &self.0 {
            hashes.iter().for_each(|hash| observe(&mut registers, *hash));
        }
        self.0 = PlayerSet::Sketch(registers);
    }
}

impl Merge for Players {
    fn merge(&mut self, other: &Self) {
        match (&mut self.0, &other.0) {
            (PlayerSet::Sketch(ours), PlayerSet::Exact(theirs)) => {
                theirs.iter().for_each(|hash| observe(ours, *hash))
            }
            (PlayerSet::Exact(ours), _) if ours.is_empty() => *self = other.clone(),
            (PlayerSet::Exact(ours), PlayerSet::Exact(theirs)) => {
                // One pass over both: a binary search would miss the cache at each step.
                let mut new = Vec::new();
                let mut passed = 0;
                for hash in theirs {
                    while ours.get(passed + STRIDE).is_some_and(|held| held < hash) {
                        passed += STRIDE;
                    }
                    if !ours[passed..ours.len().min(passed + STRIDE + 1)].contains(hash) {
                        new.push(*hash);
                    }
                }
                // From the back, so that each old hash moves once.
                let mut unmoved = ours.len();
                ours.resize(unmoved + new.len(), 0);
                while let Some(hash) = new.pop() {
                    let place = ours[..unmoved].partition_point(|held| *held < hash);
                    ours.copy_within(place..unmoved, place + new.len() + 1);
                    ours[place + new.len()] = hash;
                    unmoved = place;
                }
                self.keep_within_limit();
            }
            (PlayerSet::Exact(_), PlayerSet::Sketch(theirs)) => self.become_sketch(theirs.clone()),
            (PlayerSet::Sketch(ours), PlayerSet::Sketch(theirs)) => {
                ours.iter_mut().zip(theirs).for_each(|(ours, theirs)| *ours = *theirs.max(ours));
            }
        }
    }
}

fn observe(registers: &mut [u8], hash: u64) {
    let rank = ((hash << INDEX_BITS).leading_zeros() as u8 + 1).min(MAX_RANK as u8);
    let register = &mut registers[(hash >> (u64::BITS - INDEX_BITS)) as usize];
    *register = rank.max(*register);
}

/// The improved raw estimator of Ertl, "New cardinality estimation algorithms for HyperLogLog
/// sketches" (2017), which needs no bias table. Its correction for full registers is left out:
/// that matters only near 2^64 players.
fn estimate(registers: &[u8]) -> f64 {
    let size = REGISTERS as f64;
    let mut empty_share = registers.iter().filter(|rank| **rank == 0).count() as f64 / size;
    let mut sigma = empty_share;
    let mut factor = 1.0;
    for _ in 0..u64::BITS {
        empty_share *= empty_share;
        sigma += empty_share * factor;
        factor *= 2.0;
    }
    let filled: f64 = registers
        .iter()
        .filter(|rank| **rank > 0)
        .map(|rank| 1.0 / (1_u64 << (*rank & 63)) as f64)
        .sum();
    size * size / (2.0 * std::f64::consts::LN_2) / (size * sigma + filled)
}

#[derive(Serialize, Deserialize)]
enum StoredPlayers {
    /// Rising, little-endian.
    Exact(Vec<[u8; 8]>),
    Sketch(Vec<u8>),
}

impl From<Players> for StoredPlayers {
    fn from(players: Players) -> Self {
        match players.0 {
            PlayerSet::Sketch(registers) => Self::Sketch(registers),
            PlayerSet::Exact(hashes) => {
                Self::Exact(hashes.into_iter().map(u64::to_le_bytes).collect())
            }
        }
    }
}

impl TryFrom<StoredPlayers> for Players {
    type Error = &'static str;

    fn try_from(stored: StoredPlayers) -> Result<Self, Self::Error> {
        match stored {
            StoredPlayers::Exact(hashes) => {
                Ok(Self(PlayerSet::Exact(hashes.into_iter().map(u64::from_le_bytes).collect())))
            }
            StoredPlayers::Sketch(registers) if registers.len() == REGISTERS => {
                Ok(Self(PlayerSet::Sketch(registers)))
            }
            StoredPlayers::Sketch(_) => Err("a player sketch has the wrong size"),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::hash::{DefaultHasher, Hash, Hasher};

    use super::*;

    fn players(ids: std::ops::Range<u64>) -> Players {
        let mut players = Players::default();
        for id in ids {
            let mut hasher = DefaultHasher::new();
            id.hash(&mut hasher);
            players.insert(hasher.finish());
        }
        players
    }

    #[test]
    fn a_small_union_is_exact() {
        let mut small = players(0..300);
        small.merge(&players(200..500));
        assert_eq!(small.count(), 500);
    }

    #[test]
    fn a_large_union_is_the_same_sketch_in_any_order() {
        for (first, second) in [(0..3000, 2000..6000), (0..10, 5..6000), (5..6000, 0..10)] {
            let mut union = players(first);
            union.merge(&players(second));
            assert_eq!(union, players(0..6000));
        }
    }

    #[test]
    fn a_rehashed_sketch_keeps_its_count_but_matches_none_of_its_players() {
        let original = players(0..6000);
        let mut rehashed = original.clone();
        rehashed.rehash(|hash| hash.wrapping_mul(0x9e37_79b9_7f4a_7c15));
        assert_eq!(rehashed.count(), original.count());
        rehashed.merge(&original);
        assert!(rehashed.count() > 11_500);
    }

    #[test]
    fn the_standard_error_of_large_counts_is_under_the_stated_bound() {
        for size in [5_000, 40_000, 100_000] {
            let squared_errors = (0..16).map(|trial| {
                let count = players(trial << 32..(trial << 32) + size).count();
                (count as f64 / size as f64 - 1.0).powi(2)
            });
            let error = (squared_errors.sum::<f64>() / 16.0).sqrt();
            assert!(error < 0.012, "{error} at {size}");
        }
    }
}
