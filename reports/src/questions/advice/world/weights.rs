//! How much memory each map stands for.

use serde::Serialize;

use super::median::median;
use crate::model::MapHistory;

// Only the proportions matter to the choice: walkability and paths by cell, state by creature.
// Where any map's memory is measured, the estimates are scaled to agree with it.
const BYTES_PER_MAP: f64 = 65_536.0;
const BYTES_PER_CELL: f64 = 16.0;
const BYTES_PER_MOB: f64 = 4096.0;
const BYTES_PER_NPC: f64 = 2048.0;

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum WeightSource {
    /// Nothing is known, so it weighs what a typical map does.
    #[default]
    Equal,
    /// Estimated from its size, mobs and NPCs in the catalog.
    Catalog,
    /// The memory that its host reported.
    Measured,
}

/// Each map's weight: bytes, unless all are [`WeightSource::Equal`], and then 1.
pub(crate) fn weigh(maps: &[&MapHistory]) -> Vec<(f64, WeightSource)> {
    let typical_cells = median(maps.iter().filter_map(|map| cells(map))).unwrap_or(0.0);
    let estimate = |map: &MapHistory| estimate(map, typical_cells);
    let scale = median(maps.iter().filter_map(|map| Some(measured(map)? / estimate(map)?)));
    let known = |map: &MapHistory| match measured(map) {
        Some(bytes) => Some((bytes, WeightSource::Measured)),
        None => Some((estimate(map)? * scale.unwrap_or(1.0), WeightSource::Catalog)),
    };
    let typical = median(maps.iter().filter_map(|map| Some(known(map)?.0))).unwrap_or(1.0);
    maps.iter().map(|map| known(map).unwrap_or((typical, WeightSource::Equal))).collect()
}

fn measured(map: &MapHistory) -> Option<f64> {
    let totals = &map.totals;
    let most = totals.memory_bytes.map(|bytes| bytes as f64);
    // Evictions lower the mean, and advice must not change because it was followed.
    let was_evicted = map.hosts.iter().any(|host| !host.lifecycle.evicted.is_empty());
    let bytes = if was_evicted { most } else { totals.mean_memory_bytes().or(most) };
    bytes.filter(|bytes| *bytes > 0.0)
}

fn cells(map: &MapHistory) -> Option<f64> {
    let entry = map.facts.catalog?;
    Some(f64::from(entry.width?) * f64::from(entry.height?))
}

fn estimate(map: &MapHistory, typical_cells: f64) -> Option<f64> {
    let (entry, cells) = (map.facts.catalog?, cells(map));
    (cells.is_some() || entry.mob_count.is_some() || entry.npc_count.is_some()).then(|| {
        BYTES_PER_MAP
            + BYTES_PER_CELL * cells.unwrap_or(typical_cells)
            + BYTES_PER_MOB * f64::from(entry.mob_count.unwrap_or(0))
            + BYTES_PER_NPC * f64::from(entry.npc_count.unwrap_or(0))
    })
}
