//! The maps that get a policy, and what each may be given.

pub mod bursts;
pub mod costs;
pub mod curve;
mod median;
pub mod score;
mod subject;
pub mod tuned_step;
pub mod weights;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use costs::Costs;
use curve::Curve;
use maplens_policy::{NEVER, Policy, PolicyFile, Timeouts};
use maplens_summary::{DAY_MS, Span, Step};
pub use subject::Rule;
pub(crate) use subject::Subject;
use tuned_step::{TunedStep, baseline_for};
use weights::{WeightSource, weigh};

use super::timeouts::{ladder, millis};
use crate::core::{History, HostAbilities, MapHistory, Settings};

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
    pub tuned: TunedStep,
    /// The one rule for all maps, as far as the host can follow it.
    pub baseline: Timeouts,
    pub subjects: Vec<Subject<'a>>,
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
    /// In the order of [`PolicyWorld::subjects`].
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
        let (tuned, baseline) = (TunedStep::of(&host), baseline_for(&host, settings));
        let (floor, baseline_ms) = (millis(settings.min_timeout), tuned.timeout_ms(baseline));
        let ladder_for = |interval| ladder_of(tuned, floor, interval, baseline_ms);
        let mut ladders = BTreeMap::from([(None, ladder_for(None))]);
        let (mut shared, mut previous_rungs) = (BTreeSet::<Arc<[i64]>>::new(), BTreeSet::new());
        let maps = policy_maps(history);
        let priced = maps.iter().zip(Costs::of(&maps)).zip(weigh(&maps, &host));
        let subjects = priced.map(|((&map, costs), weight)| {
            let interval = map.poll_interval_ms(history);
            let rungs = ladders.entry(interval).or_insert_with(|| ladder_for(interval));
            let has_evidence = map.observed.total_ms() >= settings.min_evidence_ms().max(1);
            let rule = Rule::of(map, weight, has_evidence, &host);
            let (mut allowed, own_ms) = rule.allowed(rungs, baseline_ms, has_evidence);
            let previous = previous.and_then(|file| Some(file.maps.get(&map.name)?.timeouts));
            if let Some(kept_ms) = previous.map(|timeouts| tuned.timeout_ms(timeouts))
                && (rule == Rule::Free && kept_ms >= rungs[0])
                && kept_ms % interval.unwrap_or(1000).max(1) == 0
                && let Err(place) = allowed.binary_search(&kept_ms)
                && previous_rungs.len() < MOST_PREVIOUS_TIMEOUTS
            {
                previous_rungs.insert(kept_ms);
                allowed.insert(place, kept_ms);
            }
            let allowed = shared.get(&allowed[..]).cloned().unwrap_or_else(|| allowed.into());
            shared.insert(allowed.clone());
            let only_evicts = (rule == Rule::Boss && (has_evidence || map.pin.is_some()))
                && (host.can(Step::Evict) && host.is_safe_for_bosses(Step::Evict));
            let baseline = with_tuned(&host, baseline, (map, only_evicts), own_ms);
            Subject {
                map,
                costs,
                weight,
                rule,
                has_evidence,
                only_evicts,
                allowed,
                baseline,
                previous,
            }
        });
        let subjects: Vec<Subject> = subjects.collect();
        let rungs: BTreeSet<i64> = (ladders.values().flatten().copied())
            .chain(shared.iter().flat_map(|allowed| allowed.iter().copied()))
            .chain([baseline.unload_ms, baseline.evict_ms])
            .filter(|rung| *rung != NEVER)
            .collect();
        Self {
            history,
            settings,
            host,
            tuned,
            baseline,
            common_ladder: ladders.values().next_back().cloned().unwrap_or_default(),
            eviction_ladder: ladders.remove(&None).unwrap_or_default(),
            weight_source: subjects.iter().map(|it| it.weight.source).max().unwrap_or_default(),
            rungs: rungs.into_iter().collect(),
            subjects,
        }
    }

    pub fn measure(&self, span: Span) -> Period {
        let curve = |subject: &Subject| Curve::measure(subject.map, span, &self.rungs);
        let observed_ms = self.history.observed.ms_within(span).max(1) as f64;
        Period { span, observed_ms, curves: self.subjects.iter().map(curve).collect() }
    }

    /// Each map with its curve.
    pub fn with<'s>(
        &'s self,
        period: &'s Period,
    ) -> impl Iterator<Item = (&'s Subject<'a>, &'s Curve)> + Clone {
        self.subjects.iter().zip(&period.curves)
    }

    /// The baseline's value of the tuned time-out.
    pub fn baseline_ms(&self) -> i64 {
        self.tuned.timeout_ms(self.baseline)
    }

    /// The baseline for one map, but for its tuned time-out.
    pub fn like_baseline(&self, subject: &Subject, tuned_ms: i64) -> Timeouts {
        with_tuned(&self.host, self.baseline, (subject.map, subject.only_evicts), tuned_ms)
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
    pub fn freed_weight(&self, subject: &Subject) -> f64 {
        match self.tuned {
            TunedStep::Unload => subject.weight.whole,
            TunedStep::Evict => subject.weight.mobs,
        }
    }

    /// Weight times milliseconds that an empty map holds and the tuned step could free.
    pub fn idle_memory_time(&self, subject: &Subject, curve: &Curve, timeouts: Timeouts) -> f64 {
        let idle_ms = |timeout_ms| curve.at(timeout_ms).idle_ms as f64;
        let mobs = subject.weight.mobs;
        mobs * idle_ms(timeouts.evict_ms)
            + (self.freed_weight(subject) - mobs) * idle_ms(timeouts.unload_ms)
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

fn with_tuned(
    host: &HostAbilities,
    baseline: Timeouts,
    (map, only_evicts): (&MapHistory, bool),
    tuned_ms: i64,
) -> Timeouts {
    let timeouts = match TunedStep::of(host) {
        _ if tuned_ms == NEVER && !only_evicts => Timeouts::NEVER,
        TunedStep::Evict => Timeouts::new(tuned_ms, NEVER),
        TunedStep::Unload => Timeouts::new(baseline.evict_ms, tuned_ms),
    };
    host.for_keeper().allowed(timeouts, map.has_boss)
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
