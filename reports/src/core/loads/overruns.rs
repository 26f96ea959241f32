//! What a quarter hour's timed rounds say: how many ran over, and whether maps can account for it.

use maplens_summary::{Blame, Budget, ServerQuarter, Stall, millis};

use super::QuarterLoad;

/// What is known of the maps' part in a loop's quarter hour.
pub(super) struct MapTime {
    /// All their ticks and other work.
    pub cost_ns: f64,
    /// Their loads and respawns, which are no part of their cost.
    pub loading_ns: f64,
    /// Their work outside ticks. Any of it may have been in one round.
    pub work_ns: f64,
    /// The sum of every map's longest tick.
    pub longest_ticks_ns: f64,
    pub slowest_tick_ns: f64,
}

impl QuarterLoad {
    /// `stalls` are those of the loop that ended in this quarter hour.
    pub(super) fn add_rounds(
        &mut self,
        rounds: &ServerQuarter,
        budget: Budget,
        maps: &MapTime,
        stalls: &[&Stall],
    ) {
        let count = rounds.ticks.count as f64;
        let threads = f64::from(budget.threads.max(1));
        let mean_ns = rounds.ticks.total_ns as f64 / count;
        // A host may time its rounds by the processor's clock, which stands still in a blocked one.
        let late = stalls.iter().filter(|stall| stall.duration_ns > budget.round_ns);
        let longest_stall = late.clone().max_by_key(|stall| stall.duration_ns);
        let worst_ns = rounds.ticks.max_ns.max(longest_stall.map_or(0, |stall| stall.duration_ns));
        let stalls_late_ns = late.clone().map(|stall| (stall.duration_ns - budget.round_ns) as f64);

        self.overruns = Some(rounds.overruns(budget.round_ns).max(late.count() as u64));
        self.late_ms = (rounds.late_ns(budget.round_ns) as f64).max(stalls_late_ns.sum()) / 1e6;
        self.mean_tick_ms = Some(mean_ns / 1e6);
        self.worst_tick_ms = Some(millis(worst_ns));
        self.unaccounted_ms = Some((mean_ns - maps.cost_ns / count / threads).max(0.0) / 1e6);

        // Means say nothing of a spike, so there the maps get the most that they can have taken.
        let most_share = if mean_ns > budget.round_ns as f64 {
            (maps.cost_ns / threads + maps.loading_ns) / rounds.ticks.total_ns as f64
        } else {
            let at_once_ns = (maps.longest_ticks_ns + maps.work_ns) / threads;
            (at_once_ns.max(maps.slowest_tick_ns) + maps.loading_ns) / worst_ns.max(1) as f64
        };
        let maps_share = match longest_stall.and_then(|stall| measured_maps_share(stall)) {
            Some(share) => share,
            // Where no map's cost was measured, any of them may have taken it all.
            None if maps.cost_ns == 0.0 => 1.0,
            None => most_share,
        };
        self.unaccounted_overrun_share = (1.0 - maps_share).max(0.0);
    }
}

/// The maps' share of a stall, if most of its time is explained.
fn measured_maps_share(stall: &Stall) -> Option<f64> {
    let mapless = stall.causes.iter().filter(|cause| cause.map.is_none());
    let mapless_ns = mapless.map(|cause| cause.nanos).fold(0, u64::saturating_add);
    let share = stall.named_ns.saturating_sub(mapless_ns) as f64 / stall.duration_ns as f64;
    match stall.blame() {
        Blame::Named(cause) if cause.map.is_some() => Some(1.0),
        Blame::Named(_) | Blame::ManyParts | Blame::BusyMachine | Blame::GarbageCollector => {
            Some(share)
        }
        Blame::NoRound | Blame::UnnamedComputing | Blame::UnnamedBlocking | Blame::Unknown => None,
    }
}
