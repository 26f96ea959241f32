//! Bad input names the file, the line and the cause.

use maplens_input::MapTable;
use maplens_input::{HistoryKind, read_history};

use crate::reader::*;

const HEADER: &str = "time,player,map\n";
const ROW: &str = "1741977000,7,harbor\n";

#[test]
fn line_numbers_are_those_that_an_editor_shows() {
    let file = format!("Title\n\n{HEADER}1741977000,7,\"a\nb\"\n\nsoon,7,harbor\n");
    for line_end in ["\n", "\r\n", "\r"] {
        let message = polls(file.replace('\n', line_end), &options()).unwrap_err();
        assert_says(&message, &["their.file, line 7", "\"soon\"", "--skip-bad-rows"]);
    }
}

#[test]
fn skipped_rows_leave_only_a_list_of_them_behind() {
    let file = [HEADER, ROW, &"1741977000,,ghost\n".repeat(25), ROW].concat();
    let reading = polls(file, &skipping()).unwrap();
    assert_eq!((reading.report.rows, reading.report.bad_rows, reading.map_count), (2, 25, 1));
    assert_says(
        &reading.notes(),
        &["line 3: the row has no player", "line 22:", "5 more bad rows"],
    );
}

#[test]
fn a_row_whose_cells_cannot_be_trusted_is_bad() {
    let long_name = format!("1741977000,7,{}\n", "x".repeat(201));
    let cases: [(&[u8], _); 6] = [
        (b"1741977000,7,Harbor, North\n", "4 cells and the header 3"),
        (b"1741977000,7,\"Old\" Harbor\n", "closing quote"),
        (b"1741977000,7", "ends after 2"),
        (b"1741977000,7,a\0b\n", "NUL"),
        (long_name.as_bytes(), "200 characters"),
        (b"1741977000,7,\"Old\" \"Harbor\"\n", "closing quote"),
    ];
    for (row, cause) in cases {
        let file = [HEADER.as_bytes(), ROW.as_bytes(), row].concat();
        assert_says(&polls(&file, &options()).unwrap_err(), &["line 3", cause]);
        assert_eq!(polls(&file, &skipping()).unwrap().report.bad_rows, 1);
    }
}

#[test]
fn a_bad_line_of_json_is_named() {
    let good = r#"{"time":1741977000,"player":7,"map":"harbor"}"#;
    let cases = [
        (&good[..30], "not one whole JSON object"),
        (&good.repeat(2), "trailing characters"),
        (&good.replace('}', r#","Map":"cave"}"#), "duplicate field `map`"),
        (&good.replace(":7", ":[7]"), "a string or a number"),
        (&good.replace(":7", ":123456789012345678901"), "rounded"),
        (&good.replace("map", "karte"), "--map-column"),
        (&format!(r#"{{"data":[{good}]}}"#), "a list of objects under \"data\""),
    ];
    for (line, cause) in cases {
        assert_says(
            &polls(format!("{good}\n{line}\n"), &options()).unwrap_err(),
            &["line 2", cause],
        );
    }
}

#[test]
fn a_file_that_cannot_be_trusted_is_refused_even_when_skipping() {
    let packed = gzip(POLLS);
    let mut flipped = packed.clone();
    flipped[packed.len() - 6] ^= 1;
    let cases: [(Vec<u8>, _); 13] = [
        (ROW.into(), "no header"),
        ([ROW, HEADER, ROW].concat().into(), "above the header"),
        ("time,player,map,Map\n".into(), "two columns hold the map"),
        ([HEADER, "1741977000,7,\"harbor\n", ROW].concat().into(), "line 2: a quote opens"),
        ([HEADER, "1741977000,7,\"a\n1741977000,7,\"b\n"].concat().into(), "line 2: a quote opens"),
        ([HEADER, "soon,7,harbor\n"].concat().into(), "every row is bad"),
        (packed[..packed.len() - 4].into(), "cut short"),
        (flipped, "damaged"),
        (b"PK\x03\x04 a workbook".into(), "as CSV"),
        (b"[\n {\"time\": 1".into(), "line 2: the file ends within"),
        ([HEADER, "1741977000,7,\"a\n1741977000,8,b\"\n"].concat().into(), "line 2: a quote opens"),
        ([HEADER, &"x".repeat((1 << 20) + 1)].concat().into(), "line 2: the line is longer"),
        ([HEADER, ROW, "2005-03-14 18:00,7,harbor\n"].concat().into(), "2005-03-14 (line 3)"),
    ];
    for (file, cause) in cases {
        assert_says(&polls(file, &skipping()).unwrap_err(), &["their.file", cause]);
    }
}

#[test]
fn a_small_file_that_unpacks_without_end_is_refused() {
    let member = gzip(format!("```{}\n", "x".repeat(1_000_000)));
    let file = [gzip(HEADER), member.repeat(1000)].concat();
    assert_says(&polls(file, &skipping()).unwrap_err(), &["200 times its size"]);
}

#[test]
fn a_column_of_ids_taken_for_servers_meets_the_limit() {
    let rows = (0..=10_000).map(|server| format!("1741977000,7,harbor,{server}\n"));
    let file = rows.fold("time,player,map,server\n".to_owned(), |file, row| file + &row);
    assert_says(&polls(file, &skipping()).unwrap_err(), &["line 10002", "10000 servers"]);
}

#[test]
fn a_message_holds_nothing_that_a_terminal_would_obey() {
    let message = polls(format!("{HEADER}\x1b[2J,7,harbor\n"), &options()).unwrap_err();
    assert!(message.contains("[2J") && !message.contains('\x1b'), "{message}");
}

#[test]
fn a_failure_to_keep_a_row_ends_the_reading_even_when_skipping() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, POLLS).unwrap();
    let mut full = |_: &str, _| Err(std::io::Error::other("the disk is full"));
    let outcome = read_history(
        HistoryKind::Presence,
        file.path(),
        &skipping(),
        &mut MapTable::default(),
        &(),
        &mut full,
    );
    assert_says(&outcome.unwrap_err().to_string(), &["line 2", "the disk is full"]);
}
