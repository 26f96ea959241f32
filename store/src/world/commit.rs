//! Adds batches to a world, writing as little as it can.
//!
//! Merging a few minutes into a day's rows means writing the whole day again, which would flood
//! a server's transaction log. So a collector's small batches go into the [journal](super::journal),
//! the plain figures that SQL sees are *published* every quarter hour, and the rows get their
//! summaries once, when the day is over.

use std::collections::{BTreeMap, BTreeSet};

use maplens_summary::{Batch, HOUR_MS, MINUTE_MS, Parts, Timestamp};

use super::journal::JournalEntry;
use super::source_day::{ONE_SOURCE_DAY, SourceDay, Summaries};
use crate::blobs::InBlobs;
use crate::schema::{
    MAP_DAYS, MAP_FLOWS, OBSERVED_SPANS, PLAYER_DAYS, SERVER_DAYS, STALL_REPORTS, Table,
};
use crate::{Result, World};

/// The third commit at the default interval of five minutes passes this, and the second does not.
const MOST_UNPUBLISHED_MS: i64 = 12 * MINUTE_MS;
/// The same by the clock, for a server that has stopped: two intervals after its commit.
const LONGEST_WAIT_MS: i64 = 9 * MINUTE_MS;
/// Every question about today reads all its entries, so this many short ones are merged into one.
/// Each takes a question some 5 ms, and each merge adds to the log.
const MOST_SHORT_ENTRIES: usize = 60;
/// Batches this long come so seldom that rewriting their day is cheap. Entries this long are few.
const LONG_BATCH_MS: i64 = HOUR_MS;
/// A day this small can be rewritten at every commit, for some 40 MB of log in all.
const SMALL_DAY_BYTES: usize = 64_000;
/// About what a row's plain figures and index entries add to its blobs.
const ROW_BYTES: usize = 500;

/// What a day's rows are written with.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum RowContent {
    Summaries,
    /// The summaries are in the journal.
    FiguresOnly,
}

