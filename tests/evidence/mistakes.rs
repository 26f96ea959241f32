//! Wrong input does little harm, and can be taken back.

use chrono::{Days, Utc};
use serde_json::{Value, json};

use super::{assert_views_agree, config, import, play_visit, usage};
use crate::sandbox::{Sandbox, assert_says, names};

const FULL_CATALOG: &str = "map,boss_spawns\ntown,0\ncave,0\nfield,0\nlair,1";

/// An hour's visit on each of three days, in one run that hosts the attic too.
fn three_days() -> Sandbox {
    let visit = |day| {
        format!(
            "2025-03-0{day}T18:00:00Z,s,enter,town,{day}\n2025-03-0{day}T19:00:00Z,s,leave,town,{day}\n"
        )
    };
    Sandbox::with_events(&format!(
        "2025-03-01T00:00:00Z,s,start\n2025-03-01T00:00:00Z,s,host,attic\n{}2025-03-04T00:00:00Z,s,stop",
        String::from_iter((1..=3).map(visit))
    ))
}

fn daily_rows(sandbox: &Sandbox) -> Vec<Value> {
    sandbox.json("export")["rows"].as_array().unwrap().clone()
}

fn retired(sandbox: &Sandbox) -> Vec<String> {
    sandbox
        .store
        .sql(&["SELECT map_key FROM maplens.maps WHERE retired_on IS NOT NULL ORDER BY 1"])
        .concat()
}

#[test]
fn a_part_of_a_catalog_retires_nothing() {
    let sandbox = Sandbox::new();
    import(&sandbox, "catalog", FULL_CATALOG);
    assert_says(&import(&sandbox, "catalog", "map\nnew_map").stderr, &["Kept 4 maps", "--retire"]);
    assert_eq!(retired(&sandbox), [""; 0]);
}

#[test]
fn a_map_with_players_is_not_retired() {
    let sandbox = three_days();
    import(&sandbox, "catalog", FULL_CATALOG);
    import(&sandbox, "catalog --retire", "map\nnew_map");
    assert_eq!(retired(&sandbox), ["cave", "field", "lair"]);
}

#[test]
fn replacing_drops_only_the_rows_in_the_files_span() {
    let sandbox = three_days();
    sandbox.write_events(
        "fix.csv",
        "2025-03-02T10:00:00Z,s,enter,town,9\n2025-03-02T10:20:00Z,s,leave,town,9",
    );
    sandbox.ok("import events fix.csv --replace");
    assert_eq!(usage(&sandbox, "town")["player_minutes"], 200.0);
}

#[test]
fn removing_a_day_leaves_the_others_as_they_were() {
    for day in ["2025-03-01", "2025-03-02"] {
        let sandbox = three_days();
        let mut expected = daily_rows(&sandbox);
        expected.retain(|row| row["day"] != day);
        sandbox.ok(&format!("db remove --from {day} --to {day} --yes"));
        assert_eq!(daily_rows(&sandbox), expected, "{day}");
    }
}

#[test]
fn a_removed_day_can_be_imported_again() {
    let sandbox = three_days();
    let expected = daily_rows(&sandbox);
    sandbox.ok("db remove --from 2025-03-02 --to 2025-03-02 --yes");
    sandbox.ok("import events events.csv");
    assert_eq!(daily_rows(&sandbox), expected);
}

#[test]
fn a_stay_that_began_on_a_removed_day_is_gone() {
    let sandbox = three_days();
    sandbox.import_events("2025-03-02T12:00:00Z,s,enter,attic,typo");
    sandbox.ok("db remove --from 2025-03-02 --to 2025-03-02 --yes");
    assert_eq!(usage(&sandbox, "attic")["player_minutes"], 0.0);
}

#[test]
fn removing_a_server_takes_its_maps_too() {
    let sandbox = three_days();
    let expected = sandbox.json("maps");
    sandbox
        .import_events("2025-03-02T10:00:00Z,test,enter,sandbox,7\n2025-03-09T11:00:00Z,test,stop");
    sandbox.ok("db remove --server test --yes");
    assert_eq!(sandbox.json("maps"), expected);
    assert_eq!(sandbox.json("never-visited")["not_observed"], json!([]));
}

#[test]
fn a_removal_says_what_it_would_take_until_it_is_confirmed() {
    let sandbox = three_days();
    let question = sandbox.fails(1, "db remove --from 2025-03-02");
    assert_says(&question, &["2 days", "2025-03-02 to 2025-03-03", "s (events)", "--yes"]);
    assert_eq!(usage(&sandbox, "town")["visits"], 3);
}

/// Three days, and a probe whose clock was a year ahead.
fn with_future_day() -> Sandbox {
    let sandbox = three_days();
    play_visit(config(&sandbox), &(Utc::now() + Days::new(365)).to_rfc3339());
    sandbox.ok("collect spool");
    sandbox
}

#[test]
fn a_day_in_the_future_moves_no_window() {
    let sandbox = with_future_day();
    assert_eq!(sandbox.json("maps")["window"]["to"], "2025-03-03");
    assert_says(&sandbox.ok("maps").stderr, &["maplens db remove --from"]);
    assert_eq!(sandbox.store.sql(&["SELECT last_day FROM maplens.recent_days"]), [["2025-03-03"]]);
}

#[test]
fn removed_frames_are_not_collected_again() {
    let sandbox = with_future_day();
    sandbox.ok("db remove --from 2025-04-01 --yes");
    sandbox.ok("collect spool");
    assert_eq!(
        names(&sandbox.json("maps --from 2025-03-01 --to 2099-01-01")["maps"]),
        ["town", "attic"]
    );
    assert_eq!(sandbox.json("status")["servers"].as_array().unwrap().len(), 1);
    assert_views_agree(&sandbox);
}
