//! An import shows how it read a file, and refuses a reading that the file contradicts.

use serde_json::json;

use super::{POLLS, minutes};
use crate::sandbox::{Sandbox, assert_says};

const HOURLY_COUNTS: &str = "time,map,players
2025-03-14T10:00:00Z,harbor,4
2025-03-14T11:00:00Z,harbor,4
2025-03-14T12:00:00Z,harbor,4
2025-03-14T13:00:00Z,harbor,4
2025-03-14T14:00:00Z,harbor,4
2025-03-14T15:00:00Z,harbor,4
";

const ZONE_CHANGES: &str = "time,char_id,from_zone,zone
2025-03-14T18:00:00Z,1,,harbor
2025-03-14T18:03:00Z,2,,harbor
2025-03-14T18:41:00Z,1,harbor,marsh
2025-03-14T19:27:00Z,2,harbor,cave
2025-03-14T20:02:00Z,1,marsh,harbor
";

fn with_file(content: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("their.csv", content);
    sandbox
}

#[test]
fn an_import_prints_what_it_found_with_or_without_a_dry_run() {
    let sandbox = with_file(&POLLS.replace("time,player,map", "ts,char_id,zone,level"));
    for flag in ["--dry-run", ""] {
        assert_says(
            &sandbox.ok(&format!("import presence their.csv --interval 10m {flag}")).stderr,
            &[
                r#"time = "ts", map = "zone", player = "char_id"; not used: "level""#,
                "12 rows from 2025-03-14 18:00 to 2025-03-14 18:30 UTC",
                "4 maps in 4 polls, usually 10 min apart",
            ],
        );
    }
}

#[test]
fn a_dry_run_makes_no_store() {
    let sandbox = with_file(POLLS);
    sandbox.write("maps.csv", "map\nharbor\n");
    sandbox.ok("import presence their.csv --interval 10m --dry-run");
    sandbox.ok("import catalog maps.csv --dry-run");
    assert_says(&sandbox.fails(1, "status"), &["there is no store"]);
    assert_eq!(std::fs::read_dir(sandbox.path("")).unwrap().count(), 2);
}

#[test]
fn a_dry_run_leaves_a_store_as_it_was() {
    let sandbox = with_file(HOURLY_COUNTS);
    sandbox.ok("import counts their.csv --interval 1h");
    let before = sandbox.json("export");
    sandbox.write("their.csv", HOURLY_COUNTS.replace(",4", ",9"));
    sandbox.ok("import counts their.csv --interval 1h --replace --dry-run");
    assert_eq!(sandbox.json("export"), before);
}

#[test]
fn a_wrong_interval_is_refused_with_the_right_one() {
    let sandbox = with_file(HOURLY_COUNTS);
    assert_says(&sandbox.fails(1, "import counts their.csv --interval 5m"), &["--interval 1h"]);
    sandbox.ok("import counts their.csv --interval 1h");
    assert_eq!(minutes(&sandbox), json!({"harbor": 1440.0}));
}

#[test]
fn an_interval_can_be_trusted_against_the_rows() {
    let sandbox = with_file(HOURLY_COUNTS);
    sandbox.ok("import counts their.csv --interval 5m --trust-interval");
    assert_eq!(minutes(&sandbox), json!({"harbor": 120.0}));
}

#[test]
fn every_hint_for_a_log_of_moves_leads_to_its_true_minutes() {
    let sandbox = with_file(ZONE_CHANGES);
    for kind in ["events", "stays", "presence --interval 5m", "presence --interval 1h"] {
        let refusal = sandbox.fails(1, &format!("import {kind} their.csv"));
        assert_says(&refusal, &["`maplens import events --moves`"]);
    }
    sandbox.ok("import events --moves their.csv");
    assert_eq!(minutes(&sandbox), json!({"harbor": 125.0, "marsh": 81.0, "cave": 35.0}));
}

#[test]
fn a_logout_without_a_map_ends_the_stay() {
    let sandbox = with_file(
        "time,event,player,map
         2025-03-14T18:00:00Z,join,ann,harbor
         2025-03-14T18:20:00Z,quit,ann,
         2025-03-14T19:00:00Z,stop,,",
    );
    sandbox.ok("import events their.csv");
    assert_eq!(minutes(&sandbox), json!({"harbor": 20.0}));
}

#[test]
fn a_table_of_all_characters_counts_only_those_online() {
    let sandbox = with_file(
        "NOW(),guid,account,name,map,zone,instance_id,online
         2025-03-14 18:00:00,1,10,Ada,0,12,0,1
         2025-03-14 18:00:00,2,11,Bo,0,40,0,1
         2025-03-14 18:00:00,3,12,Cy,530,3483,0,0
         2025-03-14 18:10:00,1,10,Ada,0,12,0,1
         2025-03-14 18:10:00,2,11,Bo,0,40,0,0
         2025-03-14 18:20:00,1,10,Ada,0,12,0,0",
    );
    sandbox.ok("import presence their.csv --interval 10m");
    assert_eq!(minutes(&sandbox), json!({"0": 30.0}));
    assert_eq!(sandbox.json("maps")["window"]["observed_minutes"], 30.0);
}
