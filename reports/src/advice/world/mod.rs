//! The maps that get a policy, and what each may be given.

pub mod bursts;
mod candidate;
pub mod costs;
pub mod curve;
mod median;
pub mod score;
pub mod tuned_step;
pub mod weights;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

pub(crate) use candidate::{Candidate, Constraint};
use costs::Costs;
use curve::Curve;
use maplens_policy::{Keep, NEVER, Policy, PolicyFile, Timeouts};
use maplens_summary::{DAY_MS, Span, Step};
use tuned_step::TunedStep;
use weights::{WeightSource, weigh};

use super::hosts::{Hosts, has_keeper};
use super::timeouts::{in_whole_seconds, ladder, millis};
use crate::core::{History, HostAbilities, KnownBosses, MapHistory, Pin, Settings};

/// Every map is measured at each distinct time-out of an earlier policy, so their number is capped.
const MOST_PREVIOUS_TIMEOUTS: usize = 64;

/// The maps that a policy can apply to. A template's instances come and go with their players.
pub(crate) fn policy_maps(history: &History) -> Vec<&MapHistory> {
    // A server may still register a map that the catalog has retired. Only players bring it back.
    let is_retired = |map: &MapHistory| {
        let last_day = map.totals.last_visit.map(|at| history.calendar.day_of(at));
        map.facts.retired_on.is_some_and(|day| day <= history.window.to && last_day <= Some(day))
    };
    let takes_policy = |map: &&MapHistory| !map.facts.is_template && !is_retired(map);
    history.maps.iter().filter(takes_policy).collect()
}

pub(crate) struct PolicyWorld<'a> {
    pub history: &'a History,
    pub settings: &'a Settings,
    pub host: HostAbilities,
    /// What each server does today.
    pub hosts: Hosts,
    /// The same, as their keepers would know them.
    pub keepers: Hosts,
    pub bosses: KnownBosses,
    pub tuned: TunedStep,
    /// The one rule for all maps, as far as the host can follow it.
    pub baseline: Timeouts,
    pub candidates: Vec<Candidate<'a>>,
    /// The time-outs that suit every map's data, rising.
    pub common_ladder: Vec<i64>,
    /// The values that eviction may be tuned to beside unloading, rising.
    pub eviction_ladder: Vec<i64>,
    /// The best source of any map's weight.
    pub weight_source: WeightSource,
    /// Every time-out that a curve may be asked about, rising.
    pub rungs: Vec<i64>,
}

/// The world's curves over a stretch of days.
pub(crate) struct Period {
    pub span: Span,
    /// At least 1, since rates are divided by it.
    pub observed_ms: f64,
    /// In the order of [`PolicyWorld::candidates`].
    pub curves: Vec<Curve>,
}

impl Period {
    pub fn per_day(&self, total: f64) -> f64 {
        total * DAY_MS as f64 / self.observed_ms
    }
}

