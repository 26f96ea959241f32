//! Imported rows as the store keeps them.
//!
//! Each day of a source is a few parts. The first holds rows that rebuild the counter's state as
//! the day's first row found it; the others hold the day's rows, in time order, and one instant
//! never spans two of them. A part is zstd-compressed postcard.

use std::collections::BTreeMap;

use foldhash::HashMap;
use maplens_input::instance_hash;
use maplens_store::{ImportSource, ImportedPart, StoreError, World};
use maplens_summary::{Day, MapName, Origin};
use serde::{Deserialize, Serialize};

use crate::count::Polling;
use crate::{MapIndex, MapTable, Row};

/// A few megabytes in memory.
pub(super) const ROWS_PER_PART: usize = 1 << 16;
const PACKED_BYTES_IN_MEMORY: usize = 16 << 20;

/// The numbers of a day's parts.
#[derive(Clone, Default)]
pub(super) struct StoredDay {
    /// `None` until the day has been counted.
    pub(super) state: Option<i64>,
    pub(super) rows: Vec<i64>,
}

pub(super) type StoredDays = BTreeMap<Day, StoredDay>;

pub(super) fn stored_days(
    world: &mut World<'_>,
    source: ImportSource<'_>,
) -> Result<StoredDays, StoreError> {
    let mut days = StoredDays::new();
    for ImportedPart { day, number } in world.imported_parts(source)? {
        match days.entry(day).or_default() {
            StoredDay { state: state @ None, .. } => *state = Some(number),
            StoredDay { rows, .. } => rows.push(number),
        }
    }
    Ok(days)
}

#[derive(Default)]
pub(super) struct Part {
    pub(super) polling: Polling,
    pub(super) rows: Vec<Row>,
}

/// A part whose rows point into its own list of names. From format 2, a byte for
/// [`Polling::is_last_map`] follows it.
#[derive(Serialize, Deserialize)]
struct Packed {
    interval_ms: i64,
    names: Vec<MapName>,
    rows: Vec<Row>,
}

impl Part {
    pub(super) fn instants(&self) -> impl Iterator<Item = &[Row]> {
        self.rows.chunk_by(|a, b| a.time == b.time)
    }

    pub(super) fn pack(self, maps: &MapTable) -> Vec<u8> {
        let Self { polling: Polling { interval_ms, is_last_map }, mut rows } = self;
        let (mut names, mut places) = (Vec::new(), HashMap::default());
        for map in rows.iter_mut().filter_map(|row| row.map.as_mut()) {
            *map = *places.entry(*map).or_insert_with(|| {
                names.push(maps.name(*map).clone());
                MapIndex(names.len() as u32 - 1)
            });
        }
        let bytes = postcard::to_stdvec(&(Packed { interval_ms, names, rows }, is_last_map));
        zstd::bulk::compress(&bytes.expect("rows always serialise"), 1)
            .expect("compressing in memory cannot fail")
    }

    fn unpack(bytes: &[u8], maps: &mut MapTable) -> Option<Self> {
        let bytes = zstd::decode_all(bytes).ok()?;
        let (Packed { interval_ms, names, mut rows }, rest) =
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

/// The parts of one import. A statement costs far more than a part, so new ones are held back and
/// written together.
#[derive(Default)]
pub(super) struct Archive<'a> {
    unwritten: BTreeMap<(&'a str, Origin, ImportedPart), Vec<u8>>,
    unwritten_bytes: usize,
}

impl<'a> Archive<'a> {
    pub(super) fn add(
        &mut self,
        world: &mut World<'_>,
        source: ImportSource<'a>,
        part: ImportedPart,
        packed: Vec<u8>,
    ) -> Result<(), StoreError> {
        self.unwritten_bytes += packed.len();
        self.unwritten.insert((source.server, source.origin, part), packed);
        if self.unwritten_bytes > PACKED_BYTES_IN_MEMORY { self.flush(world) } else { Ok(()) }
    }

    pub(super) fn flush(&mut self, world: &mut World<'_>) -> Result<(), StoreError> {
        let Self { unwritten, .. } = std::mem::take(self);
        let parts = unwritten.iter().map(|(&(server, origin, part), packed)| {
            (ImportSource { server, origin }, part, packed.as_slice())
        });
        if unwritten.is_empty() { Ok(()) } else { world.add_imported_parts(parts) }
    }

    pub(super) fn read(
        &self,
        world: &mut World<'_>,
        source: ImportSource<'_>,
        part: ImportedPart,
        maps: &mut MapTable,
    ) -> Result<Part, StoreError> {
        let unpacked = match self.unwritten.get(&(source.server, source.origin, part)) {
            Some(packed) => Part::unpack(packed, maps),
            None => Part::unpack(&world.imported_part(source, part)?, maps),
        };
        unpacked.ok_or_else(|| {
            StoreError::Damaged(format!("the rows imported for {} cannot be read", part.day))
        })
    }
}
