//! Which runs named which maps.

use std::collections::BTreeMap;

use maplens_summary::{MapName, Naming, Registration, RunKey, Timestamp, Window};

use super::origin;
use crate::schema::RUN_MAPS;
use crate::value::{Value, values};
use crate::{Result, World};

impl World<'_> {
    /// The maps of every run that reported during a window. They are spelled as their keys.
    pub fn registrations(&mut self, window: Window) -> Result<BTreeMap<RunKey, Registration>> {
        let sql = format!(
            "SELECT {} FROM maplens.run_maps r \
             WHERE r.world = ? AND EXISTS (SELECT 1 FROM maplens.server_days s \
             WHERE s.world = r.world AND s.server = r.server AND s.origin = r.origin \
             AND s.run = r.run AND s.day >= ? AND s.day <= ?)",
            RUN_MAPS.columns_in(self.version)
        );
        // Lists first, since a tree is built far faster from all its entries at once.
        let mut runs = BTreeMap::<RunKey, Vec<_>>::new();
        self.backend.query(&sql, &values![self.name, window.from, window.to], &mut |row| {
            let server = row[1].get::<&str>()?.into();
            let run = RunKey { server, origin: origin(&row[2])?, run: row[3].get()? };
            let key = row[4].get()?;
            runs.entry(run).or_default().push((MapName::from_stored(key, key), naming(&row[5..])?));
            Ok(())
        })?;
        Ok(runs.into_iter().map(|(run, maps)| (run, Registration::from_iter(maps))).collect())
    }

    pub(super) fn add_registrations(
        &mut self,
        runs: &BTreeMap<RunKey, Registration>,
    ) -> Result<()> {
        let of_run = "maplens.run_maps WHERE world = ? AND server = ? AND origin = ? AND run = ?";
        for (run, maps) in runs {
            let owner = values![self.name, &*run.server, run.origin.as_str(), run.run];
            let keys: Vec<&str> = maps.keys().map(MapName::key).collect();
            let mut stored = BTreeMap::new();
            let mut on_stored = |row: &[Value<'_>]| {
                stored.insert(row[0].get::<&str>()?.to_owned(), naming(&row[1..])?);
                Ok(())
            };
            self.read_at_least("map_key, day, added_ms", of_run, &owner, &keys, &mut on_stored)?;
            // Spool files come in any order, so a stored naming may not be the first.
            let earlier = maps
                .iter()
                .filter(|(map, naming)| stored.get(map.key()).is_none_or(|held| *naming < held));
            let outdated = earlier.clone().map(|(map, _)| map.key());
            let outdated = Vec::from_iter(outdated.filter(|key| stored.contains_key(*key)));
            self.for_maps(&format!("DELETE FROM {of_run}"), &owner, &outdated)?;
            let mut rows = earlier.map(|(map, naming)| {
                let added_ms = naming.added_at.map(|time| time.0);
                [&owner[..], &values![map.key(), naming.day, added_ms]].concat()
            });
            self.backend.insert(&RUN_MAPS, &mut rows)?;
        }
        Ok(())
    }
}

/// From the day and, in a store that has that column, the instant.
fn naming(cells: &[Value<'_>]) -> Result<Naming> {
    let added_ms: Option<i64> = cells.get(1).map_or(Ok(None), Value::get)?;
    Ok(Naming { day: cells[0].get()?, added_at: added_ms.map(Timestamp) })
}
