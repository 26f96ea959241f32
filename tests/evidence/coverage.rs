//! A map is observed only while some source could have shown players on it.

use std::fs;
use std::time::Duration;

use serde_json::json;

use super::{assert_views_agree, import, unvisited, usage};
use crate::sandbox::{Host, Sandbox, assert_figures, assert_says};

const COST_ONLY: &str = "
    2025-03-01T00:00:00Z,s,tick,town,,4000
    2025-03-01T12:00:00Z,s,tick,field,,900
    2025-03-02T00:00:00Z,s,tick,town,,4000";

const POLLS_BY_ID: &str = "time,char_id,zone_id
    2025-03-01T00:00:00Z,7,1
    2025-03-01T00:00:00Z,8,2
    2025-03-01T00:10:00Z,7,1";

#[test]
fn a_log_that_reports_no_player_observes_no_presence() {
    let sandbox = Sandbox::with_events(COST_ONLY);
    assert_eq!(unvisited(&sandbox), ["", "field town"]);
    assert_figures(&usage(&sandbox, "town"), json!({"visits": null, "cost_ms": 8.0}));
}

#[test]
fn a_probe_that_reports_no_player_observes_no_presence() {
    let sandbox = Sandbox::new();
    let host = Host::start(&sandbox, "s", "2025-03-01T00:00:00Z");
    host.probe.register("town").tick(Duration::from_millis(4));
    host.pass_minutes(10);
    host.probe.shutdown();
    sandbox.ok("collect spool");
    assert_eq!(unvisited(&sandbox), ["", "town"]);
}

#[test]
fn a_source_observes_from_the_run_in_which_it_first_reports_a_player() {
    let sandbox = Sandbox::with_events(COST_ONLY);
    sandbox.import_events(
        "2025-03-03T00:00:00Z,s,start
         2025-03-03T00:00:00Z,s,host,field
         2025-03-03T00:30:00Z,s,enter,town,ann
         2025-03-03T01:00:00Z,s,stop",
    );
    assert_eq!(unvisited(&sandbox), ["field", ""]);
    assert_eq!(usage(&sandbox, "field")["observed_minutes"], 60.0);
}

#[test]
fn a_map_with_kills_is_not_unvisited() {
    let sandbox = Sandbox::with_events(
        "2025-03-01T00:00:00Z,s,enter,town,ann
         2025-03-01T00:00:00Z,s,host,attic
         2025-03-01T00:30:00Z,s,kill,cave
         2025-03-01T01:00:00Z,s,stop",
    );
    assert_eq!(unvisited(&sandbox), ["attic", "cave"]);
}

#[test]
fn polls_do_not_observe_a_catalog_whose_names_they_never_use() {
    let sandbox = Sandbox::new();
    import(&sandbox, "catalog", "zone_id,map\n1,harbor\n2,marsh\n3,attic");
    let imported = import(&sandbox, "presence --interval 10m", POLLS_BY_ID);
    assert_says(&imported.stderr, &["do not match the catalog's"]);
    assert_says(&sandbox.ok("never-visited").stderr, &["do not match the catalog's"]);
    assert_eq!(unvisited(&sandbox), ["", "attic harbor marsh"]);
}

#[test]
fn aliases_match_the_ids_of_polls_with_a_catalog() {
    let sandbox = Sandbox::new();
    sandbox.write("maplens.toml", "[aliases]\n1 = 'harbor'\n2 = 'marsh'");
    import(&sandbox, "catalog", "map\nharbor\nmarsh\nattic");
    import(&sandbox, "presence --interval 10m", POLLS_BY_ID);
    assert_eq!(unvisited(&sandbox), ["attic", ""]);
}

#[test]
fn stays_observe_the_catalog() {
    let sandbox = Sandbox::new();
    import(&sandbox, "catalog", "map\ntown\nattic");
    import(
        &sandbox,
        "stays",
        "player,map,entry,exit\n1,town,2025-03-01T18:00:00Z,2025-03-01T18:20:00Z",
    );
    assert_eq!(unvisited(&sandbox), ["attic", ""]);
}

