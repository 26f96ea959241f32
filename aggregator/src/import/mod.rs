//! Stores histories and catalogs.
//!
//! A history's summaries are a function of the set of rows ever imported: the store keeps those
//! rows, and an import works the days that it touches out again from all of them. That is what
//! makes repeats, overlaps, halves and any order come out the same.

mod amend;
mod archive;
mod better_sources;
mod catalog;
mod counter;
mod file_outline;
mod hashes;
mod merge;
mod other_servers;
mod recount;
mod remarks;
mod revision;
mod sort;
mod source;
mod summary_writer;
mod union;

use std::collections::BTreeMap;
use std::io;

pub(crate) use amend::{
    recount_after_removal, recount_beside_probes, rehash_rows, remove_player_rows,
};
pub use catalog::{CatalogChanges, CatalogUpdate, import_catalog};
use foldhash::HashMap;
use maplens_input::HistoryKind;
use maplens_spool::PlayerKey;
use maplens_store::{Store, StoreError, World};
use maplens_summary::Origin;
pub use remarks::Remarks;

use self::merge::{NewFile, RowMerge};
use self::revision::revise;
use self::sort::{ROWS_IN_MEMORY, Sorter, StagedRow};
use self::source::source_in;
use crate::key_file::KeyFile;
use crate::{Error, MapTable, Progress, Row};

/// Where an import goes, and how.
#[derive(Clone, Copy, Debug)]
pub struct ImportOptions<'a> {
    pub world: &'a str,
    pub kind: HistoryKind,
    /// The time between polls; 0 for the other kinds.
    pub interval_ms: i64,
    /// The polls give the map on which each player was last saved.
    pub is_last_map: bool,
    /// The fingerprint of the key that the players were hashed under.
    pub key_fingerprint: u64,
    /// No key was given, not even an empty one.
    pub lacks_key: bool,
    pub key_file: &'a KeyFile,
    /// `None` leaves each server's as it was, or at its default.
    pub longest_silence_ms: Option<i64>,
    /// Drops each server's stored rows from a file's first row for it to its last.
    pub replace: bool,
}

/// What an import did.
#[derive(Clone, Debug, Default)]
pub struct Imported {
    /// Rows that the store did not hold.
    pub new_rows: u64,
    /// Rows skipped because it did.
    pub known_rows: u64,
    /// Stored rows that were dropped.
    pub replaced_rows: u64,
    /// Stored rows were counted again, under a setting that has changed.
    pub has_new_limit: bool,
    pub remarks: Remarks,
}

/// Rows that have been read and are not yet in a store. Bad input is found before this is
/// committed, so it leaves the store as it was.
pub struct Staged {
    sorter: Sorter,
    rows: u64,
    server_indexes: HashMap<Box<str>, u32>,
    /// Each server's name, and its share of each file.
    servers: Vec<(Box<str>, BTreeMap<u32, NewFile>)>,
}

impl Default for Staged {
    fn default() -> Self {
        Self {
            sorter: Sorter::new(ROWS_IN_MEMORY),
            rows: 0,
            server_indexes: HashMap::default(),
            servers: Vec::new(),
        }
    }
}

/// Why a transaction is undone.
enum Undo {
    NothingNew(Imported),
    Failed(Error),
}

impl From<StoreError> for Undo {
    fn from(error: StoreError) -> Self {
        Self::Failed(error.into())
    }
}

impl Staged {
    /// Adds a row of the file with the given number. Files come one after another.
    pub fn push(&mut self, file: u32, server: &str, row: Row) -> io::Result<()> {
        let index = self.server_indexes.get(server).copied().unwrap_or_else(|| {
            self.servers.push((server.into(), BTreeMap::new()));
            *self.server_indexes.entry(server.into()).or_insert(self.servers.len() as u32 - 1)
        });
        let files = &mut self.servers[index as usize].1;
        files.entry(file).or_insert_with(|| NewFile::at(row.time)).outline.add(&row);
        self.rows += 1;
        self.sorter.push(StagedRow { server: index, file, row })
    }

    /// Whether no row was added.
    pub fn is_empty(&self) -> bool {
        self.rows == 0
    }

    /// Stores the rows, whole or not at all. `maps` is the table that they point into.
    pub fn commit(
        self,
        maps: MapTable,
        store: &mut Store,
        options: ImportOptions<'_>,
        progress: &dyn Progress,
    ) -> Result<Imported, Error> {
        let outcome = store.write(options.world, |world| {
            let done = self.store_in(maps, world, options, progress).map_err(Undo::Failed)?;
            if done.new_rows == 0 && !done.has_new_limit {
                Err(Undo::NothingNew(done))
            } else {
                Ok(done)
            }
        });
        match outcome {
            Ok(done) | Err(Undo::NothingNew(done)) => Ok(done),
            Err(Undo::Failed(error)) => Err(error),
        }
    }

    fn store_in(
        self,
        maps: MapTable,
        world: &mut World<'_>,
        options: ImportOptions<'_>,
        progress: &dyn Progress,
    ) -> Result<Imported, Error> {
        let mut notes = Vec::new();
        let key = options.world_key(world, &mut notes)?;
        let origin = match options.kind {
            HistoryKind::Events => Origin::Events,
            HistoryKind::Presence => Origin::Presence,
            HistoryKind::Stays => Origin::Stays,
            HistoryKind::Counts => Origin::Counts,
        };
        let rows = self.sorter.finish().map_err(Error::Scratch)?;
        progress.begin("storing", self.rows);
        let (mut done, remarks) = revise(world, maps, progress, |workspace, sources| {
            // Moved in here, so that it is freed before the counting begins.
            let mut rows = rows;
            let mut done = Imported::default();
            for (server_index, (server, files)) in (0..).zip(self.servers) {
                let source = source_in(sources, &server, origin);
                let held = &mut source.record.limits.longest_silence_ms;
                if let Some(asked) = options.longest_silence_ms.filter(|asked| asked != held) {
                    *held = asked;
                    source.stale.extend(source.days.keys());
                    done.has_new_limit = true;
                }
                RowMerge {
                    workspace,
                    source,
                    options: &options,
                    key,
                    server_index,
                    rows: &mut rows,
                    files,
                    done: &mut done,
                }
                .run()?;
            }
            Ok(done)
        })?;
        if options.replace {
            world.forget_unnamed_maps()?;
        }
        notes.extend(remarks.notes);
        done.remarks = Remarks { notes, ..remarks };
        Ok(done)
    }
}

impl ImportOptions<'_> {
    fn world_key(
        &self,
        world: &mut World<'_>,
        notes: &mut Vec<String>,
    ) -> Result<PlayerKey, Error> {
        let held = world.player_key()?.map(|key| key.fingerprint);
        let has_players = self.kind != HistoryKind::Counts;
        if has_players && self.lacks_key && held.is_some_and(|held| held != self.key_fingerprint) {
            return Err(Error::NoPlayerKey(self.world.to_owned()));
        }
        let fingerprint = held.filter(|_| !has_players).unwrap_or(self.key_fingerprint);
        self.key_file.claim(world, fingerprint, notes)
    }
}
