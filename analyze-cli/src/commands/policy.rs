//! The `policy` commands, which need no store.

use std::path::PathBuf;

use anyhow::Result;
use maplens_reports::advice::PolicyDiff;
use maplens_reports::render::{self, Asides, Format};

use crate::context::Context;
use crate::input;
use crate::output::OutputArgs;
use crate::usage_error::UsageError;

/// Work with policy files
#[derive(clap::Args)]
#[command(after_help = "Examples:
  maplens policy diff policy.json trial.json")]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    Diff(DiffArgs),
}

/// List every difference between two policy files, as a keeper reads them
#[derive(clap::Args)]
#[command(after_help = "Examples:
  maplens policy diff policy.json trial.json
  maplens policy diff policy.json trial.json --format json")]
struct DiffArgs {
    /// The earlier file
    old: PathBuf,
    /// The later file
    new: PathBuf,
    #[command(flatten)]
    output: OutputArgs,
}

impl Args {
    pub fn run(self, context: &Context) -> Result<()> {
        let Command::Diff(DiffArgs { old, new, output }) = self.command;
        output.destination(context, &[&old, &new])?;
        let mut diff = PolicyDiff::of(&input::policy(&old)?, &input::policy(&new)?);
        let top = output.top.filter(|top| *top > 0).unwrap_or(usize::MAX);
        output.write_with(context, |format, out| {
            let mut asides = Asides::default();
            if !format.is_for_people() {
                diff.changes.truncate(top);
            }
            match format {
                Format::Table(_) | Format::Markdown => {
                    render::write_blocks(&diff.blocks(top), format, out)?;
                }
                Format::Json => writeln!(out, "{:#}", serde_json::to_value(&diff)?)?,
                Format::Csv => {
                    render::write_csv(diff.changes.into_iter(), out)?;
                    asides.notes = diff.other_changes;
                }
                Format::Parquet => {
                    let cause = "a comparison is written as a table, JSON, CSV or Markdown";
                    return Err(UsageError(cause.into()).into());
                }
            }
            Ok(asides)
        })
    }
}
