//! Rounds that took too long, and what the loop was doing.

use serde::{Deserialize, Serialize};

use crate::{MapId, MapInfo};

/// The shortest stall, unless the loop's budget or the host's setting says otherwise.
pub const SHORTEST_STALL_NS: u64 = 250_000_000;

/// A round that has not ended after this long is hung.
pub const HUNG_AFTER_NS: u64 = 10_000_000_000;

/// Joins nested activities, outermost first: `Arena::OnTimer10000 > SELECT SLEEP(?)`.
pub const ACTIVITY_SEPARATOR: &str = " > ";

/// The phase of a cause that is a map's load.
pub const LOAD_PHASE: &str = "load";

/// The phase of a cause that is the respawn of a map's mobs.
pub const RESPAWN_PHASE: &str = "respawn";

/// How long a round must take to be a stall. An event-driven loop's budget is zero.
pub fn stall_threshold_ns(stall_after_ns: Option<u64>, budget_ns: u64) -> u64 {
    stall_after_ns.unwrap_or(SHORTEST_STALL_NS.max(budget_ns.saturating_mul(2)))
}

/// The stalls of one frame.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct StallReport {
    /// The host's setting, if it made one: see [`stall_threshold_ns`].
    pub stall_after_ns: Option<u64>,
    /// Those that ended during the frame, and those still going on at its end, in order of start.
    pub stalls: Vec<Stall>,
    /// The shorter stalls of a storm, by loop.
    pub left_out: Vec<StallsLeftOut>,
}

/// One round that took too long.
///
/// A long stall is written before it ends, and again in each later frame until one says `ended`.
/// Those records have the same `loop_name` and `start_ms`, and each replaces the one before. If the
/// process dies first, the last record stands.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stall {
    /// `None` for the server's unnamed loop.
    pub loop_name: Option<String>,
    /// Unix milliseconds. It may lie before the frame, and in an earlier quarter hour.
    pub start_ms: i64,
    /// By the wall clock; so far, if it has not ended.
    pub duration_ns: u64,
    /// False while the round goes on.
    pub ended: bool,
    /// No round is known to have been running: a fixed-rate loop began none for
    /// [`HUNG_AFTER_NS`] or more. Such a time is in no loop's totals.
    pub between_rounds: bool,
    /// The players on this server, without the ignored. `None` if it does not own presence.
    pub players: Option<u64>,
    /// How long the loop's thread computed. This and the next three are `None` where they were not
    /// measured. Those that were measured do not overlap, and add up to the duration at most.
    pub cpu_ns: Option<u64>,
    /// How long it was ready to run, while the machine ran something else.
    pub waiting_for_cpu_ns: Option<u64>,
    /// How long it waited for something else: a query, a lock, the disk.
    pub blocked_ns: Option<u64>,
    /// How long the host's garbage collector paused it.
    pub gc_ns: Option<u64>,
    /// Largest first. They do not overlap, and leave out waiting for a processor and collector
    /// pauses, which are no map's fault. Time that the host did not name is in none of them.
    pub causes: Vec<StallCause>,
}

impl Stall {
    /// Whether it has gone on for so long that it may never end.
    pub fn is_hung(&self) -> bool {
        !self.ended && self.duration_ns >= HUNG_AFTER_NS
    }
}

/// A part of a stall. At least one of its map, phase and activity is known.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct StallCause {
    /// In full, since an instance may be gone before its stall is written.
    pub map: Option<MapInfo>,
    /// One of the host's phases, [`LOAD_PHASE`] or [`RESPAWN_PHASE`].
    pub phase: Option<String>,
    /// The host's text. Nested activities are joined by [`ACTIVITY_SEPARATOR`].
    pub activity: Option<String>,
    /// Its part of the stall's duration.
    pub nanos: u64,
}

/// Stalls of one loop that ended during the frame, and were only counted. None of them was ever
/// written as a [`Stall`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct StallsLeftOut {
    /// `None` for the server's unnamed loop.
    pub loop_name: Option<String>,
    /// How many there were.
    pub count: u64,
    /// Their total duration.
    pub nanos: u64,
}

/// What one activity cost during a frame, where the host timed it.
///
/// This only names time: the maps' totals and phases already hold what belongs to a map. An
/// activity's time includes that of any nested in it, so activities must not be added together.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ActivityTotals {
    /// The host's text, such as a script and its label, or a query without its literals.
    pub name: String,
    /// The phase that it ran in.
    pub phase: Option<String>,
    /// By rising id.
    pub maps: Vec<ActivityCost>,
}

/// One activity's cost on one map.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ActivityCost {
    /// The map, or [`WHOLE_SERVER`](crate::WHOLE_SERVER) for none.
    pub map: MapId,
    /// How often it ran.
    pub runs: u64,
    /// The total of those runs.
    pub nanos: u64,
    /// The longest of them.
    pub longest_ns: u64,
}
