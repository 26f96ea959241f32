//! Whatever the disk does, the host goes on, losses are counted, and recording resumes.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use maplens_probe::{Config, Probe};
use maplens_spool::{self as spool, Frame};

use crate::rig::{self, Rig, hash};

fn size_of(spool: &Path) -> u64 {
    spool::list(spool).unwrap().iter().map(|file| file.len).sum()
}

/// The frames that a spool holds, heads and all.
fn kept(spool: &Path) -> Vec<Frame> {
    rig::files(spool).concat()
}

/// How many of a server's frames the spool names as deleted, and does not hold.
fn reported_deleted(spool: &Path, server: &str) -> u64 {
    let kept = kept(spool);
    let named = kept.iter().flat_map(|frame| &frame.deleted_frames);
    let named = named.filter(|deleted| deleted.server == server);
    let mut numbers = BTreeSet::from_iter(named.flat_map(|deleted| deleted.sequences.clone()));
    for frame in kept.iter().filter(|frame| frame.server == server) {
        numbers.remove(&frame.sequence);
    }
    numbers.len() as u64
}

/// Three flushes fail, while the one player is replaced by another. The next must tell all.
fn survives(spool: &Path, fail: impl FnOnce(), mend: impl FnOnce(), cause: &str) {
    let clock = rig::clock();
    let probe = Probe::start(Config::new(spool, "server").virtual_clock(&clock)).unwrap();
    let flush = || {
        clock.advance(Duration::from_secs(10));
        probe.flush();
    };
    let town = probe.register("town");
    town.enter(1);
    fail();
    flush();
    town.reconcile([2]);
    flush();
    flush();
    let error = probe.health().write_error.unwrap();
    assert!(error.contains(cause) && error.contains(spool.to_str().unwrap()), "{error}");
    mend();
    flush();
    assert_eq!((probe.health().write_error, probe.health().dropped_frames), (None, 3));
    let files = rig::files(spool);
    let [file] = &files[..] else { panic!("{files:?}") };
    assert_eq!((file[1].drops.frames, file[1].start_ms), (3, rig::START_MS + 30_000));
    let players = &file[0].roster.as_ref().unwrap().players;
    let present: Vec<_> = players.iter().filter(|entry| entry.left_ms.is_none()).collect();
    assert_eq!((present.len(), present[0].player), (1, hash(2)));
}

#[test]
fn a_folder_that_cannot_be_made_is_survived() {
    let parent = tempfile::tempdir().unwrap();
    let spool = parent.path().join("spool");
    let fail = || fs::write(&spool, "").unwrap();
    let mend = || fs::remove_file(&spool).unwrap();
    survives(&spool, fail, mend, "exists");
}

#[test]
#[ignore = "mounts a file system: .ci/checks/probe-safety.sh runs it in a namespace of its own"]
fn a_full_disk_and_a_read_only_one_are_survived() {
    let disk = tempfile::tempdir().unwrap();
    let mount = |options: &str| {
        let mut mount = Command::new("mount");
        mount.args(["-t", "tmpfs", "-o", options, "tmpfs"]).arg(disk.path());
        assert!(mount.status().unwrap().success());
    };
    mount("size=64k");
    let ballast = disk.path().join("ballast");
    let fill = || drop(fs::write(&ballast, [0; 1 << 17]).unwrap_err());
    survives(&disk.path().join("a"), fill, || fs::remove_file(&ballast).unwrap(), "No space left");
    survives(&disk.path().join("b"), || mount("remount,ro"), || mount("remount,rw"), "Read-only");
    assert!(Command::new("umount").arg(disk.path()).status().unwrap().success());
}

#[test]
fn a_deleted_folder_is_made_again() {
    let rig = Rig::new();
    rig.probe.register("town").enter(1);
    rig.flush_after(10);
    rig.flush_after(10);
    fs::remove_dir_all(&rig.spool).unwrap();
    rig.flush_after(10);
    let frame = &rig.frames()[0];
    assert_eq!((rig.spans(), reported_deleted(&rig.spool, "server")), (vec![(20, 30)], 3));
    assert_eq!(frame.roster.as_ref().unwrap().players[0].player, hash(1));
}

#[test]
fn at_the_cap_collected_files_go_first_and_then_the_oldest_which_are_counted() {
    let rig = Rig::with(|config| config.max_spool_bytes(8192));
    rig.flush_after(600);
    while size_of(&rig.spool) < 7000 {
        rig.flush_after(10);
    }
    let files = spool::list(&rig.spool).unwrap();
    files[2].mark_collected().unwrap();
    while files[2].path.exists() {
        rig.flush_after(10);
    }
    assert!(files[0].path.exists());
    assert_eq!(rig.probe.health().dropped_frames, 0);

    let oldest = rig::files(&rig.spool)[0].len() as u64;
    while files[0].path.exists() {
        rig.flush_after(10);
        assert!(size_of(&rig.spool) <= 8192);
    }
    assert!(files[1].path.exists());
    assert_eq!(reported_deleted(&rig.spool, "server"), oldest);
}

