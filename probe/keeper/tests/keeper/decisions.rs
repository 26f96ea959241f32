use std::sync::Arc;

use maplens_policy::decide::{Abilities, Decider, Decision};
use maplens_spool::{MINUTE_MS, MapName, Residency, Step, Steps, Timestamp};

use crate::policy_files::parse;

/// Saturday 24 October 2026, 00:00 UTC. Berlin's clocks go back the next day.
const START: Timestamp = Timestamp(1_792_800_000_000);
const MAPS: [&str; 3] = ["a", "b", "c"];

/// A stay of one player: the map, and the minutes of its start and end.
type Stay = (&'static str, i64, i64);

/// The decisions as "minute map action", with a sweep each minute.
fn decide(json: &str, abilities: Abilities, stays: &[Stay], minutes: i64) -> Vec<String> {
    let mut decider = Decider::new(abilities, None);
    decider.set_policy(Arc::new(parse(json)), START);
    for name in MAPS {
        decider.add(&MapName::new(name).unwrap(), false, Residency::Unloaded, START);
    }
    let mut decisions = Vec::new();
    for minute in 0..=minutes {
        let now = START + minute * MINUTE_MS;
        decisions.extend(std::iter::from_fn(|| decider.pop_due(now - 1)));
        for &(name, from, to) in stays {
            let slot = MAPS.iter().position(|map| *map == name).unwrap();
            if minute == from {
                decisions.extend(decider.occupy(slot, now));
                decider.count_players(slot, 1, 1);
            } else if minute == to {
                decider.vacate(slot, now);
                decider.count_players(slot, 0, -1);
            }
        }
        decider.sweep(now);
    }
    let line = |Decision { at, slot, action, .. }| {
        format!("{} {} {}", (at - START) / MINUTE_MS, MAPS[slot], action.name())
    };
    decisions.into_iter().map(line).collect()
}

fn with_default(rest: &str) -> String {
    format!(r#"{{"default": {{"evict_mobs_after_s": 300, "unload_after_s": 900}}, {rest}}}"#)
}

#[test]
fn time_outs_run_from_the_last_leave_and_an_entry_beats_one_of_its_instant() {
    let stays = [("a", 1, 2), ("a", 7, 8), ("a", 23, 24), ("a", 40, 41)];
    let decided = decide(&with_default(r#""maps": []"#), Abilities::ALL, &stays, 42);
    let expected = ["1 a load", "13 a evict", "23 a respawn", "29 a evict", "39 a unload"];
    assert_eq!(decided, [&expected[..], &["40 a load"]].concat());
}

#[test]
fn a_step_that_the_host_cannot_take_or_a_boss_would_not_survive_is_never_decided() {
    let json = with_default(r#""maps": [{"map": "b", "policy": "Lazy", "has_boss": true}]"#);
    let stays = [("a", 1, 2), ("b", 1, 2)];
    let steps = |can: Steps, boss_timers_survive: Steps| {
        decide(&json, Abilities { can, boss_timers_survive, ..Abilities::ALL }, &stays, 60)
            .split_off(2)
    };
    let only = |step: Step| Steps::from_iter([step]);
    assert_eq!(steps(Steps::ALL, Steps::NONE), ["7 a evict", "17 a unload"]);
    assert_eq!(steps(Steps::ALL, only(Step::Evict)), ["7 a evict", "7 b evict", "17 a unload"]);
    assert_eq!(steps(only(Step::Evict), Steps::NONE), ["7 a evict"]);
    assert_eq!(steps(only(Step::Unload), Steps::ALL), ["17 a unload", "17 b unload"]);
}

#[test]
fn a_weekly_window_keeps_its_local_time_when_the_clocks_change() {
    let json = with_default(
        r#""timezone": "Europe/Berlin", "maps": [{"map": "a", "unload_after_s": 60,
            "preload": [{"weekday": "Saturday", "time": "20:00", "duration_s": 3600}]}]"#,
    );
    // 18:00 UTC, and a week later 19:00 UTC.
    let expected = ["1080 a preload", "1140 a unload", "11220 a preload", "11280 a unload"];
    assert_eq!(decide(&json, Abilities::ALL, &[("a", 1090, 1100)], 12_000), expected);
}

#[test]
fn the_cap_unloads_the_map_nearest_its_time_out() {
    let json = with_default(r#""max_loaded": 2, "maps": [{"map": "a", "unload_after_s": 3600}]"#);
    let decided = decide(&json, Abilities::ALL, &[("a", 1, 2), ("b", 2, 3), ("c", 4, 9)], 6);
    assert_eq!(decided, ["1 a load", "2 b load", "4 c load", "4 b unload"]);
}

#[test]
fn the_cap_never_refuses_a_player() {
    let json = with_default(r#""max_loaded": 2, "maps": [{"map": "a", "unload_after_s": 3600}]"#);
    let decided = decide(&json, Abilities::ALL, &[("a", 1, 5), ("b", 2, 9), ("c", 4, 9)], 6);
    assert_eq!(decided, ["1 a load", "2 b load", "4 c load", "5 a unload"]);
}

#[test]
fn the_forecast_loads_a_map_while_someone_is_next_door_and_unloads_it_when_they_go() {
    let json = with_default(
        r#""maps": [], "forecast": {"sweep_s": 60, "keep_rate": 1, "preload_rate": 2,
            "settle_s": 0, "settled_share": 0.5, "return_s": 0, "mean_s": 0,
            "maps": [{"map": "b", "weight": 1, "min_idle_s": 0, "server_rate": 0, "return_rate": 0,
                      "sources": [{"map": "a", "rate": 3}]}]}"#,
    );
    // A newcomer on a gives 3 an hour, and once settled 1.5, which still keeps b.
    // Nothing is preloaded before its first visit.
    let decided = decide(&json, Abilities::ALL, &[("a", 1, 2), ("b", 3, 4), ("a", 5, 8)], 9);
    assert_eq!(decided, ["1 a load", "3 b load", "4 b unload", "5 b preload", "8 b unload"]);
}
