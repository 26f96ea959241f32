//! Imported rows as the store keeps them.
//!
//! Each day of a source is a few parts. The first holds rows that rebuild the counter's state as
//! the day's first row found it; the others hold the day's rows, in time order, and one instant
//! never spans two of them. A part is zstd-compressed postcard.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};

use foldhash::{HashMap, HashSet};
use maplens_input::instance_hash;
use maplens_pipeline::{Feed, pipeline};
use maplens_store::{ImportSource, ImportedPart, StoreError, World};
use maplens_summary::{Day, MapName, Origin};
use serde::{Deserialize, Serialize};

use super::sort::ROWS_IN_MEMORY;
use crate::count::Polling;
use crate::{MapIndex, MapTable, Row};

/// A few megabytes in memory.
pub(super) const ROWS_PER_PART: usize = 1 << 16;

/// Counting runs ahead of packing only with days of very few rows.
const PARTS_TO_PACK: usize = 4096;

/// The numbers of a day's parts.
#[derive(Clone, Default)]
pub(super) struct StoredDay {
    /// `None` until the day has been counted.
    pub(super) state: Option<i64>,
    pub(super) rows: Vec<i64>,
}

pub(super) type StoredDays = BTreeMap<Day, StoredDay>;

impl StoredDay {
    /// Adds the next of its parts.
    pub(super) fn push(&mut self, number: i64) {
        match self.state {
            None => self.state = Some(number),
            Some(_) => self.rows.push(number),
        }
    }
}

#[derive(Clone, Default)]
pub(super) struct ArchivedRows {
    pub(super) polling: Polling,
    pub(super) rows: Vec<Row>,
}

/// A part whose rows point into its own list of names. From format 2, a byte for
/// [`Polling::is_last_map`] follows it.
#[derive(Serialize, Deserialize)]
struct PackedPart {
    interval_ms: i64,
    names: Vec<MapName>,
    rows: Vec<Row>,
}

impl ArchivedRows {
    pub(super) fn instants(&self) -> impl Iterator<Item = &[Row]> {
        self.rows.chunk_by(|a, b| a.time == b.time)
    }

    /// Its maps, in the order in which they first appear.
    fn names(&self, maps: &MapTable) -> Vec<(MapIndex, MapName)> {
        let mut seen = HashSet::default();
        let distinct = self.rows.iter().filter_map(|row| row.map).filter(|map| seen.insert(*map));
        distinct.map(|map| (map, maps.name(map).clone())).collect()
    }

    fn pack(&self, names: Vec<(MapIndex, MapName)>) -> Vec<u8> {
        let Self { polling: Polling { interval_ms, is_last_map }, mut rows } = self.clone();
        let places = HashMap::from_iter(names.iter().map(|(map, _)| *map).zip(0..));
        for map in rows.iter_mut().filter_map(|row| row.map.as_mut()) {
            *map = MapIndex(places[map]);
        }
        let names = names.into_iter().map(|(_, name)| name).collect();
        let bytes = postcard::to_stdvec(&(PackedPart { interval_ms, names, rows }, is_last_map));
        zstd::bulk::compress(&bytes.expect("rows always serialise"), 1)
            .expect("compressing in memory cannot fail")
    }

    fn unpack(bytes: &[u8], maps: &mut MapTable) -> Option<Self> {
        let bytes = zstd::decode_all(bytes).ok()?;
        let (PackedPart { interval_ms, names, mut rows }, rest) =
            postcard::take_from_bytes(&bytes).ok()?;
        let places: Vec<MapIndex> = names.iter().map(|name| maps.index_of(name)).collect();
        // Format 1 kept instance 0 as an instance.
        let zero = instance_hash("0");
        for row in &mut rows {
            row.instance = row.instance.filter(|instance| *instance != zero);
            if let Some(map) = &mut row.map {
                *map = *places.get(map.0 as usize)?;
            }
        }
        Some(Self { polling: Polling { interval_ms, is_last_map: rest.starts_with(&[1]) }, rows })
    }
}

