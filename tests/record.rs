//! `record`: a spool from lines of JSON.

use std::fs::{self, File};
use std::io::Write;
use std::process::{Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::sandbox::{Ran, Sandbox, assert_figures, assert_says, map, repository};

/// Each line begins with its time of day on 5 January 2026.
const EVENING: &str = r#"
    18:00:00 "event":"start"
    18:00:00 "event":"version","value":"1.4"
    18:00:00 "event":"host","map":"attic"
    18:00:00 "event":"enter","map":"Town","player":42
    18:01:00 "event":"enter","map":"tower","instance":"7","player":"ann"
    18:02:00 "event":"tick","map":"town","value":2000,"weight":600,"phase":"ai"
    18:02:00 "event":"server_tick","value":2500,"weight":600
    18:03:00 "event":"work","map":"town","value":400000,"phase":"scripts","activity":"Earlier"
    18:03:04 "event":"work","map":"town","value":3000,"weight":50,"activity":"Sampled"
    18:03:05 "event":"server_tick","value":1500000
    18:03:05 "event":"work","map":"town","value":1400000,"phase":"scripts","activity":"Arena"
    18:10:00 "event":"work","value":700000,"phase":"scripts","activity":"Floating"
    18:10:00 "event":"server_tick","value":710000
    18:20:00 "event":"load","map":"raid","value":2900
    18:20:00 "event":"server_tick","value":2950000
    18:21:00 "event":"kill","map":"town","value":3
    18:21:00 "event":"bytes_in","map":"town","value":512
    18:25:00 "event":"leave","player":42
    18:30:00 "event":"stop""#;

fn lines(rows: &str) -> String {
    let rows = rows.lines().filter_map(|row| row.trim().split_once(' '));
    rows.map(|(time, rest)| format!("{{\"time\":\"2026-01-05T{time}Z\",{rest}}}\n")).collect()
}

fn record(sandbox: &Sandbox, lines: impl AsRef<[u8]>) -> Ran {
    sandbox.write("lines.jsonl", lines);
    let mut command = sandbox.command("record spool --server a");
    command.stdin(File::open(sandbox.path("lines.jsonl")).unwrap()).output().unwrap().into()
}

/// One question's answer from the evening as recorded, and as imported.
fn both_answers(question: &str) -> [Value; 2] {
    let recorded = Sandbox::new();
    assert_says(&record(&recorded, lines(EVENING)).stderr, &["19 events; skipped 0"]);
    recorded.ok("collect spool");
    let imported = Sandbox::new();
    imported.write("log.jsonl", lines(EVENING));
    imported.ok("import events log.jsonl --server a");
    [recorded.json(question), imported.json(question)]
}

#[test]
fn the_probe_finds_the_stalls_that_an_import_does() {
    let [recorded, imported] = both_answers("lag");
    assert_eq!(imported["stall_count"], 3);
    assert_eq!(recorded["stalls"], imported["stalls"]);
}

#[test]
fn the_probe_counts_the_activities_that_an_import_does() {
    let [recorded, imported] = both_answers("expensive --by activity");
    assert_eq!(imported["activities"].as_array().unwrap().len(), 4);
    assert_eq!(recorded["activities"], imported["activities"]);
}

#[test]
fn the_probe_counts_the_usage_that_an_import_does() {
    let [recorded, imported] = both_answers("maps");
    for name in ["Town", "tower", "attic"] {
        for key in ["visits", "player_minutes", "cost_ms", "tick_count", "mob_kills", "bytes"] {
            assert_eq!(map(&recorded, name)[key], map(&imported, name)[key], "{key} of {name}");
        }
    }
    assert_eq!(map(&recorded, "Town")["player_minutes"], 25.0);
}

#[test]
fn a_stall_that_a_spool_shares_with_its_own_log_is_listed_once() {
    let sandbox = Sandbox::new();
    record(&sandbox, lines(EVENING));
    sandbox.ok("import events lines.jsonl --server a");
    sandbox.ok("collect spool");
    assert_eq!(sandbox.json("lag")["stall_count"], 3);
    assert_eq!(sandbox.json("expensive --by activity")["activities"][0]["cost_ms"], 1400.0);
}

#[test]
fn bad_lines_are_skipped_without_losing_the_others() {
    let sandbox = Sandbox::new();
    let mut text = b"not json\n\xff\xfe\n{\"event\":\"entre\"}\n\n".to_vec();
    text.extend(format!("{{\"event\":\"{}\"}}\n", "x".repeat(2 << 20)).bytes());
    text.extend(b"{\"event\":\"host\",\"map\":\"a\",\"time\":\"2026-01-05 18:00\"}\n");
    text.extend(b"{\"event\":\"enter\",\"map\":\"town\",\"player\":1}\n");
    let ran = record(&sandbox, text);
    assert_eq!(ran.code, Some(0));
    assert_says(&ran.stderr, &["line 3", "--input-timezone", "1 event; skipped 5 bad lines"]);
    assert_eq!(sandbox.json("top spool")["servers"][0]["players"], 1);
}

#[test]
fn lines_that_end_without_a_stop_are_a_crash() {
    let state = |rows: &str| {
        let sandbox = Sandbox::new();
        record(&sandbox, lines(rows));
        sandbox.json("top spool")["servers"][0]["state"].clone()
    };
    assert_eq!(state(EVENING), "stopped");
    assert_eq!(state(&EVENING.replace("stop", "start")), "silent");
}

fn hangs_after(rounds: impl Iterator<Item = u32>) -> Value {
    let round = |second| format!("18:00:{second:02} \"event\":\"server_tick\",\"value\":2000\n");
    let sandbox = Sandbox::new();
    record(
        &sandbox,
        lines(&(String::from_iter(rounds.map(round)) + r#"18:20:00 "event":"host","map":"a""#)),
    );
    sandbox.ok("collect spool");
    sandbox.json("lag")["stalls"]
        .as_array()
        .unwrap()
        .iter()
        .map(|stall| stall["hung"].clone())
        .collect()
}

#[test]
fn a_server_whose_steady_rounds_cease_is_hung() {
    assert_eq!(hangs_after(0..30), json!([true]));
}

#[test]
fn a_server_that_reports_only_some_rounds_is_not_hung() {
    assert_eq!(hangs_after((0..60).step_by(5)), json!([]));
}

#[test]
fn what_has_come_is_in_the_spool_while_the_pipe_is_open() {
    let sandbox = Sandbox::new();
    let mut recorder =
        sandbox.command("record spool --server a").stdin(Stdio::piped()).spawn().unwrap();
    let mut pipe = recorder.stdin.take().unwrap();
    writeln!(pipe, r#"{{"event":"enter","map":"town","player":1}}"#).unwrap();
    let started = Instant::now();
    while !sandbox.run("top spool").stdout.contains("town") {
        assert!(started.elapsed() < Duration::from_mins(2));
        sleep(Duration::from_secs(1));
    }
    drop(pipe);
    assert!(recorder.wait().unwrap().success());
}

#[test]
fn a_spool_that_cannot_be_written_does_not_stop_the_lines_being_read() {
    let sandbox = Sandbox::new();
    sandbox.write("spool", "a file in the folder's place");
    let ran = record(&sandbox, lines(EVENING));
    assert_eq!(ran.code, Some(1));
    assert_says(&ran.stderr, &["cannot write to spool", "Recorded 19 events"]);
}

#[test]
#[ignore = "needs Erlang: run .ci/checks/erlang.sh"]
fn with_erlang_the_examples_slow_query_is_named() {
    let sandbox = Sandbox::new();
    let run = |command: &mut Command| {
        // The recorder inherits stderr, so this also waits for it.
        let ran = Ran::from(command.current_dir(sandbox.path("")).output().unwrap());
        assert_eq!(ran.code, Some(0), "{ran:?}");
    };
    let sources = fs::read_dir(repository().join("probe/erlang")).unwrap();
    run(Command::new("erlc").args(sources.map(|file| file.unwrap().path())));
    let main = ["-run", "zone_example", "main", env!("CARGO_BIN_EXE_maplens"), "spool"];
    run(Command::new("erl").arg("-noshell").args(main).args(["-s", "init", "stop"]));
    sandbox.ok("collect spool");

    let expected =
        json!({"map": "harbor", "activity": "UPDATE \"zones\" SET state = $1", "players": 2});
    assert_figures(&sandbox.json("lag")["stalls"][0], expected);
}
