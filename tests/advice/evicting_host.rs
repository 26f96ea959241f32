//! A host that already evicts, through the real probe.

use std::time::Duration;

use maplens_probe::Host as Declaration;
use serde_json::json;

use crate::sandbox::{Host, Sandbox, assert_says, map};

const MIB: u64 = 1 << 20;

/// For a day, a player comes for 3 minutes of each hour, at a time that moves. Mobs are spawned at
/// an entry and go 5 minutes after the leave. A minute costs 40 ms with them and 1 ms without.
fn run(declared: Declaration) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("maplens.toml", "min_evidence = '1h'");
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
    let advice = sandbox.json("recommend --to 2026-06-01");
    let field = map(&advice, "field");
    assert_eq!((&field["policy"], &field["unload_after_s"]), (&json!("Lazy"), &json!(null)));
    assert_eq!([&field["mob_respawns"], &field["cold_loads"]], [23, 0]);
    let held_minutes = 24.0 * (3.0 + field["evict_mobs_after_s"].as_f64().unwrap() / 60.0);
    let saved = (80 * MIB) as f64 * (1.0 - held_minutes / 1440.0);
    assert_eq!(field["memory_saved_bytes"], saved.round() as u64);
    let shown = sandbox.ok("recommend").stdout;
    assert_says(&shown, &["Mob eviction is worthwhile", "mob_remove_delay", "dynamic_mobs"]);
    assert_says(&sandbox.fails(1, "recommend --max-loaded 5"), &["cannot unload"]);

    sandbox.write("maplens.toml", "min_evidence = '1h'\n[host]\ncan = ['evict', 'unload']");
    assert!(map(&sandbox.json("recommend"), "field")["unload_after_s"].is_u64());
}

#[test]
fn a_policy_that_would_undo_the_hosts_eviction_for_lack_of_evidence_says_what_that_takes() {
    let sandbox = run(Declaration::new().preset("hercules"));
    let warnings = || sandbox.json("recommend")["warnings"].to_string();
    assert!(!warnings().contains("evicts today"));
    sandbox.write("maplens.toml", "min_evidence = '2d'");
    assert_says(&warnings(), &["the mobs of 1 map that the host evicts today", "up to 80"]);
}
