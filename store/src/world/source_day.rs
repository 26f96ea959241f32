//! The rows that are written together: one server's day, from one origin.

use std::collections::BTreeMap;
use std::sync::Arc;

use maplens_summary::{Day, MapDay, MapDayKey, Merge, Origin, ServerDay, ServerDayKey, absorb};

use crate::value::{Value, values};

/// The condition whose parameters [`SourceDay::parameters`] gives.
pub(super) const ONE_SOURCE_DAY: &str = "world = ? AND day = ? AND server = ? AND origin = ?";

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct SourceDay {
    pub day: Day,
    pub server: Arc<str>,
    pub origin: Origin,
}

impl SourceDay {
    pub(super) fn parameters<'a>(&'a self, world: &'a str) -> [Value<'a>; 4] {
        values![world, self.day, &*self.server, self.origin.as_str()]
    }
}

/// Days of servers and of maps.
#[derive(Debug, Default)]
pub(super) struct Summaries {
    pub(super) servers: BTreeMap<ServerDayKey, ServerDay>,
    pub(super) maps: BTreeMap<MapDayKey, Box<MapDay>>,
}

impl Summaries {
    pub(super) fn absorb(&mut self, other: Self) {
        absorb(&mut self.servers, other.servers);
        absorb(&mut self.maps, other.maps);
    }

    pub(super) fn by_source_day(self) -> BTreeMap<SourceDay, Self> {
        let mut days = BTreeMap::<SourceDay, Self>::new();
        for (key, summary) in self.servers {
            let server = key.run.server.clone();
            let source = SourceDay { day: key.day, server, origin: key.run.origin };
            days.entry(source).or_default().servers.insert(key, summary);
        }
        for (key, summary) in self.maps {
            let source = SourceDay { day: key.day, server: key.server.clone(), origin: key.origin };
            days.entry(source).or_default().maps.insert(key, summary);
        }
        days
    }

    /// The time in which any of the servers was reporting.
    pub(super) fn running_ms(&self) -> i64 {
        let mut running = maplens_summary::Intervals::default();
        self.servers.values().for_each(|day| running.merge(&day.running));
        running.total_ms()
    }
}
