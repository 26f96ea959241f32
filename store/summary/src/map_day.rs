//! One map's day on one server.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{
    Decisions, Intervals, Lifecycle, Merge, Moves, Players, Quarters, TickHistogram, Timestamp,
    add_fields,
};

/// The count, sum and maximum of ticks. A sampled tick counts by its weight.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct TickTotals {
    /// How many ran.
    pub count: u64,
    /// Their exact total.
    pub total_ns: u64,
    /// The longest.
    pub max_ns: u64,
}

impl Merge for TickTotals {
    fn merge(&mut self, other: &Self) {
        add_fields!(self, other: count, total_ns);
        self.max_ns = self.max_ns.max(other.max_ns);
    }
}

/// A map's plain figures.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Totals {
    /// Arrivals.
    pub visits: u64,
    /// Presence, summed over players.
    pub player_ms: i64,
    /// The same without idle players.
    pub active_ms: i64,
    /// The most players at once.
    pub peak_players: u32,
    /// The first arrival.
    pub first_visit: Option<Timestamp>,
    /// The last arrival.
    pub last_visit: Option<Timestamp>,
    /// Uses of NPCs.
    pub npc_interactions: u64,
    /// Mobs killed.
    pub mob_kills: u64,
    /// Packets received.
    pub packets_in: u64,
    /// Packets sent.
    pub packets_out: u64,
    /// Bytes received.
    pub bytes_in: u64,
    /// Bytes sent.
    pub bytes_out: u64,
    /// The map's ticks.
    pub ticks: TickTotals,
    /// Work done for the map outside its tick.
    pub work_ns: u64,
    /// CPU time, where the host can give it.
    pub cpu_ns: u64,
    /// The most mobs reported.
    pub mob_count: Option<u64>,
    /// The most NPCs reported.
    pub npc_count: Option<u64>,
    /// The most memory reported.
    pub memory_bytes: Option<u64>,
    /// Reported memory, integrated over `memory_ms`.
    pub memory_byte_ms: u128,
    /// The time for which the map's memory was known and it was not unloaded.
    pub memory_ms: i64,
}

impl Totals {
    /// Tick time and other work.
    pub fn cost_ns(&self) -> u64 {
        self.ticks.total_ns.saturating_add(self.work_ns)
    }

    /// Packets both ways.
    pub fn packets(&self) -> u64 {
        self.packets_in.saturating_add(self.packets_out)
    }

    /// Bytes both ways.
    pub fn bytes(&self) -> u64 {
        self.bytes_in.saturating_add(self.bytes_out)
    }

    /// The map's mean memory while loaded.
    pub fn mean_memory_bytes(&self) -> Option<f64> {
        (self.memory_ms > 0).then(|| self.memory_byte_ms as f64 / self.memory_ms as f64)
    }

    /// Whether anyone but ignored players was there.
    pub fn had_players(&self) -> bool {
        self.visits > 0 || self.player_ms > 0
    }
}

impl Merge for Totals {
    fn merge(&mut self, other: &Self) {
        add_fields!(self, other: visits, player_ms, active_ms, npc_interactions, mob_kills);
        add_fields!(self, other: packets_in, packets_out, bytes_in, bytes_out, work_ns, cpu_ns);
        add_fields!(self, other: memory_byte_ms, memory_ms);
        self.ticks.merge(&other.ticks);
        self.peak_players = self.peak_players.max(other.peak_players);
        self.first_visit = self.first_visit.into_iter().chain(other.first_visit).min();
        self.last_visit = self.last_visit.max(other.last_visit);
        self.mob_count = self.mob_count.max(other.mob_count);
        self.npc_count = self.npc_count.max(other.npc_count);
        self.memory_bytes = self.memory_bytes.max(other.memory_bytes);
    }
}

/// A map's quarter hour.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct MapQuarter {
    /// Presence, summed over players.
    pub player_ms: i64,
    /// The most players at once.
    pub peak_players: u32,
    /// Arrivals.
    pub visits: u32,
    /// The map's ticks.
    pub ticks: TickTotals,
    /// Work done for the map outside its tick.
    pub work_ns: u64,
}

impl MapQuarter {
    /// Tick time and other work.
    pub fn cost_ns(&self) -> u64 {
        self.ticks.total_ns.saturating_add(self.work_ns)
    }
}

impl Merge for MapQuarter {
    fn merge(&mut self, other: &Self) {
        add_fields!(self, other: player_ms, visits, work_ns);
        self.peak_players = self.peak_players.max(other.peak_players);
        self.ticks.merge(&other.ticks);
    }
}

/// Arrivals, by the key of the map that the player came straight from.
pub type Transitions = BTreeMap<String, u64>;

