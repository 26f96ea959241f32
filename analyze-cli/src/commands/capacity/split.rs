//! The `split` command.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context as _, Result};
use maplens_reports::capacity::{Partitions, SplitOptions, split};
use maplens_summary::Parts;

use super::{ServerArg, history_and_loads};
use crate::args::UsageError;
use crate::context::Context;
use crate::output::{self, OutputArgs};
use crate::query::WindowArgs;
use crate::{console, parse};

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
    window: WindowArgs,
    #[command(flatten)]
    server: ServerArg,
    #[command(flatten)]
    output: OutputArgs,
}

fn target_load(text: &str) -> Result<f64, String> {
    let share = parse::share(text).ok().filter(|share| *share > 0.0);
    share.ok_or_else(|| "expected a number over 0 and at most 1, such as 0.7".to_owned())
}

impl Args {
    pub fn run(self, context: &Context) -> Result<()> {
        let mut partitions = self.read_partitions()?;
        let options = SplitOptions {
            target_load: self.target_load,
            servers: self.servers.map(usize::from),
            taken_names: partitions.as_ref().map(Partitions::names).unwrap_or_default(),
        };
        let query = self.server.query(self.window.clone());
        let (scope, (history, loads), maps) = query.read(context, |reader| {
            let scope = reader.scope()?;
            let read =
                history_and_loads(reader, &scope, Parts { transitions: true, ..Parts::NONE })?;
            Ok((scope, read, reader.world.maps()?))
        })?;
        let answer = split(&history, &loads, &context.settings, &options);
        let running =
            answer.servers.iter().filter(|at| !at.is_new && at.headroom.is_some()).count();
        if let Some(servers) = options.servers.filter(|servers| *servers < running) {
            return Err(UsageError(format!(
                "--servers {servers} is fewer than the {running} that run maps, and split does \
                 not merge servers; --server NAME plans for one of them alone"
            ))
            .into());
        }
        if let Some(partitions) = &mut partitions {
            partitions
                .apply(&answer, &history, &loads, &scope, maps.keys())
                .with_context(|| self.cannot_use_partitions())?;
            if let Some(path) = &self.partitions_out {
                output::write_file(context, path, partitions.to_text().as_bytes())?;
                console::note(format_args!("Wrote the partitions to {}.", path.display()));
            }
        }
        if self.output.is_data() {
            // CSV and Parquet hold only the moves.
            console::note(&answer.verdict);
            answer.warnings.iter().for_each(console::warn);
        }
        self.output.write(context, answer, &history)
    }

    fn read_partitions(&self) -> Result<Option<Partitions>> {
        let read = |path| anyhow::Ok(Partitions::parse(&fs::read_to_string(path)?)?);
        self.partitions.as_ref().map(read).transpose().with_context(|| self.cannot_use_partitions())
    }

    fn cannot_use_partitions(&self) -> String {
        let path = self.partitions.clone().unwrap_or_default();
        format!("cannot use the partitions in {}", path.display())
    }
}
