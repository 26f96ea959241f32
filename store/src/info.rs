//! A store's version and time zone, and bringing its schema up to date.

use chrono_tz::Tz;
use maplens_summary::Calendar;

use crate::backend::Backend;
use crate::{Result, SCHEMA_VERSION, StoreError};

/// The row of `store_info`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Info {
    pub(crate) version: i64,
    pub(crate) calendar: Calendar,
}

impl Info {
    pub(crate) fn is_current(&self) -> bool {
        self.version == SCHEMA_VERSION
    }
}

/// `None` if there is no schema.
pub(crate) fn stored_info(backend: &mut dyn Backend, asked: Option<Tz>) -> Result<Option<Info>> {
    backend.has_schema()?.then(|| read_info(backend, asked)).transpose()
}

/// Fails if the store is too new, or cuts its days in another zone than the one asked for.
pub(crate) fn read_info(backend: &mut dyn Backend, asked: Option<Tz>) -> Result<Info> {
    // The version is read alone: it is the one column that every later schema must keep.
    let mut version = 0;
    backend.query("SELECT schema_version FROM maplens.store_info", &[], &mut |row| {
        version = row[0].get()?;
        if version > SCHEMA_VERSION { Err(StoreError::Newer(version)) } else { Ok(()) }
    })?;
    let mut zones = Vec::new();
    backend.query("SELECT timezone FROM maplens.store_info", &[], &mut |row| {
        zones.push(row[0].get::<&str>()?.to_owned());
        Ok(())
    })?;
    if zones.len() > 1 {
        zones.sort();
        return Err(StoreError::Damaged(format!(
            "maplens.store_info has {} rows, with the time zones {zones:?}, and must have one; \
             keep a row with the zone that the store was made with, and delete the others",
            zones.len()
        )));
    }
    match (zones.first().and_then(|zone| zone.parse::<Tz>().ok()), asked) {
        (None, _) => Err(StoreError::Damaged("it names no known time zone".into())),
        (Some(stored), Some(asked)) if stored != asked => {
            Err(StoreError::OtherTimezone { stored, asked })
        }
        (Some(stored), _) => Ok(Info { version, calendar: Calendar(stored) }),
    }
}

/// Makes the schema, or migrates the one that was found.
pub(crate) fn apply_schema(
    backend: &mut dyn Backend,
    timezone: Tz,
    found: Option<Info>,
) -> Result<()> {
    let statements = backend.dialect().schema_statements(timezone);
    match (statements.iter().try_for_each(|statement| backend.execute(statement, &[])), found) {
        (Err(StoreError::SqlServer(cause)), None) => Err(StoreError::NoSchema(cause)),
        (Err(StoreError::SqlServer(cause)), Some(Info { version, .. })) => {
            Err(StoreError::Older { version, cause })
        }
        (outcome, _) => outcome,
    }
}
