//! Reads CSV and its relatives, what database clients print, JSON, Parquet and the result of a
//! query as one kind of table.

mod bytes;
mod cells;
mod client;
mod columns;
mod delimited;
mod field;
mod header;
mod headings;
mod json;
mod lines;
mod parquet;
mod parquet_types;
mod query;
mod record;
mod shape;

use std::path::Path;

use encoding_rs::UTF_8;

pub use bytes::Input;
pub use columns::{Column, Need, heading_key, key_of, says_total, says_utc};
pub use field::Field;
pub use json::JsonRows;
pub use query::open_input;
pub use record::{Record, Rival};
pub use shape::Shape;

use crate::error::{Fault, InputError};
use crate::limits::MAX_HEADER_LINE;
use crate::report::Notes;
use crate::{FileForm, Progress};
use bytes::Content;
use cells::Splitter;
use delimited::Delimited;
use header::Header;
use lines::{Line, Lines};
use parquet::Parquet;
use query::ResultRows;

/// A file, and the columns to look for in it.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub input: &'a Input,
    pub form: &'a FileForm,
    pub shape: Shape,
    pub columns: &'a [Column],
    /// Every cell is wanted, whatever its heading, for `--query` to choose from.
    pub is_for_query: bool,
}

impl<'a> Source<'a> {
    pub fn new(input: &'a Input, form: &'a FileForm, shape: Shape, columns: &'a [Column]) -> Self {
        Self { input, form, shape, columns, is_for_query: false }
    }

    pub fn path(self) -> &'a Path {
        &self.input.name
    }

    /// Whether a field is a part of this kind of file.
    pub fn needs(self, field: Field) -> bool {
        self.columns.iter().any(|column| column.field == field && column.need != Need::Incidental)
    }

    /// The heading that a flag gave a field.
    pub fn given_name(self, field: Field) -> Option<&'a str> {
        self.columns.iter().find(|column| column.field == field)?.given_name.as_deref()
    }

    /// Shows `visit` every sound record, in a pass of its own, to settle what one row cannot.
    pub fn survey(self, mut visit: impl FnMut(&Record)) -> Result<(), Fault> {
        let mut record = Record::default();
        let mut unheard = Notes::default();
        let mut pass = || {
            let mut table = InputTable::open(self, &(), &mut unheard)?;
            while let Some(outcome) = table.read(&mut record)? {
                if outcome.is_ok() {
                    visit(&record);
                }
            }
            Ok(())
        };
        pass().map_err(|error: InputError| Fault::File(format!("reading ahead failed: {error}")))
    }
}

/// An open file.
pub struct InputTable<'a> {
    source: Source<'a>,
    line: Line,
    layout: Layout<'a>,
}

