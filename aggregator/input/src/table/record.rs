//! One row of a file, with its cells found by what they hold.

use std::ops::Range;

use super::Field;
use crate::error::{Fault, quoted};

/// Reused from row to row, so that reading allocates nothing.
#[derive(Default)]
pub struct Record {
    /// The line on which it starts.
    pub line: u64,
    /// The time column's heading says that it is in UTC.
    pub is_utc: bool,
    pub(super) is_legacy: bool,
    pub(super) text: String,
    pub(super) cells: [Range<usize>; Field::COUNT],
}

impl Record {
    /// A cell, trimmed. It is empty if it is missing, or is how a database exports a null.
    pub fn get(&self, field: Field) -> &str {
        match self.text[self.cells[field as usize].clone()].trim() {
            "NULL" | "\\N" => "",
            text => text,
        }
    }

    /// Whether a cell that is read holds a line break.
    pub(super) fn has_line_break(&self) -> bool {
        self.cells.iter().any(|cell| self.text[cell.clone()].trim().contains('\n'))
    }

    /// A cell that must not be empty.
    pub fn required(&self, field: Field) -> Result<&str, Fault> {
        match self.get(field) {
            "" => Err(Fault::Row(format!("the row has no {}", field.name()))),
            text @ ("#N/A" | "#REF!" | "#VALUE!" | "#NAME?" | "#DIV/0!" | "#NUM!") => {
                Err(Fault::Row(format!("the {} is the spreadsheet error {text}", field.name())))
            }
            text => Ok(text),
        }
    }

    /// A cell of a column that holds no names, so that `NA` can only mean "not available".
    pub fn stated(&self, field: Field) -> Option<&str> {
        let text = self.get(field);
        let is_absent =
            ["", "na", "n/a", "null"].iter().any(|mark| text.eq_ignore_ascii_case(mark));
        (!is_absent).then_some(text)
    }

    /// A cell whose text will be stored and shown, so must have been decoded rightly.
    pub fn name(&self, field: Field) -> Result<&str, Fault> {
        let text = self.required(field)?;
        // Western words never have four accented letters in a row; Cyrillic and CJK bytes do.
        let is_garbled = self.is_legacy
            && text.split(|char: char| char.is_ascii()).any(|run| run.chars().count() >= 4);
        if is_garbled {
            return Err(Fault::Row(format!(
                "the {} {} is in an encoding other than UTF-8, UTF-16 or Windows-1252; \
                 save the file as UTF-8",
                field.name(),
                quoted(text)
            )));
        }
        Ok(text)
    }
}
