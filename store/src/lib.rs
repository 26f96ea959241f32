//! Keeps maplens day summaries in DuckDB or SQL Server.
//!
//! The store is thin. A back end runs statements and moves rows; what is read, merged and written
//! is decided once, in [`World`], in SQL that both back ends run.

mod backend;
mod error;
mod location;
mod schema;
mod store;
mod value;
mod world;

pub use error::{Result, StoreError};
pub use location::Location;
pub use schema::SCHEMA_VERSION;
pub use store::Store;
pub use world::{ImportSource, ImportedPart, World};
