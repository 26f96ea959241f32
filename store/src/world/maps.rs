//! A world's maps: their spelling and lasting traits.

use std::collections::{BTreeMap, BTreeSet};

use maplens_summary::{CatalogEntry, MapFacts, MapName, Merge, Parts, Timestamp};

use super::commit::unpublished;
use crate::schema::MAPS;
use crate::value::{Value, values};
use crate::{Result, World};

const ALL_MAPS: &str = "maplens.maps WHERE world = ?";

impl World<'_> {
    /// Every map that the world has heard of, under its first spelling.
    pub fn maps(&mut self) -> Result<BTreeMap<MapName, MapFacts>> {
        let sql = format!("SELECT {} FROM {ALL_MAPS}", MAPS.columns_in(self.version));
        Ok(self.select(&sql, &values![self.name], read)?.into_iter().collect())
    }

    /// Each visited map's last visit among the stored days, by its key.
    pub fn last_visits(&mut self) -> Result<Vec<(String, Timestamp)>> {
        let sql = "SELECT map_key, MAX(last_visited_at) FROM maplens.map_days \
                   WHERE world = ? AND last_visited_at IS NOT NULL GROUP BY map_key";
        let mut visits = self.select(sql, &values![self.name], |row| {
            Ok((row[0].get::<&str>()?.to_owned(), row[1].get()?))
        })?;
        for (source, entries) in self.journal()? {
            let Some(first) = unpublished(&entries).first() else { continue };
            for (key, day) in self.read_entries(&source, first.number, Parts::NONE, &|_| true)?.maps
            {
                visits.extend(day.totals.last_visit.map(|visit| (key.map.key().to_owned(), visit)));
            }
        }
        // Each map's latest visit comes first, and is the one kept.
        visits.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(b.1.cmp(&a.1)));
        visits.dedup_by(|a, b| a.0 == b.0);
        Ok(visits)
    }

    /// Overwrites the given maps' rows, or adds them.
    pub fn put_maps(&mut self, maps: &BTreeMap<MapName, MapFacts>) -> Result<()> {
        let keys: Vec<&str> = maps.keys().map(MapName::key).collect();
        self.for_maps(&format!("DELETE FROM {ALL_MAPS}"), &values![self.name], &keys)?;
        self.insert_maps(maps.iter())
    }

    pub(super) fn add_maps(&mut self, maps: &BTreeMap<MapName, MapFacts>) -> Result<()> {
        let keys: Vec<&str> = maps.keys().map(MapName::key).collect();
        let mut known = BTreeSet::new();
        let mut changed = BTreeMap::new();
        let mut on_stored = |row: &[Value<'_>]| {
            // The stored name is the one kept, so that its spelling stays.
            let (name, stored) = read(row)?;
            if let Some(mut facts) = maps.get(&name).cloned() {
                known.insert(name.clone());
                facts.merge(&stored);
                if facts != stored {
                    changed.insert(name, facts);
                }
            }
            Ok(())
        };
        let columns = MAPS.columns_in(self.version);
        self.read_at_least(&columns, ALL_MAPS, &values![self.name], &keys, &mut on_stored)?;
        self.put_maps(&changed)?;
        self.insert_maps(maps.iter().filter(|(name, _)| !known.contains(*name)))
    }

    fn insert_maps<'m>(
        &mut self,
        maps: impl Iterator<Item = (&'m MapName, &'m MapFacts)>,
    ) -> Result<()> {
        let world = self.name;
        self.backend.insert(&MAPS, &mut maps.map(|(name, facts)| write(world, name, facts)))
    }
}

fn read(row: &[Value<'_>]) -> Result<(MapName, MapFacts)> {
    let entry = CatalogEntry {
        width: row[6].get()?,
        height: row[7].get()?,
        mob_count: row[8].get()?,
        npc_count: row[9].get()?,
        boss_spawns: row[10].get()?,
        nosave: row.get(14).map_or(Ok(None), Value::get)?,
        memory_bytes: row.get(15).map_or(Ok(None), Value::get)?,
        load_us: row.get(16).map_or(Ok(None), Value::get)?,
    };
    let facts = MapFacts {
        is_template: row[3].get()?,
        boss_reported: row[4].get()?,
        catalog: row[5].get::<bool>()?.then_some(entry),
        added_on: row[11].get()?,
        retired_on: row[12].get()?,
        last_pruned_visit: row[13].get()?,
    };
    Ok((MapName::from_stored(row[1].get()?, row[2].get()?), facts))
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
        entry.nosave,
        entry.memory_bytes,
        entry.load_us,
    ])
}
