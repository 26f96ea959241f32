//! The world's players: by day, their growth, where they go and where they quit.

use std::collections::BTreeSet;

use chrono::{DateTime, Datelike, TimeDelta, Timelike, Utc};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};

use crate::sandbox::{Host, Sandbox, assert_figures, assert_says, map, names};
use crate::sql::rows;

/// Ann goes from the town to the cave and logs out there. Bob plays twice in the town.
const EVENING: &str = "
    2026-03-01T20:00:00Z,a,enter,town,ann
    2026-03-01T20:10:00Z,a,leave,town,ann
    2026-03-01T20:10:00Z,a,enter,cave,ann
    2026-03-01T20:40:00Z,a,leave,cave,ann
    2026-03-01T20:20:00Z,a,enter,town,bob
    2026-03-01T20:30:00Z,a,leave,town,bob
    2026-03-01T20:50:00Z,a,enter,town,bob
    2026-03-01T21:00:00Z,a,leave,town,bob
    2026-03-01T22:00:00Z,a,stop";

fn first_day(sandbox: &Sandbox) -> Value {
    sandbox.json("players")["days"][0].take()
}

fn at(minute: i64) -> DateTime<Utc> {
    "2026-03-02T00:00:00Z".parse::<DateTime<Utc>>().unwrap() + TimeDelta::minutes(minute)
}

#[test]
fn a_log_gives_the_days_players() {
    let expected = json!({"day": "2026-03-01", "unique_players": 2, "mean_players": 0.5,
        "peak_players": 2, "sessions": 3});
    assert_figures(&first_day(&Sandbox::with_events(EVENING)), expected);
}

#[test]
fn a_probe_gives_the_days_players() {
    let sandbox = Sandbox::new();
    let host = Host::start(&sandbox, "a", "2026-03-01T20:00:00Z");
    let town = host.probe.register("town");
    let cave = host.probe.register("cave");
    town.enter(1);
    host.pass_minutes(10);
    town.leave(1);
    cave.enter(1);
    town.enter(2);
    host.pass_minutes(10);
    drop(host);
    sandbox.ok("collect spool");
    let expected =
        json!({"unique_players": 2, "mean_players": 1.5, "peak_players": 2, "sessions": 2});
    assert_figures(&first_day(&sandbox), expected);
}

#[test]
fn counts_give_how_many_were_online_but_not_who() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "counts.csv",
        "time,map,count\n2026-03-01 10:00,town,9\n2026-03-01 10:00,cave,1\n\
         2026-03-01 10:05,town,4\n2026-03-01 10:05,cave,8\n",
    );
    sandbox.ok("import counts counts.csv --interval 5m");
    let expected =
        json!({"unique_players": null, "mean_players": 11.0, "peak_players": 12, "sessions": null});
    assert_figures(&first_day(&sandbox), expected);
}

#[test]
fn a_peak_that_lasts_a_second_counts() {
    let sandbox = Sandbox::with_events(
        "2026-03-01T20:00:00Z,a,enter,town,ann
         2026-03-01T20:00:02Z,a,enter,cave,bob
         2026-03-01T20:00:03Z,a,leave,town,ann
         2026-03-01T20:01:00Z,a,stop",
    );
    assert_eq!(first_day(&sandbox)["peak_players"], 2);
}

#[test]
fn the_peaks_of_servers_add_up_only_where_they_coincide() {
    let sandbox = Sandbox::with_events(
        "2026-03-01T10:00:00Z,east,enter,town,ann
         2026-03-01T10:00:00Z,east,enter,town,bob
         2026-03-01T11:00:00Z,east,leave,town,bob
         2026-03-01T11:00:00Z,west,enter,cave,bob
         2026-03-01T11:30:00Z,west,enter,cave,cat
         2026-03-01T12:00:00Z,east,stop
         2026-03-01T12:00:00Z,west,stop",
    );
    assert_figures(&first_day(&sandbox), json!({"unique_players": 3, "peak_players": 3}));
}

#[test]
fn random_polls_give_what_counting_their_rows_does() {
    const POLLS_A_DAY: i64 = 24;
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let mut csv = "time,player,map\n".to_owned();
    let mut expected = Vec::new();
    let mut before = BTreeSet::new();
    for day in 0..3 {
        let mut seen = BTreeSet::new();
        let mut sizes = Vec::new();
        let mut sessions = 0;
        for poll in day * POLLS_A_DAY..(day + 1) * POLLS_A_DAY {
            let online =
                BTreeSet::from_iter((0..60).filter(|id| *id == 0 || random.random_bool(0.08)));
            for id in &online {
                csv += &format!("{},{id},map{}\n", at(poll * 60), random.random_range(0..4));
            }
            sessions += online.difference(&before).count();
            sizes.push(online.len());
            seen.extend(online.iter().copied());
            before = online;
        }
        expected.push(json!({"unique_players": seen.len(), "sessions": sessions,
            "peak_players": sizes.iter().max(),
            "mean_players": sizes.iter().sum::<usize>() as f64 / POLLS_A_DAY as f64}));
    }
    let sandbox = Sandbox::new();
    sandbox.write("polls.csv", csv);
    sandbox.ok("import presence polls.csv --interval 1h");
    let days = sandbox.json("players")["days"].take();
    assert_eq!(days.as_array().unwrap().len(), expected.len());
    expected.into_iter().enumerate().for_each(|(day, figures)| assert_figures(&days[day], figures));
}

