//! The statements that this back end adds to the portable ones.

use crate::backend::{Access, PATIENCE};
use crate::schema::Table;
use crate::value::Value;

pub(super) const COMMIT: &str = "COMMIT TRANSACTION";
/// Until it reads a table, Babelfish misses a schema that was made while it waited for the lock.
pub(super) const HAS_SCHEMA: &str =
    "SELECT OBJECT_ID(N'maplens.store_info', N'U') FROM sys.schemas WHERE name = N'maplens'";

pub(super) fn begin(access: Access) -> String {
    let mode = if access == Access::Read { "Shared" } else { "Exclusive" };
    // Babelfish shares the names of locks between its databases.
    format!(
        "SET XACT_ABORT ON; SET TRANSACTION ISOLATION LEVEL READ COMMITTED; BEGIN TRANSACTION; \
         DECLARE @outcome int, @name nvarchar(255) = N'maplens:' + DB_NAME(); \
         EXEC @outcome = sp_getapplock @Resource = @name, @LockMode = '{mode}', \
         @LockOwner = 'Transaction', @LockTimeout = {}; SELECT @outcome",
        PATIENCE.as_millis()
    )
}

/// Adds one row. Its nulls are written out, so they are not among the parameters.
pub(super) fn insert(table: &Table, row: &[Value<'_>]) -> String {
    let marks: Vec<_> =
        row.iter().map(|cell| if *cell == Value::Null { "NULL" } else { "?" }).collect();
    let name = table.name;
    let columns = table.column_names().join(", ");
    format!("INSERT INTO maplens.{name} ({columns}) VALUES ({})", marks.join(", "))
}

/// The statement with its parameters named as tiberius declares them.
pub(crate) fn numbered(sql: &str) -> String {
    let mut pieces = sql.split('?');
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.zip(1..).fold(first, |sql, (piece, number)| sql + &format!("@P{number}{piece}"))
}

#[cfg(test)]
pub(crate) fn all() -> Vec<String> {
    let mut all = vec![begin(Access::Read), begin(Access::Write), COMMIT.into(), HAS_SCHEMA.into()];
    all.extend([super::sharing::STATE, super::sharing::READ_SNAPSHOTS].map(String::from));
    for table in crate::schema::TABLES {
        let row: Vec<Value<'_>> =
            table.columns.iter().map(|c| (!c.nullable).then_some(true).into()).collect();
        all.push(numbered(&insert(table, &row)));
        // How tiberius learns a table's types before a bulk load.
        let columns = table.column_names().join(", ");
        all.push(format!("SELECT TOP 0 {columns} FROM maplens.{}", table.name));
    }
    all
}
