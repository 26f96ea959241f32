//! A row of an event log or a poll file, freed of its spelling.
//!
//! Imported rows are kept in the store, so the order of fields and variants is part of its format.

use maplens_probe::spool::Measure;
use maplens_summary::{BossChange, Change, Timestamp};
use serde::{Deserialize, Serialize};

use crate::MapIndex;

/// One fact from one server.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Row {
    /// When.
    pub time: Timestamp,
    /// The map, or an instance's template. Actions that need a map always have one.
    pub map: Option<MapIndex>,
    /// The hash of the instance's name; `None` on a normal map.
    pub instance: Option<u64>,
    /// What happened.
    pub action: Action,
}

/// What a row says. Players are hashes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Action {
    /// A poll found this player on the map.
    Listed(u64),
    /// A run begins.
    Start {
        /// False for a process that sees traffic but not who is where.
        owns_presence: bool,
    },
    /// The run ends.
    Stop,
    /// The server registers the map.
    Host {
        /// It says that a boss lives there.
        has_boss: bool,
    },
    /// The server gives up its handle on the map.
    Release,
    /// The content version changes.
    Version(Box<str>),
    /// A player enters the map.
    Enter(u64),
    /// A player leaves the map.
    Leave(u64),
    /// A player goes idle (`true`) or active.
    Idle(u64, bool),
    /// A player starts (`true`) or stops being ignored.
    Ignore(u64, bool),
    /// One of the players really on the map, or `None` to say that nobody is. A map's rows of one
    /// instant make one list.
    Reconcile(Option<u64>),
    /// A tick of the map, or of the whole server if the row has no map.
    Tick {
        /// How long it took.
        nanos: u64,
        /// How many ticks it stands for.
        weight: u64,
    },
    /// An addition to a counter of the map, or the new value of a gauge.
    Measure(Measure, u64),
    /// Something happened to the map's runtime.
    Change(Change),
    /// Something happened to the boss with this spawn id.
    Boss(Box<str>, BossChange),
}
