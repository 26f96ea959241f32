//! The phases and activities whose cost rose by more than the players explain.
//!
//! How a part's cost divides between time and players is not stored. So each part is allowed the
//! most growth that its map's own rates leave room for.

use std::collections::BTreeMap;
use std::sync::Arc;

use maplens_summary::millis;
use serde::Serialize;

use super::{Measured, MeasuredMap};
use crate::core::{History, Reading};
use crate::usage::activities::ActivityHistory;

/// A rise that is less than this share of all cost is nobody's concern, however steep.
const LEAST_SHARE: f64 = 0.01;

/// A phase or an activity on both sides. Costs are for a minute of running time.
#[derive(Clone, Debug, Serialize)]
pub struct ComparedPart {
    /// For an activity, the phase in which it spent most time.
    pub phase: Option<String>,
    /// `None` for a phase.
    pub activity: Option<String>,
    /// Its cost after, over `expected_ms_per_minute`; `None` if it is new.
    pub times_expected: Option<f64>,
    pub cost_ms_per_minute_before: f64,
    pub cost_ms_per_minute_after: f64,
    pub expected_ms_per_minute: f64,
}

impl ComparedPart {
    pub fn added_ms_per_minute(&self) -> f64 {
        self.cost_ms_per_minute_after - self.expected_ms_per_minute
    }
}

/// How a map's cost, or the world's, may have grown with no change of content.
#[derive(Clone, Copy)]
pub(super) struct ExplainedGrowth {
    /// Every part of it grew by a factor from `least` to `most`.
    least: f64,
    most: f64,
    /// What the whole may cost, beyond its earlier cost times `least`.
    room_ms: f64,
}

impl ExplainedGrowth {
    /// `expected_ms` is the most that the whole map may cost after.
    pub(super) fn of_map(before: &MeasuredMap, after: &MeasuredMap, expected_ms: f64) -> Self {
        let with_mobs = |map: &MeasuredMap| map.cost.loaded_minutes - map.cost.evicted_minutes;
        let factors = [
            after.cost.loaded_minutes / before.cost.loaded_minutes,
            with_mobs(after) / with_mobs(before),
            after.cost.player_minutes / before.cost.player_minutes,
            after.active_ms as f64 / before.active_ms as f64,
            expected_ms / before.cost.cost_ms,
        ];
        let (least, most) = range_of(factors);
        Self { least, most, room_ms: (expected_ms - least * before.cost.cost_ms).max(0.0) }
    }

    fn of_world(before: &Measured, after: &Measured) -> Self {
        let player_ms =
            |side: &Measured| side.maps.iter().map(|map| map.player_ms as f64).sum::<f64>();
        let (least, most) = range_of([
            after.running_minutes / before.running_minutes,
            player_ms(after) / player_ms(before),
        ]);
        Self { least, most, room_ms: f64::INFINITY }
    }

    fn expected_ms(self, before_ms: f64) -> f64 {
        (before_ms * self.most).min(before_ms * self.least + self.room_ms)
    }
}

/// Nothing over nothing is no factor, and something over nothing is the largest.
fn range_of<const N: usize>(factors: [f64; N]) -> (f64, f64) {
    let known =
        factors.into_iter().filter(|factor| !factor.is_nan()).map(|factor| factor.min(f64::MAX));
    (known.clone().fold(f64::MAX, f64::min), known.fold(0.0, f64::max))
}

/// One part's cost in milliseconds, by the map's place in the history or under `None` for no map.
pub(super) type PartCosts = BTreeMap<Option<usize>, f64>;

/// One side's phases, or its activities, by name. Each has the phase that it is or ran in.
pub(super) type Parts = BTreeMap<Arc<str>, (Option<Arc<str>>, PartCosts)>;

pub(super) fn phases_of(history: &History) -> Parts {
    let mut phases = Parts::new();
    for (place, map) in history.maps.iter().enumerate() {
        for (name, nanos) in map.phases.iter() {
            let (_, costs) = phases
                .entry(name.clone())
                .or_insert_with(|| (Some(name.clone()), PartCosts::new()));
            costs.insert(Some(place), millis(*nanos));
        }
    }
    phases
}

