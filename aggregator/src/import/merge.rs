//! The first half of an import: adds one server's new rows to its stored ones.
//!
//! Nothing is written for a day that gains no row.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use maplens_spool::PlayerKey;
use maplens_store::ImportedPart;
use maplens_summary::{Day, Origin, Span, Timestamp, Window};

use super::archive::{ArchivedRows, ROWS_PER_PART, StoredDay};
use super::file_outline::FileOutline;
use super::hashes::{player_of, rehash};
use super::remarks::local;
use super::revision::{PartRole, Workspace};
use super::sort::Sorted;
use super::source::SourceState;
use super::union::{self, Position};
use super::{ImportOptions, Imported};
use crate::count::Polling;
use crate::{Error, Row};

/// One file's share of one server's rows.
pub(super) struct NewFile {
    pub(super) outline: FileOutline,
    has_new_rows: bool,
    /// It has rows that another file had, so the two are of one server.
    repeats: bool,
}

impl NewFile {
    pub(super) fn at(time: Timestamp) -> Self {
        Self { outline: FileOutline::at(time), has_new_rows: false, repeats: false }
    }
}

/// One server's share of an import.
pub(super) struct RowMerge<'m, 'a, 'w> {
    pub(super) workspace: &'m mut Workspace<'a, 'w>,
    pub(super) source: &'m mut SourceState,
    pub(super) options: &'m ImportOptions<'m>,
    /// The world's.
    pub(super) key: PlayerKey,
    pub(super) server_index: u32,
    pub(super) rows: &'m mut Sorted,
    /// By their number.
    pub(super) files: BTreeMap<u32, NewFile>,
    pub(super) done: &'m mut Imported,
}

