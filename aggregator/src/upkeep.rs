//! Changes to what is stored already: bringing it under a key, and taking mistakes back.

use chrono_tz::Tz;
use maplens_spool::PlayerKey;
use maplens_store::{Location, Removal, Store, World};
use maplens_summary::Batch;

use crate::import::{recount_after_removal, rehash_rows, remove_player_rows};
use crate::key_file::KeyFile;
use crate::{Error, Progress};

/// Opens a store for writing, and makes it if need be. Worlds that a release without key files
/// wrote are first brought under a key.
pub fn open_for_writing(
    location: &Location,
    timezone: Option<Tz>,
    key_file: &KeyFile,
    notes: &mut Vec<String>,
) -> Result<Store, Error> {
    let mut store = Store::open_or_create(location, timezone)?;
    bring_under_key(&mut store, key_file, notes)?;
    Ok(store)
}

/// Gives a key to each world that has players and none.
pub fn bring_under_key(
    store: &mut Store,
    key_file: &KeyFile,
    notes: &mut Vec<String>,
) -> Result<(), Error> {
    let worlds = store.worlds_without_key_file()?;
    for name in &worlds {
        store.write(name, |world| {
            // Another writer may have had its turn first.
            let Some(old) = world.player_key()?.filter(|old| old.file.is_none()) else {
                return Ok(());
            };
            let key = key_file.give_key(world, old.fingerprint, notes)?;
            rehash_players(world, &key, old.fingerprint, &())?;
            notes
                .push(format!("Hashed the players of world {name:?} again, under the secret key."));
            Ok::<(), Error>(())
        })?;
    }
    if !worlds.is_empty() {
        store.erase_deleted()?;
    }
    Ok(())
}

/// Gives a world a key from a new secret. Its stored players are hashed again under one that is
/// thrown away, so the old secret, lost or leaked, no longer finds them.
pub fn replace_key(
    world: &mut World<'_>,
    key_file: &KeyFile,
    notes: &mut Vec<String>,
    progress: &dyn Progress,
) -> Result<(), Error> {
    let held = world.player_key()?;
    let fingerprint = held.map_or(PlayerKey::default().fingerprint(), |held| held.fingerprint);
    let thrown_away = PlayerKey::from_secret(&rand::random::<u128>().to_string());
    rehash_players(world, &thrown_away, fingerprint, progress)?;
    key_file.add_new_secret(notes)?;
    key_file.give_key(world, fingerprint, notes).map(drop)
}

/// `fingerprint` names the key of the days that do not say what theirs was.
fn rehash_players(
    world: &mut World<'_>,
    key: &PlayerKey,
    fingerprint: u64,
    progress: &dyn Progress,
) -> Result<(), Error> {
    world.edit_collected_days(|day: &mut Batch| {
        let has_sketch = day.map_days.values().any(|map| !map.players.is_exact());
        day.map_days.values_mut().for_each(|map| map.players.rehash(|hash| key.rehash(hash)));
        for server in day.server_days.values_mut().filter(|server| !server.observed.is_empty()) {
            if server.player_keys.is_empty() {
                server.player_keys.insert(fingerprint);
            }
            // A shuffled sketch matches no hashes, as if it had a key of its own.
            server.player_keys.extend(has_sketch.then_some(!fingerprint));
            server.player_keys = server.player_keys.iter().map(|old| key.rehash(*old)).collect();
        }
        true
    })?;
    rehash_rows(world, key, fingerprint, progress)
}

/// Deletes some of a world's days, and counts again what they had a part in.
pub fn remove_days(
    world: &mut World<'_>,
    removal: &Removal,
    progress: &dyn Progress,
) -> Result<(), Error> {
    let days = world.days_to_remove(removal)?;
    world.remove_days(&days)?;
    recount_after_removal(world, &days, progress)?;
    Ok(world.forget_unnamed_maps()?)
}

/// What was found of a player.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PlayerTraces {
    pub imported_rows: u64,
    /// Probes' lists of who was on a map on a day.
    pub map_days: u64,
}

/// Deletes a player's imported rows and hashes. `player_keys` are those that the world's probes
/// and imports have been given.
pub fn forget_player(
    world: &mut World<'_>,
    id: &str,
    player_keys: &[PlayerKey],
    key_file: &KeyFile,
    progress: &dyn Progress,
) -> Result<PlayerTraces, Error> {
    let mut traces = PlayerTraces::default();
    let Some(held) = world.player_key()? else { return Ok(traces) };
    let Some(file) = &held.file else { return Ok(traces) };
    if player_keys.iter().all(|key| key.fingerprint() != held.fingerprint) {
        return Err(Error::NoPlayerKey(world.name().to_owned()));
    }
    let key = key_file.key_of(world.name(), file)?;
    let hashes = Vec::from_iter(player_keys.iter().map(|given| key.rehash(given.hash(id))));
    world.edit_collected_days(|day| {
        let before = traces.map_days;
        for map in day.map_days.values_mut() {
            let found = hashes.iter().filter(|hash| map.players.remove(**hash)).count();
            traces.map_days += u64::from(found > 0);
        }
        traces.map_days > before
    })?;
    traces.imported_rows = remove_player_rows(world, &hashes, progress)?;
    Ok(traces)
}