#[test]
fn polls_of_saved_places_do_not_observe_nosave_maps() {
    let sandbox = Sandbox::new();
    import(&sandbox, "presence --interval 5m", "time,char_id,last_map\n1741564800,150001,harbor");
    for folder in ["tree/conf", "tree/npc"] {
        fs::create_dir_all(sandbox.path(folder)).unwrap();
    }
    sandbox.write("tree/conf/maps_athena.conf", "map: harbor\nmap: arena\nmap: cave\n");
    let flags = "arena\tmapflag\tnosave\tSavePoint\ncave\tmapflag\tnosave\toff\n";
    sandbox.write("tree/npc/flags.txt", flags);
    sandbox.ok("import catalog tree");
    assert_eq!(unvisited(&sandbox), ["cave", "arena"]);
    assert_says(&sandbox.ok("never-visited").stdout, &["nosave maps: arena"]);
}

#[test]
fn a_map_that_a_log_adds_late_is_observed_from_then() {
    let sandbox = Sandbox::with_events(
        "2025-03-01T00:00:00Z,s,start
         2025-03-07T23:50:00Z,s,host,new_dungeon
         2025-03-08T00:00:00Z,s,stop",
    );
    assert_eq!(usage(&sandbox, "new_dungeon")["observed_minutes"], 10.0);
    assert_views_agree(&sandbox);
}

#[test]
fn a_map_that_a_probe_adds_late_is_observed_from_then() {
    let sandbox = Sandbox::new();
    let host = Host::start(&sandbox, "s", "2025-03-01T00:00:00Z");
    let _town = host.probe.register("town");
    host.pass_minutes(130);
    let _dungeon = host.probe.register("new_dungeon");
    host.pass_minutes(10);
    host.probe.shutdown();
    sandbox.ok("collect spool");
    let observed =
        ["town", "new_dungeon"].map(|map| usage(&sandbox, map)["observed_minutes"].clone());
    assert_eq!(observed, [140.0, 10.0]);
}

const DOWNTIME: &str = "
    2025-03-01T18:00:00Z,s,host,cave
    2025-03-01T18:00:00Z,s,enter,town,1
    2025-03-20T18:00:00Z,s,enter,town,1
    2025-03-20T18:10:00Z,s,leave,town,1";

#[test]
fn a_long_silence_in_a_log_without_a_start_is_unobserved() {
    let sandbox = Sandbox::with_events(DOWNTIME);
    let expected = json!({"visits": 2, "player_minutes": 10.0, "observed_minutes": 10.0});
    assert_figures(&usage(&sandbox, "town"), expected);
}

#[test]
fn a_new_longest_silence_applies_to_the_rows_that_are_stored() {
    let sandbox = Sandbox::with_events(DOWNTIME);
    sandbox.write("maplens.toml", "longest_silence = '20d'");
    sandbox.import_events(DOWNTIME);
    assert_eq!(usage(&sandbox, "cave")["observed_minutes"], 19.0 * 1440.0 + 10.0);
}

#[test]
fn a_long_silence_between_stays_is_unobserved() {
    let sandbox = Sandbox::new();
    let stays = "player,map,entry,exit
        1,cave,2025-03-01T00:00:00Z,2025-03-01T00:10:00Z
        2,town,2025-03-07T23:00:00Z,2025-03-07T23:10:00Z";
    import(&sandbox, "stays", stays);
    assert_eq!(usage(&sandbox, "cave")["observed_minutes"], 20.0);
}

#[test]
fn the_views_count_a_map_under_its_alias() {
    let sandbox = Sandbox::with_events(
        "2025-03-01T18:00:00Z,s,host,izlude
         2025-03-01T18:00:00Z,s,enter,izlude_a,1
         2025-03-01T18:20:00Z,s,leave,izlude_a,1",
    );
    sandbox.write("maplens.toml", "[aliases]\nizlude_a = 'izlude'");
    sandbox.ok("db migrate");
    assert_eq!(unvisited(&sandbox), ["", ""]);
}

fn with_two_aliases(last_row: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("maplens.toml", "[aliases]\nizlude_a = 'izlude'");
    sandbox.import_events(&format!(
        "2025-03-01T18:00:00Z,s,enter,izlude,1
         2025-03-01T18:00:00Z,s,enter,izlude_a,2
         2025-03-01T18:20:00Z,s,stop
         {last_row}"
    ));
    sandbox
}

#[test]
fn players_on_two_aliases_at_once_add_up_to_its_peak() {
    let sandbox = with_two_aliases("");
    assert_figures(
        &usage(&sandbox, "izlude"),
        json!({"peak_players": 2, "peak_is_lower_bound": false}),
    );
    assert_eq!(sandbox.store.sql(&["SELECT peak_players FROM maplens.daily_usage"]), [["2"]]);
}

