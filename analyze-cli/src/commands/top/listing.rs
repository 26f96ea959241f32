//! The columns of the list of maps, and which rows it shows in what order.

use std::cmp::Ordering;

use maplens_reports::Globs;
use maplens_reports::core::{Align, units};
use maplens_summary::MapName;

use super::snapshot::MapRow;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum SortColumn {
    Map,
    Server,
    #[default]
    Players,
    Peak,
    P99,
    Max,
    LoadNow,
    Load,
}

impl SortColumn {
    pub(super) const ALL: [Self; 8] = {
        use SortColumn::*;
        [Map, Server, Players, Peak, P99, Max, LoadNow, Load]
    };

    pub(super) fn title(self) -> &'static str {
        ["Map", "Server", "Players", "Peak", "Tick p99", "Worst", "Load now", "Load"][self as usize]
    }

    pub(super) fn align(self) -> Align {
        if matches!(self, Self::Map | Self::Server) { Align::Left } else { Align::Right }
    }

    /// The column `steps` to the right, going round.
    pub(super) fn beside(self, steps: isize) -> Self {
        Self::ALL[(self as isize + steps).rem_euclid(Self::ALL.len() as isize) as usize]
    }

    fn figure(self, row: &MapRow) -> Option<f64> {
        match self {
            Self::Map | Self::Server => None,
            Self::Players => row.figures.players.map(f64::from),
            Self::Peak => row.peak_players.map(f64::from),
            Self::P99 => row.figures.tick_p99_ms,
            Self::Max => row.figures.tick_max_ms,
            Self::LoadNow => row.figures.load_now,
            Self::Load => row.figures.load,
        }
    }

    pub(super) fn text(self, row: &MapRow) -> Option<String> {
        match self {
            Self::Map => Some(row.map.clone()),
            Self::Server => Some(row.server.clone()),
            Self::Players | Self::Peak => self.figure(row).map(units::number),
            Self::P99 | Self::Max => self.figure(row).map(units::millis),
            Self::LoadNow | Self::Load => self.figure(row).map(units::percent),
        }
    }
}

#[derive(Debug, Default)]
pub(super) struct LiveListing {
    pub(super) sort: SortColumn,
    /// Names start from A, and figures from the largest, unless this is set.
    pub(super) is_reversed: bool,
    /// A part of a map's name, or a pattern for all of it.
    pub(super) filter: String,
}

impl LiveListing {
    /// The rows' order. On a quiet server most maps tie, and then the costly ones come first.
    pub(super) fn order(&self, a: &MapRow, b: &MapRow) -> Ordering {
        let load = |row: &MapRow| row.figures.load.unwrap_or(0.0);
        self.order_by_column(a, b).then(load(b).total_cmp(&load(a)))
    }

    /// What was not measured comes last, either way.
    fn order_by_column(&self, a: &MapRow, b: &MapRow) -> Ordering {
        let order = match (self.sort, self.sort.figure(a), self.sort.figure(b)) {
            (SortColumn::Map, ..) => MapName::key_of(&a.map).cmp(&MapName::key_of(&b.map)),
            (SortColumn::Server, ..) => a.server.cmp(&b.server),
            (_, Some(a), Some(b)) => b.total_cmp(&a),
            (_, a, b) => return a.is_none().cmp(&b.is_none()),
        };
        if self.is_reversed { order.reverse() } else { order }
    }

    /// Tells the rows that pass the filter.
    pub(super) fn matcher(&self) -> impl Fn(&MapRow) -> bool + use<> {
        let part = MapName::key_of(&self.filter);
        let pattern = Globs::new([&self.filter]);
        move |row| {
            MapName::new(&row.map)
                .is_ok_and(|name| name.key().contains(&part) || pattern.matches(&name))
        }
    }
}
