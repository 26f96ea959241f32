//! A boss stays dead whatever its server's owner changes.

use std::time::{Duration, SystemTime};

use maplens_keeper::Residency::Loaded;

use crate::rig::{POLICY, Rig, Server};

const HOUR: Duration = Duration::from_hours(1);

fn after_a_kill_on(server: Server) -> (Rig, SystemTime) {
    let rig = Rig::on(server, POLICY, |config| config);
    let deadline = rig.keeper.boss_killed(&rig.map("lair", 1, Loaded), 7, rig.clock.wall() + HOUR);
    (rig, deadline)
}

#[test]
fn a_deadline_survives_each_change_of_settings() {
    let first = Server { world: None, ..Server::default() };
    let changes = [
        Server { world: Some("midgard"), ..first.clone() },
        Server { name: "s2", ..first.clone() },
        Server { name: "s2", world: Some("midgard"), ..first.clone() },
        Server { spool: "other", world: Some("midgard"), ..first.clone() },
        Server { state: "moved", former_state: Some("state"), ..first.clone() },
        Server { state: "moved", former_state: Some("state"), ..Server::default() },
    ];
    for (case, changed) in changes.into_iter().enumerate() {
        let (mut rig, deadline) = after_a_kill_on(first.clone());
        // It is still there at the next start, when nothing points back.
        for server in [changed.clone(), Server { former_state: None, ..changed }] {
            rig = rig.restart_as(server, drop);
            assert_eq!(rig.keeper.boss_deadline(7, HOUR), Some(deadline), "case {case}");
        }
    }
}

#[test]
fn a_journal_of_the_released_format_is_found_when_its_world_gets_a_name() {
    // Spawn 7 of the unnamed world is dead for an hour from the rig's start.
    let journal = b"maplens bosses 1\n\xfe\xb1\xa6\xeb\x00\x01\x07\x80\xfa\x99\x89\xe3\x68";
    let rig = Rig::new(POLICY).restart(|folder| {
        let state = folder.join("state");
        std::fs::remove_dir_all(&state).unwrap();
        std::fs::create_dir(&state).unwrap();
        for (ending, bytes) in [("a", &journal[..]), ("b", journal), ("lock", b"")] {
            std::fs::write(state.join(format!("bosses-1e924b9d737700d7.{ending}")), bytes).unwrap();
        }
    });
    assert_eq!(rig.keeper.boss_deadline(7, HOUR), Some(rig.clock.wall() + HOUR));
}

#[test]
fn a_kill_in_another_world_survives_the_change_back() {
    let midgard = Server { world: Some("midgard"), ..Server::default() };
    let rig = Rig::new(POLICY).restart_as(midgard, drop);
    let deadline = rig.keeper.boss_killed(&rig.map("lair", 1, Loaded), 7, rig.clock.wall() + HOUR);
    assert_eq!(rig.restart(drop).keeper.boss_deadline(7, HOUR), Some(deadline));
}

#[test]
fn another_worlds_server_shares_the_folder_but_not_the_deadlines() {
    let (rig, _) = after_a_kill_on(Server::default());
    rig.keeper.sync_bosses().unwrap();
    let beside = Server { name: "s2", world: Some("midgard"), ..Server::default() };
    let (keeper, _probe) = beside.start(rig.folder.path(), &rig.clock, |config| config);
    assert_eq!(keeper.boss_deadline(7, HOUR), None);

    let apart = Server { name: "s3", spool: "other", world: Some("utgard"), ..Server::default() };
    assert_eq!(rig.restart_as(apart, drop).keeper.boss_deadline(7, HOUR), None);
}

#[cfg(unix)]
#[test]
fn the_state_is_closed_to_others() {
    use std::fs::{self, Permissions};
    use std::os::unix::fs::PermissionsExt;

    let (rig, _) = after_a_kill_on(Server::default());
    let state = rig.folder.path().join("state");
    let files = || fs::read_dir(&state).unwrap().map(|entry| entry.unwrap().path());
    let is_open =
        |path: &std::path::PathBuf| path.metadata().unwrap().permissions().mode() & 7 != 0;
    let _rig = rig.restart(|_| {
        assert!(!is_open(&state) && files().count() > 3 && !files().any(|file| is_open(&file)));
        files().for_each(|file| fs::set_permissions(file, Permissions::from_mode(0o644)).unwrap());
    });
    assert!(!files().any(|file| is_open(&file)));
}