enum Layout<'a> {
    Delimited(Lines<'a>, Delimited),
    Json(Lines<'a>, Box<JsonRows<'a>>),
    Parquet(Parquet),
    Result(ResultRows<'a>),
    Empty,
}

impl<'a> InputTable<'a> {
    pub fn open(
        source: Source<'a>,
        progress: &'a dyn Progress,
        notes: &mut Notes,
    ) -> Result<Self, InputError> {
        let content = source.input.open(progress);
        let layout = match content.map_err(|error| InputError::in_file(source.path(), error))? {
            Content::Result(result) => Layout::Result(ResultRows::open(source, result)?),
            Content::Parquet(file) => Layout::Parquet(Parquet::open(source, file)?),
            Content::Text(bytes) => {
                let lines = Lines::new(source.path(), bytes, source.form.encoding)?;
                if source.form.encoding.is_none() && lines.encoding != UTF_8 {
                    let guess = lines.encoding.name();
                    notes.once("encoding", || {
                        format!("the text was read as {guess}; --encoding names another encoding")
                    });
                }
                layout_of(source, lines, notes)?
            }
        };
        Ok(Self { source, line: Line::default(), layout })
    }

    /// What stands between cells; `None` where numbers have a form of their own.
    pub fn separator(&self) -> Option<u8> {
        match &self.layout {
            Layout::Delimited(_, table) => match table.header.splitter {
                Splitter::Separator(mark) => Some(mark),
                _ => Some(b' '),
            },
            Layout::Result(rows) => rows.separator(),
            _ => None,
        }
    }

    /// The table's headings. A JSON file has the keys of the rows read so far.
    pub fn headings(&self) -> Vec<&str> {
        let headings = match &self.layout {
            Layout::Delimited(_, table) => &table.header.headings,
            Layout::Parquet(table) => &table.headings,
            Layout::Result(rows) => &rows.headings,
            Layout::Json(_, rows) => return rows.keys(),
            Layout::Empty => return Vec::new(),
        };
        headings.texts.iter().map(String::as_str).collect()
    }

    /// The heading under which a record's cell stands.
    pub fn heading_of(&self, record: &Record, field: Field) -> &str {
        record.heading_of(field).map_or("", |place| self.headings()[place])
    }

    /// Each field that was found, with the place of its heading.
    pub fn places(&self) -> &[(Field, usize)] {
        match &self.layout {
            Layout::Delimited(_, table) => &table.header.headings.places,
            Layout::Parquet(table) => &table.headings.places,
            Layout::Result(rows) => &rows.headings.places,
            Layout::Json(_, rows) => &rows.places,
            Layout::Empty => &[],
        }
    }

    /// How many lines were passed over as comments.
    pub fn comments(&self) -> u64 {
        match &self.layout {
            Layout::Delimited(_, table) => table.comments,
            _ => 0,
        }
    }

    /// Fills `record` with the next row and says whether that row is sound; `None` at the end.
    pub fn read(&mut self, record: &mut Record) -> Result<Option<Result<(), Fault>>, InputError> {
        let Self { source, line, layout } = self;
        let (lines, outcome) = match layout {
            Layout::Empty => return Ok(None),
            Layout::Parquet(table) => return Ok(table.read(*source, record)?.then_some(Ok(()))),
            Layout::Result(rows) => return Ok(rows.read(*source, record)?.then_some(Ok(()))),
            Layout::Json(lines, rows) => {
                if !lines.read_json(line)? {
                    return Ok(None);
                }
                (lines, rows.read(&line.text, record))
            }
            Layout::Delimited(lines, table) => loop {
                if !lines.read_filled(line)? {
                    return Ok(None);
                }
                if let Some(outcome) = table.read(line, lines, record)? {
                    break (lines, outcome);
                }
            },
        };
        record.line = line.number;
        Ok(Some(check_decoding(*source, lines, record).and(outcome)))
    }
}

fn layout_of<'a>(
    source: Source<'a>,
    mut lines: Lines<'a>,
    notes: &mut Notes,
) -> Result<Layout<'a>, InputError> {
    if lines.is_json_document {
        return Ok(Layout::Json(lines, Box::new(JsonRows::new(source))));
    }
    let mut first = first_lines(&mut lines)?;
    let opening = first.iter().find(|line| !line.is_filler() && !line.is_comment());
    if opening.is_some_and(|line| line.text.trim_start().starts_with('{')) {
        lines.put_back(first);
        return Ok(Layout::Json(lines, Box::new(JsonRows::new(source))));
    }
    let Some(header) = Header::find(source, &first, notes)? else { return Ok(Layout::Empty) };
    first.retain(|line| line.number > header.last_line);
    lines.put_back(first);
    Ok(Layout::Delimited(lines, Delimited::new(header, source.shape)))
}

/// The lines among which the header must be.
fn first_lines(lines: &mut Lines) -> Result<Vec<Line>, InputError> {
    let mut first = Vec::new();
    let mut line = Line::default();
    let mut filled = 0;
    while filled < MAX_HEADER_LINE && lines.read(&mut line)? {
        // Each poll that found nobody may have left a footer.
        if filled == 0 && line.is_decoration() {
            continue;
        }
        filled += usize::from(!line.is_filler());
        // Blank lines may lie within quotes, but a file of nothing else must not fill memory.
        if !line.is_filler() || first.len() < 100 * MAX_HEADER_LINE {
            first.push(std::mem::take(&mut line));
        }
    }
    Ok(first)
}

/// Refuses a row that the encoding does not fit, unless that is only in cells that nobody reads.
fn check_decoding(source: Source, lines: &Lines, record: &Record) -> Result<(), Fault> {
    let is_damaged = |text: &str| text.contains(char::REPLACEMENT_CHARACTER);
    if !lines.may_be_damaged || !is_damaged(&record.cells.text) {
        return Ok(());
    }
    if source.is_for_query || record.texts().any(is_damaged) {
        let name = lines.encoding.name();
        let cause = format!("the row is not {name} text; --encoding names another encoding");
        return Err(Fault::Row(cause));
    }
    Ok(())
}
