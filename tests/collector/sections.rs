//! What a probe says of its host, loops and phases reaches the store.

use std::collections::BTreeSet;
use std::fs::File;
use std::path::Path;
use std::time::Duration;

use maplens_probe::{Config, LoopOptions, Step};
use maplens_spool::{FrameReader, Item};
use maplens_store::{Store, StoreError};
use maplens_summary::{Day, DayRows, Parts, TickTotals, Window};

use crate::sandbox::{Host, Sandbox, time};

const NOON: &str = "2026-03-01T12:00:00Z";
const MS: Duration = Duration::from_millis(1);

fn collected_day(sandbox: &Sandbox) -> DayRows {
    sandbox.ok("collect spool");
    let mut store = Store::open(&sandbox.store.parsed(), None).unwrap().unwrap();
    let mut days = Vec::new();
    let scanned = store.read("default", |world| {
        world.scan(Window { from: Day::MIN, to: Day::MAX }, Parts::ALL, |day| {
            days.push(day);
            Ok::<_, StoreError>(())
        })
    });
    scanned.unwrap();
    assert_eq!(days.len(), 1);
    days.remove(0)
}

#[test]
fn loops_and_phases_divide_a_maps_cost_without_adding_to_it() {
    let sandbox = Sandbox::new();
    let host = Host::start(&sandbox, "a", NOON);
    let town = host.probe.register("town");
    let ai = host.probe.register_phase("ai");
    let east = host.probe.register_loop("east", LoopOptions::with_budget(100 * MS).threads(2));
    let _sockets = host.probe.register_loop("sockets", LoopOptions::event_driven());
    for mob_memory in [700, 900, 300] {
        east.tick_weighted(&town, 2 * MS, 10);
        east.work(&town, ai, 5 * MS);
        east.round_weighted(30 * MS, 10);
        town.tick(MS);
        town.set_mob_memory_bytes(mob_memory);
        host.pass_minutes(5);
    }
    host.probe.shutdown();

    let day = collected_day(&sandbox);
    let server = &day.servers[0].1;
    let town = &day.maps[0].1;
    let noon = day.maps[0].1.quarters.entries()[0].0;
    assert_eq!(town.totals.cost_ns(), 3 * (20 + 5 + 1) * 1_000_000);
    let share = town.loops["east"].get(noon).unwrap();
    assert_eq!((share.ticks.count, share.cost_ns(), town.loops.len()), (30, 75_000_000, 1));
    assert_eq!(town.phases, [("ai".into(), 15_000_000)].into());
    assert_eq!(town.mob_memory_bytes, Some(900));

    let limits = server.loops.iter().map(|(name, day)| (&**name, day.budget_ns, day.threads));
    let expected = [("east", Some(100_000_000), Some(2)), ("sockets", Some(0), Some(1))];
    assert_eq!(Vec::from_iter(limits), expected);
    let rounds = server.loops["east"].quarters.get(noon).unwrap();
    assert_eq!(rounds.ticks, TickTotals { count: 30, total_ns: 900_000_000, max_ns: 30_000_000 });
    assert_eq!(rounds.tick_histogram.count_above(29_000_000), 30);
    assert!(server.quarters.entries().is_empty(), "the unnamed loop ran no rounds");
}

#[test]
fn a_hosts_abilities_are_kept_and_a_process_without_presence_is_a_gateway() {
    let sandbox = Sandbox::new();
    for (server, owns_presence) in [("gate", false), ("world", true)] {
        let config = Config::new(sandbox.path("spool"), server).owns_presence(owns_presence);
        let host = Host::start_with(config, time(NOON));
        if owns_presence {
            let declared = maplens_probe::Host::new().preset("athena-net");
            let declared = declared.can([Step::Evict, Step::Move]);
            host.probe.declare_host(declared.boss_timers_survive([Step::Unload, Step::Restart]));
        }
        host.pass_minutes(5);
        host.probe.shutdown();
    }
    let servers = collected_day(&sandbox).servers;
    let found = servers.iter().map(|(_, day)| serde_json::json!([day.is_gateway, day.host]));
    let expected = serde_json::json!([
        [true, {"preset": null, "can": null, "boss_timers_survive": null}],
        [false, {
            "preset": "athena-net",
            "can": ["evict", "move"],
            "boss_timers_survive": ["unload", "restart"],
        }],
    ]);
    assert_eq!(serde_json::Value::from_iter(found), expected);
}

#[test]
fn frames_deleted_at_the_cap_are_all_charged_to_the_server_and_world_that_wrote_them() {
    let sandbox = Sandbox::new();
    // Two worlds share a spool that holds a small part of what they write.
    let hosts = [("loud", "main", 40), ("quiet", "test", 1)].map(|(server, world, maps)| {
        let config = Config::new(sandbox.path("spool"), server).world(world);
        let host = Host::start_with(config.max_spool_bytes(1 << 20), time(NOON));
        let maps = (0..maps * 20).map(|map| host.probe.register(&format!("map{map}")));
        (maps.collect::<Vec<_>>(), host)
    });
    for _ in 0..140 {
        for (maps, host) in &hosts {
            maps.iter().for_each(|map| map.tick(MS));
            host.pass_minutes(5);
        }
    }
    hosts.iter().for_each(|(_, host)| host.probe.shutdown());
    sandbox.ok("collect spool");

    for ((_, host), (world, server)) in hosts.iter().zip([("main", "loud"), ("test", "quiet")]) {
        let status = sandbox.json(&format!("status --world {world}"));
        let lost = host.probe.health().frames_written
            - sequences(&sandbox.path("spool"), server).len() as u64;
        assert!(lost > 70, "{lost}");
        assert_eq!(status["servers"].as_array().unwrap().len(), 1);
        assert_eq!(status["servers"][0]["server"], server);
        assert_eq!(status["servers"][0]["dropped_frames"], lost);
    }
}

/// The numbers of a server's frames in a spool.
fn sequences(spool: &Path, server: &str) -> BTreeSet<u64> {
    let files = maplens_spool::list(spool).unwrap().into_iter();
    let items = files.flat_map(|file| FrameReader::new(File::open(file.path).unwrap()));
    let frames = items.filter_map(|item| match item.unwrap() {
        Item::Frame(raw) => raw.decode(),
        Item::Damage(_) => None,
    });
    frames.filter(|frame| frame.server == server).map(|frame| frame.sequence).collect()
}

#[test]
fn a_deleted_frame_counts_once_where_only_copies_of_the_spool_are_collected() {
    let sandbox = Sandbox::new();
    let config = Config::new(sandbox.path("spool"), "a").max_spool_bytes(8192);
    let host = Host::start_with(config, time(NOON));
    let mut collected = BTreeSet::new();
    for number in 0..3 {
        for _ in 0..150 {
            host.pass_minutes(1);
            host.probe.flush();
        }
        // The probe never sees a mark, so it takes all that it deletes for uncollected.
        let copy = sandbox.path(&format!("copy{number}"));
        std::fs::create_dir(&copy).unwrap();
        for file in maplens_spool::list(&sandbox.path("spool")).unwrap() {
            std::fs::copy(&file.path, copy.join(file.path.file_name().unwrap())).unwrap();
        }
        collected.extend(sequences(&copy, "a"));
        sandbox.ok(&format!("collect copy{number}"));
    }
    let lost = host.probe.health().frames_written - collected.len() as u64;
    assert!(lost > 100, "{lost}");
    assert_eq!(sandbox.json("status")["servers"][0]["dropped_frames"], lost);
}
