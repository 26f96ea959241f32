//! The time between polls is measured, and a wrong `--interval` is refused.

use std::time::Duration;

use maplens_input::{Action, MapIndex, PollTimes, Row, Spacing};
use maplens_summary::Timestamp;

use crate::reader::assert_says;

/// Each listing is a second and a player.
fn times_of(listings: impl IntoIterator<Item = (i64, u64)>) -> PollTimes {
    let mut times = PollTimes::default();
    for (second, player) in listings {
        let time = Timestamp(1_741_975_200_000 + second * 1000);
        let action = Action::Listed(player);
        times.add("main", &Row { time, map: Some(MapIndex(0)), instance: None, action });
    }
    times
}

fn at_minutes(minutes: &[i64]) -> PollTimes {
    times_of(minutes.iter().map(|minute| (minute * 60, 7)))
}

/// 50 polls, 10 minutes apart, of 1,000 players whose rows take 250 seconds to write.
fn slow_polls() -> PollTimes {
    times_of((0..50_000).map(|row| (row / 1000 * 600 + row % 1000 / 4, row as u64 % 1000)))
}

#[test]
fn polls_further_apart_than_the_interval_are_refused_with_their_spacing() {
    let message = at_minutes(&[0, 60, 120]).check(Duration::from_mins(5)).unwrap_err();
    assert_says(&message, &["1h apart, not 5m", "--interval 1h", "--trust-interval"]);
}

#[test]
fn polls_closer_than_the_interval_are_refused_with_their_spacing() {
    let message = at_minutes(&[0, 1, 2, 3, 4]).check(Duration::from_mins(10)).unwrap_err();
    assert_says(&message, &["--interval 1m"]);
}

#[test]
fn rows_at_uneven_times_are_sent_to_the_import_of_moves() {
    let message = at_minutes(&[0, 41, 87, 122]).check(Duration::from_mins(5)).unwrap_err();
    assert_says(&message, &["`maplens import events --moves`"]);
}

#[test]
fn outages_do_not_contradict_the_interval() {
    assert_eq!(at_minutes(&[0, 10, 600, 2000, 2010]).check(Duration::from_mins(10)), Ok(()));
}

#[test]
fn a_poll_that_takes_minutes_to_write_is_one_poll() {
    let interval = Duration::from_mins(10);
    assert_eq!(slow_polls().check(interval), Ok(()));
    assert_eq!(slow_polls().spacing(interval), Spacing { polls: 50, usual_gap: Some(interval) });
}

#[test]
fn an_interval_that_would_cut_slow_polls_into_pieces_is_refused() {
    assert_says(&slow_polls().check(Duration::from_mins(1)).unwrap_err(), &["--interval 10m"]);
}

#[test]
fn polls_on_a_slower_beat_are_refused_though_each_would_stand_until_the_next() {
    let message = at_minutes(&[0, 10, 20, 30, 40]).check(Duration::from_mins(5)).unwrap_err();
    assert_says(&message, &["--interval 10m"]);
}

#[test]
fn one_poll_by_hand_does_not_hide_a_wrong_interval() {
    let times = at_minutes(&[0, 60, 65, 120, 180, 240, 300]);
    assert_says(&times.check(Duration::from_mins(5)).unwrap_err(), &["--interval 1h"]);
}

#[test]
fn a_busy_log_of_moves_is_not_taken_for_polls() {
    let mut times = PollTimes::default();
    for player in 0..50 {
        let mut second = player * 37;
        for step in 0..20 {
            second += 300 + (player * 131 + step * 577) % 1500;
            let time = Timestamp(1_741_975_200_000 + second * 1000);
            let map = Some(MapIndex(step as u32 % 3));
            let action = Action::Listed(player as u64);
            times.add("main", &Row { time, map, instance: None, action });
        }
    }
    assert_says(&times.check(Duration::from_mins(5)).unwrap_err(), &["events --moves"]);
}
