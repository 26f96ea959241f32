//! The first half of an import: adds one server's new rows to its stored ones.
//!
//! Nothing is written for a day that gains no row.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use maplens_store::{ImportSource, ImportedPart, World};
use maplens_summary::{Day, Timestamp, Window};

use super::archive::{
    Archive, Part, ROWS_PER_PART, StoredDay, StoredDays, read_stored, stored_days,
};
use super::sort::Sorted;
use super::union::{self, Position};
use super::{Extent, Imported};
use crate::count::Polling;
use crate::{Error, MapTable, Progress, Row};

/// One server's share of an import.
pub(super) struct Incoming<'a, 's> {
    pub(super) source: ImportSource<'s>,
    pub(super) server_index: u32,
    pub(super) rows: &'a mut Sorted,
    /// By file.
    pub(super) extents: &'a BTreeMap<u32, Extent>,
    pub(super) polling: Polling,
    pub(super) replace: bool,
}

/// A source's rows after the merge.
#[derive(Default)]
pub(super) struct Merged {
    pub(super) days: StoredDays,
    /// The days that gained or lost rows.
    pub(super) changed: BTreeSet<Day>,
    pub(super) first_replaced: Option<Day>,
    /// The instants at which a file begins with rows that are all new.
    pub(super) file_starts: BTreeSet<Timestamp>,
}

pub(super) struct Merge<'a, 's, 'w> {
    pub(super) archive: &'a mut Archive<'s>,
    pub(super) world: &'a mut World<'w>,
    pub(super) incoming: Incoming<'a, 's>,
    pub(super) maps: &'a mut MapTable,
    pub(super) done: &'a mut Imported,
    pub(super) progress: &'a dyn Progress,
}

impl Merge<'_, '_, '_> {
    pub(super) fn run(mut self) -> Result<Merged, Error> {
        let calendar = self.world.calendar();
        let mut merged =
            Merged { days: stored_days(self.world, self.incoming.source)?, ..Merged::default() };
        for file in self.incoming.extents.values().filter(|_| self.incoming.replace) {
            let covered =
                Window { from: calendar.day_of(file.first), to: calendar.day_of(file.last) };
            for (day, stored) in merged.days.range_mut(covered.from..=covered.to) {
                if let (Some(first), Some(last)) = (stored.rows.first(), stored.rows.last()) {
                    self.world.delete_imported_parts(self.incoming.source, *day, *first..=*last)?;
                    stored.rows.clear();
                    merged.changed.insert(*day);
                    self.done.replaced_days += 1;
                }
            }
        }
        merged.first_replaced = merged.changed.first().copied();
        while let Some(time) = self.next_new_time() {
            self.merge_day(calendar.day_of(time), &mut merged)?;
        }
        for (day, emptied) in merged.days.extract_if(.., |_, stored| stored.rows.is_empty()) {
            let state = emptied.state.unwrap_or_default();
            self.world.delete_imported_parts(self.incoming.source, day, state..=state)?;
        }
        Ok(merged)
    }

    fn next_new_time(&self) -> Option<Timestamp> {
        let (server, time) = self.incoming.rows.peek()?;
        (server == self.incoming.server_index).then_some(time)
    }

    fn merge_day(&mut self, day: Day, merged: &mut Merged) -> Result<(), Error> {
        let (source, span) = (self.incoming.source, self.world.calendar().span_of(day));
        let old = merged.days.remove(&day).unwrap_or_default();
        let has_rows = |(_, stored): (_, &StoredDay)| !stored.rows.is_empty();
        let (mut has_earlier, has_later) =
            (merged.days.range(..day).any(has_rows), merged.days.range(day..).any(has_rows));
        // New parts are numbered after the old, which are read while the new are written.
        let mut number = old.rows.last().copied().or(old.state).unwrap_or(0);
        let (mut unread, mut known) = (VecDeque::from(old.rows.clone()), VecDeque::<Row>::new());
        let (mut polling, mut rows, mut parts) = (self.incoming.polling, Vec::new(), Vec::new());
        let (new_before, mut kept) = (self.done.new_rows, 0);
        loop {
            if known.is_empty()
                && let Some(number) = unread.pop_front()
            {
                if self.done.new_rows == new_before {
                    // The parts so far stay as they are.
                    kept = old.rows.len() - unread.len() - 1;
                    rows.clear();
                }
                let part =
                    read_stored(self.world, source, ImportedPart { day, number }, self.maps)?;
                if part.polling.interval_ms != polling.interval_ms {
                    return Err(Error::OtherInterval {
                        day,
                        stored_s: part.polling.interval_ms as f64 / 1000.0,
                    });
                }
                polling.is_last_map |= part.polling.is_last_map;
                known = part.rows.into();
            }
            let new_time = self.next_new_time().filter(|time| span.contains(*time));
            let time = known.front().map(|row| row.time).into_iter().chain(new_time).min();
            if let Some(time) = time {
                let count = known.iter().take_while(|row| row.time == time).count();
                let mut instant: Vec<_> = known.drain(..count).collect();
                let is_known_end =
                    has_earlier && !has_later && known.is_empty() && unread.is_empty();
                self.add_new_rows(&mut instant, time, is_known_end, &mut merged.file_starts)?;
                rows.append(&mut instant);
                has_earlier = true;
            }
            let is_full = rows.len() >= ROWS_PER_PART || (time.is_none() && !rows.is_empty());
            if is_full && self.done.new_rows > new_before {
                number += 1;
                let part = Part { polling, rows: std::mem::take(&mut rows) };
                self.archive.add(
                    self.world,
                    source,
                    ImportedPart { day, number },
                    part,
                    self.maps,
                )?;
                parts.push(number);
            }
            if time.is_none() {
                break;
            }
        }
        let mut stored = old;
        if !parts.is_empty() {
            if let (Some(first), Some(last)) = (stored.rows.get(kept), stored.rows.last()) {
                self.world.delete_imported_parts(source, day, *first..=*last)?;
            }
            stored.rows.splice(kept.., parts);
            merged.changed.insert(day);
        }
        merged.days.insert(day, stored);
        Ok(())
    }

    /// Adds each file's rows of an instant. `is_known_end`: the rows known so far end with it.
    fn add_new_rows(
        &mut self,
        known: &mut Vec<Row>,
        time: Timestamp,
        mut is_known_end: bool,
        file_starts: &mut BTreeSet<Timestamp>,
    ) -> Result<(), Error> {
        let files =
            self.incoming.rows.take((self.incoming.server_index, time)).map_err(Error::Scratch)?;
        let mut files: Vec<_> =
            files.into_iter().map(|(file, rows)| (self.incoming.extents[&file], rows)).collect();
        files.sort_by_key(|(extent, _)| (extent.first, extent.last));
        for (extent, rows) in files {
            let position = match (time == extent.first, time == extent.last) {
                (true, false) if is_known_end => Position::Seam,
                (false, true) => Position::End,
                _ => Position::Within,
            };
            if time == extent.first && known.is_empty() {
                file_starts.insert(time);
            }
            let count = rows.len() as u64;
            let new = union::add(known, rows, position) as u64;
            self.done.new_rows += new;
            self.done.known_rows += count - new;
            self.progress.advance(count);
            is_known_end &= time == extent.last;
        }
        Ok(())
    }
}
