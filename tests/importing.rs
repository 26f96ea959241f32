//! Repeats, corrections, catalogs and bad input.

use serde_json::json;

use crate::sandbox::{Sandbox, assert_figures, assert_says, map, names};

const TWO_DAYS: &str = "2026-03-01T10:00:00Z,s,enter,town,ann
                        2026-03-02T10:00:00Z,s,enter,typo,ann
                        2026-03-02T11:00:00Z,s,stop";

#[test]
fn a_repeated_or_grown_log_reports_what_it_skips() {
    let sandbox = Sandbox::with_events(TWO_DAYS);
    let before = sandbox.json("export");
    assert_says(
        &sandbox.import_events(TWO_DAYS).stderr,
        &["Imported 0 rows", "3 rows already known"],
    );
    assert_eq!(sandbox.json("export"), before);
    let grown =
        sandbox.import_events(&format!("{TWO_DAYS}\n2026-03-03T10:00:00Z,s,enter,town,ann"));
    assert_says(&grown.stderr, &["Imported 1 row;", "3 rows already known"]);
    assert_eq!(map(&sandbox.json("maps"), "town")["visits"], 2);
}

#[test]
fn joining_two_logs_across_a_long_silence_is_warned_of_and_a_stop_row_mends_it() {
    let sandbox =
        Sandbox::with_events("2026-03-01T10:00:00Z,s,start\n2026-03-01T10:00:00Z,s,enter,town,ann");
    let second =
        sandbox.import_events("2026-03-09T10:00:00Z,s,enter,town,bob\n2026-03-09T10:05:00Z,s,stop");
    assert_says(&second.stderr, &["no rows from 2026-03-01 10:00 to 2026-03-09 10:00", "`stop`"]);
    assert_eq!(map(&sandbox.json("maps"), "town")["player_minutes"], 8.0 * 1440.0 + 10.0);
    sandbox.import_events("2026-03-01T11:00:00Z,s,stop");
    assert_eq!(map(&sandbox.json("maps"), "town")["player_minutes"], 65.0);
}

#[test]
fn polls_are_not_mixed_at_two_intervals() {
    let sandbox = Sandbox::new();
    sandbox.write("polls.csv", "time,player,map\n2026-03-01T10:00:00Z,ann,town\n");
    sandbox.ok("import presence polls.csv --interval 10m");
    assert_says(
        &sandbox.fails(1, "import presence polls.csv --interval 5m"),
        &["600s", "--replace"],
    );
    sandbox.ok("import presence polls.csv --interval 5m --replace");
    assert_eq!(map(&sandbox.json("maps"), "town")["player_minutes"], 5.0);
}

#[test]
fn a_later_catalog_dates_what_it_adds_and_retires() {
    let sandbox = Sandbox::with_events(TWO_DAYS);
    sandbox.write("old.csv", "map,mob_count,boss_spawns\ntown,0,0\nlair,40,1\nruin,5,0\n");
    sandbox.write("new.csv", "map\ntown\nlair\nisle\n");
    sandbox.ok("import catalog old.csv");
    assert_says(
        &sandbox.ok("import catalog old.csv").stderr,
        &["0 added, 0 changed, 3 already known"],
    );
    assert_says(
        &sandbox.ok("import catalog new.csv --as-of 2026-03-02").stderr,
        &["1 added", "Retired 1 map", "ruin"],
    );
    assert_figures(
        &sandbox.json("map isle"),
        json!({"added_on": "2026-03-02", "retired_on": null}),
    );
    assert_figures(
        &sandbox.json("map lair"),
        json!({"added_on": null, "mob_count": 40, "has_boss": true}),
    );
    let not_observed = |window: &str| {
        names(&sandbox.json(&format!("never-visited {window}"))["not_observed"]).join(" ")
    };
    assert_eq!(not_observed("--from 2026-03-02"), "isle lair");
    assert_eq!(not_observed("--from 2026-03-01"), "isle lair ruin");
}

fn with_a_good_and_a_bad_log() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write_events("good.csv", "2026-03-05T10:00:00Z,s,enter,town,cy");
    sandbox.write_events(
        "bad.csv",
        "2026-03-06T10:00:00Z,s,enter,town,di\n2026-03-06T10:01:00Z,s,entr,town,ed",
    );
    sandbox
}

#[test]
fn bad_input_is_located_before_a_store_is_made() {
    let sandbox = with_a_good_and_a_bad_log();
    let import = "import events good.csv bad.csv --replace";
    assert_says(&sandbox.fails(1, import), &["bad.csv", "line 3", "entr"]);
    assert_says(&sandbox.fails(1, "status"), &["there is no store"]);
}

#[test]
fn bad_input_leaves_the_store_as_it_was() {
    let sandbox = with_a_good_and_a_bad_log();
    let import = "import events good.csv bad.csv --replace";
    sandbox.import_events(TWO_DAYS);
    let before = sandbox.json("export");
    sandbox.fails(1, import);
    assert_eq!(sandbox.json("export"), before);
}

#[test]
fn a_piece_of_a_pruned_log_is_refused_and_the_whole_is_taken_back() {
    let today = chrono::Utc::now().date_naive();
    let row =
        |days_ago, rest| format!("{}T10:00:00Z,s,{rest}\n", today - chrono::Days::new(days_ago));
    let rows = [row(20, "enter,town,ann"), row(15, "enter,cave,ann"), row(2, "stop")];
    let sandbox = Sandbox::with_events(&rows.concat());
    let whole = sandbox.json("export");
    sandbox.ok("db prune --older-than 5d --yes");
    let pruned = sandbox.json("export");
    sandbox.write_events("piece.csv", &rows[0]);
    assert_says(&sandbox.fails(1, "import events piece.csv"), &["pruned"]);
    assert_eq!(sandbox.json("export"), pruned);
    sandbox.import_events(&rows.concat());
    assert_eq!(sandbox.json("export"), whole);
}
