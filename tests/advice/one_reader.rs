//! `backtest` and the keeper cannot differ, whatever the policy, the settings and the host.

use std::time::Duration;

use chrono::{DateTime, SecondsFormat, Utc};
use maplens_keeper::{Action, Config, Keeper, Residency};
use maplens_policy::{Keep, NEVER, PolicyFile};
use maplens_probe::{Host as Declaration, MapOptions, Step, Steps};
use maplens_summary::MapName;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};

use crate::sandbox::{Host, Sandbox};

const MAPS: [&str; 6] = ["cave_1", "cave_2", "fen", "lair", "port", "port_b"];
const ROUND: Duration = Duration::from_mins(1);
const ROUNDS: u32 = 240;

fn random_rule(rng: &mut ChaCha8Rng) -> Value {
    let unload = rng.random_range(2..20) * 60;
    let rules = [
        json!({}),
        json!({"policy": null, "unload_after_s": null}),
        json!({"policy": "Lazy"}),
        json!({"policy": "AlwaysLoaded"}),
        json!({"unload_after_s": null}),
        json!({"unload_after_s": unload}),
        json!({"evict_mobs_after_s": 60, "unload_after_s": unload}),
        json!({"evict_mobs_after_s": unload, "unload_after_s": null}),
    ];
    rules.choose(rng).unwrap().clone()
}

fn random_policy(rng: &mut ChaCha8Rng) -> Value {
    let mut maps = Vec::new();
    for name in ["cave_1", "cave_*", "fen", "lair", "port"] {
        let mut entry = random_rule(rng);
        entry["map"] = name.into();
        entry["has_boss"] = rng.random_bool(0.15).into();
        if rng.random_bool(0.15) {
            entry["preload"] = json!([{"weekday": "Monday", "time": "01:30", "duration_s": 1800}]);
        }
        maps.extend(rng.random_bool(0.7).then_some(entry));
    }
    let mut policy = json!({"maps": maps});
    let parts = [
        ("default", random_rule(rng)),
        ("baseline", json!({"evict_mobs_after_s": 120, "unload_after_s": 420})),
        ("aliases", json!({"port_?": "port"})),
        ("boss_maps", json!(["*_2"])),
    ];
    for (key, value) in parts.into_iter().filter(|_| rng.random_bool(0.5)) {
        policy[key] = value;
    }
    policy
}

/// None of these reaches a keeper, so none may move a backtest.
fn random_settings(rng: &mut ChaCha8Rng) -> String {
    let parts = [
        "durable_boss_timers = true",
        "boss_maps = ['fen']",
        "[host]\npreset = 'hercules'\nevict_mobs_after = '7m'",
        "[baseline]\nevict_mobs_after = '1m'\nunload_after = '3m'",
        "[aliases]\ncave_2 = 'cave_1'\nport_b = 'fen'",
        "[pins]\n'cave*' = 'AlwaysLoaded'",
    ];
    Vec::from_iter(parts.into_iter().filter(|_| rng.random_bool(0.5))).join("\n")
}

fn random_declaration(rng: &mut ChaCha8Rng) -> Declaration {
    let mut host = Declaration::new();
    host.preset =
        [None, None, Some("hercules"), Some("athena-net")].choose(rng).unwrap().map(Into::into);
    let mut steps = || {
        let some: Steps =
            [Step::Evict, Step::Unload].into_iter().filter(|_| rng.random_bool(0.7)).collect();
        rng.random_bool(0.4).then_some(some)
    };
    host.can = steps();
    host.boss_timers_survive = steps();
    let mut after = |minutes| rng.random_bool(0.5).then(|| Duration::from_mins(minutes));
    match (after(4), after(11)) {
        (None, None) => host,
        (evict, unload) => host.timeouts(evict, unload),
    }
}

/// A backtest takes a server to start with as little as it may have, so this one does.
fn first_state(policy: &PolicyFile, host: &Declaration, map: &str, has_boss: bool) -> Residency {
    let name = MapName::new(map).unwrap();
    let keep = policy.rule_of(&name).keep;
    let abilities = maplens_policy::decide::Abilities::of(host).unwrap();
    let timeouts = abilities.followed(keep, has_boss || policy.has_boss(&name));
    match (timeouts.evict_ms, timeouts.unload_ms) {
        _ if keep == Keep::AlwaysLoaded => Residency::Loaded,
        (NEVER, NEVER) => Residency::Loaded,
        (_, NEVER) => Residency::Evicted,
        _ => Residency::Unloaded,
    }
}

/// What an obedient host was handed, as `backtest --decisions` writes it.
fn follow(sandbox: &Sandbox, policy: &Value, rng: &mut ChaCha8Rng) -> Vec<String> {
    let host = Host::start(sandbox, "s1", "2026-06-01T00:00:00Z");
    let declared = random_declaration(rng);
    host.probe.declare_host(declared.clone());
    let config = Config::new(sandbox.path("policy.json"), sandbox.path("state"));
    let keeper = Keeper::start(&host.probe, config.active(true)).unwrap();
    assert_eq!(keeper.status().problem, None);
    let file = PolicyFile::parse(policy.to_string().as_bytes()).unwrap();
    let mut maps = Vec::new();
    for (tag, name) in (0..).zip(MAPS) {
        let has_boss = name == "lair";
        let map = host.probe.register_with(name, MapOptions::new().boss(has_boss));
        keeper.manage(&map, tag, first_state(&file, &declared, name, has_boss));
        maps.push((map, false));
    }
    let mut handed = Vec::new();
    for round in 0..ROUNDS {
        let time =
            DateTime::<Utc>::from(host.clock.wall()).to_rfc3339_opts(SecondsFormat::Secs, true);
        let mut note = |map: usize, action: Action| {
            handed.push(format!("{time},{},{}", MAPS[map], action.name()));
            Ok::<_, ()>(())
        };
        for (place, (map, is_occupied)) in maps.iter_mut().enumerate() {
            if *is_occupied && rng.random_bool(0.5) {
                map.leave(place as u64);
                *is_occupied = false;
            } else if !*is_occupied && round > 0 && rng.random_bool(0.08) {
                let _admission = keeper.ensure_loaded(map, |action| note(place, action)).unwrap();
                map.enter(place as u64);
                *is_occupied = true;
            }
        }
        while let Some(task) = keeper.next_due() {
            // Whatever is brought back ahead of its players is listed as a preload.
            let is_ahead = task.action() == Action::Respawn;
            note(task.tag() as usize, if is_ahead { Action::Preload } else { task.action() })
                .unwrap();
            task.done();
        }
        host.clock.advance(ROUND);
        host.probe.flush();
    }
    keeper.shutdown();
    host.probe.shutdown();
    handed
}

#[test]
fn a_backtest_lists_exactly_what_the_keeper_handed_out() {
    let mut compared = 0;
    for seed in 0..12 {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let sandbox = Sandbox::new();
        let policy = random_policy(&mut rng);
        sandbox.write("policy.json", policy.to_string());
        sandbox.write("maplens.toml", random_settings(&mut rng));
        let mut handed = follow(&sandbox, &policy, &mut rng);
        sandbox.ok("collect spool");
        let listed = sandbox.ok("backtest --policy policy.json --decisions -").stdout;
        let mut listed = Vec::from_iter(listed.lines().skip(1));
        handed.sort();
        listed.sort();
        assert_eq!(listed, handed, "seed {seed}: {policy:#}");
        compared += handed.len();
    }
    assert!(compared > 500, "{compared}");
}
