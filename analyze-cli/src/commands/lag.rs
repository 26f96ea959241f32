//! The `lag` command.

use anyhow::Result;
use maplens_reports::core::Query;
use maplens_reports::stalls::lag::{LagOptions, Moment, lag};

use crate::context::Context;
use crate::output::OutputArgs;
use crate::query::{ServerArg, ask};
use crate::usage_error::UsageError;

/// Show each freeze with its cause, and the load by quarter hour
///
/// Times are in the store's time zone unless they have an offset. Left to itself, it covers the 24
/// hours up to the last report.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  maplens lag 21:10
  maplens lag yesterday
  maplens lag --from 'saturday 8pm' --to 22:00
  maplens lag --from 2026-06-06 --format json")]
pub struct Args {
    /// A day, 'last night', or a time to look around, such as 21:10 or '2h ago'
    #[arg(value_name = "WHEN", conflicts_with_all = ["from", "to"])]
    when: Vec<String>,
    /// The start [default: 24 hours before --to]
    #[arg(long, value_name = "TIME")]
    from: Option<Moment>,
    /// The end; a day alone includes that day [default: 24 hours after --from]
    #[arg(long, value_name = "TIME")]
    to: Option<Moment>,
    #[command(flatten)]
    server: ServerArg,
    #[command(flatten)]
    output: OutputArgs,
}

impl Args {
    pub fn run(self, context: &Context) -> Result<()> {
        let when = (!self.when.is_empty()).then(|| self.when.join(" ").parse());
        let when = when.transpose().map_err(UsageError)?;
        let query = Query { server: self.server.server, ..Query::default() };
        let options = LagOptions { from: self.from, to: self.to, when };
        self.output.write(context, ask(context, query, |reader| lag(reader, options))?)
    }
}
