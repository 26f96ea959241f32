//! The second half of an import: works one source's summaries out again from its stored rows.
//!
//! It starts a day before each change, and stops at the first later day that the counter reaches in
//! the state that is stored for it, since nothing after that can differ.

use std::sync::Arc;

use maplens_store::{ImportSource, ImportedPart, World};
use maplens_summary::{Day, HOUR_MS, Origin, Timestamp};

use super::archive::{Archive, Part, StoredDay};
use super::counter::Counter;
use super::merge::Merged;
use super::summaries::{LaterRun, Summaries};
use super::{Imported, warnings};
use crate::count::{Conflicts, Tally};
use crate::{Action, Error, Progress, Row};

/// A longer silence between two files may be downtime that neither marks.
const NOTABLE_SILENCE_MS: i64 = HOUR_MS;

pub(super) struct Recount<'a, 's, 'w> {
    pub(super) archive: &'a mut Archive<'s>,
    pub(super) world: &'a mut World<'w>,
    pub(super) source: ImportSource<'s>,
    pub(super) merged: &'a Merged,
    pub(super) tally: &'a mut Tally,
    pub(super) done: &'a mut Imported,
    pub(super) progress: &'a dyn Progress,
}

/// The counting of a run of consecutive stored days.
struct Pass<'a> {
    counter: Counter,
    summaries: Summaries<'a>,
    /// The time of the last row counted.
    last_time: Option<Timestamp>,
}

impl<'s> Recount<'_, 's, '_> {
    pub(super) fn run(mut self) -> Result<(), Error> {
        let (mut next, mut conflicts) = (self.merged.changed.first(), Conflicts::default());
        self.progress.begin("counting", self.merged.changed.len() as u64);
        while let Some(changed) = next {
            let stopped_at = self.count_from(*changed, &mut conflicts)?;
            next = stopped_at.and_then(|day| self.merged.changed.range(day..).next());
        }
        let calendar = self.world.calendar();
        self.done.warnings.extend(warnings::conflicts(
            self.source,
            conflicts,
            calendar,
            &self.tally.maps,
        ));
        Ok(())
    }

    /// Counts from a changed day, and gives the day at which it could stop.
    fn count_from(
        &mut self,
        changed: Day,
        conflicts: &mut Conflicts,
    ) -> Result<Option<Day>, Error> {
        let merged = self.merged;
        // New rows decide how long the last run or poll before them lasted.
        let from = merged.days.range(..changed).next_back().map_or(changed, |(day, _)| *day);
        let mut pass = self.resume(from)?;
        for (&day, stored) in merged.days.range(from..) {
            let is_changed = merged.changed.contains(&day);
            if day > from || stored.state.is_none() {
                let (is_as_stored, run) = self.keep_state(&mut pass, day, stored)?;
                if is_as_stored
                    && day > changed
                    && !self.is_needed(day)
                    && self.try_stop(&mut pass, day, stored, run)?
                {
                    return Ok(Some(day));
                }
            }
            // The day of the last row is still open: what follows decides how it ended.
            if let Some(open) = pass.last_time.map(|time| self.world.calendar().day_of(time)) {
                pass.summaries.write_if_large(self.world, self.tally, open)?;
            }
            pass.counter.take_conflicts();
            for &number in &stored.rows {
                let part = self.read(day, number)?;
                self.count(&mut pass, day, &part)?;
            }
            if is_changed {
                conflicts.absorb(pass.counter.take_conflicts());
                self.progress.advance(1);
            }
        }
        pass.counter.finish(self.tally);
        pass.summaries.finish(self.world, self.tally, None)?;
        Ok(None)
    }

