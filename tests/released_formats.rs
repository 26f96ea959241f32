//! Stores and spools written by a release open, whole, in every later one.
//!
//! The fixtures are never written anew. They hold made-up data: in world `probed` a spool with
//! every kind of record, in `logged` an event log and a catalog, and in `polled` some polls.

use std::fs::{self, File};
use std::path::PathBuf;

use flate2::read::GzDecoder;
use serde_json::{Value, json};

use crate::sandbox::{Sandbox, assert_figures, assert_says, map, repository};

fn fixture(name: &str) -> PathBuf {
    repository().join("tests/fixtures/format-1").join(name)
}

/// A sandbox with copies of the spool, as `spool`, and of the store, as `old.duckdb`.
fn unpacked() -> Sandbox {
    let sandbox = Sandbox::new();
    let mut store = GzDecoder::new(File::open(fixture("store.duckdb.gz")).unwrap());
    std::io::copy(&mut store, &mut File::create(sandbox.path("old.duckdb")).unwrap()).unwrap();
    fs::create_dir(sandbox.path("spool")).unwrap();
    for entry in fs::read_dir(fixture("spool")).unwrap().map(Result::unwrap) {
        fs::copy(entry.path(), sandbox.path("spool").join(entry.file_name())).unwrap();
    }
    sandbox
}

/// Later versions may add keys.
#[track_caller]
fn assert_holds(found: &Value, expected: &Value, place: &str) {
    match expected {
        Value::Object(fields) => {
            fields.iter().for_each(|(key, value)| {
                assert_holds(&found[key], value, &format!("{place}.{key}"))
            });
        }
        Value::Array(items) => {
            assert_eq!(found.as_array().map(Vec::len), Some(items.len()), "{place}");
            items.iter().enumerate().for_each(|(at, item)| assert_holds(&found[at], item, place));
        }
        _ => assert_eq!(found, expected, "{place}"),
    }
}

/// Asks the recorded questions that mention a text.
fn assert_answers(sandbox: &Sandbox, store: &str, about: &str) {
    let answers: Value =
        serde_json::from_slice(&fs::read(fixture("answers.json")).unwrap()).unwrap();
    let answers =
        answers.as_object().unwrap().iter().filter(|(question, _)| question.contains(about));
    let asked = answers.map(|(question, expected)| {
        assert_holds(&sandbox.json(&format!("{question} {store}")), expected, question);
    });
    assert!(asked.count() >= 4);
}

#[test]
fn a_store_of_format_1_gives_the_answers_that_it_gave_when_it_was_written() {
    assert_answers(&unpacked(), "--store old.duckdb", "--world");
}

#[test]
fn a_spool_of_format_1_gives_the_answers_that_it_gave_when_it_was_written() {
    let sandbox = unpacked();
    assert!(!sandbox.ok("collect spool --timezone Europe/Berlin").stderr.contains("warning"));
    assert_answers(&sandbox, "", "--world probed");
}

#[test]
fn a_store_of_format_1_knows_what_it_holds_and_goes_on_from_there() {
    let sandbox = unpacked();
    assert_says(&sandbox.ok("collect spool --store old.duckdb").stderr, &["Collected 0 frames"]);
    // The log ended at 01:00, local time, with ann in town since 23:00.
    sandbox.write_events("more.csv", "2026-03-02T01:30:00+01:00,s,leave,town,ann");
    sandbox.ok("import events more.csv --world logged --store old.duckdb");
    let answer = sandbox.json("maps --world logged --store old.duckdb");
    assert_figures(map(&answer, "town"), json!({"visits": 1, "player_minutes": 150.0}));
}