#[test]
fn a_peak_that_may_have_been_higher_is_marked() {
    let sandbox = with_two_aliases(
        "2025-03-01T18:19:00Z,s,enter,izlude,3\n2025-03-01T18:10:00Z,s,leave,izlude_a,2",
    );
    assert_figures(
        &usage(&sandbox, "izlude"),
        json!({"peak_players": 2, "peak_is_lower_bound": true}),
    );
}

#[test]
fn a_logged_gateway_is_no_second_runtime() {
    let sandbox = Sandbox::with_events(
        "2025-03-14T18:00:00Z,world,start
         2025-03-14T18:00:00Z,gate,start,,,no-presence
         2025-03-14T18:05:00Z,world,tick,town,,5000,,9000
         2025-03-14T18:05:00Z,gate,tick,town,,900,,9000
         2025-03-14T18:20:00Z,world,tick,town,,5000,,9000
         2025-03-14T18:20:00Z,gate,tick,town,,900,,9000
         2025-03-14T18:30:00Z,world,stop
         2025-03-14T18:30:00Z,gate,stop",
    );
    assert_eq!(sandbox.json("audit")["findings"], json!([]));
}

/// Eight instances, of which the first few are closed by an event.
fn instance_findings(closed: u32, closing: &str) -> serde_json::Value {
    let mut rows = "2025-03-14T00:00:00Z,s,start\n2025-03-17T00:00:00Z,s,stop\n".to_owned();
    for number in 1..=8 {
        rows += &format!("2025-03-14T0{number}:00:00Z,s,load,arena,,200,{number}\n");
        rows += &format!("2025-03-14T0{number}:00:01Z,s,enter,arena,7,,{number}\n");
        rows += &format!("2025-03-14T0{number}:20:00Z,s,leave,arena,7,,{number}\n");
        if number <= closed {
            rows += &format!("2025-03-14T0{number}:25:00Z,s,{closing},arena,,,{number}\n");
        }
    }
    Sandbox::with_events(&rows).json("audit")["findings"].clone()
}

#[test]
fn instances_that_were_never_closed_are_a_finding() {
    let findings = instance_findings(2, "unload");
    assert_eq!(findings[0]["kind"], "instance_leak");
    assert_says(findings[0]["detail"].as_str().unwrap(), &["6 instances were never closed"]);
}

#[test]
fn a_released_instance_is_closed() {
    assert_eq!(instance_findings(8, "release"), json!([]));
}

const UNANSWERED_COUNTS: &str = "time,map,count
    2025-03-14 18:00,harbor,20
    2025-03-14 18:00,marsh,6
    2025-03-14 18:00,vault,NaN
    2025-03-14 18:10,harbor,20
    2025-03-14 18:10,marsh,-1
    2025-03-14 18:10,vault,NaN
    2025-03-14 18:20,harbor,20
    2025-03-14 18:20,vault,NaN";

#[test]
fn a_map_is_unobserved_for_the_poll_that_could_not_count_it() {
    let sandbox = Sandbox::new();
    import(&sandbox, "counts --interval 10m", UNANSWERED_COUNTS);
    assert_eq!(usage(&sandbox, "harbor")["observed_minutes"], 30.0);
    assert_eq!(usage(&sandbox, "marsh")["observed_minutes"], 20.0);
    assert_views_agree(&sandbox);
}

#[test]
fn a_map_that_no_poll_could_count_is_not_unvisited() {
    let sandbox = Sandbox::new();
    import(&sandbox, "catalog", "map\nharbor\nmarsh\nvault\nattic");
    import(&sandbox, "counts --interval 10m", UNANSWERED_COUNTS);
    assert_eq!(unvisited(&sandbox), ["attic", "vault"]);
}

#[test]
fn a_map_is_observed_while_any_of_its_names_is_counted() {
    let sandbox = Sandbox::new();
    sandbox.write("maplens.toml", "[aliases]\nvault = 'harbor'");
    import(&sandbox, "counts --interval 10m", UNANSWERED_COUNTS);
    assert_eq!(usage(&sandbox, "harbor")["observed_minutes"], 30.0);
    assert_views_agree(&sandbox);
}

#[test]
fn a_poll_without_any_answer_observes_no_map() {
    let sandbox = Sandbox::new();
    let failed = "2025-03-14 18:30,harbor,-1\n2025-03-14 18:40,harbor,20";
    import(&sandbox, "counts --interval 10m", &format!("{UNANSWERED_COUNTS}\n{failed}"));
    assert_eq!(usage(&sandbox, "marsh")["observed_minutes"], 30.0);
    assert_eq!(sandbox.json("players")["days"][0]["mean_players"], 21.5);
}
