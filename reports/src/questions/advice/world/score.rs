//! A policy's outcome for the whole world.

use maplens_summary::{Span, Timestamp, minutes};
use serde::Serialize;

use super::{Period, PolicyWorld, Subject};
use crate::questions::advice::replaying::Replay;
use crate::questions::advice::timeouts::Timeouts;

/// What a policy would have done. Days are observed days.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Score {
    /// Entries that found their map unloaded, first loads aside.
    pub cold_loads: u64,
    pub cold_loads_per_day: f64,
    /// The load time of those, where load times are measured.
    pub wait_seconds_per_day: Option<f64>,
    /// Time loaded and empty, summed over maps.
    pub idle_resident_minutes: f64,
    pub mean_resident_maps: f64,
    pub peak_resident_maps: u64,
    /// Mean memory as a share of always loaded.
    pub memory_share: f64,
    /// Mean memory, unless weights are equal.
    pub mean_memory_bytes: Option<f64>,
    pub peak_memory_bytes: Option<f64>,
    /// Time spent ticking empty maps, where that is measured.
    pub idle_tick_ms_per_day: Option<f64>,
    /// Idle weight times milliseconds.
    #[serde(skip)]
    pub(crate) idle_memory_time: f64,
}

impl Score {
    /// `timeouts` are in the order of the world's maps.
    pub(crate) fn of(
        world: &PolicyWorld,
        period: &Period,
        timeouts: impl IntoIterator<Item = Timeouts>,
    ) -> Self {
        let mut timeouts = timeouts.into_iter();
        Self::of_replays(world, period, |subject, on_resident| {
            let timeouts = timeouts.next().unwrap_or(Timeouts::ALWAYS_LOADED);
            Replay::of(subject.map, period.span, timeouts, on_resident)
        })
    }

    pub(crate) fn of_replays(
        world: &PolicyWorld,
        period: &Period,
        mut replay: impl FnMut(&Subject, &mut dyn FnMut(Span)) -> Replay,
    ) -> Self {
        let mut score = Self::default();
        let (mut resident_ms, mut memory_time) = (0.0, 0.0);
        let (mut wait, mut ticks) = (None, None);
        // At one instant, unloads sort before loads.
        let mut changes = Vec::<(Timestamp, bool, u32)>::new();
        for (index, subject) in (0..).zip(&world.subjects) {
            let replay = replay(subject, &mut |span| {
                changes.extend([(span.start, true, index), (span.end, false, index)]);
            });
            let (costs, resident) = (&subject.costs, (replay.occupied_ms + replay.idle_ms) as f64);
            score.cold_loads += replay.cold_loads;
            score.idle_resident_minutes += minutes(replay.idle_ms);
            score.idle_memory_time += costs.weight * replay.idle_ms as f64;
            resident_ms += resident;
            memory_time += costs.weight * resident;
            wait = sum(wait, costs.wait_seconds(replay.cold_loads));
            ticks = sum(ticks, costs.idle_tick_ms(&replay));
        }
        changes.sort_unstable_by_key(|(at, is_load, _)| (*at, *is_load));
        let (mut maps, mut memory, mut peak_memory) = (0, 0.0, 0.0_f64);
        for (_, is_load, index) in changes {
            let weight = world.subjects[index as usize].costs.weight;
            (maps, memory) =
                if is_load { (maps + 1, memory + weight) } else { (maps - 1, memory - weight) };
            score.peak_resident_maps = score.peak_resident_maps.max(maps);
            peak_memory = peak_memory.max(memory);
        }
        let full = world.full_memory_time(period);
        Self {
            cold_loads_per_day: period.per_day(score.cold_loads as f64),
            wait_seconds_per_day: wait.map(|wait| period.per_day(wait)),
            mean_resident_maps: resident_ms / period.observed_ms,
            memory_share: if full > 0.0 { memory_time / full } else { 1.0 },
            mean_memory_bytes: world.bytes(memory_time / period.observed_ms),
            peak_memory_bytes: world.bytes(peak_memory.round()),
            idle_tick_ms_per_day: ticks.map(|ticks| period.per_day(ticks)),
            ..score
        }
    }
}

/// The sum of those that are measured.
pub(crate) fn sum<T: std::ops::Add<Output = T>>(a: Option<T>, b: Option<T>) -> Option<T> {
    a.into_iter().chain(b).reduce(|a, b| a + b)
}
