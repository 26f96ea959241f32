//! The questions that come after the first answer: rankings, changes and finer exports.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, assert_figures, assert_says, names};

/// Two days. Ann is in town on both; the marsh loses its one visitor.
pub fn two_days() -> Sandbox {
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
fn compare_names_the_maps_that_lost_their_players() {
    let usage = two_days().json("compare")["usage"].take();
    assert_eq!(names(&usage), ["marsh", "Town"]);
    let left = json!({"player_minutes_per_day_before": 30.0, "player_minutes_per_day_after": 0.0, "newly_unvisited": true});
    assert_figures(&usage[0], left);
}

#[test]
fn compare_counts_the_players_of_polls() {
    let polled = Sandbox::new();
    polled.write("who.csv", "time,player,map\n2026-03-01 10:00,1,town\n2026-03-02 10:00,1,town\n2026-03-02 10:00,2,town\n");
    polled.ok("import presence who.csv --interval 10m");
    // One player, and then two, in all of the time observed.
    let doubled =
        json!({"player_minutes_per_day_before": 1440.0, "player_minutes_per_day_after": 2880.0});
    assert_figures(&polled.json("compare")["usage"][0], doubled);
}

#[test]
fn map_gives_all_that_is_known_of_it() {
    let mut log = "2026-03-01T00:00:00Z,a,load,town,,250\n2026-03-15T00:00:00Z,a,stop\n".to_owned();
    for day in 1..=14 {
        let at = format!("2026-03-{day:02}T10");
        let minutes = if day > 7 { 30 } else { 20 };
        log += &format!("{at}:00:00Z,a,enter,town,ann\n{at}:{minutes}:00Z,a,leave,town,ann\n");
        log +=
            &format!("{at}:00:00Z,a,tick,town,,9000,,9000\n{at}:00:00Z,a,tick,cave,,1000,,9000\n");
    }
    let sandbox = Sandbox::with_events(&log);
    sandbox.write("maplens.toml", "boss_maps = []");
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
fn export_gives_periods_shorter_than_a_day() {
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
