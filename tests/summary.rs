//! The one screen that says what to do.

use serde_json::{Value, json};

use crate::sandbox::{Ran, Sandbox, assert_figures, assert_says};

#[track_caller]
pub fn kinds(list: &Value) -> Vec<&str> {
    list.as_array().unwrap().iter().map(|finding| finding["kind"].as_str().unwrap()).collect()
}

#[track_caller]
pub fn finding<'a>(summary: &'a Value, kind: &str) -> &'a Value {
    let all = ["findings", "notes"].into_iter().flat_map(|key| summary[key].as_array().unwrap());
    let mut of_kind = all.filter(|finding| finding["kind"] == kind);
    of_kind.next().unwrap_or_else(|| panic!("no {kind} in {summary:#}"))
}

/// Eight days in which all goes wrong. West dies, east is overloaded, freezes, is down for a day and
/// is patched for the worse. A boss comes back early, and nobody visits the attic.
fn troubled_log() -> String {
    let mut log = "2026-03-01T00:00:00Z,east,start
        2026-03-01T00:00:00Z,east,version,,,1.0 beta
        2026-03-01T00:00:00Z,west,start
        2026-03-01T00:00:00Z,west,enter,marsh,cat
        2026-03-02T00:00:00Z,west,stop
        2026-03-03T12:00:00Z,east,boss_kill,cave,dragon,2026-03-03T14:00:00Z
        2026-03-03T13:00:00Z,east,boss_spawn,cave,dragon
        2026-03-03T21:10:04Z,east,tick,cave,,4000000
        2026-03-03T21:10:04Z,east,server_tick,,,4100000
        2026-03-04T22:00:00Z,east,stop
        2026-03-05T08:00:00Z,east,start
        2026-03-05T08:00:00Z,east,version,,,1.1
        2026-03-08T23:59:00Z,east,stop\n"
        .to_owned();
    for day in 1..=8 {
        let mut row = |time, rest: &str| log += &format!("2026-03-0{day}T{time}:00Z,east,{rest}\n");
        row("10:00", "enter,town,ann");
        row("21:00", "leave,town,ann");
        let cave = if day > 4 { 60_000 } else { 30_000 };
        for (map, micros) in [("town", 20_000), ("field", 2000), ("cave", cave), ("attic", 100)] {
            row("20:00", &format!("tick,{map},,{micros},,9000"));
        }
        row("20:00", &format!("server_tick,,,{},,8000", cave + 25_000));
        row("20:00", "server_tick,,,110000,,1000");
    }
    log
}

#[test]
fn findings_come_the_most_urgent_first() {
    let summary = Sandbox::with_events(&troubled_log()).json("summary");
    let expected = [
        "silent_server",
        "stalls",
        "capacity",
        "audit",
        "downtime",
        "costly_patch",
        "overruns",
        "expensive_maps",
        "advice",
        "unvisited_maps",
    ];
    assert_eq!(kinds(&summary["findings"]), expected);
}

#[test]
fn it_fits_thirty_lines_however_much_is_wrong() {
    let printed = Sandbox::with_events(&troubled_log()).ok("summary").stdout;
    assert!(printed.lines().count() <= 30, "{printed}");
    assert_says(&printed, &["1. Check server west", "10.", "maplens never-visited"]);
}

#[test]
fn every_findings_command_works_in_a_shell_as_it_stands() {
    let sandbox = Sandbox::new();
    sandbox.write_events("log.csv", &troubled_log());
    let run = |words: &[&str]| -> Ran { sandbox.command("").args(words).output().unwrap().into() };
    run(&["--world", "Ann's world", "import", "events", "log.csv"]);
    let summary = run(&["--world", "Ann's world", "summary", "--server=east", "--format=json"]);
    let summary: Value = serde_json::from_str(&summary.stdout).unwrap();
    let findings = summary["findings"].as_array().unwrap();
    assert!(findings.len() >= 8);
    for finding in findings {
        let words = shlex::split(finding["command"].as_str().unwrap()).unwrap();
        let ran = run(&Vec::from_iter(words[1..].iter().map(String::as_str)));
        assert_eq!(ran.code, Some(0), "{words:?}: {}", ran.stderr);
    }
}

#[test]
fn the_pages_findings_are_the_same_list() {
    let sandbox = Sandbox::with_events(&troubled_log());
    let page = sandbox.ok("report --out -").stdout.replace("&#x27;", "'");
    let links = page.split("<h3><a ").skip(1).map(|rest| rest.split(['>', '<']).nth(1).unwrap());
    let summary = sandbox.json("summary");
    let listed = ["findings", "notes"].into_iter().flat_map(|key| summary[key].as_array().unwrap());
    assert_eq!(Vec::from_iter(links), Vec::from_iter(listed.map(|found| &found["headline"])));
}

#[test]
fn a_freeze_is_told_to_the_second_with_its_cause() {
    let summary = Sandbox::with_events(&troubled_log()).json("summary");
    let headline = "Fix the map cave: it froze server east for 4.1 s at 2026-03-03 21:09:59";
    assert_figures(finding(&summary, "stalls"), json!({"headline": headline, "urgency": "now"}));
}

#[test]
fn what_was_not_measured_is_not_called_fine() {
    let sandbox = Sandbox::new();
    sandbox.write("polls.csv", "time,player,map\n2026-03-02T12:00:00Z,1,town\n");
    sandbox.ok("import presence polls.csv --interval 10m");
    let summary = sandbox.json("summary");
    assert_eq!(summary["findings"], json!([]));
    assert_eq!(finding(&summary, "capacity")["urgency"], "unknown");
    assert!(!kinds(&summary["notes"]).contains(&"stalls"));
}

#[test]
fn a_short_window_lowers_the_confidence() {
    let summary = Sandbox::with_events(&troubled_log()).json("summary --days 2");
    let expected =
        json!({"confidence": "low", "certainty": "Confidence is low: only 48 h of data."});
    assert_figures(finding(&summary, "capacity"), expected);
}

#[test]
fn maintenance_is_told_but_is_no_finding() {
    let summary = Sandbox::with_events(
        "2026-03-01T00:00:00Z,a,start
         2026-03-01T04:00:00Z,a,stop
         2026-03-01T06:00:00Z,a,start
         2026-03-01T09:00:00Z,a,stop",
    )
    .json("summary");
    let expected = json!({"urgency": "fine", "headline": "No server reported for 2 h, in 1 gap"});
    assert_figures(finding(&summary, "downtime"), expected);
}

/// Old runs the town until noon, and then new runs a map.
fn silent_servers_after_new_runs(map: &str) -> Vec<Value> {
    let status = Sandbox::with_events(&format!(
        "2026-03-01T00:00:00Z,old,enter,town,ann
         2026-03-01T12:00:00Z,old,stop
         2026-03-01T12:00:00Z,new,enter,{map},ann
         2026-03-01T20:00:00Z,new,stop"
    ))
    .json("status");
    status["outages"].as_array().unwrap().iter().map(|outage| outage["server"].clone()).collect()
}

#[test]
fn a_server_whose_maps_run_nowhere_is_silent() {
    assert_eq!(silent_servers_after_new_runs("marsh"), ["old"]);
}

#[test]
fn an_import_whose_maps_another_server_took_over_is_not_silent() {
    assert_eq!(silent_servers_after_new_runs("town"), Vec::<Value>::new());
}
