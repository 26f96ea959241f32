//! The maps that get a policy, and what each may be given.

pub mod bursts;
pub mod costs;
mod median;
pub mod score;
pub mod weights;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use costs::Costs;
use maplens_summary::{DAY_MS, Span};
use weights::WeightSource;

use super::policy_file::PolicyFile;
use super::replaying::curve::Curve;
use super::timeouts::{NEVER, Timeouts, ladder, millis};
use crate::model::{History, MapHistory, Policy, Settings};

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

/// What limits a map's policy. The first that applies holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rule {
    Boss,
    Pinned(Policy),
    ThinEvidence,
    Free,
}

pub(crate) struct Subject<'a> {
    pub map: &'a MapHistory,
    pub costs: Costs,
    pub rule: Rule,
    pub has_evidence: bool,
    /// The values of `unload_after` that it may be given, rising.
    pub allowed: Vec<i64>,
    /// The baseline rule, bent only to keep the map's [`Rule`], so that comparisons are fair.
    pub baseline: Timeouts,
    pub previous: Option<Timeouts>,
}

impl Subject<'_> {
    pub fn stays_loaded(&self) -> bool {
        self.allowed == [NEVER]
    }

    /// The longest allowed time-out up to the given one, else the shortest.
    pub fn nearest_allowed(&self, timeout_ms: i64) -> i64 {
        self.allowed[self.allowed.partition_point(|rung| *rung <= timeout_ms).saturating_sub(1)]
    }
}

pub(crate) struct PolicyWorld<'a> {
    pub history: &'a History,
    pub settings: &'a Settings,
    pub subjects: Vec<Subject<'a>>,
    /// The time-outs that suit every map's data, rising.
    pub common_ladder: Vec<i64>,
    /// The values that `evict_mobs_after` may be tuned to, rising.
    pub eviction_ladder: Vec<i64>,
    /// The best source of any map's weight.
    pub weight_source: WeightSource,
    /// Every time-out that a curve may be asked about.
    rungs: Arc<[i64]>,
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
        let (maps, baseline) = (policy_maps(history), settings.baseline.timeouts());
        let floor = millis(settings.min_timeout);
        let mut ladders = BTreeMap::from([(None, ladder(floor, None, baseline.unload_ms))]);
        let mut previous_rungs = BTreeSet::new();
        let subjects = maps.iter().zip(Costs::of(&maps)).map(|(map, costs)| {
            let interval = map.poll_interval_ms(history);
            let rungs = ladders.entry(interval);
            let rungs = rungs.or_insert_with(|| ladder(floor, interval, baseline.unload_ms));
            let mut subject = subject(map, costs, rungs, settings);
            subject.previous = previous.and_then(|file| file.timeouts_of(&map.name));
            if let Some(Timeouts { unload_ms, .. }) = subject.previous
                && (subject.rule == Rule::Free && unload_ms != NEVER)
                && (unload_ms >= rungs[0] && unload_ms % interval.unwrap_or(1000).max(1) == 0)
                && let Err(place) = subject.allowed.binary_search(&unload_ms)
                && previous_rungs.len() < MOST_PREVIOUS_TIMEOUTS
            {
                previous_rungs.insert(unload_ms);
                subject.allowed.insert(place, unload_ms);
            }
            subject
        });
        let subjects: Vec<Subject> = subjects.collect();
        let allowed = subjects.iter().flat_map(|subject| &subject.allowed);
        let rungs: BTreeSet<i64> = (ladders.values().flatten().chain(allowed).copied())
            .chain([baseline.unload_ms, baseline.evict_ms])
            .filter(|rung| *rung != NEVER)
            .collect();
        let sources = subjects.iter().map(|subject| subject.costs.weight_source);
        Self {
            history,
            settings,
            common_ladder: ladders.values().next_back().cloned().unwrap_or_default(),
            eviction_ladder: ladders.remove(&None).unwrap_or_default(),
            weight_source: sources.max().unwrap_or_default(),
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

    /// A weight as bytes, if weights are that.
    pub fn bytes(&self, weight: f64) -> Option<f64> {
        (self.weight_source != WeightSource::Equal).then_some(weight)
    }

    /// Weight times milliseconds, with every map always loaded.
    pub fn full_memory_time(&self, period: &Period) -> f64 {
        self.with(period).map(|(map, curve)| map.costs.weight * curve.observed_ms() as f64).sum()
    }
}

fn subject<'a>(
    map: &'a MapHistory,
    costs: Costs,
    ladder: &[i64],
    settings: &Settings,
) -> Subject<'a> {
    let baseline = settings.baseline.timeouts();
    let has_evidence = map.observed.total_ms() >= settings.min_evidence_ms().max(1);
    let rule = match map.pin {
        Some(Policy::AlwaysLoaded) => Rule::Pinned(Policy::AlwaysLoaded),
        _ if map.has_boss && !settings.durable_boss_timers => Rule::Boss,
        Some(policy) => Rule::Pinned(policy),
        None if has_evidence => Rule::Free,
        None => Rule::ThinEvidence,
    };
    let (lazy, warm) = ladder.split_at(ladder.partition_point(|rung| *rung <= baseline.unload_ms));
    // Without evidence, a pinned map gets the time-out nearest the baseline's.
    let (allowed, baseline_ms) = match rule {
        Rule::Free => ([ladder, &[NEVER]].concat(), baseline.unload_ms),
        Rule::Pinned(Policy::Lazy) => {
            let nearest = lazy.last().copied().unwrap_or(baseline.unload_ms);
            let is_tuned = has_evidence && !lazy.is_empty();
            (if is_tuned { lazy.to_vec() } else { vec![nearest] }, baseline.unload_ms)
        }
        Rule::Pinned(Policy::KeepWarm) => {
            let nearest = warm.first().copied().unwrap_or(baseline.unload_ms.saturating_mul(2));
            let is_tuned = has_evidence && !warm.is_empty();
            (if is_tuned { warm.to_vec() } else { vec![nearest] }, nearest)
        }
        Rule::Boss | Rule::ThinEvidence | Rule::Pinned(Policy::AlwaysLoaded) => {
            (vec![NEVER], NEVER)
        }
    };
    let baseline = match baseline_ms {
        NEVER => Timeouts::ALWAYS_LOADED,
        unload_ms => Timeouts::new(baseline.evict_ms, unload_ms),
    };
    Subject { map, costs, rule, has_evidence, allowed, baseline, previous: None }
}
