//! One world of a store, within a transaction. Each file reads and writes one kind of row.

mod aliases;
mod bosses;
mod commit;
mod copy;
mod frames;
mod imports;
mod journal;
mod map_days;
mod maps;
mod player_days;
mod player_key;
mod players_seen;
mod prune;
mod registrations;
mod remove;
mod scan;
mod server_days;
mod source;
mod source_day;
mod stalls;

pub use imports::{ImportSource, ImportedPart};
use maplens_summary::{Calendar, Day, Origin, Parts};
pub use player_key::{KeyFileUse, WorldKey};
pub use remove::Removal;
pub use source_day::SourceDay;

use self::commit::RowContent;
use self::source_day::ONE_SOURCE_DAY;
use crate::backend::{Backend, OnRow};
use crate::blobs::{Blob, InBlobs};
use crate::schema::Table;
use crate::value::{Value, values};
use crate::{Result, StoreError};

/// Sending more keys than this costs more than a statement that counts rows.
const MANY_KEYS: usize = 1000;

/// A world, open for the length of one transaction.
pub struct World<'a> {
    pub(crate) backend: &'a mut dyn Backend,
    pub(crate) name: &'a str,
    pub(crate) calendar: Calendar,
    /// The store's schema version. An older one can only be read.
    pub(crate) version: i64,
}

impl World<'_> {
    pub fn name(&self) -> &str {
        self.name
    }

    /// How the store cuts its days.
    pub fn calendar(&self) -> Calendar {
        self.calendar
    }

    /// Another world of the store, within the same transaction.
    pub fn sibling<'b>(&'b mut self, name: &'b str) -> World<'b> {
        World { backend: self.backend, name, calendar: self.calendar, version: self.version }
    }

    /// The days for which a table has rows, in order.
    fn days_in(&mut self, table: &Table) -> Result<Vec<Day>> {
        let sql =
            format!("SELECT DISTINCT day FROM maplens.{} WHERE world = ? ORDER BY day", table.name);
        self.select(&sql, &values![self.name], |row| row[0].get())
    }

    fn select<T>(
        &mut self,
        sql: &str,
        parameters: &[Value<'_>],
        mut read: impl FnMut(&[Value<'_>]) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut rows = Vec::new();
        self.backend.query(sql, parameters, &mut |row| {
            rows.push(read(row)?);
            Ok(())
        })?;
        Ok(rows)
    }

    /// Reads some maps' rows of a table, and perhaps others' too: where the keys outnumber the
    /// rows, it is quicker not to send them.
    fn read_at_least(
        &mut self,
        columns: &str,
        rows: &str,
        parameters: &[Value<'_>],
        keys: &[&str],
        on_row: &mut OnRow<'_>,
    ) -> Result<()> {
        let sql = format!("SELECT {columns} FROM {rows}");
        if keys.len() > MANY_KEYS && self.count(rows, parameters)? <= keys.len() as u64 {
            return self.backend.query(&sql, parameters, on_row);
        }
        let statements = self.narrowed(&sql, parameters, keys);
        statements.iter().try_for_each(|(sql, values)| self.backend.query(sql, values, on_row))
    }

    /// `rows` is a table and its `WHERE` clause.
    fn count(&mut self, rows: &str, parameters: &[Value<'_>]) -> Result<u64> {
        let sql = format!("SELECT CAST(COUNT(*) AS BIGINT) FROM {rows}");
        Ok(self.select(&sql, parameters, |row| row[0].get())?.pop().unwrap_or(0))
    }

    /// Runs a statement that ends in a `WHERE` clause for the rows of some maps only.
    fn for_maps(&mut self, sql: &str, parameters: &[Value<'_>], keys: &[&str]) -> Result<()> {
        let statements = self.narrowed(sql, parameters, keys);
        statements.iter().try_for_each(|(sql, values)| self.backend.execute(sql, values))
    }

    /// A statement that ends in a `WHERE` clause, as one or more that reach only some maps' rows.
    fn narrowed<'v>(
        &self,
        sql: &str,
        parameters: &[Value<'v>],
        keys: &[&'v str],
    ) -> Vec<(String, Vec<Value<'v>>)> {
        let statements = self.backend.among_keys(keys).into_iter().map(|(condition, keys)| {
            (format!("{sql} AND {condition}"), [parameters, &keys].concat())
        });
        statements.collect()
    }
}

/// A row's summary from its blobs, or `None` if that is in the journal.
fn summary_in<T: InBlobs>(cells: &[Value<'_>], blobs: &[Blob], parts: Parts) -> Result<Option<T>> {
    if cells[0].get::<&[u8]>()?.is_empty() {
        return Ok(None);
    }
    let blobs = blobs.iter().zip(cells).map(|(blob, cell)| Ok((*blob, cell.get()?)));
    T::from_blobs(blobs, parts).map(Some)
}

/// The cells that end a summary's row.
fn blob_cells<'a, T: InBlobs>(summary: &T, content: RowContent) -> impl Iterator<Item = Value<'a>> {
    T::BLOBS.iter().map(move |blob| match content {
        RowContent::Summaries => Value::Blob(summary.encode(*blob).into()),
        RowContent::FiguresOnly => Value::Blob(Vec::new().into()),
    })
}

fn origin(cell: &Value<'_>) -> Result<Origin> {
    let name = cell.get()?;
    Origin::named(name).ok_or_else(|| StoreError::Damaged(format!("unknown origin {name:?}")))
}
