//! One day of one run of a server.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{
    Activities, Drops, Host, Intervals, Merge, PolicyInForce, Promise, Quarter, Quarters, Stalls,
    TickHistogram, TickTotals, Timeouts, Timestamp, add_fields,
};

impl Merge for Drops {
    fn merge(&mut self, other: &Self) {
        add_fields!(self, other: events, frames, maps, clock_ms);
    }
}

/// A server's quarter hour.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ServerQuarter {
    /// Whole-server ticks; none where the host does not report them.
    pub ticks: TickTotals,
    /// How long they took.
    pub tick_histogram: TickHistogram,
    /// What was reported lost in it.
    pub drops: Drops,
}

impl Merge for ServerQuarter {
    fn merge(&mut self, other: &Self) {
        self.ticks.merge(&other.ticks);
        self.tick_histogram.merge(&other.tick_histogram);
        self.drops.merge(&other.drops);
    }
}

/// One day of a named loop: a sequence of rounds with its own budget.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LoopDay {
    /// The time that one round may take, where the host declared it.
    pub budget_ns: Option<u64>,
    /// The threads that share its work, where the host declared them.
    pub threads: Option<u32>,
    /// Its rounds. Read with [`Parts::quarters`](crate::Parts::quarters).
    pub quarters: Quarters<ServerQuarter>,
}

impl Merge for LoopDay {
    fn merge(&mut self, other: &Self) {
        self.budget_ns = self.budget_ns.max(other.budget_ns);
        self.threads = self.threads.max(other.threads);
        self.quarters.merge(&other.quarters);
    }
}

/// The longest stays of an imported history.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct StayLengths {
    /// Of those that a row ended.
    pub ended_ms: i64,
    /// Of those that none did, until they were given up.
    pub unended_ms: i64,
}

impl Merge for StayLengths {
    fn merge(&mut self, other: &Self) {
        self.ended_ms = self.ended_ms.max(other.ended_ms);
        self.unended_ms = self.unended_ms.max(other.unended_ms);
    }
}

/// Frames that a damaged spool file should have held. An intact copy may yet bring them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct LostFrames {
    /// The time of a whole frame beside them.
    pub at: Timestamp,
    pub first_sequence: u64,
    pub end_sequence: u64,
}

/// All that is kept of a server's day.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ServerDay {
    /// When it was reporting.
    pub running: Intervals,
    /// When it was reporting and knew who was where.
    pub observed: Intervals,
    /// When it was reporting, but only of other things than players. It is not stored: that a run
    /// shows no players is known only later, and a reader then moves `observed` here.
    pub without_players: Intervals,
    /// The parts of `observed` in which a poll got no answer for a map, by the map's key.
    pub uncounted: BTreeMap<String, Intervals>,
    /// Names each key under which its players were hashed. A player has another hash under each.
    pub player_keys: BTreeSet<u64>,
    pub stay_lengths: StayLengths,
    pub lost_frames: BTreeSet<LostFrames>,
    /// What was reported lost.
    pub drops: Drops,
    /// Leaves for a map that the player was not on.
    pub stray_leaves: u64,
    /// The most players at once. It is 0 in a day stored by a release that did not keep it.
    pub peak_players: u32,
    /// The time between polls, where presence was polled.
    pub poll_interval_ms: Option<i64>,
    /// The unnamed loop's rounds, and all drops. Read with
    /// [`Parts::quarters`](crate::Parts::quarters).
    pub quarters: Quarters<ServerQuarter>,
    /// Its polls listed where players were last saved, which is not always where they were.
    pub polls_saved_maps: bool,
    pub host: Host,
    /// The last time-outs that it declared for maps without advice, and when.
    pub own_timeouts: Option<(Timestamp, Timeouts)>,
    /// It does not own presence, so what it reports for a map is its own work, not a runtime.
    pub is_gateway: bool,
    /// Its world's maps each run in a process that lives only while it is wanted.
    pub process_per_map: bool,
    /// The whole of its day, from the world's first such process to its last. It is not stored: a
    /// reader fills it in.
    pub process_time: Intervals,
    pub loops: BTreeMap<Arc<str>, LoopDay>,
    /// The part of `observed` for which its maps have [`Moves`](crate::Moves).
    pub has_moves: Intervals,
    /// When it was polled. Read with [`Parts::moves`](crate::Parts::moves).
    pub polls: BTreeSet<Timestamp>,
    /// Its keeper's. Read with [`Parts::decisions`](crate::Parts::decisions).
    pub policies: BTreeSet<PolicyInForce>,
    /// What each of those policies promised, by its version.
    pub promises: BTreeMap<u64, Promise>,
    /// Why its keeper could not use its policy file, and when.
    pub policy_problems: BTreeMap<String, Intervals>,
    /// The most memory that its process held in RAM. Read with
    /// [`Parts::decisions`](crate::Parts::decisions).
    pub resident_bytes: BTreeMap<Quarter, u64>,
    /// Read with [`Parts::quarters`](crate::Parts::quarters).
    pub stalls: Stalls,
    /// Read with [`Parts::activities`](crate::Parts::activities).
    pub activities: Activities,
}

impl ServerDay {
    /// Whether it lost no frame and no event between its first report and its last.
    pub fn is_unbroken(&self) -> bool {
        let is_whole = |time: &Intervals| time.spans().len() == 1 && *time == self.running;
        is_whole(&self.observed) || is_whole(&self.without_players)
    }

    /// Whether it took itself to know who is where, be it that it never told of anybody.
    pub fn owns_presence(&self) -> bool {
        !self.observed.is_empty() || !self.without_players.is_empty()
    }
}

impl Merge for ServerDay {
    fn merge(&mut self, other: &Self) {
        self.running.merge(&other.running);
        self.observed.merge(&other.observed);
        self.without_players.merge(&other.without_players);
        Merge::merge(&mut self.uncounted, &other.uncounted);
        self.player_keys.extend(&other.player_keys);
        self.stay_lengths.merge(&other.stay_lengths);
        self.lost_frames.extend(&other.lost_frames);
        self.drops.merge(&other.drops);
        add_fields!(self, other: stray_leaves);
        self.peak_players = self.peak_players.max(other.peak_players);
        self.poll_interval_ms = self.poll_interval_ms.max(other.poll_interval_ms);
        self.quarters.merge(&other.quarters);
        self.polls_saved_maps |= other.polls_saved_maps;
        self.host.merge(&other.host);
        self.own_timeouts = self.own_timeouts.max(other.own_timeouts);
        self.is_gateway |= other.is_gateway;
        self.process_per_map |= other.process_per_map;
        self.process_time.merge(&other.process_time);
        Merge::merge(&mut self.loops, &other.loops);
        self.has_moves.merge(&other.has_moves);
        self.polls.extend(&other.polls);
        self.policies.extend(&other.policies);
        keep_greater(&mut self.promises, &other.promises);
        Merge::merge(&mut self.policy_problems, &other.policy_problems);
        keep_greater(&mut self.resident_bytes, &other.resident_bytes);
        self.stalls.merge(&other.stalls);
        Merge::merge(&mut self.activities, &other.activities);
    }
}

fn keep_greater<Key: Ord + Copy, Value: Ord + Copy>(
    into: &mut BTreeMap<Key, Value>,
    from: &BTreeMap<Key, Value>,
) {
    for (&key, &value) in from {
        let held = into.entry(key).or_insert(value);
        *held = value.max(*held);
    }
}
