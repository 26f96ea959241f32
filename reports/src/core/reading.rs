//! What a question needs of the stored days, and what it gets.

use maplens_summary::{Attendance, DayRows, Parts, Window};

use super::history::HistoryBuilder;
use super::{Crowds, History, LoadRecorder, Loads, Profiles, Scope, Settings, WorldDays};

/// Which maps and servers a question is worked out from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum View {
    /// Those that the query chose.
    Chosen,
    /// Every map, since each is judged against the others.
    AllMaps,
    /// The same without aliases: maps that share a name are still separate runtimes.
    Runtimes,
    /// Every map and server, without aliases.
    AsStored,
}

impl View {
    pub(super) fn uses_aliases(self) -> bool {
        matches!(self, Self::Chosen | Self::AllMaps)
    }
}

/// What a question reads. Reading more never changes its answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Needs {
    pub view: View,
    pub parts: Parts,
    /// Each map's `recent_cost` and `daily_peaks`.
    pub prices: bool,
    pub loads: bool,
    pub profiles: bool,
    pub crowds: bool,
    pub world_days: bool,
    /// A history of each day by itself.
    pub days: bool,
}

impl Needs {
    /// Only totals, and when each map was occupied.
    pub const TOTALS: Self = Self {
        view: View::Chosen,
        parts: Parts::NONE,
        prices: false,
        loads: false,
        profiles: false,
        crowds: false,
        world_days: false,
        days: false,
    };

    pub(super) fn and(self, other: Self) -> Self {
        Self {
            view: self.view,
            parts: self.parts.and(other.parts),
            prices: self.prices || other.prices,
            loads: self.loads || other.loads,
            profiles: self.profiles || other.profiles,
            crowds: self.crowds || other.crowds,
            world_days: self.world_days || other.world_days,
            days: self.days || other.days,
        }
    }

    pub(super) fn covers(self, other: Self) -> bool {
        self.and(other) == self
    }

    /// The parts to fetch, for the days that set prices or for the others.
    pub(super) fn parts_of(self, is_priced: bool) -> Parts {
        let quarters = self.loads || self.profiles || self.crowds || self.prices && is_priced;
        let implied = Parts { quarters, lifecycle: self.prices, loops: self.loads, ..Parts::NONE };
        self.parts.and(implied).and(if self.world_days { Attendance::PARTS } else { Parts::NONE })
    }
}

/// What was read. A part that nothing needed is empty.
pub struct Reading {
    pub needs: Needs,
    pub scope: Scope,
    pub history: History,
    pub loads: Loads,
    pub profiles: Profiles,
    pub crowds: Crowds,
    pub world_days: WorldDays,
    pub days: Vec<History>,
}

/// A [`Reading`] in the making.
pub(super) struct ReadingBuilder<'a> {
    needs: Needs,
    scope: &'a Scope,
    history: HistoryBuilder<'a>,
    loads: LoadRecorder<'a>,
    profiles: Profiles,
    crowds: Crowds,
    world_days: WorldDays,
    days: Vec<History>,
}

impl<'a> ReadingBuilder<'a> {
    /// `stored` are the days of the scope's window that the store holds, and `priced` those of
    /// them that set prices.
    pub fn new(
        needs: Needs,
        scope: &'a Scope,
        settings: &Settings,
        [stored, priced]: [Window; 2],
    ) -> Self {
        let mut history = HistoryBuilder::new(scope, scope.selection.window);
        if needs.prices {
            history.price_from(priced.from, priced == stored);
        }
        if !needs.parts.moves {
            history.leave_out_moves();
        }
        let profiles =
            if needs.profiles { Profiles::new(scope, stored) } else { Profiles::default() };
        let loads = LoadRecorder::new(scope, settings);
        Self {
            needs,
            scope,
            history,
            loads,
            profiles,
            crowds: Crowds::default(),
            world_days: WorldDays::default(),
            days: Vec::new(),
        }
    }

    pub fn add(&mut self, day: &DayRows) {
        if !self.scope.selection.window.contains(day.day) {
            return;
        }
        self.history.add(day);
        if self.needs.loads {
            self.loads.add(day);
        }
        if self.needs.profiles {
            self.profiles.add(self.scope, day);
        }
        if self.needs.crowds {
            self.crowds.add(self.scope, day);
        }
        if self.needs.world_days {
            self.world_days.add(self.scope, day);
        }
        if self.needs.days {
            self.days.push(History::of_day(self.scope, day));
        }
    }

    /// The reading, once it is given the scope that this builder has only borrowed.
    pub fn finish(self) -> impl FnOnce(Scope) -> Reading + use<> {
        let Self { needs, history, loads, profiles, crowds, world_days, days, .. } = self;
        let history = history.finish();
        let loads = loads.finish(&history);
        move |scope| Reading { needs, scope, history, loads, profiles, crowds, world_days, days }
    }
}