impl World<'_> {
    /// Merges a batch into the world's rows.
    pub fn add(&mut self, batch: Batch) -> Result<()> {
        let journal = self.journal()?;
        for (source, added) in self.add_all_but_summaries(batch)?.by_source_day() {
            self.rewrite_day(&source, journal.contains_key(&source), added)?;
        }
        Ok(())
    }

    /// Merges one of a stream of batches. Questions see it at once, and SQL within a quarter hour.
    pub fn add_live(&mut self, batch: Batch, now: Timestamp) -> Result<()> {
        let mut journal = self.journal()?;
        let days = self.add_all_but_summaries(batch)?.by_source_day();
        let Some(today) = days.keys().next_back().map(|source| source.day) else { return Ok(()) };
        for (source, added) in days {
            match journal.remove(&source) {
                entries if source.day < today || added.running_ms() >= LONG_BATCH_MS => {
                    self.rewrite_day(&source, entries.is_some(), added)?;
                }
                Some(entries) => self.append(&source, &entries, added, now)?,
                None => self.add_to_day_without_entries(&source, added, now)?,
            }
        }
        let mut past = journal.into_keys().filter(|source| source.day < today);
        past.try_for_each(|source| self.rewrite_day(&source, true, Summaries::default()))
    }

    /// The servers whose last batches SQL does not show yet, each with the time at which to
    /// [publish](Self::publish) them if no more come.
    pub fn unpublished_servers(&mut self) -> Result<BTreeMap<String, Timestamp>> {
        let journal = self.journal()?;
        let due = journal.iter().filter_map(|(source, entries)| {
            Some((source.server.to_string(), publish_by(entries)?))
        });
        Ok(due.collect())
    }

    /// Brings a server's plain figures up to date, though no batch has come.
    pub fn publish(&mut self, server: &str, now: Timestamp) -> Result<()> {
        for (source, entries) in self.journal()? {
            if *source.server == *server && !unpublished(&entries).is_empty() {
                self.append_and_publish(&source, &entries, Summaries::default(), now)?;
            }
        }
        Ok(())
    }

    /// Moves every summary from the journal into its row.
    pub(super) fn empty_journal(&mut self) -> Result<()> {
        let mut days = self.journal()?.into_keys();
        days.try_for_each(|source| self.rewrite_day(&source, true, Summaries::default()))
    }

    fn add_all_but_summaries(&mut self, batch: Batch) -> Result<Summaries> {
        self.add_frames(&batch.frames)?;
        self.add_maps(&batch.maps)?;
        self.add_registrations(&batch.registrations)?;
        self.add_boss_events(&batch.boss_events)?;
        Ok(Summaries { servers: batch.server_days, maps: batch.map_days })
    }

    fn rewrite_day(
        &mut self,
        source: &SourceDay,
        has_entries: bool,
        added: Summaries,
    ) -> Result<()> {
        let mut day = self.take_day(source, has_entries)?;
        day.absorb(added);
        self.insert_rows(&day, RowContent::Summaries)
    }

    fn add_to_day_without_entries(
        &mut self,
        source: &SourceDay,
        added: Summaries,
        now: Timestamp,
    ) -> Result<()> {
        let mut day = self.take_day(source, false)?;
        let is_small = is_small(&day);
        day.absorb(added);
        if is_small {
            self.insert_rows(&day, RowContent::Summaries)
        } else {
            self.add_entry(source, next_entry(&[], &day, true, now), &day)?;
            self.insert_rows(&day, RowContent::FiguresOnly)
        }
    }

    fn append(
        &mut self,
        source: &SourceDay,
        entries: &[JournalEntry],
        added: Summaries,
        now: Timestamp,
    ) -> Result<()> {
        let waiting = unpublished(entries).iter().map(|entry| entry.running_ms);
        let is_due = waiting.sum::<i64>() + added.running_ms() >= MOST_UNPUBLISHED_MS
            || publish_by(entries).is_some_and(|due| due <= now)
            || short(entries).len() >= MOST_SHORT_ENTRIES;
        // A run's maps are found through its row in `server_days`, so that row cannot wait.
        if is_due || self.has_new_run(source, &added)? {
            self.append_and_publish(source, entries, added, now)
        } else {
            self.add_entry(source, next_entry(entries, &added, false, now), &added)
        }
    }

    fn append_and_publish(
        &mut self,
        source: &SourceDay,
        entries: &[JournalEntry],
        mut added: Summaries,
        now: Timestamp,
    ) -> Result<()> {
        if let merged @ [first, ..] = short(entries)
            && merged.len() >= MOST_SHORT_ENTRIES
        {
            added.absorb(self.read_entries(source, first.number, Parts::ALL, &|_| true)?);
            self.delete_entries(source, first.number)?;
        }
        let entry = next_entry(entries, &added, true, now);
        self.add_entry(source, entry, &added)?;
        let first = unpublished(entries).first().unwrap_or(&entry).number;
        let changed = self.read_entries(source, first, Parts::NONE, &|_| true)?.maps;
        let changed: BTreeSet<&str> = changed.keys().map(|key| key.map.key()).collect();
        let parts = Parts { sketches: true, quarters: true, ..Parts::NONE };
        let day = self.read_entries(source, 0, parts, &|key| changed.contains(key))?;

        self.delete_day(source, &[&SERVER_DAYS, &OBSERVED_SPANS, &STALL_REPORTS])?;
        let sql = format!("DELETE FROM maplens.map_days WHERE {ONE_SOURCE_DAY}");
        let keys = Vec::from_iter(changed);
        self.for_maps(&sql, &source.parameters(self.name), &keys)?;
        self.insert_rows(&day, RowContent::FiguresOnly)
    }

    /// Reads a day's summaries and deletes its rows and entries.
    fn take_day(&mut self, source: &SourceDay, has_entries: bool) -> Result<Summaries> {
        let day = if has_entries {
            let day = self.read_entries(source, 0, Parts::ALL, &|_| true)?;
            self.delete_entries(source, 0)?;
            day
        } else {
            self.read_day(source)?
        };
        if !day.servers.is_empty() || !day.maps.is_empty() {
            self.delete_rows(source)?;
        }
        Ok(day)
    }

    /// The summaries of a day that has no entries.
    pub(super) fn read_day(&mut self, source: &SourceDay) -> Result<Summaries> {
        let parameters = source.parameters(self.name);
        let servers = self.read_server_days(ONE_SOURCE_DAY, &parameters, Parts::ALL)?;
        let fetched = self.fetch_map_days(ONE_SOURCE_DAY, &parameters, Parts::ALL, None)?;
        let mut maps = Vec::new();
        fetched.decode(|key, day| maps.push((key, day)))?;
        Ok(Summaries { servers: servers.into_iter().collect(), maps: maps.into_iter().collect() })
    }

    /// Deletes what [`insert_rows`](Self::insert_rows) wrote.
    pub(super) fn delete_rows(&mut self, source: &SourceDay) -> Result<()> {
        self.delete_day(source, &[&SERVER_DAYS, &OBSERVED_SPANS, &STALL_REPORTS, &MAP_DAYS])?;
        self.delete_day(source, &[&PLAYER_DAYS, &MAP_FLOWS])
    }

    pub(super) fn delete_day(&mut self, source: &SourceDay, tables: &[&Table]) -> Result<()> {
        tables.iter().try_for_each(|table| {
            let sql = format!("DELETE FROM maplens.{} WHERE {ONE_SOURCE_DAY}", table.name);
            self.backend.execute(&sql, &source.parameters(self.name))
        })
    }

    pub(super) fn insert_rows(&mut self, day: &Summaries, content: RowContent) -> Result<()> {
        self.insert_server_days(&day.servers, content)?;
        if content == RowContent::Summaries {
            self.insert_player_days(&day.servers, &day.maps)?;
        }
        self.insert_map_days(&day.maps, content)
    }

    fn has_new_run(&mut self, source: &SourceDay, added: &Summaries) -> Result<bool> {
        let sql = format!("SELECT run FROM maplens.server_days WHERE {ONE_SOURCE_DAY}");
        let runs: Vec<i64> =
            self.select(&sql, &source.parameters(self.name), |row| row[0].get())?;
        Ok(added.servers.keys().any(|key| !runs.contains(&key.run.run)))
    }
}

