//! The live view's load against the stored days'.

use std::time::Duration;

use maplens_probe::LoopOptions;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::sandbox::{Host, Sandbox};

/// Runs a server for one quarter hour, and gives its load by `top` and by `split`.
fn both_loads(quarter_hour: impl FnOnce(&Host)) -> [f64; 2] {
    let sandbox = Sandbox::new();
    let host = Host::start(&sandbox, "a", "2026-03-02T10:00:00Z");
    quarter_hour(&host);
    host.pass_minutes(15);
    host.probe.shutdown();
    let live = sandbox.json("top spool")["servers"][0]["load"].as_f64().unwrap();
    sandbox.ok("collect spool");
    [live, sandbox.json("split")["servers"][0]["peak_load_before"].as_f64().unwrap()]
}

#[test]
fn instances_do_not_pass_for_more_rounds() {
    let loads = both_loads(|host| {
        host.probe.register("town").tick_weighted(Duration::from_millis(10), 9000);
        for _ in 0..10 {
            host.probe.register_instance("tower").tick_weighted(Duration::from_millis(8), 9000);
        }
    });
    assert_eq!(loads, [0.9, 0.9]);
}

#[test]
fn on_random_servers_top_gives_the_load_that_split_does() {
    for seed in 0..8 {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let [live, stored] = both_loads(|Host { probe, .. }| {
            let paced = LoopOptions::with_budget(Duration::from_millis(50)).threads(2);
            let loops = [("paced", paced), ("events", LoopOptions::event_driven())];
            let loops = loops.map(|(name, options)| probe.register_loop(name, options));
            let rounds = random.random_range(3000..20_000);
            for number in 0..random.random_range(1..8) {
                let map = match number % 3 {
                    2 => probe.register_instance("tower"),
                    _ => probe.register(&format!("map{number}")),
                };
                let took = Duration::from_micros(random.random_range(1..4000));
                match loops.get(random.random_range(0..3)).filter(|_| seed % 2 == 0) {
                    Some(named) => named.tick_weighted(&map, took, rounds),
                    None => map.tick_weighted(took, rounds),
                }
                map.work(took * random.random_range(0..1000));
            }
            if seed % 4 == 0 {
                loops[1].round_weighted(Duration::from_millis(30), rounds);
            }
        });
        assert!(live > 0.0 && (live - stored).abs() < 1e-9, "seed {seed}: {live} and {stored}");
    }
}
