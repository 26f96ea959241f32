//! Kills, and backups put back.

use std::fs::{self, File};
use std::process::Stdio;
use std::thread::sleep;
use std::time::{Duration, Instant, SystemTime};

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::recording::RECORDING;
use crate::sandbox::{Sandbox, TestStore, assert_says};

#[test]
fn a_hundred_kills_at_random_moments_change_no_total() {
    let sandbox = Sandbox::new();
    let mut random = ChaCha8Rng::seed_from_u64(9);
    // Longer after a kill that came before the commit, shorter after one that came after it, so
    // that the kills gather round commits on a machine of any speed.
    let mut reach = Duration::from_millis(100);
    let mut after_a_commit = 0;
    for kill in 1..=100 {
        RECORDING.write_up_to(&sandbox, f64::from(kill) / 100.0);
        let log = File::create(sandbox.path("log")).unwrap();
        let mut command = sandbox.command("collect spool --watch");
        let mut collector = command.stdout(Stdio::null()).stderr(log).spawn().unwrap();
        let deadline = Instant::now() + reach.mul_f64(random.random_range(0.2..1.0));
        let logged = || fs::read_to_string(sandbox.path("log")).unwrap();
        let has_committed = || logged().contains("committed");
        while Instant::now() < deadline && !has_committed() {
            sleep(Duration::from_millis(1));
        }
        assert_eq!(collector.try_wait().unwrap(), None, "kill {kill}: it ended: {}", logged());
        collector.kill().unwrap();
        collector.wait().unwrap();
        after_a_commit += u32::from(has_committed());
        reach = reach.mul_f64(if has_committed() { 0.7 } else { 1.1 });
    }
    assert!((3..60).contains(&after_a_commit), "{after_a_commit} kills came after a commit");
    sandbox.ok("collect spool");
    RECORDING.assert_stored(&sandbox);
}

#[test]
fn files_may_arrive_in_any_order_and_in_halves() {
    let sandbox = Sandbox::new();
    for (index, len) in [(4, usize::MAX), (2, 900), (5, usize::MAX), (0, usize::MAX)] {
        RECORDING.write_file(&sandbox, index, len);
        sandbox.ok("collect spool");
    }
    RECORDING.write_up_to(&sandbox, 1.0);
    sandbox.ok("collect spool");
    RECORDING.assert_stored(&sandbox);
}

#[test]
fn a_spool_restored_from_a_backup_is_not_counted_again() {
    let sandbox = Sandbox::new();
    RECORDING.write_up_to(&sandbox, 1.0);
    sandbox.ok("collect spool");
    fs::remove_dir_all(sandbox.path("spool")).unwrap();
    RECORDING.write_up_to(&sandbox, 0.45);
    assert_says(&sandbox.ok("collect spool").stderr, &["Collected 0 frames"]);
    RECORDING.assert_stored(&sandbox);
}

#[test]
fn a_store_restored_from_a_backup_is_filled_again_from_files_marked_as_collected() {
    let mut sandbox = Sandbox::new();
    let folder = tempfile::tempdir().unwrap();
    let backup = TestStore::new(folder.path());
    RECORDING.write_up_to(&sandbox, 0.45);
    sandbox.ok("collect spool");
    assert!(
        sandbox.command("db copy --to").arg(&backup.location).output().unwrap().status.success()
    );
    RECORDING.write_up_to(&sandbox, 1.0);
    sandbox.ok("collect spool");

    sandbox.store = backup;
    // Even files that are due to be deleted are stored first.
    for entry in fs::read_dir(sandbox.path("spool")).unwrap() {
        let file = File::options().write(true).open(entry.unwrap().path()).unwrap();
        file.set_modified(SystemTime::now() - Duration::from_hours(49)).unwrap();
    }
    sandbox.ok("collect spool --key-file maplens-player.key");
    RECORDING.assert_stored(&sandbox);
    assert_eq!(fs::read_dir(sandbox.path("spool")).unwrap().count(), 0);
}
