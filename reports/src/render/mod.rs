//! Writes any report in any format.

mod block;
mod frame;
mod markdown;
mod terminal;

use std::io::{self, Write};

pub use block::{Block, Table};
use maplens_summary::{Calendar, Day, minutes};
use serde::Serialize;
pub use terminal::printable;

use crate::{History, units};

/// Rows of a long table that are shown when `--top` is not given.
const DEFAULT_TOP: usize = 20;

/// An answer. Serialised, it is the JSON form, less the window.
pub trait Report: Serialize {
    /// A line of the CSV and Parquet forms: a struct of plain values.
    type Row: Serialize + Default;

    /// The main list, most important first. `--top` cuts it.
    fn rows(&mut self) -> &mut Vec<Self::Row>;

    /// The form for people.
    fn blocks(&self, calendar: Calendar) -> Vec<Block>;
}

/// How to write an answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// For a terminal of this many columns.
    Table(u16),
    /// One object.
    Json,
    /// The main list.
    Csv,
    /// The form for people, as Markdown.
    Markdown,
    /// The main list.
    Parquet,
}

/// The days that an answer covers, and how much of them was observed.
#[derive(Clone, Debug, Serialize)]
pub struct Coverage {
    from: Day,
    to: Day,
    timezone: &'static str,
    observed_minutes: f64,
    #[serde(skip)]
    minutes: f64,
    #[serde(skip)]
    calendar: Calendar,
}

impl Coverage {
    /// That of a history.
    pub fn of(history: &History) -> Self {
        Self {
            from: history.window.from,
            to: history.window.to,
            timezone: history.calendar.0.name(),
            observed_minutes: minutes(history.observed.total_ms()),
            minutes: minutes(history.span().len_ms()),
            calendar: history.calendar,
        }
    }

    /// The same as a sentence.
    pub fn sentence(&self) -> String {
        format!(
            "{} to {} ({}): {} observed, {} of the window.",
            self.from,
            self.to,
            self.timezone,
            units::minutes(self.observed_minutes),
            units::percent(self.observed_minutes / self.minutes.max(1.0)),
        )
    }
}

/// Writes a report. `top` cuts its lists; 0 keeps all, and `None` cuts only those for people.
pub fn write<R: Report>(
    mut report: R,
    window: &Coverage,
    format: Format,
    top: Option<usize>,
    out: &mut dyn Write,
) -> io::Result<()> {
    #[derive(Serialize)]
    struct Answer<'a, R> {
        window: &'a Coverage,
        #[serde(flatten)]
        report: R,
    }

    let top = top.map(|top| if top == 0 { usize::MAX } else { top });
    if let Format::Table(_) | Format::Markdown = format {
        let mut blocks = vec![Block::Text(window.sentence())];
        blocks.extend(report.blocks(window.calendar));
        return write_blocks(blocks, format, top, out);
    }
    report.rows().truncate(top.unwrap_or(usize::MAX));
    match format {
        Format::Csv => frame::write_csv(report.rows(), out),
        Format::Parquet => frame::write_parquet(report.rows(), out),
        _ => {
            serde_json::to_writer_pretty(&mut *out, &Answer { window, report })?;
            writeln!(out)
        }
    }
}

/// Writes text and tables for a terminal, or else as Markdown. Long tables are cut to `top` rows.
pub fn write_blocks(
    blocks: Vec<Block>,
    format: Format,
    top: Option<usize>,
    out: &mut dyn Write,
) -> io::Result<()> {
    let blocks = blocks.into_iter().flat_map(|block| block.cut(top.unwrap_or(DEFAULT_TOP)));
    let texts = blocks.map(|block| match format {
        Format::Table(width) => terminal::text_of(&block, width),
        _ => markdown::text_of(&block),
    });
    writeln!(out, "{}", texts.collect::<Vec<_>>().join("\n\n"))
}
