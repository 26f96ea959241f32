//! What a frame holds. The order of fields and variants is the format: never rearrange them.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::{ActivityTotals, Host, KeeperReport, StallReport};

/// Names one registration of a map. Never used twice in a run.
pub type MapId = u64;

/// The id under which the rounds of a server's unnamed loop are recorded.
pub const WHOLE_SERVER: MapId = 0;

/// How long a player who left a map stays on the roster, and so the longest time between leaving
/// one map and entering another that can count as a move.
pub const LINGER_MS: i64 = 60_000;

/// All that happened in one process during `start_ms..end_ms`.
///
/// A frame never crosses a quarter hour, and the frames of a run never overlap. Where one starts
/// later than the last one ended, the time between was not observed.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Frame {
    /// Random, and fixed for the life of the probe. Travels in the header.
    #[serde(skip)]
    pub run: u64,
    /// Counts the run's frames from 0, lost ones included. Travels in the header.
    #[serde(skip)]
    pub sequence: u64,
    /// The world, where the host named one.
    pub world: Option<String>,
    /// The process's name.
    pub server: String,
    /// The content version in force; empty if none was given.
    pub content_version: String,
    /// [`PlayerKey::fingerprint`](super::PlayerKey::fingerprint) of the key behind the hashes.
    pub key_fingerprint: u64,
    /// False for a process that sees traffic but not who is where.
    pub owns_presence: bool,
    /// Unix milliseconds.
    pub start_ms: i64,
    /// Unix milliseconds. Equal to `start_ms` in a frame that only carries a roster.
    pub end_ms: i64,
    /// Maps registered during this frame or the one before, so that one lost frame loses no name.
    /// With a roster, every live map too.
    pub maps: Vec<MapInfo>,
    /// The state at `start_ms`: at the head of a file, every five minutes, and after a drop.
    pub roster: Option<Roster>,
    /// In time order.
    pub events: Vec<Event>,
    /// What was added during this frame. With a roster, every gauge is repeated.
    #[serde(skip)]
    pub totals: Vec<MapTotals>,
    /// Ticks since the last frame that had histograms, all from this frame's quarter hour.
    #[serde(skip)]
    pub histograms: Vec<TickBuckets>,
    /// What was lost since the last frame that reached the disk.
    pub drops: Drops,
    /// The probe was shut down: no frame follows.
    pub last: bool,
    /// What the host has declared. This field and those below are sections, which format 1 lacks.
    #[serde(skip)]
    pub host: Host,
    /// The world's maps each run in a process that lives only while it is wanted.
    #[serde(skip)]
    pub process_per_map: bool,
    /// The named loops that did something during this frame. With a roster, all of them.
    #[serde(skip)]
    pub loops: Vec<LoopTotals>,
    /// The parts of the maps' cost that were given a name.
    #[serde(skip)]
    pub phases: Vec<PhaseTotals>,
    /// The mobs' part of each map's memory, in bytes, where it changed. With a roster, all known.
    #[serde(skip)]
    pub mob_memory: Vec<(MapId, u64)>,
    /// The frames of the files that this probe deleted at the size cap, as far as no mark said that
    /// they were collected.
    #[serde(skip)]
    pub deleted_frames: Vec<DeletedFrames>,
    /// What else was lost with those files.
    #[serde(skip)]
    pub deleted: Vec<DeletedDrops>,
    /// What the keeper decided, in time order.
    #[serde(skip)]
    pub decisions: Vec<Decision>,
    /// What the keeper says of its policy, where the host has a keeper with a policy file.
    #[serde(skip)]
    pub keeper: Option<KeeperReport>,
    /// The memory that the whole process holds in RAM, where the system tells.
    #[serde(skip)]
    pub resident_bytes: Option<u64>,
    /// `None` from a probe that does not look for stalls, whose frames say nothing about them.
    #[serde(skip)]
    pub stalls: Option<StallReport>,
    /// The activities that the host timed, in order of name.
    #[serde(skip)]
    pub activities: Vec<ActivityTotals>,
}

/// A registered map.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MapInfo {
    /// The id that the frame's other parts use.
    pub id: MapId,
    /// The map's name; for an instance, its template's.
    pub name: String,
    /// One of many copies of a template.
    pub is_instance: bool,
    /// The host says that a boss lives here.
    pub has_boss: bool,
}

/// Enough state to go on from a frame without those before it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Roster {
    /// Everyone on a map, and everyone who left one in the last minute.
    pub players: Vec<RosterEntry>,
    /// The players marked as ignored.
    pub ignored: Vec<u64>,
    /// The maps for which the host has reported a load, an eviction or an unload.
    pub residency: Vec<(MapId, Residency)>,
}

/// Where a player last entered.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RosterEntry {
    /// The player's hash.
    pub player: u64,
    /// The map last entered.
    pub map: MapId,
    /// Marked idle since arriving there. Entering the same map again keeps the mark.
    pub idle: bool,
    /// When they left it, in Unix milliseconds, if they have.
    pub left_ms: Option<i64>,
}

/// What the host last said of a map's runtime.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Residency {
    /// After a successful load, or a respawn of its mobs.
    Loaded,
    /// After an eviction: loaded, without its mobs.
    Evicted,
    /// After an unload.
    Unloaded,
}

/// A timed fact.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Event {
    /// Milliseconds after the frame's start. Reaches the frame's length only where no frame
    /// follows without a break, so that the events of one instant share a frame.
    pub offset_ms: u32,
    /// What happened.
    pub kind: EventKind,
}

