//! The `split` command.

use std::path::PathBuf;

use anyhow::{Context as _, Result};
use maplens_reports::capacity::split::{Partitions, SplitOptions, split};
use maplens_reports::core::Present;

use crate::context::Context;
use crate::destination::Destination;
use crate::output::OutputArgs;
use crate::query::{ServerQueryArgs, ask};
use crate::usage_error::UsageError;
use crate::{console, input, parse};

/// Say whether a server is overloaded, and name the fewest maps to move off it
#[derive(clap::Args)]
#[command(after_help = "Examples:
  maplens split
  maplens split --target-load 0.6 --servers 3
  maplens split --scale-players 3 --speed 1.5 --policy policy.json
  maplens split --partitions world_partitions.json --partitions-out planned.json")]
pub struct Args {
    /// The share of the tick budget that a server may use in its worst quarter hour
    #[arg(long, value_name = "SHARE", value_parser = target_load)]
    #[arg(default_value_t = SplitOptions::default().target_load)]
    target_load: f64,
    /// Plan for N servers in all [default: the fewest that reach the target]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1000))]
    servers: Option<u16>,
    /// Plan for this many times the players
    #[arg(long, value_name = "X", default_value_t = 1.0, value_parser = parse::factor)]
    scale_players: f64,
    /// Added servers are this many times as fast as today's
    #[arg(long, value_name = "X", default_value_t = 1.0, value_parser = parse::factor)]
    speed: f64,
    /// Plan as if this policy file were in force
    #[arg(long, value_name = "FILE")]
    policy: Option<PathBuf>,
    /// Athena.NET's world_partitions.json, to check and to make the moves in
    #[arg(long, value_name = "FILE")]
    partitions: Option<PathBuf>,
    /// Write the partitions, with the moves made, to this file; - is stdout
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
        let policy = self.policy.as_deref();
        let inputs = Vec::from_iter(self.partitions.as_deref().into_iter().chain(policy));
        let for_answer = self.output.destination(context, &inputs)?;
        let for_partitions = self
            .partitions_out
            .as_deref()
            .map(|path| Destination::new(context, Some(path), policy.as_slice()));
        let for_partitions = for_partitions.transpose()?;
        if for_partitions.as_ref().is_some_and(|place| place.is_same_file_as(&for_answer)) {
            return Err(UsageError("--out and --partitions-out name the same file".into()).into());
        }
        let partitions = self.partitions.as_deref().map(input::partitions).transpose()?;
        let options = SplitOptions {
            target_load: self.target_load,
            servers: self.servers.map(usize::from),
            taken_names: partitions.as_ref().map(Partitions::names).unwrap_or_default(),
            scale_players: self.scale_players,
            speed: self.speed,
            policy: policy.map(input::policy).transpose()?,
        };
        let answer = ask(context, self.query, |reader| split(reader, &options))?;
        if let Some((mut partitions, source)) = partitions.zip(self.partitions) {
            partitions
                .apply(&answer.body)
                .with_context(|| input::cannot_use_partitions(&source))?;
            for_partitions.iter().try_for_each(|place| place.write_bytes(partitions.to_text()))?;
        }
        match for_partitions {
            Some(Destination::File(path)) => {
                console::note(format_args!("Wrote the partitions to {}.", path.display()));
            }
            // The partitions have stdout to themselves.
            Some(stdout) if stdout == for_answer => {
                answer.body.verdict(answer.coverage.calendar).iter().for_each(console::note);
                answer.body.warnings.iter().for_each(console::warn);
                return Ok(());
            }
            _ => {}
        }
        self.output.write(context, answer)
    }
}
