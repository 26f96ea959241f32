//! Works one source's summaries out again from its stored rows.
//!
//! It starts a day before each stale one, and stops at the first later day that the counter reaches
//! in the state that is stored for it, since nothing after that can differ.

use std::collections::VecDeque;
use std::sync::Arc;

use chrono::Days;
use maplens_store::ImportedPart;
use maplens_summary::{Calendar, Day, HOUR_MS, Origin, Span, Timestamp, Window};

use super::archive::{ArchivedRows, StoredDay};
use super::better_sources::seen_better;
use super::counter::Counter;
use super::other_servers::{ArrivalElsewhere, OtherServers};
use super::remarks::Remarks;
use super::revision::{ALL_DAYS, Workspace};
use super::source::SourceState;
use super::summary_writer::{LaterRun, SummaryWriter};
use crate::count::Conflicts;
use crate::{Action, Error, Row};

/// A longer silence between two files may be downtime that neither marks.
const NOTABLE_SILENCE_MS: i64 = HOUR_MS;

pub(super) struct Recount<'r, 'a, 'w> {
    workspace: &'r mut Workspace<'a, 'w>,
    source: &'r SourceState,
    others: &'r mut OtherServers,
    /// The source's number among those.
    number: Option<usize>,
    remarks: &'r mut Remarks,
    calendar: Calendar,
    /// These two are of the days whose rows have changed.
    conflicts: Conflicts,
    unobserved: Vec<Span>,
}

/// The counting of a run of consecutive stored days.
struct Sweep<'a> {
    counter: Counter,
    writer: SummaryWriter<'a>,
    /// The time of the last row counted.
    last_time: Option<Timestamp>,
    /// Other servers' arrivals that the counter has not heard of, up to `next_arrivals`.
    arrivals: VecDeque<ArrivalElsewhere>,
    /// The first day whose arrivals are still to be read, and its start.
    next_arrivals: Option<(Day, Timestamp)>,
}

impl<'r> Recount<'r, '_, '_> {
    /// Counts a source's stale days, and gives the days whose summaries that replaced.
    pub(super) fn run(
        workspace: &mut Workspace<'_, '_>,
        source: &mut SourceState,
        others: &mut OtherServers,
        remarks: &mut Remarks,
    ) -> Result<Vec<Window>, Error> {
        let recount = Recount {
            calendar: workspace.world.calendar(),
            number: others.number_of(&source.server),
            workspace,
            source,
            others,
            remarks,
            conflicts: Conflicts::default(),
            unobserved: Vec::new(),
        };
        let replaced = recount.count_stale_days()?;
        source.stale.clear();
        for stored in source.days.values_mut() {
            stored.state.get_or_insert(0);
        }
        Ok(replaced)
    }

    fn count_stale_days(mut self) -> Result<Vec<Window>, Error> {
        let source = self.source;
        let mut next = source.stale.first();
        let Some(first) = next else { return Ok(Vec::new()) };
        self.prepare_summaries(self.day_before(*first))?;
        self.workspace.progress.begin("counting", source.stale.len() as u64);
        let mut replaced = Vec::new();
        while let Some(stale) = next {
            let stopped_at = self.count_from(*stale)?;
            let to = stopped_at.map_or(self.last_day_reached(), |day| day - Days::new(1));
            replaced.push(Window { from: self.day_before(*stale), to });
            next = stopped_at.and_then(|day| source.stale.range(day..).next());
        }
        self.remarks.unobserved(source, &self.unobserved, self.calendar);
        self.remarks.conflicts(
            source,
            self.conflicts,
            self.calendar,
            &self.workspace.summaries.maps,
        )?;
        Ok(replaced)
    }

    /// New rows decide how long the last run or poll before them lasted.
    fn day_before(&self, stale: Day) -> Day {
        self.source.days.range(..stale).next_back().map_or(stale, |(day, _)| *day)
    }

    /// The last day that the source has, or had, any figures for. A poll stands for up to a day.
    fn last_day_reached(&self) -> Day {
        let last = self.source.days.keys().next_back().max(self.source.stale.last());
        match last {
            Some(last) if self.source.origin != Origin::Stays => *last + Days::new(1),
            _ => ALL_DAYS.to,
        }
    }

    fn prepare_summaries(&mut self, from: Day) -> Result<(), Error> {
        let source = self.source;
        let window = Window { from, to: self.last_day_reached() };
        let Workspace { world, summaries, .. } = &mut *self.workspace;
        summaries.seen_better = seen_better(world, source.id(), window, &mut summaries.maps)?;
        if let Some(overlap) =
            summaries.seen_better.all_time().intersection(&source.new_time).extent()
        {
            self.remarks.seen_better(source, overlap, self.calendar);
        }
        let with_players = source.record.files.iter().filter(|file| file.has_players);
        summaries.player_keys = with_players.map(|file| (file.span(), file.player_key)).collect();
        summaries.leave_out(source.record.removed_days.clone());
        Ok(())
    }

