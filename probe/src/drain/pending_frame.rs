//! The drain's view of each live map and loop, and the figures that wait for a frame.

use std::collections::BTreeMap;
use std::mem;
use std::sync::Arc;

use foldhash::HashMap;
use maplens_spool::{
    ActivityCost, ActivityTotals, EventKind, Frame, LoadOutcome, LoopShare, LoopTotals, MapId,
    MapInfo, PhaseTotals, Residency, TickBuckets, WHOLE_SERVER,
};

use super::host_figures::HostFigures;
use super::pending_stats::PendingStats;
use crate::activity::Doing;
use crate::cell::CellSnapshot;
use crate::cost::{LoopNumber, Phase};
use crate::link::Link;
use crate::loop_state::LoopState;
use crate::registry::{MapSlot, Owner, Registry};
use crate::ring;
use crate::ring_entry::{RingEntry, read_entries};

/// How many pairs of an activity and a map a frame has. Any more are counted without their map.
const MAX_ACTIVITY_COSTS: usize = 2048;

struct PendingMap {
    info: MapInfo,
    slot: Arc<MapSlot>,
    residency: Option<Residency>,
    is_released: bool,
    stats: PendingStats,
}

struct PendingLoop {
    state: Arc<LoopState>,
    rounds: PendingStats,
}

pub(super) struct PendingFrame {
    link: Arc<Link>,
    maps: HashMap<MapId, PendingMap>,
    /// By number.
    loops: Vec<PendingLoop>,
    phases: Vec<String>,
    activities: HashMap<Doing, ActivityCost>,
    pub host_figures: HostFigures,
    /// The maps that no frame has named yet.
    unnamed: Vec<MapInfo>,
    /// Those that only the last frame has named. They are repeated in case that one is lost.
    named_once: Vec<MapInfo>,
}

impl PendingFrame {
    pub fn new(link: Arc<Link>) -> Self {
        Self {
            link,
            maps: HashMap::default(),
            loops: Vec::new(),
            phases: Vec::new(),
            activities: HashMap::default(),
            host_figures: HostFigures::default(),
            unnamed: Vec::new(),
            named_once: Vec::new(),
        }
    }

    /// Takes note of the loops and phases that are new. The registry only ever appends them.
    pub fn learn_names(&mut self, registry: &Registry) {
        self.phases.extend_from_slice(&registry.phases[self.phases.len()..]);
        for state in &registry.loops[self.loops.len()..] {
            self.loops
                .push(PendingLoop { state: Arc::clone(state), rounds: PendingStats::default() });
        }
    }

    /// A map that is registered again keeps its figures.
    pub fn add_map(&mut self, info: MapInfo, slot: Arc<MapSlot>) {
        self.unnamed.push(info.clone());
        if let Some(known) = self.maps.get_mut(&info.id) {
            known.info = info;
        } else {
            let stats = PendingStats::default();
            self.maps.insert(
                info.id,
                PendingMap { info, slot, residency: None, is_released: false, stats },
            );
        }
    }

    pub fn live_maps(&self) -> u64 {
        self.maps.len() as u64
    }

    pub fn info(&self, map: MapId) -> Option<&MapInfo> {
        self.maps.get(&map).map(|pending| &pending.info)
    }

    pub fn phase_name(&self, phase: Phase) -> Option<&str> {
        self.phases.get(phase.index()?).map(String::as_str)
    }

    /// Notes what an event says of its map. False for one that lost a race with the release.
    pub fn apply_event(&mut self, event: &EventKind) -> bool {
        use EventKind::*;
        let (map, residency) = match *event {
            Idle { .. } | Ignore { .. } => return true,
            LoadFinished { map, outcome: LoadOutcome::Ready, .. } | MobsRespawned { map, .. } => {
                (map, Some(Residency::Loaded))
            }
            MobsEvicted { map } => (map, Some(Residency::Evicted)),
            Unloaded { map } => (map, Some(Residency::Unloaded)),
            Enter { map, .. }
            | Leave { map, .. }
            | Reconcile { map, .. }
            | LoadStarted { map }
            | LoadFinished { map, .. }
            | BossKilled { map, .. }
            | BossSpawned { map, .. }
            | Released { map } => (map, None),
        };
        let Some(pending) = self.maps.get_mut(&map).filter(|pending| !pending.is_released) else {
            return false;
        };
        pending.residency = residency.or(pending.residency);
        pending.is_released = matches!(event, Released { .. });
        true
    }