impl<'a> PolicyWorld<'a> {
    pub fn new(
        history: &'a History,
        settings: &'a Settings,
        previous: Option<&PolicyFile>,
    ) -> Self {
        let host = HostAbilities::of(history, settings);
        let hosts = Hosts::of(history, settings);
        let bosses = KnownBosses::of(history, settings);
        let tuned = TunedStep::of(&host);
        let baseline = baseline_for(&host, &hosts, settings);
        let baseline_ms = tuned.timeout_ms(baseline);
        let ladder_for =
            |interval| ladder_of(tuned, millis(settings.min_timeout), interval, baseline_ms);
        let mut ladders = BTreeMap::from([(None, ladder_for(None))]);
        let mut shared = BTreeSet::<Arc<[i64]>>::new();
        let mut previous_rungs = BTreeSet::new();
        let maps = policy_maps(history);
        // Until somebody has come, a world's empty maps say nothing of how it is used.
        let has_opened =
            history.maps.iter().any(|map| map.totals.had_players() || !map.occupied.is_empty());
        let mut candidates = Vec::with_capacity(maps.len());
        let priced = Costs::of(&maps, settings).into_iter().zip(weigh(&maps, &host, settings));
        for (&map, (costs, weight)) in maps.iter().zip(priced) {
            let interval = map.poll_interval_ms(history);
            let rungs = ladders.entry(interval).or_insert_with(|| ladder_for(interval));
            let has_evidence =
                has_opened && map.observed.total_ms() >= settings.min_evidence_ms().max(1);
            let pin = settings.pin_of(&map.name);
            let has_boss = bosses.has_boss(map);
            let constraint = Constraint::of(pin, has_boss, weight, has_evidence, &host);
            let own = hosts.of_map(history, map).abilities;
            let fixed = match constraint {
                Constraint::Pinned(Pin::Exactly(timeouts)) => {
                    Some(own.allowed(in_whole_seconds(timeouts), map.has_boss))
                }
                // Whatever the host does, nothing comes or goes.
                Constraint::NoMobs => Some(Timeouts::NEVER),
                _ if constraint.rules_out_advice() => {
                    Some(own.followed(Keep::AsHostDoes, map.has_boss))
                }
                _ => None,
            };
            let (mut allowed, own_ms) = match fixed.map(|timeouts| tuned.timeout_ms(timeouts)) {
                Some(fixed_ms) => (vec![fixed_ms], fixed_ms),
                None => constraint.allowed(rungs, baseline_ms, has_evidence),
            };
            let previous = previous.and_then(|file| file.rule_of(&map.name).keep.timeouts());
            if let Some(kept_ms) = previous.map(|timeouts| tuned.timeout_ms(timeouts))
                && (constraint == Constraint::Free && kept_ms >= rungs[0])
                && kept_ms % interval.unwrap_or(1000).max(1) == 0
                && let Err(place) = allowed.binary_search(&kept_ms)
                && previous_rungs.len() < MOST_PREVIOUS_TIMEOUTS
            {
                previous_rungs.insert(kept_ms);
                allowed.insert(place, kept_ms);
            }
            let allowed = shared.get(&allowed[..]).cloned().unwrap_or_else(|| allowed.into());
            shared.insert(allowed.clone());
            let only_evicts = constraint == Constraint::Boss
                && host.can(Step::Evict)
                && host.is_safe_for_bosses(Step::Evict);
            let bent = || with_tuned(&host, baseline, own_ms, map.has_boss, only_evicts);
            candidates.push(Candidate {
                map,
                costs,
                weight,
                pin,
                has_boss,
                constraint,
                has_evidence,
                only_evicts,
                fixed,
                allowed,
                baseline: fixed.unwrap_or_else(bent),
                previous,
            });
        }
        let fixed = candidates.iter().filter_map(|candidate| candidate.fixed);
        let rungs: BTreeSet<i64> = (ladders.values().flatten().copied())
            .chain(shared.iter().flat_map(|allowed| allowed.iter().copied()))
            .chain(fixed.chain([baseline]).flat_map(|both| [both.evict_ms, both.unload_ms]))
            .filter(|rung| *rung != NEVER)
            .collect();
        Self {
            history,
            settings,
            host,
            keepers: hosts.as_declared(history, has_keeper),
            hosts,
            bosses,
            tuned,
            baseline,
            common_ladder: ladders.values().next_back().cloned().unwrap_or_default(),
            eviction_ladder: ladders.remove(&None).unwrap_or_default(),
            weight_source: candidates.iter().map(|map| map.weight.source).max().unwrap_or_default(),
            rungs: rungs.into_iter().collect(),
            candidates,
        }
    }

    /// Whether any server takes a step of its own accord.
    pub fn takes_today(&self, step: TunedStep) -> bool {
        self.hosts.iter().any(|host| {
            let own = host.abilities.followed(Keep::AsHostDoes, false);
            step.timeout_ms(own) != NEVER
        })
    }

    /// What a pin gives a map that has not been seen yet.
    pub fn keep_for_unseen(&self, pin: Pin) -> Keep {
        let is_safe = |step| !self.host.can(step) || self.host.is_safe_for_bosses(step);
        let spares_bosses =
            self.bosses.covers_new_maps() || is_safe(Step::Evict) && is_safe(Step::Unload);
        match pin {
            Pin::Kind(Policy::AlwaysLoaded) => Keep::AlwaysLoaded,
            _ if !spares_bosses || !self.host.can(self.tuned.step()) => Keep::AsHostDoes,
            Pin::Exactly(timeouts) => {
                Keep::advised(self.host.for_keeper().allowed(in_whole_seconds(timeouts), false))
            }
            Pin::Kind(_) | Pin::After(_) => {
                let (allowed, _) =
                    Constraint::Pinned(pin).allowed(&self.common_ladder, self.baseline_ms(), false);
                Keep::advised(with_tuned(&self.host, self.baseline, allowed[0], false, false))
            }
        }
    }

    pub fn measure(&self, span: Span) -> Period {
        let curve = |candidate: &Candidate| Curve::measure(candidate.map, span, &self.rungs);
        let observed_ms = self.history.observed.ms_within(span).max(1) as f64;
        Period { span, observed_ms, curves: self.candidates.iter().map(curve).collect() }
    }

