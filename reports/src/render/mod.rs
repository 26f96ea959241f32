//! Writes any answer in any format.

mod digest;
mod frame;
pub mod html;
mod markdown;
mod terminal;

use std::cell::Cell;
use std::io::{self, Write};
use std::rc::Rc;

use crate::core::cells::BatchRow;
pub(crate) use crate::core::cells::ROWS_PER_BATCH;
pub use crate::core::cells::{Batch, Cells, Field, sort};
use maplens_summary::{Day, minutes};
use serde::{Serialize, Serializer};
pub use terminal::printable;

use crate::core::{Align, Answer, Block, Column, Coverage, Present, Style, Table, units};

/// The rows of a long table that people are shown, unless they ask for more.
const DEFAULT_TOP: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// For a terminal of this many columns.
    Table(u16),
    Markdown,
    Json,
    Csv,
    Parquet,
}

impl Format {
    pub fn is_for_people(self) -> bool {
        matches!(self, Self::Table(_) | Self::Markdown)
    }

    /// How many rows to keep. Asking for 0 keeps all, and only people get fewer by default.
    pub fn rows_kept(self, asked: Option<usize>) -> usize {
        match asked {
            None if self.is_for_people() => DEFAULT_TOP,
            None | Some(0) => usize::MAX,
            Some(rows) => rows,
        }
    }
}

/// What a format had no place for, and the operator should still be told.
#[derive(Debug, Default)]
pub struct Asides {
    pub notes: Vec<String>,
    pub warnings: Vec<String>,
}

pub fn write<T: Present<Row: Field>>(
    Answer { coverage, mut body }: Answer<T>,
    format: Format,
    top: Option<usize>,
    explain: bool,
    out: &mut dyn Write,
) -> io::Result<Asides> {
    let calendar = coverage.calendar;
    let top = format.rows_kept(top);
    let verdict = body.verdict(calendar);
    let mut warnings = body.warnings(calendar);
    let mut notes = Vec::new();
    match format {
        Format::Table(_) | Format::Markdown => {
            let mut blocks = body.blocks(Style { calendar, top, explain });
            warnings.retain(|warning| !blocks.contains(&Block::Text(warning.clone())));
            blocks.insert(0, Block::Text(coverage.to_string()));
            write_blocks(&blocks, format, out)?;
        }
        Format::Json => {
            body.rows().truncate(top);
            write_json(coverage, verdict, body, out)?;
        }
        Format::Csv | Format::Parquet => {
            frame::write(
                Batch::all_of(body.rows().drain(..).take(top), ROWS_PER_BATCH),
                format,
                out,
            )?;
            notes.extend(verdict.into_iter().chain([coverage.to_string()]));
        }
    }
    Ok(Asides { notes, warnings })
}

pub fn write_csv(rows: impl Iterator<Item: Field>, out: &mut dyn Write) -> io::Result<()> {
    frame::write(Batch::all_of(rows, ROWS_PER_BATCH), Format::Csv, out)
}

/// Writes an export as its rows come. `table` makes their form for people.
pub fn write_rows<Rows: Iterator<Item: Serialize + Field>>(
    Answer { coverage, body: rows }: Answer<Rows>,
    table: impl FnOnce(Style, Rows) -> Block,
    format: Format,
    top: Option<usize>,
    out: &mut dyn Write,
) -> io::Result<Asides> {
    let top = format.rows_kept(top);
    let mut asides = Asides::default();
    match format {
        Format::Table(_) | Format::Markdown => {
            let table = table(Style { calendar: coverage.calendar, top, explain: false }, rows);
            write_blocks(&[Block::Text(coverage.to_string()), table], format, out)?;
        }
        Format::Json => write_json_rows(coverage, rows.take(top), out)?,
        Format::Csv | Format::Parquet => {
            frame::write(Batch::all_of(rows.take(top), ROWS_PER_BATCH), format, out)?;
            asides.notes.push(coverage.to_string());
        }
    }
    Ok(asides)
}

