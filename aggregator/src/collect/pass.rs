//! Stores the frames that one world lacks.

use std::collections::BTreeMap;

use chrono::Utc;
use maplens_spool::ReadError;
use maplens_store::Store;
use maplens_summary::{Batch, Calendar, Merge, RangeSet, Timestamp};

use super::deleted::count_deleted;
use super::survey::{self, Survey};
use super::{CollectOptions, Collected, is_gone, unreadable};
use crate::count::{FrameCounter, Tally};
use crate::{Error, MapTable, Progress};

/// A backlog is committed in pieces of this much time: it bounds memory, and most days are still
/// written only once.
const COMMIT_SPAN_MS: i64 = 2 * maplens_summary::DAY_MS;

/// Runs that can share a commit.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Destination {
    pub(super) world: String,
    pub(super) key_fingerprint: Option<u64>,
}

pub(super) struct Pass<'a> {
    options: &'a CollectOptions,
    destination: &'a Destination,
    done: &'a mut Collected,
    calendar: Calendar,
    /// In the store, or in the tally.
    held: BTreeMap<u64, RangeSet<u64>>,
    tally: Tally,
    /// The tally's frames, and the earliest start and latest end among them.
    tallied: BTreeMap<u64, RangeSet<u64>>,
    tallied_time: Option<(Timestamp, Timestamp)>,
    /// What those frames report lost with deleted files, by world.
    deleted: BTreeMap<String, Batch>,
    /// The store's servers whose last frames SQL does not show yet, and when it should.
    unpublished: BTreeMap<String, Timestamp>,
}

impl<'a> Pass<'a> {
    pub(super) fn new(
        options: &'a CollectOptions,
        destination: &'a Destination,
        done: &'a mut Collected,
    ) -> Result<Self, Error> {
        let (calendar, (held, unpublished)) = match Store::open(&options.store, options.timezone)? {
            Some(mut store) => (
                store.calendar(),
                store.read(&destination.world, |world| {
                    Ok::<_, Error>((world.collected_frames()?, world.unpublished_servers()?))
                })?,
            ),
            None => (options.timezone.map_or(Calendar::UTC, Calendar), Default::default()),
        };
        let tally = Tally::new(calendar, MapTable::default());
        let (tallied, tallied_time, deleted) = Default::default();
        Ok(Self {
            options,
            destination,
            done,
            calendar,
            held,
            tally,
            tallied,
            tallied_time,
            deleted,
            unpublished,
        })
    }

    pub(super) fn store(
        mut self,
        runs: &[(&Survey, u64)],
        is_last_pass: bool,
        progress: &dyn Progress,
    ) -> Result<(), Error> {
        progress.begin("collecting", runs.iter().map(|(survey, _)| survey.file.len).sum());
        let mut known = 0;
        for &(survey, run) in runs {
            let frames = &survey.runs[&run].frames;
            let held = self.held.entry(run).or_default().intersection(frames);
            known += survey::count(&held);
            if held != *frames {
                let mut counter = FrameCounter::default();
                let counted = self.count_file(survey, run, &mut counter);
                counter.settle(&mut self.tally);
                match counted {
                    Err(cause) if !is_gone(&cause) => {
                        return Err(unreadable(&survey.file.path, cause));
                    }
                    _ => {}
                }
            }
            if self.tallied_time.is_some_and(|(start, end)| end - start >= COMMIT_SPAN_MS) {
                self.commit()?;
            }
            progress.advance(survey.file.len);
        }
        self.commit()?;
        self.done.known_frames += known;
        self.publish(runs, is_last_pass)
    }

    /// Shows in SQL the last frames of those of our servers that have fallen silent.
    fn publish(&mut self, runs: &[(&Survey, u64)], is_last_pass: bool) -> Result<(), Error> {
        let now = Timestamp::from(Utc::now());
        let is_ours = |server: &str| runs.iter().any(|(file, run)| file.runs[run].server == server);
        self.unpublished.retain(|server, due| (is_last_pass || *due <= now) && is_ours(server));
        if self.unpublished.is_empty() {
            return Ok(());
        }
        let mut store = Store::open_or_create(&self.options.store, Some(self.calendar.0))?;
        Ok(store.write(&self.destination.world, |world| {
            self.unpublished.keys().try_for_each(|server| world.publish(server, now))
        })?)
    }

    fn count_file(
        &mut self,
        survey: &Survey,
        run: u64,
        counter: &mut FrameCounter,
    ) -> Result<(), ReadError> {
        let held = self.held.entry(run).or_default();
        survey::for_frames(&survey.file, run, |sequence, frame| {
            if held.contains(sequence) {
                frame.inspect(|frame| counter.skip(frame, &mut self.tally));
                return;
            }
            let number = survey::only(sequence);
            held.insert(number);
            self.tallied.entry(run).or_default().insert(number);
            let Some(frame) = frame else {
                let path = survey.file.path.display();
                self.done.warnings.push(format!("{path}: frame {sequence} makes no sense"));
                return;
            };
            counter.count_unsettled(&frame, &mut self.tally);
            count_deleted(&frame, self.options, self.calendar, &mut self.deleted);
            let (start, end) = (Timestamp(frame.start_ms), Timestamp(frame.end_ms));
            let (earliest, latest) = self.tallied_time.unwrap_or((start, end));
            self.tallied_time = Some((earliest.min(start), latest.max(end)));
        })
    }

    fn commit(&mut self) -> Result<(), Error> {
        if self.tallied.is_empty() {
            return Ok(());
        }
        let mut batch = self.tally.take_batch();
        // A fresh table of names, so that a sparse world's does not grow without end.
        self.tally = Tally::new(self.calendar, MapTable::default());
        batch.frames = std::mem::take(&mut self.tallied);
        let frames: u64 = batch.frames.values().map(survey::count).sum();
        let mut other_worlds = std::mem::take(&mut self.deleted);
        batch.absorb(other_worlds.remove(&self.destination.world).unwrap_or_default());
        let drops: Vec<_> = other_worlds
            .values()
            .chain([&batch])
            .flat_map(|batch| &batch.server_days)
            .map(|(key, day)| (key.run.server.clone(), day.drops))
            .collect();

        // Naming the zone catches a store that someone else has made since the days were cut.
        let mut store = Store::open_or_create(&self.options.store, Some(self.calendar.0))?;
        if store.is_new() {
            self.done.made_store = Some(self.calendar);
        }
        let now = Timestamp::from(Utc::now());
        self.unpublished = store.write(&self.destination.world, |world| {
            if let Some(fingerprint) = self.destination.key_fingerprint {
                world.claim_player_key(fingerprint)?;
            }
            for (name, batch) in other_worlds {
                world.sibling(&name).add_live(batch, now)?;
            }
            world.add_live(batch, now)?;
            world.unpublished_servers()
        })?;
        self.done.new_frames += frames;
        for (server, drops) in drops {
            self.done.drops.merge(&drops);
            self.done.drops_by_server.entry(server).or_default().merge(&drops);
        }
        self.done.newest = self.done.newest.max(self.tallied_time.take().map(|(_, end)| end));
        Ok(())
    }
}
