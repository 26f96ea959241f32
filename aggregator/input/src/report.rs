//! What the reader of a file has to tell its owner.

use std::path::Path;

use crate::error::{Fault, InputError};
use crate::limits::MAX_LISTED_ROWS;

/// How the reading of a file went.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ReadReport {
    /// Rows read, not counting bad ones.
    pub rows: u64,
    /// Rows skipped as bad.
    pub bad_rows: u64,
    /// Warnings: what was assumed, and what was skipped.
    pub notes: Vec<String>,
    /// The maps came from a column named `last_map`: those on which players were last saved.
    pub is_last_map: bool,
    /// Those of the patterns for ignored players that matched somebody.
    pub matched_patterns: Vec<String>,
}

/// Warnings, each kind of which is given once however many rows earn it.
#[derive(Default)]
pub struct Notes(Vec<(&'static str, String)>);

impl Notes {
    pub fn once(&mut self, kind: &'static str, text: impl FnOnce() -> String) {
        if !self.0.iter().any(|(known, _)| *known == kind) {
            self.0.push((kind, text()));
        }
    }

    pub fn absorb(&mut self, other: Self) {
        other.0.into_iter().for_each(|(kind, text)| self.once(kind, || text));
    }
}

/// Counts rows, and decides whether a fault ends the reading.
pub struct RowCounts {
    skip_bad_rows: bool,
    rows: u64,
    bad_rows: u64,
    listed: Vec<InputError>,
    pub notes: Notes,
}

impl RowCounts {
    pub fn new(skip_bad_rows: bool) -> Self {
        Self { skip_bad_rows, rows: 0, bad_rows: 0, listed: Vec::new(), notes: Notes::default() }
    }

    /// Takes the outcome of one row.
    pub fn add(
        &mut self,
        path: &Path,
        line: u64,
        row: Result<(), Fault>,
    ) -> Result<(), InputError> {
        match row {
            Ok(()) => self.rows += 1,
            Err(Fault::File(cause)) => return Err(InputError::at_line(path, line, cause)),
            Err(Fault::Row(cause)) if !self.skip_bad_rows => {
                let cause = format!("{cause} (--skip-bad-rows leaves such rows out)");
                return Err(InputError::at_line(path, line, cause));
            }
            Err(Fault::Row(cause)) => {
                self.bad_rows += 1;
                if self.bad_rows <= MAX_LISTED_ROWS {
                    self.listed.push(InputError::at_line(path, line, cause));
                }
            }
        }
        Ok(())
    }

    /// The report, unless every row was bad.
    pub fn finish(self, path: &Path) -> Result<ReadReport, InputError> {
        let Self { rows, bad_rows, listed, notes, .. } = self;
        if let (0, Some(first)) = (rows, listed.first()) {
            return Err(InputError::in_file(path, format!("every row is bad. The first: {first}")));
        }
        let file = path.display();
        let mut notes: Vec<_> = notes.0.iter().map(|(_, text)| format!("{file}: {text}")).collect();
        notes.extend(listed.iter().map(|error| format!("skipped {error}")));
        if bad_rows > MAX_LISTED_ROWS {
            notes.push(format!("{file}: skipped {} more bad rows", bad_rows - MAX_LISTED_ROWS));
        }
        Ok(ReadReport { rows, bad_rows, notes, ..ReadReport::default() })
    }
}
