//! What two sources saw counts once, from the better.

use serde_json::json;

use super::{assert_views_agree, config, import, play_visit, usage, write_table};
use crate::sandbox::{Sandbox, assert_figures, assert_says};

/// One visit of 20 minutes, from the best source to the worst.
const FORMS: [(&str, &str); 4] = [
    (
        "events",
        "time,event,map,player\n2025-03-01T18:00:00Z,enter,town,1\n2025-03-01T18:20:00Z,leave,town,1",
    ),
    ("stays", "player,map,entry,exit\n1,town,2025-03-01T18:00:00Z,2025-03-01T18:20:00Z"),
    (
        "presence --interval 10m",
        "time,player,map\n2025-03-01T18:00:00Z,1,town\n2025-03-01T18:10:00Z,1,town",
    ),
    (
        "counts --interval 10m",
        "time,map,count\n2025-03-01T18:00:00Z,town,1\n2025-03-01T18:10:00Z,town,1",
    ),
];

#[test]
fn one_visit_in_four_forms_counts_once_in_any_order() {
    for order in [[0, 1, 2, 3], [3, 2, 1, 0]] {
        let sandbox = Sandbox::new();
        for (kind, table) in order.map(|form| FORMS[form]) {
            import(&sandbox, kind, table);
            assert_eq!(usage(&sandbox, "town")["player_minutes"], 20.0, "after {kind}");
        }
        assert_figures(&usage(&sandbox, "town"), json!({"visits": 1, "peak_players": 1}));
        assert_views_agree(&sandbox);
    }
}

const OWN_LOG: &str = "time,event,map,player,value
    2025-03-01T18:00:00Z,enter,town,1,
    2025-03-01T18:00:00Z,enter,town,2,
    2025-03-01T18:00:00Z,enter,town,3,
    2025-03-01T18:00:00Z,tick,town,,5000
    2025-03-01T18:10:00Z,kill,town,,
    2025-03-01T18:20:00Z,stop,,,";

#[test]
fn a_probe_replaces_what_its_own_log_also_tells() {
    let sandbox = Sandbox::new();
    import(&sandbox, "events", OWN_LOG);
    play_visit(config(&sandbox), "2025-03-01T18:00:00Z");
    sandbox.ok("collect spool");
    let expected = json!({"visits": 3, "player_minutes": 60.0, "cost_ms": 5.0, "mob_kills": 1});
    assert_figures(&usage(&sandbox, "town"), expected);
}

#[test]
fn polls_fill_in_the_time_that_a_probe_missed() {
    let sandbox = Sandbox::new();
    play_visit(config(&sandbox), "2025-03-01T18:03:00Z");
    sandbox.ok("collect spool");
    let polls = ["18:00", "18:10", "18:20"].map(|time| format!("2025-03-01T{time}:00Z,9,town\n"));
    let imported = import(
        &sandbox,
        "presence --interval 10m",
        &format!("time,player,map\n{}", polls.concat()),
    );
    assert_says(&imported.stderr, &["counts once"]);
    assert_figures(
        &usage(&sandbox, "town"),
        json!({"player_minutes": 70.0, "observed_minutes": 30.0}),
    );
}

#[test]
fn a_source_without_players_hides_none_of_a_lesser_one() {
    let sandbox = Sandbox::with_events(
        "2025-03-01T17:00:00Z,s,tick,town,,5\n2025-03-01T19:00:00Z,s,tick,town,,5",
    );
    import(&sandbox, FORMS[2].0, FORMS[2].1);
    assert_figures(
        &usage(&sandbox, "town"),
        json!({"player_minutes": 20.0, "observed_minutes": 20.0}),
    );
}

#[test]
fn a_map_that_moves_from_a_probed_server_to_a_logged_one_keeps_both_visits() {
    let sandbox = Sandbox::with_events(
        "2025-03-01T18:00:00Z,east,enter,town,1\n2025-03-01T18:20:00Z,east,leave,town,1\n2025-03-01T23:00:00Z,east,stop",
    );
    import(
        &sandbox,
        "stays --server west",
        "player,map,entry,exit\n2,town,2025-03-01T20:00:00Z,2025-03-01T20:30:00Z",
    );
    assert_eq!(usage(&sandbox, "town")["player_minutes"], 50.0);
}

#[test]
fn removing_the_better_source_brings_the_lesser_back() {
    let sandbox = Sandbox::new();
    import(&sandbox, FORMS[3].0, FORMS[3].1);
    import(&sandbox, FORMS[0].0, FORMS[0].1);
    sandbox.ok("db remove --source events --yes");
    assert_figures(&usage(&sandbox, "town"), json!({"visits": null, "player_minutes": 20.0}));
}

const EAST: &str = "time,event,map,player
    2025-03-01T00:00:00Z,start,,
    2025-03-01T01:00:00Z,enter,town,1
    2025-03-01T11:00:00Z,leave,town,1
    2025-03-01T12:00:00Z,stop,,";
const WEST: &str = "time,event,map,player
    2025-03-01T02:00:00Z,start,,
    2025-03-01T02:10:00Z,enter,cave,2
    2025-03-01T02:20:00Z,leave,cave,2
    2025-03-01T03:00:00Z,stop,,";

#[test]
fn a_second_servers_log_is_refused_under_the_name_of_the_first() {
    let sandbox = Sandbox::new();
    import(&sandbox, "events", EAST);
    write_table(&sandbox, WEST);
    assert_says(&sandbox.fails(1, "import events table.csv"), &["two servers", "--server"]);
    sandbox.ok("import events table.csv --server west");
    assert_eq!(usage(&sandbox, "town")["player_minutes"], 600.0);
}

#[test]
fn a_second_servers_counts_are_refused_under_the_name_of_the_first() {
    let sandbox = Sandbox::new();
    import(&sandbox, FORMS[3].0, FORMS[3].1);
    write_table(&sandbox, &FORMS[3].1.replace("town,1", "town,7"));
    assert_says(&sandbox.fails(1, "import counts table.csv --interval 10m"), &["--server"]);
    assert_eq!(usage(&sandbox, "town")["player_minutes"], 20.0);
}
