//! What a better source has counted already, and the one being counted must therefore leave out.

use foldhash::{HashMap, HashSet};
use maplens_spool::Measure;
use maplens_summary::{Intervals, Merge, Timestamp};

use crate::{Action, MapIndex, Row};

/// A kind of thing that a source may or may not report.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum SeenFigure {
    Presence,
    /// A map's ticks and work, or without a map the server's rounds.
    Cost,
    Kills,
    NpcUses,
    Traffic,
    Lifecycle,
}

#[derive(Debug, Default)]
pub(crate) struct SeenBetter {
    times: HashMap<(SeenFigure, Option<MapIndex>), Intervals>,
    /// A source's time ends with its last row, which leaves out that row's own instant.
    last_arrivals: HashSet<(MapIndex, Timestamp)>,
}

impl SeenBetter {
    pub(crate) fn add(&mut self, figure: SeenFigure, map: Option<MapIndex>, time: &Intervals) {
        self.times.entry((figure, map)).or_default().merge(time);
    }

    pub(crate) fn add_last_arrival(&mut self, map: MapIndex, time: Timestamp) {
        self.last_arrivals.insert((map, time));
    }

    /// When anything at all was seen better.
    pub(crate) fn all_time(&self) -> Intervals {
        let mut all = Intervals::default();
        self.times.values().for_each(|time| all.merge(time));
        all
    }

    pub(super) fn presence_on(&self, map: MapIndex) -> Option<&Intervals> {
        self.times.get(&(SeenFigure::Presence, Some(map)))
    }

    pub(super) fn has(&self, figure: SeenFigure, map: Option<MapIndex>, time: Timestamp) -> bool {
        self.times.get(&(figure, map)).is_some_and(|seen| seen.contains(time))
    }

    pub(super) fn has_arrival(&self, map: MapIndex, time: Timestamp) -> bool {
        self.has(SeenFigure::Presence, Some(map), time) || self.last_arrivals.contains(&(map, time))
    }

    /// Whether a log's row only adds to a sum that has been counted.
    pub(super) fn has_amount_of(&self, row: &Row) -> bool {
        use Measure::{BytesIn, BytesOut, CpuNs, PacketsIn, PacketsOut, WorkNs};
        let figure = match row.action.parts().0 {
            Action::Tick { .. } | Action::Measure(WorkNs | CpuNs, _) => SeenFigure::Cost,
            Action::Measure(Measure::MobKills, _) => SeenFigure::Kills,
            Action::Measure(Measure::NpcInteractions, _) => SeenFigure::NpcUses,
            Action::Measure(PacketsIn | PacketsOut | BytesIn | BytesOut, _) => SeenFigure::Traffic,
            _ => return false,
        };
        self.has(figure, row.map, row.time)
    }
}
