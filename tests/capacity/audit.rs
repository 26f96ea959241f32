use maplens_probe::Config;
use serde_json::Value;

use super::log;
use crate::sandbox::{Host, Sandbox, assert_says, time};

/// Each finding as its kind, map and time of day.
fn found(answer: &Value) -> Vec<String> {
    let line = |finding: &Value| {
        let text = |key: &str| finding[key].as_str().unwrap_or("-");
        format!("{} {} {}", text("kind"), text("map"), &text("at")[11..19])
    };
    answer["findings"].as_array().unwrap().iter().map(line).collect()
}

fn detail(answer: &Value, index: usize) -> &str {
    answer["findings"][index]["detail"].as_str().unwrap()
}

#[test]
fn ordinary_lives_and_handovers_have_no_findings() {
    let sandbox = log("
        10:00:00,a,host,moved
        10:00:00,b,host,moved
        10:00:00,a,load,moved,,300
        10:00:00,a,enter,moved,1
        10:10:00,a,tick,moved,,500
        10:20:00,a,leave,moved,1
        10:20:00,a,tick,moved,,500
        10:21:00,b,load,moved,,300
        10:21:02,a,unload,moved
        10:22:00,b,tick,moved,,500
        10:40:00,b,tick,moved,,500
        10:00:00,a,enter,preloaded,2
        10:30:00,a,leave,preloaded,2
        10:45:00,a,unload,preloaded
        11:00:00,a,enter,preloaded,2
        11:00:00,a,load,preloaded,,40
        10:00:00,a,load,cave,,100,1
        10:00:00,b,load,cave,,100,2
        10:01:00,a,load,cave,,100,3
        10:02:00,a,boss_kill,cave,5,2026-01-05T23:00:00Z,1
        10:03:00,a,boss_spawn,cave,5,,3
        10:05:00,a,boss_kill,lair,7,2026-01-05T11:05:00Z
        11:05:00,a,boss_spawn,lair,7
        10:00:00,gateway,start,,,no-presence
        10:00:00,gateway,load,moved,,10
        12:00:00,gateway,stop
        12:00:00,b,stop
        12:10:00,b,start
        12:10:01,b,load,moved,,300
        13:00:00,a,load_start,latest");
    assert_eq!(found(&sandbox.json("audit --check")), [""; 0]);
}

#[test]
fn a_boss_deadline_outlives_the_window_a_restart_and_a_change_of_server() {
    let sandbox = log("
        2026-01-04T23:00:00,a,boss_kill,lair,7,2026-01-05T12:00:00Z
        2026-01-04T23:00:00,a,boss_kill,den,,2026-01-05T12:00:00Z
        09:00:00,a,stop
        09:05:00,a,start
        09:05:01,a,load,lair,,200
        09:05:02,a,boss_spawn,lair,7
        09:05:02,a,boss_spawn,lair,8
        09:05:02,a,boss_spawn,nest
        10:00:00,b,boss_spawn,den");
    let answer = sandbox.json("audit --from 2026-01-05");
    let expected = ["boss_early_respawn lair 09:05:02", "boss_early_respawn den 10:00:00"];
    assert_eq!(found(&answer), expected);
    assert_says(detail(&answer, 0), &["Boss 7", "2.92 h early", "a restarted (2 s earlier)"]);
    assert_says(detail(&answer, 1), &["from a to b"]);
    assert_eq!(found(&sandbox.json("audit --server b")), expected[1..]);
    assert_eq!(found(&sandbox.json("audit --map lair")), expected[..1]);
    assert_eq!(found(&sandbox.json("audit --to 2026-01-04")), [""; 0]);
    let checked = sandbox.run("audit --check");
    assert_eq!(checked.code, Some(1));
    assert_says(&checked.stdout, &["2 findings"]);
}

#[test]
fn a_map_live_on_two_servers_is_found_by_its_loads_its_players_or_its_ticks() {
    let sandbox = log("
        10:00:00,a,load,loaded,,10
        10:10:00,b,load,loaded,,10
        10:12:00,a,unload,loaded
        10:00:00,a,enter,visited,1
        10:20:00,b,enter,visited,2
        11:00:00,a,tick,ticked,,10
        11:00:00,b,tick,ticked,,10
        12:00:00,a,tick,ticked,,10
        12:00:00,b,tick,ticked,,10
        10:00:00,a,load,mixed,,10
        12:31:00,b,tick,mixed,,10
        13:00:00,a,stop
        13:00:00,b,stop");
    let answer = sandbox.json("audit --server a");
    let expected = ["loaded 10:10:00", "visited 10:20:00", "ticked 11:00:00", "mixed 12:30:00"];
    assert_eq!(found(&answer), expected.map(|place| format!("double_runtime {place}")));
    assert_says(detail(&answer, 0), &["both a and b for 2 min"]);
}

#[test]
fn maps_that_share_an_alias_are_audited_apart() {
    let sandbox = log("
        10:00:00,a,load,izlude,,10
        10:00:00,b,load,izlude_a,,10
        11:00:00,a,unload,izlude
        11:00:00,b,unload,izlude_a
        11:30:00,b,unload,izlude_a");
    sandbox.write("maplens.toml", "[aliases]\nizlude_a = \"izlude\"");
    assert_eq!(found(&sandbox.json("audit")), ["unload_not_loaded izlude_a 11:30:00"]);
}

#[test]
fn each_fault_of_loading_is_found_once() {
    let sandbox = log("
        09:00:00,s,start
        10:00:00,s,unload,never
        10:01:00,s,load,twice,,10
        10:02:00,s,unload,twice
        10:03:00,s,unload,twice
        10:04:00,s,load,busy,,10
        10:05:00,s,enter,busy,1
        10:06:00,s,unload,busy
        10:07:00,s,load,again,,10
        10:08:00,s,load,again,,10
        10:09:00,s,load_start,raced
        10:09:01,s,load_start,raced
        10:09:02,s,load,raced,,2000
        10:09:03,s,load,raced,,2000
        10:10:00,s,load_failed,broken,,50
        10:11:00,s,load_interrupted,dropped,,50
        10:12:00,s,load_start,stuck
        10:13:00,s,load,slow,,10001
        10:14:00,s,enter,early,2
        10:14:02,s,load,early,,3000
        10:15:00,s,enter,twice,3
        10:16:00,s,reconcile,early
        11:00:00,s,stop");
    let expected = [
        "unload_while_occupied busy 10:06:00",
        "unload_not_loaded never 10:00:00",
        "unload_not_loaded twice 10:03:00",
        "overlapping_load again 10:08:00",
        "overlapping_load raced 10:09:01",
        "failed_load broken 10:10:00",
        "unfinished_load dropped 10:11:00",
        "unfinished_load stuck 10:12:00",
        "admitted_before_ready early 10:14:00",
        "admitted_before_ready twice 10:15:00",
        "slow_load slow 10:13:00",
        "ghosts_removed early 10:16:00",
    ];
    assert_eq!(found(&sandbox.json("audit")), expected);
    assert_eq!(found(&sandbox.json("audit --map slow --slow-load 11s")), [""; 0]);
}

#[test]
fn a_load_that_never_ends_does_not_make_every_later_one_overlap() {
    let mut rows = "09:00:00,s,load_start,a\n".to_owned();
    for hour in 10..14 {
        rows += &format!("{hour}:00:00,s,load_start,a\n{hour}:00:01,s,load,a,,1000\n");
        rows += &format!("{hour}:30:00,s,unload,a\n");
    }
    let expected = ["overlapping_load a 10:00:00", "unfinished_load a 09:00:00"];
    assert_eq!(found(&log(&rows).json("audit")), expected);
}

#[test]
fn reloads_in_quick_succession_are_thrash_and_spaced_ones_are_not() {
    let mut rows = String::new();
    for (map, every, times) in [("quick", 2, 5), ("few", 2, 3), ("spaced", 10, 5)] {
        for minute in (0..times).map(|time| time * every) {
            rows +=
                &format!("10:{minute:02}:00,s,load,{map},,10\n10:{minute:02}:50,s,unload,{map}\n");
        }
    }
    let answer = log(&rows).json("audit");
    assert_eq!(found(&answer), ["reload_thrash quick 10:00:00"]);
    assert_says(detail(&answer, 0), &["4 times in 8 min"]);
}

#[test]
fn what_a_probe_drops_is_a_finding() {
    let sandbox = Sandbox::new();
    let config = Config::new(sandbox.path("spool"), "s").max_maps(1);
    let host = Host::start_with(config, time("2026-01-05T10:00:00Z"));
    let _maps = ["a", "b"].map(|name| host.probe.register(name));
    host.pass_minutes(5);
    host.probe.shutdown();
    sandbox.ok("collect spool");
    let answer = sandbox.json("audit");
    assert_eq!(found(&answer), ["dropped_telemetry - 10:00:00"]);
    assert_says(detail(&answer, 0), &["1 map refused"]);
}
