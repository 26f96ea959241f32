//! Stays, counts, polls and logs as operators have them, with figures worked out by hand.

use std::io::Write;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::sandbox::{Ran, Sandbox, assert_figures, assert_says, map, names};

const STAYS: &str = "map,user_id,timestamp,exit_timestamp
harbor,101,1741975200,1741978800
harbor,102,1741976100,1741977900
marsh,101,1741978800,1741986000
";

const THREE_POLLS: &str = "2025-03-14 18:00:00,101,harbor
2025-03-14 18:00:00,102,harbor
2025-03-14 18:00:00,103,marsh
2025-03-14 18:10:00,101,harbor
2025-03-14 18:10:00,102,marsh
2025-03-14 18:10:00,103,marsh
2025-03-14 18:20:00,101,cave
2025-03-14 18:20:00,102,marsh
";

/// Imports a file, and gives what the command said.
fn import(sandbox: &Sandbox, words: &str, content: impl AsRef<[u8]>) -> String {
    sandbox.write("their.file", content);
    sandbox.ok(&format!("import {words} their.file")).stderr
}

fn piped(sandbox: &Sandbox, words: &str, content: &str) -> Ran {
    let mut command = sandbox.command(words);
    let mut child = command.stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(content.as_bytes()).unwrap();
    child.wait_with_output().unwrap().into()
}

fn usage(sandbox: &Sandbox, name: &str) -> Value {
    let answer = sandbox.json("maps");
    ["visits", "player_minutes", "peak_players"].map(|key| map(&answer, name)[key].clone()).into()
}

#[test]
fn stays_give_exact_figures_and_a_repeat_adds_nothing() {
    let sandbox = Sandbox::new();
    import(&sandbox, "stays", STAYS);
    assert_says(&import(&sandbox, "stays", STAYS), &["3 rows already known"]);
    assert_eq!(usage(&sandbox, "harbor"), json!([2, 90.0, 2]));
    assert_eq!(usage(&sandbox, "marsh"), json!([1, 120.0, 1]));
}

#[test]
fn a_stay_that_was_exported_while_open_gives_way_to_its_finished_form() {
    let open = STAYS.replace(",1741977900", ",");
    let sandbox = Sandbox::new();
    assert_says(&import(&sandbox, "stays", &open), &["line 3 has no exit time"]);
    assert_eq!(usage(&sandbox, "harbor"), json!([2, 60.0 + 120.0, 2]));
    import(&sandbox, "stays", STAYS);
    assert_eq!(usage(&sandbox, "harbor"), json!([2, 90.0, 2]));
}

#[test]
fn a_player_is_on_one_map_at_a_time_and_a_week_without_anybody_is_unobserved() {
    let sandbox = Sandbox::new();
    let stays = "entry,exit,player,map
        2025-03-01 10:00,2025-03-01 11:00,ann,harbor
        2025-03-01 10:30,2025-03-01 12:00,ann,marsh
        2025-03-20 10:00,2025-03-20 10:10,ann,marsh";
    assert_says(&import(&sandbox, "stays", stays), &["before their last one has ended: once"]);
    assert_figures(
        map(&sandbox.json("maps"), "harbor"),
        json!({"player_minutes": 30.0, "observed_minutes": 130.0}),
    );
}

#[test]
fn counts_give_minutes_and_peaks_and_show_the_map_that_nobody_is_on() {
    let counts = "timestamp,map,players,vendors
        2025-03-14 18:00,harbor,20,10
        2025-03-14 18:00,marsh,5,0
        2025-03-14 18:00,attic,0,0
        2025-03-14 18:10,harbor,25,10
        2025-03-14 18:10,marsh,5,0
        2025-03-14 18:20,harbor,25,10";
    let sandbox = Sandbox::new();
    import(&sandbox, "counts --interval 10m --idle-column vendors", counts);
    let answer = sandbox.json("maps");
    assert_figures(
        map(&answer, "harbor"),
        json!({"player_minutes": 700.0, "active_minutes": 400.0, "peak_players": 25}),
    );
    assert_figures(
        map(&answer, "marsh"),
        json!({"player_minutes": 100.0, "occupied_minutes": 20.0}),
    );
    assert_eq!(names(&sandbox.json("never-visited")["maps"]), ["attic"]);
}

#[test]
fn standard_input_reads_as_a_file_does_even_where_that_takes_two_passes() {
    let sandbox = Sandbox::new();
    let words = "import presence - --interval 10m --columns time,player,map";
    let empty = piped(&sandbox, words, "");
    assert_eq!(empty.code, Some(0));
    assert_says(&empty.stderr, &["warning: standard input", "no rows"]);

    let later =
        format!("01/03/2025 12:00,1,attic\n{}", THREE_POLLS.replace("2025-03-14", "14/03/2025"));
    assert_eq!(piped(&sandbox, words, &later).code, Some(0));
    assert_eq!(usage(&sandbox, "harbor"), json!([2, 30.0, 2]));
    assert_eq!(usage(&sandbox, "marsh"), json!([2, 40.0, 2]));
    assert_eq!(usage(&sandbox, "attic"), json!([1, 10.0, 1]));
}

