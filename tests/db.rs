//! `db schema`, `db migrate`, `db copy` and `db prune`.

use std::fs::File;

use chrono::{Days, Utc};

use crate::collector::recording::RECORDING;
use crate::sandbox::{Ran, Sandbox, TestStore, assert_says, map, names};

const TABLES: &str = "store_info worlds maps map_days server_days observed_spans run_maps \
                      boss_events collected_frames imported_rows";

const LOG: &str = "
    2026-05-01T10:00:00Z,old,enter,lair,ann
    2026-05-01T10:00:01.007Z,old,boss_kill,lair,7,2026-05-01T12:00:00Z
    2026-05-01T11:00:00Z,old,stop";

fn every_row(store: &TestStore) -> Vec<Vec<Vec<String>>> {
    let rows = |table| {
        let mut rows = store.sql(&[&format!("SELECT * FROM maplens.{table}")]);
        assert!(!rows.is_empty(), "{table} is empty");
        rows.sort();
        rows
    };
    TABLES.split_whitespace().map(rows).collect()
}

fn copy(sandbox: &Sandbox, from: &TestStore, to: &TestStore, options: &str) -> Ran {
    let mut command = sandbox.command(&format!("db copy {options}"));
    command.args(["--store", &from.location, "--to", &to.location]).output().unwrap().into()
}

#[test]
fn the_printed_schema_makes_a_store_and_changes_nothing_when_it_is_run_again() {
    let sandbox = Sandbox::new();
    sandbox.store.run_script(&sandbox.ok("db schema --timezone Asia/Kolkata").stdout);
    assert_says(&sandbox.ok("db migrate").stderr, &["up to date"]);
    sandbox.import_events(LOG);
    let before = sandbox.json("maps");
    assert_eq!(before["window"]["timezone"], "Asia/Kolkata");

    sandbox.store.run_script(&sandbox.ok("db schema --timezone Asia/Tokyo").stdout);
    assert_eq!(sandbox.store.sql(&["SELECT * FROM maplens.store_info"]), [["3", "Asia/Kolkata"]]);
    assert_eq!(sandbox.json("maps"), before);
}

#[test]
fn a_store_with_two_time_zones_is_refused_as_damaged() {
    let sandbox = Sandbox::with_events(LOG);
    sandbox.store.sql(&["INSERT INTO maplens.store_info VALUES (2, 'Asia/Tokyo')"]);
    for command in ["maps", "db migrate", "import events events.csv"] {
        assert_says(&sandbox.fails(1, command), &["damaged", "2 rows", "Asia/Tokyo", "UTC"]);
    }
}

#[test]
fn a_copy_there_and_back_holds_every_row_of_every_world() {
    let sandbox = Sandbox::new();
    let [first, last] = ["first", "last"].map(|name| TestStore::duckdb(&sandbox.path(name)));
    RECORDING.write_up_to(&sandbox, 1.0);
    sandbox.write_events("log.csv", LOG);
    sandbox.ok("collect spool --store first --timezone Asia/Kolkata");
    sandbox.ok("import events log.csv --store first --world test");

    assert_says(&copy(&sandbox, &first, &sandbox.store, "").stderr, &["Copied 2 worlds"]);
    assert_eq!(copy(&sandbox, &sandbox.store, &last, "").code, Some(0));

    assert!(every_row(&first) == every_row(&last));
    assert_says(&sandbox.ok("collect spool").stderr, &["Collected 0 frames"]);
    assert_eq!(sandbox.json("maps"), sandbox.json("maps --store first"));
}

#[test]
fn a_copy_is_refused_where_it_would_count_twice_or_mix_time_zones() {
    let sandbox = Sandbox::with_events(LOG);
    let other = TestStore::duckdb(&sandbox.path("other"));
    sandbox.ok("import events events.csv --world test");
    assert_eq!(copy(&sandbox, &sandbox.store, &other, "--world test").code, Some(0));
    assert_says(&copy(&sandbox, &sandbox.store, &other, "").stderr, &["already holds", "test"]);
    assert_says(&sandbox.fails(1, "maps --store other"), &["no world \"default\""]);
    assert_eq!(copy(&sandbox, &sandbox.store, &sandbox.store, "").code, Some(1));
    sandbox.ok("db migrate --store tokyo --timezone Asia/Tokyo");
    assert_says(&sandbox.fails(1, "db copy --to tokyo"), &["Asia/Tokyo", "UTC"]);
}

