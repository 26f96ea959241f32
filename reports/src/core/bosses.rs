//! Which maps are known to have a boss, or to have none.

use super::{History, MapHistory, Settings};

/// A map that nobody has marked as a boss map has no boss only if somebody would have marked it.
pub struct KnownBosses {
    are_listed: bool,
    /// For each of a history's servers, whether it marks any map as a boss map.
    are_marked_by: Vec<bool>,
}

impl KnownBosses {
    pub fn of(history: &History, settings: &Settings) -> Self {
        let mut are_marked_by = vec![false; history.servers.len()];
        let marked = history.maps.iter().filter(|map| map.facts.boss_reported);
        for host in marked.flat_map(|map| &map.hosts) {
            are_marked_by[host.server] = true;
        }
        Self { are_listed: settings.boss_maps.is_some(), are_marked_by }
    }

    /// `None` if nothing could have told.
    pub fn has_boss(&self, map: &MapHistory) -> Option<bool> {
        let is_in_catalog = map.facts.catalog.is_some_and(|entry| entry.boss_spawns.is_some());
        let is_marked = map.hosts.iter().any(|host| self.are_marked_by[host.server]);
        (map.has_boss || self.are_listed || is_in_catalog || is_marked).then_some(map.has_boss)
    }

    /// Whether a keeper would be told of a boss on a map that has not been seen yet.
    pub fn covers_new_maps(&self) -> bool {
        self.are_listed || self.are_marked_by.contains(&true)
    }
}
