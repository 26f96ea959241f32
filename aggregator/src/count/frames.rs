//! Counts the frames of a spool file.

use foldhash::HashMap;
use maplens_spool::{EventKind, Frame, MapId, Measure, Roster, WHOLE_SERVER};
use maplens_summary::{
    BossChange, Change, Drops, MAX_NAME_CHARS, Merge, Origin, Quarter, RunKey, ServerDay,
    TickTotals, Timestamp,
};

use super::frame_sections::{count_sections, histogram};
use super::{DaySummaryBuilder, Knowledge, Place, Tracker};
use crate::MapIndex;

/// Follows one file from its head. A file's figures never depend on another's, so files may come
/// in any order.
#[derive(Default)]
pub(crate) struct FrameCounter {
    /// The run and sequence number that would go on without a loss.
    expected: Option<(u64, u64)>,
    /// No frame has been lost since the last roster.
    in_step: bool,
    /// The start of the run, if that is in this file.
    run_start: Option<Timestamp>,
    /// `None` for a map whose name no store could hold.
    places: HashMap<MapId, Option<(Place, MapSums)>>,
    tracker: Tracker,
    unsettled: Option<FrameStretch>,
}

/// What frames must share for their time to be counted in one go.
#[derive(PartialEq)]
struct FrameStretch {
    run: RunKey,
    content_version: String,
    knowledge: Knowledge,
    quarter: Quarter,
}

/// A map's ticks and counters in the unsettled stretch. Adding each frame's to the map's day would
/// miss the cache for every map.
#[derive(Default)]
struct MapSums {
    ticks: TickTotals,
    counters: [u64; COUNTERS.len()],
}

const COUNTERS: [Measure; 8] = {
    use Measure::*;
    [WorkNs, CpuNs, NpcInteractions, MobKills, PacketsIn, PacketsOut, BytesIn, BytesOut]
};

impl FrameCounter {
    /// The players who count, on each map that has any.
    pub(crate) fn players_by_map(&self) -> impl Iterator<Item = (MapIndex, u32)> {
        self.tracker.players_by_map()
    }

    /// Whether it is known who is where as a frame begins.
    pub(crate) fn is_in_step_at(&self, frame: &Frame) -> bool {
        frame.roster.is_some() || self.in_step && self.expected == Some((frame.run, frame.sequence))
    }

    /// Whether no frame has told it of the file's maps yet.
    pub(crate) fn is_new(&self) -> bool {
        self.expected.is_none()
    }

    /// Forgets who is where and what is loaded, once frames are missing.
    pub(crate) fn lose_track(&mut self, summaries: &mut DaySummaryBuilder) {
        self.settle(summaries);
        self.tracker = Tracker::default();
    }

    /// Follows a frame without counting it, for its state.
    pub(crate) fn skip(&mut self, frame: &Frame, summaries: &mut DaySummaryBuilder) {
        self.settle(summaries);
        let floor = std::mem::replace(&mut summaries.floor, Timestamp(i64::MAX));
        self.count(frame, summaries);
        summaries.floor = floor;
    }

    pub(crate) fn count(&mut self, frame: &Frame, summaries: &mut DaySummaryBuilder) {
        self.count_unsettled(frame, summaries);
        self.settle(summaries);
    }

