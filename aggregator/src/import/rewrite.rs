//! Works one source's days out again, from its stored rows and the new ones together.

use std::collections::BTreeMap;

use maplens_store::{ImportSource, ImportedPart, World};
use maplens_summary::{Day, HOUR_MS, Span, Timestamp, Window};

use super::archive::{Part, ROWS_PER_PART, StoredRows};
use super::counter::Counter;
use super::sort::Sorted;
use super::union::{self, Position};
use super::{Extent, Imported};
use crate::count::Tally;
use crate::{Error, Progress, Row};

/// Map days held before they are written: some tens of megabytes.
const TALLY_LIMIT: usize = 5_000;
/// A longer silence between two files may be downtime that neither marks.
const NOTABLE_SILENCE_MS: i64 = HOUR_MS;

/// One server's share of an import.
pub(super) struct Incoming<'a> {
    pub(super) source: ImportSource<'a>,
    pub(super) server_index: u32,
    pub(super) rows: &'a mut Sorted,
    /// By file.
    pub(super) extents: &'a BTreeMap<u32, Extent>,
    pub(super) interval_ms: i64,
    pub(super) replace: bool,
}

pub(super) struct Rewrite<'a, 'w> {
    world: &'a mut World<'w>,
    incoming: Incoming<'a>,
    tally: &'a mut Tally,
    done: &'a mut Imported,
    progress: &'a dyn Progress,
    counter: Counter,
    /// The stored days that are still to be rewritten.
    stored: BTreeMap<Day, Vec<ImportedPart>>,
    /// The time of the last row before the current instant.
    last_time: Option<Timestamp>,
}

impl<'a, 'w> Rewrite<'a, 'w> {
    pub(super) fn new(
        world: &'a mut World<'w>,
        incoming: Incoming<'a>,
        tally: &'a mut Tally,
        done: &'a mut Imported,
        progress: &'a dyn Progress,
    ) -> Result<Self, Error> {
        let mut stored = BTreeMap::<Day, Vec<_>>::new();
        for part in world.imported_parts(incoming.source)? {
            stored.entry(part.day).or_default().push(part);
        }
        let counter = Counter::new(incoming.source, tally);
        Ok(Self { world, incoming, tally, done, progress, counter, stored, last_time: None })
    }

    pub(super) fn run(mut self) -> Result<(), Error> {
        let Some(first_new) = self.next_new_day() else { return Ok(()) };
        // New rows decide how long the last run or poll before them lasted.
        let from = self.stored.range(..first_new).next_back().map_or(first_new, |(day, _)| *day);
        self.stored = self.stored.split_off(&from);
        self.tally.floor = self.world.calendar().span_of(from).start;
        self.world.delete_summaries(self.incoming.source, from)?;
        if let Some(parts) = self.stored.get(&from) {
            let state =
                Part::read(self.world, self.incoming.source, parts[0], &mut self.tally.maps)?;
            self.last_time = state.rows.last().map(|row| row.time);
            state.rows.iter().for_each(|row| self.counter.row(row, state.interval_ms, self.tally));
        }
        while let Some(day) = self.stored.keys().copied().take(1).chain(self.next_new_day()).min() {
            self.rewrite_day(day)?;
        }
        self.counter.finish(self.tally);
        Ok(self.world.add(self.tally.take_batch())?)
    }

    fn next_new_time(&self) -> Option<Timestamp> {
        let (server, time) = self.incoming.rows.peek()?;
        (server == self.incoming.server_index).then_some(time)
    }

    fn next_new_day(&self) -> Option<Day> {
        self.next_new_time().map(|time| self.world.calendar().day_of(time))
    }

    fn is_replaced(&self, day: Day) -> bool {
        let calendar = self.world.calendar();
        let days = |file: &Extent| Window {
            from: calendar.day_of(file.first),
            to: calendar.day_of(file.last),
        };
        self.incoming.replace && self.incoming.extents.values().any(|file| days(file).contains(day))
    }

