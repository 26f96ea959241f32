//! Loads, evictions, unloads and bosses.

use serde::{Deserialize, Serialize};

use crate::{Intervals, LoadOutcome, MapName, Merge, Residency, Timestamp};

/// Something that happened to a map's runtime.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Change {
    /// A load began. A host need not report this.
    LoadStarted,
    /// A load ended, at the event's time.
    LoadFinished {
        /// How long it took.
        took_us: u64,
        /// How it ended.
        outcome: LoadOutcome,
    },
    /// The map's mobs were removed.
    MobsEvicted,
    /// They were put back.
    MobsRespawned {
        /// How long that took.
        took_us: u64,
    },
    /// The map was unloaded.
    Unloaded,
    /// A reconcile removed players who were not really there.
    GhostsRemoved { players: u32 },
    /// The host gave up its handle on an instance, which it may or may not have reported unloaded.
    InstanceReleased,
}

/// A change, with the state that it met.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct LifecycleEvent {
    pub at: Timestamp,
    /// Its place among its server's lifecycle events of that instant.
    pub order: u32,
    pub change: Change,
    /// It happened to one instance of a template. Then `before` and `players` say nothing.
    pub on_instance: bool,
    /// The map's state just before; `None` if this run had not yet reported one.
    pub before: Option<Residency>,
    /// The players on the map just then, ignored ones included.
    pub players: u32,
}

/// A map's runtime on one server.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Lifecycle {
    /// In time order.
    pub events: Vec<LifecycleEvent>,
    /// When it was reported to be loaded, with or without its mobs.
    pub loaded: Intervals,
    /// When it was reported to be loaded without its mobs.
    pub evicted: Intervals,
    /// When it was reported to be unloaded.
    pub unloaded: Intervals,
}

impl Merge for Lifecycle {
    fn merge(&mut self, other: &Self) {
        let in_order = self.events.last() <= other.events.first() || other.events.is_empty();
        self.events.extend_from_slice(&other.events);
        if !in_order {
            self.events.sort();
        }
        self.loaded.merge(&other.loaded);
        self.evicted.merge(&other.evicted);
        self.unloaded.merge(&other.unloaded);
    }
}

/// A boss died or appeared.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct BossEvent {
    pub at: Timestamp,
    /// Its place among its server's lifecycle events of that instant.
    pub order: u32,
    /// The server that reported it.
    pub server: String,
    pub map: MapName,
    /// It happened in one instance of a template.
    pub on_instance: bool,
    /// Names the spawn within its world.
    pub spawn: String,
    pub change: BossChange,
}

/// What happened to a boss.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum BossChange {
    /// It died.
    Killed {
        /// The earliest time at which it may return, where the host gave one.
        respawn_at: Option<Timestamp>,
    },
    /// It appeared.
    Spawned,
}
