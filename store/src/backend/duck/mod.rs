//! The embedded back end.
//!
//! A DuckDB file has one writer or many readers, never both, so everyone opens it briefly and
//! waits for their turn.

mod cells;
mod columns;

use std::error::Error;
use std::path::{Path, PathBuf};
use std::thread::sleep;
use std::time::{Duration, Instant};

use duckdb::arrow::array::{RecordBatch, StructArray};
use duckdb::{Config, Connection, Statement, params_from_iter};
use maplens_pipeline::{Feed, Items, pipeline};

use self::cells::each_row;
use super::{Access, Backend, Fetched, OnRow, PATIENCE, privacy, scratch};
use crate::schema::Table;
use crate::value::Value;
use crate::{Dialect, Result, StoreError};

const RETRY_AFTER: Duration = Duration::from_millis(25);
/// The least that DuckDB allows. It reclaims deleted rows by rewriting their whole group, and every
/// commit replaces today's: at the default size, that would rewrite months.
const ROWS_PER_GROUP: usize = 2048;
/// DuckDB would otherwise help itself to most of a machine that a game server runs on. A reader
/// meets each block once, so it starts with a small cache, and gets the rest if its rows need it.
const READING_MEMORY: &str = "32MB";
const MOST_MEMORY: &str = "512MB";
/// Some megabytes.
const BATCHES_WAITING: usize = 8;

pub(crate) struct DuckDb {
    connection: Connection,
    access: Access,
    /// `None` for a connection that was opened elsewhere.
    path: Option<PathBuf>,
}

impl From<duckdb::Error> for StoreError {
    fn from(error: duckdb::Error) -> Self {
        Self::DuckDb(error.to_string())
    }
}

impl DuckDb {
    pub(crate) fn new(connection: Connection, access: Access) -> Self {
        Self { connection, access, path: None }
    }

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
        let attach = format!("{}; USE store", attach(&path, "store", access));
        let started = Instant::now();
        loop {
            match connection.execute_batch(&attach) {
                Ok(()) => {
                    scratch::remove_abandoned(&path, access, &spill);
                    return Ok(Self { connection, access, path: Some(path) });
                }
                Err(error) if !is_lock_conflict(&error) => return Err(error.into()),
                Err(error) if started.elapsed() > PATIENCE => {
                    return Err(StoreError::Busy(error.to_string()));
                }
                Err(_) => sleep(RETRY_AFTER),
            }
        }
    }

    /// Copies the database to a new file, and moves that into its place while the lock is held.
    fn rewrite(&mut self, path: &Path) -> Result<(), Box<dyn Error>> {
        let file = path.canonicalize()?;
        let scratch = tempfile::tempdir_in(file.parent().unwrap_or(&file))?;
        let fresh = scratch.path().join("fresh.duckdb");
        self.connection.execute_batch(&format!(
            "CHECKPOINT store; {}; COPY FROM DATABASE store TO fresh; DETACH fresh",
            attach(&fresh, "fresh", Access::Write)
        ))?;
        privacy::take_over_rights(&fresh, &file)?;
        std::fs::rename(&fresh, &file)?;
        // The old file is let go first, so that closing it cannot touch the new one's log.
        self.connection = Connection::open_in_memory()?;
        *self = Self::open(path, Access::Write)?;
        Ok(())
    }
}

fn attach(path: &Path, name: &str, access: Access) -> String {
    format!(
        "ATTACH '{}' AS {name} (TYPE duckdb, READ_ONLY {}, ROW_GROUP_SIZE {ROWS_PER_GROUP})",
        path.to_string_lossy().replace('\'', "''"),
        access == Access::Read,
    )
}

fn is_lock_conflict(error: &duckdb::Error) -> bool {
    let message = error.to_string();
    message.contains("Could not set lock") || message.contains("already open in")
}

