//! The cheapest way to record a loop's ticks.

use std::ops::{Deref, DerefMut};
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;
use std::{fmt, mem};

use maplens_spool::WHOLE_SERVER;

use crate::activity::{Activity, Doing};
use crate::clock::{Clock, Stamp, nanos};
use crate::cost::{Cost, CostKind, Phase, fits_in_a_word};
use crate::loop_state::{Lane, LoopState, Round};
use crate::map::Map;
use crate::ring::RingWriter;
use crate::ring_entry::{write_activity, write_round};

const CLOSED: u64 = 0;
const OPEN: u64 = 1;
const OPEN_AS_ROUND: u64 = 2;

/// Records what maps cost in one [`Loop`](crate::Loop), with no atomic read-modify-write and
/// without touching the maps' own memory.
///
/// It may cross an `await` or change threads. A loop has one ring for each of its threads, and one
/// more. If all are taken or this one is full, the recorder uses the slower any-thread route: the
/// maps' figures are the same, but activities go unnamed. Two threads can each have a recorder, but cannot share one:
///
/// ```compile_fail,E0499
/// # use maplens_probe::{Loop, Map};
/// # let partition = Loop::noop();
/// # let map = Map::noop();
/// let mut round = partition.begin_round();
/// std::thread::scope(|scope| {
///     scope.spawn(|| round.lap(&map));
///     scope.spawn(|| round.lap(&map));
/// });
/// ```
#[derive(Default)]
#[must_use = "a round ends when its recorder is dropped"]
// C hosts hold this by value, and the C# package reads up to the tag. All zeros is the default.
#[repr(C)]
pub struct Recorder<'a> {
    writer: RingWriter<'a>,
    lane: Option<&'a Lane>,
    probe_tag: u64,
    owner: Option<&'a LoopState>,
    clock: Option<&'a Clock>,
    began: Stamp,
    lap_began: Stamp,
    phase_ended: Stamp,
    state: u64,
}

impl<'a> Recorder<'a> {
    #[inline]
    pub(crate) fn begin(owner: Option<&'a LoopState>, is_round: bool) -> Self {
        let Some(state) = owner else { return Self::default() };
        let taken = state.lanes.iter().find_map(|lane| Some((lane, lane.ring.try_take()?)));
        let (lane, writer) = taken.unzip();
        let link = &state.link;
        let now = link.clock.stamp();
        if is_round && let Some(lane) = lane {
            state.begin_round(lane, now);
        }
        Self {
            writer: writer.unwrap_or_default(),
            lane,
            probe_tag: link.tag,
            owner,
            clock: Some(&link.clock),
            began: now,
            lap_began: now,
            phase_ended: now,
            state: if is_round { OPEN_AS_ROUND } else { OPEN },
        }
    }

    #[inline(always)]
    fn record(&mut self, map: &Map, kind: CostKind, nanos: u64) {
        // A no-op map, or another probe's, keeps high bits here and so is not packed.
        let cost = Cost { map: map.handle ^ self.probe_tag, kind, nanos };
        if !cost.pack().is_some_and(|word| self.writer.push(&[word])) {
            std::hint::cold_path();
            if let Some(owner) = self.owner.filter(|_| self.state != CLOSED) {
                map.record(Some(owner), kind, nanos, 1);
            }
        }
    }

    #[inline(always)]
    fn next_lap(&mut self) -> u64 {
        let Some(clock) = self.clock else { return 0 };
        let began = mem::replace(&mut self.lap_began, clock.stamp());
        clock.nanos_between(began, self.lap_began)
    }

    /// Records the time since the last lap, or since the beginning, as one tick of `map`.
    #[inline(always)]
    pub fn lap(&mut self, map: &Map) {
        let nanos = self.next_lap();
        self.record(map, CostKind::Tick, nanos);
    }

    /// Records the time since the last lap as work that was done for `map` outside its tick.
    #[inline(always)]
    pub fn lap_work(&mut self, map: &Map, phase: Phase) {
        let nanos = self.next_lap();
        self.record(map, CostKind::Work(phase), nanos);
    }

    /// Names the part of the running lap since the last such call. The lap goes on, and
    /// [`lap`](Self::lap) records all of it as one tick.
    #[inline(always)]
    pub fn lap_phase(&mut self, map: &Map, phase: Phase) {
        let Some(clock) = self.clock else { return };
        let began = mem::replace(&mut self.phase_ended, clock.stamp()).max(self.lap_began);
        self.record_part(map, phase, clock.nanos_between(began, self.phase_ended));
    }

    /// Starts a new lap, and gives the length of the last without recording it.
    #[inline]
    pub fn skip(&mut self) -> Duration {
        Duration::from_nanos(self.next_lap())
    }

    /// One tick of `map` took this long.
    #[inline(always)]
    pub fn tick(&mut self, map: &Map, took: Duration) {
        self.record(map, CostKind::Tick, nanos(took));
    }

    /// Work was done for `map` outside its tick.
    #[inline(always)]
    pub fn work(&mut self, map: &Map, phase: Phase, took: Duration) {
        self.record(map, CostKind::Work(phase), nanos(took));
    }

