//! A game that starts a process for a map when players want it.

use maplens_probe::Config;
use serde_json::json;

use super::{assert_views_agree, import, unvisited, usage};
use crate::sandbox::{Host, Sandbox, assert_figures, time};

/// A process that has some players for ten minutes, and ends five minutes after them.
fn run_process(config: Config, zone: &str, at: &str, players: std::ops::Range<i64>) {
    let host = Host::start_with(config, time(at));
    let map = host.probe.register(zone);
    players.clone().for_each(|player| map.enter(player));
    host.pass_minutes(10);
    players.for_each(|player| map.leave(player));
    host.pass_minutes(5);
    host.probe.shutdown();
}

fn config(sandbox: &Sandbox, zone: &str) -> Config {
    Config::new(sandbox.path("spool"), zone).process_per_map(true)
}

/// From 22:00 to 02:15, the park has three processes and the docks one.
fn night(process_per_map: bool) -> Sandbox {
    let sandbox = Sandbox::new();
    for (zone, at) in [
        ("park", "2025-03-01T22:00:00Z"),
        ("docks", "2025-03-01T23:00:00Z"),
        ("park", "2025-03-02T01:00:00Z"),
        ("park", "2025-03-02T02:00:00Z"),
    ] {
        run_process(config(&sandbox, zone).process_per_map(process_per_map), zone, at, 0..1);
    }
    sandbox.ok("collect spool");
    sandbox
}

#[test]
fn a_map_whose_process_has_ended_is_empty() {
    let sandbox = night(true);
    let park = json!({"observed_minutes": 255.0, "occupied_minutes": 30.0});
    assert_figures(&usage(&sandbox, "park"), park);
    assert_eq!(usage(&sandbox, "docks")["observed_minutes"], 255.0);
    assert_views_agree(&sandbox);
}

#[test]
fn unless_the_host_says_so_that_time_is_unobserved() {
    assert_eq!(usage(&night(false), "park")["observed_minutes"], 45.0);
}

#[test]
fn a_map_that_never_had_a_process_was_never_visited() {
    let sandbox = night(true);
    import(&sandbox, "catalog", "map\npark\ndocks\nsewers");
    assert_eq!(unvisited(&sandbox), ["sewers", ""]);
}

#[test]
fn a_day_without_any_process_is_unobserved() {
    let sandbox = night(true);
    run_process(config(&sandbox, "docks"), "docks", "2025-03-04T00:00:00Z", 0..1);
    sandbox.ok("collect spool");
    assert_eq!(usage(&sandbox, "park")["observed_minutes"], 120.0 + 1440.0 + 15.0);
    assert_views_agree(&sandbox);
}

#[test]
fn a_day_on_which_a_process_lost_events_is_not_filled_in_for_its_map() {
    let sandbox = night(true);
    run_process(
        config(&sandbox, "docks").queue_capacity(16),
        "docks",
        "2025-03-02T01:30:00Z",
        0..500,
    );
    sandbox.ok("collect spool");
    let minutes = usage(&sandbox, "docks")["observed_minutes"].as_f64().unwrap();
    assert!((120.0..135.0).contains(&minutes), "{minutes}");
    assert_eq!(usage(&sandbox, "park")["observed_minutes"], 255.0);
    assert_views_agree(&sandbox);
}

#[test]
fn the_end_of_a_process_is_the_hosts_own_unload() {
    let today = &night(true).json("recommend")["today"];
    assert_eq!((&today["source"], &today["unload_after_s"]), (&json!("recorded"), &json!(300)));
}

#[test]
fn a_process_that_has_ended_is_no_silent_server() {
    let ran = night(true).run("check --to 2025-03-02 --format json");
    assert_eq!(ran.stdout.matches("silent_server").count(), 1, "only the last: {}", ran.stdout);
    assert!(!ran.stdout.contains("docks"));
}

#[test]
fn copies_of_a_map_under_one_name_add_up() {
    let sandbox = Sandbox::new();
    for players in [0..10, 10..15] {
        run_process(config(&sandbox, "park"), "park", "2025-03-01T22:00:00Z", players);
    }
    sandbox.ok("collect spool");
    assert_eq!(usage(&sandbox, "park")["peak_players"], 15);
}
