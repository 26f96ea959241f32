//! Rows that say different things of one map or player at one time.

use maplens_input::Field;
use maplens_input::HistoryKind::{Counts, Stays};

use crate::reader::*;

#[test]
fn two_counts_of_a_map_in_one_poll_need_the_column_that_tells_them_apart() {
    for second_row in ["1741975200,us,harbor,5", "1741975200,us,harbor,9", "1741975202,us,harbor,5"]
    {
        let file = format!("time,host,map,players\n1741975200,eu,harbor,9\n{second_row}\n");
        let message = history(Counts, &file, &skipping()).unwrap_err();
        assert_says(&message, &["line 3", "on line 2", "--server-column", "--instance-column"]);
        for field in [Field::Server, Field::Instance] {
            assert_eq!(history(Counts, &file, &naming(field, "host")).unwrap().report.rows, 2);
        }
    }
}

#[test]
fn a_count_that_is_written_twice_is_no_contradiction() {
    let file = "time,map,players\n1741975200,harbor,9\n1741975200,harbor,9\n";
    assert_eq!(history(Counts, file, &options()).unwrap().report.rows, 2);
}

#[test]
fn an_account_that_is_twice_in_a_poll_needs_the_flag() {
    let file = "time,account_id,map\n1741975200,10,harbor\n1741975200,10,harbor\n";
    assert_says(&polls(file, &options()).unwrap_err(), &["two characters", "--player-column"]);
    assert_eq!(polls(file, &naming(Field::Player, "account_id")).unwrap().report.rows, 2);
}

#[test]
fn ids_that_an_export_lost_are_refused() {
    let file =
        ["101", "102", "103"].iter().fold(POLLS.to_owned(), |rows, id| rows.replace(id, "?"));
    assert_says(&polls(file, &options()).unwrap_err(), &["two maps at once", "--player-column"]);
}

#[test]
fn a_player_who_moves_during_a_poll_is_no_reason_to_refuse_it() {
    let file = "time,player,map\n1741975200,7,harbor\n1741975200,7,marsh\n";
    assert_eq!(polls(file, &options()).unwrap().report.rows, 2);
}

#[test]
fn a_sessions_times_on_each_of_its_maps_are_not_taken_for_stays() {
    let file = "player,map,entry,exit
        7,harbor,1741975200,1741978800
        7,marsh,1741975200,1741978800";
    assert_says(&history(Stays, file, &skipping()).unwrap_err(), &["a whole session", "--query"]);
}

#[test]
fn overlapping_stays_of_an_account_need_the_flag() {
    let file = "account_id,map,entry,exit
        10,harbor,1741975200,1741978800
        10,marsh,1741976000,1741977000";
    assert_says(&history(Stays, file, &options()).unwrap_err(), &["two characters", "line 2"]);
    assert!(history(Stays, file, &naming(Field::Player, "account_id")).is_ok());
    let one_after_another = file.replace("1741978800", "1741976030");
    assert!(history(Stays, one_after_another, &options()).is_ok());
}
