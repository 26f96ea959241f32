//! What every time-out would make of one map's gaps, from a single pass over them.

use maplens_policy::NEVER;
use maplens_summary::Span;

use crate::advice::replaying::gaps;
use crate::core::{BUSY_OCCUPANCY, MapHistory};

/// The outcome of one time-out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct TimeoutPoint {
    /// Gaps that outlast it and end in an entry. For an eviction time-out, these are respawns.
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

/// The gaps whose length is over one rung and at most the next.
#[derive(Clone, Copy, Debug, Default)]
struct Bin {
    up_to_ms: i64,
    gaps: u32,
    returns: u32,
    total_ms: i64,
}

#[derive(Clone, Debug)]
pub(crate) struct Curve {
    /// Rising. Empty bins are left out, since most maps of a large world have hardly any gaps.
    bins: Box<[Bin]>,
    /// The gaps that end in an entry.
    pub returns: u64,
    /// The observed stretches in which anyone came.
    pub first_loads: u64,
    pub occupied_ms: i64,
    pub empty_ms: i64,
}

impl Curve {
    /// `rungs` are the time-outs to measure, rising.
    pub fn measure(map: &MapHistory, period: Span, rungs: &[i64]) -> Self {
        let mut bins = vec![Bin::default(); rungs.len() + 1];
        for gap in gaps(map, period) {
            let rung = rungs.partition_point(|rung| *rung < gap.ms);
            let bin = &mut bins[rung];
            bin.up_to_ms = rungs.get(rung).copied().unwrap_or(NEVER);
            bin.gaps += 1;
            bin.returns += u32::from(gap.ends_in_entry);
            bin.total_ms += gap.ms;
        }
        let stretches = map.observed.within(period).map(|stretch| map.occupied.ms_within(stretch));
        let (occupied_ms, first_loads) =
            stretches.fold((0, 0), |(ms, visited), own| (ms + own, visited + u64::from(own > 0)));
        Self {
            returns: bins.iter().map(|bin| u64::from(bin.returns)).sum(),
            bins: bins.iter().filter(|bin| bin.gaps > 0).copied().collect(),
            first_loads,
            occupied_ms,
            empty_ms: map.observed.ms_within(period) - occupied_ms,
        }
    }

    /// The outcome of one of the measured time-outs; [`NEVER`] is always loaded.
    pub fn at(&self, timeout_ms: i64) -> TimeoutPoint {
        match timeout_ms {
            NEVER => TimeoutPoint { cold_loads: 0, idle_ms: self.empty_ms },
            _ => self.of_gaps(timeout_ms),
        }
    }

    fn of_gaps(&self, timeout_ms: i64) -> TimeoutPoint {
        self.bins.iter().fold(TimeoutPoint::default(), |sum, bin| {
            match bin.up_to_ms <= timeout_ms {
                true => TimeoutPoint { idle_ms: sum.idle_ms + bin.total_ms, ..sum },
                false => TimeoutPoint {
                    cold_loads: sum.cold_loads + u64::from(bin.returns),
                    idle_ms: sum.idle_ms + i64::from(bin.gaps) * timeout_ms,
                },
            }
        })
    }

    /// One for each of the measured rungs, and a last for all longer ages.
    pub fn bands(&self, rungs: &[i64]) -> impl Iterator<Item = Band> {
        let start = TimeoutPoint { cold_loads: self.returns, idle_ms: 0 };
        rungs.iter().chain(&[NEVER]).scan(start, |last, &up_to_ms| {
            let point = self.of_gaps(up_to_ms);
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

    pub fn is_busy(&self) -> bool {
        self.occupancy() >= BUSY_OCCUPANCY
    }
}
