use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};
use std::{fs, io};

use maplens_keeper::BossStorage;
use maplens_keeper::Residency::Loaded;

use crate::rig::{POLICY, Rig};

const HOUR: Duration = Duration::from_hours(1);
const LONGEST: Duration = Duration::from_hours(2);

/// A rig whose boss 7 has just been killed for an hour, and that deadline.
fn after_a_kill(rig: Rig) -> (Rig, SystemTime) {
    let deadline = rig.keeper.boss_killed(&rig.map("lair", 1, Loaded), 7, rig.clock.wall() + HOUR);
    (rig, deadline)
}

fn copy(folder: &Path, extension: &str) -> PathBuf {
    let paths = fs::read_dir(folder.join("state")).unwrap().map(|entry| entry.unwrap().path());
    paths.into_iter().find(|path| path.extension() == Some(extension.as_ref())).unwrap()
}

#[test]
fn a_deadline_is_chosen_once_and_outlives_a_restart() {
    let (rig, deadline) = after_a_kill(Rig::new(POLICY));
    assert_eq!(deadline, rig.clock.wall() + HOUR);
    let rig = rig.restart(drop);
    let lair = rig.map("lair", 1, Loaded);
    assert_eq!(rig.keeper.boss_killed(&lair, 7, deadline + HOUR), deadline);
    assert_eq!(rig.keeper.boss_deadline(8, LONGEST), None);
    rig.clock.advance(HOUR - Duration::from_millis(1));
    assert_eq!(rig.keeper.boss_deadline(7, LONGEST), Some(deadline));
    rig.clock.advance(Duration::from_millis(1));
    assert_eq!(rig.keeper.boss_deadline(7, LONGEST), None);
}

#[test]
fn a_boss_that_was_summoned_early_gets_a_new_deadline_but_never_an_earlier_one() {
    let (rig, deadline) = after_a_kill(Rig::new(POLICY));
    let lair = rig.map("lair", 1, Loaded);
    for (asked, stands) in [(deadline - HOUR / 2, deadline), (deadline + HOUR, deadline + HOUR)] {
        rig.keeper.boss_spawned(&lair, 7);
        assert_eq!(rig.keeper.boss_killed(&lair, 7, asked), stands);
    }
}

#[test]
fn damage_to_either_copy_of_the_journal_loses_nothing() {
    let (mut rig, deadline) = after_a_kill(Rig::new(POLICY));
    rig.keeper.sync_bosses().unwrap();
    let whole = fs::read(copy(rig.folder.path(), "a")).unwrap();
    for place in 0..whole.len() {
        let mut flipped = whole.clone();
        flipped[place] ^= 4;
        for (extension, damaged) in [("a", &flipped[..]), ("b", &whole[..place])] {
            rig = rig.restart(|folder| fs::write(copy(&folder, extension), damaged).unwrap());
            assert_eq!(rig.keeper.boss_deadline(7, LONGEST), Some(deadline));
            assert_eq!(rig.keeper.boss_deadline(8, LONGEST), None);
        }
    }
}

#[test]
fn damage_to_both_holds_every_boss_for_its_longest_respawn_time() {
    let (rig, _) = after_a_kill(Rig::new(POLICY));
    let rig = rig.restart(|folder| {
        fs::write(copy(&folder, "a"), "").unwrap();
        fs::remove_file(copy(&folder, "b")).unwrap();
    });
    let held_until = rig.clock.wall() + LONGEST;
    assert!(rig.problem().contains("damaged"));
    rig.clock.advance(HOUR);
    let rig = rig.restart(drop);
    assert_eq!([7, 8].map(|boss| rig.keeper.boss_deadline(boss, LONGEST)), [Some(held_until); 2]);
    rig.clock.advance(HOUR);
    assert_eq!(rig.keeper.boss_deadline(7, LONGEST), None);
}

/// A database that several servers share. `None` while it is down.
#[derive(Clone)]
struct Database(Arc<Mutex<Option<BTreeMap<u64, SystemTime>>>>);

impl BossStorage for Database {
    fn load(&mut self, world: &str) -> io::Result<Vec<(u64, SystemTime)>> {
        assert_eq!(world, "asgard");
        let rows = self.0.lock().unwrap().clone().ok_or(io::Error::other("down"))?;
        Ok(rows.into_iter().collect())
    }

    fn save(&mut self, _: &str, deadlines: &[(u64, SystemTime)]) -> io::Result<()> {
        let mut rows = self.0.lock().unwrap();
        rows.as_mut().ok_or(io::Error::other("down"))?.extend(deadlines.iter().copied());
        Ok(())
    }
}

#[test]
fn a_deadline_moves_with_its_map_through_the_hosts_own_storage() {
    let database = Database(Arc::default());
    let server = || Rig::with(POLICY, |config| config.boss_storage(database.clone()));
    let (west, deadline) = after_a_kill(server());
    let east = server();
    assert!(west.keeper.sync_bosses().is_err());
    assert_eq!(west.keeper.status().unsaved_kills, 1);
    assert_eq!(east.keeper.boss_deadline(7, LONGEST), Some(deadline + HOUR));
    assert!(east.problem().contains("down"));

    *database.0.lock().unwrap() = Some(BTreeMap::new());
    west.keeper.sync_bosses().unwrap();
    east.keeper.sync_bosses().unwrap();
    assert_eq!(west.keeper.status().unsaved_kills, 0);
    assert_eq!(east.keeper.boss_deadline(7, LONGEST), Some(deadline));
}
