//! The `backtest` command.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use maplens_reports::advice::{Tested, backtest};
use maplens_reports::render;

use crate::context::Context;
use crate::destination::Destination;
use crate::output::OutputArgs;
use crate::query::{QueryArgs, ask};
use crate::usage_error::UsageError;
use crate::{input, parse};

/// Replay a policy over the stored days, and show what it would have done
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("tested").required(true).args(["policy", "unload_after"]))]
#[command(after_help = "Examples:
  maplens backtest --unload-after 30m
  maplens backtest --policy policy.json --from 2026-07-01
  maplens backtest --policy policy.json --decisions decisions.csv")]
pub struct Args {
    /// A policy file, as `recommend --format json` writes
    #[arg(long, value_name = "FILE")]
    policy: Option<PathBuf>,
    /// One time-out for every map
    #[arg(long, value_name = "DURATION", value_parser = parse::duration)]
    unload_after: Option<Duration>,
    /// With --unload-after, when mobs go [default: the baseline's]
    #[arg(long, value_name = "DURATION", value_parser = parse::duration, conflicts_with = "policy")]
    evict_mobs_after: Option<Duration>,
    /// Also write what the keeper would have done, as CSV: time,map,action. With -, only that is printed
    #[arg(long, value_name = "FILE")]
    decisions: Option<PathBuf>,
    #[command(flatten)]
    query: QueryArgs,
    #[command(flatten)]
    output: OutputArgs,
}

impl Args {
    pub fn run(self, context: &Context) -> Result<()> {
        let Self { unload_after, evict_mobs_after, .. } = self;
        if evict_mobs_after > unload_after {
            let cause = "--evict-mobs-after must be at most --unload-after";
            return Err(UsageError(cause.into()).into());
        }
        let inputs = Vec::from_iter(self.policy.as_deref());
        let answer_to = self.output.destination(context, &inputs)?;
        let decisions_to =
            self.decisions.as_ref().map(|path| Destination::new(context, Some(path), &inputs));
        let decisions_to = decisions_to.transpose()?;
        if decisions_to.as_ref().is_some_and(|file| file.is_same_file_as(&answer_to)) {
            return Err(UsageError("--decisions and --out name the same file".into()).into());
        }
        let file = self.policy.map(|path| input::policy(&path)).transpose()?;
        let fixed =
            Tested::Fixed { evict_mobs_after, unload_after: unload_after.unwrap_or_default() };
        let tested = file.as_ref().map_or(fixed, Tested::File);
        let lists_decisions = self.decisions.is_some();
        let answer = ask(context, self.query, |reader| backtest(reader, tested, lists_decisions))?;
        if let Some(file) = &decisions_to {
            file.write(|out| Ok(render::write_csv(answer.body.decisions.rows(), out)?))?;
        }
        if let (Some(Destination::Stdout), Destination::Stdout) = (decisions_to, answer_to) {
            return Ok(());
        }
        self.output.write(context, answer)
    }
}
