//! Reads the rows under a header.

use std::ops::Range;

use super::cells::{BadRow, Parser, Splitter};
use super::header::Header;
use super::lines::{Line, Lines};
use super::record::Record;
use super::{Shape, client};
use crate::error::{Fault, InputError, quoted};
use crate::limits::MAX_LINE_BYTES;

pub struct Delimited {
    pub header: Header,
    is_catalog: bool,
    parser: Parser,
    /// The fewest cells of any row so far.
    narrowest: Option<usize>,
    rows_since_footer: u64,
    /// How many lines were passed over as comments.
    pub comments: u64,
}

impl Delimited {
    pub fn new(header: Header, shape: Shape) -> Self {
        Self {
            header,
            is_catalog: shape == Shape::Catalog,
            parser: Parser::default(),
            narrowest: None,
            rows_since_footer: 0,
            comments: 0,
        }
    }

    /// Fills `record` from the row that starts in `line`; `None` if that row holds no data.
    pub fn read(
        &mut self,
        line: &mut Line,
        lines: &mut Lines,
        record: &mut Record,
    ) -> Result<Option<Result<(), Fault>>, InputError> {
        let width = self.header.headings.texts.len();
        if width == 1 && !self.header.is_ruled {
            cut_trailing_comment(&mut line.text);
        }
        let mut outcome =
            self.header.splitter.split(&line.text, &mut record.cells, &mut self.parser);
        let is_doubtful = self.header.is_ruled || width == 1 || record.cells.ranges.len() != width;
        if is_doubtful && let Some(cause) = client::fault_in(&line.text) {
            self.header.headings.assign(record);
            return Ok(Some(Err(Fault::Row(format!("{cause}: {}", quoted(&line.text))))));
        }
        if client::is_rule(&line.text) || (is_doubtful && self.is_from_client(line, lines)?) {
            return Ok(None);
        }
        if (is_doubtful || self.is_catalog) && self.is_comment(line, record) {
            self.comments += 1;
            return Ok(None);
        }
        let spans_lines = outcome == Err(BadRow::UnclosedQuote);
        if spans_lines {
            append_until_quotes_close(line, lines)?;
            outcome = self.header.splitter.split(&line.text, &mut record.cells, &mut self.parser);
        }
        self.header.headings.assign(record);
        let is_runaway = spans_lines
            && (outcome.is_err() || record.texts().any(|cell| self.holds_another_row(cell)));
        let outcome = match outcome {
            // Where the next row starts is unknown, so this one cannot be skipped.
            _ if is_runaway => {
                Err(Fault::File("a quote opens here and is not closed in its row".into()))
            }
            Ok(()) if self.is_blank_or_header(line, record) => return Ok(None),
            Ok(()) => self.check_width(line, record),
            Err(BadRow::Misaligned) => Err(Fault::Row(format!(
                "spaces do not part this row into {width} cells; export the table with a \
                 separator, as `sqlcmd -s, -W` does"
            ))),
            Err(_) => Err(Fault::Row(
                "text follows a closing quote; within quotes, write a quote as \"\"".into(),
            )),
        };
        self.rows_since_footer += 1;
        Ok(Some(outcome))
    }

    /// Two stray quotes make one cell of all the rows between them.
    fn holds_another_row(&self, cell: &str) -> bool {
        let Splitter::Separator(mark) = self.header.splitter else { return false };
        let width = self.header.headings.texts.len();
        let separators = cell.bytes().filter(|byte| *byte == mark).count();
        cell.contains('\n') && separators + 1 >= width && cell.contains(char::is_numeric)
    }

    /// Under a header, `#1 Arena` is a name. In a bare list, as in a server's configuration files,
    /// `#old_map` and `;old_map` are maps that have been taken out.
    fn is_comment(&self, line: &Line, record: &Record) -> bool {
        let text = line.text.trim_start();
        let width = self.header.headings.texts.len();
        if self.header.is_ruled {
            return false;
        }
        if line.is_code_comment() {
            return true;
        }
        if width > 1 {
            return text.starts_with('#') && record.cells.ranges.len() < width;
        }
        let after_mark = text.strip_prefix(['#', ';']);
        after_mark.is_some_and(|rest| {
            self.header.text.is_empty() || rest.is_empty() || rest.starts_with([' ', '\t', '#'])
        })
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
        let is_warning = !self.is_catalog && client::is_warning(&line.text);
        Ok(is_footer || is_farewell || is_warning || client::is_remark(&line.text))
    }

    /// Joined files repeat their header. In a single column, that could as well be a name.
    fn is_blank_or_header(&self, line: &Line, record: &Record) -> bool {
        let cells = &record.cells;
        let header = &self.header;
        let is_header = line.text == header.text || cells.iter().eq(&header.headings.texts);
        cells.ranges.iter().all(Range::is_empty) || (cells.ranges.len() > 1 && is_header)
    }

    fn check_width(&mut self, line: &Line, record: &Record) -> Result<(), Fault> {
        let count = record.cells.ranges.len();
        let width = self.header.headings.texts.len();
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

/// Cuts `// new` or `# new` off a name in a list. `Room #2` stays whole.
fn cut_trailing_comment(line: &mut String) {
    if line.trim_start().starts_with(['"', '#', '/']) {
        return;
    }
    let marks = [" //", "\t//", " # ", "\t#"];
    if let Some(start) = marks.iter().filter_map(|mark| line.find(mark)).min()
        && !line[..start].trim().is_empty()
    {
        line.truncate(start);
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
