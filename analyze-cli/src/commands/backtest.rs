//! The `backtest` command.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use maplens_reports::questions::advice::{Tested, backtest};

use crate::context::Context;
use crate::output::OutputArgs;
use crate::query::{QueryArgs, ask};
use crate::usage_error::UsageError;
use crate::{input, parse};

/// Replay a policy over the stored days, and show what it would have done
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("tested").required(true).args(["policy", "unload_after"]))]
#[command(after_help = "Examples:
  maplens backtest --unload-after 30m
  maplens backtest --policy policy.json --from 2026-07-01")]
pub struct Args {
    /// A policy file, as `recommend --format json` writes; maps that it does not list stay loaded
    #[arg(long, value_name = "FILE")]
    policy: Option<PathBuf>,
    /// One time-out for every map
    #[arg(long, value_name = "DURATION", value_parser = parse::duration)]
    unload_after: Option<Duration>,
    /// With --unload-after, when mobs go [default: the baseline's]
    #[arg(long, value_name = "DURATION", value_parser = parse::duration, conflicts_with = "policy")]
    evict_mobs_after: Option<Duration>,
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
        self.output.destination(context, self.policy.as_deref().as_slice())?;
        let file = self.policy.map(|path| input::policy(&path, &context.settings)).transpose()?;
        let fixed =
            Tested::Fixed { evict_mobs_after, unload_after: unload_after.unwrap_or_default() };
        let tested = file.as_ref().map_or(fixed, Tested::File);
        self.output.write(context, ask(context, self.query, |reader| backtest(reader, tested))?)
    }
}
