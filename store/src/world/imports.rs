//! The rows that imports were made from, kept so that days can be worked out again when more come.

use std::ops::RangeInclusive;

use maplens_summary::{Batch, Day, Origin, Timestamp, Window, split_at};

use super::commit::RowContent;
use super::{ONE_SOURCE_DAY, origin};
use crate::schema::{
    BOSS_EVENTS, IMPORT_SOURCES, IMPORTED_ROWS, MAP_DAYS, MAP_FLOWS, OBSERVED_SPANS, PLAYER_DAYS,
    RUN_MAPS, SERVER_DAYS, STALL_REPORTS, Table,
};
use crate::value::{Value, values};
use crate::{Result, StoreError, World};

/// Few enough that no statement comes near a server's time-out.
const DAYS_PER_DELETE: usize = 4;

const SUMMARY_TABLES: [&Table; 7] = [
    &MAP_DAYS,
    &SERVER_DAYS,
    &OBSERVED_SPANS,
    &STALL_REPORTS,
    &BOSS_EVENTS,
    &PLAYER_DAYS,
    &MAP_FLOWS,
];

const ONE_SOURCE: &str = "world = ? AND server = ? AND origin = ?";

/// One server's imports of one kind.
#[derive(Clone, Copy, Debug)]
pub struct ImportSource<'a> {
    pub server: &'a str,
    pub origin: Origin,
}

impl<'a> ImportSource<'a> {
    /// The parameters of [`ONE_SOURCE`], and then some more.
    fn parameters(self, world: &'a str, more: &[Value<'a>]) -> Vec<Value<'a>> {
        [&values![world, self.server, self.origin.as_str()], more].concat()
    }
}

/// Names a piece of a source's day. The store does not look inside.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ImportedPart {
    pub day: Day,
    /// Its place within the day.
    pub number: i64,
}