fn read_stored(
    world: &mut World<'_>,
    source: ImportSource<'_>,
    part: ImportedPart,
    maps: &mut MapTable,
) -> Result<ArchivedRows, StoreError> {
    ArchivedRows::unpack(&world.imported_part(source, part)?, maps).ok_or_else(|| {
        StoreError::Damaged(format!("the rows imported for {} cannot be read", part.day))
    })
}

/// A part, its maps, and where its packed form goes.
type Job = (Arc<ArchivedRows>, Vec<(MapIndex, MapName)>, Sender<Vec<u8>>);

struct Unwritten {
    /// Kept until it is read, which is usually once.
    part: Option<Arc<ArchivedRows>>,
    packed: Receiver<Vec<u8>>,
}

/// The parts of one import. A statement costs far more than a part, so new ones are held back and
/// written together. Meanwhile a second thread packs them, and they can be counted as they are.
pub(super) struct Archive<'a> {
    unwritten: BTreeMap<(Arc<str>, Origin, ImportedPart), Unwritten>,
    unwritten_rows: usize,
    packer: &'a Feed<Job>,
}

impl Archive<'_> {
    /// Gives `work` an archive, which it must [flush](Self::flush) in the end.
    pub(super) fn with<T>(work: impl FnOnce(Archive<'_>) -> T) -> T {
        let produce = |packer: &Feed<Job>| {
            work(Archive { unwritten: BTreeMap::new(), unwritten_rows: 0, packer })
        };
        let (done, ()) = pipeline(PARTS_TO_PACK, produce, |jobs| {
            for (part, names, result) in jobs {
                // Nobody waits for it once the import has failed.
                let _ = result.send(part.pack(names));
            }
        });
        done
    }

    pub(super) fn add(
        &mut self,
        world: &mut World<'_>,
        source: ImportSource<'_>,
        place: ImportedPart,
        mut part: ArchivedRows,
        maps: &MapTable,
    ) -> Result<(), StoreError> {
        part.rows.shrink_to_fit();
        self.unwritten_rows += part.rows.len();
        let names = part.names(maps);
        let part = Arc::new(part);
        let (result, packed) = channel();
        self.packer.send((part.clone(), names, result)).expect("the packer outlives the archive");
        self.unwritten.insert(
            (source.server.into(), source.origin, place),
            Unwritten { part: Some(part), packed },
        );
        if self.unwritten_rows > ROWS_IN_MEMORY { self.flush(world) } else { Ok(()) }
    }

    pub(super) fn flush(&mut self, world: &mut World<'_>) -> Result<(), StoreError> {
        self.unwritten_rows = 0;
        let packed = std::mem::take(&mut self.unwritten).into_iter().map(|(key, unwritten)| {
            (key, unwritten.packed.recv().expect("the packer answers every job"))
        });
        let packed = Vec::from_iter(packed);
        let parts = packed.iter().map(|((server, origin, place), packed)| {
            (ImportSource { server, origin: *origin }, *place, packed.as_slice())
        });
        if packed.is_empty() { Ok(()) } else { world.add_imported_parts(parts) }
    }

    /// Reads a part that will be [read](Self::read) again.
    pub(super) fn peek(
        &mut self,
        world: &mut World<'_>,
        source: ImportSource<'_>,
        place: ImportedPart,
        maps: &mut MapTable,
    ) -> Result<Arc<ArchivedRows>, StoreError> {
        let held = self.unwritten.get(&(source.server.into(), source.origin, place));
        match held.and_then(|unwritten| unwritten.part.clone()) {
            Some(part) => Ok(part),
            None => self.read(world, source, place, maps),
        }
    }

    pub(super) fn read(
        &mut self,
        world: &mut World<'_>,
        source: ImportSource<'_>,
        place: ImportedPart,
        maps: &mut MapTable,
    ) -> Result<Arc<ArchivedRows>, StoreError> {
        let held = self.unwritten.get_mut(&(source.server.into(), source.origin, place));
        match held.map(|unwritten| unwritten.part.take()) {
            Some(Some(part)) => return Ok(part),
            Some(None) => self.flush(world)?,
            None => {}
        }
        read_stored(world, source, place, maps).map(Arc::new)
    }
}
