//! One row of a file, with its cells found by what they hold.

use std::ops::Range;

use super::Field;
use super::cells::Cells;
use crate::error::Fault;

/// Reused from row to row, so that reading allocates nothing.
#[derive(Default)]
pub struct Record {
    /// The line on which it starts; in Parquet, the row's number.
    pub line: u64,
    /// The time column's heading says that it is in UTC.
    pub is_utc: bool,
    /// The map column is `last_map`.
    pub is_last_map: bool,
    pub(super) cells: Cells,
    pub(super) fields: [Option<Range<usize>>; Field::COUNT],
}

impl Record {
    /// Makes the cell at a place a field's.
    pub(super) fn assign(&mut self, field: Field, place: usize) {
        self.fields[field as usize] =
            Some(self.cells.ranges.get(place).cloned().unwrap_or_default());
    }

    /// Whether the file has a column for a field.
    pub fn has(&self, field: Field) -> bool {
        self.fields[field as usize].is_some()
    }

    /// A cell, trimmed. It is empty if it is missing or null.
    pub fn get(&self, field: Field) -> &str {
        if self.is_null(field) { "" } else { self.written(field) }
    }

    /// Whether a cell is how a database exports a null.
    pub fn is_null(&self, field: Field) -> bool {
        matches!(self.written(field), "NULL" | "\\N")
    }

    fn written(&self, field: Field) -> &str {
        self.fields[field as usize].clone().map_or("", |cell| &self.cells.text[cell])
    }

    /// Whether a cell that is read holds a character.
    pub(super) fn holds(&self, char: char) -> bool {
        self.fields.iter().flatten().any(|cell| self.cells.text[cell.clone()].contains(char))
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
}

/// A number as a cell. Past 2^53 digits have been lost, and an id must not look whole.
pub(super) fn float_text(number: f64) -> String {
    if number.abs() < (1u64 << 53) as f64 {
        return number.to_string();
    }
    format!("{number:E}").replace('E', "E+")
}
