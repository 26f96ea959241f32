//! The `summary` command.

use anyhow::Result;
use maplens_reports::overview::{Asked, summary};
use maplens_store::Location;

use crate::context::Context;
use crate::output::OutputArgs;
use crate::query::{ServerQueryArgs, ask};
use crate::settings_file;

/// Say what to do, the most urgent first, on one screen
#[derive(clap::Args)]
#[command(after_help = "Examples:
  maplens summary
  maplens summary --days 7 --out week.md")]
pub struct Args {
    #[command(flatten)]
    query: ServerQueryArgs,
    #[command(flatten)]
    output: OutputArgs,
}

impl Args {
    pub fn run(self, context: &Context) -> Result<()> {
        let asked = Asked { options: given_options(context), ..Asked::default() };
        self.output.write(context, ask(context, self.query, |reader| summary(reader, &asked))?)
    }
}

/// The global options that another command would need for the same figures. A connection string
/// is never among them, since it may hold a password.
pub fn given_options(context: &Context) -> Vec<(&'static str, String)> {
    let from_environment = std::env::var_os("MAPLENS_STORE");
    let store = match &context.store {
        Location::DuckDb(path) if from_environment.as_deref() != Some(path.as_os_str()) => {
            Some(path).filter(|_| context.store_is_explicit)
        }
        _ => None,
    };
    let settings = context.settings_file.as_ref();
    let settings = settings.filter(|path| path.as_os_str() != settings_file::DEFAULT_FILE);
    let options = [
        ("--store", store.map(|path| path.display().to_string())),
        ("--config", settings.map(|path| path.display().to_string())),
        ("--world", context.explicit_world.clone()),
    ];
    options.into_iter().filter_map(|(flag, value)| Some((flag, value?))).collect()
}
