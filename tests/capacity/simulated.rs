use maplens_sample::{Simulation, SimulationError};
use serde_json::json;

use crate::sandbox::{Sandbox, names};

#[test]
fn in_the_simulated_world_they_find_exactly_what_was_planted() {
    let sandbox = Sandbox::new();
    let truth =
        Simulation::small().run::<SimulationError>(&sandbox.path("spool"), |_| Ok(())).unwrap();
    sandbox.ok("collect spool");

    assert_eq!(sandbox.json("audit --check")["findings"], json!([]));
    assert_eq!(sandbox.json("split")["needed"], false);

    let compared = sandbox.json("compare");
    let mut costlier = names(&compared["maps"]);
    costlier.sort_unstable();
    assert_eq!(costlier, truth.regressed);

    let mut stalls =
        sandbox.json("lag --from 2026-06-01 --to 2026-06-08")["stalls"].as_array().unwrap().clone();
    stalls.sort_by_key(|stall| stall["at"].to_string());
    let found =
        stalls.iter().map(|stall| json!([stall["duration_ms"], stall["map"], stall["activity"]]));
    let planted = truth
        .stalls
        .iter()
        .map(|stall| json!([stall.took.as_millis() as f64, stall.map, stall.activity]));
    assert_eq!(truth.stalls.len(), 8 + 1 + 1);
    assert_eq!(Vec::from_iter(found), Vec::from_iter(planted));

    let siege = sandbox.json("lag --from 2026-06-06T21:00 --to 2026-06-06T21:15");
    let heaviest = names(&siege["quarters"][0]["heaviest"])[0];
    assert!(truth.siege_maps.iter().any(|castle| castle == heaviest), "{siege:#}");
}