#[test]
fn a_map_has_the_length_of_its_visits() {
    let maps = Sandbox::with_events(EVENING).json("maps");
    assert_eq!(["town", "cave"].map(|name| &map(&maps, name)["mean_visit_minutes"]), [10.0, 30.0]);
}

#[test]
fn a_session_ends_on_the_map_that_was_not_left_for_another() {
    let sandbox = Sandbox::with_events(EVENING);
    let ends = |name| sandbox.json(&format!("maps --map {name}"))["maps"][0]["session_ends"].take();
    assert_eq!(["town", "cave"].map(ends), [2, 1]);
}

#[test]
fn a_move_between_aliases_is_no_session() {
    let sandbox = Sandbox::with_events(EVENING);
    sandbox.write("maplens.toml", "[aliases]\ncave = 'town'");
    assert_eq!(sandbox.json("players")["sessions"], 3);
    assert_eq!(sandbox.json("maps")["maps"][0]["session_ends"], 3);
}

#[test]
fn a_map_on_which_players_quit_stands_out() {
    // All go from the town to the maze, where 25 of 30 give up. The others go on to the keep.
    let mut log = String::new();
    for player in 0..30 {
        let route = ["town", "maze", "keep", "town"];
        for (step, name) in route.iter().take(if player < 25 { 2 } else { 4 }).enumerate() {
            log += &format!("{},a,enter,{name},{player}\n", at(step as i64));
        }
    }
    let answer = Sandbox::with_events(&format!("{log}{},a,stop", at(60))).json("players");
    assert_eq!(names(&answer["quit_maps"]), ["maze"]);
    assert_says(answer["verdict"].as_str().unwrap(), &["quit on maze: 83.3%", "12.5% elsewhere"]);
}

#[test]
fn flows_are_a_table() {
    let sandbox = Sandbox::with_events(EVENING);
    let expected = json!([{"from_map": "town", "to_map": "cave", "moves": 1}]);
    assert_eq!(rows(&sandbox, "FROM flows", ""), expected);
    assert_eq!(sandbox.json("export --table flows")["rows"], expected);
}

#[test]
fn the_worlds_days_are_a_table() {
    let sandbox = Sandbox::with_events(EVENING);
    let expected = json!([first_day(&sandbox)]);
    assert_eq!(rows(&sandbox, "FROM world_days", ""), expected);
    assert_eq!(sandbox.json("export --table world-days")["rows"], expected);
}

/// Hourly counts from a Monday on, with busy evenings, busier weekends and noise. `level` gives
/// the players by the weeks gone, or `None` for an outage.
pub fn counted_world(days: i64, level: impl Fn(f64) -> Option<f64>) -> Sandbox {
    let mut random = ChaCha8Rng::seed_from_u64(2);
    let mut csv = "time,map,count\n".to_owned();
    for hour in 0..days * 24 {
        let time = at(hour * 60);
        let evening = if time.hour() >= 18 { 2.0 } else { 0.6 };
        let weekend = if time.weekday().number_from_monday() > 5 { 1.8 } else { 0.8 };
        let noise = random.random_range(0.8..1.2);
        if let Some(level) = level(hour as f64 / 168.0) {
            csv += &format!("{time},town,{:.0}\n", level * evening * weekend * noise);
        }
    }
    let sandbox = Sandbox::new();
    sandbox.write("counts.csv", csv);
    sandbox.ok("import counts counts.csv --interval 1h");
    sandbox
}

fn growth(sandbox: &Sandbox) -> Option<f64> {
    sandbox.json("players --days 42")["weekly_growth"].as_f64()
}

#[test]
fn a_growth_of_six_percent_a_week_reads_as_that() {
    let growth = growth(&counted_world(30, |weeks| Some(40.0 * 1.06_f64.powf(weeks)))).unwrap();
    assert!((0.05..=0.07).contains(&growth), "{growth}");
}

#[test]
fn a_small_world_that_grows_in_steps_has_a_trend() {
    let levels = [41.0, 45.0, 47.0, 49.0, 52.0, 55.0];
    let sandbox = counted_world(42, |weeks| Some(levels[weeks as usize]));
    assert!((0.05..=0.07).contains(&growth(&sandbox).unwrap()));
    assert_says(&sandbox.ok("split --days 42").stdout, &["growing by 5."]);
}

#[test]
fn an_outage_over_the_first_weekend_is_no_growth() {
    let sandbox = counted_world(28, |weeks| (!(0.6..1.1).contains(&weeks)).then_some(40.0));
    assert!(growth(&sandbox).unwrap().abs() < 0.01);
    assert_says(&sandbox.ok("players").stdout, &["no clear trend"]);
}

#[test]
fn a_shrinking_world_is_called_that() {
    let sandbox = counted_world(28, |weeks| Some(400.0 * 0.9_f64.powf(weeks)));
    assert!((growth(&sandbox).unwrap() + 0.1).abs() < 0.01);
    assert_says(&sandbox.ok("players").stdout, &["falling by"]);
}

#[test]
fn under_two_weeks_give_no_growth() {
    assert_eq!(growth(&counted_world(13, |weeks| Some(40.0 * (1.0 + weeks)))), None);
}
