//! The rounds that took longer than their budget, for stored days and the live view alike.

use crate::ServerQuarter;

impl ServerQuarter {
    /// How many rounds took longer than a budget. The maximum is exact, and the histogram is not.
    pub fn overruns(&self, budget_ns: u64) -> u64 {
        if self.ticks.max_ns <= budget_ns {
            return 0;
        }
        self.tick_histogram.count_above(budget_ns).min(self.ticks.count).max(1)
    }

    /// By how much they did, in all.
    pub fn late_ns(&self, budget_ns: u64) -> u64 {
        match self.ticks.max_ns.saturating_sub(budget_ns) {
            0 => 0,
            worst_ns => self.tick_histogram.excess_above(budget_ns).max(worst_ns),
        }
    }
}