    pub fn add_snapshot(&mut self, owner: Owner, snapshot: &CellSnapshot) {
        let stats = match owner {
            Owner::Rounds(number) => self.loops.get_mut(number).map(|pending| &mut pending.rounds),
            Owner::Map(map) => self.maps.get_mut(&map).map(|pending| &mut pending.stats),
        };
        if let Some(stats) = stats {
            stats.add_snapshot(snapshot);
        }
    }

    /// `tails` is in the order of `Registry::ring_tails`.
    pub fn has_half_full_ring(&self, tails: &[u64]) -> bool {
        let mut lanes = self.loops.iter().flat_map(|pending| &pending.state.lanes).zip(tails);
        lanes.any(|(lane, &tail)| lane.ring.unread(tail) >= ring::CAPACITY as u64 / 2)
    }

    /// Takes what the rings hold before `tails`. False if that was nothing.
    pub fn read_rings(&mut self, tails: &[u64]) -> bool {
        let mut any = false;
        let mut tails = tails.iter();
        for PendingLoop { state, rounds } in &mut self.loops {
            let mut take = |entry: RingEntry| {
                match entry {
                    RingEntry::Cost(cost) => {
                        let Some(pending) = self.maps.get_mut(&cost.map) else { return };
                        pending.stats.add_cost(state.number, cost);
                    }
                    RingEntry::Round { nanos } => rounds.add_tick(nanos),
                    RingEntry::Activity { path, nanos } => {
                        let Some(mut doing) = path.last().copied() else { return };
                        let has_room = self.activities.len() < MAX_ACTIVITY_COSTS
                            || self.activities.contains_key(&doing);
                        if !(has_room && self.maps.contains_key(&doing.map)) {
                            doing.map = WHOLE_SERVER;
                        }
                        let cost = self.activities.entry(doing).or_default();
                        cost.runs += 1;
                        cost.nanos = cost.nanos.saturating_add(nanos);
                        cost.longest_ns = cost.longest_ns.max(nanos);
                    }
                }
                any = true;
            };
            for (lane, &tail) in state.lanes.iter().zip(&mut tails) {
                lane.ring.consume(tail, |words| read_entries(words, &mut take));
            }
        }
        any
    }

    /// Takes what the cells hold.
    pub fn read_cells(&mut self) {
        for (&map, PendingMap { slot, stats, .. }) in &mut self.maps {
            stats.add_snapshot(&slot.cell.take_snapshot(map));
        }
        for PendingLoop { state, rounds } in &mut self.loops {
            rounds.add_snapshot(&state.rounds.take_snapshot(WHOLE_SERVER));
        }
    }

    /// The maps that the next frame names.
    pub fn take_names(&mut self, every_map: bool) -> Vec<MapInfo> {
        let mut maps = mem::replace(&mut self.named_once, mem::take(&mut self.unnamed));
        maps.extend_from_slice(&self.named_once);
        if every_map {
            maps.extend(self.maps.values().map(|pending| pending.info.clone()));
        }
        // A map registered again with a boss is named once, with the boss.
        maps.sort_unstable_by_key(|info| (info.id, !info.has_boss));
        maps.dedup_by_key(|info| info.id);
        maps
    }

    pub fn residency(&self) -> Vec<(MapId, Residency)> {
        let known = self.maps.iter().filter_map(|(&map, pending)| Some((map, pending.residency?)));
        let mut known: Vec<_> = known.collect();
        known.sort_unstable_by_key(|&(map, _)| map);
        known
    }

