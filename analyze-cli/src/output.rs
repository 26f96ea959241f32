//! Where an answer goes, and in what form.

use std::fs;
use std::io::{IsTerminal, Write, stdout};
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};
use maplens_reports::present::Present;
use maplens_reports::questions::Answer;
use maplens_reports::render::{self, Asides, Field, Format};
use maplens_store::Location;

use crate::console;
use crate::context::Context;
use crate::usage_error::UsageError;

/// The width of a table in a file or a pipe.
const DEFAULT_WIDTH: u16 = 100;
/// Under this, wrapping a table does more harm than letting it run over.
const LEAST_WIDTH: u16 = 60;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum FormatName {
    Table,
    Json,
    Csv,
    Markdown,
    Parquet,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub struct OutputArgs {
    /// How to write the answer [default: by the ending of --out, else table]
    #[arg(long)]
    format: Option<FormatName>,
    /// Write to a file, not to stdout
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Keep the first N rows; 0 keeps all [default: 20 in table and markdown, else all]
    #[arg(long, value_name = "N")]
    pub top: Option<usize>,
}

impl OutputArgs {
    pub fn write(&self, context: &Context, answer: Answer<impl Present<Row: Field>>) -> Result<()> {
        self.write_with(context, |format, out| Ok(render::write(answer, format, self.top, out)?))
    }

    pub fn write_with(
        &self,
        context: &Context,
        render: impl FnOnce(Format, &mut (dyn Write + Send)) -> Result<Asides>,
    ) -> Result<()> {
        let format = self.format();
        if format == Format::Parquet && self.out.is_none() && stdout().is_terminal() {
            return Err(UsageError("Parquet is binary: add --out FILE".into()).into());
        }
        let mut bytes = Vec::new();
        let asides = render(format, &mut bytes)?;
        asides.warnings.iter().for_each(console::warn);
        match &self.out {
            Some(path) => {
                write_file(context, path, &bytes)?;
                console::note(format_args!("Wrote {}.", path.display()));
            }
            None => print(&bytes)?,
        }
        asides.notes.iter().for_each(console::note);
        Ok(())
    }

    fn format(&self) -> Format {
        let ending = self.out.as_ref().and_then(|path| path.extension()?.to_str());
        let by_ending = match ending.map(str::to_lowercase).as_deref() {
            Some("json") => FormatName::Json,
            Some("csv") => FormatName::Csv,
            Some("md") => FormatName::Markdown,
            Some("parquet") => FormatName::Parquet,
            _ => FormatName::Table,
        };
        match self.format.unwrap_or(by_ending) {
            FormatName::Table if self.out.is_some() => Format::Table(DEFAULT_WIDTH),
            FormatName::Table => table_for_stdout(),
            FormatName::Json => Format::Json,
            FormatName::Csv => Format::Csv,
            FormatName::Markdown => Format::Markdown,
            FormatName::Parquet => Format::Parquet,
        }
    }
}

/// A table as wide as the terminal.
pub fn table_for_stdout() -> Format {
    let size = stdout().is_terminal().then(ratatui::crossterm::terminal::size).and_then(Result::ok);
    Format::Table(size.map_or(DEFAULT_WIDTH, |(columns, _)| columns.max(LEAST_WIDTH)))
}

/// Writes to stdout. Unlike `println!`, it reports a closed pipe instead of panicking.
pub fn print(bytes: impl AsRef<[u8]>) -> Result<()> {
    let mut out = stdout().lock();
    out.write_all(bytes.as_ref())?;
    Ok(out.flush()?)
}

/// Writes a result to a file, which must not be the store.
pub fn write_file(context: &Context, path: &Path, bytes: &[u8]) -> Result<()> {
    let is_same = |store: &Path| {
        path.canonicalize().is_ok_and(|path| store.canonicalize().is_ok_and(|store| store == path))
    };
    if matches!(&context.store, Location::DuckDb(store) if is_same(store)) {
        return Err(UsageError(format!("{} is the store: write elsewhere", path.display())).into());
    }
    fs::write(path, bytes).with_context(|| format!("cannot write {}", path.display()))
}
