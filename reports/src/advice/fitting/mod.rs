//! Fits every map's time-outs to a period.
//!
//! 1. Each map's gaps are replayed under each round time-out, from the floor to 24 hours, and
//!    always loaded. Polled data gets only whole poll intervals, or an eviction baseline shorter
//!    than one.
//! 2. The rate at which players return, at each age of a gap, is blended with that of maps that are
//!    returned to about as often. A map with many gaps, or a pattern clearly its own, keeps its own
//!    rates. A map with only a few is pulled toward the baseline.
//! 3. Every map starts at the floor. Longer time-outs are bought across the world, the most cold
//!    loads saved per memory-time first, until the goal's limit. For a busy map, first loads count
//!    too. The limit is held against the replayed figures, so a backtest over the same window keeps
//!    it. A peak is kept by lowering that limit until a replay stays under it. Some maps give up
//!    memory to others, and so get more cold loads than under the baseline.
//! 4. Beside unloading, each map's eviction time-out is the one that costs least in empty ticks
//!    plus respawning. Unless both are measured (`tick` and `respawn`), it stays at the baseline's.

mod allocate;
pub mod eviction;
mod expected;
pub mod global;
pub mod goal;
mod plan;
mod previous;

use std::collections::BTreeMap;

pub(super) use allocate::steps;
use allocate::{Allocation, Limit, Offer};
use eviction::EvictionRule;
use goal::Goal;
use maplens_policy::{NEVER, Timeouts};
use maplens_summary::{Span, Step};
pub(crate) use plan::Plan;
use previous::steadied;

use super::judging::saving::{Saving, SavingVerdict};
use super::world::bursts::{WeeklyBurst, bursts_of};
use super::world::tuned_step::TunedStep;
use super::world::{Constraint, Period, PolicyWorld};

/// A search for the limit that keeps a peak ends this near to it, or after so many tries.
const NEAR_THE_PEAK: f64 = 0.995;
const MOST_TRIES_AT_A_PEAK: usize = 10;

/// What each map could be given, and what that would do.
pub(crate) struct Fit<'a> {
    pub world: &'a PolicyWorld<'a>,
    pub period: &'a Period,
    pub choices: Vec<Vec<Offer>>,
    /// By the map's place in the world.
    pub bursts: BTreeMap<usize, Vec<WeeklyBurst>>,
    /// The most idle memory-time that preloading for them can add.
    pub reserved: f64,
    eviction_rule: EvictionRule,
    /// Of eviction by itself, on a host that can also unload.
    eviction: SavingVerdict,
}

/// A goal, as a limit on the time-outs.
#[derive(Clone, Copy)]
pub(crate) struct Aim {
    pub goal: Goal,
    limit: Limit,
    /// Leaves a map's earlier policy alone unless the gain is real.
    keeps_previous: bool,
}

/// The plan to follow, with the verdicts that shaped it.
pub(crate) struct EvaluatedPlan {
    pub plan: Plan,
    pub keeps_limit: bool,
    pub unloading: SavingVerdict,
    pub eviction: SavingVerdict,
    /// Whether the goal demands the tuned step, however little that saves.
    pub is_forced: bool,
    /// The best time-outs, where they save too little to be the plan.
    pub given_up: Option<Plan>,
}

impl<'a> Fit<'a> {
    /// Under a cap on loaded maps, every map that may be unloaded gets a time-out.
    pub fn new(world: &'a PolicyWorld<'a>, period: &'a Period, is_capped: bool) -> Self {
        let (eviction_rule, eviction) = EvictionRule::judge(world, period);
        let choices = expected::choices(world, period, eviction_rule, is_capped);
        let maps = world.candidates.iter().map(|candidate| candidate.map);
        let bursts = maps.map(|map| bursts_of(map, world.history, period.span));
        let bursts = bursts.enumerate().filter(|(_, bursts)| !bursts.is_empty()).collect();
        let reserved = preloading_memory_time(world, period, &bursts);
        Self { world, period, choices, bursts, reserved, eviction_rule, eviction }
    }

