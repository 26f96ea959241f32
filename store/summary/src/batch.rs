//! Summaries under their keys: what is written to a store, and what is read from one.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::sync::Arc;

use crate::{BossEvent, Day, MapDay, MapFacts, MapName, Merge, RangeSet, ServerDay, Timestamp};

/// How figures reached the store. An import can be rewritten without touching the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Origin {
    /// A spool.
    Probe,
    /// An event log.
    Events,
    /// Who-is-where polls.
    Presence,
    /// A row for each stay of a player on a map.
    Stays,
    /// Polls that give only the number of players on each map.
    Counts,
}

impl Origin {
    /// Its name in a store.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Probe => "probe",
            Self::Events => "events",
            Self::Presence => "presence",
            Self::Stays => "stays",
            Self::Counts => "counts",
        }
    }

    /// Every origin, the best first. Where two saw the same thing, only the better one counts.
    pub const BEST_FIRST: [Self; 5] =
        [Self::Probe, Self::Events, Self::Stays, Self::Presence, Self::Counts];

    pub fn is_better_than(self, other: Self) -> bool {
        let rank = |origin| Self::BEST_FIRST.iter().position(|ranked| *ranked == origin);
        rank(self) < rank(other)
    }

    /// Whether it looks only now and then, and so knows times only roughly.
    pub fn is_polled(self) -> bool {
        matches!(self, Self::Presence | Self::Counts)
    }

    /// Whether it lists everyone who is online. The others tell only of the maps that they name,
    /// and may tell of no player at all.
    pub fn lists_everyone(self) -> bool {
        self.is_polled() || self == Self::Stays
    }

    /// The origin with that name.
    pub fn named(name: &str) -> Option<Self> {
        Self::BEST_FIRST.into_iter().find(|origin| origin.as_str() == name)
    }
}

/// One life of one server's process.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RunKey {
    pub server: Arc<str>,
    /// How its figures came.
    pub origin: Origin,
    /// The probe's run id, an event log's start time, or 0 for all of a server's polls.
    pub run: i64,
}

/// Names a [`MapDay`] within its world.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct MapDayKey {
    pub day: Day,
    pub server: Arc<str>,
    /// How the figures came.
    pub origin: Origin,
    /// Empty where none was given.
    pub content_version: Arc<str>,
    /// The map. Read from a store, it is spelled as its key.
    pub map: MapName,
}

/// Names a [`ServerDay`] within its world.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ServerDayKey {
    pub day: Day,
    pub run: RunKey,
    /// Empty where none was given.
    pub content_version: Arc<str>,
}

/// When a run first named a map. Of two, the lesser is the earlier.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Naming {
    pub day: Day,
    /// When the server added the map, if it did so while running. Otherwise the run has had the
    /// map from its start, however late it first had anything to say of it.
    pub added_at: Option<Timestamp>,
}

/// The maps that a run named. With the run's [`ServerDay`]s, this gives their observed time.
pub type Registration = BTreeMap<MapName, Naming>;

/// One stored day of one world.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct DayRows {
    pub day: Day,
    /// Its servers' rows.
    pub servers: Vec<(ServerDayKey, ServerDay)>,
    /// Its maps' rows. A map on which nothing happened has none.
    pub maps: Vec<(MapDayKey, Box<MapDay>)>,
}

/// Additions to one world, committed whole or not at all.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Batch {
    /// Every map that the other parts name.
    pub maps: BTreeMap<MapName, MapFacts>,
    /// Merged into the stored rows. They are boxed, since they are large and often sorted.
    pub map_days: BTreeMap<MapDayKey, Box<MapDay>>,
    /// Merged into the stored rows.
    pub server_days: BTreeMap<ServerDayKey, ServerDay>,
    /// Which runs named which maps.
    pub registrations: BTreeMap<RunKey, Registration>,
    /// Boss kills and spawns, with their origin.
    pub boss_events: Vec<(Origin, BossEvent)>,
    /// The sequence numbers of the spool frames that it was made from, by run.
    pub frames: BTreeMap<u64, RangeSet<u64>>,
}

impl Batch {
    /// Takes in another batch.
    pub fn absorb(&mut self, other: Self) {
        absorb(&mut self.maps, other.maps);
        absorb(&mut self.map_days, other.map_days);
        absorb(&mut self.server_days, other.server_days);
        absorb(&mut self.frames, other.frames);
        for (run, maps) in other.registrations {
            let held = self.registrations.entry(run).or_default();
            combine(held, maps, |first, naming| *first = naming.min(*first));
        }
        self.boss_events.extend(other.boss_events);
        self.boss_events.sort();
    }
}

/// Merges one map of summaries into another, without copying any.
pub fn absorb<Key: Ord, Value: Merge>(into: &mut BTreeMap<Key, Value>, from: BTreeMap<Key, Value>) {
    combine(into, from, |held, value| held.merge(&value));
}

fn combine<Key: Ord, Value>(
    into: &mut BTreeMap<Key, Value>,
    from: BTreeMap<Key, Value>,
    merge: impl Fn(&mut Value, Value),
) {
    if into.is_empty() {
        *into = from;
        return;
    }
    for (key, value) in from {
        match into.entry(key) {
            Entry::Occupied(mut held) => merge(held.get_mut(), value),
            Entry::Vacant(free) => {
                free.insert(value);
            }
        }
    }
}

/// Takes out the entries from the first key that is late, such as those from some day on.
pub fn split_at<Key: Ord + Clone, Value>(
    entries: &mut BTreeMap<Key, Value>,
    is_late: impl Fn(&Key) -> bool,
) -> BTreeMap<Key, Value> {
    let first_late = entries.keys().find(|key| is_late(key)).cloned();
    first_late.map_or_else(BTreeMap::new, |key| entries.split_off(&key))
}
