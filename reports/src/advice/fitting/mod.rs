//! Fits every map's time-outs to a period.

mod allocate;
pub mod eviction;
mod expected;
pub mod global;
pub mod goal;
mod plan;
mod previous;

use std::collections::BTreeMap;

pub(super) use allocate::steps;
use allocate::{Allocation, Choice, Limit};
use eviction::EvictionRule;
use goal::Goal;
use maplens_policy::{NEVER, Timeouts};
use maplens_summary::{Span, Step};
pub(crate) use plan::Plan;
use previous::steadied;

use super::judging::worth::{Saving, Worth};
use super::world::bursts::{WeeklyBurst, bursts_of};
use super::world::tuned_step::TunedStep;
use super::world::{Period, PolicyWorld, Rule};

/// A goal, and what each map could be given to reach it.
pub(crate) struct Fit<'a> {
    pub world: &'a PolicyWorld<'a>,
    pub period: &'a Period,
    pub choices: Vec<Vec<Choice>>,
    /// By the map's place in the world.
    pub bursts: BTreeMap<usize, Vec<WeeklyBurst>>,
    goal: Goal,
    limit: Limit,
    eviction_rule: EvictionRule,
    /// Of eviction by itself, on a host that can also unload.
    eviction: Worth,
}

/// The plan to follow, with the verdicts that shaped it.
pub(crate) struct Judged {
    pub plan: Plan,
    pub keeps_limit: bool,
    pub unloading: Worth,
    pub eviction: Worth,
    /// Whether the goal demands the tuned step, however little that saves.
    pub is_forced: bool,
}

impl<'a> Fit<'a> {
    pub fn new(world: &'a PolicyWorld<'a>, period: &'a Period, goal: Goal) -> Self {
        let (eviction_rule, eviction) = EvictionRule::judge(world, period);
        let choices = expected::choices(world, period, eviction_rule, goal.max_loaded.is_some());
        let bursts = world.subjects.iter().map(|it| bursts_of(it.map, world.history, period.span));
        let bursts = bursts.enumerate().filter(|(_, bursts)| !bursts.is_empty()).collect();
        let reserved = preloading_memory_time(world, period, &bursts);
        let limit = goal.limit(world, period, &choices, reserved);
        Self { world, period, choices, bursts, goal, limit, eviction_rule, eviction }
    }

    /// The best time-outs, whether or not they save enough.
    /// `keep_previous` leaves a map's earlier policy alone unless the gain is real.
    pub fn plan(&self, keep_previous: bool) -> Plan {
        self.plan_of(self.tune(keep_previous).0)
    }

    /// The best time-outs if they save enough, and else as few as the rules allow.
    pub fn judged(&self) -> Judged {
        let Self { world, period, .. } = *self;
        let (mut timeouts, keeps_limit) = self.tune(true);
        let freed = world.with(period).zip(&timeouts).map(|((map, curve), timeouts)| {
            (world.freed_weight(map), curve, world.tuned.timeout_ms(*timeouts))
        });
        let memory = Saving::of(world, period, freed);
        let mut worth = match world.tuned {
            TunedStep::Unload => Worth::of_unloading(world, memory),
            TunedStep::Evict => {
                let ticks = eviction::tick_saving(world, period, timeouts.iter().copied());
                Worth::of_eviction(world, ticks, Some(memory))
            }
        };
        let is_forced = !worth.pays() && memory.share > 0.0 && self.rules_out_always_loaded();
        worth.worthwhile = Some(worth.pays() || is_forced);
        let has_evidence = world.subjects.iter().any(|subject| subject.has_evidence);
        let judged = |step, worth| match (world.host.can(step), has_evidence) {
            (false, _) => Worth::IMPOSSIBLE,
            (true, false) => Worth::default(),
            (true, true) => worth,
        };
        let unloading = judged(Step::Unload, worth);
        let eviction = judged(
            Step::Evict,
            if world.tuned == TunedStep::Evict { worth } else { self.eviction },
        );
        if !unloading.pays() && (world.tuned == TunedStep::Unload || !eviction.pays()) {
            self.give_up_tuned_step(&mut timeouts, eviction.pays());
        }
        Judged { plan: self.plan_of(timeouts), keeps_limit, unloading, eviction, is_forced }
    }

