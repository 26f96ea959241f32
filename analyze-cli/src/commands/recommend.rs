//! The `recommend` command.

use std::num::NonZeroU32;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use maplens_reports::Policy;
use maplens_reports::advice::{Goal, MemoryBudget, PolicyFile, RecommendOptions, recommend};
use maplens_reports::render::Format;

use crate::console;
use crate::context::Context;
use crate::destination::Destination;
use crate::output::{self, OutputArgs};
use crate::query::{QueryArgs, ask};
use crate::{input, parse};

/// Choose each map's time-outs, and test them on days that they were not tuned on
#[derive(clap::Args)]
#[command(after_help = "Examples:
  maplens recommend --out policy.json
  maplens recommend --memory-budget 2GiB --previous policy.json
  maplens recommend --only Lazy --top 20
  maplens recommend --max-cold-loads 500")]
pub struct Args {
    /// Aim at the fewest cold loads within this mean memory: 2GiB, 40% of always loaded, or 300maps
    #[arg(long, value_name = "SIZE")]
    memory_budget: Option<MemoryBudget>,
    /// Aim at the least memory within this many cold loads a day (mob respawns, on a host that cannot unload)
    #[arg(long, value_name = "N", value_parser = parse::non_negative)]
    max_cold_loads: Option<f64>,
    /// Cap the number of maps that are loaded at once; the keeper holds the cap
    #[arg(long, value_name = "N")]
    max_loaded: Option<NonZeroU32>,
    /// List only the maps with this kind of policy
    #[arg(long, value_name = "POLICY", ignore_case = true)]
    only: Option<Kind>,
    /// The one time-out for all maps that advice is compared with; its memory use is the default budget [default: 15m]
    #[arg(long, value_name = "DURATION", value_parser = parse::duration)]
    baseline_unload_after: Option<Duration>,
    /// Advise no time-out shorter than this [default: 1m]
    #[arg(long, value_name = "DURATION", value_parser = parse::duration)]
    min_timeout: Option<Duration>,
    /// The policy in force: show what changed, and keep a map's policy unless the gain is real
    #[arg(long, value_name = "FILE")]
    previous: Option<PathBuf>,
    /// Also keep or load a map while players on other maps make a visit likely, if that beats time-outs
    #[arg(long)]
    forecast: bool,
    /// Print the JSON Schema of the policy file, and nothing else
    #[arg(long)]
    schema: bool,
    #[command(flatten)]
    query: QueryArgs,
    #[command(flatten)]
    output: OutputArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
#[value(rename_all = "verbatim")]
enum Kind {
    AlwaysLoaded,
    KeepWarm,
    Lazy,
}

impl Args {
    pub fn run(self, context: &Context) -> Result<()> {
        if self.schema {
            return output::print(format!("{:#}\n", PolicyFile::schema()));
        }
        // Only a new policy file may take the place of the previous one.
        let spared = self.previous.as_deref().filter(|_| self.output.format() != Format::Json);
        let destination = self.output.destination(context, spared.as_slice())?;
        let mut options = RecommendOptions {
            goal: Goal {
                memory_budget: self.memory_budget,
                max_cold_loads: self.max_cold_loads,
                max_loaded: self.max_loaded,
            },
            previous: None,
            forecast: self.forecast,
            baseline_unload_after: self.baseline_unload_after,
            min_timeout: self.min_timeout,
            only: self.only.map(|kind| match kind {
                Kind::AlwaysLoaded => Policy::AlwaysLoaded,
                Kind::KeepWarm => Policy::KeepWarm,
                Kind::Lazy => Policy::Lazy,
            }),
            world: Some(context.world().to_owned()),
        };
        let settings = options.applied_to(&context.settings);
        options.previous = self.previous.map(|path| input::policy(&path, &settings)).transpose()?;
        let answer = ask(context, self.query, |reader| recommend(reader, &options))?;
        let headline = answer.body.headline();
        self.output.write(context, answer)?;
        if matches!(destination, Destination::File(_)) {
            console::note(format_args!("{headline}."));
        }
        Ok(())
    }
}
