//! What the drain saw each time it looked at the loops, and what that says of one round.

use std::collections::BTreeMap;
use std::ops::Range;

use super::thread_times::ThreadTimes;
use crate::activity::Doing;
use crate::cost::LoopNumber;
use crate::threads::ThreadId;

/// The later half of these is always whole, which is some twenty seconds.
const MAX_LOOKS: usize = 1024;

/// Nanoseconds since the probe started.
pub(super) type Instant = i64;
/// A loop, and the index of one of its lanes.
pub(super) type LaneId = (LoopNumber, usize);
/// Nested activities, outermost first.
pub(super) type Path = Vec<Doing>;

#[derive(Default)]
pub(super) struct Look {
    pub at: Instant,
    /// How long the drain's own thread has been kept from running, in all. Most likely the whole
    /// process was stopped: by a signal, a container's quota or the machine's host.
    pub stopped_ns: u64,
    pub threads: Vec<(ThreadId, ThreadTimes)>,
    /// The lanes that were in an activity.
    pub doing: Vec<(LaneId, Path)>,
}

impl Look {
    fn times_of(&self, thread: ThreadId) -> Option<ThreadTimes> {
        self.threads.iter().find(|(found, _)| *found == thread).map(|&(_, times)| times)
    }

    fn paths_in<'a>(&'a self, lanes: &'a [LaneId]) -> impl Iterator<Item = &'a Path> {
        self.doing.iter().filter(|(lane, _)| lanes.contains(lane)).map(|(_, path)| path)
    }
}

/// What the looks say of a round.
#[derive(Debug, Default)]
pub(super) struct Seen {
    /// `None` unless its thread was followed through most of it.
    pub times: Option<ThreadTimes>,
    pub stopped_ns: u64,
    /// The time that each path was the innermost for, less the time that its thread was kept waiting.
    pub paths: BTreeMap<Path, u64>,
}

pub(super) struct Looks(Vec<Look>);

impl Looks {
    /// Nothing was going on when the probe started.
    pub fn new() -> Self {
        let mut looks = Vec::with_capacity(MAX_LOOKS);
        looks.push(Look::default());
        Self(looks)
    }

    pub fn add(&mut self, look: Look) {
        // A look's figures are running totals, so leaving one out only blurs that time.
        if self.0.len() == MAX_LOOKS {
            let mut places = 0..;
            self.0.retain(|_| {
                places.next().is_some_and(|place| place % 2 == 0 || place >= MAX_LOOKS / 2)
            });
        }
        self.0.push(look);
    }

