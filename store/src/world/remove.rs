//! Takes back days that should not have been stored.

use maplens_summary::{Origin, Window};

use super::SourceDay;
use crate::schema::{BOSS_EVENTS, IMPORTED_ROWS};
use crate::value::values;
use crate::{Result, World};

/// Which of a world's rows to remove. `None` is any.
#[derive(Clone, Debug, Default)]
pub struct Removal {
    pub days: Option<Window>,
    pub server: Option<String>,
    pub origin: Option<Origin>,
}

impl World<'_> {
    /// What a removal would take, in order.
    pub fn days_to_remove(&mut self, removal: &Removal) -> Result<Vec<SourceDay>> {
        let Some(stored) = self.stored_days()? else { return Ok(Vec::new()) };
        let mut days = self.source_days(removal.days.unwrap_or(stored))?;
        days.retain(|source| {
            removal.server.as_deref().is_none_or(|server| *server == *source.server)
                && removal.origin.is_none_or(|origin| origin == source.origin)
        });
        Ok(days)
    }

    /// Deletes some servers' days. The numbers of their frames stay, or the spool would bring
    /// them back.
    pub fn remove_days(&mut self, days: &[SourceDay]) -> Result<()> {
        self.empty_journal()?;
        for source in days {
            self.delete_rows(source)?;
            self.delete_day(source, &[&BOSS_EVENTS, &IMPORTED_ROWS])?;
        }
        self.forget_runs_without_days()
    }

    /// Deletes the names that runs gave their maps, where no day of the run is left.
    pub(super) fn forget_runs_without_days(&mut self) -> Result<()> {
        let sql = "DELETE FROM maplens.run_maps WHERE world = ? AND NOT EXISTS (\
                   SELECT 1 FROM maplens.server_days s WHERE s.world = run_maps.world \
                   AND s.server = run_maps.server AND s.origin = run_maps.origin \
                   AND s.run = run_maps.run)";
        self.backend.execute(sql, &values![self.name])
    }
}
