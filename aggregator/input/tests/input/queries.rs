//! `--query` reshapes a file's rows, and can do nothing else.

use maplens_input::{FileForm, ReadOptions};

use crate::reader::*;

pub fn querying(query: &str) -> ReadOptions {
    ReadOptions { form: FileForm { query: Some(query.into()), ..FileForm::default() }, ..options() }
}

#[test]
fn every_saved_form_passes_through_a_query_unchanged() {
    let expected = events(EVENTS, &options()).unwrap().facts;
    let json = ("JSON", include_bytes!("../../../../sample-data/files/events.jsonl").to_vec());
    for (form, bytes) in crate::saved_forms::forms_of(EVENTS).into_iter().chain([json]) {
        let facts = events(bytes, &querying("SELECT * FROM rows;")).map(|reading| reading.facts);
        assert_eq!(facts, Ok(expected.clone()), "{form}");
    }
}

#[test]
fn names_that_look_like_numbers_stay_as_they_are_written() {
    let file = "time,player,map\n1741975200,7,007\n1741975200,8,1.10\n";
    assert_eq!(polls(file, &querying("FROM rows")).unwrap().maps(), ["007", "1.10"]);
}

#[test]
fn the_header_is_found_under_a_title_though_no_heading_is_a_usual_one() {
    let file = "Wer ist wo;;\n\nZeit;Spieler;\"Karte \"\"alt\"\"\"\n1741975200;7;harbor\n";
    let query = r#"SELECT Zeit AS time, Spieler AS player, "Karte ""alt""" AS map FROM rows"#;
    assert_eq!(polls(file, &querying(query)).unwrap().maps(), ["harbor"]);
}

#[test]
fn a_nested_key_is_a_column_named_by_its_path() {
    let file = r#"{"time":1741975200,"who":{"id":7,"at":{"map":"harbor"}}}"#;
    let query = r#"SELECT time, "who.id" AS player, "who.at.map" AS map FROM rows"#;
    assert_eq!(polls(file, &querying(query)).unwrap().maps(), ["harbor"]);
}

#[test]
fn a_long_result_keeps_its_order() {
    let query = "SELECT to_timestamp(1741975200 + n) AS time, 7 AS player, 'harbor' AS map \
                 FROM range(70000) AS numbers(n)";
    let times = polls(POLLS, &querying(query)).unwrap().facts.into_iter().map(|fact| fact.time);
    assert!(times.eq((0..70_000).map(|second| at("2025-03-14T18:00:00Z") + second * 1000)));
}

#[test]
fn a_mistake_is_shown_with_the_columns_that_there_are() {
    let message = polls(POLLS, &querying("SELECT zone FROM rows")).unwrap_err();
    assert_says(&message, &["their.file", "zone", "\"time\", \"player\", \"map\""]);
}

#[test]
fn a_bad_row_of_the_file_is_named_by_its_line_in_the_file() {
    let file = format!("{POLLS}1741975200,7,Harbor, North\n");
    assert_says(&polls(file, &querying("FROM rows")).unwrap_err(), &["their.file, line 14"]);
}

#[test]
fn a_query_reads_no_other_file() {
    let folder = tempfile::tempdir().unwrap();
    let other = folder.path().join("other.csv");
    std::fs::write(&other, POLLS).unwrap();
    let query = format!("FROM read_csv('{}')", other.display());
    assert_says(&polls(POLLS, &querying(&query)).unwrap_err(), &["disabled"]);
}

#[test]
fn a_query_is_only_ever_one_select() {
    for query in ["DROP TABLE rows", "FROM rows; FROM rows", "LOAD json", "SET threads = 1"] {
        assert_says(&polls(POLLS, &querying(query)).unwrap_err(), &["one SELECT"]);
    }
}

#[test]
fn a_query_has_the_memory_that_the_manual_states() {
    let query = "SELECT time, player, current_setting('memory_limit') AS map FROM rows LIMIT 1";
    assert_eq!(polls(POLLS, &querying(query)).unwrap().maps(), ["2.0 GiB"]);
}
