//! The questions that come after the first answer: rankings, changes, finer exports and SQL.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, assert_figures, assert_says, names};

/// Two days. Ann is in town on both; the marsh loses its one visitor.
fn two_days() -> Sandbox {
    Sandbox::with_events(
        "2026-03-01T00:00:00Z,a,host,attic
         2026-03-01T10:10:00Z,a,enter,Town,ann
         2026-03-01T11:20:00Z,a,leave,Town,ann
         2026-03-01T10:20:00Z,a,tick,Town,,2000,,1000
         2026-03-01T12:00:00Z,a,enter,marsh,bob
         2026-03-01T12:30:00Z,a,leave,marsh,bob
         2026-03-02T10:00:00Z,a,work,marsh,,5000000
         2026-03-02T10:00:00Z,a,enter,Town,ann
         2026-03-02T11:20:00Z,a,leave,Town,ann
         2026-03-02T23:59:59.999Z,a,stop",
    )
}

#[test]
fn lists_sort_by_any_key_with_unmeasured_maps_last() {
    let sandbox = two_days();
    let order = |options: &str| names(&sandbox.json(options)["maps"]).join(" ");
    assert_eq!(order("maps --sort cost_ms"), "marsh Town attic");
    assert_eq!(order("maps --sort cost_ms --reverse"), "Town marsh attic");
    assert_eq!(order("maps --sort map --top 2"), "attic marsh");
    assert_eq!(order("maps --reverse"), "attic marsh Town");
    assert_eq!(order("never-visited --days 1 --sort last_visited_at"), "marsh attic");
    assert_says(&sandbox.fails(2, "busy --sort cost_m"), &["did you mean \"cost_ms\""]);
}

#[test]
fn compare_names_the_maps_that_gained_or_lost_players_in_logs_and_in_polls() {
    let usage = two_days().json("compare")["usage"].take();
    assert_eq!(names(&usage), ["marsh", "Town"]);
    let left = json!({"player_minutes_per_day_before": 30.0, "player_minutes_per_day_after": 0.0, "newly_unvisited": true});
    assert_figures(&usage[0], left);

    let polled = Sandbox::new();
    polled.write("who.csv", "time,player,map\n2026-03-01 10:00,1,town\n2026-03-02 10:00,1,town\n2026-03-02 10:00,2,town\n");
    polled.ok("import presence who.csv --interval 10m");
    // One player, and then two, in all of the time observed.
    let doubled =
        json!({"player_minutes_per_day_before": 1440.0, "player_minutes_per_day_after": 2880.0});
    assert_figures(&polled.json("compare")["usage"][0], doubled);
}

#[test]
fn map_gives_what_the_other_commands_say_of_it_and_its_trend() {
    let mut log = "2026-03-01T00:00:00Z,a,load,town,,250\n2026-03-15T00:00:00Z,a,stop\n".to_owned();
    for day in 1..=14 {
        let (at, minutes) = (format!("2026-03-{day:02}T10"), if day > 7 { 30 } else { 20 });
        log += &format!("{at}:00:00Z,a,enter,town,ann\n{at}:{minutes}:00Z,a,leave,town,ann\n");
        log +=
            &format!("{at}:00:00Z,a,tick,town,,9000,,9000\n{at}:00:00Z,a,tick,cave,,1000,,9000\n");
    }
    let sandbox = Sandbox::with_events(&log);
    let answer = sandbox.json("map town --to 2026-03-14");
    assert_figures(
        &answer,
        json!({"load_ms": 250.0, "trend": {"player_minutes": 1.5, "cost_ms": 1.0}}),
    );
    let advised = &sandbox.json("recommend --map town --to 2026-03-14")["maps"][0];
    let priced = &sandbox.json("expensive --factor 0 --map town --to 2026-03-14")["maps"][0];
    assert_figures(
        &answer,
        json!({"policy": advised["policy"], "unload_after_s": advised["unload_after_s"], "times_expected": priced["times_expected"]}),
    );
    assert!(answer["policy"].is_string() && answer["times_expected"].is_number());
    assert_eq!(sandbox.json("map town --days 9")["trend"], Value::Null);
}

#[test]
fn export_gives_hours_and_quarter_hours() {
    let sandbox = two_days();
    let rows =
        |options: &str| sandbox.json(&format!("export --to 2026-03-01 {options}"))["rows"].take();
    let column = |rows: &Value, key: &str| -> Value {
        rows.as_array().unwrap().iter().map(|row| row[key].clone()).collect()
    };
    let hours = rows("--by hour --active --map town");
    assert_eq!(column(&hours, "player_minutes"), json!([50.0, 20.0]));
    assert_figures(
        &hours[0],
        json!({"starts_at": "2026-03-01T10:00:00Z", "visits": 1, "cost_ms": 2000.0, "observed_minutes": 60.0}),
    );
    let quarters = rows("--by quarter --active --map town");
    assert_eq!(column(&quarters, "player_minutes"), json!([5.0, 15.0, 15.0, 15.0, 15.0, 5.0]));
    assert_eq!(rows("--by hour").as_array().unwrap().len(), 3 * 24);
}

fn sql(sandbox: &Sandbox, query: &str, options: &str) -> crate::sandbox::Ran {
    sandbox.command(&format!("sql {options}")).arg(query).output().unwrap().into()
}

#[test]
fn sql_sees_typed_tables_of_the_window_under_its_aliases() {
    let sandbox = two_days();
    sandbox.write("maplens.toml", "[aliases]\nmarsh = 'attic'");
    let rows = |query: &str, options: &str| {
        let ran = sql(&sandbox, query, &format!("--format json {options}"));
        serde_json::from_str::<Value>(&ran.stdout).unwrap_or_else(|_| panic!("{ran:?}"))["rows"]
            .take()
    };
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
fn sql_changes_nothing_and_reaches_no_file() {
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
