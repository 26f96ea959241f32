//! Servers as they really are: several loops in a process, event-driven loops, and gateways.

use std::time::Duration;

use maplens_probe::{Config, LoadOutcome, LoopOptions};
use serde_json::{Value, json};

use crate::sandbox::{Host, Sandbox, assert_figures, assert_says, map, names, time};

const START: &str = "2026-03-02T10:00:00Z";
const ROUNDS: u32 = 9000;

fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

/// One quarter hour of a server named `world`.
fn collected(quarter_hour: impl FnOnce(&Host)) -> Sandbox {
    let sandbox = Sandbox::new();
    let host = Host::start(&sandbox, "world", START);
    quarter_hour(&host);
    host.pass_minutes(15);
    host.probe.shutdown();
    sandbox.ok("collect spool");
    sandbox
}

/// Each loop has a 100 ms budget, and maps whose ticks take so many milliseconds.
fn with_loops(loops: &[(&str, &[(&str, u64)])], times_rounds: bool) -> Sandbox {
    collected(|Host { probe, .. }| {
        for (name, maps) in loops {
            let named = probe.register_loop(name, LoopOptions::with_budget(ms(100)));
            for (map, took) in *maps {
                named.tick_weighted(&probe.register(map), ms(*took), ROUNDS);
            }
            if times_rounds {
                named.round_weighted(ms(maps.iter().map(|(_, took)| took).sum()), ROUNDS);
            }
        }
    })
}

fn loads(server: &Value) -> Value {
    server["loops"]
        .as_array()
        .unwrap()
        .iter()
        .map(|of_loop| json!([of_loop["loop"], of_loop["peak_load_before"]]))
        .collect()
}

fn uneven_loops() -> Sandbox {
    with_loops(&[("north", &[("town", 60), ("field", 30)]), ("south", &[("cave", 4)])], true)
}

#[test]
fn a_server_has_the_load_of_its_worst_loop() {
    let sandbox = uneven_loops();
    let answer = sandbox.json("split");
    let [server] = &answer["servers"].as_array().unwrap()[..] else { panic!("{answer:#}") };
    assert_figures(
        server,
        json!({"loop": "north", "peak_load_before": 0.9, "peak_load_after": 0.6}),
    );
    assert_eq!(loads(server), json!([["north", 0.9], ["south", 0.04]]));
    assert_figures(&sandbox.json("lag")["quarters"][1], json!({"loop": "south", "load": 0.04}));
}

#[test]
fn a_map_moves_to_another_loop_of_its_server() {
    let expected = json!({"map": "field", "from": "world/north", "to": "world/south"});
    assert_figures(&uneven_loops().json("split")["moves"][0], expected);
}

#[test]
fn a_move_between_loops_is_made_in_their_partitions() {
    let sandbox = uneven_loops();
    let file = json!({
        "north": {"includeMaps": ["*"], "excludeMaps": ["cave"]},
        "npcWarpActorIdRange": {"start": 1, "end": 9},
        "south": {"includeMaps": ["cave"]},
    });
    sandbox.write("p.json", file.to_string());
    let planned = sandbox.ok("split --partitions p.json --partitions-out -").stdout;
    let planned: Value = serde_json::from_str(&planned).unwrap();
    assert_eq!(planned["south"]["includeMaps"], json!(["cave", "field"]));
    assert_eq!(planned["npcWarpActorIdRange"], file["npcWarpActorIdRange"]);
}

#[test]
fn two_loops_that_each_fit_need_no_split() {
    let sandbox =
        with_loops(&[("north", &[("town", 44)]), ("south", &[("cave", 30), ("den", 14)])], false);
    let answer = sandbox.json("split");
    assert_eq!(
        (&answer["needed"], &answer["servers"][0]["peak_load_before"]),
        (&json!(false), &json!(0.44))
    );
    assert_eq!(names(&answer["candidates"]), ["town", "cave", "den"]);
    // A second server can relieve only the loop that has two maps, which leaves the peak as it is.
    assert_eq!(sandbox.json("split --servers 2")["servers"][1]["is_new"], true);
}

#[test]
fn asking_for_more_servers_spreads_the_maps_even_where_no_split_is_needed() {
    let sandbox = with_loops(&[("main", &[("town", 30), ("cave", 20)])], true);
    let answer = sandbox.json("split --servers 2");
    assert_eq!((&answer["needed"], names(&answer["moves"]).len()), (&json!(false), 1));
    assert_says(answer["verdict"].as_str().unwrap(), &["No split needed", "the peak is then 30%"]);
}

fn event_driven() -> Sandbox {
    collected(|Host { probe, .. }| {
        let main = probe.register_loop("main", LoopOptions::event_driven());
        let town = probe.register("town");
        main.round_weighted(ms(10), 50 * 900);
        main.work(&town, probe.register_phase("ai"), ms(45_000));
        main.work(&town, probe.register_phase("scripts"), ms(135_000));
    })
}

