//! The spool's histogram scale: 32 buckets an octave, so a midpoint is within 1.6% of its bucket.

const OCTAVE_BITS: u32 = 5;

/// The bucket that a duration falls in.
#[inline]
pub const fn bucket_of(nanos: u64) -> u16 {
    let shift = (nanos | (1 << OCTAVE_BITS)).ilog2() - OCTAVE_BITS;
    ((shift << OCTAVE_BITS) + (nanos >> shift) as u32) as u16
}

/// The duration that stands for a bucket. An index past the scale's end reads as the last bucket.
pub fn bucket_midpoint_ns(bucket: u16) -> u64 {
    let bucket = u32::from(bucket.min(bucket_of(u64::MAX)));
    let shift = (bucket >> OCTAVE_BITS).saturating_sub(1);
    let lowest = u64::from(bucket - (shift << OCTAVE_BITS)) << shift;
    lowest + ((1 << shift) >> 1)
}
