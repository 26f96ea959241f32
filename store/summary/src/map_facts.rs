//! What is known of a map apart from any day.

use crate::{Day, Merge, Timestamp};

/// A map's line in the catalog. `None` is a figure that the catalog did not give.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CatalogEntry {
    /// In cells.
    pub width: Option<u32>,
    /// In cells.
    pub height: Option<u32>,
    /// Mobs that spawn there.
    pub mob_count: Option<u32>,
    /// NPCs that stand there.
    pub npc_count: Option<u32>,
    /// Boss spawns.
    pub boss_spawns: Option<u32>,
    /// A player there is saved as being somewhere else, so polls of saved positions miss it.
    pub nosave: Option<bool>,
    /// Its memory when loaded, as stated: no measurement.
    pub memory_bytes: Option<u64>,
    /// The time that it takes to load, as stated.
    pub load_us: Option<u64>,
}

/// A map's lasting traits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct MapFacts {
    /// A host has made instances of it.
    pub is_template: bool,
    /// A host registered it with a boss, or a boss event was stored for it.
    pub boss_reported: bool,
    /// Its line in the latest catalog that listed it.
    pub catalog: Option<CatalogEntry>,
    /// The day on which a catalog first listed it, unless the world's first catalog did.
    pub added_on: Option<Day>,
    /// The day on which a catalog stopped listing it.
    pub retired_on: Option<Day>,
    /// Its last visit among the days that have been pruned.
    pub last_pruned_visit: Option<Timestamp>,
}

impl MapFacts {
    /// Whether a host, an event or the catalog says that it has a boss.
    pub fn has_boss(&self) -> bool {
        self.boss_reported || self.catalog.is_some_and(|entry| entry.boss_spawns > Some(0))
    }
}

impl Merge for CatalogEntry {
    fn merge(&mut self, other: &Self) {
        self.width = self.width.max(other.width);
        self.height = self.height.max(other.height);
        self.mob_count = self.mob_count.max(other.mob_count);
        self.npc_count = self.npc_count.max(other.npc_count);
        self.boss_spawns = self.boss_spawns.max(other.boss_spawns);
        self.nosave = self.nosave.max(other.nosave);
        self.memory_bytes = self.memory_bytes.max(other.memory_bytes);
        self.load_us = self.load_us.max(other.load_us);
    }
}

impl Merge for MapFacts {
    fn merge(&mut self, other: &Self) {
        self.is_template |= other.is_template;
        self.boss_reported |= other.boss_reported;
        self.last_pruned_visit = self.last_pruned_visit.max(other.last_pruned_visit);
        match (&mut self.catalog, &other.catalog) {
            (_, None) => {}
            (None, theirs) => {
                self.catalog = *theirs;
                self.added_on = other.added_on;
                self.retired_on = other.retired_on;
            }
            // Two names of one map: it is listed for as long as either is.
            (Some(ours), Some(theirs)) => {
                ours.merge(theirs);
                self.added_on = self.added_on.min(other.added_on);
                self.retired_on = self.retired_on.zip(other.retired_on).map(|(a, b)| a.max(b));
            }
        }
    }
}
