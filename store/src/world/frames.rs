//! Which spool frames a world holds.

use std::collections::BTreeMap;

use maplens_summary::{Merge, RangeSet, Span};

use crate::schema::COLLECTED_FRAMES;
use crate::value::values;
use crate::{Result, StoreError, World};

impl World<'_> {
    /// The sequence numbers that have been collected, by run.
    pub fn collected_frames(&mut self) -> Result<BTreeMap<u64, RangeSet<u64>>> {
        let sql = "SELECT run, first_sequence, end_sequence FROM maplens.collected_frames \
                   WHERE world = ?";
        let mut runs = BTreeMap::<u64, RangeSet<u64>>::new();
        self.backend.query(sql, &values![self.name], &mut |row| {
            let run = row[0].get::<i64>()?.cast_unsigned();
            runs.entry(run).or_default().insert(Span::new(row[1].get()?, row[2].get()?));
            Ok(())
        })?;
        Ok(runs)
    }

    pub(super) fn add_frames(&mut self, frames: &BTreeMap<u64, RangeSet<u64>>) -> Result<()> {
        if frames.is_empty() {
            return Ok(());
        }
        let mut collected = self.collected_frames()?;
        for (run, new) in frames {
            let held = collected.entry(*run).or_default();
            if !held.intersection(new).is_empty() {
                return Err(StoreError::AlreadyCollected);
            }
            held.merge(new);
            let world = self.name;
            let run = run.cast_signed();
            let sql = "DELETE FROM maplens.collected_frames WHERE world = ? AND run = ?";
            self.backend.execute(sql, &values![world, run])?;
            let mut rows =
                held.spans().iter().map(|span| values![world, run, span.start, span.end].to_vec());
            self.backend.insert(&COLLECTED_FRAMES, &mut rows)?;
        }
        Ok(())
    }
}
