//! The journal: the summaries of days that are still being collected, in compressed entries.
//!
//! While a server's day has entries, they hold all of its summaries. Its rows in `map_days` and
//! `server_days` then have empty blobs, and only plain figures for SQL.
//!
//! The plain figures that SQL sees are rewritten after each 12 minutes of data, and the summaries
//! move into `map_days` when the next day begins. Very small worlds, backlogs and imports are
//! written directly.

use std::collections::BTreeMap;
use std::sync::Arc;

use maplens_summary::{
    MapDay, MapDayKey, MapName, Parts, RunKey, ServerDay, ServerDayKey, Timestamp,
};

use super::origin;
use super::source_day::{ONE_SOURCE_DAY, SourceDay, Summaries};
use crate::blobs::{Blob, InBlobs, column_list, encoded};
use crate::schema::JOURNAL;
use crate::value::{Value, values};
use crate::{Result, StoreError, World};

const QUICK_LEVEL: i32 = 6;
/// Saves 7% of an entry, and so of much of a server's log, at nine times the cost.
const THOROUGH_LEVEL: i32 = 16;
/// Readers wait for a commit, and this much takes about a tenth of a second at the thorough level.
const MOST_THOROUGH_BYTES: usize = 500_000;

/// What is known of an entry without reading it.
#[derive(Clone, Copy, Debug)]
pub(super) struct JournalEntry {
    /// Rises within its day.
    pub(super) number: i64,
    /// The plain figures were written with it, and so include it and all before it.
    pub(super) is_published: bool,
    pub(super) running_ms: i64,
    pub(super) committed_at: Timestamp,
}

/// The rest of each row's key: a server's run or a map's key, after the content version.
type RowKeys<'a> = (Vec<(&'a str, i64)>, Vec<(&'a str, &'a str)>);
/// One blob of each server's row and of each map's, in the order of the keys.
type RowBlobs<Bytes> = (Vec<Bytes>, Vec<Bytes>);

impl World<'_> {
    /// The days that have entries, and those entries in order.
    pub(super) fn journal(&mut self) -> Result<BTreeMap<SourceDay, Vec<JournalEntry>>> {
        let mut days = BTreeMap::<SourceDay, Vec<JournalEntry>>::new();
        if !JOURNAL.exists_in(self.version) {
            return Ok(days);
        }
        let sql = "SELECT day, server, origin, entry_number, is_published, running_ms, \
                   committed_at FROM maplens.journal WHERE world = ? ORDER BY entry_number";
        self.backend.query(sql, &values![self.name], &mut |row| {
            let server = row[1].get::<&str>()?.into();
            let source = SourceDay { day: row[0].get()?, server, origin: origin(&row[2])? };
            days.entry(source).or_default().push(JournalEntry {
                number: row[3].get()?,
                is_published: row[4].get()?,
                running_ms: row[5].get()?,
                committed_at: row[6].get()?,
            });
            Ok(())
        })?;
        Ok(days)
    }

    /// Merges a day's entries from a number on, leaving out the maps whose keys are not wanted.
    pub(super) fn read_entries(
        &mut self,
        source: &SourceDay,
        from: i64,
        parts: Parts,
        is_wanted: &dyn Fn(&str) -> bool,
    ) -> Result<Summaries> {
        let blobs = MapDay::blobs_for(parts);
        let sql = format!(
            "SELECT row_keys, {} FROM maplens.journal WHERE {ONE_SOURCE_DAY} AND entry_number >= ?",
            column_list(&blobs)
        );
        let parameters = [&source.parameters(self.name)[..], &values![from]].concat();
        let mut summaries = Summaries::default();
        self.backend.query(&sql, &parameters, &mut |row| {
            summaries.absorb(unpack(source, row, &blobs, parts, is_wanted)?);
            Ok(())
        })?;
        Ok(summaries)
    }

    /// Deletes a day's entries from a number on.
    pub(super) fn delete_entries(&mut self, source: &SourceDay, from: i64) -> Result<()> {
        let sql =
            format!("DELETE FROM maplens.journal WHERE {ONE_SOURCE_DAY} AND entry_number >= ?");
        self.backend.execute(&sql, &[&source.parameters(self.name)[..], &values![from]].concat())
    }

    pub(super) fn add_entry(
        &mut self,
        source: &SourceDay,
        entry: JournalEntry,
        Summaries { servers, maps }: &Summaries,
    ) -> Result<()> {
        let keys: RowKeys<'_> = (
            servers.keys().map(|key| (&*key.content_version, key.run.run)).collect(),
            maps.keys().map(|key| (&*key.content_version, key.map.key())).collect(),
        );
        let mut row = source.parameters(self.name).to_vec();
        row.extend(values![entry.number, entry.is_published, entry.running_ms, entry.committed_at]);
        row.push(compressed(&keys));
        for &blob in MapDay::BLOBS {
            let blobs: RowBlobs<Vec<u8>> = (
                servers.values().map(|day| day.encode(blob)).collect(),
                maps.values().map(|day| day.encode(blob.in_journal())).collect(),
            );
            row.push(compressed(&blobs));
        }
        self.backend.insert(&JOURNAL, &mut std::iter::once(row))
    }
}

