//! Opening a store, and its transactions.

use std::io::ErrorKind;
use std::path::Path;

use chrono_tz::Tz;
use maplens_summary::Calendar;

use crate::backend::sql_server::sharing::{self, SharingRisk};
use crate::backend::{Access, Backend, DuckDb, SqlServer, close_to_others};
use crate::info::{Info, apply_schema, read_info, stored_info};
use crate::{Location, Result, StoreError, World};

/// An open store. Drop it soon: a DuckDB file is closed to others until then.
pub struct Store {
    backend: Box<dyn Backend>,
    info: Info,
    /// The schema's version before it was opened; `None` if opening made it.
    version_found: Option<i64>,
}

impl Store {
    /// Opens a store for reading, or gives `None` if there is none. Creates nothing.
    pub fn open(location: &Location, timezone: Option<Tz>) -> Result<Option<Self>> {
        let mut backend: Box<dyn Backend> = match location {
            Location::DuckDb(path) if !holds_data(path) => return Ok(None),
            Location::DuckDb(path) => Box::new(DuckDb::open(path, Access::Read)?),
            Location::SqlServer(target) => Box::new(SqlServer::new(target)?),
        };
        let info = find_schema(&mut *backend, timezone)?;
        Ok(info.map(|info| Self { backend, info, version_found: Some(info.version) }))
    }

    /// Opens a store for writing. If there is none, makes one that cuts days in `timezone`, or UTC.
    /// One of an older version is migrated, in one transaction.
    pub fn open_or_create(location: &Location, timezone: Option<Tz>) -> Result<Self> {
        let backend: Box<dyn Backend> = match location {
            Location::DuckDb(path) => {
                create_file(path)?;
                Box::new(DuckDb::open(path, Access::Write)?)
            }
            Location::SqlServer(target) => Box::new(SqlServer::new(target)?),
        };
        Self::create_on(backend, timezone)
    }

    pub(crate) fn create_on(mut backend: Box<dyn Backend>, timezone: Option<Tz>) -> Result<Self> {
        let found = find_schema(&mut *backend, timezone)?;
        if let Some(info) = found.filter(Info::is_current) {
            return Ok(Self { backend, info, version_found: Some(info.version) });
        }
        let (found, info) = transaction(&mut *backend, Access::Write, |backend| {
            // Another writer may have had its turn first.
            let found = stored_info(backend, timezone)?;
            if found.is_none_or(|info| !info.is_current()) {
                apply_schema(backend, timezone.unwrap_or(Tz::UTC), found)?;
            }
            Result::<_>::Ok((found, read_info(backend, timezone)?))
        })?;
        if let Err(error) = sharing::reduce_risks(&mut *backend) {
            tracing::debug!(%error, "the database's settings could not be read");
        }
        Ok(Self { backend, info, version_found: found.map(|info| info.version) })
    }

    /// Mends what it safely can of a SQL Server database's settings, and gives what it cannot.
    pub fn sharing_risks(&mut self) -> Result<Vec<SharingRisk>> {
        // That connects again, if a refused statement has closed the connection.
        transaction(&mut *self.backend, Access::Read, |_| Result::<_>::Ok(()))?;
        sharing::reduce_risks(&mut *self.backend)
    }

    /// How the store cuts its days.
    pub fn calendar(&self) -> Calendar {
        self.info.calendar
    }

    /// Whether opening it made it.
    pub fn is_new(&self) -> bool {
        self.version_found.is_none()
    }

    /// The version that it had, if opening it migrated it.
    pub fn migrated_from(&self) -> Option<i64> {
        self.version_found.filter(|found| *found < self.info.version)
    }

    /// The worlds that hold anything, in order.
    pub fn worlds(&mut self) -> Result<Vec<String>> {
        transaction(&mut *self.backend, Access::Read, worlds)
    }

    /// The worlds whose players are not yet under the secret of a key file. The store must have
    /// been opened for writing.
    pub fn worlds_without_key_file(&mut self) -> Result<Vec<String>> {
        let mut worlds = Vec::new();
        transaction(&mut *self.backend, Access::Read, |backend| {
            backend.query(
                "SELECT world FROM maplens.worlds WHERE key_file IS NULL",
                &[],
                &mut |row| {
                    worlds.push(row[0].get::<&str>()?.to_owned());
                    Ok(())
                },
            )
        })?;
        Ok(worlds)
    }

    /// Makes a DuckDB file anew, so that its bytes hold nothing that was deleted.
    pub fn erase_deleted(&mut self) -> Result<()> {
        self.backend.erase_deleted()
    }

