//! Brings a world's catalog up to date.

use std::collections::BTreeMap;

use maplens_store::{StoreError, World};
use maplens_summary::{CatalogEntry, Day, MapFacts, MapName};

/// What a catalog import did.
#[derive(Clone, Debug, Default)]
pub struct CatalogChanges {
    /// Maps that the catalog did not list before.
    pub added: usize,
    /// Maps whose figures changed.
    pub changed: usize,
    /// Maps that were listed just so already.
    pub unchanged: usize,
    /// Maps that it no longer lists.
    pub retired: Vec<MapName>,
    /// What the operator should check.
    pub warning: Option<String>,
}

/// Makes `listed` the world's catalog. Unless it is the first, what it adds and retires is dated
/// `as_of`. A figure that it leaves out keeps its earlier value, so a plain list of names cannot
/// make a boss forgotten.
pub fn import_catalog(
    world: &mut World<'_>,
    listed: &BTreeMap<MapName, CatalogEntry>,
    as_of: Day,
) -> Result<CatalogChanges, StoreError> {
    let stored = world.maps()?;
    let is_first = stored.values().all(|facts| facts.catalog.is_none());
    let is_listed = |facts: &MapFacts| facts.catalog.is_some() && facts.retired_on.is_none();
    let (mut changes, mut rows) = (CatalogChanges::default(), BTreeMap::new());
    for (name, entry) in listed {
        let (name, before) =
            stored.get_key_value(name).map_or((name, MapFacts::default()), |(n, f)| (n, *f));
        let old = before.catalog.unwrap_or_default();
        let entry = CatalogEntry {
            width: entry.width.or(old.width),
            height: entry.height.or(old.height),
            mob_count: entry.mob_count.or(old.mob_count),
            npc_count: entry.npc_count.or(old.npc_count),
            boss_spawns: entry.boss_spawns.or(old.boss_spawns),
            nosave: entry.nosave.or(old.nosave),
            memory_bytes: entry.memory_bytes.or(old.memory_bytes),
            load_us: entry.load_us.or(old.load_us),
        };
        let mut after = MapFacts { catalog: Some(entry), retired_on: None, ..before };
        if before.catalog.is_none() && !is_first {
            after.added_on = Some(as_of);
        }
        if after == before {
            changes.unchanged += 1;
            continue;
        }
        *if is_listed(&before) { &mut changes.changed } else { &mut changes.added } += 1;
        rows.insert(name.clone(), after);
    }
    for (name, facts) in &stored {
        if is_listed(facts) && !listed.contains_key(name) {
            changes.retired.push(name.clone());
            rows.insert(name.clone(), MapFacts { retired_on: Some(as_of), ..*facts });
        }
    }
    world.put_maps(&rows)?;
    if listed.values().any(|entry| entry.nosave == Some(true))
        && world.server_days()?.iter().any(|(_, day)| day.polls_saved_maps)
    {
        changes.warning = super::unseen_by_last_map(world)?;
    }
    Ok(changes)
}
