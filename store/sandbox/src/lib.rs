//! A DuckDB in memory for users' own SQL: `maplens sql`, and `--query` on imports.
//!
//! It can reach no file, loads no extension, and has a cap on its memory. The caller fills tables,
//! and the user's text is only ever run as one SELECT over them.

use duckdb::{Config, Connection};

/// The most that the tables and a query may take together.
pub const MEMORY_LIMIT_GIB: u32 = 2;

/// Why the tables could not be filled, or a query not run.
#[derive(Debug, thiserror::Error)]
pub enum SandboxError {
    #[error(
        "it needs more than the limit of {MEMORY_LIMIT_GIB} GiB of memory; give it fewer rows at a \
         time"
    )]
    OutOfMemory,
    /// In DuckDB's words.
    #[error("{0}")]
    Refused(String),
}

impl From<duckdb::Error> for SandboxError {
    fn from(error: duckdb::Error) -> Self {
        let text = error.to_string();
        if text.contains("Out of Memory") || text.contains("could not allocate") {
            return Self::OutOfMemory;
        }
        // The rest points into our own wrapping of the query.
        let cause = text.split("\n\nLINE").next().unwrap_or_default();
        Self::Refused(cause.trim_end().to_owned())
    }
}

/// An empty database whose settings are locked. Its times are in UTC, whatever the machine's zone.
pub fn open() -> Result<Connection, SandboxError> {
    let config = Config::default()
        .enable_autoload_extension(false)?
        .max_memory(&format!("{MEMORY_LIMIT_GIB}GiB"))?
        .with("temp_directory", "")?;
    let database = Connection::open_in_memory_with_flags(config)?;
    // A build without ICU has no such setting, and no zone but UTC.
    let _ = database.execute_batch("SET GLOBAL TimeZone = 'UTC'");
    database.execute_batch("SET enable_external_access = false; SET lock_configuration = true")?;
    Ok(database)
}

/// A user's query that is one SELECT and fits the tables.
pub struct Select {
    /// What to put after `FROM` to run it.
    pub source: String,
    pub columns: Vec<ResultColumn>,
}

pub struct ResultColumn {
    /// Unique among the columns.
    pub name: String,
    /// As DuckDB spells it, such as `BIGINT`.
    pub sql_type: String,
}

impl Select {
    /// Finds the query's mistakes and columns without running it, so the tables may be empty.
    pub fn check(database: &Connection, query: &str) -> Result<Self, SandboxError> {
        // `query` takes one SELECT and nothing else, and makes repeated column names unique.
        let source = format!("query('{}')", query.replace('\'', "''"));
        let mut statement = database.prepare(&format!("DESCRIBE FROM {source}"))?;
        let columns = statement
            .query_map([], |row| Ok(ResultColumn { name: row.get(0)?, sql_type: row.get(1)? }))?;
        Ok(Self { source, columns: columns.collect::<Result<_, _>>()? })
    }
}
