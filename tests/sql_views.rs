//! The documented views, in plain SQL.

use crate::sandbox::{Sandbox, TestStore, names};

/// Two servers that both host the town from 11:00 to 12:00, and a visit long before the window.
const LOG: &str = "
    2026-04-01T09:00:00Z,a,enter,Attic,ann
    2026-04-01T09:10:00Z,a,tick,Attic,,900000
    2026-04-01T10:00:00Z,a,stop
    2026-06-01T10:00:00Z,a,start
    2026-06-01T10:00:00Z,a,host,Attic
    2026-06-01T10:00:00Z,a,host,cellar
    2026-06-01T10:30:00Z,a,enter,town,ann
    2026-06-01T10:31:00Z,a,tick,town,,2000
    2026-06-01T10:32:00Z,a,tick,cellar,,500
    2026-06-01T12:00:00Z,a,stop
    2026-06-01T11:00:00Z,b,start
    2026-06-01T11:00:00Z,b,enter,town,bob
    2026-06-01T11:01:00Z,b,tick,town,,3000
    2026-06-01T11:20:00Z,b,enter,field,bob
    2026-06-01T14:00:00Z,b,stop";

fn lines(store: &TestStore, sql: &str) -> Vec<String> {
    store.sql(&[sql]).iter().map(|row| row.join(" | ")).collect()
}

#[test]
fn never_visited_lists_the_maps_that_the_command_does() {
    let sandbox = Sandbox::with_events(LOG);
    let unvisited = "SELECT map, observed_minutes, last_visited_at FROM maplens.never_visited \
                     WHERE world = 'default' ORDER BY map_key";
    assert_eq!(
        lines(&sandbox.store, unvisited),
        ["Attic | 120 | 2026-04-01 09:00:00", "cellar | 120 | NULL"]
    );
    assert_eq!(names(&sandbox.json("never-visited")["maps"]), ["Attic", "cellar"]);
}

#[test]
fn daily_usage_has_each_observed_map() {
    let sandbox = Sandbox::with_events(LOG);
    let usage = "SELECT map, observed_minutes, visits, unique_players, player_minutes, \
                 peak_players FROM maplens.daily_usage WHERE day = '2026-06-01' ORDER BY map_key";
    let expected = [
        "Attic | 120 | 0 | 0 | 0 | 0",
        "cellar | 120 | 0 | 0 | 0 | 0",
        "field | 180 | 1 | 1 | 160 | 1",
        "town | 240 | 2 | NULL | 110 | 1",
    ];
    assert_eq!(lines(&sandbox.store, usage), expected);
}

#[test]
fn expensive_has_each_maps_cost() {
    let sandbox = Sandbox::with_events(LOG);
    let expensive =
        "SELECT map, cost_ms, tick_count, tick_max_ms FROM maplens.expensive ORDER BY cost_ms DESC";
    assert_eq!(lines(&sandbox.store, expensive), ["town | 5 | 2 | 3", "cellar | 0.5 | 1 | 0.5"]);
}

#[test]
fn daily_cost_has_each_days() {
    let sandbox = Sandbox::with_events(LOG);
    let daily = "SELECT day, map, cost_ms, tick_count FROM maplens.daily_cost ORDER BY 1, map_key";
    let expected = [
        "2026-04-01 | Attic | 900 | 1",
        "2026-06-01 | cellar | 0.5 | 1",
        "2026-06-01 | town | 5 | 2",
    ];
    assert_eq!(lines(&sandbox.store, daily), expected);
}

#[test]
fn polls_observe_the_catalogs_maps_in_the_views_too() {
    let sandbox = Sandbox::new();
    sandbox.write("maps.csv", "map\ntown\nattic\n");
    sandbox.write("who.csv", "time,player,map\n2026-06-01T23:55:00Z,ann,town\n");
    sandbox.ok("import presence who.csv --interval 10m");
    sandbox.ok("import catalog maps.csv");
    sandbox.write("maps.csv", "map\ntown\nattic\nannex\n");
    sandbox.ok("import catalog maps.csv --as-of 2026-06-02");
    let sql = "SELECT map, observed_minutes FROM maplens.never_visited ORDER BY 2 DESC";
    assert_eq!(lines(&sandbox.store, sql), ["attic | 10", "annex | 5"]);
    assert_eq!(names(&sandbox.json("never-visited")["maps"]), ["attic", "annex"]);
}

#[test]
fn the_views_work_in_a_duckdb_file_of_the_default_name() {
    let mut sandbox = Sandbox::new();
    sandbox.store = TestStore::duckdb(&sandbox.path("maplens.duckdb"));
    sandbox.import_events(LOG);
    for (view, rows) in [("never_visited", "2"), ("daily_usage", "5"), ("expensive", "2")] {
        let sql = format!("SELECT COUNT(*) FROM maplens.maplens.{view}");
        assert_eq!(lines(&sandbox.store, &sql), [rows]);
    }
}

#[test]
fn world_days_gives_only_what_adds_up_over_servers() {
    let sql = "SELECT day, unique_players, mean_players, peak_players, sessions, observed_minutes \
               FROM maplens.world_days ORDER BY day";
    let expected =
        ["2026-04-01 | 1 | 1 | 1 | 1 | 60", "2026-06-01 | NULL | 1.125 | NULL | 2 | 240"];
    assert_eq!(lines(&Sandbox::with_events(LOG).store, sql), expected);
}

#[test]
fn flows_has_the_moves_between_maps() {
    let sql = "SELECT day, from_map, to_map, moves FROM maplens.flows";
    assert_eq!(lines(&Sandbox::with_events(LOG).store, sql), ["2026-06-01 | town | field | 1"]);
}

#[test]
fn daily_visits_says_where_sessions_end() {
    let sql = "SELECT map, mean_visit_minutes, session_ends FROM maplens.daily_visits \
               WHERE day = '2026-06-01' ORDER BY map_key";
    assert_eq!(lines(&Sandbox::with_events(LOG).store, sql), ["field | 160 | 1", "town | 55 | 1"]);
}

#[test]
fn a_day_that_is_counted_again_has_its_players_once() {
    let sandbox = Sandbox::with_events(
        "2026-06-01T10:00:00Z,a,enter,town,ann\n2026-06-01T10:05:00Z,a,enter,cave,ann",
    );
    sandbox.import_events("2026-06-01T11:00:00Z,a,enter,town,bob\n2026-06-01T12:00:00Z,a,stop");
    let sql = "SELECT w.unique_players, w.sessions, f.moves FROM maplens.world_days w \
               JOIN maplens.flows f ON f.day = w.day";
    assert_eq!(lines(&sandbox.store, sql), ["2 | 2 | 1"]);
}
