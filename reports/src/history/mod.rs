//! A window of one world, merged across days, servers and aliases.

mod builder;
mod cost;
mod scope;

use std::sync::Arc;

pub use builder::HistoryBuilder;
pub use cost::{CostSplit, CostSums};
use maplens_summary::{
    Calendar, Intervals, Lifecycle, MapDay, MapFacts, MapName, MapQuarter, Origin, Quarters,
    ServerDay, Span, Totals, Window,
};
pub use scope::{Scope, Selection};

use crate::Policy;

/// What every question is asked of.
#[derive(Clone, Debug)]
pub struct History {
    /// How days are cut.
    pub calendar: Calendar,
    /// The days that it covers.
    pub window: Window,
    /// When any server knew who was where.
    pub observed: Intervals,
    /// The servers that reported in the window, by name.
    pub servers: Vec<ServerHistory>,
    /// Every map that the world has heard of, observed in the window or not, by name.
    pub maps: Vec<MapHistory>,
}

impl History {
    /// The window, from midnight to midnight.
    pub fn span(&self) -> Span {
        self.calendar.span_of_window(self.window)
    }

    /// A map's place in [`maps`](Self::maps), by its key.
    pub fn index_of(&self, key: &str) -> Option<usize> {
        self.maps.binary_search_by(|map| map.name.key().cmp(key)).ok()
    }
}

/// A server's window.
#[derive(Clone, Debug, Default)]
pub struct ServerHistory {
    /// Its name.
    pub name: Arc<str>,
    /// Its days, merged.
    pub summary: ServerDay,
    /// Its runs, in order of their start.
    pub runs: Vec<RunHistory>,
    /// Its maps' totals, merged: tells which figures it measures at all.
    pub map_totals: Totals,
}

/// One life of a server's process, within the window.
#[derive(Clone, Debug)]
pub struct RunHistory {
    /// How its figures came.
    pub origin: Origin,
    /// When it was reporting.
    pub running: Intervals,
}

/// A map's window.
#[derive(Clone, Debug)]
pub struct MapHistory {
    /// As first spelled.
    pub name: MapName,
    /// Its lasting traits.
    pub facts: MapFacts,
    /// The catalog, a host, a boss event or the `boss_maps` setting says that it has a boss.
    pub has_boss: bool,
    /// The policy that the operator has fixed for it.
    pub pin: Option<Policy>,
    /// When it was known who was on it.
    pub observed: Arc<Intervals>,
    /// Its days, merged. Quarter hours and the lifecycle are left out: they are in `hosts`.
    /// Transitions are under the keys of this history's maps.
    pub summary: MapDay,
    /// Cost against players. Needs quarter hours and the lifecycle to have been read.
    pub cost: CostSums,
    /// The servers that registered it, in the order of [`History::servers`].
    pub hosts: Vec<Hosting>,
}

impl MapHistory {
    /// Whether a catalog dropped it before the window, and no server has named it since.
    pub fn is_retired(&self, window: Window) -> bool {
        self.hosts.is_empty() && self.facts.retired_on.is_some_and(|day| day <= window.from)
    }

    /// When anyone was on it on one of its hosts.
    pub fn occupied_on<'a>(&'a self, host: &'a Hosting) -> &'a Intervals {
        // A year's timelines are most of a history's size, so the usual map keeps only one.
        if self.hosts.len() == 1 { &self.summary.occupied } else { &host.occupied }
    }

    /// The time between polls, if any of its presence was polled.
    pub fn poll_interval_ms(&self, history: &History) -> Option<i64> {
        self.hosts
            .iter()
            .filter_map(|host| history.servers[host.server].summary.poll_interval_ms)
            .max()
    }
}

/// A map on one server.
#[derive(Clone, Debug, Default)]
pub struct Hosting {
    /// The server's place in [`History::servers`].
    pub server: usize,
    /// When a run of that server that names the map was reporting.
    pub running: Arc<Intervals>,
    /// The map's figures there.
    pub totals: Totals,
    /// Left empty where it has no other host; see [`MapHistory::occupied_on`].
    occupied: Intervals,
    /// Empty unless [`Selection::keep_quarters`] asked for them.
    pub quarters: Quarters<MapQuarter>,
    /// As the host reported it. Before a run's first report, the map's state is not known.
    pub lifecycle: Lifecycle,
}
