//! Reads CSV, its relatives and JSON Lines as one kind of table.

mod bytes;
mod cells;
mod columns;
mod delimited;
mod header;
mod json;
mod lines;
mod record;

use std::path::Path;

pub use columns::{Column, Field, key_of};
pub use record::Record;

use super::error::{Fault, InputError};
use super::limits::MAX_HEADER_LINE;
use super::report::Notes;
use crate::Progress;
use delimited::Delimited;
use header::Header;
use json::JsonLines;
use lines::{Line, Lines};

/// A file, and the columns to look for in it.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub path: &'a Path,
    pub columns: &'a [Column],
}

impl Source<'_> {
    /// Shows `visit` every sound record, in a pass of its own, to settle what one row cannot.
    /// Returns false if the file cannot be read twice, as a pipe cannot.
    pub fn survey(self, mut visit: impl FnMut(&Record)) -> Result<bool, Fault> {
        if !self.path.is_file() {
            return Ok(false);
        }
        let (mut record, mut notes) = (Record::default(), Notes::default());
        let mut pass = || {
            let mut table = Table::open(self, &(), &mut notes)?;
            while let Some(outcome) = table.read(&mut record, &mut notes)? {
                if outcome.is_ok() {
                    visit(&record);
                }
            }
            Ok(true)
        };
        pass().map_err(|error: InputError| Fault::File(format!("reading ahead failed: {error}")))
    }
}

enum Layout<'a> {
    Delimited(Delimited),
    Json(JsonLines<'a>),
}

/// An open file.
pub struct Table<'a> {
    lines: Lines<'a>,
    line: Line,
    layout: Layout<'a>,
}

impl<'a> Table<'a> {
    pub fn open(
        source: Source<'a>,
        progress: &'a dyn Progress,
        notes: &mut Notes,
    ) -> Result<Self, InputError> {
        let mut lines = Lines::open(source.path, progress)?;
        let (mut first, mut line, mut filled) = (Vec::new(), Line::default(), 0);
        while filled < MAX_HEADER_LINE && lines.read(&mut line)? {
            filled += usize::from(!line.is_filler());
            // Blank lines may lie within quotes, but a file of nothing else must not fill memory.
            if !line.is_filler() || (filled > 0 && first.len() < 100 * MAX_HEADER_LINE) {
                first.push(std::mem::take(&mut line));
            }
        }
        let opening = first.iter().map(|line| line.text.trim()).find(|text| !is_comment(text));
        let layout = if opening.is_some_and(|text| text.starts_with('{')) {
            Layout::Json(JsonLines::new(source.columns))
        } else {
            let header = Header::find(source.path, &first, source.columns, notes)?;
            first.retain(|line| line.number > header.line);
            Layout::Delimited(Delimited::new(header))
        };
        lines.put_back(first);
        Ok(Self { lines, line, layout })
    }

    /// What stands between cells; `None` for JSON.
    pub fn separator(&self) -> Option<u8> {
        match &self.layout {
            Layout::Delimited(table) => Some(table.header.separator),
            Layout::Json(_) => None,
        }
    }

    /// Fills `record` with the next row and says whether that row is sound; `None` at the end.
    pub fn read(
        &mut self,
        record: &mut Record,
        notes: &mut Notes,
    ) -> Result<Option<Result<(), Fault>>, InputError> {
        let Self { lines, line, layout } = self;
        while lines.read(line)? {
            if line.is_filler() {
                continue;
            }
            record.line = line.number;
            let outcome = match layout {
                Layout::Delimited(table) => table.read(line, lines, record, notes)?,
                Layout::Json(_) if is_comment(line.text.trim()) => None,
                Layout::Json(table) => Some(table.read(&line.text, record)),
            };
            record.is_legacy = line.is_legacy;
            if line.is_legacy {
                notes.once("encoding", || {
                    format!(
                        "line {} is not UTF-8; such lines were read as Windows-1252",
                        line.number
                    )
                });
            }
            if outcome.is_some() {
                return Ok(outcome);
            }
        }
        Ok(None)
    }
}

fn is_comment(text: &str) -> bool {
    text.is_empty() || text.starts_with("//") || text.starts_with('#')
}
