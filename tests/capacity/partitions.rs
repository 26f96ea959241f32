use std::fs;

use serde_json::{Value, json};

use super::{log, ticks};
use crate::sandbox::{Sandbox, assert_says};

const SPLIT: &str = "split --partitions in.json --partitions-out out.json";

fn rewritten(sandbox: &Sandbox, partitions: &Value) -> Value {
    sandbox.write("in.json", format!("\u{feff}{partitions}"));
    sandbox.ok(SPLIT);
    serde_json::from_slice(&fs::read(sandbox.path("out.json")).unwrap()).unwrap()
}

/// The partitions that a map is in, by Athena.NET's rules.
fn holders<'a>(partitions: &'a Value, map: &str) -> Vec<&'a str> {
    let matches = |patterns: &Value| {
        patterns.as_array().into_iter().flatten().any(|pattern| {
            let pattern = pattern.as_str().unwrap().to_lowercase();
            pattern.strip_suffix('*').map_or(pattern == map, |start| map.starts_with(start))
        })
    };
    let all = partitions.as_object().unwrap().iter();
    let holding =
        all.filter(|(_, lists)| matches(&lists["includeMaps"]) && !matches(&lists["excludeMaps"]));
    holding.map(|(name, _)| name.as_str()).collect()
}

fn two_partitions() -> Value {
    json!({
        "a": {"includeMaps": ["Prontera", "PRT_fild*"]},
        "rest": {"includeMaps": ["*"], "excludeMaps": ["prontera", "prt_fild*"]},
    })
}

#[test]
fn a_new_partition_under_a_free_name_takes_a_map_with_its_aliases() {
    let maps = [("Izlude.gat", 25), ("izlude_a", 25), ("geffen", 20), ("payon", 20), ("x", 20)];
    let sandbox = log(&ticks("20:00:00", "s", &maps));
    sandbox.write("maplens.toml", "[aliases]\nizlude_a = \"izlude\"");
    let before = json!({"new-1": {"includeMaps": ["*"], "note": "kept"}});
    let after = json!({
        "new-1": {"includeMaps": ["*"], "note": "kept", "excludeMaps": ["izlude", "izlude_a"]},
        "new-2": {"includeMaps": ["izlude", "izlude_a"]},
    });
    assert_eq!(rewritten(&sandbox, &before), after);
}

#[test]
fn a_named_map_changes_partition_by_its_name_alone_whatever_the_servers_are_called() {
    let rows = ticks("20:00:00", "one", &[("prontera", 30), ("prt_fild08", 60)])
        + &ticks("20:00:00", "two", &[("geffen", 30)]);
    let after = json!({
        "a": {"includeMaps": ["PRT_fild*"]},
        "rest": {"includeMaps": ["*"], "excludeMaps": ["prt_fild*"]},
    });
    assert_eq!(rewritten(&log(&rows), &two_partitions()), after);
}

#[test]
fn a_map_moved_out_of_a_wildcard_leaves_every_other_name_where_it_was() {
    let rows = ticks("20:00:00", "a", &[("prontera", 60), ("prt_fild08", 30), ("prt_fild01", 1)])
        + &ticks("20:00:00", "rest", &[("geffen", 30)]);
    let after = rewritten(&log(&rows), &two_partitions());
    assert_eq!(holders(&after, "prt_fild08"), ["rest"]);
    let never_reported =
        ["prt_fild", "prt_fild0", "prt_fild08a", "prt_fild11", "prt_in", "1@tower"];
    for map in ["prontera", "prt_fild01", "geffen"].into_iter().chain(never_reported) {
        assert_eq!(holders(&after, map), holders(&two_partitions(), map), "{map}");
    }
}

#[test]
fn without_moves_the_partitions_come_back_as_they_were() {
    let sandbox = log(&ticks("20:00:00", "a", &[("prontera", 10)]));
    assert_eq!(rewritten(&sandbox, &two_partitions()), two_partitions());
}

#[test]
fn a_file_that_the_server_would_refuse_is_refused_with_the_cause() {
    let sandbox = log(&ticks("20:00:00", "s", &[("prontera", 50), ("geffen", 50)]));
    for (text, cause) in [
        (r#"{"a":{"includeMaps":["prontera"]}}"#, "\"geffen\" matches no partition"),
        (r#"{"a":{"includeMaps":["*"]},"b":{"includeMaps":["gef*"]}}"#, "partitions a and b"),
        (r#"{"a":{"includeMaps":["*_fild"]}}"#, "a final *"),
        (r#"{"a":{"includeMaps":"*"}}"#, "not a list"),
        (r#"{"a":{}}"#, "has no includeMaps"),
        ("[]", "expected an object"),
        ("{", "not JSON"),
    ] {
        sandbox.write("in.json", text);
        assert_says(&sandbox.fails(1, SPLIT), &["in.json", cause]);
    }
    assert!(!sandbox.path("out.json").exists());
    sandbox.fails(2, "split --partitions-out out.json");
}