    /// A counter as it stood at the start of a day.
    fn resume(&mut self, day: Day) -> Result<Pass<'s>, Error> {
        self.tally.floor = self.world.calendar().span_of(day).start;
        let mut counter = Counter::new(self.source, self.tally);
        let number = self.merged.days.get(&day).and_then(|stored| stored.state);
        let state = number.map(|number| self.read(day, number)).transpose()?;
        let mut state = Arc::unwrap_or_clone(state.unwrap_or_default());
        let last_time = state.rows.last().map(|row| row.time);
        // An older import may since have moved the start of the run back.
        if let (Some(Row { time, action: Action::Start { .. }, .. }), Some(now)) =
            (state.rows.first_mut(), last_time)
        {
            *time = self.world.run_at(self.source, now, Day::default())?.map_or(*time, Timestamp);
        }
        state.instants().for_each(|rows| counter.instant(rows, state.polling, self.tally));
        Ok(Pass { counter, summaries: Summaries::new(self.world, self.source, day)?, last_time })
    }

    /// Stores the counter's state for a day. Gives whether it was stored already, and its run.
    fn keep_state(
        &mut self,
        pass: &mut Pass,
        day: Day,
        stored: &StoredDay,
    ) -> Result<(bool, i64), Error> {
        let state = pass.counter.state(self.tally);
        let start = state.rows.first().filter(|_| self.source.origin == Origin::Events);
        let run = start.map_or(0, |start| start.time.0);
        if let Some(number) = stored.state {
            let old = self.read(day, number)?;
            // A stored day that follows on from rows that are not here has had its past pruned.
            let has_lost_rows = self.merged.first_replaced.is_some_and(|first| first <= day);
            if old.rows.last().map(|row| row.time) > pass.last_time && !has_lost_rows {
                return Err(Error::Pruned(day));
            }
            if is_same_state(&old, &state) {
                return Ok((true, run));
            }
            self.world.delete_imported_parts(self.source, day, number..=number)?;
        }
        let part = ImportedPart { day, number: stored.state.unwrap_or(0) };
        self.archive.add(self.world, self.source, part, state, &self.tally.maps)?;
        Ok((false, run))
    }

    /// Whether a day has changed, or is the last one before a change.
    fn is_needed(&self, day: Day) -> bool {
        let next_change = self.merged.changed.range(day..).next();
        next_change.is_some_and(|change| self.merged.days.range(day..*change).nth(1).is_none())
    }

    /// Ends a pass before a day, unless the days after it cannot stay as they are.
    fn try_stop(
        &mut self,
        pass: &mut Pass,
        day: Day,
        stored: &StoredDay,
        run: i64,
    ) -> Result<bool, Error> {
        // The day's first rows decide how the day before it ended.
        let part = self.read(day, stored.rows[0])?;
        let (Some(first), Some(last), Some(now)) =
            (part.rows.first(), part.rows.last(), pass.last_time)
        else {
            return Ok(false);
        };
        let stored_run = match self.source.origin {
            Origin::Events if pass.counter.silent_since(first).is_none() => None,
            Origin::Events => self.world.run_at(self.source, now, day)?,
            _ => Some(run),
        };
        let later = stored_run.map(|stored_as| LaterRun { run, stored_as });
        if !pass.counter.is_settled_at(last.time)
            || !pass.summaries.can_end(self.world, self.tally, day, later)?
        {
            return Ok(false);
        }
        self.count(pass, day, &part)?;
        pass.counter.finish(self.tally);
        pass.summaries.finish(self.world, self.tally, Some((day, later)))?;
        Ok(true)
    }

    fn count(&mut self, pass: &mut Pass, day: Day, part: &Part) -> Result<(), Error> {
        let (calendar, midnight) =
            (self.world.calendar(), self.world.calendar().span_of(day).start);
        for rows in part.instants() {
            let first = &rows[0];
            if self.merged.file_starts.contains(&first.time)
                && let Some(since) = pass.counter.silent_since(first)
                && first.time - since > NOTABLE_SILENCE_MS
            {
                self.done.warnings.push(warnings::silence(
                    self.source,
                    since,
                    first.time,
                    calendar,
                ));
            }
            // Days without a row are counted one by one, to bound memory.
            while pass.last_time < Some(midnight)
                && let Some(since) =
                    pass.counter.silent_since(first).filter(|since| *since < midnight)
            {
                let until = calendar.span_of(calendar.day_of(since)).end.max(self.tally.floor);
                pass.counter.pass(until, self.tally);
                pass.summaries.write_if_large(self.world, self.tally, calendar.day_of(until))?;
            }
            pass.counter.instant(rows, part.polling, self.tally);
            pass.last_time = Some(first.time);
        }
        Ok(())
    }

    fn read(&mut self, day: Day, number: i64) -> Result<Arc<Part>, Error> {
        Ok(self.archive.read(
            self.world,
            self.source,
            ImportedPart { day, number },
            &mut self.tally.maps,
        )?)
    }
}

/// The order of a state's rows means nothing, and neither does the time at which its run began.
fn is_same_state(one: &Part, other: &Part) -> bool {
    let facts = |part: &Part| {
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
