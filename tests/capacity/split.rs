use serde_json::{Value, json};

use super::{log, ticks};
use crate::sandbox::{Sandbox, assert_says, names};

fn peaks(answer: &Value) -> Value {
    let peaks = |at: &Value| json!([at["server"], at["peak_load_before"], at["peak_load_after"]]);
    answer["servers"].as_array().unwrap().iter().map(peaks).collect()
}

fn peaks_apart() -> Sandbox {
    let apart = ticks("10:00:00", "s", &[("a", 50), ("b", 10)])
        + &ticks("20:00:00", "s", &[("a", 20), ("b", 50)]);
    log(&apart)
}

#[test]
fn peaks_at_different_times_do_not_add_up() {
    let sandbox = peaks_apart();
    let answer = sandbox.json("split");
    assert_eq!((&answer["needed"], &answer["moves"]), (&json!(false), &json!([])));
    assert_eq!(peaks(&answer), json!([["s", 0.7, 0.7]]));
    assert_eq!(answer["servers"][0]["peak_before_at"], "2026-01-05T20:00:00Z");
    assert_eq!(answer["servers"][0]["players_at_target"], Value::Null);
    assert_says(&sandbox.ok("split").stdout, &["No split needed", "2026-01-05"]);
}

#[test]
fn a_lower_target_can_make_a_split_needed() {
    let sandbox = peaks_apart();
    let answer = sandbox.json("split --target-load 0.6");
    assert_eq!((&answer["needed"], names(&answer["moves"]).len()), (&json!(true), 1));
    assert_eq!(peaks(&answer), json!([["s", 0.7, 0.5], ["new-1", 0.0, 0.5]]));
}

