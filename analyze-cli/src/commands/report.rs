//! The `report` command: the answers of the others, as one HTML page.

use std::path::PathBuf;

use anyhow::Result;
use maplens_reports::overview::{Asked, overview};
use maplens_reports::render::html;

use super::summary::given_options;
use crate::console;
use crate::context::Context;
use crate::destination::Destination;
use crate::query::{ServerQueryArgs, ask};

/// Write the findings, charts and every map's figures as one HTML page
#[derive(clap::Args)]
#[command(after_help = "Examples:
  maplens report
  maplens report --from 2026-03-01 --to 2026-03-31 --out march.html")]
pub struct Args {
    /// The file to write; - is stdout
    #[arg(long, value_name = "FILE", default_value = "report.html")]
    out: PathBuf,
    /// Advise as `recommend --forecast` does, and show the forecast's trial
    #[arg(long)]
    forecast: bool,
    #[command(flatten)]
    query: ServerQueryArgs,
}

impl Args {
    pub fn run(self, context: &Context) -> Result<()> {
        let destination = Destination::new(context, Some(&self.out), &[])?;
        let asked =
            Asked { options: given_options(context), is_kept: true, forecast: self.forecast };
        let answer = ask(context, self.query, |reader| overview(reader, &asked))?;
        let page = html::page(&answer, context.world())?;
        destination.write_bytes(page)?;
        if let Destination::File(path) = destination {
            console::note(format_args!("Wrote {}.", path.display()));
        }
        Ok(())
    }
}
