//! Goes through one server's stored days in time order, as its keeper would have lived them.

use std::collections::{BTreeMap, BTreeSet};
use std::iter::once;
use std::sync::Arc;

use maplens_summary::{DAY_MS, Intervals, Merge, Span, Timestamp};

use crate::advice::hosts::main_server;
use crate::core::{History, MapHistory};

/// What happens to a map. Each observed stretch is as a run of its server.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReplayEvent {
    Start,
    Occupy,
    Vacate,
    Stop,
}

#[inline]
pub fn events(map: &MapHistory, period: Span) -> impl Iterator<Item = (Timestamp, ReplayEvent)> {
    map.observed.within(period).flat_map(move |stretch| {
        let stays = map.occupied.within(stretch);
        let stays = stays
            .flat_map(|stay| [(stay.start, ReplayEvent::Occupy), (stay.end, ReplayEvent::Vacate)]);
        once((stretch.start, ReplayEvent::Start))
            .chain(stays)
            .chain([(stretch.end, ReplayEvent::Stop)])
    })
}

/// Is told of a server's days. Maps are named by their places in [`ReplayedServer::maps`].
pub trait Follower {
    /// An observed stretch begins, and nothing is remembered of the last.
    fn begin(&mut self, at: Timestamp);
    fn event(&mut self, at: Timestamp, map: usize, event: ReplayEvent);
    /// Visits that began, and the change in the number of players.
    fn count(&mut self, map: usize, arrivals: u32, change: i32);
    /// Comes after the events of its instant.
    fn sweep(&mut self, at: Timestamp);
}

/// The maps that one keeper would decide for. It sees no player on any other.
pub struct ReplayedServer<'a> {
    /// Among the history's servers.
    pub place: Option<usize>,
    /// Each with its place among the maps replayed.
    pub maps: Vec<(usize, &'a MapHistory)>,
    pub history: &'a History,
    polls: Option<&'a BTreeSet<Timestamp>>,
}

impl<'a> ReplayedServer<'a> {
    pub fn all(history: &'a History, maps: &[&'a MapHistory]) -> Vec<Self> {
        let mut servers = BTreeMap::<Option<usize>, Vec<_>>::new();
        for (place, map) in maps.iter().enumerate() {
            servers.entry(main_server(history, map)).or_default().push((place, *map));
        }
        let servers = servers.into_iter().map(|(place, maps)| {
            let polls = place.map(|place| &history.servers[place].summary.polls);
            Self { place, maps, history, polls }
        });
        servers.collect()
    }

    /// The place in [`maps`](Self::maps) of each of the history's maps.
    pub fn places(&self) -> Vec<Option<u32>> {
        let mut places = vec![None; self.history.maps.len()];
        for (place, (_, map)) in (0..).zip(&self.maps) {
            self.history.index_of(map.name.key()).inspect(|index| places[*index] = Some(place));
        }
        places
    }

    /// Sweeps fall on the polls or, where there are none, on multiples of `sweep_ms`. Without that
    /// there are no sweeps, and players are not counted.
    pub fn walk(&self, period: Span, sweep_ms: Option<i64>, follower: &mut impl Follower) {
        let mut observed = Intervals::default();
        for same in self.maps.chunk_by(|a, b| Arc::ptr_eq(&a.1.observed, &b.1.observed)) {
            observed.merge(&same[0].1.observed);
        }
        let steps = if sweep_ms.is_some() { self.history.moves.steps() } else { &[] };
        let mut steps = steps.iter().peekable();
        let places = self.places();
        let mut players = vec![0; self.maps.len()];
        let mut is_observed = vec![false; self.maps.len()];
        for stretch in observed.within(period) {
            follower.begin(stretch.start);
            let mut events = self.events(stretch).peekable();
            let mut sweeps = self.sweeps(stretch, sweep_ms);
            let mut counted_to = stretch.start - 1;
            loop {
                while let Some((_, flows)) = steps.next_if(|(at, _)| *at <= counted_to) {
                    for (map, arrivals, change) in flows.iter().map(|flow| flow.unpack()) {
                        let Some(map) = places[map].map(|place| place as usize) else { continue };
                        players[map] += change;
                        if is_observed[map] {
                            follower.count(map, arrivals, change);
                        }
                    }
                }
                if counted_to >= stretch.start {
                    follower.sweep(counted_to);
                }
                let sweep = sweeps.next();
                let until = sweep.unwrap_or(stretch.end);
                while let Some((at, map, event)) = events.next_if(|(at, ..)| *at <= until) {
                    let map = map as usize;
                    follower.event(at, map, event);
                    is_observed[map] = event != ReplayEvent::Stop;
                    if event == ReplayEvent::Start {
                        follower.count(map, 0, players[map]);
                    }
                }
                let Some(sweep) = sweep else { break };
                counted_to = sweep;
            }
        }
    }

    /// Sorted a day at a time, so that a year's are never held at once.
    fn events(&self, stretch: Span) -> impl Iterator<Item = (Timestamp, u32, ReplayEvent)> {
        let mut maps =
            Vec::from_iter(self.maps.iter().map(|(_, map)| events(map, stretch).peekable()));
        (0..=stretch.len_ms() / DAY_MS).flat_map(move |day| {
            let end = stretch.start + (day + 1) * DAY_MS;
            let mut sorted = Vec::new();
            for (map, timeline) in (0..).zip(&mut maps) {
                while let Some((at, event)) = timeline.next_if(|(at, _)| *at < end) {
                    sorted.push((at, map, event));
                }
            }
            sorted.sort_unstable_by_key(|&(at, map, event)| (at, map, event as u8));
            sorted
        })
    }

    fn sweeps(
        &self,
        stretch: Span,
        sweep_ms: Option<i64>,
    ) -> Box<dyn Iterator<Item = Timestamp> + '_> {
        let Some(sweep_ms) = sweep_ms else { return Box::new(std::iter::empty()) };
        let polls =
            self.polls.into_iter().flat_map(move |all| all.range(stretch.start..stretch.end));
        let mut polls = polls.copied().peekable();
        if polls.peek().is_some() {
            return Box::new(polls);
        }
        let times = (stretch.start.round_up(sweep_ms).0..stretch.end.0).step_by(sweep_ms as usize);
        Box::new(times.map(Timestamp))
    }
}
