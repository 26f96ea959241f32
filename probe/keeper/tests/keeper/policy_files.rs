use maplens_policy::{Keep, MAX_FILE_BYTES, NEVER, PolicyFile, Timeouts};
use maplens_spool::MapName;

pub fn parse(json: &str) -> PolicyFile {
    PolicyFile::parse(json.as_bytes()).unwrap()
}

fn refusal(json: &str) -> String {
    PolicyFile::parse(json.as_bytes()).unwrap_err().to_string()
}

fn keep(json: &str, map: &str) -> Keep {
    parse(json).rule_of(&MapName::new(map).unwrap()).keep
}

fn timeouts(json: &str, map: &str) -> (i64, i64) {
    let timeouts = keep(json, map).timeouts().unwrap();
    (timeouts.evict_ms, timeouts.unload_ms)
}

#[test]
fn time_outs_decide_and_lazy_alone_means_the_baseline() {
    let cases = [
        (r#""policy": "AlwaysLoaded""#, (NEVER, NEVER)),
        (r#""unload_after_s": 1.5"#, (1500, 1500)),
        (r#""policy": "Lazy""#, (300_000, 900_000)),
        (r#""policy": "Lazy", "evict_mobs_after_s": 60"#, (60_000, 900_000)),
        (r#""policy": "Lazy", "evict_mobs_after_s": 60, "unload_after_s": null"#, (60_000, NEVER)),
        (r#""policy": "KeepWarm", "evict_mobs_after_s": 60"#, (60_000, NEVER)),
        (r#""unload_after_s": 9, "reason": "x", "cold_loads": 3, "comment": []"#, (9000, 9000)),
    ];
    for (rule, expected) in cases {
        let json = format!(r#"{{"maps": [{{"map": " Cave.gat", {rule}}}]}}"#);
        assert_eq!(timeouts(&json, "cave"), expected, "{rule}");
    }
}

#[test]
fn unlisted_maps_follow_the_default() {
    assert_eq!(timeouts(r#"{"maps": [], "default": "Lazy"}"#, "cave"), (300_000, 900_000));
    assert_eq!(timeouts(r#"{"maps": [], "default": {"unload_after_s": 2}}"#, "cave"), (2000, 2000));
}

#[test]
fn a_misspelt_rule_key_is_refused_by_name() {
    for key in ["UnloadAfterS", "unlaod_after_s", "evict_after", "timeout_s", "hasBoss", "Policy"] {
        let refusal = refusal(&format!(r#"{{"maps": [{{"map": "cave", "{key}": 60}}]}}"#));
        assert!(refusal.contains(key) && refusal.contains("cave"), "{refusal}");
    }
    for key in ["defaults", "Forecast", "maxLoaded", "time_zone", "unload_after_s"] {
        assert!(refusal(&format!(r#"{{"maps": [], "{key}": 1}}"#)).contains(key), "{key}");
    }
    assert!(refusal(r#"{"maps": [], "default": {"UnloadAfterS": 1}}"#).contains("UnloadAfterS"));
}

#[test]
fn each_fault_is_named() {
    let entry = |rule: &str| format!(r#"{{"maps": [{{"map": "cave", {rule}}}]}}"#);
    let window = |text: &str| entry(&format!(r#""preload": [{{{text}}}]"#));
    let cases = [
        (String::new(), "empty"),
        (r#"{"maps": [{"map": "cave"}"#.into(), "EOF"),
        (r#"{"maps": [{"map": "cave"}, {"map": "CAVE"}]}"#.into(), "listed twice"),
        (r#"{"maps": [], "timezone": "Berlin"}"#.into(), "Europe/Berlin"),
        (r#"{"maps": [], "max_loaded": 0}"#.into(), "nonzero"),
        (entry(r#""unload_after_s": -1"#), "negative"),
        (entry(r#""unload_after_s": 1e12"#), "century"),
        (entry(r#""unload_after_s": 1, "evict_mobs_after_s": 2"#), "at most"),
        (entry(r#""policy": "AlwaysLoaded", "unload_after_s": 1"#), "no time-outs"),
        (window(r#""weekday": "Samstag", "time": "19:50", "duration_s": 60"#), "Samstag"),
        (window(r#""weekday": "sat", "time": "25:00", "duration_s": 60"#), "25:00"),
        (window(r#""weekday": "sat", "time": "19:50", "minutes": 60"#), "minutes"),
    ];
    for (json, cause) in cases {
        assert!(refusal(&json).contains(cause), "{json}: {}", refusal(&json));
    }
}

#[test]
fn files_as_windows_saves_them_give_the_same_rules() {
    let json = "{\"maps\": [\r\n{\"map\": \"ゲフェン\", \"unload_after_s\": 60}]}\r\n";
    let marked = format!("\u{feff}{json}");
    let utf16 = |bytes: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(bytes).collect();
    for bytes in [marked.clone().into_bytes(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)] {
        assert_eq!(PolicyFile::parse(&bytes).unwrap(), parse(json));
    }
    let ansi = PolicyFile::parse(b"{\"maps\": [{\"map\": \"caf\xe9\"}]}");
    assert!(ansi.unwrap_err().to_string().contains("save it as UTF-8"));
}

#[test]
fn a_file_over_the_limit_is_refused() {
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len(MAX_FILE_BYTES + 1).unwrap();
    let refusal = PolicyFile::read(file.path()).unwrap_err();
    assert!(refusal.to_string().contains("256 MiB"));
}

#[test]
fn the_version_follows_the_rules_and_nothing_else() {
    let version = |json| parse(json).version();
    let first = version(r#"{"maps": [{"map": "a", "unload_after_s": 60}, {"map": "b"}]}"#);
    let same = r#"{"version": "stale", "verdict": "x",
        "maps": [{"map": "B"}, {"map": "a", "unload_after_s": 60.0, "reason": "y"}]}"#;
    assert_eq!(version(same), first);
    assert_ne!(version(r#"{"maps": [{"map": "a", "unload_after_s": 61}, {"map": "b"}]}"#), first);
}

#[test]
fn only_the_word_always_loaded_asks_for_a_map_to_be_loaded_ahead() {
    let cases = [
        (r#""has_boss": false"#, Keep::AsHostDoes),
        (r#""policy": null, "evict_mobs_after_s": null, "unload_after_s": null"#, Keep::AsHostDoes),
        (r#""unload_after_s": null"#, Keep::For(Timeouts::NEVER)),
        (r#""policy": "AlwaysLoaded""#, Keep::AlwaysLoaded),
    ];
    for (rule, expected) in cases {
        let json = format!(r#"{{"default": null, "maps": [{{"map": "cave", {rule}}}]}}"#);
        assert_eq!([keep(&json, "cave"), keep(&json, "bog")], [expected, Keep::AsHostDoes]);
    }
}

#[test]
fn lazy_alone_means_the_files_own_baseline() {
    let json = r#"{"baseline": {"evict_mobs_after_s": 20, "unload_after_s": 3600},
        "maps": [{"map": "cave", "policy": "Lazy"}]}"#;
    assert_eq!(timeouts(json, "cave"), (20_000, 3_600_000));
}

#[test]
fn a_map_follows_its_entry_then_its_alias_then_the_most_specific_pattern() {
    let json = r#"{"aliases": {"port_*": "port"}, "default": {"unload_after_s": 5},
        "patterns": [{"map": "{pit,port_b}", "unload_after_s": 3}],
        "maps": [{"map": "port", "unload_after_s": 1}, {"map": "port_a", "unload_after_s": 2},
                 {"map": "p*", "unload_after_s": 4}]}"#;
    let seconds =
        ["port_a", "port_b", "pit", "pond", "cave"].map(|map| timeouts(json, map).1 / 1000);
    assert_eq!(seconds, [2, 1, 3, 4, 5]);
}

#[test]
fn an_edit_of_the_rules_voids_the_promise() {
    let file = |version: &str, seconds: u32| {
        parse(&format!(
            r#"{{"version": "{version}", "maps": [{{"map": "cave", "unload_after_s": {seconds}}}],
                "promise": {{"waits_per_day": 3, "respawns_per_day": 0, "mean_loaded_maps": 0.5}}}}"#
        ))
    };
    let version = file("", 60).version().to_string();
    assert_eq!(file(&version, 60).promise.map(|promise| promise.waits_per_day.into()), Some(3.0));
    assert_eq!(file(&version, 61).promise, None);
}