#[test]
fn probes_that_share_a_folder_share_its_cap() {
    const CAP: u64 = 32_768;
    let spool = tempfile::tempdir().unwrap();
    let clock = rig::clock();
    let probes = ["a", "b", "c"].map(|server| {
        let config = Config::new(spool.path(), server).queue_capacity(1);
        Probe::start(config.max_spool_bytes(CAP).virtual_clock(&clock)).unwrap()
    });
    for _ in 0..400 {
        clock.advance(Duration::from_secs(10));
        probes.iter().for_each(Probe::flush);
        assert!(size_of(spool.path()) <= CAP + CAP / 8);
    }
    let frames = rig::frames(spool.path());
    assert_eq!(frames.iter().filter(|frame| frame.end_ms == rig::START_MS + 4_000_000).count(), 3);
}

#[cfg(unix)]
#[test]
fn losses_survive_many_passes_of_the_cap_and_stay_with_the_server_that_had_them() {
    let spool = tempfile::tempdir().unwrap();
    let clock = rig::clock();
    let [early, busy, slow] = ["early", "busy", "slow"].map(|server| {
        let config = Config::new(spool.path(), server).queue_capacity(1);
        Probe::start(config.max_spool_bytes(8192).virtual_clock(&clock)).unwrap()
    });
    early.register(" ");
    early.shutdown();
    // The slow probe's open file is often the oldest in the folder.
    for second in 1..=800 {
        clock.advance(Duration::from_secs(1));
        busy.flush();
        if second % 20 == 0 {
            slow.flush();
        }
    }
    let frames = kept(spool.path());
    let mut lost = 0;
    for (server, probe) in [("early", &early), ("busy", &busy), ("slow", &slow)] {
        let written = probe.health().frames_written;
        let kept = frames.iter().filter(|frame| frame.server == server).count() as u64;
        assert!(kept < written / 2 + 1, "{server} kept {kept}");
        assert_eq!(reported_deleted(spool.path(), server), written - kept, "{server}");
        lost += written - kept;
    }
    let drops = frames.iter().flat_map(|frame| &frame.deleted);
    assert_eq!(Vec::from_iter(drops.map(|lost| (&*lost.server, lost.drops.maps))), [("early", 1)]);
    assert_eq!(busy.health().dropped_frames + slow.health().dropped_frames, lost);
}

#[test]
fn frames_that_were_collected_before_their_file_grew_are_not_lost_with_it() {
    let rig = Rig::with(|config| config.max_spool_bytes(8192));
    (0..3).for_each(|_| rig.flush_after(1));
    let first = spool::list(&rig.spool).unwrap().remove(0);
    first.mark_collected().unwrap();
    let collected = rig.probe.health().frames_written;
    while first.path.exists() {
        rig.flush_after(1);
    }
    let uncollected = rig.probe.health().frames_written - collected;
    assert_eq!(reported_deleted(&rig.spool, "server"), uncollected - kept(&rig.spool).len() as u64);
}

#[cfg(unix)]
#[test]
fn hooks_go_on_while_the_drain_is_stuck_in_the_disk() {
    // At the cap the drain reads this mark, and a pipe makes it wait until somebody writes.
    let spool = tempfile::tempdir().unwrap();
    let mark = spool.path().join("0.collected");
    fs::write(spool.path().join("0.spool"), vec![0; 1 << 20]).unwrap();
    assert!(Command::new("mkfifo").arg(&mark).status().unwrap().success());
    let config = Config::new(spool.path(), "server").max_spool_bytes(1 << 20).queue_capacity(64);
    let probe = Probe::start(config.flush_interval(Duration::from_millis(10))).unwrap();
    let pipe = fs::File::create(&mark).unwrap();

    let town = probe.register("town");
    for player in 0..1000 {
        town.enter(player);
        town.tick(Duration::from_micros(40));
    }
    assert_eq!(probe.health().frames_written, 0);
    fs::remove_file(&mark).unwrap();
    drop(pipe);
    rig::wait_until(|| probe.health().dropped_events > 0);
    town.reconcile([1, 2, 3]);
    probe.shutdown();
    assert_eq!(probe.health().dropped_events, 1000 - 64);
    assert_eq!(probe.players_by_map(), [("town".to_owned(), 3)]);
    assert_eq!(rig::sum(&rig::frames(spool.path()), |totals| totals.ticks), 1000);
}

#[cfg(unix)]
#[test]
fn a_spool_is_open_to_its_group_but_closed_to_others() {
    use std::os::unix::fs::PermissionsExt;

    let rig = Rig::new();
    rig.flush_after(10);
    spool::list(&rig.spool).unwrap()[0].mark_collected().unwrap();
    let mode = |path: &Path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    let usual_folder = rig.spool.with_file_name("usual");
    fs::create_dir(&usual_folder).unwrap();
    let allowed_by_umask = mode(&usual_folder);

    assert_eq!(mode(&rig.spool), allowed_by_umask & 0o770);
    let files = fs::read_dir(&rig.spool).unwrap().map(|entry| mode(&entry.unwrap().path()));
    assert_eq!(Vec::from_iter(files), [allowed_by_umask & 0o660; 2]);
}
