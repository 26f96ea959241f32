//! The questions about how maps are used and what they cost.

use std::num::NonZeroUsize;
use std::time::Duration;

use anyhow::Result;
use maplens_reports::history::Scope;
use maplens_reports::render::Report;
use maplens_reports::{History, usage};
use maplens_summary::{MapName, Parts, Window};

use crate::context::Context;
use crate::output::OutputArgs;
use crate::query::{QueryArgs, Reader};
use crate::{console, parse};

const FIGURES: Parts = Parts { sketches: true, ..Parts::NONE };

#[derive(clap::Subcommand)]
pub enum Command {
    /// List every map's visits, players and tick cost
    #[command(after_help = "Examples:
  maplens maps --days 7 --map 'prt_*'
  maplens maps --roll-up 1 --format json")]
    Maps(Question),
    /// List the maps that nobody has been on
    #[command(after_help = "Example:\n  maplens never-visited --days 90 --out unused.csv")]
    NeverVisited(Question),
    /// List the maps with almost no player time
    #[command(after_help = "Example:\n  maplens quiet --below 10m")]
    Quiet {
        /// Quiet is less player time than this in an observed day
        #[arg(long, value_name = "DURATION", default_value = "1h", value_parser = parse::duration)]
        below: Duration,
        #[command(flatten)]
        question: Question,
    },
    /// List the maps that are visited constantly
    #[command(after_help = "Example:\n  maplens busy --occupied 0.95")]
    Busy {
        /// Busy is occupied for at least this share of the observed time
        #[arg(long, value_name = "SHARE", default_value_t = 0.8, value_parser = parse::share)]
        occupied: f64,
        #[command(flatten)]
        question: Question,
    },
    /// List the maps whose cost is out of proportion to their players
    #[command(
        after_help = "Examples:\n  maplens expensive\n  maplens expensive --factor 0 --top 50"
    )]
    Expensive {
        /// Expensive is this many times an ordinary map with the same players; 0 ranks all maps
        #[arg(long, value_name = "N", default_value_t = usage::DEFAULT_FACTOR)]
        #[arg(value_parser = parse::non_negative)]
        factor: f64,
        #[command(flatten)]
        question: Question,
    },
    /// Show each server's last report and what it has dropped
    #[command(after_help = "Example:\n  maplens status --days 1")]
    Status(Question),
    /// Write a row for each map and day
    #[command(after_help = "Example:\n  maplens export --days 365 --out year.parquet")]
    Export(Question),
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
    fn answer<R: Report>(
        &self,
        context: &Context,
        ask: impl FnOnce(&mut Reader) -> Result<(R, History)>,
    ) -> Result<()> {
        let (report, history) = self.query.read(context, |reader| {
            reader.selection.roll_up = self.roll_up.map(NonZeroUsize::get);
            ask(reader)
        })?;
        self.output.write(context, report, &history)
    }

    fn list(&self, context: &Context, pick: impl FnOnce(&History) -> usage::MapList) -> Result<()> {
        self.answer(context, |reader| {
            reader.history(FIGURES).map(|history| (pick(&history), history))
        })
    }
}

impl Command {
    pub fn run(self, context: &Context) -> Result<()> {
        match self {
            Self::Maps(question) => {
                let with_catalog = question.query.selection.server.is_none();
                question.list(context, |history| usage::maps(history, with_catalog))
            }
            Self::Quiet { below, question } => question.list(context, |h| usage::quiet(h, below)),
            Self::Busy { occupied, question } => {
                question.list(context, |h| usage::busy(h, occupied))
            }
            Self::NeverVisited(question) => question.answer(context, |reader| {
                let scope = reader.scope()?;
                let history = reader.history_in(&scope, Parts::NONE, |_| {})?;
                let last_visits = reader.world.last_visits()?;
                let answer =
                    usage::never_visited(&history, &scope, &last_visits, &context.settings);
                if question.output.is_data() {
                    answer.caution(history.calendar).into_iter().for_each(console::warn);
                }
                Ok((answer, history))
            }),
            Self::Expensive { factor, question } => question.answer(context, |reader| {
                let is_shown = reader.postpone_map_filter()?;
                let (scope, costs) =
                    (reader.scope()?, Parts { quarters: true, lifecycle: true, ..Parts::NONE });
                let mut history = reader.history_in(&scope, costs, |_| {})?;
                // Sketches are as much again to read, and only the few maps listed need theirs.
                let listed = usage::expensive(&history, factor).maps.into_iter();
                let listed = listed
                    .filter_map(|map| history.index_of(&MapName::key_of(&map.usage.map)))
                    .collect();
                reader.add_sketches(&scope, &mut history, &listed)?;
                let mut answer = usage::expensive(&history, factor);
                answer.maps.retain(|map| is_shown(&map.usage.map));
                Ok((answer, history))
            }),
            Self::Status(question) => question.answer(context, |reader| {
                let history = reader.history(Parts::NONE)?;
                let mut ever = reader.world.server_days()?;
                if let Some(server) = &reader.selection.server {
                    ever.retain(|(key, _)| *key.run.server == **server);
                }
                Ok((
                    usage::status(&history, &ever, context.world(), reader.worlds.clone()),
                    history,
                ))
            }),
            Self::Export(question) => question.answer(context, |reader| {
                let scope = reader.scope()?;
                daily_rows(reader, &scope, FIGURES)
            }),
        }
    }
}

/// Each day's figures, and the history of the whole window.
pub fn daily_rows(
    reader: &mut Reader,
    scope: &Scope,
    parts: Parts,
) -> Result<(usage::Export, History)> {
    let mut rows = usage::Export::default();
    let history = reader.history_in(scope, parts, |day| {
        let mut builder = scope.builder(Window::day(day.day));
        builder.add(day);
        rows.add(&builder.finish());
    })?;
    Ok((rows, history))
}