fn compressed(value: &impl serde::Serialize) -> Value<'static> {
    let plain = encoded(value);
    let level = if plain.len() <= MOST_THOROUGH_BYTES { THOROUGH_LEVEL } else { QUICK_LEVEL };
    let bytes = zstd::bulk::compress(&plain, level);
    Value::Blob(bytes.expect("compressing in memory cannot fail").into())
}

fn damaged(cause: impl std::fmt::Display) -> StoreError {
    StoreError::Damaged(format!("a journal entry cannot be read: {cause}"))
}

/// Reads an entry from its keys and some of its blobs.
fn unpack(
    source: &SourceDay,
    cells: &[Value<'_>],
    blobs: &[Blob],
    parts: Parts,
    is_wanted: &dyn Fn(&str) -> bool,
) -> Result<Summaries> {
    let cells = cells.iter().map(|cell| zstd::decode_all(cell.get::<&[u8]>()?).map_err(damaged));
    let cells = cells.collect::<Result<Vec<_>>>()?;
    let (runs, maps): RowKeys<'_> = postcard::from_bytes(&cells[0])?;
    let columns = cells[1..].iter().map(|cell| postcard::from_bytes::<RowBlobs<&[u8]>>(cell));
    let (of_servers, of_maps): (Vec<_>, Vec<_>) = columns.collect::<postcard::Result<_>>()?;

    let SourceDay { day, ref server, origin } = *source;
    let mut summaries = Summaries::default();
    for (index, (version, run)) in runs.into_iter().enumerate() {
        let run = RunKey { server: server.clone(), origin, run };
        let key = ServerDayKey { day, run, content_version: version.into() };
        summaries.servers.insert(key, row_at::<ServerDay>(index, blobs, &of_servers, parts)?);
    }
    for (index, (version, map)) in maps.into_iter().enumerate().filter(|(_, key)| is_wanted(key.1))
    {
        let content_version = Arc::from(version);
        let map = MapName::from_stored(map, map);
        let key = MapDayKey { day, server: server.clone(), origin, content_version, map };
        summaries.maps.insert(key, Box::new(row_at(index, blobs, &of_maps, parts)?));
    }
    Ok(summaries)
}

fn row_at<T: InBlobs>(
    index: usize,
    blobs: &[Blob],
    columns: &[Vec<&[u8]>],
    parts: Parts,
) -> Result<T> {
    let cells = blobs.iter().zip(columns).map(|(blob, column)| {
        Ok((
            blob.in_journal(),
            *column.get(index).ok_or_else(|| damaged("it has more keys than rows"))?,
        ))
    });
    T::from_blobs(cells, parts)
}
