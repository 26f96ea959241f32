//! What goes wrong on real servers, played to the real probe.

use std::fs;
use std::time::Duration;

use maplens_probe::Config;
use maplens_spool as spool;
use serde_json::{Value, json};

use crate::sandbox::{Host, Sandbox, assert_figures, assert_says, map, names, time};

const NOON: &str = "2026-03-01T12:00:00Z";

fn collected(sandbox: &Sandbox, question: &str) -> Value {
    sandbox.ok("collect spool");
    sandbox.json(question)
}

fn config(sandbox: &Sandbox, server: &str) -> Config {
    Config::new(sandbox.path("spool"), server)
}

#[test]
fn a_killed_server_keeps_a_stay_up_to_its_last_flush() {
    let sandbox = Sandbox::new();
    let mut host = Host::start(&sandbox, "a", NOON);
    host.flush_every = Duration::from_secs(10);
    host.probe.register("town").enter(1);
    host.pass(Duration::from_secs(39 * 60 + 9));
    host.probe.abandon();
    assert_figures(
        map(&collected(&sandbox, "maps"), "town"),
        json!({"player_minutes": 39.0, "visits": 1}),
    );
}

#[test]
fn a_spool_that_arrives_three_times_is_counted_once() {
    let sandbox = Sandbox::new();
    let host = Host::start(&sandbox, "a", NOON);
    host.probe.register("town").enter(1);
    host.pass_minutes(10);
    host.probe.shutdown();
    let file = spool::list(&sandbox.path("spool")).unwrap().remove(0);
    fs::copy(file.path, sandbox.path("spool/copy.spool")).unwrap();
    sandbox.ok("collect spool");
    assert_says(&sandbox.ok("collect spool").stderr, &["Collected 0 frames", "already known"]);
    assert_figures(
        map(&sandbox.json("maps"), "town"),
        json!({"player_minutes": 10.0, "visits": 1}),
    );
}

#[test]
fn instances_fold_into_their_template_and_maps_past_the_cap_are_counted() {
    let sandbox = Sandbox::new();
    let host = Host::start_with(config(&sandbox, "a").max_maps(4), time(NOON));
    for party in 0..50 {
        let tower = host.probe.register_instance("1@tower");
        tower.enter(party);
        host.pass_minutes(5);
        tower.release();
    }
    (0..10).for_each(|number| drop(host.probe.register(&format!("generated{number}"))));
    host.pass_minutes(5);
    host.probe.shutdown();
    let answer = collected(&sandbox, "maps");
    assert_eq!(names(&answer["maps"]).len(), 5);
    assert_figures(
        map(&answer, "1@tower"),
        json!({"visits": 50, "player_minutes": 250.0, "peak_players": 1}),
    );
    assert_eq!(sandbox.json("status")["servers"][0]["overflow_maps"], 6);
    assert_says(&sandbox.ok("status").stdout, &["6 maps refused"]);
}

#[test]
fn sleep_and_steps_of_the_wall_clock_invent_no_minutes() {
    let sandbox = Sandbox::new();
    let host = Host::start(&sandbox, "a", NOON);
    host.probe.register("town").enter(1);
    host.pass_minutes(10);
    host.clock.set_wall(time("2026-03-01T15:00:00Z"));
    host.probe.flush();
    host.pass_minutes(10);
    // Back over the five minutes from 15:05, which are then lived a second time.
    host.clock.set_wall(time("2026-03-01T15:05:00Z"));
    host.probe.flush();
    host.pass_minutes(15);
    host.probe.shutdown();
    let expected = json!({"player_minutes": 30.0, "observed_minutes": 30.0, "visits": 1});
    assert_figures(map(&collected(&sandbox, "maps"), "town"), expected);
    assert_eq!(sandbox.json("status")["servers"][0]["clock_dropped_minutes"], 5.0);
}

#[test]
fn minutes_ignore_the_tick_rate() {
    let sandbox = Sandbox::new();
    let host = Host::start(&sandbox, "a", NOON);
    let fast = host.probe.register("fast");
    let slow = host.probe.register("slow");
    fast.enter(1);
    slow.enter(2);
    fast.tick_weighted(Duration::from_micros(40), 60 * 300);
    slow.tick_weighted(Duration::from_millis(3), 300);
    host.pass_minutes(5);
    host.probe.shutdown();
    let answer = collected(&sandbox, "maps");
    assert_figures(map(&answer, "slow"), json!({"player_minutes": 5.0, "tick_total_ms": 900.0}));
    assert_figures(map(&answer, "fast"), json!({"player_minutes": 5.0, "tick_total_ms": 720.0}));
}