#[test]
fn rounds_come_from_the_server_tick_or_else_from_the_normal_map_that_ticked_most() {
    let sandbox = log("
        20:00:00,hooked,tick,a,,60000,,100
        20:00:00,hooked,work,a,,2000000
        20:00:00,hooked,server_tick,,,50000,,400
        20:00:00,plain,tick,b,,10000,,200
        20:00:00,plain,tick,c,,40000,,50
        20:00:00,plain,tick,cave,,10000,1,200
        20:00:00,plain,tick,cave,,10000,2,200
        20:00:00,quiet,host,d");
    let expected = json!([["hooked", 0.2, 0.2], ["plain", 0.4, 0.4], ["quiet", null, null]]);
    assert_eq!(peaks(&sandbox.json("split")), expected);
    sandbox.write("maplens.toml", "tick_budget = \"50ms\"\ntick_threads = 4");
    assert_eq!(peaks(&sandbox.json("split --server plain")), json!([["plain", 0.2, 0.2]]));
}

#[test]
fn a_server_with_room_is_used_before_one_is_added_even_if_it_only_registered_the_map() {
    let rows = ticks("20:00:00", "east", &[("a", 40), ("b", 30), ("c", 25)])
        + &ticks("20:00:00", "west", &[("d", 45)])
        + "20:00:00,west,host,c";
    let sandbox = log(&rows);
    let answer = sandbox.json("split");
    let step = &answer["moves"][0];
    assert_eq!(json!([step["map"], step["from"], step["to"]]), json!(["c", "east", "west"]));
    assert_eq!(peaks(&answer), json!([["east", 0.95, 0.7], ["west", 0.45, 0.7]]));
    assert_says(&sandbox.fails(2, "split --servers 1"), &["fewer than the 2"]);
    assert_says(&sandbox.fails(2, "split --target-load 0"), &["over 0"]);
    let csv = sandbox.ok("split --format csv").stdout;
    assert_eq!(csv, "map,from,to,peak_load,boss_risk\nc,east,west,0.25,false\n");
}

fn heavy_siege() -> Sandbox {
    let maps = [("siege", 90), ("a", 30), ("b", 30), ("c", 5)];
    log(&ticks("20:00:00", "s", &maps))
}

#[test]
fn a_map_too_heavy_for_any_server_gets_one_to_itself() {
    let sandbox = heavy_siege();
    let answer = sandbox.json("split");
    assert_eq!([names(&answer["too_heavy"]), names(&answer["moves"])], [["siege"], ["siege"]]);
    assert_eq!(peaks(&answer), json!([["s", 1.55, 0.65], ["new-1", 0.0, 0.9]]));
    assert_eq!(answer["reaches_target"], false);
}

#[test]
fn one_server_leaves_a_map_that_is_too_heavy_where_it_is() {
    let sandbox = heavy_siege();
    let alone = sandbox.json("split --servers 1");
    assert_eq!((&alone["needed"], &alone["moves"]), (&json!(true), &json!([])));
}

#[test]
fn maps_that_players_travel_between_stay_together() {
    let mut rows = ticks("20:00:00", "s", &[("a", 30), ("b", 31), ("c", 32), ("d", 33)]);
    rows +=
        "20:01:00,s,enter,a,1\n20:02:00,s,enter,b,1\n20:01:00,s,enter,c,2\n20:02:00,s,enter,d,2";
    let answer = log(&rows).json("split");
    let moved = names(&answer["moves"]);
    assert!(moved == ["b", "a"] || moved == ["d", "c"], "{moved:?}");
    assert_eq!(answer["crossing_share"], 0.0);
}

fn heavy_lair() -> Sandbox {
    let rows = ticks("20:00:00", "s", &[("lair", 45), ("a", 25), ("b", 10), ("c", 10), ("d", 5)]);
    log(&(rows + "20:00:00,s,host,lair,,boss"))
}

#[test]
fn a_boss_map_stays_if_another_can_move() {
    let sandbox = heavy_lair();
    assert_eq!(names(&sandbox.json("split")["moves"]), ["a"]);
}

#[test]
fn the_risk_of_moving_a_boss_map_is_named() {
    let sandbox = heavy_lair();
    let forced = sandbox.json("split --target-load 0.5");
    assert_eq!(
        (names(&forced["moves"]), &forced["moves"][0]["boss_risk"]),
        (vec!["lair"], &json!(true))
    );
    assert_says(&forced["warnings"].to_string(), &["respawn early: lair"]);
}

#[test]
fn durable_timers_leave_no_risk_to_name() {
    let sandbox = heavy_lair();
    sandbox.write("maplens.toml", "durable_boss_timers = true");
    assert!(!sandbox.ok("split --target-load 0.5").stdout.contains("boss"));
}

#[test]
fn a_map_that_is_known_to_have_no_boss_moves_before_one_that_may() {
    let sandbox = log(&ticks("20:00:00", "s", &[("a", 40), ("b", 40)]));
    for bossless in ["a", "b"] {
        let unknown = if bossless == "a" { "b" } else { "a" };
        sandbox.write("maps.csv", format!("map,boss_spawns\n{bossless},0\n{unknown},\n"));
        let world = format!("--world {bossless}");
        sandbox.ok(&format!("import events events.csv {world}"));
        sandbox.ok(&format!("import catalog maps.csv {world}"));
        assert_eq!(names(&sandbox.json(&format!("split {world}"))["moves"]), [bossless]);
    }
}

#[test]
fn overruns_that_no_map_accounts_for_are_said_not_to_be_helped_by_moving() {
    let sandbox = log("
        20:00:00,stalls,tick,a,,10000,,9000
        20:00:00,stalls,server_tick,,,150000,,9000
        20:00:00,pauses,tick,b,,30000,,9000
        20:00:00,pauses,server_tick,,,31000,,8999
        20:00:00,pauses,server_tick,,,900000
        20:00:00,spikes,tick,c,,1000,,8999
        20:00:00,spikes,tick,c,,880000
        20:00:00,spikes,server_tick,,,9000,,8999
        20:00:00,spikes,server_tick,,,900000");
    let answer = sandbox.json("split");
    let servers = answer["servers"].as_array().unwrap().iter();
    let said: Value =
        servers.map(|at| json!([at["overruns"], at["moving_will_not_help"]])).collect();
    assert_eq!(said, json!([[1, true], [1, false], [9000, true]]));
    assert_says(answer["verdict"].as_str().unwrap(), &["pauses, stalls", "will not help"]);
}

#[test]
fn a_split_that_has_been_made_is_not_advised_again() {
    let rows = ticks("10:00:00", "old", &[("a", 50), ("b", 40)])
        + &ticks("20:00:00", "old", &[("a", 45)])
        + &ticks("20:00:00", "second", &[("b", 30)]);
    let answer = log(&rows).json("split");
    assert_eq!(answer["needed"], false);
    assert_eq!(peaks(&answer), json!([["old", 0.9, 0.5], ["second", 0.3, 0.4]]));
}

#[test]
fn only_servers_whose_load_is_known_are_given_maps() {
    let rows = ticks("20:00:00", "s", &[("a", 50), ("b", 40), ("c", 45)])
        + &ticks("20:00:00", "brief", &[("d", 25)])
        + "20:00:00,standby,host,a\n20:00:00,blind,enter,e,1\n"
        + "20:00:00,s,host,a,,boss\n21:00:00,standby,stop\n21:00:00,blind,stop\n21:00:00,s,stop";
    let expected = json!([
        ["blind", null, null],
        ["brief", 0.25, 0.65],
        ["s", 1.35, 0.5],
        ["standby", null, 0.45]
    ]);
    assert_eq!(peaks(&log(&rows).json("split")), expected);
}

#[test]
fn a_server_that_has_stopped_is_given_no_maps() {
    let rows = ticks("2026-01-01T20:00:00", "gone", &[("x", 1)])
        + "2026-01-01T21:00:00,gone,stop\n21:00:00,s,stop\n"
        + &ticks("20:00:00", "s", &[("a", 50), ("b", 40)]);
    assert_eq!(log(&rows).json("split")["moves"][0]["to"], "new-1");
}

#[test]
fn without_tick_times_it_does_not_claim_that_all_is_well() {
    let sandbox = log("20:00:00,s,enter,a,1\n21:00:00,s,leave,a,1");
    assert_eq!(peaks(&sandbox.json("split")), json!([["s", null, null]]));
    assert_says(&sandbox.ok("split").stdout, &["Cannot say"]);
}
