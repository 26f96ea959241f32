//! The aliases of the settings, as the views see them.

use std::collections::BTreeSet;

use maplens_summary::MapName;

use crate::schema::MAP_ALIASES;
use crate::value::values;
use crate::{Result, World};

impl World<'_> {
    /// Notes which of the world's maps are counted under another's name.
    pub fn put_aliases(&mut self, target_of: impl Fn(&MapName) -> Option<MapName>) -> Result<()> {
        let wanted = self.maps()?.into_keys().filter_map(|map| {
            let target = target_of(&map)?;
            Some([map.key(), target.key(), target.spelling()].map(str::to_owned))
        });
        let wanted = BTreeSet::from_iter(wanted);
        let sql =
            "SELECT map_key, target_key, target_name FROM maplens.map_aliases WHERE world = ?";
        let stored = self.select(sql, &values![self.name], |row| {
            Ok([row[0].get::<&str>()?, row[1].get()?, row[2].get()?].map(str::to_owned))
        })?;
        if wanted == BTreeSet::from_iter(stored) {
            return Ok(());
        }
        let world = self.name;
        self.backend.execute("DELETE FROM maplens.map_aliases WHERE world = ?", &values![world])?;
        let mut rows = wanted.iter().map(|[map, target_key, target_name]| {
            values![world, &**map, &**target_key, &**target_name].to_vec()
        });
        self.backend.insert(&MAP_ALIASES, &mut rows)
    }
}
