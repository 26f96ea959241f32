//! The `sql` command.

use serde_json::{Value, json};

use crate::follow_ups::two_days;
use crate::sandbox::{Ran, Sandbox, assert_says};

fn sql(sandbox: &Sandbox, query: &str, options: &str) -> Ran {
    sandbox.command(&format!("sql {options}")).arg(query).output().unwrap().into()
}

#[track_caller]
pub fn rows(sandbox: &Sandbox, query: &str, options: &str) -> Value {
    let ran = sql(sandbox, query, &format!("--format json {options}"));
    serde_json::from_str::<Value>(&ran.stdout).unwrap_or_else(|_| panic!("{ran:?}"))["rows"].take()
}

#[test]
fn sql_sees_typed_tables_of_the_window_under_its_aliases() {
    let sandbox = two_days();
    sandbox.write("maplens.toml", "[aliases]\nmarsh = 'attic'");
    let rows = |query, options| rows(&sandbox, query, options);
    assert_eq!(
        rows("SELECT map, visits FROM maps ORDER BY map DESC;", ""),
        json!([{"map": "attic", "visits": 1}, {"map": "Town", "visits": 2}])
    );
    assert_eq!(
        rows("SELECT max(day) + 1 AS next, sum(visits) AS n FROM days -- all", "--days 1"),
        json!([{"next": "2026-03-03", "n": 1}])
    );
    let busiest = "SELECT min(starts_at) AS first, sum(player_minutes) AS total FROM quarters WHERE peak_players > 0 AND map = 'Town'";
    assert_eq!(rows(busiest, ""), json!([{"first": "2026-03-01T10:00:00Z", "total": 150.0}]));
    assert_eq!(
        rows("SELECT [1, 2] AS list, 1.5 AS part, NULL AS nothing, true AS flag", ""),
        json!([{"list": "[1, 2]", "part": 1.5, "nothing": null, "flag": true}])
    );
    assert_eq!(sql(&sandbox, "SELECT day FROM days WHERE false", "--format csv").stdout, "day\n");
    assert_says(&sql(&sandbox, "DESCRIBE quarters", "").stdout, &["cost_ms", "DOUBLE"]);
    assert_eq!(sql(&sandbox, "FROM days", "--out days.parquet").code, Some(0));
}

#[test]
fn whatever_is_not_a_select_over_the_tables_is_refused() {
    let sandbox = two_days();
    let before = sandbox.json("maps");
    let refused = [
        "DELETE FROM maps",
        "SELECT 1; DROP TABLE maps",
        "COPY maps TO 'copy.csv'",
        "SELECT * FROM read_csv('events.csv')",
        "SELECT visit FROM maps",
    ];
    for query in refused {
        let ran = sql(&sandbox, query, "");
        assert_eq!((ran.code, &*ran.stdout), (Some(1), ""), "{query}");
        assert_says(&ran.stderr, &["one SELECT"]);
    }
    assert!(!sandbox.path("copy.csv").exists() && sandbox.json("maps") == before);
}

#[test]
fn times_are_in_utc_whatever_the_machines_zone() {
    let sandbox = two_days();
    let mut command = sandbox.command("sql --format json");
    command.arg("SELECT to_timestamp(0) AS at").env("TZ", "Asia/Tokyo");
    assert_says(&Ran::from(command.output().unwrap()).stdout, &["1970-01-01T00:00:00Z"]);
}

#[test]
fn a_whole_number_too_wide_for_64_bits_keeps_its_digits() {
    let query = "SELECT 18446744073709551615::UBIGINT AS wide, 7::HUGEINT AS narrow";
    let expected = json!([{"wide": "18446744073709551615", "narrow": 7}]);
    assert_eq!(rows(&two_days(), query, ""), expected);
}

