//! The `collect` command.

use std::path::PathBuf;

use anyhow::Result;
use maplens_aggregator::collect::{CollectOptions, Collected, Collector};
use maplens_reports::units::counted;

use crate::console::{self, Bar};
use crate::context::Context;

/// Store what probes have written to their spools
#[derive(clap::Args)]
#[command(after_help = "Example:\n  maplens collect /var/spool/maplens")]
pub struct Args {
    /// Spool folders
    #[arg(required = true, value_name = "SPOOL")]
    spools: Vec<PathBuf>,
}

impl Args {
    pub fn run(self, context: &Context) -> Result<()> {
        let mut collector = Collector::new(CollectOptions {
            spools: self.spools,
            store: context.store.clone(),
            timezone: context.timezone,
            world: context.explicit_world.clone(),
        });
        let mut done = Collected::default();
        let outcome = collector.collect(&mut done, &Bar::new());
        done.made_store.inspect(|calendar| console::made_store(context, *calendar));
        done.warnings.iter().for_each(console::warn);
        outcome?;
        console::note(format_args!(
            "Collected {} from {}; skipped {} already known.",
            counted(done.new_frames, "frame"),
            counted(done.files, "file"),
            counted(done.known_frames, "frame"),
        ));
        Ok(())
    }
}
