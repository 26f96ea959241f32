//! `import catalog`.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use chrono::Utc;
use maplens_aggregator::import::{CatalogUpdate, import_catalog};
use maplens_input::{CatalogOptions, read_catalog};
use maplens_reports::core::Names;
use maplens_reports::units::counted;
use maplens_summary::{Calendar, CatalogEntry, Day, MapName, Merge};

use super::findings::{self, Findings};
use super::form::FormArgs;
use super::roles::CatalogColumns;
use crate::context::Context;
use crate::{console, parse};

/// Store which maps exist, with their size, mobs, NPCs and bosses
#[derive(clap::Args)]
#[command(after_help = "Examples:
  maplens import catalog maps.csv
  maplens import catalog ~/rathena --as-of 2026-03-01")]
pub struct Args {
    /// Tables (- is standard input), or rAthena or Hercules folders. Together they are the whole catalog
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The day on which maps that differ from the last catalog came or went [default: today]
    #[arg(long, value_name = "DATE", value_parser = parse::day)]
    as_of: Option<Day>,
    /// Retire the maps that it lacks, however many those are
    #[arg(long)]
    retire: bool,
    /// Read a server folder's pre-renewal files, not its renewal ones
    #[arg(long)]
    pre_renewal: bool,
    /// In a server folder, the respawn delay from which a boss-class monster is a boss [default: 1h]
    #[arg(long, value_name = "DURATION", value_parser = parse::duration)]
    boss_respawn: Option<Duration>,
    #[command(flatten)]
    form: FormArgs,
    #[command(flatten)]
    columns: CatalogColumns,
}

impl Args {
    pub fn run(self, context: &Context) -> Result<()> {
        let Self { paths, as_of, retire, pre_renewal, boss_respawn, form, columns } = self;
        let options = CatalogOptions {
            form: form.form(columns.roles()),
            pre_renewal,
            boss_respawn,
            skip_bad_rows: form.skip_bad_rows,
        };
        // A catalog has no times to show.
        let mut findings = Findings::new(Calendar::UTC);
        let mut listed = BTreeMap::<MapName, CatalogEntry>::new();
        for path in &paths {
            let (maps, report) = read_catalog(path, &options)?;
            findings.print(&report);
            for (name, entry) in maps {
                listed.entry(name).or_default().merge(&entry);
            }
        }
        let summary = findings::describe_catalog(listed.values());
        if form.dry_run {
            console::note(summary + ".");
            findings::print_dry_run();
            return Ok(());
        }
        let mut store = context.open_or_create()?;
        let today = store.calendar().day_of(Utc::now().into());
        let update = CatalogUpdate { today, as_of, may_retire_many: retire };
        let changes =
            store.write(context.world(), |world| import_catalog(world, &listed, update))?;
        console::note(format_args!(
            "{summary}: {} added, {} changed, {} already known.",
            changes.added, changes.changed, changes.unchanged,
        ));
        if let Some(first) = changes.retired.first() {
            console::note(format_args!(
                "Retired {} that it no longer lists, such as {first}, as of {}.",
                counted(changes.retired.len(), "map"),
                as_of.unwrap_or(today),
            ));
        }
        if let Some(maps) = Names::of(&changes.spared) {
            console::note(format_args!(
                "Kept {} that it lacks: {maps}. If it is the whole list, import it with --retire.",
                counted(changes.spared.len(), "map"),
            ));
        }
        if let Some(maps) = Names::of(&changes.still_played) {
            console::note(format_args!(
                "Kept the maps that it lacks and that have players: {maps}."
            ));
        }
        context.store_aliases(&mut store)?;
        super::check_names(context, &mut store)
    }
}