    /// Names a part of a tick of `map`. It adds nothing to the cost: the tick does.
    #[inline(always)]
    pub fn phase(&mut self, map: &Map, phase: Phase, took: Duration) {
        self.record_part(map, phase, nanos(took));
    }

    #[inline(always)]
    fn record_part(&mut self, map: &Map, phase: Phase, nanos: u64) {
        if phase != Phase::NONE {
            self.record(map, CostKind::PartOfTick(phase), nanos);
        }
    }

    /// Says what the loop is doing until the result is dropped, so that a stall can name it. It
    /// reads no clock. For an activity that belongs to no map, pass [`Map::noop`].
    ///
    /// The result stands in for this recorder meanwhile, so activities nest.
    #[inline(always)]
    pub fn enter(&mut self, activity: Activity, map: &Map, phase: Phase) -> ActivityScope<'_, 'a> {
        let outer_depth = self.enter_activity(activity, map, phase);
        ActivityScope { recorder: self, outer_depth }
    }

    /// A closed recorder's lane may be another's by now.
    #[inline(always)]
    fn own_lane(&self) -> Option<&'a Lane> {
        self.lane.filter(|_| self.state != CLOSED)
    }

    #[inline(always)]
    pub(crate) fn enter_activity(&mut self, activity: Activity, map: &Map, phase: Phase) -> u32 {
        let id = map.handle ^ self.probe_tag;
        let map = if fits_in_a_word(id) { id } else { WHOLE_SERVER };
        self.own_lane().map_or(0, |lane| lane.activities.enter(Doing { activity, map, phase }))
    }

    #[inline(always)]
    pub(crate) fn leave_activity(&mut self, outer_depth: u32) {
        if let Some(lane) = self.own_lane() {
            lane.activities.go_back_to(outer_depth);
        }
    }

    pub(crate) fn time_activity(&mut self, outer_depth: u32, nanos: u64) {
        let Some(owner) = self.owner.filter(|_| self.state != CLOSED) else { return };
        let depth = (outer_depth as usize).saturating_add(1);
        let write = |lane: &Lane| write_activity(&mut self.writer, &lane.activities, depth, nanos);
        if !self.lane.is_some_and(write) {
            owner.link.dropped_activities.fetch_add(1, Relaxed);
        }
    }

    /// Ends the round, and counts `cost` as its length in the loop's load: for a host that measures
    /// load in processor time. Whether it was a stall still goes by the wall clock.
    pub fn end_with_cost(mut self, cost: Duration) {
        self.end(Some(nanos(cost)));
    }

    /// What dropping does, for a recorder that may be used again. Later calls record nothing.
    #[inline]
    pub(crate) fn end(&mut self, cost_ns: Option<u64>) {
        let state = mem::replace(&mut self.state, CLOSED);
        self.writer.close();
        finish(state, self.lane, self.owner, self.began, cost_ns);
    }
}

/// Takes plain values, since a recorder whose address is never passed on can live in registers.
#[inline(never)]
fn finish(
    state: u64,
    lane: Option<&Lane>,
    owner: Option<&LoopState>,
    began: Stamp,
    cost_ns: Option<u64>,
) {
    let Some(owner) = owner.filter(|_| state != CLOSED) else { return };
    if state == OPEN_AS_ROUND {
        let now = owner.link.clock.stamp();
        let nanos = owner.link.clock.nanos_between(began, now);
        let cost_ns = cost_ns.unwrap_or(nanos);
        if !lane.is_some_and(|lane| write_round(&mut lane.ring.writer(), cost_ns)) {
            owner.count_rounds(cost_ns, 1);
        }
        owner.end_round(Round { lane, now, nanos });
    }
    if let Some(lane) = lane {
        lane.activities.go_back_to(0);
        lane.ring.give_back();
    }
}

impl Drop for Recorder<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        finish(self.state, self.lane, self.owner, self.began, None);
    }
}

impl fmt::Debug for Recorder<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = self.owner.and_then(|state| state.name.as_ref());
        formatter.debug_tuple("Recorder").field(&name).finish()
    }
}

/// An [entered](Recorder::enter) activity, which is left when this is dropped. It has all of the
/// recorder's methods.
#[derive(Debug)]
#[must_use = "an activity is left when its scope is dropped"]
pub struct ActivityScope<'scope, 'a> {
    recorder: &'scope mut Recorder<'a>,
    outer_depth: u32,
}

impl ActivityScope<'_, '_> {
    /// Leaves the activity, and records that this run of it took so long, with all that was nested
    /// in it. That only names time: a map's cost is recorded by a tick or by work.
    pub fn finish(self, took: Duration) {
        self.recorder.time_activity(self.outer_depth, nanos(took));
    }
}

impl Drop for ActivityScope<'_, '_> {
    #[inline(always)]
    fn drop(&mut self) {
        self.recorder.leave_activity(self.outer_depth);
    }
}

impl<'a> Deref for ActivityScope<'_, 'a> {
    type Target = Recorder<'a>;

    #[inline(always)]
    fn deref(&self) -> &Recorder<'a> {
        self.recorder
    }
}

impl<'a> DerefMut for ActivityScope<'_, 'a> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Recorder<'a> {
        self.recorder
    }
}