    /// Each map's time-outs, and whether they keep the limit.
    fn tune(&self, keep_previous: bool) -> (Vec<Timeouts>, bool) {
        let Self { world, period, ref choices, goal, limit, .. } = *self;
        let mut best = Allocation::solve(choices, limit);
        if goal.is_the_baselines() {
            // Expected outcomes may misjudge a small world; the advice must not lose to its baseline.
            let picks = world.subjects.iter().zip(choices).map(|(map, choices)| {
                let baseline_ms = world.tuned.timeout_ms(map.baseline);
                choices.partition_point(|it| it.timeout_ms <= baseline_ms).saturating_sub(1)
            });
            let mut baseline = Allocation::new(choices, picks.collect());
            if baseline.keeps(limit) && baseline.cold_loads < best.cold_loads {
                baseline.price = best.price;
                best = baseline;
            }
        }
        let steady = keep_previous.then(|| steadied(world, choices, &best, goal, limit));
        let picked = steady.flatten().unwrap_or_else(|| best.picked().copied().collect());
        let timeouts = world.with(period).zip(picked).map(|(map, choice)| {
            self.eviction_rule.timeouts(world, map, choice.timeout_ms, keep_previous)
        });
        (timeouts.collect(), best.keeps(limit))
    }

    fn rules_out_always_loaded(&self) -> bool {
        let Self { world, period, goal, limit, .. } = *self;
        let idle = (world.with(period))
            .map(|(map, curve)| world.idle_memory_time(map, curve, Timeouts::NEVER));
        goal.memory_budget.is_some() && !limit.allows(idle.sum(), 0)
            || goal.max_loaded.is_some_and(|most| world.subjects.len() > most.get() as usize)
    }

    /// Only pins still get it. Where eviction alone pays, the other maps get that.
    fn give_up_tuned_step(&self, timeouts: &mut [Timeouts], evicts: bool) {
        let rule = if evicts { self.eviction_rule } else { EvictionRule::Never };
        for (map, timeouts) in self.world.with(self.period).zip(timeouts) {
            if map.0.rule == Rule::Free || map.0.only_evicts && map.0.map.pin.is_none() {
                *timeouts = rule.beside_unloading(self.world, map, NEVER, true);
            }
        }
    }

    fn plan_of(&self, timeouts: Vec<Timeouts>) -> Plan {
        let crowded = self.bursts.iter().filter(|(at, _)| timeouts[**at] != Timeouts::NEVER);
        let windows = |bursts: &[WeeklyBurst]| bursts.iter().filter_map(|it| it.window).collect();
        let preloads = crowded.map(|(at, bursts)| (*at, windows(bursts))).collect();
        Plan { timeouts, preloads, max_loaded: self.goal.max_loaded, forecast: None }
    }
}

/// The most idle memory-time that preload windows can add.
fn preloading_memory_time(
    world: &PolicyWorld,
    period: &Period,
    bursts: &BTreeMap<usize, Vec<WeeklyBurst>>,
) -> f64 {
    let (zone, mut total) = (world.history.calendar.0, 0.0);
    let Some(observed) = world.history.observed.extent() else { return total };
    let (start, end) = (observed.start.max(period.span.start), observed.end.min(period.span.end));
    for (subject, bursts) in bursts.iter().map(|(at, bursts)| (&world.subjects[*at], bursts)) {
        let windows = bursts.iter().filter_map(|burst| burst.window);
        for window in windows.filter(|_| subject.baseline != Timeouts::NEVER) {
            let next = |last: &Span| window.at_or_after(last.end, zone);
            let weeks = std::iter::successors(window.at_or_after(start, zone), next);
            for week in weeks.take_while(|week| week.start < end) {
                let empty_ms = week.len_ms() - subject.map.occupied.ms_within(week);
                total += world.freed_weight(subject) * empty_ms as f64;
            }
        }
    }
    total
}
