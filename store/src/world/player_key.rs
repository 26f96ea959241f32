//! What a world knows of the keys that its players are hashed under. None of it is a secret.

use maplens_summary::{Batch, Origin};

use super::commit::RowContent;
use super::source_day::Summaries;
use crate::schema::WORLDS;
use crate::value::values;
use crate::{Result, World};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WorldKey {
    /// That of the key which its probes and imports were last given.
    pub fingerprint: u64,
    /// `None` in a world that a release without key files wrote.
    pub file: Option<KeyFileUse>,
}

/// How a world's key follows from the secret in a key file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KeyFileUse {
    /// Sets it apart from other worlds that use the same file.
    pub salt: u64,
    /// Tells whether a file holds the right secret.
    pub fingerprint: u64,
    /// Where the file was, to say what a writer without it must copy.
    pub path: String,
}

impl World<'_> {
    /// `None` until the world has been given players.
    pub fn player_key(&mut self) -> Result<Option<WorldKey>> {
        let sql = format!(
            "SELECT {} FROM maplens.worlds WHERE world = ?",
            WORLDS.columns_in(self.version)
        );
        let keys = self.select(&sql, &values![self.name], |row| {
            let file = match row {
                [_, _, salt, fingerprint, path] if path.get::<Option<&str>>()?.is_some() => {
                    Some(KeyFileUse {
                        salt: salt.get::<i64>()?.cast_unsigned(),
                        fingerprint: fingerprint.get::<i64>()?.cast_unsigned(),
                        path: path.get::<&str>()?.to_owned(),
                    })
                }
                _ => None,
            };
            Ok(WorldKey { fingerprint: row[1].get::<i64>()?.cast_unsigned(), file })
        })?;
        Ok(keys.into_iter().next())
    }

    pub fn put_player_key(&mut self, fingerprint: u64, file: &KeyFileUse) -> Result<()> {
        self.backend.execute("DELETE FROM maplens.worlds WHERE world = ?", &values![self.name])?;
        let row = values![
            self.name,
            fingerprint.cast_signed(),
            file.salt.cast_signed(),
            file.fingerprint.cast_signed(),
            file.path.as_str(),
        ];
        self.backend.insert(&WORLDS, &mut std::iter::once(row.to_vec()))
    }

    /// Hands `edit` each probed server's day, and writes back those that it says it has changed.
    pub fn edit_collected_days(&mut self, mut edit: impl FnMut(&mut Batch) -> bool) -> Result<()> {
        self.empty_journal()?;
        let Some(stored) = self.stored_days()? else { return Ok(()) };
        for source in self.source_days(stored)? {
            if source.origin != Origin::Probe {
                continue;
            }
            let Summaries { servers, maps } = self.read_day(&source)?;
            let mut day = Batch { server_days: servers, map_days: maps, ..Batch::default() };
            if edit(&mut day) {
                self.delete_rows(&source)?;
                let day = Summaries { servers: day.server_days, maps: day.map_days };
                self.insert_rows(&day, RowContent::Summaries)?;
            }
        }
        Ok(())
    }
}