    /// Counts a frame, but may put off counting the time that passed on each map until
    /// [`settle`](Self::settle). Doing that for every short frame would be half the work.
    pub(crate) fn count_unsettled(&mut self, frame: &Frame, summaries: &mut DaySummaryBuilder) {
        let start = Timestamp(frame.start_ms);
        let end = Timestamp(frame.end_ms);
        if self.expected.is_none_or(|(run, _)| run != frame.run) {
            self.settle(summaries);
            *self = Self::default();
        }
        if frame.sequence == 0 {
            self.run_start = Some(start);
        }
        self.in_step = self.is_in_step_at(frame);
        self.expected = Some((frame.run, frame.sequence.wrapping_add(1)));
        let observed = frame.owns_presence && self.in_step && frame.drops.events == 0;
        let knowledge = if observed { Knowledge::Presence } else { Knowledge::RunningOnly };

        let server = storable(&frame.server).into();
        let run = RunKey { server, origin: Origin::Probe, run: frame.run.cast_signed() };
        let stretch = FrameStretch {
            run,
            content_version: storable(&frame.content_version),
            knowledge,
            quarter: start.quarter(),
        };
        let goes_on = self.unsettled.as_ref() == Some(&stretch) && self.tracker.now() == start;
        if !goes_on || frame.roster.is_some() {
            self.settle(summaries);
            summaries.switch_to(&stretch.run, &stretch.content_version);
            if frame.roster.is_some() {
                self.tracker = Tracker::default();
            }
            self.tracker.begin(start, knowledge);
            self.unsettled = Some(stretch);
        }

        let unusable_names = self.register(frame, summaries);
        if let Some(roster) = &frame.roster {
            self.restore(roster, summaries);
        }
        self.count_totals(frame, summaries);
        count_sections(frame, |id| Some(self.place(id)?.map), summaries);
        for event in &frame.events {
            self.tracker.advance(end.min(start + i64::from(event.offset_ms)), summaries);
            self.apply(&event.kind, frame.owns_presence, summaries);
        }
        self.tracker.advance(end, summaries);
        self.tracker.count_arrivals(summaries);

        let maps = frame.drops.maps.saturating_add(unusable_names);
        let drops = Drops { maps, ..frame.drops };
        if drops.any()
            && let Some(day) = summaries.server(start)
        {
            add_drops(day, start, drops);
        }
    }

    /// Counts all time up to the end of the last frame.
    pub(crate) fn settle(&mut self, summaries: &mut DaySummaryBuilder) {
        let Some(stretch) = self.unsettled.take() else { return };
        self.tracker.settle(summaries);
        let time = stretch.quarter.start();
        for (place, sums) in self.places.values_mut().flatten() {
            let MapSums { ticks, counters } = std::mem::take(sums);
            if ticks.count > 0 {
                summaries.ticks(time, Some(place.map), ticks);
            }
            for (counter, sum) in COUNTERS.into_iter().zip(counters).filter(|(_, sum)| *sum > 0) {
                summaries.measure(time, place.map, counter, sum);
            }
        }
    }

    fn place(&self, map: MapId) -> Option<Place> {
        Some(self.places.get(&map)?.as_ref()?.0)
    }

    /// Learns the frame's maps, and says how many new ones have names that cannot be kept.
    fn register(&mut self, frame: &Frame, summaries: &mut DaySummaryBuilder) -> u64 {
        let mut unusable = 0;
        for info in &frame.maps {
            let place = self.places.entry(info.id).or_insert_with(|| {
                let map = summaries.maps.index_of_text(&info.name).inspect_err(|_| unusable += 1);
                let place = Place { map: map.ok()?, instance: info.is_instance.then_some(info.id) };
                Some((place, MapSums::default()))
            });
            if let Some((place, _)) = place {
                summaries.register(
                    Timestamp(frame.start_ms),
                    self.run_start,
                    *place,
                    info.has_boss,
                );
            }
        }
        unusable
    }

    fn restore(&mut self, roster: &Roster, summaries: &mut DaySummaryBuilder) {
        for player in &roster.ignored {
            self.tracker.set_ignored(*player, true, summaries);
        }
        for entry in &roster.players {
            if let Some(place) = self.place(entry.map) {
                let left = entry.left_ms.map(Timestamp);
                self.tracker.restore(entry.player, place, entry.idle, left, summaries);
            }
        }
        for (map, residency) in &roster.residency {
            if let Some(place) = self.place(*map) {
                self.tracker.set_residency(place, *residency, summaries);
            }
        }
    }

