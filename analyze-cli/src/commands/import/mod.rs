//! The `import` command.

mod catalog;
mod findings;
mod form;
mod history;
mod roles;

use anyhow::Result;
use maplens_reports::core::unmatched_catalog;
use maplens_store::Store;

use crate::console;
use crate::context::Context;

/// Store history that you already have, or a catalog of maps
#[derive(clap::Args)]
#[command(after_help = "Examples:
  maplens import events events.csv
  maplens import presence who.csv.gz --interval 10m
  maplens import stays sessions.csv
  maplens import catalog ~/rathena")]
pub struct Args {
    #[command(subcommand)]
    kind: Box<ImportKind>,
}

#[derive(clap::Subcommand)]
enum ImportKind {
    Events(history::EventsArgs),
    Presence(history::PresenceArgs),
    Stays(history::StaysArgs),
    Counts(history::CountsArgs),
    Catalog(catalog::Args),
}

impl Args {
    pub fn run(self, context: &Context) -> Result<()> {
        match *self.kind {
            ImportKind::Events(args) => args.run(context),
            ImportKind::Presence(args) => args.run(context),
            ImportKind::Stays(args) => args.run(context),
            ImportKind::Counts(args) => args.run(context),
            ImportKind::Catalog(args) => args.run(context),
        }
    }
}

/// Warns if the polls or stays name maps otherwise than the catalog does.
fn check_names(context: &Context, store: &mut Store) -> Result<()> {
    let notice = store.read(context.world(), |world| {
        anyhow::Ok(unmatched_catalog(world, &context.settings.aliases)?)
    })?;
    notice.iter().for_each(console::warn);
    Ok(())
}