/// Writes rows whose columns are known only now, in at least one batch. `left_out` more were cut.
pub fn write_batches(
    Answer { coverage, body: batches }: Answer<impl Iterator<Item = Batch>>,
    left_out: usize,
    format: Format,
    out: &mut dyn Write,
) -> io::Result<Asides> {
    if let Format::Csv | Format::Parquet = format {
        frame::write(batches, format, out)?;
        return Ok(Asides { notes: vec![coverage.to_string()], warnings: Vec::new() });
    }
    let rows = batches
        .map(Rc::new)
        .flat_map(|batch| (0..batch.row_count()).map(move |at| BatchRow(batch.clone(), at)));
    if format == Format::Json {
        write_json_rows(coverage, rows, out)?;
    } else {
        let result = table_of(&Vec::from_iter(rows), left_out);
        write_blocks(&[Block::Text(coverage.to_string()), result], format, out)?;
    }
    Ok(Asides::default())
}

fn table_of(rows: &[BatchRow], left_out: usize) -> Block {
    let Some(BatchRow(batch, _)) = rows.first() else { return Block::Text("No rows.".into()) };
    let columns = batch.columns.iter().map(|(name, cells)| {
        let is_figure = matches!(cells, Cells::Whole(_) | Cells::Real(_));
        Column { title: name.clone(), align: if is_figure { Align::Right } else { Align::Left } }
    });
    let texts = |row: &BatchRow| (0..batch.columns.len()).map(|at| row.text(at)).collect();
    Block::Table(Table {
        columns: columns.collect(),
        rows: rows.iter().map(texts).collect(),
        left_out,
    })
}

fn write_json_rows(
    coverage: Coverage,
    rows: impl Iterator<Item: Serialize>,
    out: &mut dyn Write,
) -> io::Result<()> {
    #[derive(Serialize)]
    #[serde(bound = "I: Iterator<Item: Serialize>")]
    struct Rows<I> {
        #[serde(serialize_with = "as_list")]
        rows: Cell<Option<I>>,
    }
    fn as_list<S: Serializer>(
        rows: &Cell<Option<impl Iterator<Item: Serialize>>>,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(rows.take().into_iter().flatten())
    }

    write_json(coverage, None, Rows { rows: Some(rows).into() }, out)
}

fn write_json(
    Coverage { calendar, days, observed_ms, .. }: Coverage,
    verdict: Option<String>,
    body: impl Serialize,
    out: &mut dyn Write,
) -> io::Result<()> {
    #[derive(Serialize)]
    struct WindowJson {
        from: Day,
        to: Day,
        timezone: &'static str,
        observed_minutes: f64,
    }
    #[derive(Serialize)]
    struct Document<T> {
        window: WindowJson,
        #[serde(skip_serializing_if = "Option::is_none")]
        verdict: Option<String>,
        #[serde(flatten)]
        body: T,
    }

    let timezone = calendar.0.name();
    let observed_minutes = minutes(observed_ms);
    let window = WindowJson { from: days.from, to: days.to, timezone, observed_minutes };
    let mut out = io::BufWriter::new(out);
    serde_json::to_writer_pretty(&mut out, &Document { window, verdict, body })?;
    writeln!(out)?;
    out.flush()
}

/// Writes text and tables for a terminal, or else as Markdown.
pub fn write_blocks(blocks: &[Block], format: Format, out: &mut dyn Write) -> io::Result<()> {
    let text_of = |block: &Block| match format {
        Format::Table(width) => terminal::text_of(block, width),
        _ => markdown::text_of(block),
    };
    let mut texts = Vec::new();
    for block in blocks {
        match block {
            Block::Table(table) if table.rows.is_empty() => {}
            Block::Table(table) if table.left_out > 0 => {
                let more =
                    format!("{} more; --top 0 shows all.", units::count(table.left_out as u64));
                texts.extend([text_of(block), text_of(&Block::Text(more))]);
            }
            _ => texts.push(text_of(block)),
        }
    }
    writeln!(out, "{}", texts.join("\n\n"))
}
