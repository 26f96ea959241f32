//! Closes the loop: a host obeys its keeper, and the probe measures what that does.

use std::time::Duration;

use maplens_keeper::{Config, Keeper, Residency};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::Value;

use crate::sandbox::{Host, Sandbox, assert_says, map};

const ROUND: Duration = Duration::from_secs(15);
/// Each run's start and its rounds: a day and a half, a restart, and most of a day.
const RUNS: [(&str, u64); 2] = [("2026-06-01T00:00:00Z", 8600), ("2026-06-02T12:00:00Z", 8000)];
/// Players walk from the town through a gate to its cave, and log out there. Nobody goes to the ruin.
const MAPS: [&str; 8] = ["town", "gate1", "cave1", "gate2", "cave2", "gate3", "cave3", "ruin"];
/// Each gate's place in `MAPS`, and the chance in each round that somebody sets out for it.
const GATES: [(usize, f64); 3] = [(1, 0.02), (3, 0.008), (5, 0.004)];

/// A player's next step: its round, the player, the map that they leave and the one they enter.
type Step = (u64, u64, Option<usize>, Option<usize>);

/// The players do the same whatever the policy.
fn run(policy: Option<&Value>, is_active: bool) -> Sandbox {
    let sandbox = Sandbox::new();
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    sandbox.write("maplens.toml", "min_evidence = '1d'\nboss_maps = []");
    policy.inspect(|policy| sandbox.write("policy.json", policy.to_string()));
    for (start, rounds) in RUNS {
        let host = Host::start(&sandbox, "s1", start);
        let config = Config::new(sandbox.path("policy.json"), sandbox.path("state"));
        let keeper = Keeper::start(&host.probe, config.active(is_active)).unwrap();
        let maps = MAPS.map(|name| host.probe.register(name));
        maps.iter().for_each(|map| assert!(keeper.manage(map, 0, Residency::Unloaded)));
        let mut steps: Vec<Step> = vec![(1, 0, None, Some(0))];
        for round in 0..rounds {
            for (gate, _) in GATES.into_iter().filter(|(_, chance)| rng.random_bool(*chance)) {
                let player = round * 8 + gate as u64;
                let reached = round + 3 + round % 3;
                steps.extend([
                    (round + 1, player, None, Some(gate)),
                    (reached, player, Some(gate), Some(gate + 1)),
                    (reached + 4 + round % 17, player, Some(gate + 1), None),
                ]);
            }
            for (_, player, from, to) in steps.extract_if(.., |step| step.0 == round) {
                from.inspect(|from| maps[*from].leave(player));
                if let Some(map) = to.map(|to| &maps[to]) {
                    let _admission = keeper.ensure_loaded(map, |_| Ok::<_, ()>(())).unwrap();
                    map.enter(player);
                }
            }
            while let Some(task) = keeper.next_due() {
                task.done();
            }
            host.clock.advance(ROUND);
            if round % 20 == 19 {
                host.probe.flush();
            }
        }
        keeper.shutdown();
        host.probe.shutdown();
    }
    sandbox.ok("collect spool");
    sandbox
}

/// Holds what a host recorded, under keys with this prefix, against a prediction made without it.
fn assert_as_predicted(before: &Sandbox, policy: &Value, is_active: bool) -> (Sandbox, Value) {
    before.write("policy.json", policy.to_string());
    let predicted = before.json("backtest --policy policy.json");
    assert!(predicted["total"]["cold_loads"].as_u64() > Some(30));
    assert_eq!(predicted["total"]["measured_cold_loads"], 0);

    let after = run(Some(policy), is_active);
    let recorded = after.json("backtest --policy policy.json");
    let prefix = if is_active { "measured" } else { "shadow" };
    for name in MAPS {
        let predicted = map(&predicted, name);
        let recorded = map(&recorded, name);
        // A map that is always loaded is preloaded at each start, which a backtest takes as given.
        let compared = if predicted["policy"] == "AlwaysLoaded" { 2 } else { 3 };
        for key in &["cold_loads", "first_loads", "preloads"][..compared] {
            assert_eq!(recorded[format!("{prefix}_{key}")], predicted[key], "{name} {key}");
        }
    }
    let in_use = &recorded["policies_in_use"][0];
    assert_eq!((&in_use["version"], &in_use["shadow"]), (&policy["version"], &(!is_active).into()));
    assert_eq!(recorded["policy_version"], policy["version"]);
    assert_eq!(after.json("audit")["findings"], Value::Array(Vec::new()));
    (after, recorded)
}

