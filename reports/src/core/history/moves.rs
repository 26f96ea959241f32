//! A window's anonymous moves, in the order in which a replay wants them.

use foldhash::HashMap;
use maplens_summary::{Day, Flow, Moves, Origin, Span, Timestamp};

use super::History;

/// Why some of a window has no moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MissingMoves {
    OnlyCounts,
    OldFormat { last_day: Day },
}

impl History {
    pub fn missing_moves(&self) -> Option<MissingMoves> {
        let mut runs = self.servers.iter().flat_map(|server| &server.runs);
        if runs.any(|run| run.origin == Origin::Counts) {
            return Some(MissingMoves::OnlyCounts);
        }
        let summaries = self.servers.iter().map(|server| &server.summary);
        let missing =
            summaries.filter_map(|server| server.observed.difference(&server.has_moves).extent());
        let end = missing.map(|span| span.end).max()?;
        Some(MissingMoves::OldFormat { last_day: self.calendar.day_of(end - 1) })
    }
}

/// A map's [`Flow`] in four bytes, since a month has tens of millions. A large one takes several.
#[derive(Clone, Copy, Debug)]
pub struct SmallFlow(i32);

impl SmallFlow {
    const MAP_BITS: u32 = 20;
    const ARRIVAL_BITS: u32 = 5;
    const MOST_ARRIVALS: u32 = (1 << Self::ARRIVAL_BITS) - 1;
    const MOST_CHANGE: i32 = 63;

    fn split(map: usize, flow: Flow) -> impl Iterator<Item = Self> {
        let Flow { mut arrivals, mut change, .. } = flow;
        std::iter::from_fn(move || {
            let came = arrivals.min(Self::MOST_ARRIVALS);
            let changed = change.clamp(-Self::MOST_CHANGE, Self::MOST_CHANGE);
            arrivals -= came;
            change -= changed;
            let counts = changed << Self::ARRIVAL_BITS | came as i32;
            (counts != 0).then_some(Self(counts << Self::MAP_BITS | map as i32))
        })
    }

    /// The map's place in the history, the arrivals, and the change in its players.
    #[inline]
    pub fn unpack(self) -> (usize, u32, i32) {
        let map = self.0 & ((1 << Self::MAP_BITS) - 1);
        let counts = self.0 >> Self::MAP_BITS;
        (map as usize, counts as u32 & Self::MOST_ARRIVALS, counts >> Self::ARRIVAL_BITS)
    }
}

/// The share of one day's gaps of `to` that players from `from` ended.
#[derive(Clone, Copy, Debug)]
pub struct FirstComers {
    day_start: Timestamp,
    pub from: u32,
    pub to: u32,
    /// In [`PARTS_OF_A_GAP`](maplens_summary::PARTS_OF_A_GAP).
    pub parts: u64,
}

/// Empty unless [`Parts::moves`](maplens_summary::Parts::moves) was read.
#[derive(Clone, Debug, Default)]
pub struct MoveLog {
    steps: Vec<(Timestamp, Box<[SmallFlow]>)>,
    first_comers: Vec<FirstComers>,
}

impl MoveLog {
    /// Days come in order. `rows` and `index_of` give maps by their places in the history.
    pub fn add_day<'a>(
        &mut self,
        day_start: Timestamp,
        rows: impl Iterator<Item = (usize, &'a Moves)>,
        index_of: impl Fn(&str) -> Option<usize>,
    ) {
        let mut by_time = HashMap::<Timestamp, Vec<SmallFlow>>::default();
        for (map, moves) in rows.filter(|(map, _)| *map < 1 << SmallFlow::MAP_BITS) {
            for flow in moves.flows.steps() {
                by_time.entry(flow.at).or_default().extend(SmallFlow::split(map, *flow));
            }
            for (key, &parts) in &moves.first_comers {
                if let Some(from) = index_of(key).filter(|from| *from != map) {
                    let from = from as u32;
                    let to = map as u32;
                    self.first_comers.push(FirstComers { day_start, from, to, parts });
                }
            }
        }
        let earlier = self.steps.len();
        self.steps.extend(by_time.into_iter().map(|(at, flows)| (at, Box::from(&flows[..]))));
        self.steps[earlier..].sort_unstable_by_key(|(at, _)| *at);
    }

    /// In time order.
    pub fn steps(&self) -> &[(Timestamp, Box<[SmallFlow]>)] {
        &self.steps
    }

    /// Those of the days that start in a period.
    pub fn first_comers(&self, period: Span) -> impl Iterator<Item = &FirstComers> {
        self.first_comers.iter().filter(move |comers| period.contains(comers.day_start))
    }
}