    /// Each map with its curve.
    pub fn with<'s>(
        &'s self,
        period: &'s Period,
    ) -> impl Iterator<Item = (&'s Candidate<'a>, &'s Curve)> + Clone {
        self.candidates.iter().zip(&period.curves)
    }

    /// The baseline's value of the tuned time-out.
    pub fn baseline_ms(&self) -> i64 {
        self.tuned.timeout_ms(self.baseline)
    }

    /// The baseline for one map, but for its tuned time-out.
    pub fn like_baseline(&self, candidate: &Candidate, tuned_ms: i64) -> Timeouts {
        let Candidate { map, only_evicts, fixed, .. } = *candidate;
        fixed.unwrap_or(with_tuned(&self.host, self.baseline, tuned_ms, map.has_boss, only_evicts))
    }

    pub fn kind_of(&self, timeouts: Timeouts) -> Policy {
        Policy::of(timeouts, self.baseline)
    }

    /// Whether a saved share reaches `min_saving`.
    pub fn is_enough(&self, share: f64) -> bool {
        share > 0.0 && share >= self.settings.min_saving
    }

    /// A weight as bytes, if weights are that.
    pub fn bytes(&self, weight: f64) -> Option<f64> {
        (self.weight_source != WeightSource::Equal).then_some(weight)
    }

    /// The weight that the tuned step frees.
    pub fn freed_weight(&self, candidate: &Candidate) -> f64 {
        match self.tuned {
            TunedStep::Unload => candidate.weight.whole,
            TunedStep::Evict => candidate.weight.mobs,
        }
    }

    /// Weight times milliseconds that an empty map holds and the tuned step could free.
    pub fn idle_memory_time(
        &self,
        candidate: &Candidate,
        curve: &Curve,
        timeouts: Timeouts,
    ) -> f64 {
        let idle_ms = |timeout_ms| curve.at(timeout_ms).idle_ms as f64;
        let mobs = candidate.weight.mobs;
        mobs * idle_ms(timeouts.evict_ms)
            + (self.freed_weight(candidate) - mobs) * idle_ms(timeouts.unload_ms)
    }

    /// Weight times milliseconds that no time-out changes.
    pub fn fixed_memory_time(&self, period: &Period) -> f64 {
        let each = self.with(period).map(|(map, curve)| {
            let unfreed = map.weight.whole - self.freed_weight(map);
            map.weight.whole * curve.occupied_ms as f64 + unfreed * curve.empty_ms as f64
        });
        each.sum()
    }

    /// Weight times milliseconds, with every map always loaded.
    pub fn full_memory_time(&self, period: &Period) -> f64 {
        self.with(period).map(|(map, curve)| map.weight.whole * curve.observed_ms() as f64).sum()
    }
}

/// The one rule for all maps: the operator's, else the host's own, else the default. It leaves out
/// the steps that the host cannot take.
pub(crate) fn baseline_for(host: &HostAbilities, hosts: &Hosts, settings: &Settings) -> Timeouts {
    let own = hosts.usual.abilities.followed(Keep::AsHostDoes, false);
    let is_own = !settings.is_baseline_chosen && TunedStep::of(host).timeout_ms(own) != NEVER;
    let timeouts = if is_own { own } else { settings.baseline.timeouts() };
    host.for_keeper().allowed(in_whole_seconds(timeouts), false)
}

fn with_tuned(
    host: &HostAbilities,
    baseline: Timeouts,
    tuned_ms: i64,
    has_boss: bool,
    only_evicts: bool,
) -> Timeouts {
    let timeouts = match TunedStep::of(host) {
        _ if tuned_ms == NEVER && !only_evicts => Timeouts::NEVER,
        TunedStep::Evict => Timeouts::new(tuned_ms, NEVER),
        TunedStep::Unload => Timeouts::new(baseline.evict_ms, tuned_ms),
    };
    host.for_keeper().allowed(timeouts, has_boss)
}

fn ladder_of(tuned: TunedStep, floor_ms: i64, poll_ms: Option<i64>, baseline_ms: i64) -> Vec<i64> {
    // A host that can do neither has no baseline to offer.
    let mut rungs = ladder(floor_ms, poll_ms, if baseline_ms == NEVER { 0 } else { baseline_ms });
    // Polls are often further apart than a host's usual eviction delay, and say nothing against it.
    if tuned == TunedStep::Evict && (floor_ms..rungs[0]).contains(&baseline_ms) {
        rungs.insert(0, baseline_ms);
    }
    rungs
}