    /// Time-outs are chosen by the memory that they hold over time. A cap on the peak is kept by
    /// lowering the limit on that until a replay stays under the cap.
    pub fn aim(&self, goal: Goal, keeps_previous: bool) -> Aim {
        let Self { world, period, .. } = *self;
        let limit = goal.limit(world, period, &self.choices, self.reserved);
        let aim = Aim { goal, limit, keeps_previous };
        let Some((mut too_much, mut cap)) = limit.idle().zip(goal.peak_weight(world, period))
        else {
            return aim;
        };
        let within = |idle| Aim { limit: Limit::Idle(idle), ..aim };
        let peak = |idle| self.plan(within(idle)).score(world, period).peak_weight;
        let mut enough = self.least_idle();
        if too_much <= enough || peak(too_much) <= cap {
            return aim;
        }
        let least_peak = peak(enough);
        if goal.peak_memory.is_some() {
            // The nearest to an impossible budget is the least peak, with the fewest waits.
            cap = cap.max(least_peak);
        }
        for _ in (0..MOST_TRIES_AT_A_PEAK).take_while(|_| least_peak <= cap) {
            let middle = enough.midpoint(too_much);
            let reached = peak(middle);
            *(if reached <= cap { &mut enough } else { &mut too_much }) = middle;
            if (cap * NEAR_THE_PEAK..cap).contains(&reached) {
                break;
            }
        }
        within(enough)
    }

    /// The idle memory-time of the shortest time-outs allowed.
    pub fn least_idle(&self) -> f64 {
        self.choices.iter().map(|offers| offers[0].idle).sum()
    }

    /// The best time-outs, whether or not they save enough.
    pub fn plan(&self, aim: Aim) -> Plan {
        self.plan_of(aim, self.tune(aim).0)
    }

    /// The best time-outs if they save enough, and else as few as the rules allow.
    pub fn evaluated(&self, aim: Aim) -> EvaluatedPlan {
        let Self { world, period, .. } = *self;
        let (mut timeouts, keeps_limit) = self.tune(aim);
        let freed = world.with(period).zip(&timeouts).map(|((map, curve), timeouts)| {
            (world.freed_weight(map), curve, world.tuned.timeout_ms(*timeouts))
        });
        let memory = Saving::of(world, period, freed);
        let mut saving = match world.tuned {
            TunedStep::Unload => SavingVerdict::of_unloading(world, memory),
            TunedStep::Evict => {
                let ticks = eviction::tick_saving(world, period, timeouts.iter().copied());
                SavingVerdict::of_eviction(world, ticks, Some(memory))
            }
        };
        let is_forced = !saving.pays() && memory.share > 0.0 && self.rules_out_always_loaded(aim);
        saving.worthwhile = Some(saving.pays() || is_forced);
        let can_tell = world.candidates.iter().any(|candidate| {
            candidate.has_evidence && candidate.constraint != Constraint::UnknownBosses
        });
        let verdict = |step, saving| match (world.host.can(step), can_tell) {
            (false, _) => SavingVerdict::IMPOSSIBLE,
            (true, false) => SavingVerdict::default(),
            (true, true) => saving,
        };
        let unloading = verdict(Step::Unload, saving);
        let eviction = verdict(
            Step::Evict,
            if world.tuned == TunedStep::Evict { saving } else { self.eviction },
        );
        let pays = if world.tuned == TunedStep::Evict { eviction } else { unloading }.pays();
        // Giving up a step that the host takes today would cost memory, and gain nothing.
        let given_up = (!pays && !world.takes_today(world.tuned)).then(|| {
            let best = self.plan_of(aim, timeouts.clone());
            self.give_up_tuned_step(&mut timeouts, eviction.pays());
            best
        });
        let plan = self.plan_of(aim, timeouts);
        EvaluatedPlan { plan, keeps_limit, unloading, eviction, is_forced, given_up }
    }

