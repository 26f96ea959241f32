//! Stores histories and catalogs.
//!
//! A history's summaries are a function of the set of rows ever imported: the store keeps those
//! rows, and an import works the days that it touches out again from all of them. That is what
//! makes repeats, overlaps, halves and any order come out the same.

mod archive;
mod catalog;
mod counter;
mod merge;
mod recount;
mod sort;
mod summaries;
mod two_servers;
mod union;
mod warnings;

use std::collections::BTreeMap;
use std::io;

pub use catalog::{CatalogChanges, import_catalog};
use foldhash::HashMap;
use maplens_input::HistoryKind;
use maplens_store::{Density, ImportSource, Store, StoreError, World};
use maplens_summary::{Origin, Timestamp};
pub use warnings::unseen_by_last_map;

use self::archive::Archive;
use self::merge::{Incoming, Merge};
use self::recount::Recount;
use self::sort::{Entry, ROWS_IN_MEMORY, Sorter};
use crate::count::{Polling, Tally};
use crate::{Error, MapTable, Progress, Row};

/// An import is sparse if it has this many maps, and no more rows than this for each.
const LEAST_SPARSE_MAPS: u64 = 20_000;
const MOST_SPARSE_ROWS_PER_MAP: u64 = 20;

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
    /// Drops the stored rows of the days that a file covers, for the servers that it names.
    pub replace: bool,
}

/// What an import did.
#[derive(Clone, Debug, Default)]
pub struct Imported {
    /// Rows that the store did not hold.
    pub new_rows: u64,
    /// Rows skipped because it did.
    pub known_rows: u64,
    /// Stored days of a server whose rows were dropped.
    pub replaced_days: u64,
    /// What the operator should check.
    pub warnings: Vec<String>,
}

/// The first and last instant that one file has for one server.
#[derive(Clone, Copy, Debug)]
struct Extent {
    first: Timestamp,
    last: Timestamp,
}

/// Rows that have been read and are not yet in a store. Bad input is found before this is
/// committed, so it leaves the store as it was.
pub struct Staged {
    sorter: Sorter,
    rows: u64,
    server_indexes: HashMap<Box<str>, u32>,
    /// Each server's name, and its extent in each file.
    servers: Vec<(Box<str>, BTreeMap<u32, Extent>)>,
}

impl Default for Staged {
    fn default() -> Self {
        let (server_indexes, servers) = Default::default();
        Self { sorter: Sorter::new(ROWS_IN_MEMORY), rows: 0, server_indexes, servers }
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
        let extents = &mut self.servers[index as usize].1;
        let extent = extents.entry(file).or_insert(Extent { first: row.time, last: row.time });
        (extent.first, extent.last) = (extent.first.min(row.time), extent.last.max(row.time));
        self.rows += 1;
        self.sorter.push(Entry { server: index, file, row })
    }

    /// Whether no row was added.
    pub fn is_empty(&self) -> bool {
        self.rows == 0
    }

    /// How the store is best opened for these rows.
    pub fn density(&self, maps: &MapTable) -> Density {
        let maps = maps.count() as u64;
        let is_sparse = maps >= LEAST_SPARSE_MAPS && self.rows <= maps * MOST_SPARSE_ROWS_PER_MAP;
        if is_sparse { Density::Sparse } else { Density::Usual }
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
            if done.new_rows == 0 { Err(Undo::NothingNew(done)) } else { Ok(done) }
        });
        match outcome {
            Ok(done) | Err(Undo::NothingNew(done)) => Ok(done),
            Err(Undo::Failed(error)) => Err(error),
        }
    }

    fn store_in(
        self,
        mut maps: MapTable,
        world: &mut World<'_>,
        options: ImportOptions<'_>,
        progress: &dyn Progress,
    ) -> Result<Imported, Error> {
        world.claim_player_key(options.key_fingerprint)?;
        let origin = match options.kind {
            HistoryKind::Events => Origin::Events,
            HistoryKind::Presence => Origin::Presence,
            HistoryKind::Stays => Origin::Stays,
            HistoryKind::Counts => Origin::Counts,
        };
        let polling =
            Polling { interval_ms: options.interval_ms, is_last_map: options.is_last_map };
        let (mut rows, mut done) =
            (self.sorter.finish().map_err(Error::Scratch)?, Imported::default());

        progress.begin("storing", self.rows);
        let (mut sources, mut archive) = (Vec::new(), Archive::new());
        for (server_index, (server, extents)) in (0..).zip(&self.servers) {
            let (source, replace) = (ImportSource { server, origin }, options.replace);
            let incoming =
                Incoming { source, server_index, rows: &mut rows, extents, polling, replace };
            let merge = Merge {
                archive: &mut archive,
                world,
                incoming,
                maps: &mut maps,
                done: &mut done,
                progress,
            };
            sources.push((source, merge.run()?));
        }
        drop(rows);

        let mut tally = Tally::new(world.calendar(), maps);
        for (source, merged) in &sources {
            Recount {
                archive: &mut archive,
                world,
                source: *source,
                merged,
                tally: &mut tally,
                done: &mut done,
                progress,
            }
            .run()?;
        }
        archive.flush(world)?;
        if matches!(origin, Origin::Events | Origin::Stays) {
            let days = sources.iter().flat_map(|(_, merged)| merged.changed.clone()).collect();
            if let Some((first, count)) =
                two_servers::overlaps(world, origin, &days, &mut tally.maps)?
            {
                done.warnings.push(warnings::two_servers(&first, count, world.calendar()));
            }
        }
        if options.is_last_map {
            done.warnings.extend(unseen_by_last_map(world)?);
        }
        if options.replace {
            world.forget_unnamed_maps()?;
        }
        Ok(done)
    }
}
