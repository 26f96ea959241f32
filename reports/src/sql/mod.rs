//! The operator's own SQL, over copies of answers' rows.
//!
//! It runs in a DuckDB in memory that can reach no file, so it cannot change a store.

mod result;
mod tables;

use duckdb::Connection;
use maplens_sandbox::{SandboxError, Select};
pub use result::QueryResult;

use crate::core::{Answer, Coverage, QuestionError, Reader, Result};
use crate::render::Cells;
use crate::usage::export;

impl From<duckdb::Error> for QuestionError {
    fn from(error: duckdb::Error) -> Self {
        SandboxError::from(error).into()
    }
}

impl From<SandboxError> for QuestionError {
    fn from(error: SandboxError) -> Self {
        Self::Source(error.into())
    }
}

/// A query, with the tables that it names filled. It no longer needs the store.
pub struct Prepared {
    database: Connection,
    coverage: Coverage,
    select: Select,
}

pub fn prepare(reader: &mut Reader, query: &str) -> Result<Prepared> {
    let mut database = maplens_sandbox::open()?;
    tables::create_all(&database)?;
    // Mistakes show before any day is read.
    let select = Select::check(&database, query).map_err(|cause| {
        let tables = tables::NAMES;
        QuestionError::Missing(format!(
            "{cause}\nThe query is one SELECT over the tables {tables}."
        ))
    })?;
    tables::fill_named(&mut database, reader, query)?;
    Ok(Prepared { database, coverage: export::coverage(reader)?, select })
}

impl Prepared {
    pub fn run(self) -> Result<Answer<QueryResult>> {
        Ok(Answer { coverage: self.coverage, body: QueryResult::of(self.database, self.select)? })
    }
}

fn type_of(cells: &Cells) -> &'static str {
    match cells {
        Cells::Flags(_) => "BOOLEAN",
        Cells::Whole(_) => "BIGINT",
        Cells::Real(_) => "DOUBLE",
        Cells::Text(_) => "VARCHAR",
        Cells::Days(_) => "DATE",
        Cells::Times(_) => "TIMESTAMP",
    }
}