impl RowMerge<'_, '_, '_> {
    pub(super) fn run(mut self) -> Result<(), Error> {
        let calendar = self.workspace.world.calendar();
        if self.options.replace {
            let spans = Vec::from_iter(self.files.values().map(|file| file.outline.span()));
            spans.into_iter().try_for_each(|span| self.drop_rows_during(span))?;
        }
        while let Some(time) = self.next_new_time() {
            self.merge_day(calendar.day_of(time))?;
        }
        let files = std::mem::take(&mut self.files).into_values();
        let mut files = Vec::from_iter(files.filter(|file| file.has_new_rows));
        files.sort_by_key(|file| (file.outline.first, file.outline.last));
        files.into_iter().try_for_each(|file| self.accept(file))
    }

    fn drop_rows_during(&mut self, span: Span) -> Result<(), Error> {
        let calendar = self.workspace.world.calendar();
        let days = Window { from: calendar.day_of(span.start), to: calendar.day_of(span.end - 1) };
        self.source.forget_files_during(span);
        Ok(self.workspace.edit_parts(self.source, days, |kind, rows| {
            let before = rows.len();
            rows.retain(|row| kind == PartRole::State || !span.contains(row.time));
            self.done.replaced_rows += (before - rows.len()) as u64;
            rows.len() < before
        })?)
    }

    /// Checks a file against the others of its server, and keeps its outline.
    fn accept(&mut self, NewFile { mut outline, repeats, .. }: NewFile) -> Result<(), Error> {
        let calendar = self.workspace.world.calendar();
        let source = &mut *self.source;
        outline.player_key = self.key.rehash(self.options.key_fingerprint);
        for other in source.record.files.iter().filter(|other| other.overlaps(&outline)) {
            let both = other.span().overlap(outline.span());
            let server = source.server.to_string();
            if other.player_key != outline.player_key && other.has_players && outline.has_players {
                return Err(Error::OtherPlayerKey { server, at: local(both.start, calendar) });
            }
            if !repeats {
                if let Some(time) = outline.contradiction_with(other) {
                    return Err(Error::TwoServers { server, at: local(time, calendar) });
                }
                source.shared_time.insert(both);
            }
        }
        let days = calendar.day_of(outline.first)..=calendar.day_of(outline.last);
        source.record.removed_days.retain(|day| !days.contains(day));
        source.new_time.insert(outline.span());
        source.add_file(outline);
        Ok(())
    }

    fn next_new_time(&self) -> Option<Timestamp> {
        let (server, time) = self.rows.peek()?;
        (server == self.server_index).then_some(time)
    }

    fn merge_day(&mut self, day: Day) -> Result<(), Error> {
        let span = self.workspace.world.calendar().span_of(day);
        let mut stored = self.source.days.remove(&day).unwrap_or_default();
        let has_rows = |(_, stored): (_, &StoredDay)| !stored.rows.is_empty();
        let mut has_earlier = self.source.days.range(..day).any(has_rows);
        let has_later = self.source.days.range(day..).any(has_rows);
        // New parts are numbered after the old, which are read while the new are written.
        let mut number = stored.rows.last().copied().or(stored.state).unwrap_or(0);
        let mut unread = VecDeque::from(stored.rows.clone());
        let mut known = VecDeque::<Row>::new();
        let mut polling = Polling {
            interval_ms: self.options.interval_ms,
            is_last_map: self.options.is_last_map,
        };
        let mut rows = Vec::new();
        let mut new_parts = Vec::new();
        let mut kept_parts = 0;
        let new_before = self.done.new_rows;
        loop {
            if known.is_empty()
                && let Some(number) = unread.pop_front()
            {
                if self.done.new_rows == new_before {
                    // The parts so far stay as they are.
                    kept_parts = stored.rows.len() - unread.len() - 1;
                    rows.clear();
                }
                let part = self.workspace.read(self.source.id(), ImportedPart { day, number })?;
                if part.polling.interval_ms != polling.interval_ms {
                    let stored_s = part.polling.interval_ms as f64 / 1000.0;
                    return Err(Error::OtherInterval { day, stored_s });
                }
                polling.is_last_map |= part.polling.is_last_map;
                known = Arc::unwrap_or_clone(part).rows.into();
            }
            let new_time = self.next_new_time().filter(|time| span.contains(*time));
            let time = known.front().map(|row| row.time).into_iter().chain(new_time).min();
            if let Some(time) = time {
                let count = known.iter().take_while(|row| row.time == time).count();
                let mut instant: Vec<_> = known.drain(..count).collect();
                let is_known_end =
                    has_earlier && !has_later && known.is_empty() && unread.is_empty();
                self.add_new_rows(&mut instant, time, is_known_end)?;
                rows.append(&mut instant);
                has_earlier = true;
            }
            let is_full = rows.len() >= ROWS_PER_PART || (time.is_none() && !rows.is_empty());
            if is_full && self.done.new_rows > new_before {
                number += 1;
                let part = ArchivedRows { polling, rows: std::mem::take(&mut rows) };
                self.workspace.add(self.source.id(), ImportedPart { day, number }, part)?;
                new_parts.push(number);
            }
            if time.is_none() {
                break;
            }
        }
        if !new_parts.is_empty() {
            if let (Some(first), Some(last)) = (stored.rows.get(kept_parts), stored.rows.last()) {
                self.workspace.world.delete_imported_parts(
                    self.source.id(),
                    day,
                    *first..=*last,
                )?;
            }
            stored.rows.splice(kept_parts.., new_parts);
            self.source.mark_edited(day);
        }
        self.source.days.insert(day, stored);
        Ok(())
    }

    /// Adds each file's rows of an instant. `is_known_end`: the rows known so far end with it.
    fn add_new_rows(
        &mut self,
        known: &mut Vec<Row>,
        time: Timestamp,
        mut is_known_end: bool,
    ) -> Result<(), Error> {
        let mut files = self.rows.take((self.server_index, time)).map_err(Error::Scratch)?;
        if files.len() > 1 {
            files.sort_by_key(|(number, _)| {
                self.files.get(number).map(|file| (file.outline.first, file.outline.last))
            });
        }
        for (number, mut rows) in files {
            let Some(file) = self.files.get_mut(&number) else { continue };
            rows.iter_mut().for_each(|row| rehash(row, &self.key));
            let position = match (time == file.outline.first, time == file.outline.last) {
                (true, false) if is_known_end => Position::Seam,
                (false, true) => Position::End,
                _ => Position::Within,
            };
            if time == file.outline.first && known.is_empty() {
                self.source.file_starts.insert(time);
            }
            // Two servers may well start in one second, but no player is on both.
            let is_telling = self.source.origin == Origin::Counts
                || rows.iter().any(|row| player_of(row).is_some());
            let count = rows.len() as u64;
            let new = union::add(known, rows, position) as u64;
            file.has_new_rows |= new > 0;
            file.repeats |= new == 0 && is_telling;
            self.done.new_rows += new;
            self.done.known_rows += count - new;
            self.workspace.progress.advance(count);
            is_known_end &= time == file.outline.last;
        }
        Ok(())
    }
}
