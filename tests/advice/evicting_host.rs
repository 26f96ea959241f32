//! A host that already evicts, through the real probe.

use std::time::Duration;

use maplens_probe::Host as Declaration;
use serde_json::json;

use crate::sandbox::{Host, Sandbox, assert_figures, assert_says, map};

const MIB: u64 = 1 << 20;

/// For a day, a player comes for 3 minutes of each hour, at a time that moves. Mobs are spawned at
/// an entry and go 5 minutes after the leave. A minute costs 40 ms with them and 1 ms without.
fn run(declared: Declaration) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("maplens.toml", "min_evidence = '1h'\nboss_maps = []");
    let host = Host::start(&sandbox, "s1", "2026-06-01T00:00:00Z");
    host.probe.declare_host(declared);
    let field = host.probe.register("field");
    field.set_memory_bytes(100 * MIB);
    field.set_mob_memory_bytes(80 * MIB);
    for hour in 0..24 {
        let entry = 20 + hour;
        for minute in 0..60 {
            match minute - entry {
                0 => {
                    field.mobs_respawned(Duration::from_millis(2));
                    field.enter(1_u64);
                }
                3 => field.leave(1_u64),
                8 => field.mobs_evicted(),
                _ => {}
            }
            let has_mobs = (0..8).contains(&(minute - entry));
            host.clock.advance(Duration::from_secs(30));
            field.tick(Duration::from_millis(if has_mobs { 40 } else { 1 }));
            host.clock.advance(Duration::from_secs(30));
            if minute % 5 == 4 {
                host.probe.flush();
            }
        }
    }
    host.probe.shutdown();
    sandbox.ok("collect spool");
    sandbox
}

#[test]
fn the_cost_of_keeping_mobs_is_not_diluted_by_the_time_without_them() {
    let advice = run(Declaration::new()).json("recommend --to 2026-06-01");
    let idle_tick_ms = advice["always_loaded"]["idle_tick_ms_per_day"].as_f64().unwrap();
    assert!((idle_tick_ms / (24.0 * 57.0 * 40.0) - 1.0).abs() < 0.01, "{idle_tick_ms}");
    assert_eq!(advice["eviction"]["worthwhile"], true);
    assert_eq!(advice["host"]["can_source"], "assumed");
}

#[test]
fn a_host_that_declares_its_preset_gets_only_eviction_until_the_settings_say_otherwise() {
    let sandbox = run(Declaration::new().preset("hercules"));
    assert_eq!(sandbox.json("recommend")["conclusion"], "keep_setting");
    sandbox.write("maplens.toml", "min_evidence = '1h'\nmin_saving = 0");
    let advice = sandbox.json("recommend --to 2026-06-01");
    let field = map(&advice, "field");
    assert_eq!((&field["policy"], &field["unload_after_s"]), (&json!("Lazy"), &json!(null)));
    assert_eq!([&field["mob_respawns"], &field["cold_loads"]], [23, 0]);
    // Against the five minutes that it was recorded to keep them.
    let saved_minutes = 24.0 * (5.0 - field["evict_mobs_after_s"].as_f64().unwrap() / 60.0);
    let saved = (80 * MIB) as f64 * saved_minutes / 1440.0;
    assert_eq!(field["memory_saved_bytes"], saved.round() as u64);
    assert_says(
        &sandbox.ok("recommend").stdout,
        &["after 5 min (as recorded)", "mob_remove_delay"],
    );
    assert_says(&sandbox.fails(1, "recommend --max-loaded 5"), &["cannot unload"]);

    let settings = "min_evidence = '1h'\nboss_maps = []\n[host]\ncan = ['evict', 'unload']";
    sandbox.write("maplens.toml", settings);
    assert!(map(&sandbox.json("recommend"), "field")["unload_after_s"].is_u64());
}

#[test]
fn too_little_evidence_leaves_the_hosts_eviction_as_it_is() {
    let sandbox = run(Declaration::new().timeouts(Some(Duration::from_mins(5)), None));
    sandbox.write("maplens.toml", "min_evidence = '2d'");
    let advice = sandbox.json("recommend");
    assert_figures(&advice["today"], json!({"source": "probe", "evict_mobs_after_s": 300}));
    assert_figures(&advice, json!({"conclusion": "too_early", "memory_saved_bytes": 0.0}));
    assert_figures(map(&advice, "field"), json!({"policy": null, "mob_respawns": 24}));
}

#[test]
fn a_host_that_evicts_without_saying_so_is_told_that_a_keeper_would_not() {
    let warnings = run(Declaration::new().preset("hercules")).json("recommend")["warnings"].clone();
    assert_says(&warnings.to_string(), &["its own time-outs: s1"]);
}

#[test]
fn a_misspelt_preset_gets_no_advice() {
    let refusal = run(Declaration::new().preset("herculs")).fails(1, "recommend");
    assert_says(&refusal, &["\"s1\"", "no preset \"herculs\"", "[host]"]);
}