/// The entries at the end that the plain figures leave out.
pub(super) fn unpublished(entries: &[JournalEntry]) -> &[JournalEntry] {
    entries.rsplit(|entry| entry.is_published).next().unwrap_or_default()
}

/// The entries at the end that are worth merging.
fn short(entries: &[JournalEntry]) -> &[JournalEntry] {
    entries.rsplit(|entry| entry.running_ms >= LONG_BATCH_MS).next().unwrap_or_default()
}

fn publish_by(entries: &[JournalEntry]) -> Option<Timestamp> {
    unpublished(entries).first().map(|entry| entry.committed_at + LONGEST_WAIT_MS)
}

fn next_entry(
    entries: &[JournalEntry],
    added: &Summaries,
    is_published: bool,
    now: Timestamp,
) -> JournalEntry {
    let number = entries.last().map_or(0, |last| last.number + 1);
    JournalEntry { number, is_published, running_ms: added.running_ms(), committed_at: now }
}

fn is_small(day: &Summaries) -> bool {
    fn row_bytes<T: InBlobs>(summary: &T) -> usize {
        ROW_BYTES + T::BLOBS.iter().map(|blob| summary.encode(*blob).len()).sum::<usize>()
    }
    let rows =
        day.servers.values().map(row_bytes).chain(day.maps.values().map(|day| row_bytes(&**day)));
    rows.sum::<usize>() < SMALL_DAY_BYTES
}
