use serde_json::json;

use super::{log, ticks};
use crate::sandbox::{Sandbox, assert_says, map, names};

/// An hour of a day of January 2026. Each map has its players and its tick in milliseconds.
fn hour(day: u32, version: &str, maps: &[(&str, u32, u32)]) -> String {
    let time = |minute: u32| format!("2026-01-{day:02}T20:{minute:02}:00");
    let mut rows = format!("{0},s,start\n{0},s,version,,,{version}\n", time(0));
    for (map, players, ms) in maps {
        rows.extend(
            (0..*players).map(|player| format!("{},s,enter,{map},{map}{player}\n", time(0))),
        );
        rows.extend([0, 15, 30, 45].map(|minute| ticks(&time(minute), "s", &[(map, *ms)])));
    }
    rows + &format!("2026-01-{day:02}T21:00:00,s,stop\n")
}

fn two_days(old: &str, new: &str) -> Sandbox {
    let before =
        [("popular", 2, 2), ("slower", 2, 2), ("both", 2, 2), ("empty", 0, 1), ("same", 1, 5)];
    let after = [
        ("popular", 8, 8),
        ("slower", 2, 4),
        ("both", 4, 12),
        ("empty", 0, 2),
        ("same", 1, 5),
        ("added", 1, 9),
    ];
    log(&(hour(5, old, &before) + &hour(6, new, &after)))
}

#[test]
fn a_rise_that_more_players_explain_is_not_named() {
    let sandbox = two_days("1", "1");
    let answer = sandbox.json("compare --before 2026-01-05 --after 2026-01-06..2026-01-06");
    assert_eq!(names(&answer["maps"]), ["both", "slower", "empty"]);
    assert_eq!(["both", "slower"].map(|name| &map(&answer, name)["times_expected"]), [3.0, 2.0]);
    assert_eq!(answer["not_compared"], json!(["added"]));
    assert_eq!([&answer["before"]["mean_players"], &answer["after"]["mean_players"]], [7.0, 16.0]);
    assert_eq!(answer["window"]["observed_minutes"], 120.0);
    for same in ["compare", "compare --after 2026-01-06", "compare --before 2026-01-05"] {
        assert_eq!(sandbox.json(same), answer, "{same}");
    }
    assert_eq!(names(&sandbox.json("compare --factor 0")["maps"]).len(), 5);
    assert_says(&sandbox.fails(1, "compare --days 1"), &["nothing to compare"]);
    assert_says(&sandbox.fails(2, "compare --before 2026-01-06..2026-01-05"), &["is after"]);
}

#[test]
fn content_versions_are_ordered_by_time_unless_they_are_named() {
    let sandbox = two_days("9", "10");
    let answer = sandbox.json("compare");
    assert_eq!([&answer["before"]["version"], &answer["after"]["version"]], ["9", "10"]);
    assert_eq!(names(&answer["maps"]), ["both", "slower", "empty"]);
    assert_eq!(sandbox.json("compare --versions 10 9")["maps"], json!([]));
    assert_says(&sandbox.fails(1, "compare --versions 9 11"), &["\"11\"", "9, 10"]);
}