#[test]
fn a_short_tick_is_measured_as_such() {
    let sandbox = Sandbox::new();
    let host = Host::start(&sandbox, "a", NOON);
    host.probe.register("fast").tick_weighted(Duration::from_micros(40), 60 * 300);
    host.pass_minutes(5);
    host.probe.shutdown();
    let answer = collected(&sandbox, "maps");
    let fast = map(&answer, "fast");
    assert_figures(fast, json!({"tick_max_ms": 0.04}));
    assert!((fast["tick_p50_ms"].as_f64().unwrap() / 0.04 - 1.0).abs() < 0.02, "{fast}");
}

#[test]
fn time_that_only_a_packet_process_saw_is_unobserved_and_its_figures_merge() {
    let sandbox = Sandbox::new();
    let world = Host::start(&sandbox, "world", NOON);
    let gateway = Host::start_with(config(&sandbox, "gateway").owns_presence(false), time(NOON));
    world.probe.register("town").enter(1);
    world.pass_minutes(20);
    world.probe.abandon();
    gateway.probe.register("Town.gat").packets_in(7, 700);
    gateway.probe.register("lobby").packets_out(1, 10);
    gateway.pass_minutes(60);
    gateway.probe.shutdown();

    let answer = collected(&sandbox, "maps");
    assert_eq!(answer["window"]["observed_minutes"], 20.0);
    let town = &answer["maps"][0];
    assert_figures(
        town,
        json!({"observed_minutes": 20.0, "visits": 1, "packets": 7, "bytes": 700}),
    );
    assert_figures(map(&answer, "lobby"), json!({"visits": null, "packets": 1, "mob_kills": null}));
    let unvisited = sandbox.json("never-visited");
    assert_eq!(
        (names(&unvisited["maps"]), names(&unvisited["not_observed"])),
        (vec![], vec!["lobby"])
    );
}

#[test]
fn a_damaged_frame_is_reported_and_its_time_is_unobserved() {
    let sandbox = Sandbox::new();
    let host = Host::start(&sandbox, "a", NOON);
    let town = host.probe.register("town");
    town.enter(1);
    host.pass_minutes(10);
    let file = spool::list(&sandbox.path("spool")).unwrap().remove(0);
    town.leave(1);
    host.pass_minutes(20);
    host.probe.shutdown();
    // The frame with the leave in it.
    let mut bytes = fs::read(&file.path).unwrap();
    bytes[file.len as usize + 40] ^= 1;
    fs::write(&file.path, bytes).unwrap();

    assert_says(&sandbox.ok("collect spool").stderr, &["warning", "damage", "unobserved"]);
    let expected = json!({"player_minutes": 10.0, "observed_minutes": 25.0});
    assert_figures(map(&sandbox.json("maps"), "town"), expected);
}

#[test]
fn a_probe_agrees_with_a_log_on_who_a_player_is_once_both_have_the_key() {
    let sandbox = Sandbox::new();
    let host = Host::start_with(config(&sandbox, "a").player_key("secret"), time(NOON));
    host.probe.register("town").enter(150_001);
    host.pass_minutes(5);
    host.probe.shutdown();
    sandbox.ok("collect spool");
    sandbox.write_events("log.csv", "2026-03-02T10:00:00Z,b,enter,town,150001");
    assert_says(&sandbox.fails(1, "import events log.csv"), &["--player-key"]);
    sandbox.ok("import events log.csv --player-key secret");
    assert_figures(map(&sandbox.json("maps"), "town"), json!({"visits": 2, "unique_players": 1}));
}

#[test]
fn a_newer_spool_file_is_refused_and_kept_while_the_others_are_collected() {
    let sandbox = Sandbox::new();
    let host = Host::start(&sandbox, "a", NOON);
    host.pass_minutes(5);
    host.probe.shutdown();
    let file = spool::list(&sandbox.path("spool")).unwrap().remove(0);
    let mut bytes = fs::read(&file.path).unwrap();
    bytes[4] = 3;
    let mut checksum = flate2::Crc::new();
    checksum.update(&bytes[..30]);
    bytes[30..34].copy_from_slice(&checksum.sum().to_le_bytes());
    sandbox.write("spool/z.spool", bytes);
    assert_says(&sandbox.fails(1, "collect spool"), &["z.spool", "format 3", "upgrade maplens"]);
    assert_eq!(spool::SpoolFile::at(sandbox.path("spool/z.spool")).unwrap().collected_at(), None);
    assert_eq!(sandbox.json("maps")["window"]["observed_minutes"], 5.0);
}
