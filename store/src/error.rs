//! What can go wrong with a store.

use chrono_tz::Tz;

use crate::SCHEMA_VERSION;

/// The result of a store operation.
pub type Result<T, E = StoreError> = std::result::Result<T, E>;

/// Why a store operation failed. A failed write is kept whole, if only the answer to its commit
/// was lost, or not at all.
#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    /// The text names no store.
    #[error("the store must be a file's path or a SQL Server connection string, and {0}")]
    Location(String),
    /// The connection string is miswritten, or asks for something that cannot be done.
    #[error("cannot use the connection string: {0}")]
    ConnectionString(String),
    /// The server could not be reached, or refused the login.
    #[error("cannot connect to {store}: {cause}")]
    Unreachable { store: String, cause: String },
    /// The server refused a statement, or the connection was lost.
    #[error("SQL Server: {0}")]
    SqlServer(String),
    /// Another maplens kept its turn on the server for too long.
    #[error("another maplens is using the store; try again later (sp_getapplock gave {0})")]
    Locked(i64),
    /// The server has no schema, and it could not be made.
    #[error(
        "the database has no maplens schema that this login can see, and making one failed; run \
         `maplens db migrate` once with a login that may create tables ({0})"
    )]
    NoSchema(String),
    /// The schema must be migrated before anything is written, and that failed.
    #[error(
        "the store has schema version {version}, writing needs version {SCHEMA_VERSION}, and \
         migrating it failed; run `maplens db migrate` once with a login that may create tables \
         and views ({cause})"
    )]
    Older { version: i64, cause: String },
    /// A copy never merges: it would count twice whatever both stores hold.
    #[error("the target already holds world {0:?}; copy into a store that does not")]
    WorldExists(String),
    /// DuckDB refused the file or a statement.
    #[error("DuckDB: {0}")]
    DuckDb(String),
    /// The store's file could not be made.
    #[error("cannot create the store: {0}")]
    Create(std::io::Error),
    /// A change was stored, and the file could not be made anew without what it deleted.
    #[error("the change is stored, but the store's file still holds deleted rows: {0}")]
    NotErased(String),
    /// Another process kept the store for too long.
    #[error("another program has the store open; close it there and try again ({0})")]
    Busy(String),
    /// A newer maplens wrote the store.
    #[error(
        "the store has schema version {0}, and this maplens reads up to version \
         {SCHEMA_VERSION}: upgrade maplens"
    )]
    Newer(i64),
    /// The store holds something that no maplens wrote.
    #[error("the store is damaged: {0}")]
    Damaged(String),
    /// Days cannot be recut once they are summed.
    #[error(
        "the store cuts its days in {stored}, which was fixed when it was made; leave out \
         --timezone {asked}, or use a new store"
    )]
    OtherTimezone { stored: Tz, asked: Tz },
    /// Some of a batch's frames were stored after it was begun.
    #[error("another collector stored some of the same frames first")]
    AlreadyCollected,
}