#[test]
fn pruning_asks_first() {
    let sandbox = Sandbox::new();
    RECORDING.write_up_to(&sandbox, 1.0);
    sandbox.ok("collect spool");
    let answering = |answer: &str| {
        sandbox.write("answer", answer);
        let mut command = sandbox.command("db prune --older-than 1d");
        Ran::from(command.stdin(File::open(sandbox.path("answer")).unwrap()).output().unwrap())
    };
    for answer in ["", "\n", "no\n"] {
        assert_says(&answering(answer).stderr, &["2 days", "2026-06-01 to 2026-06-02", "--yes"]);
    }
    sandbox.fails(2, "db prune --older-than 6m --yes");
    RECORDING.assert_stored(&sandbox);
    assert_says(&answering("y\n").stderr, &["Deleted 2 days"]);
}

#[test]
fn an_old_spool_does_not_bring_pruned_days_back() {
    let sandbox = Sandbox::new();
    RECORDING.write_up_to(&sandbox, 1.0);
    sandbox.ok("collect spool");
    sandbox.ok("db prune --older-than 1d --yes");
    sandbox.ok("collect spool");
    assert_eq!(sandbox.store.sql(&["SELECT day FROM maplens.map_days"]), [[""; 0]; 0]);
}

#[test]
fn after_pruning_a_map_keeps_its_last_visit_and_a_log_can_be_continued() {
    let ago = |days| Utc::now().date_naive() - Days::new(days);
    let old = ago(20);
    let kept = ago(5);
    let new = ago(4);
    let sandbox = Sandbox::with_events(&format!(
        "{old}T10:00:00Z,s,start
         {old}T10:00:00Z,s,enter,attic,ann
         {old}T10:00:00Z,s,enter,town,ann
         {kept}T12:00:00Z,s,enter,town,bob"
    ));
    assert_says(&sandbox.ok("db prune --older-than 10d --yes").stderr, &["Deleted 10 days"]);
    sandbox.import_events(&format!("{new}T00:00:00Z,s,stop"));

    // Ann is there for all six days that are left, and Bob for half of the last.
    assert_eq!(map(&sandbox.json("maps"), "town")["player_minutes"], 6.5 * 1440.0);
    let unvisited = sandbox.json("never-visited");
    assert_eq!(names(&unvisited["maps"]), ["attic"]);
    assert_eq!(map(&unvisited, "attic")["last_visited_at"], format!("{old}T10:00:00Z"));
    let view = sandbox.store.sql(&["SELECT map, last_visited_at FROM maplens.never_visited"]);
    assert_eq!(view, [["attic".to_owned(), format!("{old} 10:00:00")]]);
}

#[test]
#[ignore = "needs MAPLENS_TEST_SQLSERVER"]
fn on_sql_server_collecting_needs_only_the_documented_rights() {
    let mut sandbox = Sandbox::new();
    sandbox.store = TestStore::sql_server();
    let login = sandbox.store.new_login();
    let collect = || {
        let mut command = sandbox.command("collect spool");
        Ran::from(command.env("MAPLENS_STORE", &login.location).output().unwrap())
    };
    RECORDING.write_up_to(&sandbox, 0.5);
    assert_says(&collect().stderr, &["maplens db migrate"]);

    sandbox.ok("db migrate");
    login.grant("SELECT, INSERT, DELETE");
    for share in [0.5, 1.0] {
        RECORDING.write_up_to(&sandbox, share);
        let ran = collect();
        assert_eq!(ran.code, Some(0), "{}", ran.stderr);
    }
    RECORDING.assert_stored(&sandbox);
}

#[test]
#[ignore = "needs MAPLENS_TEST_SQLSERVER"]
fn on_sql_server_a_login_without_rights_is_told_which_it_lacks() {
    let mut sandbox = Sandbox::new();
    sandbox.store = TestStore::sql_server();
    sandbox.import_events("2026-03-01T10:00:00Z,a,enter,town,ann");
    let login = sandbox.store.new_login();
    let ran =
        Ran::from(sandbox.command("maps").env("MAPLENS_STORE", &login.location).output().unwrap());
    // Babelfish shows the table, and refuses to read it.
    assert!(
        ran.stderr.contains("GRANT SELECT") || ran.stderr.contains("permission denied"),
        "{ran:?}"
    );
}

#[test]
#[ignore = "needs MAPLENS_TEST_SQLSERVER"]
fn on_sql_server_a_new_store_leaves_its_owner_nothing_to_mend() {
    let mut sandbox = Sandbox::new();
    sandbox.store = TestStore::sql_server();
    let said = sandbox.ok("db migrate").stderr;
    assert!(!said.contains("warning"), "{said}");
}