    /// The time between two looks goes to what the later one saw, or at the round's end the earlier.
    pub fn review(
        &self,
        round: Range<Instant>,
        thread: Option<ThreadId>,
        lanes: &[LaneId],
    ) -> Seen {
        let mut seen = Seen::default();
        let mut times = ThreadTimes::default();
        let mut followed_ns = 0;
        for [earlier, later] in self.0.array_windows() {
            let until = later.at.min(round.end);
            let Ok(overlap_ns @ 1..) = u64::try_from(until - earlier.at.max(round.start)) else {
                continue;
            };
            let both =
                thread.and_then(|thread| earlier.times_of(thread).zip(later.times_of(thread)));
            let mut cpu_ns = 0;
            let mut waiting_ns = 0;
            if let Some((before, after)) = both {
                // Outside the round the thread is taken to have slept, as far as the totals allow.
                cpu_ns = after.cpu_ns.saturating_sub(before.cpu_ns);
                if overlap_ns < later.at.abs_diff(earlier.at) {
                    cpu_ns = cpu_ns.min(overlap_ns);
                }
                // A wait shows only when it ends, so it may reach back over earlier looks.
                let so_far_ns = until.abs_diff(round.start);
                waiting_ns = after.waiting_ns.saturating_sub(before.waiting_ns).min(so_far_ns);
                times.cpu_ns += cpu_ns;
                times.waiting_ns += waiting_ns;
                followed_ns += overlap_ns;
            }
            let unexplained_ns = overlap_ns.saturating_sub(cpu_ns + waiting_ns);
            let stopped_ns = (later.stopped_ns - earlier.stopped_ns).min(unexplained_ns);
            seen.stopped_ns += stopped_ns;

            let kept_waiting_ns = waiting_ns + stopped_ns;
            let mut inside = [later, earlier]
                .into_iter()
                .filter(|look| (round.start..=round.end).contains(&look.at));
            for path in inside.next().into_iter().flat_map(|look| look.paths_in(lanes)) {
                *seen.paths.entry(path.clone()).or_default() +=
                    overlap_ns.saturating_sub(kept_waiting_ns);
            }
            // A thread that waits stays where it is, so the earlier looks of a wait all saw one path.
            for path in earlier.paths_in(lanes) {
                if let Some(nanos) = seen.paths.get_mut(path) {
                    *nanos = nanos.saturating_sub(kept_waiting_ns.saturating_sub(overlap_ns));
                }
            }
        }
        let round_ns = round.end.abs_diff(round.start);
        if followed_ns > 0 && followed_ns >= round_ns / 2 {
            let whole_ns = followed_ns.max(times.cpu_ns + times.waiting_ns);
            let scaled =
                |nanos| (u128::from(nanos) * u128::from(round_ns) / u128::from(whole_ns)) as u64;
            let cpu_ns = scaled(times.cpu_ns);
            let running_or_ready_ns = scaled(times.cpu_ns + times.waiting_ns);
            seen.times = Some(ThreadTimes { cpu_ns, waiting_ns: running_or_ready_ns - cpu_ns });
            // What seemed a stop may have been a wait that had yet to show.
            seen.stopped_ns = seen.stopped_ns.min(round_ns - running_or_ready_ns);
        }
        seen
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const THREAD: ThreadId = 7;
    const LANE: LaneId = (1, 0);

    fn on_map(map: u64) -> Path {
        vec![Doing { map, ..Doing::default() }]
    }

    /// Each row is a look's time, the thread's totals of CPU and waiting, and its map or zero.
    fn looks(rows: &[(i64, u64, u64, u64)]) -> Looks {
        let look = |&(at, cpu_ns, waiting_ns, map)| Look {
            at,
            stopped_ns: 0,
            threads: vec![(THREAD, ThreadTimes { cpu_ns, waiting_ns })],
            doing: Vec::from_iter((map > 0).then(|| (LANE, on_map(map)))),
        };
        Looks(rows.iter().map(look).collect())
    }

    #[test]
    fn time_goes_to_what_each_look_saw() {
        let rows =
            [(0, 0, 0, 0), (50, 30, 0, 1), (300, 280, 0, 1), (400, 280, 0, 2), (450, 280, 0, 0)];
        let seen = looks(&rows).review(20..410, Some(THREAD), &[LANE]);
        assert_eq!(seen.paths, [(on_map(1), 280), (on_map(2), 110)].into());
        assert_eq!(seen.times.map(|times| (times.cpu_ns, times.waiting_ns)), Some((280, 0)));
    }

    #[test]
    fn a_wait_that_shows_late_is_taken_back_from_the_map_that_it_fell_in() {
        let rows =
            [(0, 0, 0, 0), (100, 0, 0, 1), (200, 0, 0, 1), (300, 0, 300, 2), (400, 100, 300, 2)];
        let seen = looks(&rows).review(0..400, Some(THREAD), &[LANE]);
        assert_eq!(seen.paths, [(on_map(1), 0), (on_map(2), 100)].into());
        assert_eq!(seen.times.map(|times| times.waiting_ns), Some(300));
    }

    #[test]
    fn a_stopped_process_is_not_charged_to_the_map_that_it_stopped_in() {
        let mut looks = looks(&[(0, 0, 0, 0), (10, 10, 0, 1), (910, 10, 0, 1)]);
        looks.0[2].stopped_ns = 895;
        let seen = looks.review(0..910, Some(THREAD), &[LANE]);
        assert_eq!(seen.paths, [(on_map(1), 15)].into());
    }

    #[test]
    fn a_thread_that_was_not_followed_has_no_times() {
        let seen = looks(&[(0, 0, 0, 0), (400, 400, 0, 0)]).review(0..400, Some(THREAD + 1), &[]);
        assert!(seen.times.is_none());
    }

    #[test]
    fn a_round_that_outlasts_many_looks_keeps_its_totals() {
        let mut all = Looks(Vec::new());
        let rows = Vec::from_iter((0..=10_000).map(|at| (at, at as u64, 0, 1)));
        looks(&rows).0.into_iter().for_each(|look| all.add(look));
        assert!(all.0.len() <= MAX_LOOKS);
        assert_eq!(
            all.review(0..10_000, Some(THREAD), &[LANE]).paths,
            [(on_map(1), 10_000)].into()
        );
    }
}
