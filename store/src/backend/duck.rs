//! The embedded back end.
//!
//! A DuckDB file has one writer or many readers, never both, so everyone opens it briefly and
//! waits for their turn.

use std::path::Path;
use std::thread::sleep;
use std::time::{Duration, Instant};

use duckdb::types::{TimeUnit, ToSqlOutput, ValueRef};
use duckdb::{Config, Connection, ToSql, appender_params_from_iter, params_from_iter};
use maplens_summary::{Day, Timestamp};

use super::{Access, Backend, OnRow, PATIENCE, scratch};
use crate::schema::Table;
use crate::value::Value;
use crate::{Dialect, Result, StoreError};

const RETRY_AFTER: Duration = Duration::from_millis(25);
/// The least that DuckDB allows. It reclaims deleted rows by rewriting their whole group, and every
/// commit replaces today's: at the default size, that would rewrite months.
const ROWS_PER_GROUP: u32 = 2048;
/// DuckDB would otherwise help itself to most of a machine that a game server runs on. A reader
/// meets each block once, so it starts with a small cache, and gets the rest if its rows need it.
const READING_MEMORY: &str = "32MB";
const MOST_MEMORY: &str = "512MB";

pub(crate) struct DuckDb {
    pub(crate) connection: Connection,
    pub(crate) access: Access,
}

impl From<duckdb::Error> for StoreError {
    fn from(error: duckdb::Error) -> Self {
        Self::DuckDb(error.to_string())
    }
}

impl DuckDb {
    /// Opens a file; for writing, makes an empty one if need be.
    pub(crate) fn open(path: &Path, access: Access) -> Result<Self> {
        // The absolute path keeps a name such as `md:x` or `:memory:` a file name.
        let path = std::path::absolute(path).map_err(StoreError::Create)?;
        let spill = scratch::folder_for(&path, access);
        let config = Config::default()
            .enable_autoload_extension(false)?
            .max_memory(if access == Access::Read { READING_MEMORY } else { MOST_MEMORY })?
            // Our statements are small, and a thread that waits for another spins.
            .threads(1)?
            .with("temp_directory", spill.to_string_lossy())?;
        let connection = Connection::open_in_memory_with_flags(config)?;
        // Under its own name, a file called maplens.duckdb would be confused with the schema.
        let attach = format!(
            "ATTACH '{}' AS store (TYPE duckdb, READ_ONLY {}, \
             ROW_GROUP_SIZE {ROWS_PER_GROUP}); USE store",
            path.to_string_lossy().replace('\'', "''"),
            access == Access::Read,
        );
        let started = Instant::now();
        loop {
            match connection.execute_batch(&attach) {
                Ok(()) => {
                    scratch::remove_abandoned(&path, access, &spill);
                    return Ok(Self { connection, access });
                }
                Err(error) if !is_lock_conflict(&error) => return Err(error.into()),
                Err(error) if started.elapsed() > PATIENCE => {
                    return Err(StoreError::Busy(error.to_string()));
                }
                Err(_) => sleep(RETRY_AFTER),
            }
        }
    }
}

fn is_lock_conflict(error: &duckdb::Error) -> bool {
    let message = error.to_string();
    message.contains("Could not set lock") || message.contains("already open in")
}

fn is_out_of_memory(error: &duckdb::Error) -> bool {
    error.to_string().starts_with("Out of Memory")
}

impl Backend for DuckDb {
    fn dialect(&self) -> Dialect {
        Dialect::DuckDb
    }

    fn begin(&mut self, _access: Access) -> Result<()> {
        // The lock on the file has already shut out every writer.
        Ok(self.connection.execute_batch("BEGIN")?)
    }

    fn commit(&mut self) -> Result<()> {
        Ok(self.connection.execute_batch("COMMIT")?)
    }

    fn rollback(&mut self) -> Result<()> {
        Ok(self.connection.execute_batch("ROLLBACK")?)
    }

