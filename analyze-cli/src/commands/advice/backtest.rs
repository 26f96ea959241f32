//! The `backtest` command.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use maplens_reports::Baseline;
use maplens_reports::advice::{self, Tested};

use super::{read_policy, reading};
use crate::args::UsageError;
use crate::context::Context;
use crate::output::OutputArgs;
use crate::query::QueryArgs;
use crate::{console, parse};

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
        let settings = &context.settings;
        let unload_after = self.unload_after.unwrap_or(settings.baseline.unload_after);
        if self.evict_mobs_after > Some(unload_after) {
            let cause = "--evict-mobs-after must be at most --unload-after";
            return Err(UsageError(cause.into()).into());
        }
        let evict_mobs_after = self.evict_mobs_after.unwrap_or(settings.baseline.evict_mobs_after);
        let file = self.policy.as_deref().map(|path| read_policy(path, settings)).transpose()?;
        let fixed = Tested::Fixed(Baseline { evict_mobs_after, unload_after });
        let history = self.query.read(context, |reader| reading::history(reader, |_, _| {}))?;
        let answer =
            advice::backtest(&history, settings, file.as_ref().map_or(fixed, Tested::File));
        answer.warnings.iter().for_each(console::warn);
        self.output.write(context, answer, &history)
    }
}
