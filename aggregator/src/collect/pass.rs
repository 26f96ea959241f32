//! Stores the frames that one world lacks.

use std::collections::BTreeMap;

use chrono::Utc;
use maplens_spool::{Frame, PlayerKey, ReadError};
use maplens_store::{KeyFileUse, Store, StoreError, World, WorldKey};
use maplens_summary::{
    Batch, Calendar, LostFrames, Merge, Origin, RangeSet, RunKey, ServerDayKey, Span, Timestamp,
    Window,
};

use super::deleted::{count_deleted, drops_of};
use super::portions::{self, figures_of_run};
use super::survey::{self, Survey};
use super::{CollectOptions, Collected, is_gone, unreadable};
use crate::count::{DaySummaryBuilder, FrameCounter};
use crate::import::recount_beside_probes;
use crate::{Error, MapTable, Progress};

/// A backlog is committed in pieces of this much time: it bounds memory, and most days are still
/// written only once.
const COMMIT_SPAN_MS: i64 = 2 * maplens_summary::DAY_MS;

/// Runs that can share a commit.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct CommitGroup {
    pub(super) world: String,
    pub(super) key_fingerprint: Option<u64>,
}

/// What the store says of a world as a pass begins.
#[derive(Default)]
struct WorldProgress {
    /// The frames in the store, and then those that are counted too.
    frames: BTreeMap<u64, RangeSet<u64>>,
    /// The servers whose last frames SQL does not show yet, and when it should.
    unpublished: BTreeMap<String, Timestamp>,
    key: Option<WorldKey>,
}

pub(super) struct Pass<'a> {
    options: &'a CollectOptions,
    destination: &'a CommitGroup,
    done: &'a mut Collected,
    calendar: Calendar,
    stored: WorldProgress,
    /// The world's key, once there are players to store.
    key: Option<PlayerKey>,
    key_file_use: Option<KeyFileUse>,
    summaries: DaySummaryBuilder,
    /// The frames in those summaries, and the time from the first to the last.
    counted: BTreeMap<u64, RangeSet<u64>>,
    counted_time: Option<Span>,
    /// What was lost with deleted and damaged files, by world.
    losses: BTreeMap<String, Batch>,
}