impl World<'_> {
    /// Every source's parts, by server, origin, day and number.
    pub fn imported_parts(&mut self) -> Result<Vec<(String, Origin, ImportedPart)>> {
        let sql =
            "SELECT server, origin, day, part_number FROM maplens.imported_rows WHERE world = ?";
        let mut parts = self.select(sql, &values![self.name], |row| {
            let part = ImportedPart { day: row[2].get()?, number: row[3].get()? };
            Ok((row[0].get::<&str>()?.to_owned(), origin(&row[1])?, part))
        })?;
        parts.sort();
        Ok(parts)
    }

    /// What is kept of each source apart from its days. The store does not look inside.
    pub fn source_records(&mut self) -> Result<Vec<(String, Origin, Vec<u8>)>> {
        let sql = "SELECT server, origin, content FROM maplens.import_sources WHERE world = ?";
        self.select(sql, &values![self.name], |row| {
            let server = row[0].get::<&str>()?.to_owned();
            Ok((server, origin(&row[1])?, row[2].get::<&[u8]>()?.to_vec()))
        })
    }

    /// Replaces a source's record, or with `None` deletes it.
    pub fn put_source_record(
        &mut self,
        source: ImportSource<'_>,
        content: Option<&[u8]>,
    ) -> Result<()> {
        let sql = format!("DELETE FROM maplens.import_sources WHERE {ONE_SOURCE}");
        self.backend.execute(&sql, &source.parameters(self.name, &[]))?;
        let row = content.map(|content| source.parameters(self.name, &values![content]));
        self.backend.insert(&IMPORT_SOURCES, &mut row.into_iter())
    }

    /// A part's content.
    pub fn imported_part(
        &mut self,
        source: ImportSource<'_>,
        part: ImportedPart,
    ) -> Result<Vec<u8>> {
        let sql = format!(
            "SELECT content FROM maplens.imported_rows WHERE {ONE_SOURCE_DAY} AND part_number = ?"
        );
        let parameters =
            values![self.name, part.day, source.server, source.origin.as_str(), part.number];
        self.select(&sql, &parameters, |row| Ok(row[0].get::<&[u8]>()?.to_vec()))?
            .pop()
            .ok_or_else(|| StoreError::Damaged(format!("rows imported for {} are gone", part.day)))
    }

    /// Adds parts, each with its content.
    pub fn add_imported_parts<'p>(
        &mut self,
        parts: impl Iterator<Item = (ImportSource<'p>, ImportedPart, &'p [u8])>,
    ) -> Result<()> {
        let world = self.name;
        let mut rows = parts.map(|(source, part, content)| {
            let origin = source.origin.as_str();
            values![world, part.day, source.server, origin, part.number, content].to_vec()
        });
        self.backend.insert(&IMPORTED_ROWS, &mut rows)
    }

    /// Deletes some parts of a day.
    pub fn delete_imported_parts(
        &mut self,
        source: ImportSource<'_>,
        day: Day,
        numbers: RangeInclusive<i64>,
    ) -> Result<()> {
        let sql = format!(
            "DELETE FROM maplens.imported_rows WHERE {ONE_SOURCE} AND day = ? \
             AND part_number >= ? AND part_number <= ?"
        );
        let more = values![day, *numbers.start(), *numbers.end()];
        self.backend.execute(&sql, &source.parameters(self.name, &more))
    }

    /// The last day for which a source has summaries.
    pub fn last_summarised_day(&mut self, source: ImportSource<'_>) -> Result<Option<Day>> {
        let parameters = source.parameters(self.name, &[]);
        let mut last = None;
        for Table { name, .. } in SUMMARY_TABLES {
            let sql = format!("SELECT MAX(day) FROM maplens.{name} WHERE {ONE_SOURCE}");
            last = last.max(self.select(&sql, &parameters, |row| row[0].get())?.pop().flatten());
        }
        Ok(last)
    }

    /// Deletes a source's summaries for some days.
    pub fn delete_summaries(&mut self, source: ImportSource<'_>, days: Window) -> Result<()> {
        SUMMARY_TABLES.into_iter().try_for_each(|table| self.delete_days(table, source, days))
    }

    /// Adds a batch whose days from `from` on are not stored. What it has for earlier days, and its
    /// registrations, are merged.
    pub fn add_summaries(&mut self, from: Day, mut batch: Batch) -> Result<()> {
        // With nothing to merge, all these days go in at once.
        let servers = split_at(&mut batch.server_days, |key| key.day >= from);
        self.insert_server_days(&servers, RowContent::Summaries)?;
        let maps = split_at(&mut batch.map_days, |key| key.day >= from);
        self.insert_map_days(&maps, RowContent::Summaries)?;
        self.insert_player_days(&servers, &maps)?;
        if batch == Batch::default() { Ok(()) } else { self.add(batch) }
    }

    /// Deletes a source's registrations of the maps that its runs first named on some days.
    pub fn delete_registrations(&mut self, source: ImportSource<'_>, days: Window) -> Result<()> {
        self.delete_days(&RUN_MAPS, source, days)
    }

    fn delete_days(&mut self, table: &Table, source: ImportSource<'_>, days: Window) -> Result<()> {
        let rows =
            format!("FROM maplens.{} WHERE {ONE_SOURCE} AND day >= ? AND day <= ?", table.name);
        let parameters = source.parameters(self.name, &values![days.from, days.to]);
        let sql = format!("SELECT DISTINCT day {rows} ORDER BY day");
        let stored: Vec<Day> = self.select(&sql, &parameters, |row| row[0].get())?;
        for piece in stored.chunks(DAYS_PER_DELETE) {
            let parameters =
                source.parameters(self.name, &values![piece[0], piece[piece.len() - 1]]);
            self.backend.execute(&format!("DELETE {rows}"), &parameters)?;
        }
        Ok(())
    }

    /// The latest run of an event log that began by an instant and has a stored day from `from` on.
    pub fn run_at(
        &mut self,
        source: ImportSource<'_>,
        time: Timestamp,
        from: Day,
    ) -> Result<Option<i64>> {
        let sql = format!(
            "SELECT MAX(run) FROM maplens.server_days WHERE {ONE_SOURCE} AND run <= ? AND day >= ?"
        );
        let parameters = source.parameters(self.name, &values![time.0, from]);
        Ok(self.select(&sql, &parameters, |row| row[0].get())?.pop().flatten())
    }

    /// The keys of the maps that a run first named on some days.
    pub fn registered_keys(
        &mut self,
        source: ImportSource<'_>,
        run: i64,
        days: Window,
    ) -> Result<Vec<String>> {
        let sql = format!(
            "SELECT map_key FROM maplens.run_maps WHERE {ONE_SOURCE} AND run = ? AND day >= ? AND day <= ?"
        );
        let parameters = source.parameters(self.name, &values![run, days.from, days.to]);
        self.select(&sql, &parameters, |row| Ok(row[0].get::<&str>()?.to_owned()))
    }

    /// Deletes a run's registrations of some maps, where they are dated `from` or later.
    pub fn unregister_from(
        &mut self,
        source: ImportSource<'_>,
        run: i64,
        from: Day,
        keys: &[&str],
    ) -> Result<()> {
        let sql =
            format!("DELETE FROM maplens.run_maps WHERE {ONE_SOURCE} AND run = ? AND day >= ?");
        self.for_maps(&sql, &source.parameters(self.name, &values![run, from]), keys)
    }

    /// Gives a run's rows another id, from a day on. Writers are not granted `UPDATE`.
    pub fn rename_run(
        &mut self,
        source: ImportSource<'_>,
        old: i64,
        new: i64,
        from: Day,
    ) -> Result<()> {
        let parameters = source.parameters(self.name, &values![old, from]);
        for table in [&SERVER_DAYS, &OBSERVED_SPANS, &RUN_MAPS] {
            let name = table.name;
            let columns = table.column_names();
            let copied = columns
                .iter()
                .map(|column| if *column == "run" { "CAST(? AS BIGINT)" } else { column });
            let copied = copied.collect::<Vec<_>>().join(", ");
            let columns = columns.join(", ");
            let rows = format!("FROM maplens.{name} WHERE {ONE_SOURCE} AND run = ? AND day >= ?");
            let sql = format!("INSERT INTO maplens.{name} ({columns}) SELECT {copied} {rows}");
            self.backend.execute(&sql, &[&values![new], &parameters[..]].concat())?;
            self.backend.execute(&format!("DELETE {rows}"), &parameters)?;
        }
        Ok(())
    }

    /// Forgets the maps that only deleted rows had named.
    pub fn forget_unnamed_maps(&mut self) -> Result<()> {
        let sql = "DELETE FROM maplens.maps WHERE world = ? AND in_catalog = ? \
                   AND last_pruned_visit_at IS NULL \
                   AND map_key NOT IN (SELECT map_key FROM maplens.run_maps WHERE world = ?) \
                   AND map_key NOT IN (SELECT map_key FROM maplens.boss_events WHERE world = ?)";
        self.backend.execute(sql, &values![self.name, false, self.name, self.name])
    }
}