    /// Each map's time-outs, and whether they keep the limit.
    fn tune(&self, Aim { goal, limit, keeps_previous }: Aim) -> (Vec<Timeouts>, bool) {
        let Self { world, period, ref choices, .. } = *self;
        let mut best = Allocation::solve(choices, limit);
        if goal.is_the_baselines() {
            // Expected outcomes may misjudge a small world; the advice must not lose to its baseline.
            let picks = world.candidates.iter().zip(choices).map(|(map, offers)| {
                let baseline_ms = world.tuned.timeout_ms(map.baseline);
                offers.partition_point(|offer| offer.timeout_ms <= baseline_ms).saturating_sub(1)
            });
            let mut baseline = Allocation::new(choices, picks.collect());
            if baseline.keeps(limit) && baseline.cold_loads < best.cold_loads {
                baseline.price = best.price;
                best = baseline;
            }
        }
        let steady = keeps_previous.then(|| steadied(world, choices, &best, goal, limit));
        let picked = steady.flatten().unwrap_or_else(|| best.picked().copied().collect());
        let timeouts = world.with(period).zip(picked).map(|(map, offer)| {
            self.eviction_rule.timeouts(world, map, offer.timeout_ms, keeps_previous)
        });
        (timeouts.collect(), best.keeps(limit))
    }

    fn rules_out_always_loaded(&self, Aim { goal, limit, .. }: Aim) -> bool {
        let Self { world, period, .. } = *self;
        let idle = (world.with(period))
            .map(|(map, curve)| world.idle_memory_time(map, curve, Timeouts::NEVER));
        goal.caps_memory() && !limit.allows(idle.sum(), 0)
            || goal.max_loaded.is_some_and(|most| world.candidates.len() > most.get() as usize)
    }

    /// Only pins still get it. Where eviction alone pays, the other maps get that.
    fn give_up_tuned_step(&self, timeouts: &mut [Timeouts], evicts: bool) {
        let rule = if evicts { self.eviction_rule } else { EvictionRule::Never };
        for ((map, curve), timeouts) in self.world.with(self.period).zip(timeouts) {
            if map.constraint == Constraint::Free || map.only_evicts && map.pin.is_none() {
                *timeouts = rule.beside_unloading(self.world, (map, curve), NEVER, true);
            }
        }
    }

    fn plan_of(&self, aim: Aim, timeouts: Vec<Timeouts>) -> Plan {
        let plan = Plan::new(self.world, timeouts);
        let is_let_go =
            |place: usize| plan.timeouts[place].is_some_and(|own| own != Timeouts::NEVER);
        let crowded = self.bursts.iter().filter(|(place, _)| is_let_go(**place));
        let preloads = crowded.map(|(place, bursts)| {
            (*place, bursts.iter().filter_map(|burst| burst.window).collect())
        });
        Plan { preloads: preloads.collect(), max_loaded: aim.goal.max_loaded, ..plan }
    }
}

/// The most idle memory-time that preload windows can add.
fn preloading_memory_time(
    world: &PolicyWorld,
    period: &Period,
    bursts: &BTreeMap<usize, Vec<WeeklyBurst>>,
) -> f64 {
    let zone = world.history.calendar.0;
    let mut total = 0.0;
    let Some(observed) = world.history.observed.extent() else { return total };
    let Span { start, end } = observed.overlap(period.span);
    for (candidate, bursts) in bursts.iter().map(|(at, bursts)| (&world.candidates[*at], bursts)) {
        let windows = bursts.iter().filter_map(|burst| burst.window);
        let is_let_go =
            candidate.baseline != Timeouts::NEVER && !candidate.constraint.rules_out_advice();
        for window in windows.filter(|_| is_let_go) {
            let next = |last: &Span| window.at_or_after(last.end, zone);
            let weeks = std::iter::successors(window.at_or_after(start, zone), next);
            for week in weeks.take_while(|week| week.start < end) {
                let empty_ms = week.len_ms() - candidate.map.occupied.ms_within(week);
                total += world.freed_weight(candidate) * empty_ms as f64;
            }
        }
    }
    total
}
