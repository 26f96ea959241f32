//! Writes any answer in any format.

mod columns;
mod frame;
pub mod html;
mod markdown;
mod terminal;

use std::cell::Cell;
use std::io::{self, Write};

pub use frame::Field;
use maplens_summary::{Day, minutes};
use serde::{Serialize, Serializer};
pub use terminal::printable;

use crate::present::{Block, Present, Style, daily_table, units};
use crate::questions::export::DayUsage;
use crate::questions::{Answer, Coverage};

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
    /// How many rows to keep. Asking for 0 keeps all, and only people get fewer by default.
    pub fn rows_kept(self, asked: Option<usize>) -> usize {
        match (asked, self) {
            (None, Self::Table(_) | Self::Markdown) => DEFAULT_TOP,
            (None | Some(0), _) => usize::MAX,
            (Some(rows), _) => rows,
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
    out: &mut dyn Write,
) -> io::Result<Asides> {
    let (calendar, top) = (coverage.calendar, format.rows_kept(top));
    let (verdict, mut warnings) = (body.verdict(calendar), body.warnings(calendar));
    let mut notes = Vec::new();
    match format {
        Format::Table(_) | Format::Markdown => {
            let mut blocks = body.blocks(Style { calendar, top });
            warnings.retain(|warning| !blocks.contains(&Block::Text(warning.clone())));
            blocks.insert(0, Block::Text(coverage.to_string()));
            write_blocks(&blocks, format, out)?;
        }
        Format::Json => {
            body.rows().truncate(top);
            write_json(coverage, verdict, body, out)?;
        }
        Format::Csv | Format::Parquet => {
            frame::write(body.rows().drain(..).take(top), format, out)?;
            notes.extend(verdict.into_iter().chain([coverage.to_string()]));
        }
    }
    Ok(Asides { notes, warnings })
}

/// Writes an export as its rows come.
pub fn write_export(
    Answer { coverage, body: rows }: Answer<impl Iterator<Item = DayUsage>>,
    format: Format,
    top: Option<usize>,
    out: &mut dyn Write,
) -> io::Result<Asides> {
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

    let (top, mut asides) = (format.rows_kept(top), Asides::default());
    match format {
        Format::Table(_) | Format::Markdown => {
            write_blocks(
                &[Block::Text(coverage.to_string()), daily_table(top, rows)],
                format,
                out,
            )?;
        }
        Format::Json => {
            write_json(coverage, None, Rows { rows: Some(rows.take(top)).into() }, out)?
        }
        Format::Csv | Format::Parquet => {
            frame::write(rows.take(top), format, out)?;
            asides.notes.push(coverage.to_string());
        }
    }
    Ok(asides)
}

fn write_json(
    Coverage { calendar, days, observed_ms, .. }: Coverage,
    verdict: Option<String>,
    body: impl Serialize,
    out: &mut dyn Write,
) -> io::Result<()> {
    #[derive(Serialize)]
    struct Window {
        from: Day,
        to: Day,
        timezone: &'static str,
        observed_minutes: f64,
    }
    #[derive(Serialize)]
    struct Document<T> {
        window: Window,
        #[serde(skip_serializing_if = "Option::is_none")]
        verdict: Option<String>,
        #[serde(flatten)]
        body: T,
    }

    let (timezone, observed_minutes) = (calendar.0.name(), minutes(observed_ms));
    let window = Window { from: days.from, to: days.to, timezone, observed_minutes };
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
