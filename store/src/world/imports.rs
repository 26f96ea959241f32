//! The rows that imports were made from, kept so that days can be worked out again when more come.

use maplens_summary::{Day, Origin};

use super::ONE_SOURCE_DAY;
use crate::schema::{BOSS_EVENTS, IMPORTED_ROWS, MAP_DAYS, OBSERVED_SPANS, RUN_MAPS, SERVER_DAYS};
use crate::value::values;
use crate::{Result, StoreError, World};

/// One server's event logs, or its polls.
#[derive(Clone, Copy, Debug)]
pub struct ImportSource<'a> {
    /// The server's name.
    pub server: &'a str,
    /// Which of the two.
    pub origin: Origin,
}

/// Names a piece of a source's day. The store does not look inside.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ImportedPart {
    /// The day.
    pub day: Day,
    /// Its place within the day.
    pub number: i64,
}

impl World<'_> {
    /// A source's parts, in order.
    pub fn imported_parts(&mut self, source: ImportSource<'_>) -> Result<Vec<ImportedPart>> {
        let sql = "SELECT day, part_number FROM maplens.imported_rows \
                   WHERE world = ? AND server = ? AND origin = ?";
        let parameters = values![self.name, source.server, source.origin.as_str()];
        let mut parts = self.select(sql, &parameters, |row| {
            Ok(ImportedPart { day: row[0].get()?, number: row[1].get()? })
        })?;
        parts.sort();
        Ok(parts)
    }

    /// A part's content.
    pub fn imported_part(
        &mut self,
        source: ImportSource<'_>,
        part: ImportedPart,
    ) -> Result<Vec<u8>> {
        let sql = format!(
            "SELECT content FROM maplens.imported_rows WHERE {ONE_SOURCE_DAY} AND part_number = ?"
        );
        let parameters =
            values![self.name, part.day, source.server, source.origin.as_str(), part.number];
        self.select(&sql, &parameters, |row| Ok(row[0].get::<&[u8]>()?.to_vec()))?
            .pop()
            .ok_or_else(|| StoreError::Damaged(format!("rows imported for {} are gone", part.day)))
    }

    /// Adds a part.
    pub fn add_imported_part(
        &mut self,
        source: ImportSource<'_>,
        part: ImportedPart,
        content: &[u8],
    ) -> Result<()> {
        let origin = source.origin.as_str();
        let row = values![self.name, part.day, source.server, origin, part.number, content];
        self.backend.insert(&IMPORTED_ROWS, &mut std::iter::once(row.to_vec()))
    }

    /// Deletes a part, and those before it in its day.
    pub fn delete_imported_parts(
        &mut self,
        source: ImportSource<'_>,
        through: ImportedPart,
    ) -> Result<()> {
        let sql = format!(
            "DELETE FROM maplens.imported_rows WHERE {ONE_SOURCE_DAY} AND part_number <= ?"
        );
        let parameters =
            values![self.name, through.day, source.server, source.origin.as_str(), through.number];
        self.backend.execute(&sql, &parameters)
    }

    /// Deletes all that was worked out from a source for a day and the days after it.
    pub fn delete_summaries(&mut self, source: ImportSource<'_>, from: Day) -> Result<()> {
        for table in [&MAP_DAYS, &SERVER_DAYS, &OBSERVED_SPANS, &RUN_MAPS, &BOSS_EVENTS] {
            let sql = format!(
                "DELETE FROM maplens.{} WHERE world = ? AND day >= ? AND server = ? AND origin = ?",
                table.name
            );
            let parameters = values![self.name, from, source.server, source.origin.as_str()];
            self.backend.execute(&sql, &parameters)?;
        }
        Ok(())
    }

    /// Forgets the maps that only deleted rows had named.
    pub fn forget_unnamed_maps(&mut self) -> Result<()> {
        let sql = "DELETE FROM maplens.maps WHERE world = ? AND in_catalog = ? \
                   AND boss_reported = ? AND last_pruned_visit_at IS NULL \
                   AND map_key NOT IN (SELECT map_key FROM maplens.run_maps WHERE world = ?)";
        self.backend.execute(sql, &values![self.name, false, false, self.name])
    }
}
