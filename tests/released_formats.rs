//! Stores and spools written by a release open, whole, in every later one.
//!
//! The fixtures are never written anew. They hold made-up data: in world `probed` a spool with
//! every kind of record, in `logged` an event log and a catalog, and in `polled` some polls. Format 2
//! has stays in `stayed` and counts in `counted` too, and the last day of `probed` is in the journal.

use std::fs::{self, File};
use std::path::PathBuf;

use flate2::read::GzDecoder;
use serde_json::{Value, json};

use crate::sandbox::{Ran, Sandbox, TestStore, assert_figures, assert_says, map, repository};

const FORMATS: [u32; 2] = [1, 2];

fn fixture(format: u32, name: &str) -> PathBuf {
    repository().join(format!("tests/fixtures/format-{format}")).join(name)
}

/// A sandbox with copies of the spool, as `spool`, and of the store, as `old.duckdb`.
pub fn unpacked(format: u32) -> Sandbox {
    let sandbox = Sandbox::new();
    let mut store = GzDecoder::new(File::open(fixture(format, "store.duckdb.gz")).unwrap());
    std::io::copy(&mut store, &mut File::create(sandbox.path("old.duckdb")).unwrap()).unwrap();
    fs::create_dir(sandbox.path("spool")).unwrap();
    for entry in fs::read_dir(fixture(format, "spool")).unwrap().map(Result::unwrap) {
        fs::copy(entry.path(), sandbox.path("spool").join(entry.file_name())).unwrap();
    }
    sandbox
}

/// Later versions may add keys.
#[track_caller]
fn assert_holds(found: &Value, expected: &Value, place: &str) {
    match expected {
        // These few days are too little evidence, for which there is now no advice.
        Value::String(kind) if kind == "AlwaysLoaded" => assert!(found.is_null(), "{place}"),
        Value::Object(fields) => {
            fields.iter().for_each(|(key, value)| {
                assert_holds(&found[key], value, &format!("{place}.{key}"))
            });
        }
        Value::Array(items) => {
            assert_eq!(found.as_array().map(Vec::len), Some(items.len()), "{place}");
            items.iter().enumerate().for_each(|(at, item)| assert_holds(&found[at], item, place));
        }
        // Above 4,096 it is an estimate, which differs a little under each key.
        Value::Number(players)
            if place.ends_with("unique_players") && players.as_u64() > Some(4096) =>
        {
            let ratio = found.as_f64().unwrap() / players.as_f64().unwrap();
            assert!((0.96..1.04).contains(&ratio), "{place}: {found}, not {players}");
        }
        _ => assert_eq!(found, expected, "{place}"),
    }
}

/// Asks the recorded questions that mention a text.
fn assert_answers(sandbox: &Sandbox, format: u32, store: &str, about: &str) {
    let answers: Value =
        serde_json::from_slice(&fs::read(fixture(format, "answers.json")).unwrap()).unwrap();
    let answers =
        answers.as_object().unwrap().iter().filter(|(question, _)| question.contains(about));
    let asked = answers.map(|(question, expected)| {
        assert_holds(&sandbox.json(&format!("{question} {store}")), expected, question);
    });
    assert!(asked.count() >= 4);
}

#[test]
fn a_store_gives_the_answers_that_it_gave_when_it_was_written() {
    for format in FORMATS {
        assert_answers(&unpacked(format), format, "--store old.duckdb", "--world");
    }
}

#[test]
fn a_spool_gives_the_answers_that_it_gave_when_it_was_written() {
    for format in FORMATS {
        let sandbox = unpacked(format);
        assert!(!sandbox.ok("collect spool --timezone Europe/Berlin").stderr.contains("warning"));
        assert_answers(&sandbox, format, "", "--world probed");
    }
}