#[test]
fn an_event_driven_loop_has_the_share_of_time_that_it_is_busy() {
    let sandbox = event_driven();
    assert_eq!(sandbox.json("split")["servers"][0]["peak_load_before"], 0.5);
}

#[test]
fn a_maps_work_is_told_by_phase() {
    let sandbox = event_driven();
    let phases =
        json!([{"phase": "scripts", "cost_ms": 135_000.0}, {"phase": "ai", "cost_ms": 45_000.0}]);
    assert_eq!(sandbox.json("map town")["phases"], phases);
    assert_says(&sandbox.ok("expensive --factor 0").stdout, &["scripts 75%"]);
}

#[test]
fn a_map_without_ticks_has_its_work_for_its_cost() {
    let sandbox = event_driven();
    // All of its cost is work: it has no ticks.
    assert_figures(
        map(&sandbox.json("maps"), "town"),
        json!({"cost_ms": 180_000.0, "tick_count": null}),
    );
    assert_says(&sandbox.ok("maps").stdout, &["Cost", "3 min"]);
}

#[test]
fn a_loop_that_is_not_declared_event_driven_is_known_by_its_pace() {
    let sandbox = Sandbox::with_events(
        "2026-03-02T10:00:00Z,a,server_tick,,,10000,,45000
         2026-03-02T10:00:00Z,a,tick,town,,10000,,45000
         2026-03-02T10:15:00Z,a,stop",
    );
    assert_eq!(sandbox.json("split")["servers"][0]["peak_load_before"], 0.5);
}

#[test]
fn a_host_that_cannot_move_maps_is_given_no_moves() {
    let sandbox = with_loops(&[("main", &[("town", 60), ("cave", 30)])], true);
    sandbox.write("maplens.toml", "[host]\npreset = 'hercules'");
    let answer = sandbox.json("split");
    assert_figures(&answer, json!({"needed": true, "reaches_target": false, "moves": []}));
    assert_says(answer["verdict"].as_str().unwrap(), &["90%", "cannot move maps"]);
}

fn with_gateway() -> Sandbox {
    let sandbox = Sandbox::new();
    let world = Host::start(&sandbox, "world", START);
    let gateway = Host::start_with(
        Config::new(sandbox.path("spool"), "gate").owns_presence(false),
        time(START),
    );
    let [owned, relayed] =
        [&world, &gateway].map(|host| ["town", "cave"].map(|name| host.probe.register(name)));
    owned[0].enter(1_u64);
    owned.iter().for_each(|map| map.load_finished(ms(5), LoadOutcome::Ready));
    for quarter in 0..8 {
        owned[0].tick_weighted(ms(20), ROUNDS);
        match quarter {
            0 | 1 => owned[1].tick_weighted(ms(1), ROUNDS),
            2 => owned[1].unloaded(),
            _ => {}
        }
        relayed.iter().for_each(|map| map.tick_weighted(ms(40), ROUNDS));
        [&world, &gateway].iter().for_each(|host| host.pass_minutes(15));
    }
    [&world, &gateway].iter().for_each(|host| host.probe.shutdown());
    sandbox.ok("collect spool");
    sandbox
}

#[test]
fn what_a_gateway_does_for_a_map_is_no_second_runtime() {
    let sandbox = with_gateway();

    assert_eq!(sandbox.json("audit")["findings"], json!([]));
    // 600 ticks of 1 ms, in the minutes in which its owner had it loaded.
    assert_figures(
        &sandbox.json("map cave"),
        json!({"empty_cost_ms_per_minute": 600.0, "tick_count": 2 * ROUNDS}),
    );
}

#[test]
fn a_gateways_load_is_never_moved() {
    let sandbox = with_gateway();
    let answer = sandbox.json("split");
    assert_figures(
        &answer["servers"][0],
        json!({"server": "gate", "is_gateway": true, "peak_load_after": 0.8}),
    );
    assert_eq!(answer["moves"], json!([]));
    assert_says(answer["verdict"].as_str().unwrap(), &["gateways are over the target", ": gate."]);
}

#[test]
fn among_maps_that_cost_next_to_nothing_only_a_runaway_is_expensive() {
    let sandbox = collected(|Host { probe, .. }| {
        (0..40).for_each(|number| probe.register(&format!("idle{number}")).work(ms(1)));
        probe.register("timer").work(ms(30));
        probe.register("runaway").work(ms(9000));
    });
    assert_eq!(names(&sandbox.json("expensive")["maps"]), ["runaway"]);
    assert_eq!(names(&sandbox.json("expensive --factor 0 --top 2")["maps"]), ["runaway", "timer"]);
}
