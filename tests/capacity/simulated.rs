use maplens_sample::{Simulation, SimulationError};
use serde_json::json;

use crate::sandbox::{Sandbox, names};

#[test]
fn in_the_simulated_world_they_find_what_was_planted_and_nothing_else() {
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

    let siege = sandbox.json("lag --from 2026-06-06T21:00 --to 2026-06-06T21:15");
    let heaviest = names(&siege["quarters"][0]["heaviest"])[0];
    assert!(truth.siege_maps.iter().any(|castle| castle == heaviest), "{siege:#}");
}
