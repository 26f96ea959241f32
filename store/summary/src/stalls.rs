//! The rounds that took too long: the longest of them one by one, and all of them counted.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use maplens_spool::HUNG_AFTER_NS;
use serde::{Deserialize, Serialize};

use crate::{HOUR_MS, LoopName, MapName, Merge, Quarter, Quarters, Span, Timestamp, add_fields};

/// A server that stalls more often than this is simply overloaded, and each stall tells the same.
pub const MOST_STALLS_AN_HOUR: usize = 100;
const MOST_CAUSES: usize = 8;

/// A part of a stall that the host named.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct StallCause {
    /// For an instance, its template.
    pub map: Option<MapName>,
    pub phase: Option<Arc<str>>,
    pub activity: Option<Arc<str>>,
    pub nanos: u64,
}

/// What a loop's thread did with a stall's time. A part is `None` where it was not measured.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ThreadTime {
    pub cpu_ns: Option<u64>,
    /// It was ready to run, and the machine ran something else.
    pub waiting_for_cpu_ns: Option<u64>,
    /// It waited for a query, a lock or the disk.
    pub blocked_ns: Option<u64>,
    /// The garbage collector paused it.
    pub gc_ns: Option<u64>,
}

/// One round that took too long. Within a server, its loop and its start identify it.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Stall {
    pub loop_name: LoopName,
    pub start: Timestamp,
    /// False if it was still going on when it was last reported. Of two reports of one stall the
    /// greater is the later, because this field and the next come before the others.
    pub ended: bool,
    pub duration_ns: u64,
    /// The loop began no round at all in this time.
    pub between_rounds: bool,
    pub players: Option<u32>,
    pub thread: ThreadTime,
    /// The largest first.
    pub causes: Vec<StallCause>,
    /// The sum of all its causes, even of those too small to be kept.
    pub named_ns: u64,
}

impl Stall {
    /// Adds up the parts that have the same names, and keeps the largest.
    pub fn with_causes(mut self, parts: impl IntoIterator<Item = StallCause>) -> Self {
        let mut sums = BTreeMap::<StallCause, u64>::new();
        for part in parts.into_iter().filter(|part| part.nanos > 0) {
            let nanos = part.nanos;
            sums.entry(StallCause { nanos: 0, ..part }).or_default().merge(&nanos);
        }
        let named_ns = sums.values().copied().fold(0, u64::saturating_add);
        self.named_ns = named_ns.min(self.duration_ns);
        self.causes = sums
            .into_iter()
            .map(|(names, nanos)| StallCause { nanos: nanos.min(self.duration_ns), ..names })
            .collect();
        self.causes.sort_by_key(|cause| Reverse(cause.nanos));
        self.causes.truncate(MOST_CAUSES);
        self
    }

    /// From its start to its end, or to its last report.
    pub fn span(&self) -> Span {
        Span::new(self.start, self.start + (self.duration_ns / 1_000_000).cast_signed())
    }

    /// Whether it went on for a long time, and no end was reported.
    pub fn is_hung(&self) -> bool {
        !self.ended && self.duration_ns >= HUNG_AFTER_NS
    }

    /// Whether two reports are of one stall.
    pub fn is_same_round(&self, other: &Self) -> bool {
        self.start == other.start && self.loop_name == other.loop_name
    }
}

/// The stalls that ended in some time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct StallCount {
    pub count: u64,
    pub total_ns: u64,
}

impl Merge for StallCount {
    fn merge(&mut self, other: &Self) {
        add_fields!(self, other: count, total_ns);
    }
}

/// One server's stalls.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stalls {
    /// By the hour in which they began, the longest first.
    kept: BTreeMap<i64, Vec<Stall>>,
    /// Every stall that ended, kept or not, under the quarter hour in which it did. A loop has an
    /// entry for each quarter hour in which a stall would have been seen, so that none is not
    /// confused with unknown.
    ended: BTreeMap<LoopName, Quarters<StallCount>>,
}

impl Stalls {
    /// Says that a loop's stalls were looked for in a quarter hour, and counts some that ended.
    pub fn count(&mut self, loop_name: &LoopName, quarter: Quarter, ended: StallCount) {
        self.ended.entry(loop_name.clone()).or_default().at(quarter).merge(&ended);
    }

    /// Takes in a report of a stall. Only the last report of one may say that it has ended.
    pub fn add(&mut self, stall: Stall) {
        let ended = StallCount { count: 1, total_ns: stall.duration_ns };
        let counted = if stall.ended { ended } else { StallCount::default() };
        self.count(&stall.loop_name, stall.span().end.quarter(), counted);
        self.keep(stall);
    }

    /// The stalls that are known one by one.
    pub fn kept(&self) -> impl Iterator<Item = &Stall> {
        self.kept.values().flatten()
    }

    /// Those of them that were going on at some time in a span.
    pub fn during(&self, span: Span) -> impl Iterator<Item = &Stall> {
        let begun = self.kept.range(..=span.end.0.div_euclid(HOUR_MS));
        // Of an earlier hour, only the longest can reach into the span.
        let stalls = begun.flat_map(move |(hour, stalls)| {
            let gap_ms = span.start - Timestamp((hour + 1) * HOUR_MS);
            stalls.iter().take_while(move |stall| stall.span().len_ms() >= gap_ms)
        });
        stalls.filter(move |stall| stall.start < span.end && stall.span().end >= span.start)
    }

    /// Each loop's counts, for the quarter hours in which its stalls were looked for.
    pub fn counts(&self) -> &BTreeMap<LoopName, Quarters<StallCount>> {
        &self.ended
    }

    fn keep(&mut self, mut stall: Stall) {
        let hour = self.kept.entry(stall.start.0.div_euclid(HOUR_MS)).or_default();
        if let Some(place) = hour.iter().position(|held| held.is_same_round(&stall)) {
            stall = stall.max(hour.remove(place));
        }
        let place = hour.partition_point(|held| {
            (Reverse(held.duration_ns), held) < (Reverse(stall.duration_ns), &stall)
        });
        hour.insert(place, stall);
        hour.truncate(MOST_STALLS_AN_HOUR);
    }
}

impl Merge for Stalls {
    fn merge(&mut self, other: &Self) {
        other.kept().for_each(|stall| self.keep(stall.clone()));
        Merge::merge(&mut self.ended, &other.ended);
    }
}
