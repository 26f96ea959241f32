//! Nobody who holds a store can tell which player was where.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use maplens_spool::PlayerKey;
use serde_json::json;

use super::{config, play_visit, usage};
use crate::released_formats::unpacked;
use crate::sandbox::{Sandbox, TestStore, assert_figures, assert_says, map};

const KEY_FILE: &str = "maplens-player.key";
const VISITS: &str = "
    2025-03-02T10:00:00Z,s,enter,town,1
    2025-03-02T10:00:00Z,s,enter,town,4
    2025-03-02T11:00:00Z,s,stop";

fn on_duckdb() -> Sandbox {
    let mut sandbox = Sandbox::new();
    sandbox.store = TestStore::duckdb(&sandbox.path("store.duckdb"));
    sandbox
}

/// Whether a file has the hash that anybody can work out from an id.
fn gives_away(sandbox: &Sandbox, file: &str, id: &str) -> bool {
    let hash = PlayerKey::default().hash(id).to_le_bytes();
    fs::read(sandbox.path(file)).unwrap().windows(8).any(|bytes| bytes == hash)
}

fn mode(sandbox: &Sandbox, file: &str) -> u32 {
    fs::metadata(sandbox.path(file)).unwrap().permissions().mode() & 0o777
}

fn sketches(sandbox: &Sandbox) -> Vec<Vec<String>> {
    sandbox.store.sql(&["SELECT sketches FROM maplens.map_days"])
}

fn collect_visit(sandbox: &Sandbox) {
    play_visit(config(sandbox), "2025-03-01T18:00:00Z");
    sandbox.ok("collect spool");
}

#[test]
fn a_default_store_holds_no_hash_that_can_be_guessed() {
    let sandbox = on_duckdb();
    collect_visit(&sandbox);
    sandbox.import_events(VISITS);
    assert_eq!(usage(&sandbox, "town")["unique_players"], 4);
    assert!(!["1", "2", "4"].iter().any(|id| gives_away(&sandbox, "store.duckdb", id)));
}

#[test]
fn two_stores_hash_one_player_differently() {
    assert_ne!(sketches(&Sandbox::with_events(VISITS)), sketches(&Sandbox::with_events(VISITS)));
}

#[test]
fn the_first_write_to_a_released_store_leaves_no_hash_that_can_be_guessed() {
    let sandbox = unpacked(1);
    assert!(gives_away(&sandbox, "old.duckdb", "ann"));
    sandbox.ok("db migrate --store old.duckdb");
    assert!(!gives_away(&sandbox, "old.duckdb", "ann"));
    assert_eq!(mode(&sandbox, "old.duckdb") & 0o007, 0);
}

#[test]
fn a_player_of_a_released_store_is_the_same_under_the_key() {
    let sandbox = unpacked(1);
    let flags = "--world logged --store old.duckdb";
    sandbox.write_events("more.csv", "2026-03-05T10:00:00Z,s,enter,town,ann");
    sandbox.ok(&format!("import events more.csv {flags}"));
    let answer = sandbox.json(&format!("maps {flags}"));
    assert_figures(map(&answer, "town"), json!({"visits": 2, "unique_players": 1}));
}

#[test]
fn every_new_file_is_closed_to_others() {
    let sandbox = on_duckdb();
    sandbox.import_events(VISITS);
    sandbox.ok("db copy --to copy.duckdb");
    assert_eq!(
        ["store.duckdb", "copy.duckdb", KEY_FILE].map(|file| mode(&sandbox, file)),
        [0o600; 3]
    );
}

#[test]
fn a_folder_that_is_shared_with_a_group_shares_the_store() {
    let sandbox = on_duckdb();
    fs::set_permissions(sandbox.path(""), PermissionsExt::from_mode(0o2770)).unwrap();
    sandbox.import_events(VISITS);
    assert_eq!(["store.duckdb", KEY_FILE].map(|file| mode(&sandbox, file)), [0o660; 2]);
}

/// A store, whose key file has been moved to `elsewhere.key`.
fn without_key_file() -> Sandbox {
    let sandbox = Sandbox::with_events(VISITS);
    fs::rename(sandbox.path(KEY_FILE), sandbox.path("elsewhere.key")).unwrap();
    sandbox
}

#[test]
fn frames_wait_until_their_collector_has_the_key_file() {
    let sandbox = without_key_file();
    play_visit(config(&sandbox), "2025-03-01T18:00:00Z");
    assert_says(&sandbox.fails(1, "collect spool"), &["Copy", KEY_FILE]);
    assert_eq!(usage(&sandbox, "town")["unique_players"], 2);
    sandbox.ok("collect spool --key-file elsewhere.key");
    assert_eq!(usage(&sandbox, "town")["unique_players"], 4);
}

#[test]
fn a_lost_key_file_can_be_replaced() {
    let sandbox = without_key_file();
    sandbox.ok("db new-key --yes");
    collect_visit(&sandbox);
    assert_eq!(usage(&sandbox, "town")["visits"], 5);
    assert_says(&sandbox.ok("maps").stderr, &["counted twice"]);
}

#[test]
fn a_probe_may_be_given_a_key_later() {
    let sandbox = Sandbox::new();
    collect_visit(&sandbox);
    play_visit(config(&sandbox).player_key("secret"), "2025-03-02T18:00:00Z");
    sandbox.ok("collect spool");
    assert_eq!(usage(&sandbox, "town")["visits"], 6);
    assert_says(&sandbox.ok("maps").stderr, &["counted twice"]);
    assert!(!sandbox.ok("maps --days 1").stderr.contains("counted twice"));
}

#[test]
fn rows_are_not_imported_again_under_another_key() {
    let sandbox = Sandbox::with_events(VISITS);
    assert_says(&sandbox.fails(1, "import events events.csv --player-key new"), &["--replace"]);
    sandbox.ok("import events events.csv --player-key new --replace");
    assert_eq!(usage(&sandbox, "town")["player_minutes"], 120.0);
    assert!(!sandbox.ok("maps").stderr.contains("counted twice"));
}

#[test]
fn a_forgotten_player_leaves_no_trace() {
    let sandbox = Sandbox::with_events(VISITS);
    collect_visit(&sandbox);
    assert_says(&sandbox.fails(1, "db forget-player 1"), &["1 imported row", "1 list", "--yes"]);
    assert_eq!(usage(&sandbox, "town")["unique_players"], 4);
    sandbox.ok("db forget-player 1 --yes");
    // A probe's sums do not say whose visits they were.
    assert_figures(&usage(&sandbox, "town"), json!({"unique_players": 3, "visits": 4}));
    assert_says(&sandbox.fails(1, "db forget-player 1 --yes"), &["holds nothing of player"]);
}
