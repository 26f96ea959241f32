use std::fs;
use std::time::{Duration, Instant};

use maplens_keeper::Action::{Evict, Unload};
use maplens_keeper::Residency::Loaded;
use maplens_keeper::{Config, Keeper};
use maplens_probe::Probe;

use crate::rig::{POLICY, Rig, Server};

const SOONER: &str = r#"{"maps": [{"map": "cave", "unload_after_s": 5}]}"#;

#[test]
fn a_new_policy_applies_at_once_and_the_old_file_rolls_back() {
    let rig = Rig::new(POLICY);
    let first = rig.keeper.status().policy_version.unwrap();
    rig.map("cave", 1, Loaded);
    rig.map("marsh", 2, Loaded);
    assert_eq!(rig.after(6), []);
    rig.write_policy(SOONER);
    assert_ne!(rig.keeper.status().policy_version.unwrap(), first);
    assert_eq!(rig.after(0), [(1, Unload)]);
    rig.write_policy(POLICY);
    assert_eq!(rig.keeper.status().policy_version.unwrap(), first);
    assert_eq!(rig.after(4), [(2, Evict)]);
}

#[test]
fn a_bad_file_leaves_the_last_good_one_in_force_across_a_restart() {
    let bad = [
        (Some(&SOONER[..30]), "EOF"),
        (Some(r#"{"maps": [{"map": "cave", "UnloadAfterS": 5}]}"#), "UnloadAfterS"),
        (
            Some(r#"{"world": "midgard", "maps": []}"#),
            "\"midgard\", and this server is in \"asgard",
        ),
        (None, "policy.json"),
    ];
    for (text, cause) in bad {
        let mut rig = Rig::new(POLICY);
        let version = rig.keeper.status().policy_version.unwrap();
        let path = rig.folder.path().join("policy.json");
        text.map_or_else(|| fs::remove_file(&path), |text| fs::write(&path, text)).unwrap();
        rig.keeper.reload_policy();
        for _ in 0..2 {
            let problem = rig.problem();
            assert!(problem.contains(cause) && problem.contains(&version), "{problem}");
            rig.map("cave", 1, Loaded);
            assert_eq!(rig.after(10), [(1, Evict)]);
            rig = rig.restart(drop);
        }
        rig.write_policy(POLICY);
        assert_eq!(rig.problem(), "");
    }
}

#[test]
fn a_server_that_names_no_world_follows_the_file_that_it_has_now() {
    let for_world = |world, seconds| {
        format!(
            r#"{{"world": "{world}", "maps": [{{"map": "cave", "unload_after_s": {seconds}}}]}}"#
        )
    };
    let server = Server { world: None, ..Server::default() };
    let mut rig = Rig::on(server.clone(), &for_world("test", 500), |config| config);
    rig.write_policy(&for_world("live", 5));
    for _ in 0..2 {
        rig.map("cave", 1, Loaded);
        assert_eq!((rig.after(5), rig.problem()), (vec![(1, Unload)], String::new()));
        rig = rig.restart_as(server.clone(), drop);
    }
}

#[test]
fn under_a_real_clock_the_keeper_notices_an_edit_by_itself() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name);
    fs::write(path("policy.json"), r#"{"maps": []}"#).unwrap();
    let probe = Probe::start(maplens_probe::Config::new(path("spool"), "s1")).unwrap();
    let config = Config::new(path("policy.json"), path("state")).active(true);
    let keeper = Keeper::start(&probe, config).unwrap();
    keeper.manage(&probe.register("cave"), 1, Loaded);
    assert!(keeper.next_due().is_none());
    fs::write(path("policy.json"), SOONER.replace('5', "0")).unwrap();
    let started = Instant::now();
    while keeper.next_due().is_none() {
        assert!(started.elapsed() < Duration::from_mins(1));
        std::thread::sleep(Duration::from_millis(20));
    }
}
