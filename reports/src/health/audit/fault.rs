//! The faults that an audit can find, with the facts of each.

use chrono::DateTime;
use chrono_tz::Tz;
use maplens_summary::{Drops, LoadOutcome, Step};
use serde::Serialize;

/// An instant in the store's time zone.
pub type LocalTime = DateTime<Tz>;

/// Gravest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum FindingKind {
    BossEarlyRespawn,
    DoubleRuntime,
    UnloadWhileOccupied,
    UnloadNotLoaded,
    OverlappingLoad,
    FailedLoad,
    UnfinishedLoad,
    InstanceLeak,
    AdmittedBeforeReady,
    SlowLoad,
    ReloadThrash,
    GhostsRemoved,
    DroppedTelemetry,
}

#[derive(Clone, Debug)]
pub enum Fault {
    EarlyRespawn(Box<EarlyRespawn>),
    /// `by_ticks`: no report says so, but both servers ticked the map.
    LiveTwice {
        servers: [String; 2],
        by_ticks: bool,
        lasted_ms: i64,
        until: LocalTime,
    },
    UnloadedWithPlayers(u32),
    UnloadedTwice,
    UnloadedUnused,
    LoadWhileLoading {
        earlier_ms: i64,
    },
    LoadWhileLoaded {
        since: Option<LocalTime>,
    },
    LoadBeforeLastEnded {
        overlap_ms: i64,
    },
    /// It failed, was interrupted, or took longer than `slow_ms`.
    BadLoad {
        outcome: LoadOutcome,
        on_instance: bool,
        took_ms: f64,
        slow_ms: i64,
    },
    LoadNeverEnded {
        waited_ms: i64,
    },
    LoadOvertaken,
    InstancesLeft {
        unclosed: usize,
        loaded: usize,
    },
    /// `early_ms` is `None` if the map did not become ready during the stay.
    EnteredUnready {
        early_ms: Option<i64>,
    },
    Thrash {
        reloads: usize,
        within_ms: i64,
    },
    Ghosts(u32),
    Dropped {
        lost: Drops,
        by: LocalTime,
    },
}

#[derive(Clone, Debug)]
pub struct EarlyRespawn {
    /// Empty for a map's only boss.
    pub spawn: String,
    pub early_ms: i64,
    pub killed_on: String,
    pub killed_at: LocalTime,
    pub due_at: LocalTime,
    /// The server on which it respawned, if that is another.
    pub moved_to: Option<String>,
    /// What happened last before it respawned, each with how much earlier, in time order.
    pub causes: Vec<(Cause, i64)>,
    /// Every step that could explain it is one that boss timers are declared to survive.
    pub contradicts_host: bool,
}

/// Each text is a server's name.
#[derive(Clone, Debug)]
pub enum Cause {
    Started(String),
    Restarted(String),
    Emptied,
    Loaded(String),
    Evicted(String),
    Respawned(String),
    Unloaded(String),
}

impl Cause {
    pub(super) fn step(&self) -> Option<Step> {
        match self {
            Self::Restarted(_) => Some(Step::Restart),
            Self::Evicted(_) => Some(Step::Evict),
            Self::Unloaded(_) => Some(Step::Unload),
            _ => None,
        }
    }
}

impl Fault {
    pub(super) fn kind(&self) -> FindingKind {
        use FindingKind as Kind;
        match self {
            Self::EarlyRespawn(_) => Kind::BossEarlyRespawn,
            Self::LiveTwice { .. } => Kind::DoubleRuntime,
            Self::UnloadedWithPlayers(_) => Kind::UnloadWhileOccupied,
            Self::UnloadedTwice | Self::UnloadedUnused => Kind::UnloadNotLoaded,
            Self::LoadWhileLoading { .. }
            | Self::LoadWhileLoaded { .. }
            | Self::LoadBeforeLastEnded { .. } => Kind::OverlappingLoad,
            Self::BadLoad { outcome: LoadOutcome::Failed, .. } => Kind::FailedLoad,
            Self::BadLoad { outcome: LoadOutcome::Ready, .. } => Kind::SlowLoad,
            Self::BadLoad { .. } | Self::LoadNeverEnded { .. } | Self::LoadOvertaken => {
                Kind::UnfinishedLoad
            }
            Self::InstancesLeft { .. } => Kind::InstanceLeak,
            Self::EnteredUnready { .. } => Kind::AdmittedBeforeReady,
            Self::Thrash { .. } => Kind::ReloadThrash,
            Self::Ghosts(_) => Kind::GhostsRemoved,
            Self::Dropped { .. } => Kind::DroppedTelemetry,
        }
    }
}
