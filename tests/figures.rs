//! The definitions, on small logs whose answers are worked out by hand.

use serde_json::json;

use crate::sandbox::{Host, Sandbox, assert_figures, map};

#[test]
fn missing_leaves_give_one_presence_per_player() {
    let sandbox = Sandbox::with_events(
        "2026-03-01T10:00:00Z,s,enter,a,ann
         2026-03-01T10:10:00Z,s,enter,b,ann
         2026-03-01T10:15:00Z,s,leave,a,ann
         2026-03-01T10:20:00Z,s,enter,b,ann
         2026-03-01T10:30:00Z,s,stop",
    );
    let answer = sandbox.json("maps");
    assert_figures(
        map(&answer, "a"),
        json!({"visits": 1, "player_minutes": 10.0, "peak_players": 1}),
    );
    assert_figures(
        map(&answer, "b"),
        json!({"visits": 1, "player_minutes": 20.0, "observed_minutes": 30.0}),
    );
    assert_eq!(sandbox.json("status")["servers"][0]["stray_leaves"], 1);
}

#[test]
fn vendors_are_present_but_not_active_and_game_masters_only_occupy() {
    let sandbox = Sandbox::with_events(
        "2026-03-01T00:00:00Z,s,enter,market,vendor
         2026-03-01T00:00:00Z,s,enter,jail,gm
         2026-03-01T00:00:00Z,s,ignore,,gm
         2026-03-01T00:30:00Z,s,idle,market,vendor
         2026-03-01T08:00:00Z,s,stop",
    );
    let answer = sandbox.json("maps");
    let market =
        json!({"player_minutes": 480.0, "active_minutes": 30.0, "occupied_minutes": 480.0});
    assert_figures(map(&answer, "market"), market);
    let jail =
        json!({"visits": 0, "unique_players": 0, "peak_players": 0, "occupied_minutes": 480.0});
    assert_figures(map(&answer, "jail"), jail);
}

#[test]
fn days_are_cut_at_local_midnight_and_add_up_to_the_window() {
    let sandbox = Sandbox::new();
    sandbox.write_events(
        "log.csv",
        "2025-11-01T23:00:00-04:00,s,start
         2025-11-01T23:00:00-04:00,s,enter,town,ann
         2025-11-03T00:30:00-05:00,s,leave,town,ann",
    );
    let made = sandbox.ok("--timezone America/New_York import events log.csv").stderr;
    assert!(made.contains("America/New_York"), "{made}");
    let days = sandbox.json("export");
    let figures = |key| {
        days["rows"].as_array().unwrap().iter().map(|row| row[key].clone()).collect::<Vec<_>>()
    };
    assert_eq!(figures("day"), ["2025-11-01", "2025-11-02", "2025-11-03"]);
    assert_eq!(figures("player_minutes"), [60.0, 1500.0, 30.0]);
    assert_eq!(figures("visits"), [1, 0, 0]);
    assert_eq!(figures("unique_players"), [1, 1, 1]);

    let window = json!({"player_minutes": 1590.0, "visits": 1, "unique_players": 1});
    assert_figures(map(&sandbox.json("maps"), "town"), window.clone());
    assert_figures(map(&sandbox.json("busy"), "town"), window.clone());
    assert_figures(&sandbox.json("map TOWN"), window);
    assert!(sandbox.fails(1, "maps --timezone UTC").contains("America/New_York"));
}

#[test]
fn a_log_that_ends_at_midnight_has_a_new_day_only_if_something_begins_on_it() {
    let evening = "2026-03-01T23:00:00Z,s,enter,town,ann\n2026-03-02T00:00:00Z,s,";
    let ended = Sandbox::with_events(&format!("{evening}leave,town,ann")).json("maps");
    assert_eq!(ended["window"]["to"], "2026-03-01");
    let begun = Sandbox::with_events(&format!("{evening}enter,town,bob")).json("maps");
    assert_eq!(begun["window"]["to"], "2026-03-02");
    assert_figures(map(&begun, "town"), json!({"visits": 2, "player_minutes": 60.0}));
}

#[test]
fn a_visit_in_the_midnight_at_which_a_server_stops_counts_on_the_new_day() {
    let sandbox = Sandbox::new();
    let host = Host::start(&sandbox, "s", "2026-03-01T23:00:00Z");
    let town = host.probe.register("town");
    town.enter(1_u64);
    host.pass_minutes(60);
    town.enter(2_u64);
    host.probe.shutdown();
    sandbox.ok("collect spool");
    let answer = sandbox.json("maps");
    assert_figures(map(&answer, "town"), json!({"visits": 2, "player_minutes": 60.0}));
    assert_eq!(answer["window"]["to"], "2026-03-02");
}

