//! Reads the rows under a header.

use std::ops::Range;

use super::cells::{BadRow, Parser, Splitter};
use super::client;
use super::header::Header;
use super::lines::{Line, Lines};
use super::record::Record;
use crate::error::{Fault, InputError, quoted};
use crate::limits::MAX_LINE_BYTES;
use crate::report::Notes;

pub struct Delimited {
    pub header: Header,
    parser: Parser,
    /// The fewest cells of any row so far.
    narrowest: Option<usize>,
    rows_since_footer: u64,
}

impl Delimited {
    pub fn new(header: Header) -> Self {
        Self { header, parser: Parser::default(), narrowest: None, rows_since_footer: 0 }
    }

    /// Fills `record` from the row that starts in `line`; `None` if that row holds no data.
    pub fn read(
        &mut self,
        line: &mut Line,
        lines: &mut Lines,
        record: &mut Record,
        notes: &mut Notes,
    ) -> Result<Option<Result<(), Fault>>, InputError> {
        let mut outcome =
            self.header.splitter.split(&line.text, &mut record.cells, &mut self.parser);
        let width = self.header.headings.texts.len();
        let is_doubtful = self.header.is_ruled || width == 1 || record.cells.ranges.len() != width;
        if is_doubtful && let Some(cause) = client::fault_in(&line.text) {
            return Ok(Some(Err(Fault::Row(format!("{cause}: {}", quoted(&line.text))))));
        }
        if client::is_rule(&line.text) || (is_doubtful && self.is_from_client(line, lines)?) {
            return Ok(None);
        }
        let spans_lines = outcome == Err(BadRow::UnclosedQuote);
        if spans_lines {
            append_until_quotes_close(line, lines)?;
            outcome = self.header.splitter.split(&line.text, &mut record.cells, &mut self.parser);
        }
        let fault = match outcome {
            Ok(()) if self.is_blank_or_header(line, record) => return Ok(None),
            Ok(()) => self.check_width(line, record).err(),
            // Where the next row starts is now unknown, so this one cannot be skipped.
            Err(_) if spans_lines => {
                Some(Fault::File("a quote opens here and is not closed".into()))
            }
            Err(BadRow::Misaligned) => Some(Fault::Row(format!(
                "spaces do not part this row into {width} cells; export the table with a \
                 separator, as `sqlcmd -s, -W` does"
            ))),
            Err(_) => Some(Fault::Row(
                "text follows a closing quote; within quotes, write a quote as \"\"".into(),
            )),
        };
        self.rows_since_footer += 1;
        self.header.headings.assign(record);
        if spans_lines && record.holds('\n') {
            notes.once("line break", || {
                format!("a cell on line {} runs over several lines; check its quotes", line.number)
            });
        }
        Ok(Some(fault.map_or(Ok(()), Err)))
    }

    /// Whether a line is a client's footer or remark, or the header of its next table.
    fn is_from_client(&mut self, line: &Line, lines: &mut Lines) -> Result<bool, InputError> {
        let Header { text, is_ruled, splitter, headings, .. } = &mut self.header;
        if *is_ruled && line.text.split_whitespace().eq(text.split_whitespace()) {
            // DuckDB's line of types.
            if text.starts_with('│')
                && lines.peek()?.is_some_and(|next| !client::is_rule(&next.text))
            {
                lines.read(&mut Line::default())?;
            }
            // Each table has its own widths.
            if let Some(rule) = lines.peek()?.filter(|next| client::is_rule(&next.text))
                && matches!(splitter, Splitter::Aligned(_) | Splitter::Words(_))
                && let Some(columns) = client::columns_of(&line.text, &rule.text)
            {
                *splitter = columns;
            }
            return Ok(true);
        }
        // In a plain list of names, brackets alone do not make a footer.
        let is_sure = *is_ruled || headings.texts.len() > 1;
        let count = client::row_count(&line.text);
        let is_footer = count.is_some_and(|count| is_sure || count == self.rows_since_footer);
        if is_footer {
            self.rows_since_footer = 0;
        }
        let is_farewell = line.text == "Bye" && matches!(splitter, Splitter::Bars { .. });
        Ok(is_footer || is_farewell || client::is_remark(&line.text))
    }

    /// Joined files repeat their header. In a single column, that could as well be a name.
    fn is_blank_or_header(&self, line: &Line, record: &Record) -> bool {
        let (cells, header) = (&record.cells, &self.header);
        let is_header = line.text == header.text || cells.iter().eq(&header.headings.texts);
        cells.ranges.iter().all(Range::is_empty) || (cells.ranges.len() > 1 && is_header)
    }

    fn check_width(&mut self, line: &Line, record: &Record) -> Result<(), Fault> {
        let (count, width) = (record.cells.ranges.len(), self.header.headings.texts.len());
        if count > width && record.cells.iter().skip(width).any(|text| !text.is_empty()) {
            let fix = match self.header.splitter {
                _ if self.header.text.is_empty() => "--columns must name them all".into(),
                Splitter::Separator(mark) => {
                    format!("put quotes around a cell that holds {:?}", mark as char)
                }
                _ => "export the table as CSV".into(),
            };
            return Err(Fault::Row(format!(
                "the row has {count} cells and the header {width}; {fix}"
            )));
        }
        if line.is_unended && count < width && self.narrowest >= Some(width) {
            return Err(Fault::Row(format!(
                "the file ends after {count} of this row's {width} cells"
            )));
        }
        self.narrowest = Some(self.narrowest.map_or(count, |fewest| fewest.min(count)));
        Ok(())
    }
}

/// Each line with an odd number of quotes closes the open cell, unless the row is malformed.
fn append_until_quotes_close(line: &mut Line, lines: &mut Lines) -> Result<(), InputError> {
    let mut next = Line::default();
    while line.text.len() <= MAX_LINE_BYTES && lines.read(&mut next)? {
        line.text.push('\n');
        line.text.push_str(&next.text);
        if next.text.matches('"').count() % 2 == 1 {
            break;
        }
    }
    Ok(())
}
