//! The HTML report as a file. What it does in a browser is tested in `browser/`.

use std::fs;

use serde_json::{Map, Value, json};

use crate::sandbox::{Sandbox, assert_says, names};

/// The data that the page holds for its scripts, with `maps` as a list of objects.
fn data_of(page: &str) -> Value {
    let (_, rest) = page.split_once(r#"<script id="data" type="application/json">"#).unwrap();
    let mut data: Value = serde_json::from_str(rest.split_once("</script>").unwrap().0).unwrap();
    let keys: Vec<String> = serde_json::from_value(data["maps"]["keys"].take()).unwrap();
    let rows: Vec<Vec<Value>> = serde_json::from_value(data["maps"]["rows"].take()).unwrap();
    let named = |row| keys.iter().cloned().zip(row).collect::<Map<_, _>>();
    data["maps"] = rows.into_iter().map(named).collect();
    data
}

fn tagged<'a>(data: &'a Value, tag: &str) -> Vec<&'a str> {
    let maps = data["maps"].as_array().unwrap().iter();
    let maps = maps.filter(|map| map["tags"].as_array().unwrap().contains(&json!(tag)));
    sorted(maps.map(|map| map["map"].as_str().unwrap()).collect())
}

/// The text of the findings at the head of a page.
fn findings(page: &str) -> &str {
    let (_, rest) = page.split_once(r#"<ul class="findings">"#).unwrap();
    rest.split_once("</ul>").unwrap().0
}

fn report(sandbox: &Sandbox, options: &str) -> String {
    sandbox.ok(&format!("report --out - {options}")).stdout
}

fn sorted(mut names: Vec<&str>) -> Vec<&str> {
    names.sort_unstable();
    names
}

#[test]
fn the_page_of_a_simulated_world_agrees_with_the_commands() {
    let sandbox = Sandbox::new();
    sandbox.ok("demo --maps 40 --players 60 --days 8 --out demo");
    let store = "--store demo/maplens.duckdb";
    sandbox.ok(&format!("{store} report"));
    let page = fs::read_to_string(sandbox.path("report.html")).unwrap();
    let data = data_of(&page);
    let ask = |question| sandbox.json(&format!("{store} {question}"));
    assert_says(&page, &["Simulated data", "No split needed", "boss timers are clean"]);
    assert_eq!(tagged(&data, "unvisited"), sorted(names(&ask("never-visited")["maps"])));
    assert_eq!(tagged(&data, "expensive"), sorted(names(&ask("expensive")["maps"])));

    let advice = ask("recommend");
    assert_eq!(data["curve"], advice["curve"]);
    for advised in advice["maps"].as_array().unwrap() {
        let shown = crate::sandbox::map(&data, advised["map"].as_str().unwrap());
        for key in ["policy", "unload_after_s", "confidence", "reason"] {
            assert_eq!(shown[key], advised[key]);
        }
    }

    let advice = ask("recommend --forecast");
    let page = sandbox.ok(&format!("{store} report --forecast --out -")).stdout;
    let page = page.replace("&#x27;", "'");
    assert_says(&page, &[advice["verdict"].as_str().unwrap(), "maplens recommend --forecast"]);
}

#[test]
fn the_charts_show_only_the_observed_hours_of_the_worlds_clock() {
    let sandbox = Sandbox::new();
    sandbox.write_events(
        "log.csv",
        "2026-03-02T06:30:00Z,a,start
         2026-03-02T06:30:00Z,a,host,attic
         2026-03-02T06:30:00Z,a,enter,town,1
         2026-03-02T06:30:00Z,a,enter,town,2
         2026-03-02T06:31:00Z,a,tick,town,,25000
         2026-03-02T07:00:00Z,a,leave,town,1
         2026-03-02T07:30:00Z,a,leave,town,2
         2026-03-02T08:30:00Z,a,stop",
    );
    sandbox.ok("--timezone Asia/Kolkata import events log.csv");
    let page = sandbox.ok("report --days 1 --out -").stdout;
    let data = data_of(&page);
    // In Kolkata the run lasts from 12:00 to 14:00.
    let timeline = &data["timeline"];
    let town = &data["maps"][0];
    let part = |list: &Value, from, to| json!(list.as_array().unwrap()[from..to]);
    assert_eq!(part(&timeline["players"], 47, 57), json!([null, 2, 2, 1, 1, 0, 0, 0, 0, null]));
    assert_eq!(timeline["loads"][0]["values"][48], 0.25);
    let hour = |hour: i64| 1_772_409_600_000 + hour * 3_600_000;
    assert_eq!(timeline["unobserved"], json!([[hour(0), hour(12)], [hour(14), hour(24)]]));
    assert_eq!(part(&town["players_by_hour"], 11, 15), json!([null, 1.5, 0, null]));
    assert_eq!(town["players_by_day"], json!([0.75]));
    assert_says(&page, &["too early"]);
    assert!(!page.contains("Simulated data"));

    let year = data_of(&sandbox.ok("report --days 365 --out -").stdout);
    let points = year["timeline"]["players"].as_array().unwrap();
    assert!(points.len() <= 3000 && points.contains(&json!(2)), "the peak survives thinning");
}

#[test]
fn names_stay_text_in_every_section() {
    let sandbox = Sandbox::with_events(
        "2026-03-02T12:00:00Z,<u>,tick,</script><b>,,50000
         2026-03-02T12:00:00Z,<u>,tick,<!--<b>,,40000
         2026-03-02T12:01:00Z,<u>,boss_kill,<!--<b>,<b>,2026-03-02T14:00:00Z
         2026-03-02T12:02:00Z,<u>,boss_spawn,<!--<b>,<b>",
    );
    let page = sandbox.ok("report --out -").stdout;
    assert_says(
        &page,
        &["Add 1 server and move 1 map", "<td>new-1</td>", "boss respawned early (1)", "&lt;u&gt;"],
    );
    assert!(!page.contains("<b>") && !page.contains("<u>"));
    assert_eq!(sorted(names(&data_of(&page)["maps"])), ["<!--<b>", "</script><b>"]);
}

#[test]
fn a_missing_store_gives_no_page() {
    let sandbox = Sandbox::new();
    sandbox.fails(1, "report");
    assert!(!sandbox.path("report.html").exists());
}

#[test]
fn an_empty_window_gives_a_page() {
    let sandbox = Sandbox::with_events("2026-03-02T12:00:00Z,a,enter,town,1");
    let page = sandbox.ok("report --from 2020-01-01 --to 2020-01-02 --out -").stdout;
    assert_says(&page, &["Nothing was observed in this window."]);
    assert!(!page.contains("NaN%"));
}

#[test]
fn a_server_is_silent_only_once_it_has_reported() {
    let sandbox = Sandbox::with_events(
        "2026-03-01T00:00:00Z,a,start
         2026-03-01T00:00:00Z,b,start
         2026-03-01T22:00:00Z,b,stop
         2026-03-02T06:00:00Z,b,start
         2026-03-02T09:00:00Z,newcomer,start
         2026-03-02T10:00:00Z,newcomer,stop
         2026-03-02T11:59:00Z,b,stop
         2026-03-02T12:00:00Z,a,stop",
    );
    let page = report(&sandbox, "");
    assert_says(
        findings(&page),
        &["server newcomer: it has been silent since", "1 more gap, also of b"],
    );
    let hour = |hour: i64| 1_772_409_600_000 + hour * 3_600_000;
    let outage = |server, from, to| json!({ "server": server, "span": [hour(from), hour(to)] });
    let outages = |page| data_of(page)["timeline"]["outages"].take();
    assert_eq!(outages(&page), json!([outage("b", -2, 6), outage("newcomer", 10, 12)]));
    assert_eq!(outages(&report(&sandbox, "--days 1"))[0], outage("b", 0, 6));
}

fn young_attic() -> Sandbox {
    let sandbox = Sandbox::with_events(
        "2026-03-01T00:00:00Z,a,start
         2026-03-01T00:00:00Z,a,enter,town,1
         2026-03-01T00:00:00Z,a,enter,arena,2
         2026-03-14T23:00:00Z,a,leave,arena,2
         2026-03-14T22:00:00Z,b,start
         2026-03-14T22:00:00Z,b,host,attic
         2026-03-15T00:00:00Z,b,stop
         2026-03-15T00:00:00Z,a,stop",
    );
    sandbox.write("maplens.toml", "boss_maps = []\n[pins]\narena = 'Lazy'");
    sandbox
}

#[test]
fn the_advices_finding_counts_pinned_maps() {
    let sandbox = young_attic();
    assert_says(findings(&report(&sandbox, "")), &["only the pins of 1 map"]);
}

#[test]
fn a_map_is_unvisited_only_by_its_own_observed_time() {
    let said = ["too early to call 1 map unvisited", "in 2 h of observed time"];
    assert_says(findings(&report(&young_attic(), "")), &said);
}

#[test]
fn a_weekly_report_compares_its_week_with_the_one_before_its_window() {
    let ticks = (1..=14).map(|day| {
        let micros = if day > 7 { 3000 } else { 1000 };
        format!("2026-03-{day:02}T12:00:00Z,a,tick,cave,,{micros}\n")
    });
    let ticks = String::from_iter(ticks);
    let sandbox = Sandbox::with_events(&format!(
        "2026-03-01T00:00:00Z,a,start
         2026-03-02T10:00:00Z,a,enter,fair,1
         2026-03-02T11:00:00Z,a,leave,fair,1
         {ticks}2026-03-14T23:59:59Z,a,stop"
    ));
    for window in ["", "--days 7", "--days 1"] {
        let page = report(&sandbox, window);
        assert_says(findings(&page), &["in the last week: 1 map got costlier", "cave (3x)"]);
        assert_eq!(tagged(&data_of(&page), "newly unvisited"), ["fair"]);
        assert_says(&page, &["maplens compare --after 2026-03-08..2026-03-14"]);
    }
    let week = data_of(&report(&sandbox, "--days 7"));
    assert_eq!(week["maps"][0]["observed_minutes"].as_f64().unwrap().round(), 7.0 * 1440.0);
    assert_says(&report(&sandbox, "--to 2026-03-13"), &["This takes two weeks of data"]);
}

#[test]
fn a_window_of_millennia_gives_the_data_of_its_stored_days() {
    let sandbox = Sandbox::with_events(
        "2026-03-02T12:00:00Z,a,enter,town,1
         2026-03-02T12:30:00Z,a,tick,town,,25000",
    );
    let wide = report(&sandbox, "--from 1900-01-01 --to 9000-01-01");
    assert_eq!(data_of(&wide), data_of(&report(&sandbox, "--days 1")));
}

#[test]
fn a_page_says_which_maps_it_left_out_to_stay_under_five_megabytes() {
    let path = "long/".repeat(38);
    let zones = (0..6000).map(|zone| format!("2026-03-02T12:00:00Z,a,host,{path}{zone}\n"));
    let sandbox = Sandbox::with_events(&format!(
        "{}2026-03-02T12:00:00Z,a,enter,zz_town,1\n2026-03-02T13:00:00Z,a,stop",
        String::from_iter(zones)
    ));
    let page = report(&sandbox, "");
    let data = data_of(&page);
    let listed = names(&data["maps"]);
    assert!(page.len() < 5_000_000 && listed[0] == "zz_town");
    let left_out = maplens_reports::core::units::count(6001 - listed.len() as u64);
    assert_says(&page, &[&format!("leave out the {left_out} least played maps of 6,001")]);
}

#[test]
fn a_host_that_only_evicts_is_told_in_those_terms() {
    let sandbox = Sandbox::with_events(
        "2026-03-01T00:00:00Z,a,start
         2026-03-01T00:00:00Z,a,enter,field,1
         2026-03-01T01:00:00Z,a,leave,field,1
         2026-03-05T00:00:00Z,a,enter,field,1
         2026-03-05T01:00:00Z,a,leave,field,1
         2026-03-09T00:00:00Z,a,stop",
    );
    sandbox.write("maplens.toml", "boss_maps = []\n[host]\ncan = ['evict']");
    let page = report(&sandbox, "");
    assert_says(findings(&page), &["Evict the mobs of 1 map when empty"]);
    let axes = json!(["Mean share of maps with their mobs", "Respawns a day"]);
    assert_eq!(data_of(&page)["curve_axes"], axes);
}

fn two_loops() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(
        "log.csv",
        "time,server,event,map,value,loop,phase
2026-03-02T00:00:00Z,a,start,,,,
2026-03-02T00:01:00Z,a,tick,town,60000,east,ai
2026-03-02T00:01:00Z,a,work,town,20000,east,scripts
2026-03-02T00:01:00Z,a,tick,cave,4000,west,
2026-03-02T00:10:00Z,a,stop,,,,",
    );
    sandbox.ok("import events log.csv");
    sandbox
}

#[test]
fn each_loop_has_a_line() {
    let sandbox = two_loops();
    let data = data_of(&report(&sandbox, ""));
    let lines = data["timeline"]["loads"].as_array().unwrap().iter();
    let lines = json!(Vec::from_iter(lines.map(|line| [&line["server"], &line["values"][0]])));
    assert_eq!(lines, json!([["a/east", 0.8], ["a/west", 0.04]]));
}

#[test]
fn a_maps_cost_is_told_by_phase() {
    let data = data_of(&report(&two_loops(), ""));
    let [town, cave] = ["town", "cave"].map(|name| crate::sandbox::map(&data, name));
    assert_eq!(town["phases"], json!([["ai", 0.75], ["scripts", 0.25]]));
    assert_eq!(cave["phases"], Value::Null);
    assert!(tagged(&data, "split candidate").contains(&"town"));
}
