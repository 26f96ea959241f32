//! Where a store is.

use std::fmt;
use std::path::PathBuf;

use crate::Result;

/// The meaning of `--store`. Its `Display` form holds no secret.
#[derive(Clone, Debug)]
pub enum Location {
    /// A DuckDB file.
    DuckDb(PathBuf),
}

impl Location {
    /// Reads a path.
    pub fn parse(text: &str) -> Result<Self> {
        Ok(Self::DuckDb(text.into()))
    }
}

impl fmt::Display for Location {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::DuckDb(path) => path.display().fmt(formatter),
        }
    }
}
