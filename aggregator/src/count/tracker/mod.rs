//! The state of one server's run, moved on by facts in time order.

mod online;
mod presence;
mod runtime;

use foldhash::{HashMap, HashSet};
use maplens_summary::{Span, Timestamp};

use super::DaySummaryBuilder;
use super::map_state::MapState;
use crate::{Action, MapIndex, Row};

/// A map, or one instance of a template.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Place {
    pub(crate) map: MapIndex,
    pub(crate) instance: Option<u64>,
}

impl Place {
    pub(super) fn row(self, time: Timestamp, action: Action) -> Row {
        Row { time, map: Some(self.map), instance: self.instance, action }
    }
}

/// What a server knows during a stretch of time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Knowledge {
    /// Who is where: the time is observed.
    #[default]
    Presence,
    /// Only that it is running.
    RunningOnly,
}

/// Where a player last entered.
#[derive(Clone, Copy, Debug)]
struct TrackedStay {
    place: Place,
    /// The player has been counted among the map's players up to here.
    since: Timestamp,
    idle: bool,
    left: Option<Timestamp>,
}

/// A visit. It is counted when its instant is over, so that the order within one does not matter.
#[derive(Clone, Copy, Debug)]
struct Arrival {
    player: u64,
    map: MapIndex,
    from: Option<MapIndex>,
}

/// The presence state machine.
///
/// Time counts only between [`begin`](Self::begin) and [`end`](Self::end). Cutting a stretch in
/// two changes no result, which is why batching cannot.
#[derive(Debug, Default)]
pub(crate) struct Tracker {
    now: Timestamp,
    stretch_start: Timestamp,
    knowledge: Knowledge,
    maps: HashMap<MapIndex, MapState>,
    stays: HashMap<u64, TrackedStay>,
    ignored: HashSet<u64>,
    /// Players who count, on all maps.
    online: u32,
    arrivals: Vec<Arrival>,
    lifecycle_events_now: u32,
}

impl Tracker {
    /// The time of the latest fact.
    pub(super) fn now(&self) -> Timestamp {
        self.now
    }

    /// Starts counting time.
    pub(super) fn begin(&mut self, time: Timestamp, knowledge: Knowledge) {
        self.now = time;
        self.stretch_start = time;
        self.knowledge = knowledge;
    }

    /// Moves on to the time of the next fact.
    pub(super) fn advance(&mut self, time: Timestamp, summaries: &mut DaySummaryBuilder) {
        if time > self.now {
            self.count_arrivals(summaries);
            self.count_online(time, summaries);
            self.now = time;
            self.lifecycle_events_now = 0;
        }
    }

    /// Counts all time up to now. Facts of this same instant may still follow.
    pub(super) fn settle(&mut self, summaries: &mut DaySummaryBuilder) {
        let stretch = Span::new(self.stretch_start, self.now);
        self.stretch_start = self.now;
        self.maps.retain(|map, state| {
            let uncounted = Span::new(state.since, self.now).overlap(stretch);
            state.count(*map, uncounted, self.knowledge, summaries);
            !state.is_blank()
        });
        self.settle_stays(stretch, summaries);
        let knows_moves = summaries.knows_moves();
        for (_, part) in summaries.kept(stretch).by_quarter() {
            let Some(day) = summaries.server(part.start) else { continue };
            day.running.insert(part);
            if self.knowledge == Knowledge::Presence {
                day.observed.insert(part);
                if knows_moves {
                    day.has_moves.insert(part);
                }
            }
        }
    }

    /// Stops counting time. The state is kept.
    pub(super) fn end(&mut self, time: Timestamp, summaries: &mut DaySummaryBuilder) {
        self.advance(time, summaries);
        self.count_arrivals(summaries);
        self.settle(summaries);
    }

    /// A map's state, counted up to now so that it may be changed.
    fn settled(&mut self, map: MapIndex, summaries: &mut DaySummaryBuilder) -> &mut MapState {
        let state = self.maps.entry(map).or_default();
        let uncounted = Span::new(state.since.max(self.stretch_start), self.now);
        state.count(map, uncounted, self.knowledge, summaries);
        if state.since < self.now {
            state.was_empty = state.occupants() == 0;
        }
        state.since = self.now;
        state
    }

    /// Rows that bring a new tracker to this one's state, in time order.
    pub(super) fn state_as_rows(&self) -> Vec<Row> {
        let mut rows = self.presence_as_rows();
        rows.extend(self.runtimes_as_rows());
        rows.sort_by_key(|row| row.time);
        rows
    }
}
