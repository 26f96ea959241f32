//! The `recommend` command.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use maplens_reports::advice::{self, Goal, MemoryBudget, Options, PolicyFile};

use super::{read_policy, reading};
use crate::context::Context;
use crate::output::{self, OutputArgs};
use crate::query::QueryArgs;
use crate::{console, parse};

/// Choose each map's time-outs, and show how they do on days that they were not fitted on
#[derive(clap::Args)]
#[command(after_help = "Examples:
  maplens recommend --out policy.json
  maplens recommend --memory-budget 2GiB --previous policy.json
  maplens recommend --max-cold-loads 500")]
pub struct Args {
    /// Aim at the fewest cold loads within this mean memory: 2GiB, 40% of always loaded, or 300maps
    #[arg(long, value_name = "SIZE")]
    memory_budget: Option<MemoryBudget>,
    /// Aim at the least memory within this many cold loads a day
    #[arg(long, value_name = "N", value_parser = parse::non_negative)]
    max_cold_loads: Option<f64>,
    /// The baseline's time-out, whose idle memory-time is the default budget [default: 15m]
    #[arg(long, value_name = "DURATION", value_parser = parse::duration)]
    baseline_unload_after: Option<Duration>,
    /// Advise no time-out shorter than this [default: 1m]
    #[arg(long, value_name = "DURATION", value_parser = parse::duration)]
    min_timeout: Option<Duration>,
    /// The policy in force: show what changed, and keep a map's policy unless the gain is real
    #[arg(long, value_name = "FILE")]
    previous: Option<PathBuf>,
    /// Print the JSON Schema of the policy file, and nothing else
    #[arg(long)]
    schema: bool,
    #[command(flatten)]
    query: QueryArgs,
    #[command(flatten)]
    output: OutputArgs,
}

impl Args {
    pub fn run(self, context: &Context) -> Result<()> {
        if self.schema {
            return output::print(format!("{:#}\n", PolicyFile::schema()));
        }
        let mut settings = context.settings.clone();
        let baseline = &mut settings.baseline;
        baseline.unload_after = self.baseline_unload_after.unwrap_or(baseline.unload_after);
        baseline.evict_mobs_after = baseline.evict_mobs_after.min(baseline.unload_after);
        settings.min_timeout = self.min_timeout.unwrap_or(settings.min_timeout);
        let mut options = Options {
            goal: Goal { memory_budget: self.memory_budget, max_cold_loads: self.max_cold_loads },
            previous: self.previous.map(|path| read_policy(&path, &settings)).transpose()?,
            ..Options::default()
        };
        let server = self.query.selection.server.as_deref();
        let (history, is_shown) = self.query.read(context, |reader| {
            let is_shown = reader.postpone_map_filter()?;
            let history =
                reading::history(reader, |scope, day| options.peaks.add(scope, server, day))?;
            Ok((history, is_shown))
        })?;
        let mut answer = advice::recommend_with(&history, &settings, &options)?;
        // Another server's maps are not this one's to be told about.
        answer
            .maps
            .retain(|map| is_shown(&map.map) && (server.is_none() || map.cold_loads.is_some()));
        answer.weekly_bursts.retain(|burst| is_shown(&burst.map));
        answer
            .changes
            .iter_mut()
            .for_each(|changes| changes.retain(|change| is_shown(&change.map)));
        answer.warnings.iter().for_each(console::warn);
        self.output.write(context, answer, &history)
    }
}
