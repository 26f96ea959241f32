//! One map's cold loads and idle time under every time-out, from a single pass over its gaps.

use std::sync::Arc;

use maplens_summary::Span;

use super::{Replay, gaps};
use crate::model::MapHistory;
use crate::questions::advice::timeouts::{NEVER, Timeouts};

/// The outcome of one time-out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Point {
    /// Gaps that outlast it and end in an entry.
    pub cold_loads: u64,
    pub idle_ms: i64,
}

/// The ages of a gap between one rung and the next.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Band {
    pub up_to_ms: i64,
    /// The gaps that ended in an entry at such an age.
    pub returns: f64,
    /// The time that gaps spent at such an age.
    pub waited_ms: f64,
}

#[derive(Clone, Debug)]
pub(crate) struct Curve {
    rungs: Arc<[i64]>,
    points: Vec<Point>,
    /// The gaps that end in an entry.
    pub returns: u64,
    gap_ms: i64,
    pub occupied_ms: i64,
    pub empty_ms: i64,
}

impl Curve {
    /// `rungs` are the time-outs to measure, rising.
    pub fn measure(map: &MapHistory, period: Span, rungs: &Arc<[i64]>) -> Self {
        #[derive(Clone, Copy, Default)]
        struct Bin {
            gaps: i64,
            returns: u64,
            total_ms: i64,
        }
        let (mut bins, mut longer) = (vec![Bin::default(); rungs.len() + 1], Bin::default());
        for gap in gaps(map, period) {
            for bin in [&mut bins[rungs.partition_point(|rung| *rung < gap.ms)], &mut longer] {
                bin.gaps += 1;
                bin.returns += u64::from(gap.ends_in_entry);
                bin.total_ms += gap.ms;
            }
        }
        let (returns, mut shorter_ms) = (longer.returns, 0);
        let points = rungs.iter().zip(bins).map(|(rung, bin)| {
            longer.gaps -= bin.gaps;
            longer.returns -= bin.returns;
            shorter_ms += bin.total_ms;
            Point { cold_loads: longer.returns, idle_ms: shorter_ms + longer.gaps * rung }
        });
        let points = points.collect();
        let Replay { occupied_ms, idle_ms: empty_ms, .. } =
            Replay::of(map, period, Timeouts::ALWAYS_LOADED, |_| {});
        Self {
            rungs: rungs.clone(),
            points,
            returns,
            gap_ms: longer.total_ms,
            occupied_ms,
            empty_ms,
        }
    }

    /// The outcome of one of the measured time-outs; [`NEVER`] is always loaded.
    pub fn at(&self, timeout_ms: i64) -> Point {
        let rung = self.rungs.binary_search(&timeout_ms);
        debug_assert!(rung.is_ok() || timeout_ms == NEVER, "{timeout_ms} ms was not measured");
        rung.map_or(Point { cold_loads: 0, idle_ms: self.empty_ms }, |rung| self.points[rung])
    }

    /// One for each rung, and a last for all longer ages.
    pub fn bands(&self) -> impl Iterator<Item = Band> {
        let rungs = self.rungs.iter().copied().zip(self.points.iter().copied());
        let rungs = rungs.chain([(NEVER, Point { cold_loads: 0, idle_ms: self.gap_ms })]);
        rungs.scan(Point { cold_loads: self.returns, idle_ms: 0 }, |last, (up_to_ms, point)| {
            let shorter = std::mem::replace(last, point);
            let returns = (shorter.cold_loads - point.cold_loads) as f64;
            Some(Band { up_to_ms, returns, waited_ms: (point.idle_ms - shorter.idle_ms) as f64 })
        })
    }

    pub fn observed_ms(&self) -> i64 {
        self.occupied_ms + self.empty_ms
    }

    /// The share of its observed time in which anyone was there.
    pub fn occupancy(&self) -> f64 {
        self.occupied_ms as f64 / self.observed_ms().max(1) as f64
    }
}
