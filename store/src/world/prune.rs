//! Drops old days, and keeps what outlives them.

use std::collections::BTreeMap;

use maplens_summary::Day;

use crate::schema::{
    IMPORTED_ROWS, MAP_DAYS, MAP_FLOWS, OBSERVED_SPANS, PLAYER_DAYS, SERVER_DAYS, STALL_REPORTS,
};
use crate::value::values;
use crate::{Result, World};

impl World<'_> {
    /// The stored days before a day, in order.
    pub fn days_before(&mut self, day: Day) -> Result<Vec<Day>> {
        let mut days = self.days_in(&SERVER_DAYS)?;
        days.retain(|stored| *stored < day);
        Ok(days)
    }

    /// Deletes the days before `first_kept`.
    ///
    /// Each map's last visit stays, and each boss deadline that reaches into the days kept. So do
    /// the numbers of the collected frames, or an old spool would bring the days back.
    pub fn prune(&mut self, first_kept: Day) -> Result<()> {
        self.empty_journal()?;
        self.keep_last_visits(first_kept)?;
        let for_views = [&OBSERVED_SPANS, &STALL_REPORTS, &PLAYER_DAYS, &MAP_FLOWS];
        for table in [&MAP_DAYS, &SERVER_DAYS, &IMPORTED_ROWS].into_iter().chain(for_views) {
            // Day by day, so that no statement comes near a server's time-out.
            for day in self.days_in(table)?.into_iter().filter(|day| *day < first_kept) {
                let sql = format!("DELETE FROM maplens.{} WHERE world = ? AND day = ?", table.name);
                self.backend.execute(&sql, &values![self.name, day])?;
            }
        }
        self.forget_runs_without_days()?;
        // A kill stays with all that followed it, which shows whether its deadline was met.
        let sql = "DELETE FROM maplens.boss_events WHERE world = ? AND day < ? AND NOT EXISTS (\
                   SELECT 1 FROM maplens.boss_events k WHERE k.world = boss_events.world \
                   AND k.spawn = boss_events.spawn AND k.happened_at <= boss_events.happened_at \
                   AND k.respawn_at > ?)";
        let midnight = self.calendar.span_of(first_kept).start;
        self.backend.execute(sql, &values![self.name, first_kept, midnight])
    }

    fn keep_last_visits(&mut self, first_kept: Day) -> Result<()> {
        let sql = "SELECT map_key, MAX(last_visited_at) FROM maplens.map_days \
                   WHERE world = ? AND day < ? AND last_visited_at IS NOT NULL GROUP BY map_key";
        let visits = self.select(sql, &values![self.name, first_kept], |row| {
            Ok((row[0].get::<&str>()?.to_owned(), row[1].get()?))
        })?;
        let mut maps = self.maps()?;
        let mut changed = BTreeMap::new();
        for (key, visit) in visits {
            if let Some((name, mut facts)) = maps.remove_entry(&*key) {
                facts.last_pruned_visit = facts.last_pruned_visit.max(visit);
                changed.insert(name, facts);
            }
        }
        self.put_maps(&changed)
    }
}
