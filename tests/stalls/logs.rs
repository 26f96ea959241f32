//! The stalls of event logs, and their causes.

use serde_json::json;

use super::{each, import, log, verdict};
use crate::sandbox::{Sandbox, assert_figures, assert_says};

const FREEZE_IN_WORK: &str = "
    18:00:00,start
    18:00:01,server_tick,,,500,1000
    18:01:00,work,town,,1500000,,sql
    18:01:00,server_tick,,,1500100
    18:02:00,stop";

/// A quarter hour of 21 ms rounds, of which the town takes 20.
fn calm(time: &str) -> String {
    format!("{time},tick,town,,20000,9000\n{time},server_tick,,,21000,9000\n")
}

#[test]
fn work_within_a_long_round_is_its_cause() {
    let answer = log(FREEZE_IN_WORK).json("lag");
    let expected = json!({
        "at": "2026-01-05T18:00:58.500Z", "duration_ms": 1500.1, "cpu_ms": null,
        "causes": [{"map": "town", "phase": "sql", "activity": null, "ms": 1500.0}],
    });
    assert_figures(&answer["stalls"][0], expected);
    assert_says(verdict(&answer), &["the sql phase on town"]);
    assert!(!verdict(&answer).contains("no map accounts for"));
}

#[test]
fn a_load_within_a_long_round_is_its_cause() {
    let rows = calm("18:30:00") + "18:37:03,load,big_raid,,2900\n18:37:03,server_tick,,,2950000";
    let answer = log(&rows).json("lag");
    assert_says(verdict(&answer), &["froze for 2.95 s", "the load of big_raid"]);
    assert!(!verdict(&answer).contains("no map accounts for"));
}

#[test]
fn split_does_not_say_of_a_maps_own_freeze_that_no_map_accounts_for_it() {
    assert_eq!(log(FREEZE_IN_WORK).json("split")["servers"][0]["moving_will_not_help"], false);
}

#[test]
fn a_load_accounts_for_an_overrun_that_is_too_short_to_be_a_stall() {
    let rows = calm("18:30:00") + "18:37:03,load,big_raid,,150\n18:37:03,server_tick,,,170000";
    let answer = log(&rows).json("lag");
    assert_eq!(answer["overruns"], 1);
    assert!(!verdict(&answer).contains("no map accounts for"));
}

#[test]
fn maps_are_not_cleared_where_their_cost_was_not_measured() {
    let sandbox = log("18:00:00,server_tick,,,150000,6000\n18:15:00,stop");
    assert!(!verdict(&sandbox.json("lag")).contains("no map accounts for"));
}

#[test]
fn a_stall_without_evidence_says_what_was_not_measured() {
    let answer = log(&(calm("18:30:00") + "18:37:03,server_tick,,,900000")).json("lag");
    assert_eq!(answer["stalls"][0]["causes"], json!([]));
    assert_says(verdict(&answer), &["cause not measured", "blocked was not measured"]);
    assert!(!verdict(&answer).contains("garbage"));
}

#[test]
fn one_freeze_comes_before_many_small_overruns() {
    let rows = calm("19:00:00")
        + "19:10:00,server_tick,,,104000,5\n"
        + &calm("21:00:00")
        + "21:10:07.100,server_tick,,,4100000";
    let answer = log(&rows).json("lag");
    assert!(verdict(&answer).starts_with("default froze for 4.1 s at 2026-01-05 21:10:03"));
    assert_says(verdict(&answer), &["The worst quarter hour began at 2026-01-05 21:00"]);
}

#[test]
fn a_stall_takes_only_its_own_loops_rows_that_end_within_it() {
    let sandbox = log("
        18:00:58,work,before,,900000,,,east
        18:00:59.500,tick,inside,,400000,,,east
        18:00:59.600,tick,sampled,,400000,10,,east
        18:00:59.700,work,elsewhere,,900000,,,west
        18:01:00,server_tick,,,1000000,,,east
        18:01:00,work,listed_after,,500000,,,east
        18:01:01,work,after,,900000,,,east");
    let stall = &sandbox.json("lag")["stalls"][0];
    assert_eq!(stall["loop"], "east");
    assert_eq!(each(&stall["causes"], "map"), json!(["listed_after", "inside"]));
}

#[test]
fn a_sampled_long_round_is_no_stall_but_is_not_passed_over() {
    let answer = log("18:00:00,server_tick,,,2000000,3\n18:15:00,stop").json("lag");
    assert_eq!(answer["stalls"], json!([]));
    assert_says(verdict(&answer), &["took 2 s", "not recorded by itself"]);
}

#[test]
fn a_round_within_twice_the_budget_is_no_stall() {
    let sandbox = log("18:00:00,server_tick,,,400000\n18:00:05,server_tick,,,1200000");
    sandbox.write("maplens.toml", "tick_budget = '500ms'");
    assert_eq!(each(&sandbox.json("lag")["stalls"], "duration_ms"), json!([1200.0]));
}

#[test]
fn a_stall_across_midnight_keeps_its_cause_when_the_days_come_apart() {
    let sandbox = log("23:00:00,start\n23:59:59.900,work,town,,1900000,,sql");
    import(&sandbox, "2026-01-06T00:00:00.100,server_tick,,,2100000");
    assert_eq!(each(&sandbox.json("lag")["stalls"], "map"), json!(["town"]));
}

#[test]
fn a_log_that_is_imported_twice_has_its_stalls_once() {
    let sandbox = log(FREEZE_IN_WORK);
    import(&sandbox, &format!("{FREEZE_IN_WORK}\n19:00:00,start\n19:01:00,stop"));
    assert_eq!(sandbox.json("lag")["stall_count"], 1);
    assert_eq!(sandbox.store.sql(&["SELECT COUNT(*) FROM maplens.stall_reports"]), [["1"]]);
}

#[test]
fn a_log_without_players_does_not_say_that_nobody_was_on() {
    assert!(log(FREEZE_IN_WORK).json("lag")["stalls"][0]["players"].is_null());
}

#[test]
fn stall_after_takes_the_place_of_the_budgets_rule() {
    let sandbox = log("18:00:00,server_tick,,,400000\n18:00:05,server_tick,,,700000");
    sandbox.write("maplens.toml", "tick_budget = '500ms'\nstall_after = '600ms'");
    assert_eq!(each(&sandbox.json("lag")["stalls"], "duration_ms"), json!([700.0]));
}

#[test]
fn a_stall_after_that_no_log_was_counted_by_is_refused() {
    let sandbox = log(FREEZE_IN_WORK);
    sandbox.write("maplens.toml", "stall_after = '100ms'");
    assert_says(&sandbox.run("lag").stderr, &["250ms or more", "the probe's stall_after"]);
}

#[test]
fn the_view_shows_a_cause_under_its_maps_alias() {
    let sandbox = Sandbox::new();
    sandbox.write("maplens.toml", "[aliases]\ntown = 'capital'");
    import(&sandbox, FREEZE_IN_WORK);
    assert_eq!(sandbox.store.sql(&["SELECT map FROM maplens.stalls"]), [["capital"]]);
}

#[test]
fn a_server_that_is_removed_leaves_no_stall_in_the_view() {
    let sandbox = log(FREEZE_IN_WORK);
    sandbox.ok("db remove --server default --yes");
    assert_eq!(sandbox.store.sql(&["SELECT COUNT(*) FROM maplens.stalls"]), [["0"]]);
}
