//! The memory that each server's maps take when all are loaded.

use serde::Serialize;

use super::layout::Layout;
use super::plan::MovePlan;
use crate::core::{History, Loads, MapHistory, Settings};

/// A sum over maps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Memory {
    pub bytes: f64,
    /// The part of that which was stated, and not measured.
    pub stated_bytes: f64,
    /// The maps that are left out, since nothing gives their size.
    pub unknown_maps: usize,
}

impl Memory {
    fn of(map: &MapHistory, settings: &Settings) -> Self {
        let measured = map.totals.memory_bytes.filter(|bytes| *bytes > 0);
        match (measured, settings.stated_size(map).memory_bytes) {
            (Some(bytes), _) => Self { bytes: bytes as f64, ..Self::default() },
            (None, Some(bytes)) => Self { bytes, stated_bytes: bytes, unknown_maps: 0 },
            (None, None) => Self { unknown_maps: 1, ..Self::default() },
        }
    }

    pub(super) fn plus(self, other: Self) -> Self {
        Self {
            bytes: self.bytes + other.bytes,
            stated_bytes: self.stated_bytes + other.stated_bytes,
            unknown_maps: self.unknown_maps + other.unknown_maps,
        }
    }

    /// `None` if no map's size is known.
    pub(super) fn if_known(self) -> Option<Self> {
        (self.bytes > 0.0).then_some(self)
    }
}

/// For each loop, and then for each new server. `places` gives each of the plan's servers' place
/// among those. A map that has no load stays where it is registered.
pub(super) fn under_plan(
    history: &History,
    loads: &Loads,
    settings: &Settings,
    layout: &Layout,
    plan: &MovePlan,
    places: &[usize],
) -> Vec<Memory> {
    let count = places.iter().map(|place| place + 1).fold(loads.loops.len(), usize::max);
    let mut sums = vec![Memory::default(); count];
    let first_loops = Vec::from_iter((0..history.servers.len()).map(|server| {
        loads.loops.iter().position(|of_loop| of_loop.server == server && of_loop.runs_maps)
    }));
    for (index, map) in history.maps.iter().enumerate() {
        let memory = Memory::of(map, settings);
        let mut add_to = |place: usize| sums[place] = sums[place].plus(memory);
        match layout.maps.binary_search(&index) {
            Ok(item) => add_to(places[plan.server_of[item]]),
            Err(_) => map.hosts.iter().filter_map(|host| first_loops[host.server]).for_each(add_to),
        }
    }
    sums
}
