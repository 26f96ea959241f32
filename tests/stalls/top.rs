//! Stalls and hangs in the live view.

use std::time::SystemTime;

use chrono::Utc;
use maplens_probe::Config;
use serde_json::json;

use super::each;
use super::frames::Server;
use crate::sandbox::{Host, Sandbox, assert_figures, assert_says};

#[test]
fn a_loop_is_hung_from_its_first_report_of_ten_seconds() {
    let sandbox = Sandbox::new();
    let mut server = Server::live(&sandbox);
    server.run(&[]);
    server.hang(1);
    assert_figures(
        &sandbox.json("top spool")["servers"][0],
        json!({"state": "hung", "players": 50}),
    );
    assert_says(&sandbox.ok("top spool").stdout, &["hung for 10 s", "SELECT SLEEP(?)"]);
}

#[test]
fn a_loop_that_comes_back_is_live_again() {
    let sandbox = Sandbox::new();
    let mut server = Server::live(&sandbox);
    let whole = server.hang(2);
    server.run(&[whole]);
    let expected = json!({"state": "live", "stall_count": 1, "stalled_ms": 20_000.0});
    assert_figures(&sandbox.json("top spool")["servers"][0], expected);
}

#[test]
fn a_servers_stalls_are_listed_from_the_latest() {
    let sandbox = Sandbox::new();
    let mut server = Server::live(&sandbox);
    for ms in [400, 1500, 700] {
        server.run(&[server.slow_query(ms)]);
    }
    let listed = &sandbox.json("top spool")["servers"][0];
    assert_eq!(each(&listed["stalls"], "duration_ms"), json!([700.0, 1500.0, 400.0]));
    assert_figures(listed, json!({"overruns": 3, "tick_max_ms": 1500.0}));
}

#[test]
fn the_table_of_servers_has_the_worst_round() {
    let sandbox = Sandbox::new();
    let mut server = Server::live(&sandbox);
    server.run(&[server.slow_query(1500)]);
    let printed = sandbox.ok("top spool").stdout;
    let line = |start| printed.lines().find(|line| line.starts_with(start)).unwrap();
    assert_says(line("Server "), &["Worst", "Overruns", "Stalls"]);
    assert_says(line("map-1  "), &["1.5 s"]);
}

#[test]
fn a_server_that_crashed_hours_ago_is_still_silent_beside_a_live_one() {
    let sandbox = Sandbox::new();
    Server::starting_at(&sandbox, Utc::now().timestamp_millis() - 5 * 3_600_000).run(&[]);
    let config = Config::new(sandbox.path("spool"), "map-2");
    let other = Host::start_with(config, SystemTime::now());
    other.pass_minutes(10);
    let view = sandbox.json("top spool");
    assert_eq!(each(&view["servers"], "state"), json!(["silent", "live"]));
}
