//! Stays whose leave was lost.

use super::{import, usage};
use crate::sandbox::Sandbox;

const EAST: &str = "
    2025-03-01T00:00:00Z,east,start
    2025-03-01T00:01:00Z,east,enter,cave,1
    2025-03-08T00:00:00Z,east,stop";

fn west_from(time: &str) -> String {
    format!("{time},west,enter,town,1\n2025-03-08T00:00:00Z,west,stop")
}

#[test]
fn an_entry_on_another_server_ends_a_stay() {
    let sandbox = Sandbox::with_events(&format!("{EAST}\n{}", west_from("2025-03-01T00:06:00Z")));
    assert_eq!(usage(&sandbox, "cave")["player_minutes"], 5.0);
}

#[test]
fn an_entry_that_is_imported_later_ends_a_stay_on_a_day_without_rows() {
    let sandbox = Sandbox::with_events(EAST);
    sandbox.import_events(&west_from("2025-03-03T00:01:00Z"));
    assert_eq!(usage(&sandbox, "cave")["player_minutes"], 2.0 * 1440.0);
}

#[test]
fn a_leave_just_after_the_entry_elsewhere_is_a_handover() {
    let leave = "2025-03-01T00:06:30Z,east,leave,cave,1";
    let sandbox =
        Sandbox::with_events(&format!("{EAST}\n{leave}\n{}", west_from("2025-03-01T00:06:00Z")));
    assert_eq!(usage(&sandbox, "cave")["player_minutes"], 5.5);
    assert_eq!(sandbox.json("status")["servers"][0]["stray_leaves"], 0);
}

#[test]
fn a_stay_ends_where_the_players_next_begins_on_another_server() {
    let sandbox = Sandbox::new();
    let stays = "server,player,map,entry,exit
        east,1,cave,2025-03-01T18:00:00Z,2025-03-01T23:00:00Z
        west,1,town,2025-03-01T18:30:00Z,2025-03-01T19:00:00Z";
    import(&sandbox, "stays", stays);
    assert_eq!(usage(&sandbox, "cave")["player_minutes"], 30.0);
}

const OPEN_STAY: &str = "player,map,start_time,end_time
    ghost,attic,2025-03-01 18:00:00,
    p1,harbor,2025-03-01 18:00:00,2025-03-01 19:00:00
    p2,harbor,2025-03-02 18:00:00,2025-03-02 19:00:00
    p0,harbor,2025-03-03 18:00:00,2025-03-03 19:00:00";

#[test]
fn a_stay_without_an_exit_counts_no_longer_than_the_longest_that_ended() {
    let sandbox = Sandbox::new();
    import(&sandbox, "stays", OPEN_STAY);
    assert_eq!(usage(&sandbox, "attic")["player_minutes"], 60.0);
}

#[test]
fn a_longer_stay_that_ends_later_raises_the_limit() {
    let sandbox = Sandbox::new();
    import(&sandbox, "stays", OPEN_STAY);
    import(
        &sandbox,
        "stays",
        "player,map,start_time,end_time\np1,harbor,2025-03-04 18:00:00,2025-03-04 21:00:00",
    );
    assert_eq!(usage(&sandbox, "attic")["player_minutes"], 180.0);
}

/// A player enters the attic and never leaves, while others stay for an hour on each of four days.
fn log_with_ghost() -> Sandbox {
    let visit = |day| {
        format!(
            "2025-03-0{day}T18:00:00Z,s,enter,town,1\n2025-03-0{day}T19:00:00Z,s,leave,town,1\n"
        )
    };
    let visits = String::from_iter((1..=4).map(visit));
    Sandbox::with_events(&format!("2025-03-01T18:00:00Z,s,enter,attic,ghost\n{visits}"))
}

#[test]
fn a_logged_entry_without_a_leave_counts_no_longer_than_the_longest_stay() {
    assert_eq!(usage(&log_with_ghost(), "attic")["player_minutes"], 60.0);
}

#[test]
fn a_leave_that_comes_after_all_restores_the_whole_stay() {
    let sandbox = log_with_ghost();
    sandbox.import_events("2025-03-05T18:00:00Z,s,leave,attic,ghost");
    assert_eq!(usage(&sandbox, "attic")["player_minutes"], 4.0 * 1440.0);
    assert_eq!(sandbox.json("status")["servers"][0]["stray_leaves"], 0);
}
