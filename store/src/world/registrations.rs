//! Which runs named which maps.

use std::collections::{BTreeMap, BTreeSet};

use maplens_summary::{MapName, Registration, RunKey, Window};

use super::origin;
use crate::schema::RUN_MAPS;
use crate::value::{Value, values};
use crate::{Result, World};

impl World<'_> {
    /// The maps of every run that reported during a window. They are spelled as their keys.
    pub fn registrations(&mut self, window: Window) -> Result<BTreeMap<RunKey, Registration>> {
        let sql = "SELECT r.server, r.origin, r.run, r.map_key, r.day FROM maplens.run_maps r \
                   WHERE r.world = ? AND EXISTS (SELECT 1 FROM maplens.server_days s \
                   WHERE s.world = r.world AND s.server = r.server AND s.origin = r.origin \
                   AND s.run = r.run AND s.day >= ? AND s.day <= ?)";
        // Lists first, since a tree is built far faster from all its entries at once.
        let mut runs = BTreeMap::<RunKey, Vec<_>>::new();
        self.backend.query(sql, &values![self.name, window.from, window.to], &mut |row| {
            let (server, key) = (row[0].get::<&str>()?.into(), row[3].get()?);
            let run = RunKey { server, origin: origin(&row[1])?, run: row[2].get()? };
            runs.entry(run).or_default().push((MapName::from_stored(key, key), row[4].get()?));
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
            let mut stored = BTreeSet::new();
            let mut on_stored = |row: &[Value<'_>]| {
                stored.insert(row[0].get::<&str>()?.to_owned());
                Ok(())
            };
            self.read_at_least("map_key", of_run, &owner, &keys, &mut on_stored)?;
            let new = maps.iter().filter(|(map, _)| !stored.contains(map.key()));
            let mut rows = new.map(|(map, day)| [&owner[..], &values![map.key(), *day]].concat());
            self.backend.insert(&RUN_MAPS, &mut rows)?;
        }
        Ok(())
    }
}