#[test]
fn a_query_that_needs_more_than_the_cap_on_memory_is_refused() {
    let ran = sql(&two_days(), "SELECT repeat('x', 3000000000) AS text", "");
    assert_eq!(ran.code, Some(1));
    assert_says(&ran.stderr, &["limit of 2 GiB"]);
}

#[test]
fn a_result_of_several_batches_keeps_its_order() {
    let csv = sql(&two_days(), "FROM range(40000) ORDER BY 1 DESC", "--format csv").stdout;
    assert!(csv.lines().skip(1).map(|line| line.parse::<i32>().unwrap()).eq((0..40000).rev()));
}

#[test]
fn a_table_says_how_many_rows_it_leaves_out() {
    assert_says(&sql(&two_days(), "FROM range(1000)", "").stdout, &["980 more"]);
}

/// The town runs on two servers, and east is patched at 10:05.
fn patched_world() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(
        "log.csv",
        "time,server,event,map,player,value,phase
2026-03-01T10:00:00Z,east,version,,,1.0,
2026-03-01T10:00:00Z,east,enter,town,ann,,
2026-03-01T10:01:00Z,east,tick,town,,1000,
2026-03-01T10:02:00Z,east,work,town,,2000,ai
2026-03-01T10:05:00Z,east,version,,,1.1,
2026-03-01T10:06:00Z,east,work,town,,4000,scripts
2026-03-01T10:20:00Z,east,work,town,,8000,scripts
2026-03-01T10:30:00Z,east,stop,,,,
2026-03-01T10:00:00Z,west,enter,town,bob,,
2026-03-01T10:03:00Z,west,work,town,,16000,ai
2026-03-01T10:10:00Z,west,stop,,,,
",
    );
    sandbox.ok("import events log.csv");
    sandbox
}

/// Each value of a column in the first quarter hour, with its cost and its player-minutes.
fn first_quarter_by(column: &str) -> Value {
    let query = format!(
        "SELECT {column} AS part, sum(cost_ms) AS cost, sum(player_minutes) AS minutes \
         FROM quarters WHERE minute(starts_at) = 0 GROUP BY 1 ORDER BY 1"
    );
    let rows = rows(&patched_world(), &query, "");
    let cells = |row: &Value| json!([row["part"], row["cost"], row["minutes"]]);
    rows.as_array().unwrap().iter().map(cells).collect()
}

#[test]
fn quarters_can_be_split_by_server() {
    assert_eq!(first_quarter_by("server"), json!([["east", 7.0, 15.0], ["west", 16.0, 10.0]]));
}

#[test]
fn quarters_can_be_split_by_version() {
    let expected = json!([["1.0", 3.0, 5.0], ["1.1", 4.0, 10.0], [null, 16.0, 10.0]]);
    assert_eq!(first_quarter_by("version"), expected);
}

#[test]
fn quarters_can_be_split_by_phase() {
    let expected = json!([["ai", 18.0, null], ["scripts", 4.0, null], [null, 1.0, 25.0]]);
    assert_eq!(first_quarter_by("phase"), expected);
}

#[test]
fn quarters_that_are_not_split_have_one_row_for_a_map() {
    let query = "SELECT cost_ms FROM quarters ORDER BY starts_at";
    assert_eq!(rows(&patched_world(), query, ""), json!([{"cost_ms": 23.0}, {"cost_ms": 8.0}]));
}

#[test]
fn export_splits_as_sql_does() {
    let sandbox = patched_world();
    let exported = sandbox.json("export --by quarter --split server,version,phase")["rows"].take();
    assert_eq!(exported, rows(&sandbox, "FROM quarters -- by server, version, phase", ""));
}

#[test]
fn stalls_are_a_table() {
    let sandbox = Sandbox::with_events("2026-03-01T10:00:04Z,a,server_tick,,,4000000");
    let expected = json!([{"server": "a", "duration_ms": 4000.0}]);
    assert_eq!(rows(&sandbox, "SELECT server, duration_ms FROM stalls", ""), expected);
}
