//! The `recommend` command.

use std::num::NonZeroU32;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use maplens_reports::advice::{
    Goal, MemoryBudget, PolicyDiff, PolicyFile, RecommendOptions, recommend,
};
use maplens_reports::core::Query;
use maplens_reports::render::Format;
use maplens_reports::{Globs, Policy};

use crate::context::Context;
use crate::destination::Destination;
use crate::output::{self, OutputArgs};
use crate::query::{QueryArgs, ask};
use crate::replaced_policy::ReplacedPolicy;
use crate::{console, input, parse};

/// Choose each map's time-outs, and compare them with what the server does today
#[derive(clap::Args)]
#[command(after_help = "Examples:
  maplens recommend --out policy.json
  maplens recommend --top 10 --out trial.json
  maplens recommend --memory-budget 2GiB --previous policy.json --out policy.json
  maplens recommend --only Lazy --top 20
  maplens recommend --boss-maps 'lair_*' --max-cold-loads 500")]
pub struct Args {
    /// Aim at the fewest cold loads with a peak within this memory: 2GiB, 40% of always loaded, or 300maps
    #[arg(long, value_name = "SIZE")]
    memory_budget: Option<MemoryBudget>,
    /// The same for the mean
    #[arg(long, value_name = "SIZE")]
    mean_memory: Option<MemoryBudget>,
    /// Aim at the least memory within this many cold loads a day (mob respawns, on a host that cannot unload)
    #[arg(long, value_name = "N", value_parser = parse::non_negative)]
    max_cold_loads: Option<f64>,
    /// Cap the number of maps that are loaded at once; the keeper holds the cap
    #[arg(long, value_name = "N")]
    max_loaded: Option<NonZeroU32>,
    /// The maps that have a boss, by name or pattern; with none named, no map has one that is not known
    #[arg(long, value_name = "GLOB", num_args = 0..)]
    boss_maps: Option<Vec<String>>,
    /// Advise only the maps that get this kind of policy
    #[arg(long, value_name = "POLICY", ignore_case = true)]
    only: Option<PolicyFilter>,
    /// The one time-out for all maps whose memory use is the default budget [default: the host's own, or 15m]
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
    /// Write over a policy file even if the new advice is worse founded
    #[arg(long)]
    force: bool,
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
enum PolicyFilter {
    AlwaysLoaded,
    KeepWarm,
    Lazy,
}

impl Args {
    pub fn run(self, context: &Context) -> Result<()> {
        if self.schema {
            return output::print(format!("{:#}\n", PolicyFile::schema()));
        }
        let mut context = context.clone();
        if let Some(added) = &self.boss_maps {
            let listed = context.settings.boss_maps.iter().flat_map(Globs::texts);
            let all = Globs::new(listed.chain(added.iter().map(String::as_str)));
            context.settings.boss_maps = Some(all);
        }
        let context = &context;
        let is_policy = self.output.format() == Format::Json;
        // Only a new policy file may take the place of the previous one.
        let spared = self.previous.as_deref().filter(|_| !is_policy);
        let destination = self.output.destination(context, spared.as_slice())?;
        let replaced = match &destination {
            Destination::File(path) => ReplacedPolicy::at(path, is_policy)?,
            Destination::Stdout => None,
        };
        let query = Query::from(self.query);
        let options = RecommendOptions {
            goal: Goal {
                peak_memory: self.memory_budget,
                mean_memory: self.mean_memory,
                max_cold_loads: self.max_cold_loads,
                max_loaded: self.max_loaded,
            },
            previous: self.previous.as_deref().map(input::policy).transpose()?,
            baseline_unload_after: self.baseline_unload_after,
            min_timeout: self.min_timeout,
            only: self.only.map(|kind| match kind {
                PolicyFilter::AlwaysLoaded => Policy::AlwaysLoaded,
                PolicyFilter::KeepWarm => Policy::KeepWarm,
                PolicyFilter::Lazy => Policy::Lazy,
            }),
            // A table only shows fewer rows. A policy file has fewer maps, and says what those do.
            top: self.output.top.filter(|top| is_policy && *top > 0),
            lists_maps: self.output.top.is_some() || self.only.is_some() || !query.maps.is_empty(),
            world: Some(context.world().to_owned()),
            forecast: self.forecast,
        };
        let answer = ask(context, query, |reader| recommend(reader, &options))?;
        let mut told = vec![answer.body.conclusion_text()];
        if let Some(replaced) = &replaced {
            told.extend(replaced.make_way_for(&answer, context, self.force)?);
        } else if let Some(previous) = &options.previous {
            told.extend(PolicyDiff::of(previous, &answer.body.file).lines());
        }
        self.output.write(context, answer)?;
        if is_policy && destination != Destination::Stdout {
            told.iter().for_each(console::note);
        }
        Ok(())
    }
}
