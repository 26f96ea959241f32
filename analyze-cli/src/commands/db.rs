//! The `db` command.

mod remove;

use std::io::{Write, stdin, stdout};
use std::time::Duration;

use anyhow::{Context as _, Result, bail, ensure};
use chrono::Utc;
use chrono_tz::Tz;
use maplens_aggregator::Progress;
use maplens_aggregator::upkeep::bring_under_key;
use maplens_reports::units::counted;
use maplens_store::{Dialect, Location, SCHEMA_VERSION, Store};

use crate::console::{self, Bar};
use crate::context::Context;
use crate::parse;

/// Look after the store: its schema, copies of it, old days, and mistakes
#[derive(clap::Args)]
#[command(after_help = "Examples:
  maplens db schema --dialect sqlserver
  maplens db copy --to backup.duckdb
  maplens db remove --from 2026-03-14 --to 2026-03-14 --server east")]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Print the SQL that makes a store or brings it up to date, without touching one
    #[command(after_help = "Example:
  maplens db schema --dialect sqlserver --timezone Europe/Berlin > maplens.sql")]
    Schema {
        /// [default: that of --store]
        #[arg(long, value_name = "NAME")]
        dialect: Option<DialectName>,
    },
    /// Make the store's schema or bring it up to date, and show the settings' aliases to its views
    #[command(after_help = "Example:\n  maplens db migrate --timezone Europe/Berlin")]
    Migrate,
    /// Copy every world of the store, or the one that --world names, to another store
    #[command(after_help = "Example:
  maplens db copy --store maplens.duckdb --to 'Server=sql;Database=game;User ID=...'")]
    Copy {
        /// A DuckDB file or a connection string. It must not hold those worlds yet
        #[arg(long, value_name = "STORE", env = "MAPLENS_COPY_TO", hide_env_values = true)]
        to: String,
    },
    /// Delete a world's old days, after asking
    #[command(after_help = "Example:\n  maplens db prune --older-than 400d")]
    Prune {
        /// Delete the days that ended longer ago than this, such as 400d
        #[arg(long, value_name = "AGE", value_parser = age)]
        older_than: Duration,
        /// Do not ask
        #[arg(long, short)]
        yes: bool,
    },
    Remove(remove::DaysArgs),
    ForgetPlayer(remove::PlayerArgs),
    NewKey(remove::KeyArgs),
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum DialectName {
    Duckdb,
    Sqlserver,
}

impl Args {
    pub fn run(self, context: &Context) -> Result<()> {
        match self.command {
            Command::Schema { dialect } => schema(context, dialect),
            Command::Migrate => migrate(context),
            Command::Copy { to } => copy(context, &to),
            Command::Prune { older_than, yes } => prune(context, older_than, yes),
            Command::Remove(args) => args.run(context),
            Command::ForgetPlayer(args) => args.run(context),
            Command::NewKey(args) => args.run(context),
        }
    }
}

fn schema(context: &Context, dialect: Option<DialectName>) -> Result<()> {
    let dialect = match dialect {
        Some(DialectName::Duckdb) => Dialect::DuckDb,
        Some(DialectName::Sqlserver) => Dialect::SqlServer,
        None => context.store.dialect(),
    };
    let script = dialect.schema_script(context.timezone.unwrap_or(Tz::UTC));
    Ok(stdout().write_all(script.as_bytes())?)
}

fn migrate(context: &Context) -> Result<()> {
    let mut store = context.open_or_create()?;
    let name = &context.store;
    context.store_aliases(&mut store)?;
    if let Some(from) = store.migrated_from() {
        console::note(format_args!(
            "Migrated {name} from schema version {from} to {SCHEMA_VERSION}."
        ));
    } else if !store.is_new() {
        console::note(format_args!("{name} is up to date, at schema version {SCHEMA_VERSION}."));
    }
    match store.sharing_risks() {
        Ok(risks) => risks.iter().for_each(console::warn),
        Err(error) => console::warn(format_args!("cannot check the database's settings: {error}")),
    }
    Ok(())
}

