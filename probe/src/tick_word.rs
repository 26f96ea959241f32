//! A histogram bucket's count and exact total in 48 bits, so that a tick is one atomic write.
//!
//! The low 14 bits count down the room that is left. The high 34 hold the ticks' sum, modulo 2^34.
//! That is enough: all of a bucket's ticks lie within its width of its lower edge, and its capacity
//! keeps those distances from adding up to 2^34. Zero is a bucket never used, which has no room.

use crate::record::Ticks;

const ROOM_BITS: u32 = 14;
const ROOM_MASK: u64 = (1 << ROOM_BITS) - 1;
const SUM_BITS: u32 = 34;
const SUM_MASK: u64 = (1 << SUM_BITS) - 1;

fn width_bits(bucket: u16) -> u32 {
    u32::from(bucket >> 5).saturating_sub(1)
}

/// `bucket_of`, as far as words go, and out of their range beyond. A float's exponent and first five
/// fraction bits are the bucket, and converting is quicker than x86's search for the highest bit.
#[inline(always)]
pub(crate) fn index(nanos: u64) -> usize {
    const BEFORE_32: u64 = (32f64.to_bits() >> 47) - 32;
    if nanos < 32 {
        return nanos as usize;
    }
    (((nanos.cast_signed() as f64).to_bits() >> 47) - BEFORE_32) as usize
}

/// How many ticks a bucket's word can hold.
pub(crate) fn capacity(bucket: u16) -> u64 {
    (1u64 << SUM_BITS >> width_bits(bucket)).min(ROOM_MASK - 1)
}

/// A word with no ticks. Its count stops at one, not zero, so that no used word is ever zero.
pub(crate) fn empty(bucket: u16) -> u64 {
    capacity(bucket) + 1
}

/// How many more ticks a word can hold.
#[inline]
pub(crate) fn room(word: u64) -> u64 {
    (word & ROOM_MASK).saturating_sub(1)
}

/// What one tick adds to a word, with wrapping.
#[inline]
pub(crate) fn step(nanos: u64) -> u64 {
    (nanos << ROOM_BITS).wrapping_sub(1)
}

/// A word's ticks, if it has any.
pub(crate) fn unpack(bucket: u16, word: u64) -> Option<Ticks> {
    if word == 0 || word == empty(bucket) {
        return None;
    }
    let count = capacity(bucket) - room(word);
    let edge = (u64::from(bucket) - u64::from(width_bits(bucket) << 5)) << width_bits(bucket);
    let distances = (word >> ROOM_BITS).wrapping_sub(count * edge) & SUM_MASK;
    Some(Ticks { bucket, count, total_ns: count * edge + distances })
}

#[cfg(test)]
mod tests {
    use super::*;
    use maplens_spool::bucket_of;

    #[test]
    fn a_duration_too_long_for_a_word_has_no_index_of_one() {
        for nanos in [1 << 34, 1 << 53, u64::MAX >> 1, 1 << 63, u64::MAX] {
            assert!(index(nanos) >= usize::from(bucket_of(1 << 34)));
        }
    }

    #[test]
    fn a_full_word_is_exact_at_both_edges_of_every_bucket() {
        let edges = (0..29).flat_map(|octave| (32..64u64).map(move |step| step << octave));
        for nanos in (0..32).chain(edges.flat_map(|edge| [edge - 1, edge])).chain([(1 << 34) - 1]) {
            let bucket = bucket_of(nanos);
            assert_eq!(index(nanos), usize::from(bucket));
            let count = capacity(bucket);
            let word = empty(bucket).wrapping_add(step(nanos).wrapping_mul(count)) << 16 >> 16;
            assert_eq!(room(word), 0);
            assert_eq!(
                unpack(bucket, word),
                Some(Ticks { bucket, count, total_ns: nanos * count })
            );
        }
    }
}
