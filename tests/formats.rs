//! Every format, and names that must stay text in all of them.

use std::fs::{self, File};

use polars_io::SerReader;
use polars_io::parquet::read::ParquetReader;

use crate::sandbox::{Sandbox, assert_says, names};

const ODD_NAMES: [&str; 10] = [
    "1.14",
    "1@tower",
    "<b>",
    "=1+1",
    "A/B",
    "a|b",
    "O'Neil",
    "red\u{1b}[31m",
    "x'; DROP TABLE maps; --",
    "龍骨荒野",
];

fn with_odd_names() -> Sandbox {
    let rows = ODD_NAMES.map(|name| format!("2026-03-01T10:00:00Z,s,host,{name}\n"));
    Sandbox::with_events(&(rows.concat() + "2026-03-01T11:00:00Z,s,stop"))
}

#[test]
fn odd_names_survive_in_data() {
    let sandbox = with_odd_names();
    assert_eq!(names(&sandbox.json("maps")["maps"]), ODD_NAMES);

    sandbox.ok("maps --out maps.parquet");
    let frame =
        ParquetReader::new(File::open(sandbox.path("maps.parquet")).unwrap()).finish().unwrap();
    let column = frame.column("map").unwrap().str().unwrap();
    assert_eq!(column.iter().flatten().collect::<Vec<_>>(), ODD_NAMES);
    assert_eq!(frame.column("visits").unwrap().i64().unwrap().get(0), Some(0));
}

#[test]
fn odd_names_are_no_formulas_in_csv() {
    let sandbox = with_odd_names();
    let csv = sandbox.ok("maps --format csv");
    let cells = csv::Reader::from_reader(csv.stdout.as_bytes())
        .into_records()
        .map(|row| row.unwrap()[0].to_owned());
    assert_eq!(cells.collect::<Vec<_>>(), ODD_NAMES.map(|name| name.replace("=1", "'=1")));
    assert_says(&csv.stderr, &["2026-03-01 (UTC): 60 min observed"]);
}

#[test]
fn odd_names_are_no_markup_in_markdown() {
    let sandbox = with_odd_names();
    assert_says(
        &sandbox.ok("maps --format markdown").stdout,
        &["| &lt;b&gt; |", "| a\\|b |", "| 龍骨荒野 |"],
    );
}

#[test]
fn odd_names_do_not_steer_the_terminal() {
    let sandbox = with_odd_names();
    let table = sandbox.ok("maps").stdout;
    assert_says(&table, &["red\\u{1b}[31m", "=1+1", "O'Neil"]);
    assert!(!table.contains('\u{1b}'));
}

#[test]
fn every_question_has_every_format_and_its_table_fits_100_columns() {
    let long = "WizardCity/Interiors/".repeat(6) + "Hall";
    let sandbox = Sandbox::with_events(&format!(
        "2026-03-01T10:00:00Z,s,enter,{long},ann
         2026-03-01T10:00:00Z,s,tick,{long},,1234.5,,123456789
         2026-03-01T10:00:00Z,s,tick,cave,,12,,1000
         2026-03-09T10:00:00Z,s,stop"
    ));
    let questions = [
        "maps",
        "map cave",
        "never-visited",
        "quiet",
        "busy",
        "expensive --factor 0",
        "status",
        "export",
    ];
    for question in questions {
        for line in sandbox.ok(question).stdout.lines() {
            assert!(line.chars().count() <= 100, "{question}: {line}");
        }
        assert_eq!(sandbox.json(question)["window"]["observed_minutes"], 11520.0);
        assert!(
            sandbox.ok(&format!("{question} --format csv")).stdout.contains("observed_minutes")
        );
        assert!(
            sandbox
                .ok(&format!("{question} --format markdown"))
                .stdout
                .starts_with("2026-02-08 to")
        );
        sandbox.ok(&format!("{question} --format parquet --out answer"));
        assert!(fs::read(sandbox.path("answer")).unwrap().starts_with(b"PAR1"));
    }
}

#[test]
fn top_cuts_tables_by_default_and_data_only_when_given() {
    let rows: String =
        (10..35).map(|number| format!("2026-03-01T10:00:00Z,s,host,map{number}\n")).collect();
    let sandbox = Sandbox::with_events(&(rows + "2026-03-01T11:00:00Z,s,stop"));
    assert_says(&sandbox.ok("maps").stdout, &["map29", "5 more"]);
    assert_says(&sandbox.ok("maps --top 0").stdout, &["map34"]);
    assert_eq!(names(&sandbox.json("maps")["maps"]).len(), 25);
    assert_eq!(names(&sandbox.json("maps --top 2")["maps"]), ["map10", "map11"]);
}
