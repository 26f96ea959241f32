//! A server is killed again and again while its bosses die.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, SystemTime, UNIX_EPOCH};
use std::{env, thread};

use maplens_keeper::{Config, Keeper};
use maplens_probe::Probe;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

const FOLDER: &str = "MAPLENS_TEST_SERVER_FOLDER";

fn start(folder: &Path) -> (Keeper, Probe) {
    let probe = Probe::start(maplens_probe::Config::new(folder.join("spool"), "s1")).unwrap();
    let config = Config::new(folder.join("policy.json"), folder.join("state"));
    (Keeper::start(&probe, config).unwrap(), probe)
}

/// Prints each kill once the keeper's own thread has saved it.
fn serve(folder: &Path) -> ! {
    let (keeper, probe) = start(folder);
    let lair = probe.register("lair");
    for spawn in (0..20).cycle() {
        keeper.boss_spawned(&lair, spawn);
        let deadline =
            keeper.boss_killed(&lair, spawn, SystemTime::now() + Duration::from_hours(1));
        while keeper.status().unsaved_kills > 0 {
            thread::sleep(Duration::from_micros(100));
        }
        println!("\nsaved {spawn} {}", deadline.duration_since(UNIX_EPOCH).unwrap().as_millis());
    }
    unreachable!()
}

#[test]
fn after_100_kills_of_the_server_no_saved_boss_is_early() {
    if let Some(folder) = env::var_os(FOLDER) {
        serve(folder.as_ref());
    }
    let folder = tempfile::tempdir().unwrap();
    let mut rng = ChaCha8Rng::seed_from_u64(9);
    std::fs::write(folder.path().join("policy.json"), crate::rig::POLICY).unwrap();
    let mut saved = BTreeMap::new();
    for _ in 0..100 {
        let mut server = Command::new(env::current_exe().unwrap());
        server.args(["--nocapture", "after_100_kills_of_the_server"]).env(FOLDER, folder.path());
        let mut server = server.stdout(Stdio::piped()).spawn().unwrap();
        let lines = BufReader::new(server.stdout.take().unwrap()).lines().map(Result::unwrap);
        let mut kills = lines.filter_map(|line| {
            let (spawn, millis) = line.strip_prefix("saved ")?.split_once(' ')?;
            Some((spawn.parse().ok()?, UNIX_EPOCH + Duration::from_millis(millis.parse().ok()?)))
        });
        saved.extend([kills.next().unwrap()]);
        thread::sleep(Duration::from_micros(rng.random_range(0..20_000)));
        server.kill().unwrap();
        server.wait().unwrap();
        saved.extend(kills);

        let (keeper, _probe) = start(folder.path());
        assert_eq!(keeper.status().problem, None);
        for (spawn, deadline) in &saved {
            assert!(keeper.boss_deadline(*spawn, Duration::ZERO) >= Some(*deadline));
        }
    }
}