#[test]
fn a_store_of_format_2_knows_what_it_holds_and_its_copy_gives_its_answers() {
    let sandbox = unpacked(2);
    let journal = ["SELECT entry_number FROM maplens.journal"];
    assert!(TestStore::duckdb(&sandbox.path("old.duckdb")).sql(&journal).len() > 1);
    assert_says(&sandbox.ok("collect spool --store old.duckdb").stderr, &["Collected 0 frames"]);
    let mut copy = sandbox.command("db copy --store old.duckdb --to");
    assert!(copy.arg(&sandbox.store.location).output().unwrap().status.success());
    assert_answers(&sandbox, 2, "", "--world");
}

#[test]
fn a_forecast_names_the_days_that_are_in_too_old_a_format() {
    let sandbox = unpacked(1);
    sandbox.write("maplens.toml", "min_evidence = '1m'");
    let advice = sandbox.ok("recommend --forecast --world probed --store old.duckdb --format json");
    assert_says(&advice.stdout, &["days up to 2026-03-02 were stored in too old a format"]);
}

#[test]
fn a_store_of_format_1_knows_what_it_holds_and_goes_on_from_there() {
    let sandbox = unpacked(1);
    assert_says(&sandbox.ok("collect spool --store old.duckdb").stderr, &["Collected 0 frames"]);
    // The log ended at 01:00, local time, with ann in town since 23:00.
    sandbox.write_events("more.csv", "2026-03-02T01:30:00+01:00,s,leave,town,ann");
    sandbox.ok("import events more.csv --world logged --store old.duckdb");
    let answer = sandbox.json("maps --world logged --store old.duckdb");
    assert_figures(map(&answer, "town"), json!({"visits": 1, "player_minutes": 150.0}));
}

fn schema_version(store: &TestStore) -> Vec<String> {
    store.sql(&["SELECT schema_version FROM maplens.store_info"]).concat()
}

/// Every row of the views that format 1 had.
fn views(store: &TestStore) -> [Vec<Vec<String>>; 5] {
    let usage = "world, day, map, map_key, observed_minutes, visits, unique_players, player_minutes, \
                 active_minutes, peak_players";
    ["recent_days", "observed_days", "daily_usage", "never_visited", "expensive"].map(|view| {
        let columns = if view == "daily_usage" { usage } else { "*" };
        let mut rows = store.sql(&[&format!("SELECT {columns} FROM maplens.{view}")]);
        assert!(!rows.is_empty(), "{view} is empty");
        rows.sort();
        rows
    })
}

/// The tables or views that a script makes, in order.
fn created<'a>(script: &'a str, kind: &str) -> Vec<&'a str> {
    let statement = format!("CREATE {kind} maplens.");
    script.split(&statement).skip(1).map(|rest| rest.split(' ').next().unwrap()).collect()
}

/// A sandbox whose own store, on whichever back end, is the fixture's in its own format.
fn in_format(format: u32) -> Sandbox {
    let mut sandbox = unpacked(format);
    if TestStore::server().is_none() {
        sandbox.store = TestStore::duckdb(&sandbox.path("old.duckdb"));
        return sandbox;
    }
    // A copy carries the rows to the server. They wait in other tables while the
    // released script takes the place of today's schema.
    let mut copy = sandbox.command("db copy --store old.duckdb --to");
    assert!(copy.arg(&sandbox.store.location).output().unwrap().status.success());
    let today = sandbox.ok("db schema").stdout;
    let views = created(&today, "VIEW").into_iter().rev();
    let mut steps = Vec::from_iter(views.map(|view| format!("DROP VIEW maplens.{view}")));
    for table in created(&today, "TABLE") {
        steps.push(format!("SELECT * INTO dbo.{table} FROM maplens.{table}"));
        steps.push(format!("DROP TABLE maplens.{table}"));
    }
    sandbox.store.run_script(&(steps.join("\nGO\n") + "\nGO\n"));

    let script = repository().join(format!("tests/fixtures/sql-server-schema-{format}.sql"));
    let script = fs::read_to_string(script).unwrap();
    sandbox.store.run_script(&script);
    let old = TestStore::duckdb(&sandbox.path("old.duckdb"));
    let tables = created(&script, "TABLE").into_iter().filter(|table| *table != "store_info");
    let refills = tables.map(|table| {
        let columns = format!("SELECT column_name FROM (DESCRIBE maplens.{table})");
        let columns = old.sql(&[&columns]).concat().join(", ");
        format!("INSERT INTO maplens.{table} ({columns}) SELECT {columns} FROM dbo.{table}\nGO\n")
    });
    sandbox.store.run_script(&refills.collect::<String>());
    sandbox
}

