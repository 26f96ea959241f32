use serde_json::{Value, json};

use super::{log, ticks};
use crate::sandbox::{Sandbox, assert_says, names};

fn starts(answer: &Value) -> Vec<&str> {
    let quarters = answer["quarters"].as_array().unwrap().iter();
    quarters.map(|quarter| &quarter["at"].as_str().unwrap()[11..16]).collect()
}

#[test]
fn each_quarter_hour_has_the_figures_of_its_rounds() {
    let rows = ticks("19:50:00", "s", &[("town", 10)])
        + &ticks("20:05:00", "s", &[("town", 10), ("castle", 70)])
        + &ticks("20:15:00", "s", &[("town", 10)])
        + "20:05:00,s,server_tick,,,80000,,8100\n20:06:00,s,server_tick,,,180000,,900";
    let sandbox = log(&rows);
    let answer = sandbox.json("lag --from 2026-01-05T20:00 --to 2026-01-05T20:15:00Z");
    assert_eq!(starts(&answer), ["20:00"]);
    let at = &answer["quarters"][0];
    let figures = ["load", "overruns", "worst_tick_ms", "mean_tick_ms", "unaccounted_ms"];
    assert_eq!(json!(figures.map(|key| &at[key])), json!([0.8, 900, 180.0, 90.0, 10.0]));
    assert_eq!(names(&at["heaviest"]), ["castle", "town"]);
    assert_says(answer["verdict"].as_str().unwrap(), &["900 ticks ran over", "castle 70%"]);

    let all = sandbox.json("lag");
    assert_eq!(starts(&all), ["19:45", "20:00", "20:15"]);
    assert_eq!(all["quarters"][0]["overruns"], Value::Null);
    assert_says(&sandbox.ok("lag --from 2026-01-07").stdout, &["No tick was measured"]);
}

#[test]
fn times_are_in_the_stores_zone_unless_they_say_otherwise() {
    let sandbox = Sandbox::new();
    let rows = ["04:45", "05:00", "06:00"]
        .map(|at| ticks(&format!("2026-01-05T{at}:00Z"), "s", &[("a", 1)]));
    sandbox.write_events("events.csv", &rows.concat());
    sandbox.ok("--timezone America/New_York import events events.csv");
    let asked = |words| starts(&sandbox.json(words)).join(" ");
    assert_eq!(asked("lag --from 2026-01-04T23:50 --to 2026-01-05T00:01"), "04:45 05:00");
    assert_eq!(asked("lag --from 2026-01-05T07:00+01:00"), "06:00");
    assert_eq!(asked("lag --from 2026-01-04 --to 2026-01-04"), "04:45");
    assert_says(&sandbox.fails(2, "lag --from 2026-03-08T02:30"), &["clocks skip"]);
    assert_says(&sandbox.fails(2, "lag --from 2026-01-06 --to 2026-01-04"), &["before --to"]);
    assert_says(&sandbox.fails(2, "lag --from soon"), &["not a time"]);
}
