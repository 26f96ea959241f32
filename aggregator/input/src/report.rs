//! What the reader of a file has to tell its owner.

use std::ops::RangeInclusive;
use std::path::Path;

use maplens_summary::Timestamp;

use crate::error::{Fault, InputError};
use crate::limits::MAX_LISTED_ROWS;
use crate::table::{Field, InputTable};

/// How the reading of a file went.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ReadReport {
    /// The file, as messages name it.
    pub name: String,
    /// The heading that each field was read from.
    pub columns: Vec<(Field, String)>,
    /// The other headings.
    pub unused_columns: Vec<String>,
    /// From the earliest time in the file to the latest.
    pub span: Option<RangeInclusive<Timestamp>>,
    /// How many sound rows were no part of the history, and why: "of totals", for example.
    pub left_out: Vec<(u64, &'static str)>,
    /// Rows read, not counting those left out or bad.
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
        if !self.has(kind) {
            self.0.push((kind, text()));
        }
    }

    pub fn has(&self, kind: &str) -> bool {
        self.0.iter().any(|(known, _)| *known == kind)
    }
}

/// Counts rows, and decides whether a fault ends the reading.
pub struct RowCounts {
    skip_bad_rows: bool,
    rows: u64,
    bad_rows: u64,
    listed: Vec<InputError>,
    left_out: Vec<(u64, &'static str)>,
    pub notes: Notes,
}

impl RowCounts {
    pub fn new(skip_bad_rows: bool) -> Self {
        Self {
            skip_bad_rows,
            rows: 0,
            bad_rows: 0,
            listed: Vec::new(),
            left_out: Vec::new(),
            notes: Notes::default(),
        }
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

    pub fn leave_out(&mut self, reason: &'static str, rows: u64) {
        match self.left_out.iter_mut().find(|(_, known)| *known == reason) {
            Some((count, _)) => *count += rows,
            None if rows > 0 => self.left_out.push((rows, reason)),
            None => {}
        }
    }

    /// Whether there has been no row of any kind.
    pub fn is_empty(&self) -> bool {
        self.rows == 0 && self.bad_rows == 0 && self.left_out.is_empty()
    }

    /// The report on a table, with the columns of the fields that were read from it.
    pub fn finish_table(
        mut self,
        path: &Path,
        table: &InputTable,
        was_read: impl Fn(Field) -> bool,
    ) -> Result<ReadReport, InputError> {
        self.leave_out("of comment", table.comments());
        let headings = table.headings();
        let mut places = table.places().to_vec();
        places.retain(|(field, _)| was_read(*field));
        places.sort_by_key(|(field, _)| *field as usize);
        let is_unused = |place: &usize| places.iter().all(|(_, used)| used != place);
        let unused = (0..headings.len()).filter(is_unused).map(|place| headings[place]);
        Ok(ReadReport {
            columns: places.iter().map(|&(field, place)| (field, headings[place].into())).collect(),
            unused_columns: unused.filter(|text| !text.is_empty()).map(String::from).collect(),
            ..self.finish(path)?
        })
    }

    /// The report, unless every row was bad.
    pub fn finish(self, path: &Path) -> Result<ReadReport, InputError> {
        let Self { rows, bad_rows, listed, left_out, notes, .. } = self;
        if let (0, Some(first)) = (rows, listed.first()) {
            return Err(InputError::in_file(path, format!("every row is bad. The first: {first}")));
        }
        let file = path.display();
        let mut notes: Vec<_> = notes.0.iter().map(|(_, text)| format!("{file}: {text}")).collect();
        notes.extend(listed.iter().map(|error| format!("skipped {error}")));
        if bad_rows > MAX_LISTED_ROWS {
            notes.push(format!("{file}: skipped {} more bad rows", bad_rows - MAX_LISTED_ROWS));
        }
        Ok(ReadReport {
            name: file.to_string(),
            left_out,
            rows,
            bad_rows,
            notes,
            ..ReadReport::default()
        })
    }
}
