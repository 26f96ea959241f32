//! Shares a stall's time out among its causes, counting none of it twice.
//!
//! The evidence overlaps: a map's tick holds a phase, which holds a script, which holds a load. So
//! the causes are taken in tiers, the most telling first. Each tier's time is taken out of the same
//! map's in the tiers below, and each gets at most the time that those above have left.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use maplens_spool::MapId;

use super::looks::Path;
use crate::activity::{Activity, Doing};
use crate::cost::{CostKind, Phase};
use crate::stall::Source;

const MAX_CAUSES: usize = 8;
/// A cause of less than one part in this many is noise.
const SMALLEST_SHARE: u64 = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum PhaseName {
    Hosts(Phase),
    Load,
    Respawn,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Cause {
    pub map: MapId,
    pub phase: PhaseName,
    /// Outermost first.
    pub activities: Vec<Activity>,
}

impl Cause {
    fn of_map(map: MapId, phase: PhaseName) -> Self {
        Self { map, phase, activities: Vec::new() }
    }

    /// The innermost activity says where it is.
    fn of_path(path: &[Doing]) -> Self {
        let innermost = path.last().copied().unwrap_or_default();
        let mut activities = Vec::from_iter(path.iter().map(|doing| doing.activity));
        activities.retain(|&activity| activity != Activity::NONE);
        activities.dedup();
        Self { map: innermost.map, phase: PhaseName::Hosts(innermost.phase), activities }
    }
}

#[derive(Default)]
struct Tier(BTreeMap<Cause, u64>);

impl Tier {
    fn add(&mut self, cause: Cause, nanos: u64) {
        let sum = self.0.entry(cause).or_default();
        *sum = sum.saturating_add(nanos);
    }

    fn total(&self) -> u128 {
        self.0.values().map(|&nanos| u128::from(nanos)).sum()
    }

    /// Takes up to `nanos` from those of a map's causes that `is_source` picks, and gives what it found.
    fn take(&mut self, map: MapId, nanos: u64, is_source: impl Fn(&Cause) -> bool) -> u64 {
        let first = Cause::of_map(map, PhaseName::Hosts(Phase::NONE));
        let of_map = self.0.range_mut(first..).take_while(|(cause, _)| cause.map == map);
        let mut taken = 0;
        for (_, held) in of_map.filter(|(cause, _)| is_source(cause)) {
            let part = (*held).min(nanos - taken);
            *held -= part;
            taken += part;
        }
        taken
    }
}

/// Takes a cause's time out of its map's in these tiers, from its own phase first.
fn take_out(tiers: &mut [Tier], cause: &Cause, nanos: u64) -> u64 {
    let mut taken = 0;
    for tier in &mut *tiers {
        taken += tier.take(cause.map, nanos - taken, |other| other.phase == cause.phase);
    }
    for tier in tiers {
        taken += tier.take(cause.map, nanos - taken, |_| true);
    }
    taken
}

/// All that is known of where a stall's time went.
#[derive(Default)]
pub(super) struct Findings {
    inline_loads: Tier,
    /// As the host timed them, each with what was nested in it.
    timed: BTreeMap<Path, u64>,
    parts_of_ticks: Tier,
    ticks: Tier,
    work: Tier,
    loads_beside: Tier,
}

impl Findings {
    pub fn add(&mut self, map: MapId, source: Source, nanos: u64) {
        let (tier, phase) = match source {
            Source::Cost(kind) => {
                let tier = match kind {
                    CostKind::Tick => &mut self.ticks,
                    CostKind::PartOfTick(_) => &mut self.parts_of_ticks,
                    CostKind::Work(_) => &mut self.work,
                };
                (tier, PhaseName::Hosts(kind.phase()))
            }
            Source::Load { is_respawn, is_inline } => (
                if is_inline { &mut self.inline_loads } else { &mut self.loads_beside },
                if is_respawn { PhaseName::Respawn } else { PhaseName::Load },
            ),
        };
        tier.add(Cause::of_map(map, phase), nanos);
    }

    pub fn add_timed(&mut self, path: &[Doing], nanos: u64) {
        let sum = self.timed.entry(path.to_vec()).or_default();
        *sum = sum.saturating_add(nanos);
    }

    /// Each path's own time, without what was nested in it.
    ///
    /// The host's figure is exact, and so is preferred to the looks'. But the host may time only some
    /// runs, and its clock may run on while the thread is kept waiting.
    fn activities(&self, seen: &BTreeMap<Path, u64>, was_kept_waiting: bool) -> Tier {
        #[derive(Default)]
        struct Nested {
            seen_ns: u64,
            counted_ns: u64,
        }
        let mut open = BTreeMap::<&[Doing], Nested>::new();
        open.extend(
            seen.keys().chain(self.timed.keys()).map(|path| (&path[..], Nested::default())),
        );
        let mut tier = Tier::default();
        // A path sorts after those around it, so this goes from the inside out.
        while let Some((path, nested)) = open.pop_last() {
            let Some((_, outer)) = path.split_last() else { continue };
            let seen_ns = seen.get(path).copied().unwrap_or(0) + nested.seen_ns;
            let distrust = was_kept_waiting && seen.contains_key(path);
            let timed_ns =
                self.timed.get(path).copied().filter(|&ns| ns >= seen_ns / 2 && !distrust);
            let whole_ns = timed_ns.unwrap_or(seen_ns).max(nested.counted_ns);
            tier.add(Cause::of_path(path), whole_ns - nested.counted_ns);
            let around = open.entry(outer).or_default();
            around.seen_ns += seen_ns;
            around.counted_ns = around.counted_ns.saturating_add(whole_ns);
        }
        tier
    }

    /// Largest first. `own_ns` is the part of the stall in which its thread was not kept waiting.
    pub fn causes(
        mut self,
        seen: &BTreeMap<Path, u64>,
        stall_ns: u64,
        own_ns: u64,
    ) -> Vec<(Cause, u64)> {
        let activities = self.activities(seen, own_ns < stall_ns - stall_ns / 10);
        let mut costs = self.work;
        for (cause, nanos) in self.parts_of_ticks.0 {
            self.ticks.take(cause.map, nanos, |_| true);
            costs.add(cause, nanos);
        }
        self.ticks.0.into_iter().for_each(|(cause, nanos)| costs.add(cause, nanos));

        let mut tiers = [activities, costs];
        let mut loads = Tier::default();
        for (cause, nanos) in self.inline_loads.0 {
            take_out(&mut tiers, &cause, nanos);
            loads.add(cause, nanos);
        }
        let [activities, costs] = &mut tiers;
        for (cause, &nanos) in &activities.0 {
            take_out(std::slice::from_mut(costs), cause, nanos);
        }
        // A load on another thread is blamed for the time that the round spent on its map, and last
        // for time that nothing else explains.
        for (cause, nanos) in &mut self.loads_beside.0 {
            let waited_ns = take_out(&mut tiers, cause, *nanos);
            *nanos -= waited_ns;
            loads.add(cause.clone(), waited_ns);
        }

        let mut all = Tier::default();
        for tier in [loads].into_iter().chain(tiers).chain([self.loads_beside]) {
            let wanted_ns = tier.total().max(1);
            let granted_ns = wanted_ns.min(u128::from(own_ns) - all.total());
            for (cause, nanos) in tier.0 {
                all.add(cause, (u128::from(nanos) * granted_ns / wanted_ns) as u64);
            }
        }
        let mut causes = Vec::from_iter(all.0);
        causes.retain(|&(_, nanos)| nanos > 0 && nanos >= stall_ns / SMALLEST_SHARE);
        causes.sort_by_key(|&(_, nanos)| Reverse(nanos));
        causes.truncate(MAX_CAUSES);
        causes
    }
}
