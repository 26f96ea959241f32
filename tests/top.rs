//! The live view, through `top --once`.

use std::fs;
use std::time::{Duration, SystemTime};

use maplens_aggregator::live::LiveView;
use maplens_probe::Config;
use maplens_spool as spool;
use maplens_summary::Timestamp;
use serde_json::{Value, json};

use crate::sandbox::{Host, Sandbox, assert_says, map, names, time};

const NOON: &str = "2026-03-02T12:00:00Z";

#[track_caller]
fn assert_near(figure: &Value, expected: f64) {
    // The probe's buckets are 3% wide.
    let found = figure.as_f64().unwrap();
    assert!((found / expected - 1.0).abs() < 0.02, "{found} is not {expected}");
}

/// Ten minutes of 100 ms rounds: the town takes 2 ms and then 6 ms of each, the field 20 ms.
fn ten_minutes(sandbox: &Sandbox) -> Host {
    let host = Host::start(sandbox, "map-1", NOON);
    let town = host.probe.register("town");
    let field = host.probe.register("field");
    host.probe.ignore("gm");
    field.enter("gm");
    (1..=5).for_each(|player| town.enter(player));
    for town_ms in [2, 6] {
        town.tick_weighted(Duration::from_millis(town_ms), 3000);
        field.tick_weighted(Duration::from_millis(20), 3000);
        host.probe.server_tick_weighted(Duration::from_millis(30), 3000);
        host.pass_minutes(1);
        field.enter(1);
        town.leave(2);
        host.pass_minutes(4);
        host.probe.flush();
    }
    host
}

#[test]
fn top_shows_its_figures_without_a_store() {
    let sandbox = Sandbox::new();
    let _host = ten_minutes(&sandbox);
    let view = sandbox.json("top spool --once");
    let town = map(&view, "town");
    let server = &view["servers"][0];
    assert_eq!(names(&view["maps"]), ["town", "field"]);
    assert_eq!((&town["players"], &town["peak_players"]), (&json!(3), &json!(5)));
    assert_eq!((&town["load"], &town["load_now"]), (&json!(0.04), &json!(0.06)));
    assert_near(&town["tick_p99_ms"], 6.0);
    assert_eq!((&server["players"], &server["load"]), (&json!(4), &json!(0.24)));
    assert_near(&server["tick_p99_ms"], 30.0);
    assert!(!sandbox.path("maplens.duckdb").exists());

    sandbox.write("maplens.toml", "tick_budget = \"50ms\"");
    let recent = sandbox.json("top spool --window 5m");
    let town = map(&recent, "town");
    assert_eq!((&town["peak_players"], &town["load"]), (&json!(3), &json!(0.12)));
}

#[test]
fn flags_choose_the_rows() {
    let sandbox = Sandbox::new();
    let _host = ten_minutes(&sandbox);
    assert_eq!(names(&sandbox.json("top spool --sort load")["maps"]), ["field", "town"]);
    assert_eq!(names(&sandbox.json("top spool --map OW")["maps"]), ["town"]);
    assert_eq!(names(&sandbox.json("top spool --map f*d")["maps"]), ["field"]);
    assert_eq!(names(&sandbox.json("top spool --top 1")["maps"]), ["town"]);
    assert_says(&sandbox.ok("top spool").stdout, &["map-1", "silent", "24%", "6 ms", "none"]);
}

#[test]
fn top_is_the_same_after_a_collection() {
    let sandbox = Sandbox::new();
    let _host = ten_minutes(&sandbox);
    let before = sandbox.json("top spool");
    sandbox.ok("collect spool");
    assert_eq!(sandbox.json("top spool")["maps"], before["maps"]);
}

#[test]
fn each_server_stands_as_its_latest_run_does() {
    let sandbox = Sandbox::new();
    let an_hour_ago = SystemTime::now() - Duration::from_hours(1);
    let config = |server| Config::new(sandbox.path("spool"), server);
    for (config, starts, lasts, player) in [
        (config("a"), 0, 10, "old"),
        (config("a"), 20, 40, "new"),
        (config("gateway").owns_presence(false), 50, 5, "any"),
    ] {
        let host = Host::start_with(config, an_hour_ago + Duration::from_mins(starts));
        host.probe.register(player).enter(player);
        host.pass_minutes(lasts);
        if player != "any" {
            host.probe.abandon();
        }
    }
    let view = sandbox.json("top spool");
    let standing = |server: &Value| json!([server["server"], server["state"], server["players"]]);
    let servers: Value = view["servers"].as_array().unwrap().iter().map(standing).collect();
    assert_eq!(servers, json!([["a", "live", 1], ["gateway", "stopped", null]]));
    assert_eq!(names(&view["maps"]), ["new"]);
    assert_eq!(map(&view, "new")["load"], Value::Null);
}

#[test]
fn drops_are_shown() {
    let sandbox = Sandbox::new();
    let config = Config::new(sandbox.path("spool"), "map-1").queue_capacity(4);
    let host = Host::start_with(config, time(NOON));
    let town = host.probe.register("town");
    (0..10).for_each(|player| town.enter(player));
    host.pass_minutes(10);
    assert_eq!(sandbox.json("top spool")["servers"][0]["drops"]["events"], 6);
    assert_says(&sandbox.ok("top spool --once").stdout, &["6 events"]);
}

#[test]
fn names_cannot_steer_the_terminal() {
    let sandbox = Sandbox::new();
    let host = Host::start(&sandbox, "map-1", NOON);
    let evil = host.probe.register("a\x1b[2Jb");
    evil.enter(1);
    host.pass_minutes(1);
    evil.tick(Duration::from_secs(1));
    host.probe.server_tick(Duration::from_secs(1));
    host.pass_minutes(10);
    let table = sandbox.ok("top spool --once").stdout;
    assert_says(&table, &["the map a\\u{1b}[2Jb"]);
    assert!(!table.contains('\x1b'));
}

#[test]
fn a_file_read_as_it_grows_gives_the_same_view_as_one_read_whole() {
    let sandbox = Sandbox::new();
    drop(ten_minutes(&sandbox));
    let file = spool::list(&sandbox.path("spool")).unwrap().remove(0).path;
    let bytes = fs::read(&file).unwrap();
    let view_after = |step: usize| {
        let mut live = LiveView::new(&[sandbox.path("spool")], 900_000);
        for end in (0..bytes.len()).step_by(step).chain([bytes.len()]) {
            fs::write(&file, &bytes[..end]).unwrap();
            live.refresh().unwrap();
        }
        live.servers(Timestamp(0), maplens_reports::Settings::default().budget())
    };
    let whole = view_after(bytes.len());
    assert_eq!(whole[0].figures.load, Some(0.24));
    assert_eq!(view_after(7), whole);
}

#[test]
fn a_missing_or_empty_spool_is_named() {
    let sandbox = Sandbox::new();
    assert_says(&sandbox.fails(1, "top nowhere --once"), &["cannot read the spool nowhere"]);
    assert_says(&sandbox.fails(1, "top . --once"), &["no recent report"]);
    assert_says(&sandbox.fails(2, "top . --window 2h"), &["1s to 1h"]);
}
