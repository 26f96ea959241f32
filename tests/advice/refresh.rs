//! Writing new advice over a policy file, and comparing two.

use std::fs;

use maplens_keeper::{Config, Keeper};
use serde_json::{Value, json};

use super::commands::{every, log, without_bosses};
use crate::sandbox::{Host, Sandbox, assert_says, names};

fn read(sandbox: &Sandbox, name: &str) -> String {
    fs::read_to_string(sandbox.path(name)).unwrap()
}

/// Fifteen days, and the policy for all of them in `live.json`.
fn with_live_policy() -> (Sandbox, Value) {
    let maps = [("commute", (100, 20)), ("fen", (10, 230)), ("garden", (10, 230))];
    let stays = maps.into_iter().flat_map(|(name, rhythm)| every(name, rhythm, 15));
    let sandbox = without_bosses(&log(15, stays));
    sandbox.ok("recommend --out live.json");
    let policy = serde_json::from_str(&read(&sandbox, "live.json")).unwrap();
    (sandbox, policy)
}

#[test]
fn worse_founded_advice_does_not_replace_a_policy() {
    let (sandbox, _) = with_live_policy();
    let before = read(&sandbox, "live.json");
    let cases = [
        ("--days 5 --previous live.json", "3 of its 3 advised maps would lose"),
        ("--top 1", "2 of its 3 advised maps would lose"),
        ("--days 7", "rests on 15 d of evidence, and the new advice on 7 d"),
        ("--to 2026-06-12", "the new advice up to 2026-06-12"),
    ];
    for (flags, cause) in cases {
        let refusal = sandbox.fails(1, &format!("recommend {flags} --out live.json"));
        assert_says(&refusal, &["live.json is left as it is", cause, "--force"]);
        assert_eq!(read(&sandbox, "live.json"), before);
    }
    sandbox.fails(2, "recommend --format csv --out live.json");
    sandbox.ok("recommend --days 5 --force --out live.json");
    assert_ne!(read(&sandbox, "live.json"), before);
}

#[test]
fn another_worlds_policy_is_not_replaced() {
    let (sandbox, mut policy) = with_live_policy();
    policy["world"] = "midgard".into();
    sandbox.write("live.json", policy.to_string());
    assert_says(&sandbox.fails(1, "recommend --out live.json"), &["another world, \"midgard\""]);
}

#[test]
fn a_refresh_without_a_change_says_so() {
    let (sandbox, _) = with_live_policy();
    assert_says(&sandbox.ok("recommend --out live.json").stderr, &["Nothing changed."]);
}

#[test]
fn a_refresh_lists_each_change_beside_a_copy_of_the_old_file() {
    let (sandbox, policy) = with_live_policy();
    let before = read(&sandbox, "live.json");
    sandbox.write("maplens.toml", "boss_maps = []\n[pins]\nfen = '2h'");
    let told = sandbox.ok("recommend --previous live.json --out live.json").stderr;
    let copy = format!("live.{}.json", policy["version"].as_str().unwrap());
    let change =
        "fen: was Lazy (evict: 1 min; unload: 1 min), now KeepWarm (evict: 5 min; unload: 2 h)";
    assert_says(&told, &["1 map changed.", change, &copy]);
    assert_eq!(read(&sandbox, &copy), before);
}

#[test]
fn an_edit_by_hand_is_named_and_kept_in_the_copy() {
    let (sandbox, mut policy) = with_live_policy();
    let window = json!({"weekday": "Saturday", "time": "19:50", "duration_s": 600});
    policy["maps"][0]["preload"] = json!([window]);
    sandbox.write("live.json", policy.to_string());
    let told = sandbox.ok("recommend --out live.json").stderr;
    assert_says(&told, &["1 map changed.", "loaded from Sat 19:50 for 10 min", "edited by hand"]);
}

#[test]
fn two_files_are_compared_as_a_keeper_reads_them() {
    let sandbox = Sandbox::new();
    let old = json!({"maps": [{"map": "Cave", "policy": "Lazy"}, {"map": "fen", "policy": "Lazy"},
        {"map": "new"}]});
    let new = json!({"max_loaded": 9, "aliases": {"fen_b": "fen"}, "maps": [
        {"map": "cave", "evict_mobs_after_s": 300, "unload_after_s": 900, "reason": "the same"},
        {"map": "fen", "policy": "Lazy", "has_boss": true}, {"map": "pit*", "unload_after_s": 5}]});
    sandbox.write("old.json", old.to_string());
    sandbox.write("new.json", new.to_string());
    let diff = sandbox.json("policy diff old.json new.json");
    assert_eq!(names(&diff["changes"]), ["fen", "pit*"]);
    assert_eq!(
        diff["other_changes"],
        json!(["max_loaded: was none, now 9", "alias fen_b: was none, now fen"])
    );
    assert_says(&sandbox.ok("policy diff old.json old.json").stdout, &["Nothing changed."]);
}

#[test]
fn check_reports_a_policy_file_that_a_keeper_cannot_use_until_it_is_mended() {
    let sandbox = Sandbox::new();
    let host = Host::start(&sandbox, "s1", "2026-06-01T23:00:00Z");
    let config = Config::new(sandbox.path("policy.json"), sandbox.path("state"));
    let keeper = Keeper::start(&host.probe, config.active(true)).unwrap();
    host.probe.register("cave").enter(1_u64);
    let check = || {
        host.pass_minutes(10);
        sandbox.ok("collect spool");
        sandbox.run("check --to 2026-06-01").stdout
    };
    assert_says(&check(), &["policy_problem: the keeper on s1 cannot use", "own time-outs hold"]);
    sandbox.write("policy.json", r#"{"maps": []}"#);
    keeper.reload_policy();
    assert_says(&check(), &["No problems"]);
}
