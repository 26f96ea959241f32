//! Reads the rows under a header.

use std::ops::Range;

use super::cells::{self, BadQuote};
use super::header::Header;
use super::lines::{Line, Lines};
use super::record::Record;
use crate::error::{Fault, InputError};
use crate::limits::MAX_LINE_BYTES;
use crate::report::Notes;

pub struct Delimited {
    pub header: Header,
    is_utc: bool,
    cells: Vec<Range<usize>>,
    /// The fewest cells of any row so far.
    narrowest: Option<usize>,
}

impl Delimited {
    pub fn new(header: Header) -> Self {
        Self { is_utc: header.is_utc(), header, cells: Vec::new(), narrowest: None }
    }

    /// Fills `record` from the row that starts in `line`; `None` if that row holds no data.
    pub fn read(
        &mut self,
        line: &mut Line,
        lines: &mut Lines,
        record: &mut Record,
        notes: &mut Notes,
    ) -> Result<Option<Result<(), Fault>>, InputError> {
        let separator = self.header.separator;
        let mut outcome = cells::split(&line.text, separator, &mut record.text, &mut self.cells);
        let spans_lines = outcome == Err(BadQuote::Unclosed);
        if spans_lines {
            append_until_quotes_close(line, lines)?;
            outcome = cells::split(&line.text, separator, &mut record.text, &mut self.cells);
            if outcome.is_err() {
                // Where the next row starts is now unknown, so this one cannot be skipped.
                return Ok(Some(Err(Fault::File("a quote opens here and is not closed".into()))));
            }
        }
        if outcome.is_err() {
            let cause = "text follows a closing quote; within quotes, write a quote as \"\"";
            return Ok(Some(Err(Fault::Row(cause.into()))));
        }

        let mut texts = self.cells.iter().map(|cell| record.text[cell.clone()].trim());
        // Joined files repeat their header. In a single column, that could as well be a name.
        let is_header = self.cells.len() > 1 && texts.clone().eq(&self.header.headings);
        if is_header || texts.clone().all(str::is_empty) {
            return Ok(None);
        }
        let (count, width) = (self.cells.len(), self.header.headings.len());
        if count > width && texts.by_ref().skip(width).any(|text| !text.is_empty()) {
            return Ok(Some(Err(Fault::Row(format!(
                "the row has {count} cells and the header {width}; \
                 put quotes around a cell that holds {:?}",
                separator as char
            )))));
        }
        if line.is_unended && count < width && self.narrowest >= Some(width) {
            let cause = format!("the file ends after {count} of this row's {width} cells");
            return Ok(Some(Err(Fault::Row(cause))));
        }
        self.narrowest = Some(self.narrowest.map_or(count, |fewest| fewest.min(count)));

        for (field, place) in &self.header.places {
            record.cells[*field as usize] = self.cells.get(*place).cloned().unwrap_or_default();
        }
        record.is_utc = self.is_utc;
        if spans_lines && record.has_line_break() {
            notes.once("line break", || {
                format!("a cell on line {} runs over several lines; check its quotes", line.number)
            });
        }
        Ok(Some(Ok(())))
    }
}

/// Each line with an odd number of quotes closes the open cell, unless the row is malformed.
fn append_until_quotes_close(line: &mut Line, lines: &mut Lines) -> Result<(), InputError> {
    let mut next = Line::default();
    while line.text.len() <= MAX_LINE_BYTES && lines.read(&mut next)? {
        line.text.push('\n');
        line.text.push_str(&next.text);
        line.is_legacy |= next.is_legacy;
        if next.text.matches('"').count() % 2 == 1 {
            break;
        }
    }
    Ok(())
}