pub(super) fn activities_of(reading: &Reading) -> Parts {
    let activities = ActivityHistory::all_of(reading).into_iter();
    let parts = activities.map(|activity| {
        let costs = activity.by_map.iter().map(|(place, runs)| (*place, millis(runs.total_ns)));
        (activity.name, (activity.phase, costs.collect()))
    });
    parts.collect()
}

/// Two sides, with the growth of each map that can be compared.
pub(super) struct PartComparison<'a> {
    before: &'a Measured,
    after: &'a Measured,
    growths: BTreeMap<Option<usize>, ExplainedGrowth>,
}

/// Chooses a side's phases or its activities.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum PartKind {
    Phase,
    Activity,
}

impl PartKind {
    fn of(self, side: &Measured) -> &Parts {
        match self {
            Self::Phase => &side.phases,
            Self::Activity => &side.activities,
        }
    }
}

impl<'a> PartComparison<'a> {
    pub(super) fn new(
        before: &'a Measured,
        after: &'a Measured,
        maps: impl Iterator<Item = (usize, ExplainedGrowth)>,
    ) -> Self {
        let mut growths = BTreeMap::from_iter(maps.map(|(place, growth)| (Some(place), growth)));
        growths.insert(None, ExplainedGrowth::of_world(before, after));
        Self { before, after, growths }
    }

    /// The parts after, unless none was measured before: then none can be called new.
    fn later_parts(
        &self,
        kind: PartKind,
    ) -> impl Iterator<Item = (&'a Arc<str>, &'a (Option<Arc<str>>, PartCosts))> {
        let is_comparable = !kind.of(self.before).is_empty();
        kind.of(self.after).iter().filter(move |_| is_comparable)
    }

    fn earlier_costs(&self, kind: PartKind, name: &str) -> Option<&'a PartCosts> {
        kind.of(self.before).get(name).map(|(_, costs)| costs)
    }

    /// Those that cost at least `factor` times what they did, the largest rise first. 0 lists all.
    pub(super) fn risen(&self, kind: PartKind, factor: f64) -> Vec<ComparedPart> {
        let total = |costs: Option<&PartCosts>, grown: fn(ExplainedGrowth, f64) -> f64| -> f64 {
            let costs = costs.into_iter().flatten();
            costs.filter_map(|(place, ms)| Some(grown(*self.growths.get(place)?, *ms))).sum()
        };
        let mut parts = Vec::from_iter(self.later_parts(kind).map(|(name, (phase, costs))| {
            let earlier = self.earlier_costs(kind, name);
            let after_ms = total(Some(costs), |_, ms| ms);
            let expected_ms = total(earlier, ExplainedGrowth::expected_ms);
            ComparedPart {
                phase: phase.as_deref().map(str::to_owned),
                activity: (kind == PartKind::Activity).then(|| name.to_string()),
                times_expected: (expected_ms > 0.0).then(|| after_ms / expected_ms),
                cost_ms_per_minute_before: total(earlier, |_, ms| ms) / self.before.running_minutes,
                cost_ms_per_minute_after: after_ms / self.after.running_minutes,
                expected_ms_per_minute: expected_ms / self.after.running_minutes,
            }
        }));
        let least_added = LEAST_SHARE * self.after.side.cost_ms_per_minute.unwrap_or(0.0);
        parts.retain(|part| {
            let has_risen = part.times_expected.is_none_or(|times| times >= factor)
                && part.added_ms_per_minute() > least_added;
            part.cost_ms_per_minute_after > 0.0 && (has_risen || factor == 0.0)
        });
        parts.sort_by(|a, b| b.added_ms_per_minute().total_cmp(&a.added_ms_per_minute()));
        parts
    }

    /// The part that makes up most of what a map's cost rose by, if one does.
    pub(super) fn behind(&self, kind: PartKind, map: usize, added_ms: f64) -> Option<String> {
        let place = Some(map);
        let growth = self.growths.get(&place)?;
        let rises = self.later_parts(kind).filter_map(|(name, (_, costs))| {
            let after_ms = costs.get(&place)?;
            let earlier = self.earlier_costs(kind, name).and_then(|costs| costs.get(&place));
            Some((name, after_ms - growth.expected_ms(earlier.copied().unwrap_or(0.0))))
        });
        let (name, rise_ms) = rises.max_by(|a, b| a.1.total_cmp(&b.1))?;
        (added_ms > 0.0 && rise_ms > added_ms / 2.0).then(|| name.to_string())
    }
}