/// All that is kept of a map's day.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct MapDay {
    /// The plain figures.
    pub totals: Totals,
    /// When anyone was there, ignored players included.
    pub occupied: Intervals,
    /// Who was there. Read with [`Parts::sketches`].
    pub players: Players,
    /// How long its ticks took. Read with [`Parts::sketches`].
    pub tick_histogram: TickHistogram,
    /// Players and cost through the day. Read with [`Parts::quarters`].
    pub quarters: Quarters<MapQuarter>,
    /// Read with [`Parts::lifecycle`].
    pub lifecycle: Lifecycle,
    /// Read with [`Parts::transitions`].
    pub transitions: Transitions,
    /// The ticks and work that each named loop did; the other fields of its quarters are 0.
    /// `totals` and `quarters` are the whole, and what is left of them is the unnamed loop's.
    /// Read with [`Parts::loops`].
    pub loops: BTreeMap<Arc<str>, Quarters<MapQuarter>>,
    /// Nanoseconds of the map's cost, by phase. Cost that was given no phase is in none.
    pub phases: BTreeMap<Arc<str>, u64>,
    /// The same by quarter hour. Read with [`Parts::phases`].
    pub phase_quarters: BTreeMap<Arc<str>, Quarters<u64>>,
    /// The most memory reported for its mobs, which is a part of `totals.memory_bytes`.
    pub mob_memory_bytes: Option<u64>,
    /// How many found it empty together, at each instant when several did. Read with
    /// [`Parts::lifecycle`].
    pub parties: BTreeMap<Timestamp, u64>,
    /// Read with [`Parts::moves`].
    pub moves: Moves,
    /// Read with [`Parts::decisions`].
    pub decisions: Decisions,
}

impl MapDay {
    /// The median tick and the 99th percentile, neither above the exact maximum.
    pub fn tick_percentiles_ns(&self) -> Option<[u64; 2]> {
        self.tick_histogram.percentiles_ns(self.totals.ticks.max_ns)
    }
}

impl Merge for MapDay {
    fn merge(&mut self, other: &Self) {
        self.totals.merge(&other.totals);
        self.occupied.merge(&other.occupied);
        self.players.merge(&other.players);
        self.tick_histogram.merge(&other.tick_histogram);
        self.quarters.merge(&other.quarters);
        self.lifecycle.merge(&other.lifecycle);
        Merge::merge(&mut self.transitions, &other.transitions);
        Merge::merge(&mut self.parties, &other.parties);
        self.moves.merge(&other.moves);
        self.decisions.merge(&other.decisions);
        Merge::merge(&mut self.loops, &other.loops);
        Merge::merge(&mut self.phases, &other.phases);
        Merge::merge(&mut self.phase_quarters, &other.phase_quarters);
        self.mob_memory_bytes = self.mob_memory_bytes.max(other.mob_memory_bytes);
    }
}

/// The bulky parts of a [`MapDay`] that a reader wants. The others come back empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Parts {
    /// Distinct players and the tick histogram.
    pub sketches: bool,
    /// Figures by quarter hour, of servers and their loops as well as maps.
    pub quarters: bool,
    /// Loads, evictions and unloads.
    pub lifecycle: bool,
    /// Where players came from.
    pub transitions: bool,
    /// Each named loop's share of a map's cost, by quarter hour.
    pub loops: bool,
    /// Each phase's share of a map's cost, by quarter hour.
    pub phases: bool,
    /// What the forecast needs.
    pub moves: bool,
    /// What a keeper decided.
    pub decisions: bool,
    /// What scripts, queries and other activities cost. It takes `quarters` too.
    pub activities: bool,
}

impl Parts {
    /// Only totals and the occupied timeline.
    pub const NONE: Self = Self {
        sketches: false,
        quarters: false,
        lifecycle: false,
        transitions: false,
        loops: false,
        phases: false,
        moves: false,
        decisions: false,
        activities: false,
    };
    pub const ALL: Self = Self {
        sketches: true,
        quarters: true,
        lifecycle: true,
        transitions: true,
        loops: true,
        phases: true,
        moves: true,
        decisions: true,
        activities: true,
    };

    /// The parts that either wants.
    pub fn and(self, other: Self) -> Self {
        Self {
            sketches: self.sketches || other.sketches,
            quarters: self.quarters || other.quarters,
            lifecycle: self.lifecycle || other.lifecycle,
            transitions: self.transitions || other.transitions,
            loops: self.loops || other.loops,
            phases: self.phases || other.phases,
            moves: self.moves || other.moves,
            decisions: self.decisions || other.decisions,
            activities: self.activities || other.activities,
        }
    }
}