    /// Copies worlds to a store that holds none of them, all or nothing. Gives the number of
    /// rows. After each step, `on_step` hears the world, the step's number and that of its last.
    pub fn copy_to(
        &mut self,
        target: &mut Self,
        names: &[String],
        on_step: &mut dyn FnMut(&str, u64, u64),
    ) -> Result<u64> {
        let info = self.info;
        let target_info = target.info;
        if target_info.calendar != info.calendar {
            let stored = target_info.calendar.0;
            return Err(StoreError::OtherTimezone { stored, asked: info.calendar.0 });
        }
        transaction(&mut *target.backend, Access::Write, |to| {
            // Before the source is locked: the target may be the same store under another name.
            if let Some(held) = worlds(to)?.into_iter().find(|held| names.contains(held)) {
                return Err(StoreError::WorldExists(held));
            }
            transaction(&mut *self.backend, Access::Read, |from| {
                names.iter().try_fold(0, |rows, name| {
                    let mut copy = open_world(to, name, target_info)?;
                    Ok(rows + open_world(from, name, info)?.copy_to(&mut copy, on_step)?)
                })
            })
        })
    }

    /// Reads a world as it stands between two commits.
    pub fn read<T, E: From<StoreError>>(
        &mut self,
        world: &str,
        work: impl FnOnce(&mut World<'_>) -> Result<T, E>,
    ) -> Result<T, E> {
        self.in_world(world, Access::Read, work)
    }

    /// Changes a world, alone, and whole or not at all: an error from `work` undoes everything.
    pub fn write<T, E: From<StoreError>>(
        &mut self,
        world: &str,
        work: impl FnOnce(&mut World<'_>) -> Result<T, E>,
    ) -> Result<T, E> {
        self.in_world(world, Access::Write, work)
    }

    fn in_world<T, E: From<StoreError>>(
        &mut self,
        name: &str,
        access: Access,
        work: impl FnOnce(&mut World<'_>) -> Result<T, E>,
    ) -> Result<T, E> {
        let info = self.info;
        transaction(&mut *self.backend, access, |backend| {
            work(&mut open_world(backend, name, info)?)
        })
    }
}

fn open_world<'a>(backend: &'a mut dyn Backend, name: &'a str, info: Info) -> Result<World<'a>> {
    // A collector may have migrated the store since it was opened.
    let Info { version, calendar } =
        if info.is_current() { info } else { read_info(backend, None)? };
    Ok(World { backend, name, calendar, version })
}

fn transaction<T, E: From<StoreError>>(
    backend: &mut dyn Backend,
    access: Access,
    work: impl FnOnce(&mut dyn Backend) -> Result<T, E>,
) -> Result<T, E> {
    backend.begin(access)?;
    let outcome = work(backend);
    if outcome.is_ok() {
        backend.commit()?;
    } else if let Err(error) = backend.rollback() {
        // The first error is the one to report; closing the connection undoes the work anyway.
        tracing::debug!(%error, "the rollback failed");
    }
    outcome
}

fn holds_data(path: &Path) -> bool {
    match path.metadata() {
        Ok(metadata) => metadata.len() > 0,
        // Any other trouble is for DuckDB to name.
        Err(error) => error.kind() != ErrorKind::NotFound,
    }
}

/// Makes a DuckDB file aside and moves it into place, so that a crash leaves no half-made one.
fn create_file(path: &Path) -> Result<()> {
    if holds_data(path) {
        return Ok(());
    }
    let path = std::path::absolute(path).map_err(StoreError::Create)?;
    let folder = path.parent().unwrap_or(&path);
    std::fs::create_dir_all(folder).map_err(StoreError::Create)?;
    let scratch = tempfile::tempdir_in(folder).map_err(StoreError::Create)?;
    let made = scratch.path().join("new.duckdb");
    drop(DuckDb::open(&made, Access::Write)?);
    close_to_others(&made, folder).map_err(StoreError::Create)?;
    let made = tempfile::TempPath::try_from_path(made).map_err(StoreError::Create)?;
    // DuckDB refuses an empty file, which is what `mktemp` and `touch` leave.
    let is_empty_file = path.metadata().is_ok_and(|metadata| metadata.len() == 0);
    let moved = if is_empty_file { made.persist(&path) } else { made.persist_noclobber(&path) };
    match moved {
        Err(failure) if failure.error.kind() != ErrorKind::AlreadyExists => {
            Err(StoreError::Create(failure.error))
        }
        _ => Ok(()),
    }
}

fn worlds(backend: &mut dyn Backend) -> Result<Vec<String>> {
    let mut worlds = Vec::new();
    let sql = "SELECT world FROM maplens.worlds UNION SELECT world FROM maplens.maps \
               UNION SELECT world FROM maplens.server_days \
               UNION SELECT world FROM maplens.collected_frames";
    backend.query(sql, &[], &mut |row| {
        worlds.push(row[0].get::<&str>()?.to_owned());
        Ok(())
    })?;
    worlds.sort();
    Ok(worlds)
}

fn find_schema(backend: &mut dyn Backend, asked: Option<Tz>) -> Result<Option<Info>> {
    transaction(backend, Access::Read, |backend| stored_info(backend, asked))
}
