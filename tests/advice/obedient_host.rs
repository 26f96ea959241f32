//! Closes the loop: a host obeys an exported policy, and the probe measures what that does.

use std::time::Duration;

use maplens_probe::{LoadOutcome, Map};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::Value;

use crate::sandbox::{Host, Sandbox, map};

const MINUTES: u64 = 2 * 1440;
const RESTART_AT: u64 = 1900;
/// Each map's name, its chance of a visit in an empty minute, and its megabytes.
const MAPS: [(&str, f64, u64); 6] = [
    ("town", 0.9, 8),
    ("road", 0.12, 2),
    ("field", 0.05, 3),
    ("cave", 0.02, 9),
    ("shrine", 0.004, 1),
    ("ruin", 0.0, 4),
];

/// A map's runtime, which knows nothing but its entry in the policy file.
struct Runtime {
    probe: Map,
    evict_after_s: Option<u64>,
    unload_after_s: Option<u64>,
    bytes: u64,
    is_loaded: bool,
    has_mobs: bool,
    is_occupied: bool,
    empty_for_s: u64,
}

impl Runtime {
    fn boot(host: &Host, name: &str, megabytes: u64, policy: Option<&Value>) -> Self {
        let timeout = |key: &str| map(policy?, name)[key].as_u64();
        let mut runtime = Self {
            probe: host.probe.register(name),
            evict_after_s: timeout("evict_mobs_after_s"),
            unload_after_s: timeout("unload_after_s"),
            bytes: megabytes << 20,
            is_loaded: false,
            has_mobs: false,
            is_occupied: false,
            empty_for_s: 0,
        };
        if runtime.unload_after_s.is_none() {
            runtime.make_ready();
        }
        runtime
    }

    fn make_ready(&mut self) {
        if !self.is_loaded {
            self.probe.load_finished(Duration::from_millis(250), LoadOutcome::Ready);
        } else if !self.has_mobs {
            self.probe.mobs_respawned(Duration::from_millis(20));
        }
        self.probe.set_memory_bytes(self.bytes);
        (self.is_loaded, self.has_mobs) = (true, true);
    }

    fn run_minute(&mut self, player: u64, is_occupied: bool) {
        match (self.is_occupied, is_occupied) {
            (false, true) => {
                self.make_ready();
                self.probe.enter(player);
            }
            (true, false) => self.probe.leave(player),
            _ => {}
        }
        let is_due =
            |timeout: Option<u64>| !is_occupied && timeout.is_some_and(|s| self.empty_for_s >= s);
        if self.is_loaded && is_due(self.unload_after_s) {
            self.probe.unloaded();
            self.is_loaded = false;
        } else if self.is_loaded && self.has_mobs && is_due(self.evict_after_s) {
            self.probe.mobs_evicted();
            self.probe.set_memory_bytes(self.bytes / 2);
            self.has_mobs = false;
        }
        self.empty_for_s = if is_occupied { 0 } else { self.empty_for_s + 60 };
        self.is_occupied = is_occupied;
    }
}

/// Two days with one restart. The players do the same whatever the policy.
fn run(policy: Option<&Value>) -> Sandbox {
    let (sandbox, mut rng) = (Sandbox::new(), ChaCha8Rng::seed_from_u64(1));
    sandbox.write("maplens.toml", "min_evidence = '1d'");
    for (start, minutes) in
        [("2026-06-01T00:00:00Z", RESTART_AT), ("2026-06-02T08:00:00Z", MINUTES - RESTART_AT - 20)]
    {
        let host = Host::start(&sandbox, "s1", start);
        let mut runtimes =
            MAPS.map(|(name, _, megabytes)| Runtime::boot(&host, name, megabytes, policy));
        for minute in 1..=minutes {
            for ((runtime, (_, chance, _)), player) in runtimes.iter_mut().zip(MAPS).zip(1..) {
                let is_occupied = rng.random_bool(if runtime.is_occupied { 0.7 } else { chance });
                runtime.run_minute(player, is_occupied);
            }
            host.clock.advance(Duration::from_mins(1));
            if minute % 5 == 0 {
                host.probe.flush();
            }
        }
        host.probe.shutdown();
    }
    sandbox.ok("collect spool");
    sandbox
}

#[test]
fn a_host_that_obeys_the_advice_measures_the_predicted_loads_and_gets_the_same_advice() {
    let before = run(None);
    let advice = before.json("recommend");
    before.write("policy.json", advice.to_string());
    let predicted = before.json("backtest --policy policy.json");
    assert!(predicted["total"]["cold_loads"].as_u64() > Some(30));
    assert_eq!(predicted["total"]["measured_cold_loads"], 0);

    let after = run(Some(&advice));
    after.write("policy.json", advice.to_string());
    let (measured, again) = (after.json("backtest --policy policy.json"), after.json("recommend"));
    for (name, ..) in MAPS {
        let (predicted, measured) = (map(&predicted, name), map(&measured, name));
        assert_eq!(measured["measured_cold_loads"], predicted["cold_loads"], "{name}");
        assert_eq!(measured["cold_loads"], predicted["cold_loads"], "{name}");
        if predicted["policy"] != "AlwaysLoaded" {
            assert_eq!(measured["measured_first_loads"], predicted["first_loads"], "{name}");
        }
        for key in ["policy", "evict_mobs_after_s", "unload_after_s"] {
            assert_eq!(map(&again, name)[key], map(&advice, name)[key], "{name}");
        }
    }
}
