//! The `split` command.

use std::path::PathBuf;

use anyhow::{Context as _, Result};
use maplens_reports::questions::split::{Partitions, SplitOptions, split};

use crate::context::Context;
use crate::output::{self, OutputArgs};
use crate::query::{ServerQueryArgs, ask};
use crate::{console, input, parse};

/// Say whether a server is overloaded, and name the fewest maps to move off it
#[derive(clap::Args)]
#[command(after_help = "Examples:
  maplens split
  maplens split --target-load 0.6 --servers 3
  maplens split --partitions world_partitions.json --partitions-out planned.json")]
pub struct Args {
    /// The share of the tick budget that a server may use in its worst quarter hour
    #[arg(long, value_name = "SHARE", value_parser = target_load)]
    #[arg(default_value_t = SplitOptions::default().target_load)]
    target_load: f64,
    /// Plan for N servers in all [default: the fewest that reach the target]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1000))]
    servers: Option<u16>,
    /// Athena.NET's world_partitions.json, to check and to make the moves in
    #[arg(long, value_name = "FILE")]
    partitions: Option<PathBuf>,
    /// Write the partitions, with the moves made, to this file
    #[arg(long, value_name = "FILE", requires = "partitions")]
    partitions_out: Option<PathBuf>,
    #[command(flatten)]
    query: ServerQueryArgs,
    #[command(flatten)]
    output: OutputArgs,
}

fn target_load(text: &str) -> Result<f64, String> {
    let share = parse::share(text).ok().filter(|share| *share > 0.0);
    share.ok_or_else(|| "expected a number over 0 and at most 1, such as 0.7".to_owned())
}

impl Args {
    pub fn run(self, context: &Context) -> Result<()> {
        let partitions = self.partitions.as_deref().map(input::partitions).transpose()?;
        let options = SplitOptions {
            target_load: self.target_load,
            servers: self.servers.map(usize::from),
            taken_names: partitions.as_ref().map(Partitions::names).unwrap_or_default(),
        };
        let answer = ask(context, self.query, |reader| split(reader, &options))?;
        if let Some((mut partitions, source)) = partitions.zip(self.partitions) {
            partitions
                .apply(&answer.body)
                .with_context(|| input::cannot_use_partitions(&source))?;
            if let Some(path) = &self.partitions_out {
                output::write_file(context, path, partitions.to_text().as_bytes())?;
                console::note(format_args!("Wrote the partitions to {}.", path.display()));
            }
        }
        self.output.write(context, answer)
    }
}