    fn rewrite_day(&mut self, day: Day) -> Result<(), Error> {
        let (source, span) = (self.incoming.source, self.world.calendar().span_of(day));
        let old_parts = self.stored.remove(&day).unwrap_or_default();
        if let Some(state) = old_parts.first().filter(|_| self.done.replaced_days == 0) {
            // A stored day that follows on from rows that are not here has had its past pruned.
            let state = Part::read(self.world, source, *state, &mut self.tally.maps)?;
            if state.rows.last().map(|row| row.time) > self.last_time && !self.is_replaced(day) {
                return Err(Error::Pruned(day));
            }
        }
        let is_dropped = !old_parts.is_empty() && self.is_replaced(day);
        self.done.replaced_days += u64::from(is_dropped);
        let kept_parts = old_parts.get(1..).filter(|_| !is_dropped).unwrap_or_default();
        let mut stored = StoredRows::new(kept_parts);
        stored.peek(self.world, source, &mut self.tally.maps)?;
        let interval_ms = stored.interval_ms.unwrap_or(self.incoming.interval_ms);
        if interval_ms != self.incoming.interval_ms && self.next_new_day() == Some(day) {
            return Err(Error::OtherInterval { day, stored_s: interval_ms as f64 / 1000.0 });
        }

        // New parts are numbered after the old, which are read while the new are written.
        let mut next = ImportedPart { day, number: old_parts.last().map_or(0, |p| p.number + 1) };
        let mut state = Some(self.counter.state(self.tally));
        let mut rows = Vec::new();
        loop {
            let instant = self.next_instant(&mut stored, span)?;
            if let Some(first) = instant.first() {
                self.pass_silent_days(first, span.start)?;
            }
            instant.iter().for_each(|row| self.counter.row(row, interval_ms, self.tally));
            let is_last = instant.is_empty();
            rows.extend(instant);
            if rows.len() >= ROWS_PER_PART || is_last && !rows.is_empty() {
                let part = Part { interval_ms, rows: std::mem::take(&mut rows) };
                for part in state.take().into_iter().chain([part]) {
                    self.world.add_imported_part(source, next, &part.pack(&self.tally.maps))?;
                    next.number += 1;
                }
            }
            if is_last {
                break;
            }
        }
        if let Some(last) = old_parts.last() {
            self.world.delete_imported_parts(source, *last)?;
        }
        self.write_if_large()
    }

    /// All rows of the day's next instant, stored and new; none at the day's end.
    fn next_instant(&mut self, stored: &mut StoredRows, day: Span) -> Result<Vec<Row>, Error> {
        let stored_time = stored.peek(self.world, self.incoming.source, &mut self.tally.maps)?;
        let new_time = self.next_new_time().filter(|time| day.contains(*time));
        let Some(time) = stored_time.into_iter().chain(new_time).min() else {
            return Ok(Vec::new());
        };
        let mut known = stored.take(time);
        let mut known_ends_here = stored.is_finished() && self.stored.is_empty();

        let mut files: Vec<(Extent, u32, Vec<Row>)> = Vec::new();
        let key = (self.incoming.server_index, time);
        while let Some(entry) = self.incoming.rows.next_at(key).map_err(Error::Scratch)? {
            match files.last_mut() {
                Some((_, file, rows)) if *file == entry.file => rows.push(entry.row),
                _ => files.push((self.incoming.extents[&entry.file], entry.file, vec![entry.row])),
            }
        }
        files.sort_by_key(|(extent, ..)| (extent.first, extent.last));
        for (extent, _, rows) in files {
            let position = match (time == extent.first, time == extent.last) {
                (true, false) if known_ends_here && self.last_time.is_some() => Position::Seam,
                (false, true) => Position::End,
                _ => Position::Within,
            };
            if time == extent.first && known.is_empty() {
                self.note_silence_before(&rows[0]);
            }
            let count = rows.len() as u64;
            let new = union::add(&mut known, rows, position) as u64;
            self.done.new_rows += new;
            self.done.known_rows += count - new;
            self.progress.advance(count);
            known_ends_here &= time == extent.last;
        }
        self.last_time = Some(time);
        Ok(known)
    }

    fn note_silence_before(&mut self, first: &Row) {
        let since = self.counter.silent_since(first);
        if let Some(since) = since.filter(|since| first.time - *since > NOTABLE_SILENCE_MS) {
            let local = |time| self.world.calendar().local(time).format("%Y-%m-%d %H:%M");
            self.done.warnings.push(format!(
                "server {:?} has no rows from {} to {}, and no `stop` or `start`, so it is taken \
                 to have kept running; if it was down, import a `stop` row for it",
                self.incoming.source.server,
                local(since),
                local(first.time)
            ));
        }
    }

    /// Counts the days without a row before a day's first, one by one, to bound memory.
    fn pass_silent_days(&mut self, next: &Row, midnight: Timestamp) -> Result<(), Error> {
        while let Some(since) = self.counter.silent_since(next).filter(|since| *since < midnight) {
            let calendar = self.world.calendar();
            let day_end = calendar.span_of(calendar.day_of(since)).end;
            self.counter.pass(day_end.max(self.tally.floor), self.tally);
            self.write_if_large()?;
        }
        Ok(())
    }

    fn write_if_large(&mut self) -> Result<(), Error> {
        if self.tally.size() > TALLY_LIMIT {
            self.world.add(self.tally.take_batch())?;
        }
        Ok(())
    }
}
