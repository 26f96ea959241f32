//! The `outcome` command.

use anyhow::Result;
use maplens_reports::advice::outcome;

use crate::context::Context;
use crate::output::OutputArgs;
use crate::query::{ServerQueryArgs, ask};

/// Show what each policy that a keeper had promised, beside what was measured
#[derive(clap::Args)]
#[command(after_help = "Examples:
  maplens outcome
  maplens outcome --server map-1 --days 14")]
pub struct Args {
    #[command(flatten)]
    query: ServerQueryArgs,
    #[command(flatten)]
    output: OutputArgs,
}

impl Args {
    pub fn run(self, context: &Context) -> Result<()> {
        self.output.write(context, ask(context, self.query, outcome)?)
    }
}
