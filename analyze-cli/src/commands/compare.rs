//! The `compare` command.

use anyhow::Result;
use maplens_reports::capacity::compare::{CompareOptions, DEFAULT_RISE, compare};
use maplens_reports::core::Query;
use maplens_summary::Window;

use crate::context::Context;
use crate::output::OutputArgs;
use crate::parse;
use crate::query::{QueryArgs, ask};

/// Set two windows or content versions side by side, and name the maps that got costlier
///
/// Left to itself, it compares the window's two newest content versions, or else its two halves.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  maplens compare
  maplens compare --versions 1.4 1.5
  maplens compare --before 2026-06-01..2026-06-07 --after 2026-06-08..2026-06-14")]
pub struct Args {
    /// The earlier days, as DATE or DATE..DATE [default: as many as --after, just before them]
    #[arg(long, value_name = "DAYS", value_parser = days)]
    before: Option<Window>,
    /// The later days [default: the window's days after --before]
    #[arg(long, value_name = "DAYS", value_parser = days, conflicts_with_all = ["days", "from", "to"])]
    after: Option<Window>,
    /// Two content versions, over all their days unless a window is given
    #[arg(long, num_args = 2, value_names = ["OLD", "NEW"], action = clap::ArgAction::Set)]
    #[arg(conflicts_with_all = ["before", "after"])]
    versions: Vec<String>,
    /// List the maps that cost this many times what they did for the same players; 0 ranks all
    #[arg(long, value_name = "N", default_value_t = DEFAULT_RISE, value_parser = parse::non_negative)]
    factor: f64,
    #[command(flatten)]
    query: QueryArgs,
    #[command(flatten)]
    output: OutputArgs,
}

fn days(text: &str) -> Result<Window, String> {
    let (from, to) = text.split_once("..").unwrap_or((text, text));
    let days = Window { from: parse::day(from)?, to: parse::day(to)? };
    (days.from <= days.to).then_some(days).ok_or_else(|| format!("{from} is after {to}"))
}

impl Args {
    pub fn run(self, context: &Context) -> Result<()> {
        let Self { before, after, factor, .. } = self;
        let options =
            CompareOptions { before, after, versions: self.versions.try_into().ok(), factor };
        let mut query = Query::from(self.query);
        if let Some(after) = after {
            query.from = Some(after.from);
            query.to = Some(after.to);
        }
        self.output.write(context, ask(context, query, |reader| compare(reader, &options))?)
    }
}
