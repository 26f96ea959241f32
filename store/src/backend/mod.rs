//! What a database must do to be a store.

mod duck;

pub(crate) use duck::DuckDb;

use crate::Result;
use crate::schema::Table;
use crate::value::Value;

/// What a transaction is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Access {
    Read,
    Write,
}

/// Called with each row of a result.
pub(crate) type OnRow<'a> = dyn FnMut(&[Value<'_>]) -> Result<()> + 'a;

/// A connection. Statements mark their parameters with `?`, and hold no other.
pub(crate) trait Backend: Send {
    /// Starts a transaction that no writer overlaps.
    fn begin(&mut self, access: Access) -> Result<()>;

    fn commit(&mut self) -> Result<()>;

    fn rollback(&mut self) -> Result<()>;

    fn execute(&mut self, sql: &str, parameters: &[Value<'_>]) -> Result<()>;

    fn query(&mut self, sql: &str, parameters: &[Value<'_>], on_row: &mut OnRow<'_>) -> Result<()>;

    /// Adds rows that hold each of the table's columns, in order.
    fn insert(
        &mut self,
        table: &Table,
        rows: &mut dyn Iterator<Item = Vec<Value<'_>>>,
    ) -> Result<()>;

    /// Whether the schema has been made.
    fn has_schema(&mut self) -> Result<bool>;

    /// The statements that make the schema.
    fn schema_statements(&self) -> Vec<String>;
}
