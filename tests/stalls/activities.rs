//! What scripts and queries cost, and which of them a patch made slower.

use serde_json::{Value, json};

use super::{each, import, log, verdict};
use crate::sandbox::{Sandbox, assert_figures, assert_says};

/// Two hours of a day of January 2026 on two maps. In each quarter hour, a map's `ai` takes 9 s,
/// and its greeter runs `runs` times.
fn evening(day: u32, version: &str, players: u32, runs: u32, greeter_us: u32) -> String {
    let time =
        |quarter: u32| format!("2026-01-{day:02}T{}:{:02}:00", 20 + quarter / 4, quarter % 4 * 15);
    let mut rows = format!("{0},start\n{0},version,,,{version}\n", time(0));
    for map in ["town", "field"] {
        rows.extend((0..players).map(|player| format!("{},enter,{map},{map}{player}\n", time(0))));
        for quarter in (0..8).map(time) {
            rows += &format!("{quarter},tick,{map},,1000,9000,ai\n");
            rows +=
                &format!("{quarter},work,{map},,{greeter_us},{runs},scripts,,Greeter::OnTouch\n");
        }
    }
    rows + &format!("{},stop\n", time(8))
}

#[test]
fn a_patch_that_slows_one_phase_on_every_map_is_named_though_no_map_stands_out() {
    let sandbox = log(&(evening(5, "1", 2, 200, 10_000) + &evening(6, "2", 2, 200, 16_000)));
    let answer = sandbox.json("compare");
    assert_eq!(answer["maps"], json!([]));
    assert_eq!(each(&answer["phases"], "phase"), json!(["scripts"]));
    assert_eq!(each(&answer["activities"], "activity"), json!(["Greeter::OnTouch"]));
    assert_says(verdict(&answer), &["The scripts phase costs 1.6x", "Greeter::OnTouch costs 1.6x"]);
}

#[test]
fn a_script_that_more_players_run_more_often_is_not_named() {
    let sandbox = log(&(evening(5, "1", 2, 200, 10_000) + &evening(6, "2", 4, 400, 10_000)));
    assert_figures(&sandbox.json("compare"), json!({"phases": [], "activities": []}));
}

#[test]
fn a_costlier_map_has_the_activity_behind_its_rise() {
    let sandbox = log(&(evening(5, "1", 2, 200, 10_000) + &evening(6, "2", 2, 200, 90_000)));
    let expected = json!({"phase": "scripts", "activity": "Greeter::OnTouch"});
    assert_figures(&sandbox.json("compare")["maps"][0], expected);
}

#[test]
fn a_script_that_a_patch_adds_is_named_as_new() {
    let added = "2026-01-06T20:30:00,work,,,100000,240,scripts,,Ranking::OnMinute";
    let sandbox =
        log(&(evening(5, "1", 2, 200, 10_000) + &evening(6, "2", 2, 200, 10_000) + added));
    assert_says(
        verdict(&sandbox.json("compare")),
        &["Ranking::OnMinute is new, and costs 200 ms a minute"],
    );
}

#[test]
fn nothing_is_called_new_where_no_activity_was_timed_before() {
    let before = evening(5, "1", 2, 200, 10_000).replace("Greeter::OnTouch", "");
    let sandbox = log(&(before + &evening(6, "2", 2, 200, 10_000)));
    assert_eq!(sandbox.json("compare")["activities"], json!([]));
}

const SCRIPTS: &str = "
    18:00:00,work,town,,2000,100,scripts,,Greeter::OnTouch
    18:00:01,work,town,,9000,,scripts,,Greeter::OnTouch
    18:00:02,work,field,,1000,,scripts,,Greeter::OnTouch
    18:00:03,work,,,300000,,sql,,SELECT * FROM ranking
    18:00:04,work,field,,4000,,scripts,,Trap::OnTouch";

#[test]
fn expensive_lists_activities_from_the_costliest() {
    let listed = log(SCRIPTS).json("expensive --by activity")["activities"].clone();
    assert_eq!(
        each(&listed, "activity"),
        json!(["SELECT * FROM ranking", "Greeter::OnTouch", "Trap::OnTouch"])
    );
    let greeter = json!({"cost_ms": 210.0, "runs": 102, "longest_ms": 9.0, "maps": 2, "map": "town", "phase": "scripts"});
    assert_figures(&listed[1], greeter);
}

#[test]
fn a_choice_of_maps_leaves_out_the_runs_elsewhere() {
    let listed = log(SCRIPTS).json("expensive --by activity --map field")["activities"].clone();
    assert_eq!(each(&listed, "cost_ms"), json!([4.0, 1.0]));
}

#[test]
fn a_map_lists_its_own_activities() {
    let sandbox = log(SCRIPTS);
    let listed = sandbox.json("map field")["activities"].clone();
    assert_eq!(each(&listed, "cost_ms"), json!([4.0, 1.0]));
    assert_says(&sandbox.ok("map field").stdout, &["Trap::OnTouch"]);
}

const FLOATING_SCRIPT: &str = "
    18:00:00,start
    18:00:59.900,work,,,800000,,scripts,,Ranking::OnMinute
    18:00:59.950,work,town,,5000,100,scripts,,Sampled::OnTouch
    18:01:00,server_tick,,,900000";

fn causes(sandbox: &Sandbox) -> Value {
    sandbox.json("lag")["stalls"][0]["causes"].clone()
}

#[test]
fn a_script_on_no_map_is_a_stalls_cause_where_sampled_work_is_not() {
    let expected =
        json!([{"map": null, "phase": "scripts", "activity": "Ranking::OnMinute", "ms": 800.0}]);
    assert_eq!(causes(&log(FLOATING_SCRIPT)), expected);
}

#[test]
fn a_log_that_is_imported_again_with_its_activities_gains_them_without_counting_twice() {
    let sandbox = log(&FLOATING_SCRIPT.replace("Ranking::OnMinute", ""));
    import(&sandbox, FLOATING_SCRIPT);
    assert_eq!(causes(&sandbox), causes(&log(FLOATING_SCRIPT)));
}

#[test]
fn a_load_is_a_cause_only_in_the_loop_that_it_names() {
    let sandbox = log("
        18:00:59,load,ours,,400,,,east
        18:00:59,load,theirs,,900,,,west
        18:00:59.500,server_tick,,,600000,,,east");
    assert_eq!(each(&causes(&sandbox), "map"), json!(["ours"]));
}
