//! Plans for growth, for other machines and for a policy in force; and the trend.

use maplens_sample::{Simulation, SimulationError};
use serde_json::{Value, json};

use super::{log, ticks};
use crate::sandbox::{Sandbox, assert_figures, assert_says, names};

/// A town that takes 10% when empty and 30% with its player, and a cave that takes 35% with nobody.
fn town_and_cave() -> Sandbox {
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
    let sandbox = town_and_cave();
    assert_eq!(peak(&sandbox.json("split")), 0.65);
    let doubled = sandbox.json("split --scale-players 2");
    // 10% + 2 x 20% + 35%.
    assert_eq!((peak(&doubled), &doubled["needed"]), (0.85, &json!(true)));
    assert_figures(&doubled["candidates"][0], json!({"map": "town", "peak_load": 0.5}));
    assert!(!doubled["warnings"].to_string().contains("far outside"));
    assert_says(&sandbox.json("split --scale-players 3")["warnings"].to_string(), &["far outside"]);
}

#[test]
fn a_faster_added_server_takes_what_would_need_two_and_a_slower_one_takes_less() {
    let sandbox = log(&ticks("20:00:00", "a", &[("one", 60), ("two", 60), ("three", 60)]));
    let after = |answer: Value| -> Value {
        answer["servers"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| it["peak_load_after"].clone())
            .collect()
    };
    assert_eq!(after(sandbox.json("split")), json!([0.6, 0.6, 0.6]));
    assert_eq!(after(sandbox.json("split --speed 2")), json!([0.6, 0.6]));
    let light = log(&ticks("20:00:00", "a", &[("one", 60), ("two", 30), ("three", 30)]));
    assert_eq!(after(light.json("split --speed 0.5")), json!([0.6, 0.6, 0.6]));
    assert_eq!(light.json("split --speed 0.1")["reaches_target"], false);
}

#[test]
fn a_policy_that_unloads_a_costly_empty_map_makes_a_split_needless() {
    let sandbox = town_and_cave();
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
fn four_weeks_of_growth_say_when_the_target_is_reached_and_four_flat_ones_say_no_trend() {
    // Each player takes 5%, so 14 reach the target.
    let weeks = |crowds: [u32; 4]| {
        let mut rows = "2026-02-01T00:00:00,a,tick,town,,1,,9000\n".to_owned();
        for (day, crowd) in [7, 14, 21, 28].into_iter().zip(crowds) {
            let at = format!("2026-02-{day:02}T20");
            rows += &ticks(&format!("{at}:00:00"), "a", &[("town", 5 * crowd)]);
            rows.extend((0..crowd).map(|it| {
                format!("{at}:00:00,a,enter,town,p{it}\n{at}:15:00,a,leave,town,p{it}\n")
            }));
        }
        log(&rows).json("split")
    };
    let growing = weeks([2, 4, 6, 8]);
    let trend = &growing["servers"][0]["trend"];
    assert_figures(trend, json!({"weeks": 4, "players_per_week": 2.0}));
    // Six more players take three weeks.
    let [from, by] =
        ["reaches_target_from", "reaches_target_by"].map(|key| trend[key].as_str().unwrap());
    assert!(
        ("2026-03-14"..="2026-03-21").contains(&from)
            && ("2026-03-21"..="2026-03-28").contains(&by),
        "{trend}"
    );
    assert_says(weeks([5, 4, 6, 5])["verdict"].as_str().unwrap(), &["no rising trend"]);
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
    let (predicted, measured) = (peak_with(200, "--scale-players 2"), peak_with(400, ""));
    println!("predicted {predicted}, measured {measured}");
    assert!((predicted / measured - 1.0).abs() < 0.15);
}
