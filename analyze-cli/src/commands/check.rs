//! The `check` command.

use anyhow::Result;
use maplens_reports::health::check::check;

use crate::context::Context;
use crate::output::OutputArgs;
use crate::query::{ServerQueryArgs, ask};

/// For cron: print a line for each problem, and exit with 1 if there is any
///
/// It looks for a silent server, a hung loop, long stalls, dropped telemetry, overload, overruns,
/// audit findings and a map whose cost has jumped, in the 24 hours up to the last report unless you
/// name a window. The thresholds are under [check] in the settings.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  maplens check\n  maplens check --days 7 --format json")]
pub struct Args {
    #[command(flatten)]
    query: ServerQueryArgs,
    #[command(flatten)]
    output: OutputArgs,
}

impl Args {
    pub fn run(self, context: &Context) -> Result<()> {
        let answer = ask(context, self.query, check)?;
        let found = answer.body.problems.len();
        self.output.write_and_fail_on(context, answer, found, "problem")
    }
}
