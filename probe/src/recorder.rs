//! The cheapest way to record a loop's ticks.

use std::time::Duration;
use std::{fmt, mem};

use crate::clock::{Clock, Stamp, nanos};
use crate::cost::{Cost, CostKind, WHOLE_ROUND};
use crate::loops::LoopState;
use crate::ring::{Ring, RingWriter};
use crate::{Map, Phase};

const CLOSED: u64 = 0;
const OPEN: u64 = 1;
const OPEN_AS_ROUND: u64 = 2;

/// Records what maps cost in one [`Loop`](crate::Loop), with no atomic read-modify-write and
/// without touching the maps' own memory.
///
/// It may cross an `await` or change threads. A loop has one ring for each of its threads. If all
/// are taken or this one is full, the recorder uses the slower any-thread path, and the figures are
/// the same. So two threads can each have a recorder, but cannot share one:
///
/// ```compile_fail,E0499
/// # use maplens_probe::{Loop, Map};
/// # let (partition, map) = (Loop::noop(), Map::noop());
/// let mut round = partition.begin_round();
/// std::thread::scope(|scope| {
///     scope.spawn(|| round.lap(&map));
///     scope.spawn(|| round.lap(&map));
/// });
/// ```
#[derive(Default)]
#[must_use = "a round ends when its recorder is dropped"]
// C hosts hold this by value. All zeros is the default.
#[repr(C)]
pub struct Recorder<'a> {
    writer: RingWriter<'a>,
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
        let writer = state.rings.iter().find_map(|ring| ring.try_take()).unwrap_or_default();
        let link = &state.link;
        let now = link.clock.stamp();
        Self {
            writer,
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
        if !cost.pack().is_some_and(|word| self.writer.push(word)) {
            std::hint::cold_path();
            if let Some(owner) = self.owner.filter(|_| self.state != CLOSED) {
                owner.record_in_cell(map, kind, nanos, 1);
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

    /// What dropping does, for a recorder that a C host may go on using. Later calls record nothing.
    pub(crate) fn end(&mut self) {
        let state = mem::replace(&mut self.state, CLOSED);
        let ring = self.writer.ring();
        self.writer.close();
        finish(state, ring, self.owner, self.began);
    }
}

/// Takes plain values, since a recorder whose address is never passed on can live in registers.
#[inline(never)]
fn finish(state: u64, ring: Option<&Ring>, owner: Option<&LoopState>, began: Stamp) {
    let ring = ring.filter(|_| state != CLOSED);
    if let Some(owner) = owner.filter(|_| state == OPEN_AS_ROUND) {
        let clock = &owner.link.clock;
        let nanos = clock.nanos_between(began, clock.stamp());
        let word = Cost { map: WHOLE_ROUND, kind: CostKind::Tick, nanos }.pack();
        if !ring.zip(word).is_some_and(|(ring, word)| ring.writer().push(word)) {
            owner.record_rounds(nanos, 1);
        }
    }
    if let Some(ring) = ring {
        ring.give_back();
    }
}

impl Drop for Recorder<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        finish(self.state, self.writer.ring(), self.owner, self.began);
    }
}

impl fmt::Debug for Recorder<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Recorder").field(&self.owner.map(|state| &state.name)).finish()
    }
}