impl<'a> Pass<'a> {
    pub(super) fn new(
        options: &'a CollectOptions,
        destination: &'a CommitGroup,
        done: &'a mut Collected,
    ) -> Result<Self, Error> {
        let mut calendar = options.timezone.map_or(Calendar::UTC, Calendar);
        let mut stored = WorldProgress::default();
        if let Some(mut store) = Store::open(&options.store, options.timezone)? {
            calendar = store.calendar();
            stored = store.read(&destination.world, |world| {
                Ok::<_, Error>(WorldProgress {
                    frames: world.collected_frames()?,
                    unpublished: world.unpublished_servers()?,
                    key: world.player_key()?,
                })
            })?;
        }
        Ok(Self {
            options,
            destination,
            done,
            calendar,
            stored,
            key: None,
            key_file_use: None,
            summaries: DaySummaryBuilder::new(calendar, MapTable::default()),
            counted: BTreeMap::new(),
            counted_time: None,
            losses: BTreeMap::new(),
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
        for (place, &(survey, run)) in runs.iter().enumerate() {
            let frames = &survey.runs[&run].frames;
            let mut held = self.held(run).intersection(frames);
            if !survey.damage.is_empty() {
                held.merge(&self.held(figures_of_run(run)).intersection(frames));
            }
            known += survey::count(&held);
            if held != *frames {
                self.find_key()?;
                let next = runs[place + 1..].iter().find(|(_, later)| *later == run);
                match self.count_file(survey, run, next.map(|(next, _)| *next)) {
                    Err(cause) if !is_gone(&cause) => {
                        return Err(unreadable(&survey.file.path, cause));
                    }
                    _ => {}
                }
            }
            if self.counted_time.is_some_and(|time| time.len_ms() >= COMMIT_SPAN_MS) {
                self.commit()?;
            }
            progress.advance(survey.file.len);
        }
        self.commit()?;
        self.done.known_frames += known;
        self.publish(runs, is_last_pass)
    }

    fn held(&mut self, run: u64) -> &mut RangeSet<u64> {
        self.stored.frames.entry(run).or_default()
    }

    fn open_for_writing(&mut self) -> Result<Store, Error> {
        // Naming the zone catches a store that someone else has made since the days were cut.
        let store = self.options.open_store(Some(self.calendar.0), &mut self.done.notes)?;
        if store.is_new() {
            self.done.made_store = Some(self.calendar);
        }
        Ok(store)
    }

    /// Gets the world's key, if these runs have players. A world that has none is given one.
    fn find_key(&mut self) -> Result<(), Error> {
        let CommitGroup { world, key_fingerprint } = self.destination;
        let Some(given) = key_fingerprint.filter(|_| self.key.is_none()) else { return Ok(()) };
        let Some(key_file) = &self.options.key_file else {
            self.key = Some(PlayerKey::from_secret("simulated"));
            return Ok(());
        };
        // While a key is being rolled out, the probes that lack it yet do not take it back.
        let is_keyless = given == PlayerKey::default().fingerprint();
        let wanted = |held: Option<&WorldKey>| {
            held.filter(|_| is_keyless).map_or(given, |held| held.fingerprint)
        };
        let held = self.stored.key.take();
        let mut file =
            held.filter(|held| held.fingerprint == wanted(Some(held))).and_then(|held| held.file);
        if file.is_none() {
            file = self.open_for_writing()?.write(world, |world| {
                let fingerprint = wanted(world.player_key()?.as_ref());
                key_file.claim(world, fingerprint, &mut self.done.notes)?;
                Ok::<_, Error>(world.player_key()?.and_then(|key| key.file))
            })?;
        }
        let file = file.ok_or_else(|| StoreError::Damaged("a world's key is not kept".into()))?;
        self.key = Some(key_file.key_of(world, &file)?);
        self.key_file_use = Some(file);
        Ok(())
    }

    /// Shows in SQL the last frames of those of our servers that have fallen silent.
    fn publish(&mut self, runs: &[(&Survey, u64)], is_last_pass: bool) -> Result<(), Error> {
        let now = Timestamp::from(Utc::now());
        let is_ours = |server: &str| runs.iter().any(|(file, run)| file.runs[run].server == server);
        let mut due = std::mem::take(&mut self.stored.unpublished);
        due.retain(|server, due| (is_last_pass || *due <= now) && is_ours(server));
        if due.is_empty() {
            return Ok(());
        }
        Ok(self.open_for_writing()?.write(&self.destination.world, |world| {
            due.keys().try_for_each(|server| world.publish(server, now))
        })?)
    }

    fn count_file(
        &mut self,
        survey: &Survey,
        run: u64,
        next: Option<&Survey>,
    ) -> Result<(), ReadError> {
        let key = self.key;
        let named_key =
            key.zip(self.destination.key_fingerprint).map(|(key, given)| key.rehash(given));
        self.summaries.player_keys = Vec::from_iter(named_key.map(|key| (Span::ALL_TIME, key)));
        let intended = survey.intended(run, next);
        let mut expected = intended.map(|numbers| numbers.start);
        let mut last_start = None;
        let mut counter = FrameCounter::default();
        let read = survey::for_frames(&survey.file, run, |sequence, frame| {
            let Some(mut frame) = frame else { return self.pass_over(survey, run, sequence) };
            // With the head of the file gone, not even its maps are known.
            if intended.is_some()
                && counter.is_new()
                && frame.owns_presence
                && frame.roster.is_none()
            {
                return;
            }
            let start = Timestamp(frame.start_ms);
            if let Some(first) = expected.as_mut().map(|next| std::mem::replace(next, sequence + 1))
            {
                self.note_lost(survey, run, Span::new(first, sequence), start);
            }
            last_start = Some(start);
            if let Some(key) = &key {
                portions::rehash(&mut frame, key);
            }
            self.count_frame(frame, intended.is_some(), &mut counter);
        });
        counter.settle(&mut self.summaries);
        if let (Some(first), Some(intended), Some(at)) = (expected, intended, last_start) {
            self.note_lost(survey, run, Span::new(first, intended.end), at);
        }
        read
    }

    fn pass_over(&mut self, survey: &Survey, run: u64, sequence: u64) {
        if !self.held(run).contains(sequence) {
            self.hold(run, sequence);
            let path = survey.file.path.display();
            self.done.warnings.push(format!("{path}: frame {sequence} makes no sense"));
        }
    }

    fn count_frame(
        &mut self,
        mut frame: Frame,
        is_in_damaged_file: bool,
        counter: &mut FrameCounter,
    ) {
        let Frame { run, sequence, .. } = frame;
        let is_adrift = is_in_damaged_file && frame.owns_presence && !counter.is_in_step_at(&frame);
        let has_figures = self.held(figures_of_run(run)).contains(sequence);
        if self.held(run).contains(sequence) || has_figures && is_adrift {
            return counter.skip(&frame, &mut self.summaries);
        }
        if is_adrift {
            counter.lose_track(&mut self.summaries);
            self.hold(figures_of_run(run), sequence);
            frame = portions::figures(frame);
        } else {
            self.hold(run, sequence);
            if has_figures {
                frame = portions::timeline(frame);
            }
        }
        counter.count_unsettled(&frame, &mut self.summaries);
        count_deleted(&frame, self.options, self.calendar, &mut self.losses);
        let time = Span::new(Timestamp(frame.start_ms), Timestamp(frame.end_ms));
        let so_far = self.counted_time.unwrap_or(time);
        self.counted_time = Some(Span::new(so_far.start.min(time.start), so_far.end.max(time.end)));
    }

    fn hold(&mut self, run: u64, sequence: u64) {
        self.held(run).insert(survey::only(sequence));
        self.counted.entry(run).or_default().insert(survey::only(sequence));
    }

    fn note_lost(&mut self, survey: &Survey, run: u64, numbers: Span<u64>, at: Timestamp) {
        if RangeSet::from_iter([numbers]).difference(self.held(run)).is_empty() {
            return;
        }
        let server = survey.runs[&run].server.as_str().into();
        let run = RunKey { server, origin: Origin::Probe, run: run.cast_signed() };
        let key = ServerDayKey { day: self.calendar.day_of(at), run, content_version: "".into() };
        let lost = LostFrames { at, first_sequence: numbers.start, end_sequence: numbers.end };
        let batch = self.losses.entry(self.destination.world.clone()).or_default();
        batch.server_days.entry(key).or_default().lost_frames.insert(lost);
    }

    fn commit(&mut self) -> Result<(), Error> {
        if self.counted.is_empty() {
            return Ok(());
        }
        let mut batch = self.summaries.take_batch();
        // A fresh table of names, so that a sparse world's does not grow without end.
        self.summaries = DaySummaryBuilder::new(self.calendar, MapTable::default());
        batch.frames = std::mem::take(&mut self.counted);
        let frames: u64 = batch.frames.values().map(survey::count).sum();
        let mut other_worlds = std::mem::take(&mut self.losses);
        batch.absorb(other_worlds.remove(&self.destination.world).unwrap_or_default());
        let drops: Vec<_> = other_worlds
            .values()
            .chain([&batch])
            .flat_map(|batch| &batch.server_days)
            .map(|(key, day)| {
                let held = self.stored.frames.get(&key.run.run.cast_unsigned());
                (key.run.server.clone(), drops_of(day, held))
            })
            .collect();

        let time = self.counted_time.take();
        let now = Timestamp::from(Utc::now());
        self.stored.unpublished =
            self.open_for_writing()?.write(&self.destination.world, |world| {
                for (name, batch) in other_worlds {
                    world.sibling(&name).add_live(batch, now)?;
                }
                self.add_to(world, batch, time, now)?;
                Ok::<_, Error>(world.unpublished_servers()?)
            })?;
        self.done.new_frames += frames;
        for (server, drops) in drops {
            self.done.drops.merge(&drops);
            self.done.drops_by_server.entry(server).or_default().merge(&drops);
        }
        self.done.newest = self.done.newest.max(time.map(|time| time.end));
        Ok(())
    }

    fn add_to(
        &self,
        world: &mut World<'_>,
        batch: Batch,
        time: Option<Span>,
        now: Timestamp,
    ) -> Result<(), Error> {
        if let Some(file) = &self.key_file_use
            && world.player_key()?.and_then(|key| key.file).as_ref() != Some(file)
        {
            // It was replaced meanwhile, so the pass must begin again, as after a race for frames.
            return Err(StoreError::AlreadyCollected.into());
        }
        world.add_live(batch, now)?;
        if let Some(time) = time
            && world.has_imports_during(time)?
        {
            let [from, to] = [time.start, time.end].map(|time| self.calendar.day_of(time));
            recount_beside_probes(world, Window { from, to })?;
        }
        if let Some(aliases) = &self.options.aliases {
            world.put_aliases(&**aliases)?;
        }
        Ok(())
    }
}
