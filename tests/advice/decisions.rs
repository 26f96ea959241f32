//! `backtest --decisions`, who waits, and what is said where there can be no forecast.

use crate::sandbox::{Sandbox, assert_says, map};

fn decisions(sandbox: &Sandbox, flags: &str) -> Vec<String> {
    sandbox.ok(&format!("backtest {flags} --decisions decisions.csv"));
    let csv = std::fs::read_to_string(sandbox.path("decisions.csv")).unwrap();
    csv.lines().skip(1).map(|line| line.replace("2026-06-01T", "").replace(":00Z", "")).collect()
}

/// Three come to the cave together at noon, and one more at 12:40.
fn polled() -> Sandbox {
    let sandbox = Sandbox::new();
    let mut rows = vec!["time,player,map".to_owned()];
    for (minute, in_cave) in [(0, 3), (10, 0), (20, 0), (30, 0), (40, 1)] {
        rows.push(format!("2026-06-01T12:{minute:02}:00Z,vendor,town"));
        rows.extend(
            (0..in_cave).map(|player| format!("2026-06-01T12:{minute:02}:00Z,{player},cave")),
        );
    }
    sandbox.write("polls.csv", rows.join("\n"));
    sandbox.ok("import presence polls.csv --interval 10m");
    sandbox
}

#[test]
fn on_polls_decisions_fall_on_polls() {
    let sandbox = polled();
    let unloaded = ["12:00,cave,load", "12:10,cave,evict", "12:30,cave,unload", "12:40,cave,load"];
    assert_eq!(decisions(&sandbox, "--unload-after 20m --map cave"), unloaded);
}

#[test]
fn an_entry_beats_a_time_out_of_its_instant() {
    let sandbox = polled();
    let kept = ["12:00,cave,load", "12:10,cave,evict", "12:40,cave,respawn"];
    assert_eq!(decisions(&sandbox, "--unload-after 30m --map cave"), kept);
}

#[test]
fn every_player_of_a_party_waits_for_its_load() {
    let answer = polled().json("backtest --unload-after 20m");
    let cave = map(&answer, "cave");
    assert_eq!([&cave["first_loads"], &cave["cold_loads"], &cave["players_waiting"]], [1, 1, 4]);
}

#[test]
fn a_weekly_window_is_replayed() {
    let sandbox = polled();
    let window = r#"{"weekday": "Monday", "time": "12:30", "duration_s": 1200}"#;
    let cave = format!(r#"{{"map": "cave", "unload_after_s": 600, "preload": [{window}]}}"#);
    sandbox.write("window.json", format!(r#"{{"maps": [{cave}]}}"#));
    let preloaded = ["12:00,cave,load", "12:20,cave,unload", "12:30,cave,preload"];
    assert_eq!(decisions(&sandbox, "--policy window.json"), preloaded);
}

#[test]
fn a_cap_on_loaded_maps_is_replayed() {
    let sandbox = polled();
    sandbox.write("cap.json", r#"{"max_loaded": 1, "maps": [{"map": "cave", "policy": "Lazy"}]}"#);
    let capped = ["12:00,cave,load", "12:10,cave,unload", "12:40,cave,load"];
    assert_eq!(decisions(&sandbox, "--policy cap.json"), capped);
}

#[test]
fn where_there_can_be_no_forecast_the_cause_is_told_and_time_outs_are_exported() {
    let finding = |sandbox: &Sandbox| {
        let advice = sandbox.json("recommend --forecast");
        assert!(advice["forecast"].is_null() && advice["maps"][0].is_object());
        advice["verdict"].as_str().unwrap().to_owned()
    };
    let sandbox = polled();
    assert!(finding(&sandbox).contains("too few observed days"));
    sandbox.write("maplens.toml", "[host]\ncan = ['evict']");
    assert!(finding(&sandbox).contains("cannot preload"));

    let sandbox = Sandbox::new();
    sandbox.write("counts.csv", "time,map,players\n2026-06-01T12:00:00Z,cave,3");
    sandbox.ok("import counts counts.csv --interval 10m");
    assert!(finding(&sandbox).contains("counts of players do not say"));
}

#[test]
fn writing_a_policy_file_says_what_it_advises() {
    assert_says(
        &polled().ok("recommend --out policy.json").stderr,
        &["Change nothing yet: there is not enough data"],
    );
}

#[test]
fn those_whom_the_first_poll_finds_on_a_map_are_not_said_to_wait_for_it() {
    let sandbox = polled();
    sandbox.write("maplens.toml", "boss_maps = []\n[pins]\ncave = '20m'");
    let predicted = &sandbox.json("recommend")["predicted"];
    assert_eq!([&predicted["players_waiting"], &predicted["waiting_entries"]], [4, 1]);
}
