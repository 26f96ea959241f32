//! The `audit` command.

use std::time::Duration;

use anyhow::Result;
use maplens_reports::health::audit::{AuditOptions, audit};

use crate::context::Context;
use crate::output::OutputArgs;
use crate::parse;
use crate::query::{QueryArgs, ask};

/// List faults in loading, unloading and boss timers
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  maplens audit\n  maplens audit --days 1 --check")]
pub struct Args {
    /// Exit with 1 if there is any finding
    #[arg(long)]
    check: bool,
    /// A load that takes longer is slow [default: 10s]
    #[arg(long, value_name = "DURATION", value_parser = parse::duration)]
    slow_load: Option<Duration>,
    #[command(flatten)]
    query: QueryArgs,
    #[command(flatten)]
    output: OutputArgs,
}

impl Args {
    pub fn run(self, context: &Context) -> Result<()> {
        let options =
            self.slow_load.map(|slow_load| AuditOptions { slow_load }).unwrap_or_default();
        let answer = ask(context, self.query, |reader| audit(reader, &options))?;
        let found = if self.check { answer.body.findings.len() } else { 0 };
        self.output.write_and_fail_on(context, answer, found, "finding")
    }
}
