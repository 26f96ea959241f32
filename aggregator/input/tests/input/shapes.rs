//! Stays and counts, and files given to the wrong command.

use maplens_input::HistoryKind::{self, *};
use maplens_input::{Action, Qualifiers, ReadOptions};
use maplens_spool::PlayerKey;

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
fn a_stay_is_found_under_its_common_names_and_may_cross_midnight() {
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
    for open in ["", "NULL", "0", "0000-00-00 00:00:00"] {
        assert_eq!(
            stay("entry,exit", &format!("1741975200,{open}")).unwrap().1,
            Action::Stay { player, until: None }
        );
    }
    assert_says(
        &stay("entry,exit", "1741975200,1741975100").unwrap_err(),
        &["line 2", "before the entry"],
    );
    assert_says(&stay("entry,exit", "1741975200,2099-01-01 00:00").unwrap_err(), &["3660 days"]);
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
    for (count, cause) in
        [("", "no count"), ("2.5", "whole"), ("-1", "negative"), ("2000001", "limit")]
    {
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
    let as_ids = ReadOptions { player_column: Some("players".into()), ..options() };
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
    let named = ReadOptions { player_column: Some("players".into()), ..options() };
    assert_eq!(polls(POLLS.replace("player", "players"), &named).unwrap().report.rows, 12);
}

#[test]
fn bots_are_known_by_id_or_name_and_a_tag_in_brackets_is_not_a_set_of_letters() {
    let file = "time,char_id,name,map,autotrade\n".to_owned()
        + &["1,BOT_guard,0", "2,[GM]Ash,no", "3,Mira,1", "900,Oren,"]
            .map(|row| {
                row.rsplit_once(',')
                    .map(|(who, idle)| format!("1741975200,{who},harbor,{idle}\n"))
                    .unwrap()
            })
            .concat();
    let ignored_players = ["bot_*", "[GM]*", "9[0-9]?", "nobody"].map(String::from).to_vec();
    let flags = ReadOptions { ignored_players, idle_column: Some("autotrade".into()), ..options() };
    let reading = polls(file, &flags).unwrap();
    assert_eq!(reading.report.matched_patterns, flags.ignored_players[..3]);
    let marks = |action: &Action| {
        let Qualifiers { is_ignored, is_idle, .. } = action.parts().1;
        (*is_ignored, *is_idle)
    };
    let expected = [(true, false), (true, false), (false, true), (true, false)];
    assert_eq!(reading.actions().iter().map(marks).collect::<Vec<_>>(), expected);
}
