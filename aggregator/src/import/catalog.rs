//! Brings a world's catalog up to date.

use std::collections::{BTreeMap, BTreeSet};

use chrono::Days;
use maplens_store::{StoreError, World};
use maplens_summary::{CatalogEntry, Day, MapFacts, MapName, Parts, Window};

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
    /// Maps that it lacks, but that stay because they have players.
    pub still_played: Vec<MapName>,
    /// Maps that it lacks, but that stay because they are too many.
    pub spared: Vec<MapName>,
}

/// When a catalog holds, and how far it is believed.
#[derive(Clone, Copy, Debug, Default)]
pub struct CatalogUpdate {
    pub today: Day,
    /// The day on which its changes were made, if that is not today.
    pub as_of: Option<Day>,
    /// It is the whole list, however many maps it lacks.
    pub may_retire_many: bool,
}

/// A catalog that lacks more than one map in this many is more likely a part of the list.
const LISTED_FOR_EACH_RETIRED: usize = 10;
/// A map that had players in the last so many stored days is in use.
const DAYS_IN_USE: u64 = 7;

/// Makes `listed` the world's catalog. Unless it is the first, what it adds and retires is dated.
/// A figure that it leaves out keeps its earlier value, so a plain list of names cannot make a
/// boss forgotten.
pub fn import_catalog(
    world: &mut World<'_>,
    listed: &BTreeMap<MapName, CatalogEntry>,
    update: CatalogUpdate,
) -> Result<CatalogChanges, StoreError> {
    let as_of = update.as_of.unwrap_or(update.today);
    let stored = world.maps()?;
    let is_first = stored.values().all(|facts| facts.catalog.is_none());
    let is_listed = |facts: &MapFacts| facts.catalog.is_some() && facts.retired_on.is_none();
    let mut changes = CatalogChanges::default();
    let mut rows = BTreeMap::new();
    for (name, entry) in listed {
        let (name, before) = stored
            .get_key_value(name)
            .map_or((name, MapFacts::default()), |(name, facts)| (name, *facts));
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
    let was_listed = stored.iter().filter(|(_, facts)| is_listed(facts));
    let lacking =
        Vec::from_iter(was_listed.clone().filter(|(name, _)| !listed.contains_key(*name)));
    let listed_before = was_listed.count();
    let is_many = lacking.len() > (listed_before / LISTED_FOR_EACH_RETIRED).max(1)
        || lacking.len() == listed_before;
    let played = if lacking.is_empty() { BTreeSet::new() } else { played_maps(world, update)? };
    for (name, facts) in lacking {
        if is_many && !update.may_retire_many {
            changes.spared.push(name.clone());
        } else if played.contains(name.key()) {
            changes.still_played.push(name.clone());
        } else {
            changes.retired.push(name.clone());
            rows.insert(name.clone(), MapFacts { retired_on: Some(as_of), ..*facts });
        }
    }
    world.put_maps(&rows)?;
    Ok(changes)
}

/// The keys of the maps that had players after the catalog's day or, without one, lately.
fn played_maps(
    world: &mut World<'_>,
    update: CatalogUpdate,
) -> Result<BTreeSet<String>, StoreError> {
    let mut played = BTreeSet::new();
    let Some(stored) = world.stored_days()? else { return Ok(played) };
    let lately = stored.to.min(update.today) - Days::new(DAYS_IN_USE - 1);
    let window = Window { from: update.as_of.unwrap_or(lately), to: stored.to };
    world.scan(window, Parts::NONE, |day| {
        let with_players = day.maps.iter().filter(|(_, row)| row.totals.had_players());
        played.extend(with_players.map(|(key, _)| key.map.key().to_owned()));
        Ok::<(), StoreError>(())
    })?;
    Ok(played)
}
