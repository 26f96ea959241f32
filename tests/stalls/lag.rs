//! What `lag` says of the stalls in a spool.

use maplens_spool::{Stall, StallReport, StallsLeftOut};
use serde_json::{Value, json};

use super::frames::{MS, Server};
use super::{each, verdict};
use crate::sandbox::{Sandbox, assert_figures, assert_says};

/// 2026-01-05 21:10:00 UTC.
const EVENING_MS: i64 = 1_767_647_400_000;

fn collected(play: impl FnOnce(&mut Server)) -> Sandbox {
    let sandbox = Sandbox::new();
    play(&mut Server::starting_at(&sandbox, EVENING_MS));
    sandbox.ok("collect spool");
    sandbox
}

fn ten_slow_queries(server: &mut Server) {
    for _ in 0..10 {
        server.run(&[server.slow_query(1005)]);
    }
}

#[test]
fn a_stall_is_listed_with_all_that_the_probe_measured() {
    let answer = collected(|server| server.run(&[server.slow_query(1005)])).json("lag");
    let query = "Bank::OnTalk > SELECT SLEEP(?)";
    let expected = json!({
        "at": "2026-01-05T21:10:00Z", "duration_ms": 1005.0, "ended": true,
        "server": "map-1", "loop": null, "players": 50,
        "cpu_ms": 5.0, "waiting_for_cpu_ms": 0.0, "blocked_ms": 1000.0, "gc_ms": null,
        "causes": [{"map": "prontera", "phase": "scripts", "activity": query, "ms": 1000.0}],
    });
    assert_figures(&answer["stalls"][0], expected);
}

#[test]
fn stalls_with_one_cause_are_told_together() {
    let printed = collected(ten_slow_queries).ok("lag").stdout;
    let group = "10 stalls, 10.1 s in all: Bank::OnTalk > SELECT SLEEP(?) on prontera";
    assert_says(&printed, &[group, "blocked 100%", "10 ticks ran over"]);
}

#[test]
fn a_busy_machine_is_not_blamed_on_the_script_that_was_running() {
    let sandbox = collected(|server| {
        let waited = Stall {
            duration_ns: 900 * MS,
            waiting_for_cpu_ns: Some(880 * MS),
            ..server.slow_query(20)
        };
        server.run(&[waited]);
    });
    let answer = sandbox.json("lag");
    assert_eq!(answer["stalls"][0]["causes"], json!([]));
    assert_says(verdict(&answer), &["waiting for a processor"]);
    assert!(!verdict(&answer).contains("Bank"));
}

#[test]
fn a_hang_that_ends_is_one_stall_however_it_is_collected() {
    let sandbox = Sandbox::new();
    let mut server = Server::starting_at(&sandbox, EVENING_MS);
    server.run(&[]);
    let whole = server.hang(3);
    sandbox.ok("collect spool");
    assert_says(verdict(&sandbox.json("lag")), &["hung at 2026-01-05 21:10:10", "after 30 s"]);

    server.run(&[whole]);
    sandbox.ok("collect spool");
    let answer = sandbox.json("lag");
    assert_eq!(each(&answer["stalls"], "ended"), json!([true]));
    assert_figures(&answer, json!({"stall_count": 1, "stalled_ms": 30_000.0}));
}

#[test]
fn the_stalls_that_a_storm_left_out_are_counted() {
    let sandbox = collected(|server| {
        let left_out = vec![StallsLeftOut { loop_name: None, count: 7, nanos: 2100 * MS }];
        let stalls = vec![server.slow_query(900)];
        server.report(StallReport { stalls, left_out, ..StallReport::default() });
    });
    let answer = sandbox.json("lag");
    assert_figures(&answer, json!({"stall_count": 8, "stalled_ms": 3000.0}));
    assert_says(verdict(&answer), &["7 shorter stalls could only be counted"]);
}

#[test]
fn a_server_that_looked_for_stalls_has_none_rather_than_an_unknown_number() {
    let answer = collected(|server| server.run(&[])).json("lag");
    assert_figures(&answer, json!({"stall_count": 0, "stalls": []}));
    assert_says(verdict(&answer), &["there was no stall"]);
}

#[test]
fn a_clock_time_asks_about_the_hour_around_it() {
    let sandbox = collected(ten_slow_queries);
    assert_eq!(sandbox.json("lag 21:10")["stall_count"], 10);
    assert_eq!(sandbox.json("lag 2026-01-05 7pm")["stall_count"], Value::Null);
}

#[test]
fn a_cause_is_shown_under_its_maps_alias() {
    let sandbox = collected(ten_slow_queries);
    sandbox.write("maplens.toml", "[aliases]\nprontera = 'capital'");
    assert_eq!(each(&sandbox.json("lag")["stalls_by_cause"], "map"), json!(["capital"]));
}

#[test]
fn the_view_has_a_row_for_each_stall_with_its_cause() {
    let sandbox = collected(|server| {
        server.run(&[server.slow_query(1005)]);
        server.hang(2);
    });
    let sql = "SELECT started_at, duration_ms, players, map, activity FROM maplens.stalls \
               WHERE world = 'default' ORDER BY started_at";
    let query = "Bank::OnTalk > SELECT SLEEP(?)";
    let expected = [
        ["2026-01-05 21:10:00", "1005", "50", "prontera", query],
        ["2026-01-05 21:10:10", "20000", "50", "prontera", query],
    ];
    assert_eq!(sandbox.store.sql(&[sql]), expected);
}