    fn count_totals(&mut self, frame: &Frame, summaries: &mut DaySummaryBuilder) {
        let start = Timestamp(frame.start_ms);
        for totals in &frame.totals {
            let ticks = (totals.ticks > 0).then_some(TickTotals {
                count: totals.ticks,
                total_ns: totals.tick_ns,
                max_ns: totals.tick_max_ns,
            });
            if let (WHOLE_SERVER, Some(ticks)) = (totals.map, ticks) {
                summaries.ticks(start, None, ticks);
            }
            let Some(Some((place, sums))) = self.places.get_mut(&totals.map) else { continue };
            sums.ticks.merge(&ticks.unwrap_or_default());
            for (measure, value) in &totals.measures {
                match COUNTERS.iter().position(|counter| counter == measure) {
                    Some(index) => sums.counters[index].merge(value),
                    None => self.tracker.measure(*place, *measure, *value, summaries),
                }
            }
        }
        for buckets in &frame.histograms {
            let map = self.place(buckets.map).map(|place| place.map);
            if (map.is_some() || buckets.map == WHOLE_SERVER)
                && let Some(held) = summaries.histogram(start, map)
            {
                held.merge(&histogram(&buckets.counts));
            }
        }
    }

    /// Gives `None` for an event on a map that is not known, which changes nothing.
    fn apply(
        &mut self,
        event: &EventKind,
        owns_presence: bool,
        summaries: &mut DaySummaryBuilder,
    ) -> Option<()> {
        let place = |map| Some(self.places.get(&map)?.as_ref()?.0);
        let tracker = &mut self.tracker;
        match *event {
            EventKind::LoadStarted { map } => {
                tracker.change(place(map)?, Change::LoadStarted, summaries)
            }
            EventKind::LoadFinished { map, took_us, outcome } => {
                tracker.change(place(map)?, Change::LoadFinished { took_us, outcome }, summaries);
            }
            EventKind::MobsEvicted { map } => {
                tracker.change(place(map)?, Change::MobsEvicted, summaries)
            }
            EventKind::MobsRespawned { map, took_us } => {
                tracker.change(place(map)?, Change::MobsRespawned { took_us }, summaries);
            }
            EventKind::Unloaded { map } => tracker.change(place(map)?, Change::Unloaded, summaries),
            EventKind::BossKilled { map, spawn, respawn_at_ms } => {
                let killed = BossChange::Killed { respawn_at: Some(Timestamp(respawn_at_ms)) };
                tracker.boss(place(map)?, &spawn.to_string(), killed, summaries);
            }
            EventKind::BossSpawned { map, spawn } => {
                tracker.boss(place(map)?, &spawn.to_string(), BossChange::Spawned, summaries);
            }
            EventKind::Released { map } => {
                tracker.release(place(map)?, summaries);
            }
            _ if !owns_presence => {}
            EventKind::Enter { map, player } => match place(map) {
                Some(place) => tracker.enter(player, place, summaries),
                None => tracker.forget(player, summaries),
            },
            EventKind::Leave { map, player } => tracker.leave(player, place(map)?, summaries),
            EventKind::Idle { player, idle } => tracker.set_idle(player, idle, summaries),
            EventKind::Ignore { player, ignored } => {
                tracker.set_ignored(player, ignored, summaries)
            }
            EventKind::Reconcile { map, ref players } => {
                tracker.reconcile(place(map)?, players, summaries);
            }
        }
        Some(())
    }
}

pub(crate) fn add_drops(day: &mut ServerDay, time: Timestamp, drops: Drops) {
    day.drops.merge(&drops);
    day.quarters.at(time.quarter()).drops.merge(&drops);
}

/// A host's text, cut to what a store can hold: a whole spool is not refused for a long label.
pub(crate) fn storable(text: &str) -> String {
    let mut units = 0;
    let kept = text.trim().chars().filter(|letter| *letter != '\0').take_while(|letter| {
        units += letter.len_utf16();
        units <= MAX_NAME_CHARS
    });
    kept.collect::<String>().trim_end().to_owned()
}