/// Tries again with all the memory, if a reader's small cache was not enough.
fn with_enough_memory<T>(
    connection: &Connection,
    access: Access,
    mut read: impl FnMut() -> Result<T>,
) -> Result<T> {
    match read() {
        Err(StoreError::DuckDb(why)) if access == Access::Read && why.contains("Out of Memory") => {
            // The error has ended the transaction, but the file's lock keeps writers out.
            let again = format!("ROLLBACK; SET memory_limit = '{MOST_MEMORY}'; BEGIN");
            connection.execute_batch(&again)?;
            read()
        }
        outcome => outcome,
    }
}

fn chunks(executed: &Statement<'_>) -> impl Iterator<Item = Result<StructArray>> {
    std::iter::from_fn(|| executed.step().map_err(Into::into).transpose())
}

fn append(connection: &Connection, table: &Table, mut batches: Items<RecordBatch>) -> Result<()> {
    let mut appender = connection.appender_to_catalog_and_db(table.name, "store", "maplens")?;
    batches.try_for_each(|batch| appender.append_record_batch(batch))?;
    // Dropping an appender would flush it too, but hide any error.
    Ok(appender.flush()?)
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
        let run = || Ok(statement.query(params_from_iter(parameters)).map(drop)?);
        with_enough_memory(&self.connection, self.access, run)?;
        chunks(&statement).try_for_each(|chunk| each_row(&chunk?, on_row))
    }

    /// Rows that nobody has seen yet can be read again, so DuckDB need not first copy them all.
    fn fetch(&mut self, sql: &str, parameters: &[Value<'_>]) -> Result<Fetched> {
        let mut statement = self.connection.prepare_cached(sql)?;
        let all: Vec<StructArray> = with_enough_memory(&self.connection, self.access, || {
            drop(statement.stream_arrow(params_from_iter(parameters))?);
            chunks(&statement).collect()
        })?;
        Ok(Box::new(|on_row| all.into_iter().try_for_each(|chunk| each_row(&chunk, on_row))))
    }

    fn insert(
        &mut self,
        table: &Table,
        rows: &mut dyn Iterator<Item = Vec<Value<'_>>>,
    ) -> Result<()> {
        let mut rows = rows.fuse();
        let next = || columns::next_batch(table, rows.by_ref().take(ROWS_PER_GROUP)).transpose();
        let mut batches = std::iter::from_fn(next).peekable();
        if batches.peek().is_none() {
            return Ok(());
        }
        let encode = |feed: &Feed<RecordBatch>| -> Result<()> {
            for batch in batches {
                if feed.send(batch?).is_err() {
                    break;
                }
            }
            Ok(())
        };
        let connection = &mut self.connection;
        let (encoded, appended) =
            pipeline(BATCHES_WAITING, encode, move |batches| append(connection, table, batches));
        encoded.and(appended)
    }

    /// With no index, each statement reads the whole table, so all the keys go in one.
    fn among_keys<'k>(&self, keys: &[&'k str]) -> Vec<(String, Vec<Value<'k>>)> {
        // No name holds a NUL.
        let condition = "map_key IN (SELECT unnest(string_split(?, chr(0))))";
        let joined = Value::Text(keys.join("\0").into());
        Vec::from_iter((!keys.is_empty()).then(|| (condition.to_owned(), vec![joined])))
    }

    /// DuckDB keeps deleted rows in its file until it needs their room.
    fn erase_deleted(&mut self) -> Result<()> {
        let Some(path) = self.path.clone() else { return Ok(()) };
        self.rewrite(&path).map_err(|cause| StoreError::NotErased(cause.to_string()))
    }

    fn has_schema(&mut self) -> Result<bool> {
        let sql = "SELECT COUNT(*) > 0 FROM duckdb_tables() \
                   WHERE schema_name = 'maplens' AND table_name = 'store_info'";
        Ok(self.connection.query_row(sql, [], |row| row.get(0))?)
    }
}

#[cfg(test)]
mod tests {
    use maplens_summary::{Day, Timestamp};