    /// Moves the waiting figures into a frame, and forgets the maps that were released.
    pub fn move_into(&mut self, frame: &mut Frame, with_histograms: bool) {
        let has_roster = frame.roster.is_some();
        let mut loops = self.take_rounds(frame, with_histograms);
        let named = |name: &String| PhaseTotals { name: name.clone(), maps: Vec::new() };
        let mut phases: Vec<_> = self.phases.iter().map(named).collect();
        self.maps.retain(|&map, PendingMap { info, is_released, stats, .. }| {
            self.host_figures.add_cost(&info.name, stats.cost_ns(), frame.end_ms);
            move_totals(map, stats, frame, with_histograms || *is_released);
            // A loop or a phase that was registered since the last poll waits for the next frame.
            stats.shares.retain(|&(number, share)| {
                let totals = loops.get_mut(&number);
                totals.map(|totals| totals.maps.push(LoopShare { map, ..share })).is_none()
            });
            stats.phase_ns.retain(|&(index, nanos)| {
                phases.get_mut(index).map(|totals| totals.maps.push((map, nanos))).is_none()
            });
            !*is_released
        });
        frame.totals.sort_unstable_by_key(|totals| totals.map);
        frame.histograms.sort_unstable_by_key(|buckets| buckets.map);
        frame.mob_memory.sort_unstable();
        for mut totals in loops.into_values() {
            let did_something =
                totals.rounds > 0 || !totals.maps.is_empty() || !totals.histogram.is_empty();
            totals.maps.sort_unstable_by_key(|share| share.map);
            frame.loops.extend((has_roster || did_something).then_some(totals));
        }
        phases.retain(|totals| !totals.maps.is_empty());
        phases.iter_mut().for_each(|totals| totals.maps.sort_unstable());
        frame.phases = phases;
        frame.activities = self.take_activities();
        self.host_figures.add_loops(&frame.loops, frame.end_ms - frame.start_ms);
    }

    /// Gives the named loops' totals, with no maps yet. The unnamed loop's go into the frame.
    fn take_rounds(
        &mut self,
        frame: &mut Frame,
        with_histograms: bool,
    ) -> BTreeMap<LoopNumber, LoopTotals> {
        let mut named = BTreeMap::new();
        for PendingLoop { state, rounds } in &mut self.loops {
            let Some(name) = state.name.clone() else {
                move_totals(WHOLE_SERVER, rounds, frame, with_histograms);
                continue;
            };
            let totals = rounds.take_totals(WHOLE_SERVER, false).unwrap_or_default();
            let totals = LoopTotals {
                name,
                budget_ns: state.options.budget_ns,
                threads: state.options.threads,
                rounds: totals.ticks,
                round_ns: totals.tick_ns,
                round_max_ns: totals.tick_max_ns,
                histogram: if with_histograms { rounds.histogram.take() } else { Vec::new() },
                maps: Vec::new(),
            };
            named.insert(state.number, totals);
        }
        named
    }

    fn take_activities(&mut self) -> Vec<ActivityTotals> {
        let mut by_name = BTreeMap::<_, Vec<ActivityCost>>::new();
        for (doing, cost) in mem::take(&mut self.activities) {
            if let Some(name) = self.link.activities.name(doing.activity) {
                let phase = self.phase_name(doing.phase).map(str::to_owned);
                by_name
                    .entry((name, phase))
                    .or_default()
                    .push(ActivityCost { map: doing.map, ..cost });
            }
        }
        let totals = |((name, phase), mut maps): (_, Vec<ActivityCost>)| {
            maps.sort_unstable_by_key(|cost| cost.map);
            ActivityTotals { name, phase, maps }
        };
        by_name.into_iter().map(totals).collect()
    }
}

fn move_totals(map: MapId, stats: &mut PendingStats, frame: &mut Frame, with_histogram: bool) {
    let every_gauge = frame.roster.is_some();
    frame.totals.extend(stats.take_totals(map, every_gauge));
    frame.mob_memory.extend(stats.mob_memory.take(every_gauge).map(|bytes| (map, bytes)));
    if with_histogram && !stats.histogram.is_empty() {
        frame.histograms.push(TickBuckets { map, counts: stats.histogram.take() });
    }
}
