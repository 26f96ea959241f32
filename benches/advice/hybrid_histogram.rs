//! The hybrid histogram policy of Shahrad et al., "Serverless in the Wild" (USENIX ATC 2020).
//!
//! It decides anew after every stay, and may unload at once and load again ahead of the expected
//! return, neither of which a policy file can say. A load ahead costs it nothing here.
//!
//! The bins, percentiles, margins and the threshold of variation are the published ones. The two
//! thresholds marked below are ours, and a first-order autoregression stands in for its ARIMA.

use crate::{Gap, Outcome};

const HEAD: f64 = 0.05;
const TAIL: f64 = 0.99;
const MARGIN: f64 = 0.1;
const FORECAST_MARGIN: f64 = 0.15;
/// A flatter histogram than this coefficient of variation shows no pattern.
const LEAST_VARIATION: f64 = 2.0;
/// Ours: what counts as enough gaps, and as too many of them out of range.
const LEAST_GAPS: usize = 10;
const MOST_OUT_OF_RANGE: f64 = 0.5;

/// One map's state.
pub struct HybridHistogram {
    /// Gaps by whole minutes.
    bins: Vec<f64>,
    gaps: Vec<f64>,
    uses_head: bool,
}

impl HybridHistogram {
    /// The published default range is 240 minutes. Without `uses_head`, a window that the
    /// histogram gives starts with the gap.
    pub fn new(range_minutes: usize, uses_head: bool) -> Self {
        Self { bins: vec![0.0; range_minutes], gaps: Vec::new(), uses_head }
    }

    /// Lives through a gap, and learns from it.
    pub fn meet(&mut self, gap: Gap, outcome: &mut Outcome) {
        let (from, to) = self.resident_minutes();
        outcome.idle_minutes += (gap.minutes.min(to) - from).max(0.0);
        if gap.ends_in_entry {
            outcome.cold_loads += f64::from(!(from..=to).contains(&gap.minutes));
            self.gaps.push(gap.minutes);
            if let Some(bin) = self.bins.get_mut(gap.minutes as usize) {
                *bin += 1.0;
            }
        }
    }

    /// From when to when in the next gap the map is loaded.
    fn resident_minutes(&self) -> (f64, f64) {
        let range = self.bins.len() as f64;
        let in_range = self.bins.iter().sum::<f64>();
        if self.gaps.len() < LEAST_GAPS {
            return (0.0, range);
        }
        if in_range < self.gaps.len() as f64 * (1.0 - MOST_OUT_OF_RANGE) {
            let next = self.forecast();
            return (next * (1.0 - FORECAST_MARGIN), next * (1.0 + FORECAST_MARGIN));
        }
        let mean = in_range / range;
        let variance = self.bins.iter().map(|bin| (bin - mean).powi(2)).sum::<f64>() / range;
        if variance.sqrt() / mean < LEAST_VARIATION {
            return (0.0, range);
        }
        let bin_at = |share: f64| {
            let mut seen = 0.0;
            let reaches = |bin: &f64| {
                seen += bin;
                seen >= share * in_range
            };
            self.bins.iter().position(reaches).map_or(range, |bin| bin as f64)
        };
        let head = if self.uses_head { bin_at(HEAD) } else { 0.0 };
        (head * (1.0 - MARGIN), (bin_at(TAIL) + 1.0) * (1.0 + MARGIN))
    }

    fn forecast(&self) -> f64 {
        let mean = self.gaps.iter().sum::<f64>() / self.gaps.len() as f64;
        let spread: f64 = self.gaps.iter().map(|gap| (gap - mean).powi(2)).sum();
        let lagged: f64 =
            self.gaps.windows(2).map(|pair| (pair[0] - mean) * (pair[1] - mean)).sum();
        let last = self.gaps[self.gaps.len() - 1];
        (mean + lagged / spread.max(f64::MIN_POSITIVE) * (last - mean)).max(0.0)
    }
}
