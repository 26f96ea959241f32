//! Random histories, through every stage, against a naive calculation of the definitions.

mod naive;
mod script;

use std::fs;

use maplens_spool as spool;
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::Value;

use self::script::Script;
use crate::sandbox::Sandbox;

/// Each script has its own server and maps, so one store checks them all at once.
fn scripts(rng: &mut ChaCha8Rng, count: usize) -> Vec<Script> {
    (0..count).map(|number| Script::random(number, rng)).collect()
}

/// The two days that scripts run across, and both together.
#[track_caller]
fn assert_equals_naive(sandbox: &Sandbox, scripts: &[Script]) {
    let windows = [
        ("--from 2026-03-01 --to 2026-03-01", i64::MIN..script::MIDNIGHT),
        ("--from 2026-03-02 --to 2026-03-02", script::MIDNIGHT..i64::MAX),
        ("--from 2026-03-01 --to 2026-03-02", i64::MIN..i64::MAX),
    ];
    let mut visits = 0;
    for (flags, seconds) in windows {
        let answer = sandbox.json(&format!("maps {flags}"));
        for script in scripts {
            for (name, expected) in naive::figures(script, &seconds) {
                let found = crate::sandbox::map(&answer, &name);
                visits += found["visits"].as_u64().unwrap();
                for (key, expected) in expected {
                    let found = match &found[key] {
                        Value::String(time) => script::second_of(time) as f64,
                        number => number.as_f64().unwrap_or(0.0),
                    };
                    assert!(
                        (found - expected).abs() < 1e-6,
                        "{name} {key} {flags}: {found}, not {expected}"
                    );
                }
            }
        }
    }
    assert!(visits > 20 * scripts.len() as u64, "the scripts are too empty to prove anything");
}

#[test]
fn probe_spool_store_and_report_equal_a_naive_calculation_in_any_order_of_files() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let sandbox = Sandbox::new();
    let scripts = scripts(&mut rng, 40);
    scripts.iter().for_each(|script| script.play(&sandbox.path("written"), &mut rng));

    // Files come in three lots, in no order, and each is first seen cut short.
    let mut files = spool::list(&sandbox.path("written")).unwrap();
    files.shuffle(&mut rng);
    fs::create_dir(sandbox.path("spool")).unwrap();
    for lot in files.chunks(files.len().div_ceil(3)) {
        for is_whole in [false, true] {
            for file in lot {
                let bytes = fs::read(&file.path).unwrap();
                let len = if is_whole { bytes.len() } else { rng.random_range(0..bytes.len()) };
                let name = file.path.file_name().unwrap();
                fs::write(sandbox.path("spool").join(name), &bytes[..len]).unwrap();
            }
            sandbox.ok("collect spool");
        }
    }
    assert_equals_naive(&sandbox, &scripts);
}

fn log_of(scripts: &[Script]) -> Vec<String> {
    let mut rows: Vec<(i64, String)> = scripts.iter().flat_map(Script::log).collect();
    rows.sort_by_key(|(second, _)| *second);
    rows.into_iter().map(|(_, row)| row).collect()
}

#[test]
fn an_event_log_equals_a_naive_calculation_however_it_is_cut_and_repeated() {
    let mut rng = ChaCha8Rng::seed_from_u64(2);
    let scripts = scripts(&mut rng, 8);
    let rows = log_of(&scripts);
    let plans = [
        &["whole"][..],
        &["a", "whole"],
        &["a", "b", "c"],
        &["c", "a", "whole", "b"],
        &["c b a a"],
    ];
    for plan in plans {
        let sandbox = Sandbox::new();
        let third = rows.len() / 3;
        let first = rng.random_range(third / 2..third);
        let second = rng.random_range(2 * third..rows.len());
        for (name, rows) in [
            ("whole", &rows[..]),
            ("a", &rows[..first]),
            ("b", &rows[first..second]),
            ("c", &rows[second..]),
        ] {
            sandbox.write_events(name, &rows.join("\n"));
        }
        for files in plan {
            sandbox.ok(&format!("import events {files}"));
        }
        assert_equals_naive(&sandbox, &scripts);
    }
}

#[test]
fn polls_cut_at_any_row_equal_the_whole_file() {
    let mut rng = ChaCha8Rng::seed_from_u64(3);
    let mut rows = Vec::new();
    let mut second = script::MIDNIGHT - 7200;
    for _ in 0..60 {
        // Early, on time, late, and after an outage; a poll takes a few minutes.
        second += [480, 600, 600, 1400, 1600, 30_000][rng.random_range(0..6)];
        for row in 0..rng.random_range(1..9) {
            let player = rng.random_range(0..7);
            let map = rng.random_range(0..4);
            rows.push(format!("{},{player},map{map}\n", script::time_of(second + row * 20)));
        }
    }
    let exported = |parts: &[&[String]]| {
        let sandbox = Sandbox::new();
        for part in parts {
            sandbox.write("polls.csv", format!("time,player,map\n{}", part.concat()));
            sandbox.ok("import presence polls.csv --interval 10m");
        }
        sandbox.json("export")
    };
    let whole = exported(&[&rows]);
    assert!(whole["rows"].as_array().unwrap().len() > 8);
    let mut pieces: Vec<&[String]> = rows.chunks(rows.len() / 6 + 1).collect();
    assert_eq!(exported(&pieces), whole, "in turn");
    pieces.reverse();
    assert_eq!(exported(&pieces), whole, "newest first");
    assert_eq!(exported(&[&rows[..rows.len() / 2], &rows]), whole, "grown");
}
