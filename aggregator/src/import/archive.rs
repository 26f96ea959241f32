//! Imported rows as the store keeps them.
//!
//! Each day of a source is a few parts. The first holds rows that rebuild the counter's state as
//! the day's first row found it; the others hold the day's rows, in time order. A part is
//! zstd-compressed postcard.

use std::collections::VecDeque;

use foldhash::HashMap;
use maplens_store::{ImportSource, ImportedPart, StoreError, World};
use maplens_summary::{MapName, Timestamp};
use serde::{Deserialize, Serialize};

use crate::{MapIndex, MapTable, Row};

/// A few megabytes in memory.
pub(super) const ROWS_PER_PART: usize = 1 << 16;

/// Rows, and the poll interval that they were imported with: 0 for an event log.
pub(super) struct Part {
    pub(super) interval_ms: i64,
    pub(super) rows: Vec<Row>,
}

/// A part whose rows point into its own list of names.
#[derive(Serialize, Deserialize)]
struct Packed {
    interval_ms: i64,
    names: Vec<MapName>,
    rows: Vec<Row>,
}

impl Part {
    pub(super) fn pack(self, maps: &MapTable) -> Vec<u8> {
        let Self { interval_ms, mut rows } = self;
        let (mut names, mut places) = (Vec::new(), HashMap::default());
        for map in rows.iter_mut().filter_map(|row| row.map.as_mut()) {
            *map = *places.entry(*map).or_insert_with(|| {
                names.push(maps.name(*map).clone());
                MapIndex(names.len() as u32 - 1)
            });
        }
        let bytes = postcard::to_stdvec(&Packed { interval_ms, names, rows });
        zstd::bulk::compress(&bytes.expect("rows always serialise"), 1)
            .expect("compressing in memory cannot fail")
    }

    fn unpack(bytes: &[u8], maps: &mut MapTable) -> Option<Self> {
        let Packed { interval_ms, names, mut rows } =
            postcard::from_bytes(&zstd::decode_all(bytes).ok()?).ok()?;
        let places: Vec<MapIndex> = names.iter().map(|name| maps.index_of(name)).collect();
        for map in rows.iter_mut().filter_map(|row| row.map.as_mut()) {
            *map = *places.get(map.0 as usize)?;
        }
        Some(Self { interval_ms, rows })
    }

    pub(super) fn read(
        world: &mut World<'_>,
        source: ImportSource<'_>,
        part: ImportedPart,
        maps: &mut MapTable,
    ) -> Result<Self, StoreError> {
        Self::unpack(&world.imported_part(source, part)?, maps).ok_or_else(|| {
            StoreError::Damaged(format!("the rows imported for {} cannot be read", part.day))
        })
    }
}

/// Reads a stored day's rows, a part at a time.
#[derive(Default)]
pub(super) struct StoredRows {
    pub(super) interval_ms: Option<i64>,
    parts: VecDeque<ImportedPart>,
    rows: VecDeque<Row>,
}

impl StoredRows {
    pub(super) fn new(parts: &[ImportedPart]) -> Self {
        Self { parts: parts.iter().copied().collect(), ..Self::default() }
    }

    /// The time of the next row.
    pub(super) fn peek(
        &mut self,
        world: &mut World<'_>,
        source: ImportSource<'_>,
        maps: &mut MapTable,
    ) -> Result<Option<Timestamp>, StoreError> {
        if self.rows.is_empty()
            && let Some(part) = self.parts.pop_front()
        {
            let part = Part::read(world, source, part, maps)?;
            (self.interval_ms, self.rows) = (Some(part.interval_ms), part.rows.into());
        }
        Ok(self.rows.front().map(|row| row.time))
    }

    /// The rows of an instant. One instant never spans two parts.
    pub(super) fn take(&mut self, time: Timestamp) -> Vec<Row> {
        self.rows.drain(..self.rows.partition_point(|row| row.time <= time)).collect()
    }

    pub(super) fn is_finished(&self) -> bool {
        self.rows.is_empty() && self.parts.is_empty()
    }
}
