//! What a database must do to be a store.

mod duck;
mod privacy;
mod scratch;
pub(crate) mod sql_server;

use std::time::Duration;

pub(crate) use duck::DuckDb;
pub use privacy::close_to_others;
pub(crate) use sql_server::SqlServer;

use crate::schema::Table;
use crate::value::Value;
use crate::{Dialect, Result};

/// How long to wait for a turn at the store: longer than any commit or query of ours.
const PATIENCE: Duration = Duration::from_secs(60);
/// Well under SQL Server's limit of 2,098 parameters.
const KEYS_PER_STATEMENT: usize = 500;

/// What a transaction is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Access {
    Read,
    Write,
}

/// Called with each row of a result.
pub(crate) type OnRow<'a> = dyn FnMut(&[Value<'_>]) -> Result<()> + 'a;

/// Rows that have left the database. Calling it goes through them, on any thread.
pub(crate) type Fetched = Box<dyn FnOnce(&mut OnRow<'_>) -> Result<()> + Send>;

/// A connection. Statements mark their parameters with `?`, and hold no other.
pub(crate) trait Backend: Send {
    fn dialect(&self) -> Dialect;

    /// Starts a transaction that no writer overlaps.
    fn begin(&mut self, access: Access) -> Result<()>;

    fn commit(&mut self) -> Result<()>;

    fn rollback(&mut self) -> Result<()>;

    fn execute(&mut self, sql: &str, parameters: &[Value<'_>]) -> Result<()>;

    fn query(&mut self, sql: &str, parameters: &[Value<'_>], on_row: &mut OnRow<'_>) -> Result<()>;

    /// All the rows of a query, to be read later.
    fn fetch(&mut self, sql: &str, parameters: &[Value<'_>]) -> Result<Fetched> {
        let mut rows = Vec::new();
        self.query(sql, parameters, &mut |row| {
            rows.push(Vec::from_iter(row.iter().map(Value::owned)));
            Ok(())
        })?;
        Ok(Box::new(|on_row| rows.into_iter().try_for_each(|row| on_row(&row))))
    }

    /// Adds rows that hold each of the table's columns, in order.
    fn insert(
        &mut self,
        table: &Table,
        rows: &mut dyn Iterator<Item = Vec<Value<'_>>>,
    ) -> Result<()>;

    /// Conditions, with their parameters, that between them pick out the rows of some maps.
    fn among_keys<'k>(&self, keys: &[&'k str]) -> Vec<(String, Vec<Value<'k>>)> {
        let conditions = keys.chunks(KEYS_PER_STATEMENT).map(|keys| {
            let condition = format!("map_key IN ({})", vec!["?"; keys.len()].join(", "));
            (condition, keys.iter().map(|key| Value::from(*key)).collect())
        });
        conditions.collect()
    }

    /// Leaves no trace of deleted rows, where that is ours to do. Not within a transaction.
    fn erase_deleted(&mut self) -> Result<()> {
        Ok(())
    }

    /// Whether the schema has been made.
    fn has_schema(&mut self) -> Result<bool>;
}
