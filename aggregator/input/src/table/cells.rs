//! Cuts a line of a table into cells.

use std::borrow::Cow;
use std::ops::Range;

use csv_core::{ReadFieldResult, Reader, ReaderBuilder, Terminator};

const BARS: [char; 2] = ['|', '│'];

/// Why a row's text is not a list of cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BadRow {
    /// The text ends within quotes, so the row may go on in the next line.
    UnclosedQuote,
    /// Something other than a separator follows a closing quote.
    StrayQuote,
    /// Only spaces part the cells, and they do not show where each begins.
    Misaligned,
}

/// A row's cells, trimmed, as ranges of one text.
#[derive(Default)]
pub struct Cells {
    pub text: String,
    pub ranges: Vec<Range<usize>>,
}

impl Cells {
    pub fn clear(&mut self) {
        self.text.clear();
        self.ranges.clear();
    }

    pub fn push(&mut self, cell: &str) {
        let start = self.text.len();
        self.text.push_str(cell.trim());
        self.ranges.push(start..self.text.len());
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> + Clone {
        self.ranges.iter().map(|range| &self.text[range.clone()])
    }
}

#[derive(Clone)]
pub enum Splitter {
    /// CSV and its relatives.
    Separator(u8),
    /// `a | b`, as mysql and psql print it, perhaps with a bar at each end. Quotes are text.
    Bars { is_framed: bool },
    /// Columns that start at these characters, as sqlcmd prints them.
    Aligned(Vec<usize>),
    /// So many cells between spaces.
    Words(usize),
}

/// Holds the CSV parser, which is slow to build.
#[derive(Default)]
pub struct Parser {
    readers: Vec<(u8, Reader)>,
    unquoted: Vec<u8>,
}

impl Splitter {
    /// The splitter for a line that may have bars between padded cells.
    pub fn bars(line: &str) -> Self {
        Self::Bars { is_framed: line.trim().starts_with(BARS) }
    }

    pub fn split(&self, row: &str, cells: &mut Cells, parser: &mut Parser) -> Result<(), BadRow> {
        cells.clear();
        match self {
            Self::Separator(separator) => return parser.split(row, *separator, cells),
            Self::Bars { is_framed } => split_at_bars(row, *is_framed, cells),
            Self::Words(count) => return split_words(row, *count, cells),
            // Clients disagree on how wide a letter beyond ASCII is.
            Self::Aligned(starts)
                if row.is_ascii() || split_words(row, starts.len(), cells).is_err() =>
            {
                return split_aligned(row, starts, cells);
            }
            Self::Aligned(_) => {}
        }
        Ok(())
    }
}

impl Parser {
    /// Cell by cell, to allow a space before a quote and to check the quoting: the parser accepts
    /// any, so a stray quote would swallow the rows after it.
    fn split(&mut self, row: &str, separator: u8, cells: &mut Cells) -> Result<(), BadRow> {
        if !row.contains('"') {
            // Nothing to unquote, so the cells can stay where they are.
            cells.text.push_str(row);
            let mut start = 0;
            for end in memchr::memchr_iter(separator, row.as_bytes()).chain([row.len()]) {
                let cell = row[start..end].trim_start();
                cells.ranges.push(end - cell.len()..end - cell.len() + cell.trim_end().len());
                start = end + 1;
            }
            return Ok(());
        }
        let known = self.readers.iter().position(|(known, _)| *known == separator);
        let place = known.unwrap_or_else(|| {
            // Rows arrive already cut, and UTF-8 never has this byte.
            let never = Terminator::Any(0xff);
            let reader = ReaderBuilder::new().delimiter(separator).terminator(never).build();
            self.readers.push((separator, reader));
            self.readers.len() - 1
        });
        let reader = &mut self.readers[place].1;
        let mut rest = row;
        self.unquoted.resize(row.len() + 1, 0);
        reader.reset();
        loop {
            rest = rest.trim_start_matches(' ');
            let (outcome, read, written) = reader.read_field(rest.as_bytes(), &mut self.unquoted);
            let has_next = outcome == ReadFieldResult::Field { record_end: false };
            let cell = String::from_utf8_lossy(&self.unquoted[..written]);
            if let Some(quoted) = rest[..read - usize::from(has_next)].strip_prefix('"') {
                check_quoting(quoted, cell.trim_end_matches(' '))?;
            }
            cells.push(&cell);
            rest = &rest[read..];
            if !has_next {
                return Ok(());
            }
        }
    }
}

/// What follows an opening quote must be the cell, with its quotes doubled, and a closing quote.
fn check_quoting(quoted: &str, cell: &str) -> Result<(), BadRow> {
    let doubled =
        if cell.contains('"') { cell.replace('"', "\"\"").into() } else { Cow::from(cell) };
    match quoted.strip_prefix(&*doubled).map(|rest| rest.trim_matches(' ')) {
        Some("\"") => Ok(()),
        Some("") => Err(BadRow::UnclosedQuote),
        _ => Err(BadRow::StrayQuote),
    }
}

/// A bar without a space on both sides is a part of a name.
fn split_at_bars(row: &str, is_framed: bool, cells: &mut Cells) {
    let inner = row.trim().strip_prefix(BARS).and_then(|row| row.strip_suffix(BARS));
    let row = inner.filter(|_| is_framed).unwrap_or(row);
    let mut start = 0;
    for (at, bar) in row.match_indices(BARS) {
        let after = &row[at + bar.len()..];
        if row[..at].ends_with(' ') && (after.is_empty() || after.starts_with(' ')) {
            cells.push(&row[start..at]);
            start = at + bar.len();
        }
    }
    cells.push(&row[start..]);
}

fn split_aligned(row: &str, starts: &[usize], cells: &mut Cells) -> Result<(), BadRow> {
    cells.clear();
    let mut rest = row;
    for pair in starts.windows(2) {
        let end = rest.char_indices().nth(pair[1] - pair[0]).map_or(rest.len(), |(at, _)| at);
        let (cell, after) = rest.split_at(end);
        if !after.is_empty() && !cell.ends_with(' ') {
            return split_words(row, starts.len(), cells);
        }
        cells.push(cell);
        rest = after;
    }
    cells.push(rest);
    Ok(())
}

fn split_words(row: &str, count: usize, cells: &mut Cells) -> Result<(), BadRow> {
    cells.clear();
    for word in row.split_whitespace() {
        let is_clock = matches!(word.as_bytes(), [b'0'..=b'2', b'0'..=b'9', b':', ..]);
        let is_offset = matches!(word.as_bytes(), [b'+' | b'-', _, _, b':', _, _]);
        match cells.ranges.last_mut().filter(|_| is_clock || is_offset) {
            Some(date) => {
                cells.text.extend([" ", word]);
                date.end = cells.text.len();
            }
            None => cells.push(word),
        }
    }
    if cells.ranges.len() == count { Ok(()) } else { Err(BadRow::Misaligned) }
}