#[test]
fn questions_leave_an_older_store_as_it_is() {
    for format in FORMATS {
        let sandbox = in_format(format);
        assert_answers(&sandbox, format, "", "--world");
        assert_eq!(schema_version(&sandbox.store), [format.to_string()]);
    }
}

#[test]
fn migrating_changes_no_answer() {
    for format in FORMATS {
        let sandbox = in_format(format);
        let said = sandbox.ok("db migrate").stderr;
        assert_says(&said, &[&format!("from schema version {format} to 3")]);
        assert_eq!(schema_version(&sandbox.store), ["3"]);
        assert_answers(&sandbox, format, "", "--world");
        assert_says(&sandbox.ok("db migrate").stderr, &["up to date"]);
    }
}

/// The views of format 2 lack what is in its journal, until migrating empties that.
#[test]
fn migrating_changes_no_view_of_format_1() {
    let sandbox = in_format(1);
    let before = views(&sandbox.store);
    sandbox.ok("db migrate");
    assert_eq!(views(&sandbox.store), before);
}

#[test]
fn the_printed_script_migrates_a_store_in_its_own_time_zone() {
    for format in FORMATS {
        let sandbox = in_format(format);
        sandbox.store.run_script(&sandbox.ok("db schema").stdout);
        let info = sandbox.store.sql(&["SELECT * FROM maplens.store_info"]);
        assert_eq!(info, [["3", "Europe/Berlin"]]);
        assert_answers(&sandbox, format, "", "--world polled");
    }
}

#[test]
fn a_migration_that_fails_leaves_a_store_of_format_1_whole() {
    let sandbox = in_format(1);
    // A table where a view must be dropped stops the migration half way.
    let obstacle = "CREATE TABLE maplens.daily_usage (day date)";
    sandbox.store.sql(&["DROP VIEW maplens.daily_usage", obstacle]);
    sandbox.fails(1, "db migrate");
    assert_eq!(schema_version(&sandbox.store), ["1"]);
    let journal = ["SELECT * FROM maplens.journal"];
    assert!(maplens_store::plain_client::run(&sandbox.store.parsed(), &journal).is_err());
    assert_answers(&sandbox, 1, "", "--world polled");
}

#[test]
fn a_copy_of_a_store_of_format_1_gives_its_answers() {
    let sandbox = unpacked(1);
    sandbox.ok("db copy --store old.duckdb --to new.duckdb");
    assert_answers(&sandbox, 1, "--store new.duckdb", "--world");
    assert_eq!(schema_version(&TestStore::duckdb(&sandbox.path("old.duckdb"))), ["1"]);
}

#[test]
#[ignore = "needs MAPLENS_TEST_SQLSERVER"]
fn on_sql_server_a_collector_that_may_not_migrate_names_the_command_and_its_spool_waits() {
    assert!(TestStore::server().is_some());
    let sandbox = in_format(1);
    let login = sandbox.store.new_login();
    login.grant("SELECT, INSERT, DELETE");
    let collect = || {
        let mut command = sandbox.command("collect late --world late");
        Ran::from(command.env("MAPLENS_STORE", &login.location).output().unwrap())
    };
    crate::collector::recording::play(&sandbox.path("late"), "map-1", 1);
    let refused = collect();
    assert_eq!(refused.code, Some(1));
    assert_says(&refused.stderr, &["schema version 1", "maplens db migrate"]);
    assert_eq!(schema_version(&sandbox.store), ["1"]);

    sandbox.ok("db migrate");
    assert_says(&collect().stderr, &["from 6 files; skipped 0 frames"]);
}
