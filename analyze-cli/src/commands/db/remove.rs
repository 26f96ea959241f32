//! The `db` commands that take back what was stored. The store is closed while a question waits,
//! so that collectors carry on.

use std::collections::BTreeSet;

use anyhow::{Result, bail, ensure};
use maplens_aggregator::Error;
use maplens_aggregator::upkeep::{PlayerTraces, forget_player, remove_days, replace_key};
use maplens_reports::core::Names;
use maplens_reports::units::counted;
use maplens_spool::PlayerKey;
use maplens_store::{Removal, SourceDay, StoreError, World};
use maplens_summary::{Day, Origin, Window};

use super::{confirm, held_world};
use crate::console::{self, Bar};
use crate::context::Context;
use crate::parse;
use crate::usage_error::UsageError;

/// Delete chosen days of a world, or a server, after asking
#[derive(clap::Args)]
#[command(after_help = "Examples:
  maplens db remove --from 2026-03-14 --to 2026-03-15
  maplens db remove --server test-1
  maplens db remove --source presence --from 2026-03-01")]
#[command(group = clap::ArgGroup::new("choice").required(true).multiple(true))]
pub struct DaysArgs {
    /// The first day [default: the oldest]
    #[arg(long, group = "choice", value_name = "DATE", value_parser = parse::day)]
    from: Option<Day>,
    /// The last day, included [default: the newest]
    #[arg(long, group = "choice", value_name = "DATE", value_parser = parse::day)]
    to: Option<Day>,
    /// Only this server
    #[arg(long, group = "choice", value_name = "NAME", value_parser = parse::name)]
    server: Option<String>,
    /// Only what came this way: probe, events, stays, presence or counts
    #[arg(long, group = "choice", value_name = "KIND", value_parser = origin)]
    source: Option<Origin>,
    /// Do not ask
    #[arg(long, short)]
    yes: bool,
}

fn origin(name: &str) -> Result<Origin, String> {
    let names = Origin::BEST_FIRST.map(Origin::as_str);
    Origin::named(name).ok_or_else(|| format!("expected one of {}", names.join(", ")))
}

impl DaysArgs {
    pub fn run(self, context: &Context) -> Result<()> {
        if let Some((from, to)) = self.from.zip(self.to).filter(|(from, to)| from > to) {
            bail!(UsageError(format!("--from {from} is after --to {to}")));
        }
        let mut store = context.open()?;
        let name = held_world(&mut store, context.world())?;
        let stored = store.read(&name, |world| world.stored_days())?;
        let days = stored.map(|stored| Window {
            from: self.from.unwrap_or(stored.from),
            to: self.to.unwrap_or(stored.to),
        });
        let removal = Removal { days, server: self.server, origin: self.source };
        let found = store.read(&name, |world| world.days_to_remove(&removal))?;
        drop(store);
        let Some(what) = described(&found, &name) else {
            bail!("world {name:?} holds nothing of that; `maplens status` lists its servers");
        };
        if !self.yes {
            confirm(&format!("Delete {what}, from {}? This cannot be undone.", context.store))?;
        }
        context
            .open_or_create()?
            .write(&name, |world| remove_days(world, &removal, &Bar::new()))?;
        console::note(format_args!("Deleted {what}."));
        Ok(())
    }
}

fn described(found: &[SourceDay], world: &str) -> Option<String> {
    let days = BTreeSet::from_iter(found.iter().map(|source| source.day));
    let sources =
        found.iter().map(|source| format!("{} ({})", source.server, source.origin.as_str()));
    let sources = Names::of(BTreeSet::from_iter(sources))?;
    let count = counted(days.len(), "day");
    Some(format!("{count} of world {world:?}, {} to {}, of {sources}", days.first()?, days.last()?))
}

/// Delete one player's hashes and imported rows, after asking
#[derive(clap::Args)]
#[command(after_help = "Example:\n  maplens db forget-player 150001")]
pub struct PlayerArgs {
    /// The id, as probes and files give it
    id: String,
    /// A player key that the world's probes or imports have been given; may be repeated
    #[arg(long, value_name = "SECRET", env = "MAPLENS_PLAYER_KEY", hide_env_values = true)]
    player_key: Vec<String>,
    /// Do not ask
    #[arg(long, short)]
    yes: bool,
}

/// Why a trial's transaction is undone.
enum Trial {
    Found(PlayerTraces),
    Failed(Error),
}

impl From<StoreError> for Trial {
    fn from(error: StoreError) -> Self {
        Self::Failed(error.into())
    }
}

impl PlayerArgs {
    pub fn run(self, context: &Context) -> Result<()> {
        let name = held_world(&mut context.open()?, context.world())?;
        let given = self.player_key.iter().map(|secret| PlayerKey::from_secret(secret));
        let keys = Vec::from_iter(given.chain([PlayerKey::default()]));
        let id = self.id.trim();
        let key_file = context.key_file();
        let forget =
            |world: &mut World<'_>| forget_player(world, id, &keys, &key_file, &Bar::new());
        let described = |traces: PlayerTraces| {
            ensure!(
                traces != PlayerTraces::default(),
                "world {name:?} holds nothing of player {id:?}"
            );
            let rows = counted(traces.imported_rows, "imported row");
            let lists = counted(traces.map_days, "list");
            Ok(format!(
                "player {id:?} from world {name:?}: {rows}, and their hash in {lists} of a map's daily players"
            ))
        };
        if !self.yes {
            let trial = context.open_or_create()?.write(&name, |world| {
                Err::<(), _>(forget(world).map_or_else(Trial::Failed, Trial::Found))
            });
            match trial {
                Err(Trial::Found(traces)) => {
                    confirm(&format!("Delete {}? This cannot be undone.", described(traces)?))?
                }
                Err(Trial::Failed(error)) => return Err(error.into()),
                Ok(()) => {}
            }
        }
        let mut store = context.open_or_create()?;
        let what = described(store.write(&name, forget)?)?;
        store.erase_deleted()?;
        console::note(format_args!("Deleted {what}."));
        Ok(())
    }
}

/// Give a world a new secret key, if its key file was lost or has leaked, after asking
#[derive(clap::Args)]
#[command(after_help = "Example:\n  maplens db new-key")]
pub struct KeyArgs {
    /// Do not ask
    #[arg(long, short)]
    yes: bool,
}

impl KeyArgs {
    pub fn run(self, context: &Context) -> Result<()> {
        let name = held_world(&mut context.open()?, context.world())?;
        if !self.yes {
            confirm(&format!(
                "Replace the key of world {name:?}? Its figures stay, but nobody will be able to \
                 match its stored players with later ones, or with an id. This cannot be undone."
            ))?;
        }
        let mut store = context.open_or_create()?;
        let mut notes = Vec::new();
        store.write(&name, |world| {
            replace_key(world, &context.key_file(), &mut notes, &Bar::new())
        })?;
        notes.iter().for_each(console::note);
        Ok(store.erase_deleted()?)
    }
}
