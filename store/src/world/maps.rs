//! A world's maps: their spelling and lasting traits.

use std::collections::BTreeMap;

use maplens_summary::{CatalogEntry, MapFacts, MapName, Merge, Timestamp};

use crate::schema::MAPS;
use crate::value::{Value, values};
use crate::{Result, World};

const SELECT: &str = "SELECT map_key, map_name, is_template, boss_reported, in_catalog, width, \
    height, mob_count, npc_count, boss_spawns, added_on, retired_on, last_pruned_visit_at \
    FROM maplens.maps WHERE world = ?";

impl World<'_> {
    /// Every map that the world has heard of, under its first spelling.
    pub fn maps(&mut self) -> Result<BTreeMap<MapName, MapFacts>> {
        Ok(self.select(SELECT, &values![self.name], read)?.into_iter().collect())
    }

    /// Each visited map's last visit among the stored days, by its key.
    pub fn last_visits(&mut self) -> Result<Vec<(String, Timestamp)>> {
        let sql = "SELECT map_key, MAX(last_visited_at) FROM maplens.map_days \
                   WHERE world = ? AND last_visited_at IS NOT NULL GROUP BY map_key";
        self.select(sql, &values![self.name], |row| {
            Ok((row[0].get::<&str>()?.to_owned(), row[1].get()?))
        })
    }

    /// Overwrites the given maps' rows, or adds them.
    pub fn put_maps(&mut self, maps: &BTreeMap<MapName, MapFacts>) -> Result<()> {
        if maps.is_empty() {
            return Ok(());
        }
        let world = self.name;
        let keys: Vec<&str> = maps.keys().map(MapName::key).collect();
        self.for_maps("DELETE FROM maplens.maps WHERE world = ?", &values![world], &keys, None)?;
        self.backend.insert(&MAPS, &mut maps.iter().map(|(name, facts)| write(world, name, facts)))
    }

    pub(super) fn add_maps(&mut self, maps: &BTreeMap<MapName, MapFacts>) -> Result<()> {
        let keys: Vec<&str> = maps.keys().map(MapName::key).collect();
        let mut changed = maps.clone();
        let mut on_stored = |row: &[Value<'_>]| {
            let (name, stored) = read(row)?;
            // Taken out and put back, so that the stored spelling stays.
            if let Some(mut facts) = changed.remove(&name) {
                facts.merge(&stored);
                if facts != stored {
                    changed.insert(name, facts);
                }
            }
            Ok(())
        };
        self.for_maps(SELECT, &values![self.name], &keys, Some(&mut on_stored))?;
        self.put_maps(&changed)
    }
}

fn read(row: &[Value<'_>]) -> Result<(MapName, MapFacts)> {
    let entry = CatalogEntry {
        width: row[5].get()?,
        height: row[6].get()?,
        mob_count: row[7].get()?,
        npc_count: row[8].get()?,
        boss_spawns: row[9].get()?,
    };
    let facts = MapFacts {
        is_template: row[2].get()?,
        boss_reported: row[3].get()?,
        catalog: row[4].get::<bool>()?.then_some(entry),
        added_on: row[10].get()?,
        retired_on: row[11].get()?,
        last_pruned_visit: row[12].get()?,
    };
    Ok((MapName::from_stored(row[0].get()?, row[1].get()?), facts))
}

fn write<'a>(world: &'a str, name: &'a MapName, facts: &MapFacts) -> Vec<Value<'a>> {
    let entry = facts.catalog.unwrap_or_default();
    Vec::from(values![
        world,
        name.key(),
        name.spelling(),
        facts.is_template,
        facts.boss_reported,
        facts.catalog.is_some(),
        entry.width,
        entry.height,
        entry.mob_count,
        entry.npc_count,
        entry.boss_spawns,
        facts.added_on,
        facts.retired_on,
        facts.last_pruned_visit,
    ])
}
