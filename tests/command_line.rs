//! Exit codes, help, pipes, and stores that are not there.

use std::fs;

use crate::sandbox::{Ran, Sandbox, assert_says};

const ONE_ROW: &str = "2026-03-01T10:00:00Z,s,enter,town,ann";

#[test]
fn a_query_never_creates_a_store_and_says_how_to_fill_one() {
    let sandbox = Sandbox::new();
    sandbox.write("empty.duckdb", "");
    for store in ["", "--store missing.duckdb", "--store empty.duckdb"] {
        assert_says(
            &sandbox.fails(1, &format!("maps {store}")),
            &["maplens collect", "maplens import"],
        );
    }
    assert_eq!(fs::read_dir(sandbox.path("")).unwrap().count(), 1);
    assert_eq!(fs::read(sandbox.path("empty.duckdb")).unwrap(), b"");
}

#[test]
fn a_file_that_is_no_store_is_left_alone() {
    let sandbox = Sandbox::new();
    sandbox.write_events("log.csv", ONE_ROW);
    let before = fs::read(sandbox.path("log.csv")).unwrap();
    assert_says(
        &sandbox.fails(1, "import events log.csv --store log.csv"),
        &["cannot use the store log.csv"],
    );
    assert_eq!(fs::read(sandbox.path("log.csv")).unwrap(), before);

    sandbox.ok("import events log.csv --store kept.duckdb");
    assert_says(
        &sandbox.fails(2, "maps --store kept.duckdb --out ./kept.duckdb"),
        &["is the store"],
    );
    sandbox.ok("maps --store kept.duckdb");
}

#[test]
fn wrong_usage_exits_2_with_the_form_expected() {
    let sandbox = Sandbox::new();
    let cases = [
        ("import presence polls.csv --interval 10", "a number and a unit"),
        ("maps --from 01/03/2026", "year-month-day"),
        ("maps --from 2026-03-02 --to 2026-03-01", "is after"),
        ("maps --timezone America/New_Yrok", "did you mean \"America/New_York\""),
        ("mpas", "maps"),
    ];
    for (words, remedy) in cases {
        assert_says(&sandbox.fails(2, words), &[remedy]);
    }
    assert!(!sandbox.fails(2, "maps Server=localhost;Password=hunter2").contains("hunter2"));
}

#[test]
fn a_stale_store_is_warned_of_unless_the_days_are_named() {
    let sandbox = Sandbox::with_events("2020-03-01T10:00:00Z,s,enter,town,ann");
    assert_says(&sandbox.ok("maps").stderr, &["stale", "2020-03-01"]);
    assert_eq!(sandbox.ok("maps --to 2020-03-01").stderr, "");
}

#[test]
fn a_closed_pipe_is_success() {
    let sandbox = Sandbox::with_events(ONE_ROW);
    for words in ["maps --to 2026-03-01", "completions bash"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let ran = Ran::from(sandbox.command(words).stdout(writer).output().unwrap());
        assert_eq!((ran.code, &*ran.stderr), (Some(0), ""));
    }
}

#[test]
fn every_command_has_examples_in_its_help() {
    let sandbox = Sandbox::new();
    let help = sandbox.ok("--help").stdout;
    let lines = help
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .take_while(|line| !line.is_empty());
    let commands: Vec<&str> = lines
        .filter(|line| !line.starts_with("   "))
        .filter_map(|line| line.split_whitespace().next())
        .collect();
    assert!(commands.len() > 15, "{help}");
    for command in commands.into_iter().filter(|command| *command != "help") {
        let help = sandbox.ok(&format!("{command} --help")).stdout;
        assert_says(&help, &["Example", &format!("maplens {command}")]);
    }
}
