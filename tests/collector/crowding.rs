//! Many collectors, and many processes behind one map.

use std::process::Stdio;

use maplens_probe::Config;

use super::recording::{RECORDING, play, totals, undisturbed};
use crate::sandbox::{Host, Sandbox, assert_says, map, time};

fn collect_at_once(sandbox: &Sandbox, spools: &[&str]) {
    let start = |spool| sandbox.command("collect").arg(spool).stderr(Stdio::piped()).spawn();
    for collector in spools.iter().map(start).collect::<Vec<_>>() {
        let ended = collector.unwrap().wait_with_output().unwrap();
        assert!(ended.status.success(), "{}", String::from_utf8_lossy(&ended.stderr));
    }
}

#[test]
fn four_collectors_make_the_store_and_write_the_same_maps_and_days_at_once() {
    let sandbox = Sandbox::new();
    let spools = ["a", "b", "c", "d"];
    let paths = spools.map(|spool| sandbox.path(spool));
    for (seed, path) in (0..).zip(&paths) {
        // Two to a name, so that they meet in the very same rows.
        play(path, &format!("map-{}", seed / 2), seed);
    }
    collect_at_once(&sandbox, &spools);
    assert_eq!(totals(&sandbox), undisturbed(&paths.each_ref().map(|path| &**path)));
}

#[test]
fn two_collectors_on_one_spool_count_it_once() {
    let sandbox = Sandbox::new();
    for share in [0.3, 0.6, 1.0] {
        RECORDING.write_up_to(&sandbox, share);
        collect_at_once(&sandbox, &["spool", "spool"]);
    }
    RECORDING.assert_stored(&sandbox);
}

#[test]
fn a_map_that_moves_at_noon_and_has_its_packets_counted_elsewhere_is_one_map() {
    let sandbox = Sandbox::new();
    for (server, start, players) in [("east", "11:00", [1, 2]), ("west", "12:00", [2, 3])] {
        let start = time(&format!("2026-06-01T{start}:00Z"));
        let host = Host::start_with(Config::new(sandbox.path(server), server), start);
        let town = host.probe.register("town");
        players.into_iter().for_each(|player: u64| town.enter(player));
        host.pass_minutes(60);
        host.probe.shutdown();
    }
    let config = Config::new(sandbox.path("gate"), "gate").owns_presence(false);
    let gate = Host::start_with(config, time("2026-06-01T10:00:00Z"));
    gate.probe.register("TOWN.gat").packets_in(500, 40_000);
    gate.pass_minutes(240);
    gate.probe.shutdown();

    sandbox.ok("collect east");
    collect_at_once(&sandbox, &["west", "gate"]);

    let answer = sandbox.json("maps");
    let figures = [
        "observed_minutes",
        "player_minutes",
        "visits",
        "unique_players",
        "peak_players",
        "packets",
    ];
    let figures = figures.map(|key| map(&answer, "town")[key].as_f64().unwrap());
    assert_eq!(figures, [120.0, 240.0, 4.0, 3.0, 2.0, 500.0]);
}

#[test]
fn spools_that_are_missing_or_of_another_world_hold_up_no_other() {
    let sandbox = Sandbox::new();
    RECORDING.write_up_to(&sandbox, 0.3);
    sandbox.ok("collect spool");
    RECORDING.write_up_to(&sandbox, 1.0);
    let config = Config::new(sandbox.path("other"), "map-2").world("another");
    let host = Host::start_with(config, time("2026-06-01T10:00:00Z"));
    host.probe.register("town").enter(1);
    host.pass_minutes(5);
    host.probe.shutdown();

    assert_says(
        &sandbox.fails(1, "collect missing other spool --world default"),
        &["missing", "another"],
    );

    RECORDING.assert_stored(&sandbox);
    let refused = maplens_spool::list(&sandbox.path("other")).unwrap();
    assert_eq!(refused[0].collected_at(), None);
}
