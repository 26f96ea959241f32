//! Each server's memory under a plan, and what the plan costs.

use serde_json::{Value, json};

use super::{log, ticks};
use crate::sandbox::{Sandbox, assert_says};

const MIB: f64 = 1024.0 * 1024.0;

/// The keep must move. The town's memory is measured as 100 MiB, and the attic has no load.
fn overloaded(settings: &str) -> Sandbox {
    let sandbox = log(&(ticks("20:00:00", "s", &[("keep", 60), ("town", 20), ("field", 20)])
        + "20:00:00,s,memory,town,,104857600\n20:00:00,s,host,attic\n20:15:00,s,stop"));
    sandbox.write("maplens.toml", settings);
    sandbox
}

fn memory_after(answer: &Value, server: usize) -> [f64; 3] {
    let memory = &answer["servers"][server]["memory_after"];
    let figure = |key: &str| memory[key].as_f64().unwrap();
    [figure("bytes") / MIB, figure("stated_bytes") / MIB, figure("unknown_maps")]
}

#[test]
fn a_measurement_comes_before_a_name_which_comes_before_a_pattern() {
    let sizes = "[sizes]\n'*' = { memory = '10MiB' }\nKeep = { memory = '300MiB' }";
    let answer = overloaded(sizes).json("split");
    assert_eq!(
        [0, 1].map(|at| memory_after(&answer, at)),
        [[120.0, 20.0, 0.0], [300.0, 300.0, 0.0]]
    );
    let verdict = answer["verdict"].as_str().unwrap();
    assert_says(verdict, &["120 MiB (partly stated) on s, 300 MiB (stated) on new-1"]);
}

#[test]
fn a_map_of_unknown_size_is_not_taken_for_nothing() {
    let answer = overloaded("").json("split");
    assert_eq!(memory_after(&answer, 0), [100.0, 0.0, 2.0]);
    assert_eq!(answer["servers"][1]["memory_after"], json!(null));
    assert_says(answer["verdict"].as_str().unwrap(), &["over 100 MiB on s"]);
}

#[test]
fn a_new_server_costs_its_stated_price() {
    let answer = overloaded("[prices]\ncurrency = 'EUR'\nserver_month = 79.5").json("split");
    assert_eq!(answer["added_cost_per_month"], 79.5);
    assert_says(answer["verdict"].as_str().unwrap(), &["79.50 EUR a month, at the stated price"]);
}

#[test]
fn memory_costs_its_stated_price() {
    let settings = "[sizes]\nkeep = { memory = '512MiB' }\n[prices]\nmemory_gib_month = 6";
    assert_eq!(overloaded(settings).json("split")["servers"][1]["memory_cost_per_month"], 3.0);
}

#[test]
fn a_catalogs_size_comes_before_a_pattern() {
    let sandbox = overloaded("[sizes]\n'*' = { memory = '10MiB' }");
    sandbox.write("maps.csv", "map,memory_mib\nkeep,64\n");
    sandbox.ok("import catalog maps.csv");
    assert_eq!(memory_after(&sandbox.json("split"), 1), [64.0, 64.0, 0.0]);
}
