//! One row of a file, with its cells found by what they hold.

use std::ops::Range;

use super::Field;
use super::cells::Cells;
use super::columns::says_total;
use crate::error::Fault;

/// Reused from row to row, so that reading allocates nothing.
#[derive(Default)]
pub struct Record {
    /// The line on which it starts; in Parquet and a query's result, the row's number.
    pub line: u64,
    /// The time column's heading says that it is in UTC.
    pub is_utc: bool,
    pub(super) cells: Cells,
    pub(super) fields: [Option<Cell>; Field::COUNT],
    /// Cells that could as well hold a field.
    pub(super) rivals: Vec<(Field, Cell)>,
}

#[derive(Clone)]
pub(super) struct Cell {
    range: Range<usize>,
    /// The place of its heading among the table's.
    pub heading: usize,
}

/// A cell that could as well hold a field as the one that was read.
pub struct Rival<'a> {
    pub field: Field,
    pub text: &'a str,
    /// The place of its heading among the table's.
    pub heading: usize,
}

impl Record {
    pub(super) fn cell(&self, place: usize, heading: usize) -> Cell {
        Cell { range: self.cells.ranges.get(place).cloned().unwrap_or_default(), heading }
    }

    /// Whether the file has a column for a field.
    pub fn has(&self, field: Field) -> bool {
        self.fields[field as usize].is_some()
    }

    /// The place among the table's headings of the one that a field was read from.
    pub fn heading_of(&self, field: Field) -> Option<usize> {
        self.fields[field as usize].as_ref().map(|cell| cell.heading)
    }

    /// A cell, trimmed. It is empty if it is missing or null.
    pub fn get(&self, field: Field) -> &str {
        Some(self.written(field)).filter(|text| !is_null(text)).unwrap_or_default()
    }

    pub fn is_null(&self, field: Field) -> bool {
        is_null(self.written(field))
    }

    fn written(&self, field: Field) -> &str {
        self.fields[field as usize].as_ref().map_or("", |cell| self.text_of(cell))
    }

    fn text_of(&self, cell: &Cell) -> &str {
        &self.cells.text[cell.range.clone()]
    }

    /// The cells that are read.
    pub(super) fn texts(&self) -> impl Iterator<Item = &str> {
        self.fields.iter().flatten().map(|cell| self.text_of(cell))
    }

    /// Every cell, whether it is read or not.
    pub fn all_cells(&self) -> impl Iterator<Item = &str> {
        self.cells.iter()
    }

    /// The cells that could as well hold a field, unless they are empty.
    pub fn rivals(&self) -> impl Iterator<Item = Rival<'_>> {
        let all = self.rivals.iter().map(|(field, cell)| Rival {
            field: *field,
            text: self.text_of(cell),
            heading: cell.heading,
        });
        all.filter(|rival| !rival.text.is_empty() && !is_null(rival.text))
    }

    /// Whether it is a spreadsheet's row of sums, which has a label and no time.
    pub fn is_total(&self) -> bool {
        let is_label =
            |text: &str| says_total(text) || text.split(' ').next().is_some_and(says_total);
        let time = self.get(Field::Time);
        is_label(time) || (!time.contains(char::is_numeric) && self.cells.iter().any(says_total))
    }

    /// A cell that must not be empty.
    pub fn required(&self, field: Field) -> Result<&str, Fault> {
        match self.get(field) {
            "" if !self.has(field) => Err(Fault::Row(format!(
                "the row has no {}; {} names its column",
                field.name(),
                field.flag()
            ))),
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
            ["", "na", "n/a", "nan", "null"].iter().any(|mark| text.eq_ignore_ascii_case(mark));
        (!is_absent).then_some(text)
    }
}

/// Whether a cell is how a database exports a null.
pub(super) fn is_null(text: &str) -> bool {
    matches!(text, "NULL" | "\\N")
}

/// A number as a cell. Past 2^53 digits have been lost, and an id must not look whole.
pub(super) fn float_text(number: f64) -> String {
    if number.abs() < (1u64 << 53) as f64 {
        return number.to_string();
    }
    format!("{number:E}").replace('E', "E+")
}
