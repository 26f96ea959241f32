//! Plans for more players, for other machines and for a policy in force.

use maplens_sample::{Simulation, SimulationError};
use serde_json::{Value, json};

use super::{log, ticks};
use crate::sandbox::{Sandbox, assert_figures, assert_says, names};

/// A town that takes 10% when empty and 30% with its player, and a cave that takes 35% with nobody.
fn costly_cave() -> Sandbox {
    log(&[
        ticks("20:00:00", "a", &[("town", 10), ("cave", 35)]),
        ticks("20:15:00", "a", &[("town", 30), ("cave", 35)]),
        "20:15:00,a,enter,town,ann\n20:30:00,a,stop".into(),
    ]
    .concat())
}

fn peak(answer: &Value) -> f64 {
    answer["servers"][0]["peak_load_before"].as_f64().unwrap()
}

#[test]
fn more_players_scale_only_what_players_cost() {
    let sandbox = costly_cave();
    assert_eq!(peak(&sandbox.json("split")), 0.65);
    let doubled = sandbox.json("split --scale-players 2");
    // 10% + 2 x 20% + 35%.
    assert_eq!((peak(&doubled), &doubled["needed"]), (0.85, &json!(true)));
    assert_figures(&doubled["candidates"][0], json!({"map": "town", "peak_load": 0.5}));
    assert!(!doubled["warnings"].to_string().contains("far outside"));
    assert_says(&sandbox.json("split --scale-players 3")["warnings"].to_string(), &["far outside"]);
}

fn loads_after(sandbox: &Sandbox, options: &str) -> Value {
    let servers = sandbox.json(&format!("split {options}"))["servers"].take();
    servers.as_array().unwrap().iter().map(|server| server["peak_load_after"].clone()).collect()
}

#[test]
fn a_faster_added_server_takes_what_would_need_two() {
    let sandbox = log(&ticks("20:00:00", "a", &[("one", 60), ("two", 60), ("three", 60)]));
    assert_eq!(loads_after(&sandbox, ""), json!([0.6, 0.6, 0.6]));
    assert_eq!(loads_after(&sandbox, "--speed 2"), json!([0.6, 0.6]));
}

#[test]
fn a_slower_added_server_takes_less() {
    let sandbox = log(&ticks("20:00:00", "a", &[("one", 60), ("two", 30), ("three", 30)]));
    assert_eq!(loads_after(&sandbox, "--speed 0.5"), json!([0.6, 0.6, 0.6]));
    assert_eq!(sandbox.json("split --speed 0.1")["reaches_target"], false);
}

#[test]
fn a_policy_that_unloads_a_costly_empty_map_makes_a_split_needless() {
    let sandbox = costly_cave();
    sandbox.write("policy.json", r#"{"maps": [{"map": "cave", "unload_after_s": 60}]}"#);
    let answer = sandbox.json("split --target-load 0.5 --policy policy.json");
    assert_eq!((peak(&answer), names(&answer["moves"]).len()), (0.3, 0));
    assert_figures(&answer, json!({"needed": false, "needed_without_policy": true}));
    assert!(
        answer["verdict"]
            .as_str()
            .unwrap()
            .starts_with("Following the policy makes a split needless")
    );
}

#[test]
fn twice_the_players_predicts_the_simulator_run_with_twice_the_players() {
    let peak_with = |players: u32, options: &str| {
        let sandbox = Sandbox::new();
        let simulation = Simulation { peak_players: players, days: 2, ..Simulation::small() };
        simulation.run::<SimulationError>(&sandbox.path("spool"), |_| Ok(())).unwrap();
        sandbox.ok("collect spool");
        peak(&sandbox.json(&format!("split {options}")))
    };
    let predicted = peak_with(200, "--scale-players 2");
    let measured = peak_with(400, "");
    println!("predicted {predicted}, measured {measured}");
    assert!((predicted / measured - 1.0).abs() < 0.15);
}
