//! What a host declares: its abilities, and its own rule for the maps that have no advice.

use std::fs;
use std::time::Duration;

use maplens_keeper::Action::{Evict, Preload, Unload};
use maplens_keeper::Residency::{Loaded, Unloaded};
use maplens_keeper::{Config, Keeper};
use maplens_probe::{Host, Probe};

use crate::rig::{POLICY, Rig, Server};

fn evicting_after(seconds: u64) -> Host {
    Host::new().timeouts(Some(Duration::from_secs(seconds)), None)
}

fn rig_on(host: Host, policy: &str) -> Rig {
    Rig::on(Server { host, ..Server::default() }, policy, |config| config)
}

/// The cave has no advice in any of these. `None` is a missing file.
const WITHOUT_THE_CAVE: [Option<&str>; 5] = [
    Some(r#"{"maps": [{"map": "town", "policy": "AlwaysLoaded"}]}"#),
    Some(r#"{"default": null, "maps": [{"map": "cave", "policy": null, "unload_after_s": null}]}"#),
    Some(r#"{"maps": [{"map": "ca"#),
    Some(""),
    None,
];

fn rig_without_the_cave(host: Host, policy: Option<&str>) -> Rig {
    let server = Server { host, ..Server::default() };
    Rig::on(server.clone(), policy.unwrap_or(""), |config| config).restart_as(server, |folder| {
        if policy.is_none() {
            fs::remove_file(folder.join("policy.json")).unwrap();
        }
    })
}

#[test]
fn a_map_without_advice_follows_the_hosts_own_time_outs() {
    for policy in WITHOUT_THE_CAVE {
        let rig = rig_without_the_cave(evicting_after(40), policy);
        rig.map("cave", 1, Loaded);
        assert_eq!(
            [rig.after(39), rig.after(1), rig.after(9999)],
            [vec![], vec![(1, Evict)], vec![]]
        );
    }
}

#[test]
fn a_host_without_time_outs_is_handed_nothing_for_such_a_map() {
    for policy in WITHOUT_THE_CAVE {
        for state in [Loaded, Unloaded] {
            let rig = rig_without_the_cave(Host::new(), policy);
            rig.map("cave", 1, state);
            assert_eq!(rig.after(1_000_000), []);
        }
    }
}

#[test]
fn an_always_loaded_map_is_loaded_ahead() {
    let rig = rig_on(Host::new(), WITHOUT_THE_CAVE[0].unwrap());
    rig.map("town", 1, Unloaded);
    assert_eq!(rig.after(0), [(1, Preload)]);
}

#[test]
fn a_bad_file_says_that_the_hosts_own_time_outs_hold() {
    let problem = rig_on(evicting_after(40), "").problem();
    assert!(problem.contains("it is empty). The server's own time-outs hold"), "{problem}");
}

#[test]
fn a_change_of_the_hosts_time_outs_is_followed() {
    let rig = rig_on(evicting_after(400), r#"{"maps": []}"#);
    rig.map("cave", 1, Loaded);
    rig.probe.declare_host(Host::new().timeouts(None, Some(Duration::from_secs(7))));
    rig.keeper.reload_policy();
    assert_eq!(rig.after(7), [(1, Unload)]);
}

#[test]
fn a_preset_alone_says_what_the_host_can_do() {
    let rig = rig_on(Host::new().preset("athena-net"), POLICY);
    rig.map("cave", 1, Loaded);
    assert_eq!([rig.after(10), rig.after(1000)], [vec![(1, Evict)], vec![]]);
}

#[test]
fn a_misspelt_preset_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let probe = Probe::start(maplens_probe::Config::new(folder.path(), "s1")).unwrap();
    probe.declare_host(Host::new().preset("athena"));
    let refusal = Keeper::start(&probe, Config::without_policy(folder.path())).err().unwrap();
    assert!(refusal.to_string().contains("no preset \"athena\"; there are hercules"));
}
