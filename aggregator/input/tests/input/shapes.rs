//! Stays and counts, and files given to the wrong command.

use maplens_input::HistoryKind::{self, *};
use maplens_input::{Action, Field, Qualifiers, ReadOptions};
use maplens_spool::PlayerKey;
use maplens_summary::Calendar;

use crate::catalogs;
use crate::reader::*;

const STAYS: &str = "map,user_id,timestamp,exit_timestamp
harbor,101,1741975200,1741978800
harbor,102,1741976100,1741977900
";
const COUNTS: &str = "timestamp,map,players\n1741975200,harbor,20\n1741975800,harbor,25\n";

fn stay(header: &str, row: &str) -> Result<(maplens_summary::Timestamp, Action), String> {
    let fact = history(Stays, format!("{header},char_id,map\n{row},7,harbor\n"), &options())?
        .facts
        .remove(0);
    Ok((fact.time, fact.action))
}

#[test]
fn a_stay_over_midnight_is_found_under_its_common_names() {
    let player = PlayerKey::default().hash("7");
    let both = "2025-03-14 23:30,2025-03-15 00:15";
    let forms = [
        ("entry,exit", both),
        ("Entered At,Left At", both),
        ("login_time,logout_time", both),
        ("start,end", both),
        ("time_in,time_out", both),
        ("date,from,to", "2025-03-14,23:30,00:15"),
        ("start_date,start_time,end_date,end_time", "2025-03-14,23:30,2025-03-15,00:15"),
    ];
    let until = Some(at("2025-03-15T00:15:00Z"));
    for (header, row) in forms {
        assert_eq!(
            stay(header, row),
            Ok((at("2025-03-14T23:30:00Z"), Action::Stay { player, until })),
            "{header}"
        );
    }
}

#[test]
fn a_placeholder_for_the_exit_leaves_a_stay_open() {
    let player = PlayerKey::default().hash("7");
    for open in ["", "NULL", "0", "0000-00-00 00:00:00", "9999-12-31 23:59:59"] {
        assert_eq!(
            stay("entry,exit", &format!("1741975200,{open}")).unwrap().1,
            Action::Stay { player, until: None }
        );
    }
}

#[test]
fn an_impossible_exit_is_a_bad_row() {
    assert_says(
        &stay("entry,exit", "1741975200,1741975100").unwrap_err(),
        &["line 2", "before the entry"],
    );
    assert_says(
        &stay("entry,exit", "1741975200,2099-01-01 00:00").unwrap_err(),
        &["in the future"],
    );
}

#[test]
fn a_count_is_a_whole_number_of_players() {
    let read = |heading: &str, count: &str| {
        history(Counts, format!("time;map;{heading}\n1741975200;harbor;{count}\n"), &options())
            .map(Reading::actions)
    };
    for heading in ["players", "COUNT(*)", "count(char_id)", "Players Online"] {
        assert_eq!(read(heading, "1.250"), Ok(vec![Action::Counted { players: 1250, idle: 0 }]));
    }
    for (count, cause) in [("2.5", "whole"), ("-2", "negative"), ("2000001", "limit")] {
        assert_says(&read("players", count).unwrap_err(), &["line 2", cause]);
    }
}

#[test]
fn a_file_of_another_shape_is_refused_with_the_right_command() {
    let files: [(Option<HistoryKind>, &str, &str); 5] = [
        (Some(Events), EVENTS, "events"),
        (Some(Presence), POLLS, "presence"),
        (Some(Stays), STAYS, "stays"),
        (Some(Counts), COUNTS, "counts"),
        (None, "map,width\nharbor,300\n", "catalog"),
    ];
    for (own, file, command) in files {
        let hint = format!("`maplens import {command}`");
        for kind in [Events, Presence, Stays, Counts].into_iter().filter(|kind| Some(*kind) != own)
        {
            assert_says(&history(kind, file, &skipping()).unwrap_err(), &[&hint]);
        }
        if own.is_some() {
            assert_says(&catalogs::read(file).unwrap_err(), &[&hint]);
        }
    }
    let as_ids = naming(Field::Player, "players");
    assert_says(&polls(COUNTS, &as_ids).unwrap_err(), &["import counts"]);
    let characters = "time,char_id,map,online\n1741975200,7,harbor,1\n";
    assert_says(&history(Counts, characters, &options()).unwrap_err(), &["import presence"]);
}

