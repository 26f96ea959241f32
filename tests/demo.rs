//! The demo, against the simulator's own account of what it did.

use maplens_sample::{Simulation, SimulationError, Truth};
use serde_json::Value;

use crate::sandbox::{Sandbox, assert_says, map, names};
use crate::summary::{finding, kinds};

fn assert_summary_is_what_was_planted(summary: &Value, truth: &Truth) {
    let expected = ["stalls", "costly_patch", "expensive_maps", "advice", "unvisited_maps"];
    assert_eq!(kinds(&summary["findings"]), expected);
    let maps_of = |kind| {
        let mut maps: Vec<String> =
            serde_json::from_value(finding(summary, kind)["maps"].clone()).unwrap();
        maps.sort_unstable();
        maps
    };
    assert_eq!(maps_of("costly_patch"), truth.regressed);
    assert_eq!(maps_of("expensive_maps"), truth.expensive);
    assert_eq!(maps_of("unvisited_maps"), truth.never_visited);
    let causes = Vec::from_iter(truth.stalls.iter().map(|stall| stall.activity.as_str()));
    assert_says(&finding(summary, "stalls").to_string(), &causes);
}

#[test]
fn the_reports_find_exactly_what_the_simulator_planted() {
    let sandbox = Sandbox::new();
    let simulation = Simulation::small();
    let truth = simulation.run(&sandbox.path("spool"), |_| Ok::<_, SimulationError>(())).unwrap();
    let Simulation { maps, peak_players, days, .. } = simulation;
    let printed =
        sandbox.ok(&format!("demo --maps {maps} --players {peak_players} --days {days}")).stdout;
    assert_says(&printed, &["simulated", &truth.expensive[0], &truth.regressed[0]]);
    assert!(printed.lines().count() <= 50, "{printed}");

    let ask =
        |question: &str| sandbox.json(&format!("{question} --store maplens-demo/maplens.duckdb"));
    assert_summary_is_what_was_planted(&ask("summary"), &truth);
    assert_eq!(names(&ask("never-visited")["maps"]), truth.never_visited);
    let expensive = ask("expensive");
    let mut expensive = names(&expensive["maps"]);
    expensive.sort_unstable();
    assert_eq!(expensive, truth.expensive);
    let read =
        |name: &str| std::fs::read_to_string(sandbox.path("maplens-demo").join(name)).unwrap();
    assert_says(&read("report.html"), &["simulated", &truth.expensive[0]]);
    let policy: Value = serde_json::from_str(&read("simulated-policy.json")).unwrap();
    assert_eq!(policy["maps"], ask("recommend")["maps"]);
    assert_eq!(names(&policy["maps"]).len(), maps);
    for boss_map in &truth.boss_maps {
        assert_eq!(map(&policy, boss_map)["policy"], "AlwaysLoaded");
    }

    let answer = ask("maps");
    for simulated in &truth.maps {
        let found = map(&answer, &simulated.name);
        assert_eq!(found["visits"], simulated.visits, "{found}");
        let minutes = found["player_minutes"].as_f64().unwrap();
        assert!((minutes - simulated.player_minutes).abs() < 1e-3, "{found}");
    }
}

#[test]
fn a_demo_replaces_an_earlier_demo() {
    let sandbox = Sandbox::new();
    let demo = "demo --maps 30 --players 5 --days 1 --out";
    let first = sandbox.ok(&format!("{demo} again")).stdout;
    assert_eq!(sandbox.ok(&format!("{demo} again")).stdout, first);
}

#[test]
fn a_demo_never_replaces_a_real_store() {
    let sandbox = Sandbox::new();
    sandbox.write_events("log.csv", "2026-03-01T10:00:00Z,s,enter,town,ann");
    sandbox.ok("import events log.csv --store maplens.duckdb");
    assert_says(
        &sandbox.fails(1, "demo --maps 30 --players 5 --days 1 --out ."),
        &["no demo made"],
    );
    assert_eq!(names(&sandbox.json("maps --store maplens.duckdb")["maps"]), ["town"]);
}
