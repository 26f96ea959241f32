//! Each loop's load and each map's cost, for the host's own metrics.

use std::sync::Arc;

use foldhash::HashMap;
use maplens_spool::LoopTotals;

/// A map that has cost nothing for this long is forgotten, so that memory follows the live maps.
const FORGET_AFTER_MS: i64 = 600_000;
/// Over a shorter time, one round more or less would swing a load.
const SHORTEST_LOAD_MS: i64 = 1000;

struct MapCost {
    total_ns: u64,
    last_ms: i64,
}

/// What a loop has done since its load was last worked out.
#[derive(Default)]
struct LoopUse {
    budget_ns: u64,
    threads: u32,
    rounds: u64,
    rounds_ns: f64,
    maps_ns: f64,
}

impl LoopUse {
    /// The load that `maplens split` gives this loop. The probe links none of that code.
    fn load(&self, running_ms: i64) -> f64 {
        let threads = f64::from(self.threads.max(1));
        let running_ns = running_ms as f64 * 1e6;
        if self.budget_ns == 0 {
            return (self.maps_ns / threads).max(self.rounds_ns) / running_ns;
        }
        let paced_ns = self.rounds as f64 * self.budget_ns as f64;
        self.maps_ns
            / (threads * if self.rounds > 0 { paced_ns.min(running_ns) } else { running_ns })
    }
}

#[derive(Default)]
pub(super) struct HostFigures {
    costs: HashMap<Arc<str>, MapCost>,
    loops: HashMap<String, LoopUse>,
    running_ms: i64,
    loads: Vec<(String, f64)>,
}

impl HostFigures {
    pub fn add_cost(&mut self, map: &str, nanos: u64, now_ms: i64) {
        match self.costs.get_mut(map) {
            _ if nanos == 0 => {}
            Some(cost) => {
                *cost = MapCost { total_ns: cost.total_ns.saturating_add(nanos), last_ms: now_ms };
            }
            None => {
                self.costs.insert(map.into(), MapCost { total_ns: nanos, last_ms: now_ms });
            }
        }
    }

    pub fn add_loops(&mut self, loops: &[LoopTotals], running_ms: i64) {
        self.running_ms += running_ms;
        for totals in loops {
            let used = self.loops.entry(totals.name.clone()).or_default();
            used.budget_ns = totals.budget_ns;
            used.threads = totals.threads;
            used.rounds = used.rounds.saturating_add(totals.rounds);
            used.rounds_ns += totals.round_ns as f64;
            let costs = totals.maps.iter().map(|share| share.tick_ns as f64 + share.work_ns as f64);
            used.maps_ns += costs.sum::<f64>();
        }
    }

    /// In no order.
    pub fn costs(&mut self, now_ms: i64) -> Vec<(Arc<str>, u64)> {
        self.costs.retain(|_, cost| now_ms - cost.last_ms < FORGET_AFTER_MS);
        self.costs.iter().map(|(map, cost)| (Arc::clone(map), cost.total_ns)).collect()
    }

    /// In order of name.
    pub fn loads(&mut self) -> Vec<(String, f64)> {
        if self.running_ms >= SHORTEST_LOAD_MS {
            let running_ms = std::mem::take(&mut self.running_ms);
            let load = |(name, used): (&String, &mut LoopUse)| {
                (name.clone(), std::mem::take(used).load(running_ms))
            };
            self.loads = self.loops.iter_mut().map(load).collect();
            self.loads.sort_by(|a, b| a.0.cmp(&b.0));
        }
        self.loads.clone()
    }
}
