//! Reads CSV and its relatives, what database clients print, JSON Lines and Parquet as one kind of
//! table.

mod bytes;
mod cells;
mod client;
mod columns;
mod delimited;
mod header;
mod headings;
mod json;
mod lines;
mod parquet;
mod read_ahead;
mod record;
mod shape;

use std::path::Path;

pub use bytes::Input;
pub use columns::{Column, Field, Need, heading_key, key_of};
pub use record::Record;
pub use shape::Shape;

use crate::error::{Fault, InputError};
use crate::limits::MAX_HEADER_LINE;
use crate::report::Notes;
use crate::text::Decoder;
use crate::{FileForm, Progress};
use bytes::Content;
use cells::Splitter;
use delimited::Delimited;
use header::Header;
use json::JsonLines;
use lines::{Line, Lines};
use parquet::Parquet;

/// A file, and the columns to look for in it.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub input: &'a Input<'a>,
    pub form: &'a FileForm,
    pub shape: Shape,
    pub columns: &'a [Column],
}

impl<'a> Source<'a> {
    pub fn path(self) -> &'a Path {
        self.input.path
    }

    /// Shows `visit` every sound record, in a pass of its own, to settle what one row cannot.
    pub fn survey(self, mut visit: impl FnMut(&Record)) -> Result<(), Fault> {
        let (mut record, mut notes) = (Record::default(), Notes::default());
        let mut pass = || {
            let mut table = InputTable::open(self, &(), &mut notes)?;
            while let Some(outcome) = table.read(&mut record, &mut notes)? {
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
    Json(Lines<'a>, JsonLines<'a>),
    Parquet(Parquet),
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
            Content::Parquet(file) => Layout::Parquet(Parquet::open(source, file, notes)?),
            Content::Text(bytes) => {
                let lines = Lines::new(source.path(), Decoder::new(bytes, source.form.encoding));
                layout_of(source, lines, notes)?
            }
        };
        Ok(Self { source, line: Line::default(), layout })
    }

    /// What stands between cells; `None` where numbers have a form of their own.
    pub fn separator(&self) -> Option<u8> {
        let Layout::Delimited(_, table) = &self.layout else { return None };
        Some(if let Splitter::Separator(mark) = table.header.splitter { mark } else { b' ' })
    }

    /// Fills `record` with the next row and says whether that row is sound; `None` at the end.
    pub fn read(
        &mut self,
        record: &mut Record,
        notes: &mut Notes,
    ) -> Result<Option<Result<(), Fault>>, InputError> {
        let Self { source, line, layout } = self;
        loop {
            let (lines, outcome) = match layout {
                Layout::Empty => return Ok(None),
                Layout::Parquet(table) => {
                    return Ok(table.read(*source, record)?.then_some(Ok(())));
                }
                Layout::Delimited(lines, table) => {
                    if !lines.read_filled(line)? {
                        return Ok(None);
                    }
                    let outcome = table.read(line, lines, record, notes)?;
                    (lines, outcome)
                }
                Layout::Json(lines, table) => {
                    if !lines.read_filled(line)? {
                        return Ok(None);
                    }
                    (lines, (!is_comment(&line.text)).then(|| table.read(&line.text, record)))
                }
            };
            record.line = line.number;
            if let Some(outcome) = outcome {
                return Ok(Some(
                    outcome.and_then(|()| check_decoding(*source, lines, record, notes)),
                ));
            }
        }
    }
}

fn layout_of<'a>(
    source: Source<'a>,
    mut lines: Lines<'a>,
    notes: &mut Notes,
) -> Result<Layout<'a>, InputError> {
    let (mut first, mut line, mut filled) = (Vec::new(), Line::default(), 0);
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
    let texts = first.iter().filter(|line| !is_comment(&line.text));
    match *texts
        .flat_map(|line| line.text.bytes())
        .filter(|byte| !byte.is_ascii_whitespace())
        .take(2)
        .collect::<Vec<_>>()
    {
        [b'[', b'{'] => {
            let cause = "the file is one JSON array, not JSON Lines; convert it with: jq -c '.[]'";
            Err(InputError::in_file(source.path(), cause))
        }
        [b'{', ..] => {
            lines.put_back(first);
            Ok(Layout::Json(lines, JsonLines::new(source)))
        }
        _ => {
            let Some(header) = Header::find(source, &first, notes)? else {
                return Ok(Layout::Empty);
            };
            first.retain(|line| line.number > header.last_line);
            lines.put_back(first);
            Ok(Layout::Delimited(lines, Delimited::new(header)))
        }
    }
}

/// Names a guessed encoding, and refuses a row that the guessed or given one does not fit.
fn check_decoding(
    source: Source,
    lines: &Lines,
    record: &Record,
    notes: &mut Notes,
) -> Result<(), Fault> {
    let Some(encoding) = source.form.encoding.or(lines.guess()) else { return Ok(()) };
    let name = encoding.name();
    if source.form.encoding.is_none() {
        notes.once("encoding", || {
            format!("text that is not UTF-8 was read as {name}; --encoding names another encoding")
        });
    }
    if record.holds(char::REPLACEMENT_CHARACTER) {
        return Err(Fault::Row(format!(
            "the row is not {name} text; --encoding names another encoding"
        )));
    }
    Ok(())
}

fn is_comment(text: &str) -> bool {
    let text = text.trim();
    text.is_empty() || text.starts_with("//") || text.starts_with('#')
}