#[test]
fn ticks_of_two_loops_stay_two_and_a_log_that_gains_those_columns_is_not_doubled() {
    let rows = "1741975200,tick,town,44000,east,ai
        1741975200,tick,town,44000,west,ai
        1741975200,work,town,2000,east,scripts
        1741975260,stop,,,,";
    let sandbox = Sandbox::new();
    import(&sandbox, "events --columns time,event,map,value,a,b", rows);
    let said = import(&sandbox, "events --columns time,event,map,value,loop,phase", rows);
    assert_says(&said, &["Imported 3 rows"]);
    let mut store = maplens_store::Store::open(&sandbox.store.parsed(), None).unwrap().unwrap();
    let mut days = Vec::new();
    let read = |world: &mut maplens_store::World| {
        let window = world.stored_days()?.unwrap();
        world.scan(window, maplens_summary::Parts::ALL, |day| {
            days.extend(day.maps);
            Ok::<_, maplens_store::StoreError>(())
        })
    };
    store.read("default", read).unwrap();
    let town = &days[0].1;
    assert_eq!(town.totals.cost_ns(), 90_000_000);
    assert_eq!(town.phases, [("ai".into(), 88_000_000), ("scripts".into(), 2_000_000)].into());
    assert_eq!(town.loops["east"].entries()[0].1.cost_ns(), 46_000_000);
}

#[test]
fn a_poll_that_found_nobody_is_observed_time() {
    let sandbox = Sandbox::new();
    let nobody = "2025-03-14 18:30:00,NULL,NULL\n2025-03-14 18:40:00,NULL,NULL\n";
    import(
        &sandbox,
        "presence --interval 10m --columns time,player,map",
        [THREE_POLLS, nobody].concat(),
    );
    assert_figures(
        map(&sandbox.json("maps"), "cave"),
        json!({"player_minutes": 10.0, "observed_minutes": 50.0}),
    );
}

#[test]
fn instance_zero_is_no_instance_in_polls_and_in_logs() {
    let rows = "1740960000,1,202,0,enter\n1740960000,2,58,0,enter\n1740960600,3,77,105,enter\n";
    for (words, last) in [("presence --interval 10m", "note"), ("events", "event")] {
        let sandbox = Sandbox::new();
        import(
            &sandbox,
            words,
            format!("created_at,character_id,zone_id,instance_id,{last}\n{rows}"),
        );
        let templates =
            sandbox.store.sql(&["SELECT map_key FROM maplens.maps WHERE is_template = '1'"]);
        assert_eq!(templates, [["77"]], "{words}");
    }
}

#[test]
fn bots_and_vendors_can_be_marked_in_every_kind_of_history_and_after_the_fact() {
    let who = ["bot_guard,vault,0", "Mira,market,1", "Oren,harbor,0"];
    let rows = |start: &str| who.map(|who| format!("{start},{who}\n")).concat();
    let files = [
        ("presence --interval 30m", format!("time,name,map,autotrade\n{}", rows("1741975200"))),
        ("stays", format!("entry,exit,name,map,autotrade\n{}", rows("1741975200,1741977000"))),
        (
            "events",
            format!(
                "time,event,player,map,autotrade\n{}{}",
                rows("1741975200,enter"),
                rows("1741977000,leave")
            ),
        ),
    ];
    for (words, file) in files {
        let sandbox = Sandbox::new();
        import(&sandbox, words, &file);
        let flagged =
            format!("{words} --ignore-player bot_* --ignore-player gm_* --idle-column autotrade");
        assert_says(&import(&sandbox, &flagged, &file), &["\"gm_*\" matches no player"]);
        assert_says(&import(&sandbox, words, &file), &["Imported 0 rows"]);
        let answer = sandbox.json("maps");
        assert_figures(
            map(&answer, "vault"),
            json!({"visits": 0, "player_minutes": 0.0, "occupied_minutes": 30.0}),
        );
        assert_figures(
            map(&answer, "market"),
            json!({"player_minutes": 30.0, "active_minutes": 0.0}),
        );
        assert_figures(map(&answer, "harbor"), json!({"visits": 1, "active_minutes": 30.0}));
    }
}

#[test]
fn a_file_in_utc_can_cross_the_hour_that_the_stores_zone_skips() {
    let rows =
        (0..18).map(|poll| format!("2025-03-30 0{}:{}0:00,1,harbor\n", 1 + poll / 6, poll % 6));
    let sandbox = Sandbox::new();
    sandbox.write("polls.csv", rows.fold("time,char_id,map\n".to_owned(), |file, row| file + &row));
    let words = "import presence polls.csv --interval 10m --timezone Europe/Berlin";
    assert_says(&sandbox.fails(1, words), &["line 8", "--input-timezone"]);
    sandbox.ok(&format!("{words} --input-timezone UTC"));
    let harbor = sandbox.json("map harbor");
    assert_eq!(harbor["player_minutes"], 180.0);
    let first = harbor["first_visited_at"].as_str().unwrap();
    assert_eq!(crate::sandbox::time(first), crate::sandbox::time("2025-03-30T01:00:00Z"));
}