/// The kinds of timed fact. Players are hashes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "each variant mirrors the hook of the same name")]
pub enum EventKind {
    Enter {
        map: MapId,
        player: u64,
    },
    Leave {
        map: MapId,
        player: u64,
    },
    Idle {
        player: u64,
        idle: bool,
    },
    Ignore {
        player: u64,
        ignored: bool,
    },
    Reconcile {
        map: MapId,
        players: Vec<u64>,
    },
    LoadStarted {
        map: MapId,
    },
    LoadFinished {
        map: MapId,
        took_us: u64,
        outcome: LoadOutcome,
    },
    MobsEvicted {
        map: MapId,
    },
    MobsRespawned {
        map: MapId,
        took_us: u64,
    },
    Unloaded {
        map: MapId,
    },
    BossKilled {
        map: MapId,
        spawn: u64,
        respawn_at_ms: i64,
    },
    BossSpawned {
        map: MapId,
        spawn: u64,
    },
    /// The host gave the handle back. Anyone still on the map leaves it.
    Released {
        map: MapId,
    },
}

/// How a load ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum LoadOutcome {
    /// The map is ready for players.
    Ready,
    /// The load failed.
    Failed,
    /// The load was given up before it ended.
    Interrupted,
}

/// One map's additions during a frame. Ticks are weighted.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct MapTotals {
    /// The map, or [`WHOLE_SERVER`].
    pub map: MapId,
    /// How many ticks ran.
    pub ticks: u64,
    /// Their exact total.
    pub tick_ns: u64,
    /// The longest of them.
    pub tick_max_ns: u64,
    /// Counters that moved, as differences, and gauges that changed, as their new value.
    pub measures: Vec<(Measure, u64)>,
}

/// A counter or, from `Mobs` on, a gauge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "the names carry the units")]
pub enum Measure {
    WorkNs,
    CpuNs,
    NpcInteractions,
    MobKills,
    PacketsIn,
    PacketsOut,
    BytesIn,
    BytesOut,
    Mobs,
    Npcs,
    MemoryBytes,
}

/// One map's tick durations.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TickBuckets {
    /// The map, or [`WHOLE_SERVER`].
    pub map: MapId,
    /// Rising [`bucket_of`](super::bucket_of) indexes, with their weighted counts.
    pub counts: Vec<(u16, u64)>,
}

/// What one named loop did during a frame.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct LoopTotals {
    /// Unique within the server.
    pub name: String,
    /// How long a round may take. Zero for an event-driven loop.
    pub budget_ns: u64,
    /// How many threads work for it at once.
    pub threads: u32,
    /// How many rounds ran.
    pub rounds: u64,
    /// Their exact total.
    pub round_ns: u64,
    /// The longest of them.
    pub round_max_ns: u64,
    /// The rounds' durations, written when and as [`Frame::histograms`] are.
    pub histogram: Vec<(u16, u64)>,
    /// Its part of the maps' totals, by rising id.
    #[serde(skip)]
    pub maps: Vec<LoopShare>,
}

/// The part of one map's [`MapTotals`] that one loop did. In a race with a flush, a tick may count
/// here one frame later than in the totals.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "the fields are those of `MapTotals`")]
pub struct LoopShare {
    pub map: MapId,
    pub ticks: u64,
    pub tick_ns: u64,
    pub tick_max_ns: u64,
    pub work_ns: u64,
}

/// One phase's part of the maps' cost during a frame. The totals already include it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct PhaseTotals {
    /// Such as `ai` or `scripts`.
    pub name: String,
    /// Nanoseconds, by rising id.
    pub maps: Vec<(MapId, u64)>,
}

/// Frames of one run that may be in no store. They are named rather than counted, since a collector
/// that reads a copy of the spool leaves no mark: only the store can tell which of them it lacks.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct DeletedFrames {
    /// The world of the frames, where their host named one.
    pub world: Option<String>,
    /// The server that wrote them.
    pub server: String,
    /// Their run.
    pub run: u64,
    /// From the first of them to just after the last. Any others in between were collected, or
    /// never reached the disk.
    pub sequences: Range<u64>,
}

/// The drops that one server's deleted frames reported, and a count of any that are not named.
/// In a shared spool this may be another server than the one that deleted them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct DeletedDrops {
    /// The world of the frames, where their host named one.
    pub world: Option<String>,
    /// The server that wrote them.
    pub server: String,
    /// Counts to add to that server's. They say nothing about this frame's own time.
    pub drops: Drops,
}

/// Something that the keeper decided about a map.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Decision {
    /// Milliseconds after the frame's start.
    pub offset_ms: u32,
    /// The map, or [`WHOLE_SERVER`] for a change of policy.
    pub map: MapId,
    /// The keeper's code for what it decided. Readers skip codes that they do not know.
    pub kind: u8,
    /// The version of the policy that it followed.
    pub policy_version: u64,
}

/// Telemetry that was given up to spare the host.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Drops {
    /// Events of this frame that did not fit the queue. Its time counts as unobserved.
    pub events: u64,
    /// Frames that could not be written, or were deleted uncollected at the size cap.
    pub frames: u64,
    /// Registrations refused because too many maps were live.
    pub maps: u64,
    /// Time given up because the wall clock stepped back over it.
    pub clock_ms: u64,
}

impl Drops {
    /// Whether anything was lost.
    pub fn any(&self) -> bool {
        *self != Self::default()
    }
}
