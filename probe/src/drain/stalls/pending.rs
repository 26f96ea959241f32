//! The stalls that wait for a frame.

use std::collections::{BTreeMap, VecDeque};
use std::mem;

use maplens_spool::{Stall, StallReport, StallsLeftOut};

use crate::stall::MAX_STALLS;

/// How many stalls the host can read back.
const LATEST: usize = 10;

struct EndedStall {
    end_ms: i64,
    /// A frame says that it goes on, so one must say that it ended.
    was_written: bool,
    stall: Stall,
}

#[derive(Default)]
pub(crate) struct PendingStalls {
    ended: Vec<EndedStall>,
    /// As of the present flush.
    pub(super) unended: Vec<Stall>,
    left_out: BTreeMap<Option<String>, StallsLeftOut>,
    /// The latest first.
    pub latest: VecDeque<Stall>,
    /// Until the host times a round, a frame with no stalls would prove nothing.
    pub(super) is_measured: bool,
    stall_after_ns: Option<u64>,
}

impl PendingStalls {
    pub fn new(stall_after_ns: Option<u64>) -> Self {
        Self { stall_after_ns, ..Self::default() }
    }

    pub(super) fn add_ended(&mut self, stall: Stall, end_ms: i64, was_written: bool) {
        self.latest.truncate(LATEST - 1);
        self.latest.push_front(stall.clone());
        self.ended.push(EndedStall { end_ms, was_written, stall });

        let unwritten = || self.ended.iter().enumerate().filter(|(_, ended)| !ended.was_written);
        if unwritten().count() > MAX_STALLS
            && let Some((place, _)) = unwritten().min_by_key(|(_, ended)| ended.stall.duration_ns)
        {
            let shortest = self.ended.remove(place).stall;
            self.leave_out(shortest.loop_name, 1, shortest.duration_ns);
        }
    }

    pub(super) fn leave_out(&mut self, loop_name: Option<String>, count: u64, nanos: u64) {
        let none = StallsLeftOut { loop_name: loop_name.clone(), count: 0, nanos: 0 };
        let sum = self.left_out.entry(loop_name).or_insert(none);
        sum.count += count;
        sum.nanos = sum.nanos.saturating_add(nanos);
    }

    /// A loop that has begun no round by the time of a shutdown is not hung any more.
    pub fn end_gaps(&mut self) {
        self.unended.iter_mut().for_each(|stall| stall.ended = stall.between_rounds);
    }

    /// The report of a frame that has the stalls which ended by `end_ms`.
    pub fn take_report(&mut self, end_ms: i64, ends_flush: bool) -> Option<StallReport> {
        let ended = self.ended.extract_if(.., |ended| ended.end_ms <= end_ms);
        let mut stalls = Vec::from_iter(ended.map(|ended| ended.stall));
        let mut left_out = Vec::new();
        if ends_flush {
            stalls.append(&mut self.unended);
            left_out.extend(mem::take(&mut self.left_out).into_values());
        }
        stalls.sort_by_key(|stall| stall.start_ms);
        let stall_after_ns = self.stall_after_ns;
        self.is_measured.then_some(StallReport { stall_after_ns, stalls, left_out })
    }
}
