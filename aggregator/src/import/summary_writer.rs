//! Puts recounted summaries in the place of the stored ones.

use std::collections::BTreeMap;
use std::mem::take;

use chrono::Days;
use maplens_store::{ImportSource, StoreError, World};
use maplens_summary::{Batch, Day, MapName, Merge, RunKey, Window, absorb, split_at};

use super::revision::ALL_DAYS;
use crate::count::DaySummaryBuilder;

/// Map days held before they are written: some tens of megabytes.
const MAP_DAYS_IN_MEMORY: usize = 5_000;
/// The same for the names that runs gave their maps.
const REGISTRATIONS_IN_MEMORY: usize = 1_500_000;

/// The run that goes on past the end of a recount.
#[derive(Clone, Copy)]
pub(super) struct LaterRun {
    pub(super) run: i64,
    /// Its id in the days that stay. A log's run is known by its first row, which can change.
    pub(super) stored_as: i64,
}

/// The summaries of one source, from some day on.
pub(super) struct SummaryWriter<'a> {
    source: ImportSource<'a>,
    from: Day,
    /// The stored summaries before this day have been replaced.
    written_before: Day,
    /// After this day there is nothing to replace, so writing need not wait for the store's answer.
    last_stored: Option<Day>,
    /// Registrations wait here until the end, since the day at which that comes decides which stay.
    unwritten: Batch,
    /// There were too many to wait, so the recount must go on to the last day.
    has_written_registrations: bool,
}

impl<'a> SummaryWriter<'a> {
    pub(super) fn new(
        world: &mut World<'_>,
        source: ImportSource<'a>,
        from: Day,
    ) -> Result<Self, StoreError> {
        Ok(Self {
            source,
            from,
            written_before: from,
            last_stored: world.last_summarised_day(source)?,
            unwritten: Batch::default(),
            has_written_registrations: false,
        })
    }

    /// Writes the days before `today`, if enough has been counted.
    pub(super) fn write_if_large(
        &mut self,
        world: &mut World<'_>,
        summaries: &mut DaySummaryBuilder,
        today: Day,
    ) -> Result<(), StoreError> {
        if summaries.size() + self.unwritten.map_days.len() <= MAP_DAYS_IN_MEMORY
            || today <= self.written_before
        {
            return Ok(());
        }
        let mut batch = self.take_days_before(world, summaries.take_all_but_names(), today);
        if self.unwritten.registrations.values().map(|maps| maps.len()).sum::<usize>()
            > REGISTRATIONS_IN_MEMORY
        {
            self.delete_registrations_before(world, ALL_DAYS.to)?;
            batch.registrations = take(&mut self.unwritten.registrations);
        }
        self.write(world, today, batch)
    }

    /// Whether the registrations from a day on are right as stored. A run's map is stored once, under
    /// the first day on which it was named, so they are not if that day has stopped naming it.
    pub(super) fn can_end(
        &mut self,
        world: &mut World<'_>,
        summaries: &mut DaySummaryBuilder,
        day: Day,
        later: Option<LaterRun>,
    ) -> Result<bool, StoreError> {
        let Some(LaterRun { run, stored_as }) = later else {
            return Ok(!self.has_written_registrations);
        };
        if self.has_written_registrations || run > stored_as {
            return Ok(false);
        }
        self.unwritten.absorb(summaries.take_batch());
        let named = self.unwritten.registrations.get(&self.run_key(run));
        let stored = world.registered_keys(self.source, stored_as, before(self.from, day))?;
        Ok(stored.iter().all(|key| named.is_some_and(|named| named.contains_key(key.as_str()))))
    }

    /// Writes the rest: up to the day at which the recount stopped, or else to the end.
    pub(super) fn finish(
        &mut self,
        world: &mut World<'_>,
        summaries: &mut DaySummaryBuilder,
        stop: Option<(Day, Option<LaterRun>)>,
    ) -> Result<(), StoreError> {
        let (end, later) = stop.unwrap_or((ALL_DAYS.to, None));
        let mut batch = self.take_days_before(world, summaries.take_batch(), end);
        batch.maps = take(&mut self.unwritten.maps);
        batch.registrations = take(&mut self.unwritten.registrations);
        batch.registrations.values_mut().for_each(|maps| maps.retain(|_, naming| naming.day < end));
        self.delete_registrations_before(world, end)?;
        if let Some(LaterRun { run, stored_as }) = later {
            // These now have an earlier day.
            let named = batch
                .registrations
                .get(&self.run_key(run))
                .into_iter()
                .flat_map(|maps| maps.keys());
            let keys: Vec<_> = named.map(MapName::key).collect();
            world.unregister_from(self.source, stored_as, end, &keys)?;
            if run != stored_as {
                world.rename_run(self.source, stored_as, run, end)?;
            }
        }
        self.write(world, end, batch)
    }

    fn take_days_before(&mut self, world: &World<'_>, mut new: Batch, end: Day) -> Batch {
        let held = &mut self.unwritten;
        let map_days =
            take_early(&mut held.map_days, take(&mut new.map_days), |key| key.day >= end);
        let server_days =
            take_early(&mut held.server_days, take(&mut new.server_days), |key| key.day >= end);
        held.absorb(new);
        let calendar = world.calendar();
        let boss_events =
            held.boss_events.extract_if(.., |(_, event)| calendar.day_of(event.at) < end);
        Batch { map_days, server_days, boss_events: boss_events.collect(), ..Batch::default() }
    }

    fn write(&mut self, world: &mut World<'_>, end: Day, batch: Batch) -> Result<(), StoreError> {
        let days = before(std::mem::replace(&mut self.written_before, end), end);
        if self.last_stored >= Some(days.from) {
            world.delete_summaries(self.source, days)?;
        }
        world.add_summaries(days.from, batch)
    }

    fn delete_registrations_before(
        &mut self,
        world: &mut World<'_>,
        end: Day,
    ) -> Result<(), StoreError> {
        if std::mem::replace(&mut self.has_written_registrations, true) {
            return Ok(());
        }
        world.delete_registrations(self.source, before(self.from, end))
    }

    fn run_key(&self, run: i64) -> RunKey {
        RunKey { server: self.source.server.into(), origin: self.source.origin, run }
    }
}

/// Merges new entries into held ones, and takes out the early ones. Splitting first spares moving
/// each summary by itself.
fn take_early<Key: Ord + Clone, Value: Merge>(
    held: &mut BTreeMap<Key, Value>,
    mut new: BTreeMap<Key, Value>,
    is_late: impl Fn(&Key) -> bool,
) -> BTreeMap<Key, Value> {
    let mut late = split_at(held, &is_late);
    absorb(&mut late, split_at(&mut new, &is_late));
    let mut early = std::mem::replace(held, late);
    absorb(&mut early, new);
    early
}

fn before(from: Day, end: Day) -> Window {
    Window { from, to: end - Days::new(1) }
}
