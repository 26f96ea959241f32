//! Two views of one question give one answer.

mod page;
mod top;
mod views;

use std::fs::File;

use polars_io::SerReader;
use polars_io::parquet::read::ParquetReader;
use serde_json::json;

use crate::sandbox::{Sandbox, assert_figures, assert_says, names};

#[test]
fn lag_covers_the_last_day_of_the_chosen_server_and_says_how_much_of_that_was_observed() {
    let sandbox = Sandbox::with_events(
        "2026-03-01T00:00:00Z,a,start
         2026-03-01T00:00:00Z,a,host,town
         2026-03-02T11:00:00Z,a,tick,town,,30000,,9000
         2026-03-02T12:00:00Z,a,stop
         2026-03-01T00:00:00Z,b,host,cave
         2026-03-05T12:00:00Z,b,stop",
    );
    let answer = sandbox.json("lag --server a");
    assert_eq!(answer["quarters"][0]["load"], 0.3);
    assert_eq!(answer["window"]["observed_minutes"], 1440.0);
    assert_says(&sandbox.ok("lag --server a").stdout, &["24 h observed, 100% of the window"]);
    let evening = sandbox.ok("lag --from 2026-03-01T20:00 --to 2026-03-01T22:00").stdout;
    assert_says(&evening, &["2 h observed, 100% of the window"]);
}

#[test]
fn a_parquet_file_has_one_typed_schema_whatever_the_data() {
    let schema = |sandbox: &Sandbox, question: &str| {
        sandbox.ok(&format!("{question} --out answer.parquet"));
        let frame = ParquetReader::new(File::open(sandbox.path("answer.parquet")).unwrap());
        let frame = frame.finish().unwrap();
        Vec::from_iter(frame.schema().iter().map(|(name, kind)| format!("{name} {kind}")))
    };
    let empty =
        Sandbox::with_events("2026-03-01T10:00:00Z,a,host,town\n2026-03-02T11:00:00Z,a,stop");
    let full = Sandbox::with_events(
        "2026-03-01T10:00:00Z,a,enter,town,ann
         2026-03-01T10:00:00Z,a,tick,town,,50000,,9000
         2026-03-01T10:00:00Z,a,tick,cave,,40000,,9000
         2026-03-01T10:05:00Z,a,unload,town
         2026-03-02T10:00:00Z,a,tick,cave,,40000,,9000
         2026-03-02T11:00:00Z,a,stop",
    );
    let questions = [
        "maps",
        "never-visited",
        "expensive --factor 0",
        "status",
        "export",
        "map town",
        "recommend",
        "backtest --unload-after 5m",
        "split",
        "audit",
        "lag",
        "compare --factor 0",
    ];
    for question in questions {
        assert_eq!(schema(&empty, question), schema(&full, question), "{question}");
    }
    let time = "datetime[ms, UTC]";
    assert_eq!(
        schema(&empty, "audit"),
        [
            "kind str",
            "map str",
            "server str",
            "other_server str",
            &format!("at {time}"),
            "detail str"
        ]
    );
    let export = schema(&empty, "export").join(", ");
    assert_says(&export, &["day date", "mob_kills i64", &format!("last_visited_at {time}")]);
    let csv = full.ok("export --format csv").stdout;
    assert_says(&csv, &["2026-03-01,town,1,1,", ",2026-03-01T10:00:00Z,"]);
}

#[test]
fn a_map_that_the_catalog_retires_gets_no_policy_until_players_come_back() {
    let sandbox = Sandbox::with_events(
        "2026-03-01T00:00:00Z,a,host,town
         2026-03-01T10:00:00Z,a,enter,old,ann
         2026-03-01T11:00:00Z,a,leave,old,ann
         2026-03-09T00:00:00Z,a,host,town",
    );
    sandbox.write("first.csv", "map\ntown\nold\n");
    sandbox.write("second.csv", "map\ntown\n");
    sandbox.ok("import catalog first.csv --as-of 2026-03-01");
    sandbox.ok("import catalog second.csv --as-of 2026-03-05");
    assert_eq!(names(&sandbox.json("recommend")["maps"]), ["town"]);
    assert_eq!(sandbox.json("recommend --to 2026-03-04")["maps"].as_array().unwrap().len(), 2);
    sandbox.import_events("2026-03-09T10:00:00Z,a,enter,old,ann\n2026-03-09T11:00:00Z,a,stop");
    assert_eq!(sandbox.json("recommend")["maps"].as_array().unwrap().len(), 2);
}

#[test]
fn an_alias_may_be_a_pattern() {
    let sandbox = Sandbox::with_events(
        "2026-03-01T10:00:00Z,a,host,1@crypt
         2026-03-01T10:00:00Z,a,enter,0011@crypt,ann
         2026-03-01T10:00:00Z,a,enter,0021@crypt,bob
         2026-03-01T10:10:00Z,a,stop",
    );
    sandbox.write("maplens.toml", "[aliases]\n'*1@crypt' = '1@crypt'");
    let answer = sandbox.json("maps");
    assert_eq!(
        (names(&answer["maps"]), &answer["maps"][0]["visits"]),
        (vec!["1@crypt"], &json!(2))
    );
    assert_eq!(sandbox.json("map 0021@crypt")["map"], "1@crypt");
    assert!(!sandbox.ok("maps").stderr.contains("aliases"));
}

#[test]
fn an_alias_that_matches_nothing_is_reported() {
    let sandbox =
        Sandbox::with_events("2026-03-01T10:00:00Z,a,host,1@crypt\n2026-03-01T10:10:00Z,a,stop");
    sandbox.write("maplens.toml", "[aliases]\n'*@tomb' = '1@crypt'\ngone = '1@crypt'");
    assert_says(&sandbox.ok("maps").stderr, &["these aliases match no map: *@tomb, gone"]);
}

#[test]
fn an_active_export_is_the_whole_one_less_the_rows_in_which_nothing_happened() {
    let sandbox = Sandbox::with_events(
        "2026-03-01T10:00:00Z,a,host,attic
         2026-03-01T10:00:00Z,a,enter,town,ann
         2026-03-01T11:00:00Z,a,leave,town,ann
         2026-03-02T10:00:00Z,a,tick,cave,,500
         2026-03-03T11:00:00Z,a,stop",
    );
    let all = sandbox.json("export");
    let active = sandbox.json("export --active");
    assert_eq!(all["rows"].as_array().unwrap().len(), 9);
    assert_eq!(active["rows"], json!([all["rows"][2], all["rows"][4]]));
    assert_eq!(names(&active["rows"]), ["town", "cave"]);
    assert_eq!(all["window"], sandbox.json("maps")["window"]);
}

#[test]
fn counts_of_players_give_no_visits_in_any_list() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "counts.csv",
        "time,map,players\n2026-03-01 10:00,town,3\n2026-03-01 10:00,attic,0\n",
    );
    sandbox.ok("import counts counts.csv --interval 10m");
    let expected = json!({"visits": null, "unique_players": null, "player_minutes": 30.0});
    for figures in [
        &sandbox.json("busy")["maps"][0],
        &sandbox.json("export --active")["rows"][0],
        &sandbox.json("map town"),
    ] {
        assert_figures(figures, expected.clone());
    }
    assert_eq!(names(&sandbox.json("never-visited")["maps"]), ["attic"]);
}
