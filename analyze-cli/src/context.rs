//! What every command works with: the global options and the settings, checked.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context as _, Result, anyhow};
use chrono_tz::Tz;
use maplens_aggregator::DEFAULT_WORLD;
use maplens_aggregator::collect::AliasTargets;
use maplens_aggregator::key_file::KeyFile;
use maplens_aggregator::upkeep::open_for_writing;
use maplens_reports::Settings;
use maplens_store::{Location, Store};

use crate::{console, parse, settings_file};

const DEFAULT_STORE: &str = "maplens.duckdb";

#[derive(clap::Args)]
pub struct Global {
    /// A DuckDB file, or a SQL Server connection string [default: maplens.duckdb]
    #[arg(long, global = true, env = "MAPLENS_STORE", hide_env_values = true)]
    pub store: Option<String>,
    /// The settings file [default: maplens.toml, if there is one]
    #[arg(long, global = true, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// The game world; worlds never mix [default: default]
    #[arg(long, global = true, value_name = "NAME", value_parser = parse::name)]
    pub world: Option<String>,
    /// The IANA time zone in which a new store cuts its days [default: UTC]
    #[arg(long, global = true, value_name = "ZONE", value_parser = parse::timezone)]
    pub timezone: Option<Tz>,
    /// The secret that players are hashed under, which only writing needs [default:
    /// maplens-player.key, beside a DuckDB file or else in ~/.config/maplens]
    #[arg(long, global = true, value_name = "FILE", env = "MAPLENS_KEY_FILE")]
    pub key_file: Option<PathBuf>,
    /// Also print what the terms mean, how the answer was reached, and its other tables
    #[arg(long, global = true)]
    pub explain: bool,
}

#[derive(Clone)]
pub struct Context {
    pub store: Location,
    /// `--store` or `MAPLENS_STORE` named it.
    pub store_is_explicit: bool,
    /// What `--world` named, if anything.
    pub explicit_world: Option<String>,
    pub timezone: Option<Tz>,
    /// What `--key-file` named, if anything.
    pub explicit_key_file: Option<PathBuf>,
    pub explain: bool,
    pub settings: Settings,
    pub settings_file: Option<PathBuf>,
}

impl Context {
    pub fn new(global: Global) -> Result<Self> {
        let store = global.store.filter(|store| !store.trim().is_empty());
        let settings_file = settings_file::find(global.config);
        Ok(Self {
            store: Location::parse(store.as_deref().unwrap_or(DEFAULT_STORE))?,
            store_is_explicit: store.is_some(),
            explicit_world: global.world,
            timezone: global.timezone,
            explicit_key_file: global.key_file,
            explain: global.explain,
            settings: settings_file
                .as_deref()
                .map(settings_file::load)
                .transpose()?
                .unwrap_or_default(),
            settings_file,
        })
    }

    pub fn world(&self) -> &str {
        self.explicit_world.as_deref().unwrap_or(DEFAULT_WORLD)
    }

    /// The store, for reading, if there is one.
    pub fn try_open(&self) -> Result<Option<Store>> {
        Store::open(&self.store, self.timezone).with_context(|| self.cannot_open())
    }

    /// The store, for reading.
    pub fn open(&self) -> Result<Store> {
        self.try_open()?.ok_or_else(|| match self.store {
            Location::DuckDb(_) => self.nothing_stored("there is no store at"),
            // SQL Server hides a table from a login that has no rights on it.
            Location::SqlServer(_) => anyhow!(
                "this login sees no store in {}. If there is one, the login lacks the right to \
                 read it: GRANT SELECT ON SCHEMA::maplens TO its user. If not, the database's \
                 owner makes one with `maplens db migrate`",
                self.store
            ),
        })
    }

    /// The store, for writing; made if need be.
    pub fn open_or_create(&self) -> Result<Store> {
        let mut notes = Vec::new();
        let store = open_for_writing(&self.store, self.timezone, &self.key_file(), &mut notes);
        notes.iter().for_each(console::note);
        let store = store.with_context(|| self.cannot_open())?;
        if store.is_new() {
            console::made_store(&self.store, store.calendar());
        }
        Ok(store)
    }

    pub fn key_file(&self) -> KeyFile {
        self.key_file_for(&self.store)
    }

    pub fn key_file_for(&self, store: &Location) -> KeyFile {
        self.explicit_key_file.clone().map_or_else(|| KeyFile::default_for(store), KeyFile::at)
    }

    /// `None` without a settings file, which says nothing against the aliases that are stored.
    pub fn aliases(&self) -> Option<AliasTargets> {
        let aliases = self.settings_file.as_ref().map(|_| self.settings.aliases.clone())?;
        Some(Arc::new(move |map| aliases.target_of(map).cloned()))
    }

    /// Shows the settings' aliases to the store's views.
    pub fn store_aliases(&self, store: &mut Store) -> Result<()> {
        let Some(aliases) = self.aliases() else { return Ok(()) };
        store.write(self.world(), |world| world.put_aliases(&*aliases))?;
        Ok(())
    }

    /// The error for a question that has nothing to go on. `lead` runs into the store's name.
    pub fn nothing_stored(&self, lead: &str) -> anyhow::Error {
        anyhow!(
            "{lead} {}. Fill it with `maplens collect SPOOL` or `maplens import`, name another \
             with --store, or try `maplens demo`",
            self.store
        )
    }

    fn cannot_open(&self) -> String {
        format!("cannot use the store {}", self.store)
    }
}
