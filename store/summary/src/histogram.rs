//! The distribution of tick durations.

use std::mem::replace;
use std::sync::LazyLock;

use hdrhistogram::Histogram;
use serde::{Deserialize, Serialize};

use crate::Merge;

/// Three digits add at most 0.1% to the probe's own error of 1.6%.
const DIGITS: u8 = 3;
/// With three digits, a bucket is at least this fraction of its values wide.
const BUCKETS_PER_VALUE: u64 = 2048;

static SCALE: LazyLock<Histogram<u64>> =
    LazyLock::new(|| Histogram::new(DIGITS).expect("hdrhistogram takes up to five digits"));

/// The occupied buckets of an HDR histogram of nanoseconds, as (lowest value, count), rising.
///
/// A dense histogram is some 100 kB and a day holds one for every map, so it is only made dense to
/// be asked a question.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct TickHistogram(Vec<(u64, u64)>);

impl TickHistogram {
    /// Counts ticks of one duration.
    pub fn record(&mut self, nanos: u64, count: u64) {
        // hdrhistogram takes values up to half the range.
        let bucket = SCALE.lowest_equivalent(nanos.min(u64::MAX / 4));
        // Buckets mostly come in rising order.
        let place = match self.0.last() {
            Some((last, _)) if *last < bucket => Err(self.0.len()),
            _ => self.0.binary_search_by_key(&bucket, |(held, _)| *held),
        };
        match place {
            Ok(index) => self.0[index].1 = self.0[index].1.saturating_add(count),
            Err(index) if count > 0 => self.0.insert(index, (bucket, count)),
            Err(_) => {}
        }
    }

    /// The durations at or under which the given shares of ticks fall; `None` without ticks.
    pub fn quantiles_ns<const N: usize>(&self, shares: [f64; N]) -> Option<[u64; N]> {
        // Sized to the durations at hand: the empty octaves below them would be most of the work.
        let unit = (self.0.first()?.0 / BUCKETS_PER_VALUE).max(1);
        let highest = self.0.last()?.0.max(2 * unit);
        let mut dense = Histogram::<u64>::new_with_bounds(unit, highest, DIGITS).ok()?;
        for &(nanos, count) in &self.0 {
            dense.record_n(nanos, count).ok()?;
        }
        Some(shares.map(|share| dense.median_equivalent(dense.value_at_quantile(share))))
    }

    /// The median and the 99th percentile, neither above the exact maximum.
    pub fn percentiles_ns(&self, max_ns: u64) -> Option<[u64; 2]> {
        Some(self.quantiles_ns([0.5, 0.99])?.map(|nanos| nanos.min(max_ns)))
    }

    /// The step from each bucket to the next, and the counts. The steps repeat, so they compress.
    pub fn to_steps(&self) -> (Vec<u64>, Vec<u64>) {
        let mut last = 0;
        let steps =
            self.0.iter().map(|&(bucket, count)| (bucket - replace(&mut last, bucket), count));
        steps.unzip()
    }

    pub fn from_steps(mut steps: Vec<u64>, counts: Vec<u64>) -> Self {
        let mut bucket = 0_u64;
        for step in &mut steps {
            bucket = bucket.saturating_add(*step);
            *step = bucket;
        }
        Self(steps.into_iter().zip(counts).collect())
    }

    /// How many ticks took longer than a duration.
    pub fn count_above(&self, nanos: u64) -> u64 {
        let above = self.0.iter().filter(|(bucket, _)| *bucket > nanos);
        above.fold(0, |sum, (_, count)| sum.saturating_add(*count))
    }

    /// By how much, in all, ticks took longer than a duration.
    pub fn excess_above(&self, nanos: u64) -> u64 {
        let excess = self
            .0
            .iter()
            .map(|(bucket, count)| bucket.saturating_sub(nanos).saturating_mul(*count));
        excess.fold(0, u64::saturating_add)
    }
}

impl Merge for TickHistogram {
    fn merge(&mut self, other: &Self) {
        let held = self.0.len();
        let mut index = 0;
        for &(bucket, count) in &other.0 {
            while index < held && self.0[index].0 < bucket {
                index += 1;
            }
            if index < held && self.0[index].0 == bucket {
                self.0[index].1 = self.0[index].1.saturating_add(count);
            } else {
                self.0.push((bucket, count));
            }
        }
        if self.0.len() > held {
            self.0.sort_by_key(|(bucket, _)| *bucket);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentiles_come_from_the_merged_counts_and_are_never_averaged() {
        let mut fast = TickHistogram::default();
        let mut slow = TickHistogram::default();
        fast.record(40_000, 980);
        slow.record(90_000_000, 20);
        fast.merge(&slow);
        let [median, p99] = fast.quantiles_ns([0.5, 0.99]).unwrap();
        assert!(median.abs_diff(40_000) <= 40, "{median}");
        assert!(p99.abs_diff(90_000_000) <= 90_000, "{p99}");
        assert_eq!(fast.count_above(1_000_000), 20);
    }

    #[test]
    fn no_ticks_give_no_percentiles() {
        assert_eq!(TickHistogram::default().quantiles_ns([0.5]), None);
    }

    #[test]
    fn absurd_ticks_still_give_percentiles() {
        let mut ticks = TickHistogram::default();
        ticks.record(u64::MAX, u64::MAX);
        assert!(ticks.quantiles_ns([0.5]).unwrap()[0] > 1 << 60);
    }
}