    fn execute(&mut self, sql: &str, parameters: &[Value<'_>]) -> Result<()> {
        self.connection.execute(sql, params_from_iter(parameters))?;
        Ok(())
    }

    fn query(&mut self, sql: &str, parameters: &[Value<'_>], on_row: &mut OnRow<'_>) -> Result<()> {
        let mut statement = self.connection.prepare_cached(sql)?;
        let mut run = || statement.query(params_from_iter(parameters)).map(drop);
        match run() {
            Err(error) if self.access == Access::Read && is_out_of_memory(&error) => {
                // The error has ended the transaction, but the file's lock keeps writers out.
                let again = format!("ROLLBACK; SET memory_limit = '{MOST_MEMORY}'; BEGIN");
                self.connection.execute_batch(&again)?;
                run()?;
            }
            outcome => outcome?,
        }
        let mut rows = statement.raw_query();
        let width = rows.as_ref().map_or(0, |statement| statement.column_count());
        while let Some(row) = rows.next()? {
            let cells = (0..width).map(|column| from_duckdb(row.get_ref(column)?));
            on_row(&cells.collect::<Result<Vec<_>>>()?)?;
        }
        Ok(())
    }

    fn insert(
        &mut self,
        table: &Table,
        rows: &mut dyn Iterator<Item = Vec<Value<'_>>>,
    ) -> Result<()> {
        let mut appender =
            self.connection.appender_to_catalog_and_db(table.name, "store", "maplens")?;
        for row in rows {
            appender.append_row(appender_params_from_iter(&row))?;
        }
        // Dropping an appender would flush it too, but hide any error.
        Ok(appender.flush()?)
    }

    /// With no index, each statement reads the whole table, so all the keys go in one.
    fn among_keys<'k>(&self, keys: &[&'k str]) -> Vec<(String, Vec<Value<'k>>)> {
        // No name holds a NUL.
        let condition = "map_key IN (SELECT unnest(string_split(?, chr(0))))";
        let joined = Value::Text(keys.join("\0").into());
        Vec::from_iter((!keys.is_empty()).then(|| (condition.to_owned(), vec![joined])))
    }

    fn has_schema(&mut self) -> Result<bool> {
        let sql = "SELECT COUNT(*) > 0 FROM duckdb_tables() \
                   WHERE schema_name = 'maplens' AND table_name = 'store_info'";
        Ok(self.connection.query_row(sql, [], |row| row.get(0))?)
    }
}

impl ToSql for Value<'_> {
    fn to_sql(&self) -> duckdb::Result<ToSqlOutput<'_>> {
        Ok(ToSqlOutput::Borrowed(match self {
            Self::Null => ValueRef::Null,
            Self::Flag(flag) => ValueRef::Boolean(*flag),
            Self::Integer(number) => ValueRef::BigInt(*number),
            Self::Real(number) => ValueRef::Double(*number),
            Self::Text(text) => ValueRef::Text(text.as_bytes()),
            Self::Blob(bytes) => ValueRef::Blob(bytes),
            Self::Date(day) => ValueRef::Date32(day.to_epoch_days()),
            Self::Time(time) => ValueRef::Timestamp(TimeUnit::Millisecond, time.0),
        }))
    }
}

fn from_duckdb(cell: ValueRef<'_>) -> Result<Value<'_>> {
    let unexpected = || StoreError::Damaged(format!("unexpected {} cell", cell.data_type()));
    Ok(match cell {
        ValueRef::Null => Value::Null,
        ValueRef::Boolean(flag) => Value::Flag(flag),
        ValueRef::BigInt(number) => Value::Integer(number),
        ValueRef::Double(number) => Value::Real(number),
        ValueRef::Text(text) => str::from_utf8(text).map_err(|_| unexpected())?.into(),
        ValueRef::Blob(bytes) => bytes.into(),
        ValueRef::Date32(days) => Day::from_epoch_days(days).ok_or_else(unexpected)?.into(),
        ValueRef::Timestamp(unit, time) => Timestamp(unit.to_micros(time).div_euclid(1000)).into(),
        _ => return Err(unexpected()),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reader_gets_rows_that_are_too_large_for_its_small_cache() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("large.duckdb");
        let fill = "CREATE TABLE large AS \
                    SELECT encode(repeat(md5(n::TEXT), 1000)) AS sketch FROM range(2000) t(n)";
        let mut writer = DuckDb::open(&path, Access::Write).unwrap();
        writer.execute("SET force_compression = 'uncompressed'", &[]).unwrap();
        writer.execute(fill, &[]).unwrap();
        drop(writer);

        let (mut reader, mut bytes) = (DuckDb::open(&path, Access::Read).unwrap(), 0);
        reader.begin(Access::Read).unwrap();
        let mut on_row = |row: &[Value<'_>]| row[0].get().map(|blob: &[u8]| bytes += blob.len());
        reader.query("SELECT sketch FROM large", &[], &mut on_row).unwrap();
        reader.commit().unwrap();
        assert_eq!(bytes, 2000 * 32_000);
        let limit = "SELECT current_setting('memory_limit')";
        let limit: String = reader.connection.query_row(limit, [], |row| row.get(0)).unwrap();
        assert_eq!(limit, "488.2 MiB");
    }
}
