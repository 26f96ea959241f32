//! How often each loop was late, over any number of frames.

use std::collections::BTreeMap;

use maplens_summary::{
    Budget, LoopDay, LoopName, Merge, Quarters, ServerDay, ServerQuarter, StallCount, millis,
};
use serde::Serialize;

/// `None` is a figure that was not measured.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Lateness {
    /// The rounds over the budget. All but the first and the stalls wait for the next histogram.
    pub overruns: Option<u64>,
    /// The stalls that have ended.
    pub stall_count: Option<u64>,
    /// Their total length.
    pub stalled_ms: Option<f64>,
}

impl Lateness {
    pub(super) fn plus(self, other: Self) -> Self {
        let sum = |a: Option<u64>, b| a.into_iter().chain(b).reduce(u64::saturating_add);
        Self {
            overruns: sum(self.overruns, other.overruns),
            stall_count: sum(self.stall_count, other.stall_count),
            stalled_ms: self.stalled_ms.into_iter().chain(other.stalled_ms).reduce(|a, b| a + b),
        }
    }
}

/// One loop's rounds and stalls. It does not grow with time.
#[derive(Clone, Default)]
pub(super) struct TimedRounds {
    rounds: ServerQuarter,
    budget_ns: Option<u64>,
    /// `None` if they were not looked for.
    stalls: Option<StallCount>,
}

impl Merge for TimedRounds {
    fn merge(&mut self, other: &Self) {
        self.rounds.merge(&other.rounds);
        self.budget_ns = self.budget_ns.max(other.budget_ns);
        if let Some(stalls) = &other.stalls {
            self.stalls.get_or_insert_default().merge(stalls);
        }
    }
}

impl TimedRounds {
    /// Those of each loop that timed its rounds or stalled.
    pub(super) fn all_of(day: &ServerDay) -> BTreeMap<LoopName, Self> {
        let mut loops = BTreeMap::<LoopName, Self>::new();
        let mut add_rounds = |name: LoopName, quarters: &Quarters<ServerQuarter>, budget_ns| {
            for (_, rounds) in quarters.entries() {
                let timed = Self { rounds: rounds.clone(), budget_ns, stalls: None };
                loops.entry(name.clone()).or_default().merge(&timed);
            }
        };
        add_rounds(None, &day.quarters, None);
        for (name, LoopDay { quarters, budget_ns, .. }) in &day.loops {
            add_rounds(Some(name.clone()), quarters, *budget_ns);
        }
        for (name, quarters) in day.stalls.counts() {
            let stalls = loops.entry(name.clone()).or_default().stalls.get_or_insert_default();
            quarters.entries().iter().for_each(|(_, ended)| stalls.merge(ended));
        }
        loops
    }

    /// `default` is the budget of a loop which declares none.
    pub(super) fn lateness(&self, default: Budget) -> Lateness {
        let declared = Budget { round_ns: self.budget_ns.unwrap_or(default.round_ns), ..default };
        let budget_ns = declared.longest_round_ns(default);
        // A host may ask for stalls that are shorter than its budget.
        let late_stalls = self.stalls.filter(|all| all.total_ns / all.count.max(1) > budget_ns);
        let overruns = self.rounds.overruns(budget_ns).max(late_stalls.map_or(0, |all| all.count));
        Lateness {
            overruns: (self.rounds.ticks.count > 0).then_some(overruns),
            stall_count: self.stalls.map(|all| all.count),
            stalled_ms: self.stalls.map(|all| millis(all.total_ns)),
        }
    }
}
