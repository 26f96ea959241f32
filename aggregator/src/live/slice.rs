//! What one frame, or several, added up to.

use std::collections::{BTreeMap, BTreeSet};

use maplens_summary::{
    Activity, Batch, Budget, Drops, Load, LoopDay, LoopName, MapName, Merge, Quarters,
    ServerQuarter, Span, Stalls, TickHistogram, TickTotals,
};

use super::lateness::TimedRounds;

#[derive(Default)]
pub(super) struct Usage {
    pub peak_players: u32,
    pub ticks: TickTotals,
    pub histogram: TickHistogram,
}

impl Merge for Usage {
    fn merge(&mut self, other: &Self) {
        self.peak_players = self.peak_players.max(other.peak_players);
        self.ticks.merge(&other.ticks);
        self.histogram.merge(&other.histogram);
    }
}

#[derive(Default)]
pub(super) struct LoopUsage {
    pub rounds: Usage,
    /// Its budget and threads only.
    declared: LoopDay,
    /// Each map's number of ticks, and its cost.
    maps: BTreeMap<MapName, [u64; 2]>,
}

impl LoopUsage {
    fn add_rounds(&mut self, quarters: &Quarters<ServerQuarter>) {
        for (_, quarter) in quarters.entries() {
            self.rounds.ticks.merge(&quarter.ticks);
            self.rounds.histogram.merge(&quarter.tick_histogram);
        }
    }

    fn add_map(&mut self, map: &MapName, [ticks, cost_ns]: [u64; 2]) {
        let held = self.maps.entry(map.clone()).or_default();
        *held = [held[0].saturating_add(ticks), held[1].saturating_add(cost_ns)];
    }
}

#[derive(Default)]
pub(super) struct Slice {
    pub maps: BTreeMap<MapName, Usage>,
    pub loops: BTreeMap<LoopName, LoopUsage>,
    pub drops: Drops,
    pub timed: BTreeMap<LoopName, TimedRounds>,
    pub stalls: Stalls,
    pub running_ms: i64,
}

/// The loads of a slice's loops that had any, and of the maps that cost anything.
#[derive(Default)]
pub(super) struct SliceLoads<'a> {
    pub loops: BTreeMap<&'a LoopName, f64>,
    pub maps: BTreeMap<&'a MapName, f64>,
}

impl Slice {
    pub fn cost_cores(&self, map: &MapName) -> Option<f64> {
        let shares = self.loops.values().filter_map(|of_loop| of_loop.maps.get(map));
        let cost_ms: f64 = shares.map(|[_, cost_ns]| *cost_ns as f64 / 1e6).sum();
        (cost_ms > 0.0 && self.running_ms > 0).then(|| cost_ms / self.running_ms as f64)
    }

    pub fn of(batch: Batch, span: Span) -> Self {
        let mut slice = Self { running_ms: span.len_ms(), ..Self::default() };
        for (key, day) in batch.map_days {
            for (name, quarters) in day.by_loop() {
                let of_loop = slice.loops.entry(name).or_default();
                for (_, figures) in quarters.entries() {
                    of_loop.add_map(&key.map, [figures.ticks.count, figures.cost_ns()]);
                }
            }
            let usage = Usage {
                peak_players: day.totals.peak_players,
                ticks: day.totals.ticks,
                histogram: day.tick_histogram,
            };
            slice.maps.entry(key.map).or_default().merge(&usage);
        }
        for day in batch.server_days.into_values() {
            slice.drops.merge(&day.drops);
            slice.stalls.merge(&day.stalls);
            Merge::merge(&mut slice.timed, &TimedRounds::all_of(&day));
            slice.loops.entry(None).or_default().add_rounds(&day.quarters);
            for (name, named) in day.loops {
                let of_loop = slice.loops.entry(Some(name)).or_default();
                of_loop.add_rounds(&named.quarters);
                of_loop.declared.merge(&LoopDay { quarters: Quarters::default(), ..named });
            }
        }
        slice
    }

    pub fn add(&mut self, other: &Self) {
        self.running_ms += other.running_ms;
        self.drops.merge(&other.drops);
        self.stalls.merge(&other.stalls);
        Merge::merge(&mut self.timed, &other.timed);
        Merge::merge(&mut self.maps, &other.maps);
        for (name, theirs) in &other.loops {
            let ours = self.loops.entry(name.clone()).or_default();
            ours.rounds.merge(&theirs.rounds);
            ours.declared.merge(&theirs.declared);
            theirs.maps.iter().for_each(|(map, figures)| ours.add_map(map, *figures));
        }
    }

    /// Takes an older slice's histograms, wherever it has none of its own.
    pub fn borrow_histograms(&mut self, older: &Self) {
        let maps =
            self.maps.iter_mut().filter_map(|(map, usage)| Some((usage, older.maps.get(map)?)));
        let loops = self.loops.iter_mut();
        let loops =
            loops.filter_map(|(name, own)| Some((&mut own.rounds, &older.loops.get(name)?.rounds)));
        for (usage, older) in maps.chain(loops) {
            if usage.histogram == TickHistogram::default() {
                usage.histogram.clone_from(&older.histogram);
            }
        }
    }

    pub fn loads(&self, budget: Budget, templates: &BTreeSet<MapName>) -> SliceLoads<'_> {
        let mut loads = SliceLoads::default();
        for (name, of_loop) in &self.loops {
            let TickTotals { count, total_ns, .. } = of_loop.rounds.ticks;
            let mut activity = Activity {
                rounds_ns: total_ns as f64,
                running_ms: self.running_ms,
                ..Activity::default()
            };
            activity.rounds.add_reported(count);
            for (map, [ticks, cost_ns]) in &of_loop.maps {
                activity.rounds.add_map(*ticks, templates.contains(map));
                activity.maps_ns += *cost_ns as f64;
            }
            let Some(load) = Load::of(activity, budget.of(&of_loop.declared)) else { continue };
            loads.loops.insert(name, load.total());
            for (map, [_, cost_ns]) in of_loop.maps.iter().filter(|(_, [_, cost_ns])| *cost_ns > 0)
            {
                *loads.maps.entry(map).or_default() += load.share(*cost_ns as f64);
            }
        }
        loads
    }
}