#[test]
fn a_half_hour_zone_cuts_its_day_on_the_half_hour() {
    let sandbox = Sandbox::new();
    sandbox.write_events(
        "log.csv",
        "2026-03-01T18:00:00Z,s,enter,town,ann\n2026-03-01T19:15:00Z,s,stop",
    );
    sandbox.ok("import events log.csv --timezone Asia/Kolkata");
    assert_eq!(map(&sandbox.json("maps --days 1"), "town")["player_minutes"], 45.0);
}

#[test]
fn downtime_is_unobserved_and_a_run_observes_a_map_from_its_start() {
    let sandbox = Sandbox::with_events(
        "2026-03-01T10:00:00Z,s,start
         2026-03-01T10:00:00Z,s,enter,town,ann
         2026-03-01T11:00:00Z,s,tick,town,,5
         2026-03-01T22:00:00Z,s,start
         2026-03-02T01:00:00Z,s,mobs,cave,,3
         2026-03-02T02:00:00Z,s,stop",
    );
    let answer = sandbox.json("maps");
    assert_eq!(answer["window"]["observed_minutes"], 300.0);
    assert_figures(map(&answer, "town"), json!({"observed_minutes": 60.0, "player_minutes": 60.0}));
    assert_figures(
        map(&answer, "cave"),
        json!({"observed_minutes": 240.0, "visits": 0, "tick_count": null}),
    );
    assert_eq!(map(&sandbox.json("maps --to 2026-03-01"), "cave")["observed_minutes"], 120.0);
}

#[test]
fn a_map_that_moves_between_servers_and_its_alias_are_one_map() {
    let sandbox = Sandbox::with_events(
        "2026-03-01T11:00:00Z,a,enter,Izlude,ann
         2026-03-01T12:00:00Z,a,stop
         2026-03-01T12:00:00Z,b,enter,izlude_a,ann
         2026-03-01T12:00:00Z,b,enter,izlude.gat,bob
         2026-03-01T12:30:00Z,b,stop",
    );
    sandbox.write("maplens.toml", "[aliases]\nizlude_a = 'izlude'");
    let answer = sandbox.json("maps");
    assert_eq!(answer["maps"].as_array().unwrap().len(), 1);
    let all = json!({"visits": 3, "unique_players": 2, "player_minutes": 120.0, "occupied_minutes": 90.0});
    assert_figures(map(&answer, "Izlude"), all);
    assert_eq!(map(&sandbox.json("maps --server a"), "Izlude")["player_minutes"], 60.0);
}

#[test]
fn polls_stand_until_the_next_or_for_one_interval() {
    let sandbox = Sandbox::new();
    sandbox.write("catalog.csv", "map\ncave\ntown\n");
    sandbox.write(
        "polls.csv",
        "time,player,map
2026-03-01T10:00:00Z,ann,field
2026-03-01T10:07:30Z,ann,town
2026-03-01T10:25:00Z,ann,town
2026-03-01T10:50:01Z,ann,town
",
    );
    sandbox.ok("import presence polls.csv --interval 10m");
    sandbox.ok("import catalog catalog.csv");
    let answer = sandbox.json("maps");
    assert_figures(
        map(&answer, "town"),
        json!({"visits": 2, "player_minutes": 45.0, "tick_p99_ms": null}),
    );
    for unvisited in ["field", "cave"] {
        assert_figures(map(&answer, unvisited), json!({"visits": 0, "observed_minutes": 45.0}));
    }
}

#[test]
fn a_count_of_none_is_zero_where_the_server_counts_such_things_whichever_maps_are_asked_for() {
    let sandbox =
        Sandbox::with_events("2026-03-01T10:00:00Z,s,host,town\n2026-03-01T11:00:00Z,s,kill,cave");
    let expected = json!({"mob_kills": 0, "npc_interactions": null});
    assert_figures(map(&sandbox.json("maps"), "town"), expected.clone());
    assert_figures(&sandbox.json("map town"), expected);
}

#[test]
fn worlds_never_mix() {
    let sandbox = Sandbox::with_events("2026-03-01T10:00:00Z,s,enter,town,ann");
    sandbox.write_events(
        "test.csv",
        "2026-03-01T10:00:00Z,s,enter,town,bob\n2026-03-01T10:00:00Z,s,enter,town,cy",
    );
    sandbox.ok("import events test.csv --world test");
    assert_eq!(map(&sandbox.json("maps"), "town")["visits"], 1);
    assert_eq!(map(&sandbox.json("--world test maps"), "town")["visits"], 2);
    assert!(sandbox.fails(1, "maps --world tset").contains("default, test"));
}
