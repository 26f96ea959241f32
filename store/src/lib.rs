//! Keeps maplens day summaries in DuckDB or SQL Server.
//!
//! The store is thin. A back end runs statements and moves rows; what is read, merged and written
//! is decided once, in [`World`], in SQL that both back ends run.

mod backend;
mod blobs;
mod connection_string;
mod error;
mod info;
mod location;
#[doc(hidden)]
pub mod plain_client;
mod schema;
#[cfg(test)]
mod statement_census;
mod store;
mod value;
mod world;

pub use backend::close_to_others;
pub use backend::sql_server::sharing::SharingRisk;
pub use connection_string::ConnectionString;
pub use error::{Result, StoreError};
pub use location::Location;
pub use schema::{Dialect, SCHEMA_VERSION};
pub use store::Store;
pub use world::{ImportSource, ImportedPart, KeyFileUse, Removal, SourceDay, World, WorldKey};
