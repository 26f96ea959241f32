//! How many players a server can take, and until when.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::json;

use super::{log, ticks};
use crate::sandbox::{Sandbox, assert_figures, assert_says};

/// 10 ms, and 2 ms for each of up to 8 players: 30 players make 70 ms.
fn filling_town() -> String {
    let mut rows = "18:00:00,s,stop\n".to_owned();
    for player in 1..=8 {
        let time = format!("{}:{:02}:00", 16 + (player - 1) / 4, (player - 1) % 4 * 15);
        rows += &format!("{time},s,enter,a,{player}\n");
        rows += &ticks(&time, "s", &[("a", 10 + 2 * player)]);
    }
    rows
}

#[test]
fn a_server_can_take_one_number_of_players() {
    let answer = log(&filling_town()).json("split");
    let expected = json!({"players_at_peak": 8.0, "max_scale_players": 3.75,
        "players_at_target": {"low": 30, "high": 30}});
    assert_figures(&answer["servers"][0], expected);
    assert_says(
        answer["verdict"].as_str().unwrap(),
        &["s can take 30 players online, 3.75x the 8"],
    );
}

#[test]
fn that_number_is_the_same_whatever_is_supposed() {
    let answer = log(&filling_town()).json("split --scale-players 5");
    assert_eq!(answer["servers"][0]["players_at_target"]["low"], 30);
}

#[test]
fn a_backup_in_the_night_does_not_shrink_the_crowd_that_fits() {
    let rows = filling_town() + &ticks("04:00:00", "s", &[("backup", 60)]) + "04:15:00,s,stop";
    assert_eq!(log(&rows).json("split")["servers"][0]["players_at_target"]["low"], 30);
}

#[test]
fn a_server_that_is_over_the_target_while_empty_has_no_number() {
    let rows = filling_town() + &ticks("04:00:00", "s", &[("backup", 80)]);
    assert_figures(&log(&rows).json("split"), json!({"needed": true, "max_scale_players": null}));
}

/// Two hours of two servers. Maps have an empty quarter hour or none, one changes server, one is
/// unloaded for a time, and one server is event-driven and does work that is no map's.
fn random_world(random: &mut impl Rng) -> Sandbox {
    let mut rows = "18:00:00,east,stop\n18:00:00,west,stop\n".to_owned();
    let handover = random.random_range(1..12);
    for quarter in 0..8 {
        let time = |past: u32| format!("{}:{:02}:00", 16 + quarter / 4, quarter % 4 * 15 + past);
        let start = time(0);
        let end = time(14);
        for (map, name) in ["town", "field", "cave", "lair"].into_iter().enumerate() {
            let server = if map < 2 || map == 2 && quarter < handover { "east" } else { "west" };
            let players = random.random_range(0..4);
            for player in 0..players {
                rows += &format!("{start},{server},enter,{name},{name}{player}\n");
                rows += &format!("{end},{server},leave,{name},{name}{player}\n");
            }
            if players == 0 && name == "field" {
                rows += &format!("{start},{server},unload,{name}\n{end},{server},load,{name},,5\n");
            } else {
                let cost_ms = 2 + players * random.random_range(1..9);
                rows += &ticks(&start, server, &[(name, cost_ms)]);
            }
        }
        let round_us = random.random_range(1000..4000);
        rows += &format!("{start},west,server_tick,,,{round_us},,50000\n");
    }
    log(&rows)
}

#[test]
fn in_random_worlds_the_limit_is_where_scaling_the_players_tips_over() {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    for case in 0..10 {
        let sandbox = random_world(&mut random);
        sandbox.write("policy.json", r#"{"maps": [{"map": "town", "unload_after_s": 60}]}"#);
        let policy = if case % 3 == 0 { "--policy policy.json" } else { "" };
        let split = format!("split --target-load 0.{} {policy}", random.random_range(4..=9));
        let answer = sandbox.json(&split);
        let limit = answer["max_scale_players"].as_f64().unwrap();
        let is_needed =
            |scale: f64| sandbox.json(&format!("{split} --scale-players {scale}"))["needed"].take();
        assert_eq!([limit * 0.9999, limit * 1.0001].map(is_needed), [false, true], "case {case}");
    }
}

#[test]
fn a_plan_says_how_many_players_it_has_room_for() {
    // Each map takes 10% when empty, and 30% more with its player.
    let sandbox = log(&[
        ticks("20:00:00", "s", &[("a", 10), ("b", 10)]),
        ticks("20:15:00", "s", &[("a", 40), ("b", 40)]),
        "20:15:00,s,enter,a,ann\n20:15:00,s,enter,b,bob\n20:30:00,s,stop".into(),
    ]
    .concat());
    assert_eq!(sandbox.json("split")["max_scale_players_after"], 2.0);
}

/// Four weeks with a crowd on each evening, in which each player takes 2% of the budget.
fn weeks_of(crowds: [u32; 4]) -> Sandbox {
    let mut rows = "2026-02-01T00:00:00,a,tick,town,,1,,9000\n".to_owned();
    for day in 1..=28 {
        let crowd = crowds[(day - 1) / 7];
        let hour = format!("2026-02-{day:02}T20");
        rows += &ticks(&format!("{hour}:00:00"), "a", &[("town", 2 * crowd)]);
        for player in 0..crowd {
            rows += &format!("{hour}:00:00,a,enter,town,{player}\n");
            rows += &format!("{hour}:15:00,a,leave,town,{player}\n");
        }
    }
    log(&rows)
}

#[test]
fn growth_gives_the_day_on_which_the_server_is_full() {
    // From 27 players on the 22nd, half as many again each week make 35 in 4.5 days. That has not
    // happened by the last day, so it is about to. A target of 100% takes 50, and 10.6 days.
    let sandbox = weeks_of([8, 12, 18, 27]);
    let trend = |split| sandbox.json(split)["servers"][0]["trend"].take();
    assert_eq!(trend("split")["reaches_target_on"], "2026-02-28");
    let expected = json!({"weeks": 4, "weekly_growth": 0.5, "reaches_target_on": "2026-03-05"});
    assert_figures(&trend("split --target-load 1"), expected);
}

#[test]
fn without_growth_there_is_no_such_day() {
    let answer = weeks_of([10, 9, 11, 10]).json("split");
    assert_eq!(answer["servers"][0]["trend"]["reaches_target_on"], json!(null));
    assert_says(answer["verdict"].as_str().unwrap(), &["no clear trend"]);
}