#[test]
fn a_host_that_obeys_its_keeper_measures_the_predicted_loads_and_gets_the_same_advice() {
    let before = run(None, true);
    let advice = before.json("recommend");
    let again = assert_as_predicted(&before, &advice, true).0.json("recommend");
    assert_eq!(again["version"], advice["version"]);
}

#[test]
fn so_does_a_host_with_a_forecast_and_shadow_mode_records_the_same_without_acting() {
    let before = run(None, true);
    let advice = before.json("recommend --forecast");
    assert_eq!(advice["forecast_trial"]["advised"], true, "{:#}", advice["forecast_trial"]);
    assert!(map(&advice, "cave2")["reason"].as_str().unwrap().contains("gate2"));

    let (_, obeyed) = assert_as_predicted(&before, &advice, true);
    assert_eq!(obeyed["total"]["cold_loads"], advice["predicted"]["cold_loads"]);
    assert!(map(&obeyed, "cave2")["preloads"].as_u64() > Some(30));
    assert_eq!(map(&obeyed, "cave2")["cold_loads"], 0);

    let (_, shadowed) = assert_as_predicted(&before, &advice, false);
    assert_eq!(shadowed["total"]["measured_cold_loads"], 0);
    assert_eq!(shadowed["total"]["measured_preloads"], 0);
}

#[test]
fn cutting_off_later_days_changes_no_earlier_decision() {
    let sandbox = run(None, true);
    sandbox.ok("recommend --forecast --out policy.json");
    let decisions = |days: &str| {
        sandbox.ok(&format!("backtest --policy policy.json --decisions decisions.csv {days}"));
        std::fs::read_to_string(sandbox.path("decisions.csv")).unwrap()
    };
    let all = decisions("");
    let earlier = decisions("--to 2026-06-02");
    assert!(all.starts_with(&earlier) && all[earlier.len()..].starts_with("2026-06-03T"));
    assert!(earlier.starts_with("time,map,action\n") && earlier.contains(",cave1,preload\n"));
}

#[test]
fn the_outcome_of_a_policy_on_the_same_visits_is_its_promise() {
    let advice = run(None, true).json("recommend");
    for is_active in [true, false] {
        let sandbox = run(Some(&advice), is_active);
        let outcome = &sandbox.json("outcome")["policies"][0];
        assert_eq!(
            (&outcome["version"], &outcome["standing"]),
            (&advice["version"], &"as_promised".into())
        );
        assert_eq!(outcome["shadow"], !is_active);
        for key in ["waits_per_day", "respawns_per_day", "mean_loaded_maps", "mean_players"] {
            let [measured, promised] =
                ["measured", "promised"].map(|side| outcome[side][key].as_f64().unwrap());
            assert!((measured - promised).abs() <= 0.01 * promised, "{key} of {outcome:#}");
        }
        // Without a policy each map is loaded once in each of the two runs, but for the ruin.
        let days = outcome["observed_minutes"].as_f64().unwrap() / 1440.0;
        assert_eq!((outcome["own_rule"]["waits_per_day"].as_f64().unwrap() * days).round(), 14.0);
        assert_says(&sandbox.ok("outcome").stdout, &["keeps its promise", "Host's own rule"]);
        assert_eq!(sandbox.ok("outcome --format csv").stdout.lines().count(), 2);
    }
}

#[test]
fn a_promise_is_held_against_the_players_that_there_were() {
    let mut advice = run(None, true).json("recommend");
    let mut standing = |key: &str| {
        let third = advice["promise"][key].as_f64().unwrap() / 3.0;
        advice["promise"][key] = third.into();
        run(Some(&advice), true).json("outcome")["policies"][0]["standing"].clone()
    };
    assert_eq!(standing("waits_per_day"), "more_waits");
    assert_eq!(standing("mean_players"), "as_promised");
}

#[test]
fn under_a_day_is_too_early_to_tell() {
    let policy = serde_json::json!({"maps": [], "default": "Lazy"});
    let sandbox = run(Some(&policy), true);
    let standing =
        |days| sandbox.json(&format!("outcome {days}"))["policies"][0]["standing"].clone();
    assert_eq!([standing("--from 2026-06-03"), standing("")], ["too_early", "no_promise"]);
}
