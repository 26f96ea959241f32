//! The questions about servers' load and maps' runtimes.

mod audit;
mod compare;
mod lag;
mod split;

use anyhow::Result;
use maplens_reports::History;
use maplens_reports::capacity::{LoadRecorder, Loads};
use maplens_reports::history::Scope;
use maplens_summary::Parts;

use crate::context::Context;
use crate::parse;
use crate::query::{QueryArgs, Reader, SelectionArgs, WindowArgs};

#[derive(clap::Subcommand)]
pub enum Command {
    Split(split::Args),
    Audit(audit::Args),
    Lag(lag::Args),
    Compare(compare::Args),
}

impl Command {
    pub fn run(self, context: &Context) -> Result<()> {
        match self {
            Self::Split(args) => args.run(context),
            Self::Audit(args) => args.run(context),
            Self::Lag(args) => args.run(context),
            Self::Compare(args) => args.run(context),
        }
    }
}

/// The selection of a question about whole servers, whose load is the sum of all their maps.
#[derive(clap::Args)]
struct ServerArg {
    /// Only this server
    #[arg(long, value_name = "NAME", value_parser = parse::name, help_heading = "Selection")]
    server: Option<String>,
}

impl ServerArg {
    fn query(&self, window: WindowArgs) -> QueryArgs {
        let selection = SelectionArgs { server: self.server.clone(), ..SelectionArgs::default() };
        QueryArgs { window, selection }
    }
}

/// A scope's history, read with its quarter hours and any other `parts`, and its loads.
pub fn history_and_loads(
    reader: &mut Reader,
    scope: &Scope,
    parts: Parts,
) -> Result<(History, Loads)> {
    let maps = reader.world.maps()?;
    let mut recorder = LoadRecorder::new(scope, &maps, &reader.context.settings);
    let parts = Parts { quarters: true, ..parts };
    let history = reader.history_in(scope, parts, |day| recorder.add(day))?;
    let loads = recorder.finish(&history);
    Ok((history, loads))
}
