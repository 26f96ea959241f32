//! The options that say where an answer goes, and in what form.

use std::io::{IsTerminal, stdout};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use maplens_reports::core::{Answer, Present};
use maplens_reports::render::{self, Asides, Field, Format};
use maplens_reports::units::counted;

use crate::console;
use crate::context::Context;
use crate::destination::{Destination, Out};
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
    /// Write to a file; - is stdout
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Keep the first N rows; 0 keeps all [default: 20 in table and markdown, else all]
    #[arg(long, value_name = "N")]
    pub top: Option<usize>,
}

impl OutputArgs {
    pub fn write(&self, context: &Context, answer: Answer<impl Present<Row: Field>>) -> Result<()> {
        self.write_with(context, |format, out| {
            Ok(render::write(answer, format, self.top, context.explain, out)?)
        })
    }

    /// Writes an answer, and then fails if it lists any of something.
    pub fn write_and_fail_on(
        &self,
        context: &Context,
        answer: Answer<impl Present<Row: Field>>,
        found: usize,
        noun: &str,
    ) -> Result<()> {
        let written = self.write(context, answer);
        if found == 0 {
            return written;
        }
        // A closed pipe must not turn what was found into success.
        written.err().iter().for_each(console::error);
        bail!("found {}", counted(found, noun))
    }

    /// Refuses a place that the answer must not go to. `inputs` are the files that the command reads.
    pub fn destination(&self, context: &Context, inputs: &[&Path]) -> Result<Destination> {
        Destination::new(context, self.out.as_deref(), inputs)
    }

    pub fn write_with(
        &self,
        context: &Context,
        render: impl FnOnce(Format, Out) -> Result<Asides>,
    ) -> Result<()> {
        let format = self.format();
        let destination = self.destination(context, &[])?;
        if format == Format::Parquet && destination == Destination::Stdout && stdout().is_terminal()
        {
            return Err(UsageError("Parquet is binary: add --out FILE".into()).into());
        }
        let asides = destination.write(|out| {
            let asides = render(format, out)?;
            asides.warnings.iter().for_each(console::warn);
            Ok(asides)
        })?;
        if let Destination::File(path) = destination {
            console::note(format_args!("Wrote {}.", path.display()));
        }
        asides.notes.iter().for_each(console::note);
        Ok(())
    }

    pub fn format(&self) -> Format {
        let file = self.out.as_ref().filter(|path| path.as_os_str() != "-");
        let ending = file.and_then(|path| path.extension()?.to_str());
        let by_ending = match ending.map(str::to_lowercase).as_deref() {
            Some("json") => FormatName::Json,
            Some("csv") => FormatName::Csv,
            Some("md") => FormatName::Markdown,
            Some("parquet") => FormatName::Parquet,
            _ => FormatName::Table,
        };
        match self.format.unwrap_or(by_ending) {
            FormatName::Table if file.is_some() => Format::Table(DEFAULT_WIDTH),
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
    Destination::Stdout.write_bytes(bytes)
}