    use super::*;
    use crate::schema::COLLECTED_FRAMES;
    use crate::value::values;

    fn rows_of(
        store: &mut DuckDb,
        sql: &str,
        is_streamed: bool,
    ) -> Result<Vec<Vec<Value<'static>>>> {
        let mut rows = Vec::new();
        let mut keep = |row: &[Value<'_>]| {
            rows.push(row.iter().map(Value::owned).collect());
            Ok(())
        };
        if is_streamed {
            store.fetch(sql, &[])?(&mut keep)?
        } else {
            store.query(sql, &[], &mut keep)?
        }
        Ok(rows)
    }

    #[test]
    fn every_kind_of_cell_is_read_null_or_not_and_a_foreign_kind_is_damage() {
        let mut store = DuckDb::new(Connection::open_in_memory().unwrap(), Access::Write);
        let sql = "VALUES (true, -7::BIGINT, 0.5::DOUBLE, '龍', '\\x00a'::BLOB, DATE '1970-01-03', \
                   TIMESTAMP '1969-12-31 23:59:59.9985'), (NULL, NULL, NULL, NULL, NULL, NULL, NULL)";
        let day = Day::from_ymd_opt(1970, 1, 3).unwrap();
        let time = Timestamp(-2);
        let cells = values![true, -7_i64, 0.5, "龍", &b"\0a"[..], day, time];
        for is_streamed in [false, true] {
            let rows = rows_of(&mut store, sql, is_streamed).unwrap();
            assert_eq!(rows, [cells.to_vec(), vec![Value::Null; 7]]);
            let refused = rows_of(&mut store, "SELECT [1]", is_streamed);
            assert!(matches!(refused, Err(StoreError::Damaged(_))));
        }
    }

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

        for is_streamed in [false, true] {
            let mut reader = DuckDb::open(&path, Access::Read).unwrap();
            reader.begin(Access::Read).unwrap();
            let rows = rows_of(&mut reader, "SELECT sketch FROM large", is_streamed).unwrap();
            reader.commit().unwrap();
            let bytes = rows.iter().map(|row| row[0].get::<&[u8]>().unwrap().len());
            assert_eq!(bytes.sum::<usize>(), 2000 * 32_000);
            let limit =
                rows_of(&mut reader, "SELECT current_setting('memory_limit')", true).unwrap();
            assert_eq!(limit, [[Value::from("488.2 MiB")]]);
        }
    }

    #[test]
    fn rows_that_are_refused_undo_the_whole_commit() {
        let folder = tempfile::tempdir().unwrap();
        let mut writer = DuckDb::open(&folder.path().join("a.duckdb"), Access::Write).unwrap();
        let table = "CREATE SCHEMA maplens; CREATE TABLE maplens.collected_frames \
                     (world VARCHAR, run BIGINT CHECK (run <> 0), first BIGINT, last BIGINT)";
        writer.connection.execute_batch(table).unwrap();
        let mut commit = |keys: &[std::ops::Range<i64>]| {
            writer.begin(Access::Write)?;
            let inserted = keys.iter().try_for_each(|keys| {
                let mut rows = keys.clone().map(|key| values!["w", key, key, key].to_vec());
                writer.insert(&COLLECTED_FRAMES, &mut rows)
            });
            if inserted.is_ok() { writer.commit() } else { writer.rollback().and(inserted) }
        };
        // Refused last, first, and while more rows are still on their way.
        for keys in [[1..9, 0..1], [0..1, 1..9], [0..1, 1..100_000]] {
            assert!(commit(&keys).unwrap_err().to_string().contains("CHECK"), "{keys:?}");
        }
        commit(&[1..5000, 5000..5003]).unwrap();
        let stored =
            rows_of(&mut writer, "SELECT run FROM maplens.collected_frames", true).unwrap();
        assert_eq!(stored, Vec::from_iter((1..5003_i64).map(|key| values![key])));
    }
}