#[test]
fn polls_with_some_other_time_or_an_odd_heading_are_still_polls() {
    let rows = "1741975200,7,harbor,X\n1741975200,8,harbor,X\n1741975800,7,harbor,X\n";
    for (heading, cell) in [
        ("logout_time", "1741900000"),
        ("until", "1750000000"),
        ("action", "fishing"),
        ("end", "soon"),
    ] {
        let file = format!("time,player,map,{heading}\n{}", rows.replace('X', cell));
        assert_eq!(polls(file, &options()).map(|got| got.report.rows), Ok(3), "{heading}");
    }
    let named = naming(Field::Player, "players");
    assert_eq!(polls(POLLS.replace("player", "players"), &named).unwrap().report.rows, 12);
}

#[test]
fn bots_are_known_by_a_pattern_for_their_id_or_name() {
    let file = "time,char_id,name,map,autotrade\n".to_owned()
        + &["1,BOT_guard,0", "2,[GM]Ash,no", "3,Mira,1", "900,Oren,"]
            .map(|row| {
                row.rsplit_once(',')
                    .map(|(who, idle)| format!("1741975200,{who},harbor,{idle}\n"))
                    .unwrap()
            })
            .concat();
    let ignored_players = ["bot_*", "[GM]*", "9[0-9]?", "nobody"].map(String::from).to_vec();
    let flags = ReadOptions { ignored_players, ..naming(Field::Idle, "autotrade") };
    let reading = polls(file, &flags).unwrap();
    assert_eq!(reading.report.matched_patterns, flags.ignored_players[..3]);
    let marks = |action: &Action| {
        let Qualifiers { is_ignored, is_idle, .. } = action.parts().1;
        (*is_ignored, *is_idle)
    };
    let expected = [(true, false), (true, false), (false, true), (true, false)];
    assert_eq!(reading.actions().iter().map(marks).collect::<Vec<_>>(), expected);
}

#[test]
fn a_stay_over_the_night_in_which_clocks_change_has_its_true_length() {
    let in_berlin = ReadOptions { calendar: Calendar(chrono_tz::Europe::Berlin), ..options() };
    let cases = [
        ("2026-03-28,23:00,04:00", 240),
        ("2025-10-25,23:00,04:00", 360),
        ("2026-03-29,23:00,02:30", 210),
        ("2026-03-27,23:00,00:00", 60),
    ];
    for (times, minutes) in cases {
        let file = format!("date,from,to,player,map\n{times},7,harbor\n");
        let fact = history(Stays, file, &in_berlin).unwrap().facts.remove(0);
        let player = PlayerKey::default().hash("7");
        let until = Some(fact.time + minutes * 60_000);
        assert_eq!(fact.action, Action::Stay { player, until }, "{times}");
    }
}

#[test]
fn an_exit_that_may_be_in_either_pass_of_a_repeated_hour_is_a_bad_row() {
    let in_berlin = ReadOptions { calendar: Calendar(chrono_tz::Europe::Berlin), ..options() };
    let file = "entry,exit,player,map\n2025-10-26 01:00,2025-10-26 02:30,7,harbor\n";
    assert_says(&history(Stays, file, &in_berlin).unwrap_err(), &["line 2", "comes twice"]);
}

#[test]
fn a_count_that_a_monitor_could_not_take_is_no_zero() {
    for unknown in ["-1", "NaN", "-", "", "NULL"] {
        let file = format!("{COUNTS}1741975200,attic,{unknown}\n");
        let reading = history(Counts, file, &options()).unwrap();
        assert_eq!(reading.actions()[2], Action::Uncounted);
    }
}

#[test]
fn a_row_of_totals_is_left_out() {
    let per_poll = "1741975200,Total,20\n1741975800,Total,25\n";
    for totals in ["Total,,45\n", ",Grand Total,45\n", "TOTAL:,45", "Total (2 rows),,45", per_poll]
    {
        let reading = history(Counts, format!("{COUNTS}{totals}"), &options()).unwrap();
        assert_eq!(reading.maps(), ["harbor", "harbor"], "{totals}");
    }
}

#[test]
fn a_map_called_total_that_is_no_sum_is_a_map() {
    let reading = history(Counts, format!("{COUNTS}1741975200,Total,3\n"), &options()).unwrap();
    assert_eq!(reading.maps(), ["harbor", "harbor", "Total"]);
}
