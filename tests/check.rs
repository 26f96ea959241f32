//! `check`, as cron would run it.

use chrono::{DurationRound, TimeDelta, Utc};
use serde_json::Value;

use crate::sandbox::{Sandbox, assert_says};

/// Each row begins with how many quarter hours ago it happened.
fn recent(rows: &[(i64, &str)]) -> Sandbox {
    let now = Utc::now().duration_trunc(TimeDelta::minutes(15)).unwrap();
    let row = |(ago, rest): &(i64, &str)| {
        format!("{},{rest}\n", (now - TimeDelta::minutes(15 * ago)).to_rfc3339())
    };
    Sandbox::with_events(&rows.iter().map(row).collect::<String>())
}

fn problems(sandbox: &Sandbox) -> Vec<String> {
    let ran = sandbox.run("check --format json");
    let answer: Value = serde_json::from_str(&ran.stdout).unwrap_or_else(|_| panic!("{ran:?}"));
    let all = answer["problems"].as_array().unwrap();
    assert_eq!(ran.code, Some(i32::from(!all.is_empty())));
    all.iter()
        .map(|problem| {
            format!(
                "{} {}",
                problem["kind"].as_str().unwrap(),
                problem["server"].as_str().unwrap_or("-")
            )
        })
        .collect()
}

#[test]
fn old_trouble_is_forgotten() {
    let sandbox = recent(&[
        (3000, "retired,host,attic"),
        (2999, "retired,stop"),
        (200, "a,tick,town,,95000,,9000"),
        (200, "a,load_failed,town"),
        (2, "a,tick,town,,30000,,9000"),
        (0, "a,stop"),
    ]);
    assert!(problems(&sandbox).is_empty());
    assert_says(&sandbox.ok("check").stdout, &["No problems."]);
    assert_says(&sandbox.run("check --days 5").stdout, &["overloaded: a reached a load of 95%"]);
}

#[test]
fn each_problem_over_its_threshold_gets_a_line() {
    let sandbox = recent(&[
        (12, "b,host,cave"),
        (10, "b,stop"),
        (4, "a,tick,town,,80000,,9000"),
        (4, "a,server_tick,,,85000,,8900"),
        (4, "a,server_tick,,,150000,,100"),
        (3, "a,load_failed,town"),
        (0, "a,stop"),
    ]);
    assert_eq!(
        problems(&sandbox),
        ["silent_server b", "overloaded a", "overruns a", "audit_finding a"]
    );
    let printed = sandbox.run("check").stdout;
    assert_eq!(printed.lines().count(), 2 + 4, "{printed}");
    assert_says(&printed, &["100 of 9,000 ticks on a", "1 failed_load on a"]);
    sandbox.write(
        "maplens.toml",
        "[check]\nsilent_after = '6h'\nmax_load = 0.8\nmax_overrun_share = 0.02",
    );
    assert_eq!(problems(&sandbox), ["audit_finding a"]);
}

#[test]
fn a_map_that_costs_twice_what_it_did_the_week_before_is_a_problem() {
    let tick =
        |ago| (ago, if ago < 200 { "a,tick,town,,9000,,9000" } else { "a,tick,town,,1000,,9000" });
    let sandbox = recent(&Vec::from_iter((1..800).map(tick).chain([(0, "a,stop")])));
    assert_eq!(problems(&sandbox), ["cost_jump -"]);
}