    /// Counts from a stale day, and gives the day at which it could stop.
    fn count_from(&mut self, stale: Day) -> Result<Option<Day>, Error> {
        let source = self.source;
        let from = self.day_before(stale);
        let mut sweep = self.resume(from)?;
        for (&day, stored) in source.days.range(from..) {
            if day > from || stored.state.is_none() {
                let (is_as_stored, run) = self.keep_state(&mut sweep, day, stored)?;
                if is_as_stored
                    && day > stale
                    && !self.is_needed(day)
                    && self.try_stop(&mut sweep, day, stored, run)?
                {
                    return Ok(Some(day));
                }
            }
            // The day of the last row is still open: what follows decides how it ended.
            if let Some(open) = sweep.last_time.map(|time| self.calendar.day_of(time)) {
                sweep.writer.write_if_large(
                    self.workspace.world,
                    &mut self.workspace.summaries,
                    open,
                )?;
            }
            sweep.counter.take_conflicts();
            for &number in &stored.rows {
                let part = self.read(day, number)?;
                self.count(&mut sweep, day, &part)?;
            }
            if source.edited.contains(&day) {
                self.conflicts.absorb(sweep.counter.take_conflicts());
            }
            self.workspace.progress.advance(source.stale.contains(&day).into());
        }
        self.finish_counting(&mut sweep)?;
        sweep.writer.finish(self.workspace.world, &mut self.workspace.summaries, None)?;
        Ok(None)
    }

