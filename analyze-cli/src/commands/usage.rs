//! The questions about how maps are used and what they cost.

use std::num::NonZeroUsize;
use std::time::Duration;

use anyhow::Result;
use maplens_reports::core::{self, Answer, Present, Query, Reader};
use maplens_reports::map;
use maplens_reports::render::{self, Field};
use maplens_reports::usage::lists::{self, MapChoice};
use maplens_reports::usage::{activities, expensive, never_visited, players, status};

use crate::context::Context;
use crate::output::OutputArgs;
use crate::parse;
use crate::query::{QueryArgs, ServerQueryArgs, ask, ask_knowing_worlds};
use crate::usage_error::UsageError;

#[derive(clap::Subcommand)]
pub enum Command {
    /// List every map's visits, players and tick cost
    #[command(after_help = "Examples:
  maplens maps --days 7 --map 'prt_*'
  maplens maps --sort cost_ms
  maplens maps --roll-up 1 --format json")]
    Maps(ListArgs),
    /// Say how many players the world has, by day, and how fast that grows
    #[command(after_help = "Examples:
  maplens players
  maplens players --days 90 --out players.csv")]
    Players {
        #[command(flatten)]
        query: ServerQueryArgs,
        #[command(flatten)]
        output: OutputArgs,
    },
    /// List the maps that nobody has been on
    #[command(after_help = "Examples:
  maplens never-visited --days 90 --out unused.csv
  maplens never-visited --days 7 --sort last_visited_at")]
    NeverVisited(ListArgs),
    /// List the maps with almost no player time
    #[command(after_help = "Example:\n  maplens quiet --below 10m")]
    Quiet {
        /// Quiet is less player time than this in an observed day
        #[arg(long, value_name = "DURATION", default_value = "1h", value_parser = parse::duration)]
        below: Duration,
        #[command(flatten)]
        question: ListArgs,
    },
    /// List the maps that are visited constantly
    #[command(after_help = "Example:\n  maplens busy --occupied 0.95")]
    Busy {
        /// Busy is occupied for at least this share of the observed time
        #[arg(long, value_name = "SHARE", default_value_t = core::BUSY_OCCUPANCY)]
        #[arg(value_parser = parse::share)]
        occupied: f64,
        #[command(flatten)]
        question: ListArgs,
    },
    /// List the maps that cost more than their players explain, or the costliest scripts and queries
    #[command(after_help = "Examples:
  maplens expensive
  maplens expensive --factor 0 --top 50
  maplens expensive --by activity --days 1")]
    Expensive {
        /// What to list
        #[arg(long, value_name = "WHAT", default_value = "map")]
        by: CostBy,
        /// Expensive is this many times an ordinary map with the same players; 0 ranks all maps
        #[arg(long, value_name = "N", default_value_t = expensive::DEFAULT_FACTOR)]
        #[arg(value_parser = parse::non_negative)]
        factor: f64,
        #[command(flatten)]
        question: ListArgs,
    },
    /// Show each server's last report and what it has dropped
    #[command(after_help = "Example:\n  maplens status --days 1")]
    Status(Question),
    /// Show all that is known of one map
    #[command(after_help = "Example:\n  maplens map prt_fild08 --days 7")]
    Map {
        /// The map
        name: String,
        #[command(flatten)]
        query: ServerQueryArgs,
        #[command(flatten)]
        output: OutputArgs,
    },
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum CostBy {
    Map,
    /// Scripts, queries, packets and commands, where the host times them
    Activity,
}

#[derive(clap::Args)]
pub struct ListArgs {
    #[command(flatten)]
    question: Question,
    /// Sort by a JSON key, such as cost_ms: figures from the largest, names from A
    #[arg(long, value_name = "KEY", help_heading = "Output")]
    sort: Option<String>,
    /// Turn the order round
    #[arg(long, help_heading = "Output")]
    reverse: bool,
}

#[derive(clap::Args)]
pub struct Question {
    /// Count path-named maps under their first N parts: with 1, City/Hub counts as City
    #[arg(long, value_name = "N", help_heading = "Selection")]
    roll_up: Option<NonZeroUsize>,
    #[command(flatten)]
    query: QueryArgs,
    #[command(flatten)]
    output: OutputArgs,
}

impl Question {
    pub(super) fn parts(self) -> (Query, OutputArgs) {
        (Query { roll_up: self.roll_up.map(NonZeroUsize::get), ..self.query.into() }, self.output)
    }
}

impl ListArgs {
    fn answer<T: Present<Row: Field>>(
        self,
        context: &Context,
        question: impl FnOnce(&mut Reader) -> core::Result<Answer<T>>,
    ) -> Result<()> {
        let (query, output) = self.question.parts();
        let mut answer = ask(context, query, question)?;
        render::sort(answer.body.rows(), self.sort.as_deref(), self.reverse)
            .map_err(|error| UsageError(error.to_string()))?;
        output.write(context, answer)
    }
}

impl Command {
    pub fn run(self, context: &Context) -> Result<()> {
        let list = |question: ListArgs, choice| {
            question.answer(context, |reader| lists::maps(reader, choice))
        };
        match self {
            Self::Maps(question) => list(question, MapChoice::All),
            Self::Quiet { below, question } => list(question, MapChoice::Quiet { below }),
            Self::Busy { occupied: occupancy, question } => {
                list(question, MapChoice::Busy { occupancy })
            }
            Self::Players { query, output } => {
                output.write(context, ask(context, query, players::players)?)
            }
            Self::NeverVisited(question) => question.answer(context, never_visited::never_visited),
            Self::Expensive { by: CostBy::Activity, question, .. } => {
                question.answer(context, activities::activities)
            }
            Self::Expensive { by: CostBy::Map, factor, question } => {
                question.answer(context, |reader| expensive::expensive(reader, factor))
            }
            Self::Status(question) => {
                let (query, output) = question.parts();
                let answer = ask_knowing_worlds(context, query, |reader, worlds| {
                    status::status(reader, context.world(), worlds)
                });
                output.write(context, answer?)
            }
            Self::Map { name, query, output } => {
                output.write(context, ask(context, query, |reader| map::map(reader, &name))?)
            }
        }
    }
}
