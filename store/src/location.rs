//! Where a store is.

use std::fmt;
use std::path::PathBuf;

use crate::{ConnectionString, Dialect, Result, StoreError};

/// The meaning of `--store`. Its `Display` and `Debug` forms hold no secret.
#[derive(Clone, Debug)]
pub enum Location {
    /// A DuckDB file.
    DuckDb(PathBuf),
    /// A SQL Server database.
    SqlServer(Box<ConnectionString>),
}

impl Location {
    /// Reads a path or an ADO.NET connection string. A miswritten connection string is an error:
    /// taken for a path, it would put a password in a file's name.
    pub fn parse(text: &str) -> Result<Self> {
        let is_url = text
            .split_once("://")
            .is_some_and(|(scheme, _)| scheme.len() > 1 && !scheme.contains(['/', '\\', '=', ';']));
        if text.trim().is_empty() {
            Err(StoreError::Location("it is empty".into()))
        } else if is_url || names_a_login(text) {
            let form = "Server=HOST,1433;Database=NAME;User ID=USER;Password=...";
            Err(StoreError::Location(format!("it looks like a URL; write it as `{form}`")))
        } else if ConnectionString::resembles(text) {
            let parsed = ConnectionString::parse(text).map_err(StoreError::ConnectionString)?;
            Ok(Self::SqlServer(Box::new(parsed)))
        } else {
            Ok(Self::DuckDb(text.into()))
        }
    }

    /// The SQL that it speaks.
    pub fn dialect(&self) -> Dialect {
        match self {
            Self::DuckDb(_) => Dialect::DuckDb,
            Self::SqlServer(_) => Dialect::SqlServer,
        }
    }
}

/// Whether it has the form `user:password@host`.
fn names_a_login(text: &str) -> bool {
    let Some((user, rest)) = text.split_once(':') else { return false };
    let is_drive = user.len() == 1 && rest.starts_with(['/', '\\']);
    let is_path = is_drive || user.contains('/') || user.starts_with(['.', '\\']);
    rest.contains('@') && !is_path && !user.contains('=')
}

impl fmt::Display for Location {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::DuckDb(path) => path.display().fmt(formatter),
            Self::SqlServer(target) => target.fmt(formatter),
        }
    }
}