    /// A counter as it stood at the start of a day.
    fn resume(&mut self, day: Day) -> Result<Sweep<'r>, Error> {
        let source = self.source;
        let midnight = self.calendar.span_of(day).start;
        let number = source.days.get(&day).and_then(|stored| stored.state);
        let state = number.map(|number| self.read(day, number)).transpose()?;
        let mut state = Arc::unwrap_or_clone(state.unwrap_or_default());
        let last_time = state.rows.last().map(|row| row.time);
        let Workspace { world, summaries, .. } = &mut *self.workspace;
        // An older import may since have moved the start of the run back.
        if let (Some(Row { time, action: Action::Start { .. }, .. }), Some(now)) =
            (state.rows.first_mut(), last_time)
        {
            *time = world.run_at(source.id(), now, Day::default())?.map_or(*time, Timestamp);
        }
        summaries.floor = midnight;
        let mut counter = Counter::new(source.id(), source.record.limits, summaries);
        counter.restore(&state, summaries);
        let writer = SummaryWriter::new(world, source.id(), day)?;
        let next_arrivals = self.arrivals_from(self.calendar.day_of(last_time.unwrap_or(midnight)));
        Ok(Sweep { counter, writer, last_time, arrivals: VecDeque::new(), next_arrivals })
    }

    /// Stores the counter's state for a day. Gives whether it was stored already, and its run.
    fn keep_state(
        &mut self,
        sweep: &mut Sweep,
        day: Day,
        stored: &StoredDay,
    ) -> Result<(bool, i64), Error> {
        let source = self.source;
        let state = sweep.counter.state(&mut self.workspace.summaries);
        let start = state.rows.first().filter(|_| source.origin == Origin::Events);
        let run = start.map_or(0, |start| start.time.0);
        if let Some(number) = stored.state {
            let old = self.read(day, number)?;
            // A stored day that follows on from rows that are not here has had its past pruned.
            let has_lost_rows = source.first_loss.is_some_and(|first| first <= day);
            if old.rows.last().map(|row| row.time) > sweep.last_time && !has_lost_rows {
                return Err(Error::Pruned(day));
            }
            if is_same_state(&old, &state) {
                return Ok((true, run));
            }
            self.workspace.world.delete_imported_parts(source.id(), day, number..=number)?;
        }
        let part = ImportedPart { day, number: stored.state.unwrap_or(0) };
        self.workspace.add(source.id(), part, state)?;
        Ok((false, run))
    }

    /// Whether a day is stale, or is the last one before a stale one.
    fn is_needed(&self, day: Day) -> bool {
        let next_stale = self.source.stale.range(day..).next();
        next_stale.is_some_and(|stale| self.source.days.range(day..*stale).nth(1).is_none())
    }

    /// Ends a sweep before a day, unless the days after it cannot stay as they are.
    fn try_stop(
        &mut self,
        sweep: &mut Sweep,
        day: Day,
        stored: &StoredDay,
        run: i64,
    ) -> Result<bool, Error> {
        // The day's first rows decide how the day before it ended.
        let part = self.read(day, stored.rows[0])?;
        let (Some(first), Some(last), Some(now)) =
            (part.rows.first(), part.rows.last(), sweep.last_time)
        else {
            return Ok(false);
        };
        let Workspace { world, summaries, .. } = &mut *self.workspace;
        let stored_run = match self.source.origin {
            Origin::Events if !sweep.counter.continues_run(first) => None,
            Origin::Events => world.run_at(self.source.id(), now, day)?,
            _ => Some(run),
        };
        let later = stored_run.map(|stored_as| LaterRun { run, stored_as });
        if !sweep.counter.is_settled_at(last.time)
            || !sweep.writer.can_end(world, summaries, day, later)?
        {
            return Ok(false);
        }
        self.count(sweep, day, &part)?;
        let Workspace { world, summaries, .. } = &mut *self.workspace;
        sweep.counter.finish(summaries);
        sweep.writer.finish(world, summaries, Some((day, later)))?;
        Ok(true)
    }

    fn count(&mut self, sweep: &mut Sweep, day: Day, part: &ArchivedRows) -> Result<(), Error> {
        let midnight = self.calendar.span_of(day).start;
        let is_edited = self.source.edited.contains(&day);
        for rows in part.instants() {
            let next = &rows[0];
            if is_edited {
                self.remark_on_silence(&sweep.counter, next);
            }
            if sweep.last_time < Some(midnight) {
                self.count_silent_days(sweep, midnight, next)?;
            }
            self.tell_of_arrivals(sweep, next.time, Some(next))?;
            sweep.counter.instant(rows, part.polling, &mut self.workspace.summaries);
            sweep.last_time = Some(next.time);
        }
        Ok(())
    }

    fn remark_on_silence(&mut self, counter: &Counter, next: &Row) {
        if let Some(since) = counter.unobserved_since(next) {
            self.unobserved.push(Span::new(since, next.time));
        } else if self.source.file_starts.contains(&next.time)
            && let Some(since) = counter.silent_since(next)
            && next.time - since > NOTABLE_SILENCE_MS
        {
            self.remarks.silence_between_files(
                self.source,
                Span::new(since, next.time),
                self.calendar,
            );
        }
    }

    /// Days without a row are counted one by one, to bound memory.
    fn count_silent_days(
        &mut self,
        sweep: &mut Sweep,
        midnight: Timestamp,
        next: &Row,
    ) -> Result<(), Error> {
        while let Some(since) = sweep.counter.silent_since(next).filter(|since| *since < midnight) {
            let last_day = self.calendar.day_of(since);
            let until = self.calendar.span_of(last_day).end.max(self.workspace.summaries.floor);
            let next_day = self.calendar.day_of(until);
            self.tell_of_arrivals(sweep, until, Some(next))?;
            let Workspace { world, summaries, .. } = &mut *self.workspace;
            sweep.counter.pass(until, summaries);
            if self.source.record.removed_days.range(last_day..=next_day).next().is_some() {
                sweep.counter.reach_removed_days(summaries);
            }
            sweep.writer.write_if_large(world, summaries, next_day)?;
        }
        Ok(())
    }

    fn finish_counting(&mut self, sweep: &mut Sweep) -> Result<(), Error> {
        if let Some(last_exit) = sweep.counter.last_exit() {
            self.tell_of_arrivals(sweep, last_exit, None)?;
        }
        sweep.counter.finish(&mut self.workspace.summaries);
        Ok(())
    }

    /// Tells the counter who has entered another server since its last row, up to a time.
    fn tell_of_arrivals(
        &mut self,
        sweep: &mut Sweep,
        until: Timestamp,
        next: Option<&Row>,
    ) -> Result<(), Error> {
        let Some(server) = self.number else { return Ok(()) };
        while let Some((day, _)) = sweep.next_arrivals.filter(|(_, start)| *start <= until) {
            let arrivals = self.others.ending_stays_on(server, day, self.workspace)?.into_iter();
            sweep.arrivals.extend(arrivals.filter(|arrival| Some(arrival.time) > sweep.last_time));
            sweep.next_arrivals = self.arrivals_from(day + Days::new(1));
        }
        while let Some(arrival) = sweep.arrivals.pop_front_if(|arrival| arrival.time <= until) {
            sweep.counter.entered_elsewhere(
                arrival.player,
                arrival.time,
                next,
                &mut self.workspace.summaries,
            );
        }
        Ok(())
    }

    fn arrivals_from(&self, day: Day) -> Option<(Day, Timestamp)> {
        self.others.first_day_from(day).map(|day| (day, self.calendar.span_of(day).start))
    }

    fn read(&mut self, day: Day, number: i64) -> Result<Arc<ArchivedRows>, Error> {
        let place = ImportedPart { day, number };
        // A new part is in memory only until it has been read, so it is searched for these first.
        self.others.find_arrivals(day, self.workspace)?;
        Ok(self.workspace.read(self.source.id(), place)?)
    }
}

/// The order of a state's rows means nothing, and neither does the time at which its run began.
fn is_same_state(one: &ArchivedRows, other: &ArchivedRows) -> bool {
    let facts = |part: &ArchivedRows| {
        let fact = |row: &Row| {
            let time = Some(row.time).filter(|_| !matches!(row.action, Action::Start { .. }));
            postcard::to_stdvec(&(time, row.map, row.instance, &row.action)).ok()
        };
        let mut facts: Vec<_> = part.rows.iter().map(fact).collect();
        facts.sort_unstable();
        facts
    };
    one.polling == other.polling && one.rows.len() == other.rows.len() && facts(one) == facts(other)
}
