//! The `audit` command.

use std::time::Duration;

use anyhow::{Result, ensure};
use maplens_reports::questions::audit::{AuditOptions, audit};
use maplens_reports::units::counted;

use crate::context::Context;
use crate::output::OutputArgs;
use crate::query::{QueryArgs, ask};
use crate::{console, parse};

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
        let found = answer.body.findings.len();
        let written = self.output.write(context, answer);
        // A closed pipe must not turn findings into success.
        let is_passed = !self.check || found == 0;
        if let (false, Err(error)) = (is_passed, &written) {
            console::error(error);
        }
        ensure!(is_passed, "the audit has {}", counted(found, "finding"));
        written
    }
}