fn copy(context: &Context, to: &str) -> Result<()> {
    let to = Location::parse(to).context("--to")?;
    if let (Location::DuckDb(from), Location::DuckDb(to)) = (&context.store, &to) {
        let is_same = from.canonicalize().is_ok_and(|from| to.canonicalize().ok() == Some(from));
        ensure!(!is_same, "--to names the store itself");
    }
    let mut source = context.open()?;
    let worlds = match &context.explicit_world {
        Some(world) => vec![held_world(&mut source, world)?],
        None => source.worlds()?,
    };
    let zone = source.calendar().0;
    let mut target = Store::open_or_create(&to, Some(zone))
        .with_context(|| format!("cannot copy days cut in {zone} to {to}"))?;
    let bar = Bar::new();
    let rows = source.copy_to(&mut target, &worlds, &mut |world, done, total| {
        if done == 1 {
            bar.begin(world, total);
        }
        bar.advance(1);
    })?;
    drop(bar);
    let copied = format!("{} ({})", counted(worlds.len(), "world"), counted(rows, "row"));
    console::note(format_args!("Copied {copied} from {} to {to}.", context.store));

    let source_keys = context.key_file();
    let target_keys = context.key_file_for(&to);
    // A server's key file is on this machine. Beside a DuckDB file, it would travel with the copy.
    if matches!(to, Location::SqlServer(_)) {
        source_keys.share_with(&target_keys)?;
    }
    let mut notes = Vec::new();
    bring_under_key(&mut target, &target_keys, &mut notes)?;
    notes.iter().for_each(console::note);
    if source_keys.path().exists() && !target_keys.path().exists() {
        let path = source_keys.path().display();
        console::note(format_args!("To write to the copy, name its key with --key-file {path}."));
    }
    Ok(())
}

fn prune(context: &Context, age: Duration, is_confirmed: bool) -> Result<()> {
    // The store is closed while the question waits, so that collectors carry on.
    let (world, first_kept, days) = {
        let mut store = context.open()?;
        let world = held_world(&mut store, context.world())?;
        let first_kept = store.calendar().day_of((Utc::now() - age).into());
        let days = store.read(&world, |world| world.days_before(first_kept))?;
        (world, first_kept, days)
    };
    let (Some(first), Some(last)) = (days.first(), days.last()) else {
        console::note(format_args!("World {world:?} holds no day before {first_kept}."));
        return Ok(());
    };
    let what = format!("{} of world {world:?}, {first} to {last}", counted(days.len(), "day"));
    if !is_confirmed {
        confirm(&format!("Delete {what}, from {}? This cannot be undone.", context.store))?;
    }
    context.open_or_create()?.write(&world, |world| world.prune(first_kept))?;
    console::note(format_args!("Deleted {what}."));
    Ok(())
}

fn confirm(question: &str) -> Result<()> {
    console::note(format_args!("{question} [y/N]"));
    let mut answer = String::new();
    stdin().read_line(&mut answer)?;
    let is_yes = matches!(&*answer.trim().to_lowercase(), "y" | "yes");
    ensure!(is_yes, "nothing was deleted; answer `y`, or add --yes");
    Ok(())
}

fn held_world(store: &mut Store, name: &str) -> Result<String> {
    let worlds = store.worlds()?;
    if !worlds.iter().any(|world| world == name) {
        bail!("the store holds no world {name:?}; it holds {worlds:?}");
    }
    Ok(name.to_owned())
}

/// `6m` is six minutes, and whoever meant months would lose their history.
fn age(text: &str) -> Result<Duration, String> {
    let age = parse::duration(text)?;
    if age < Duration::from_hours(24) {
        Err("expected a day or more, such as 400d".into())
    } else {
        Ok(age)
    }
}
