//! Which maps each question picks.

use serde_json::json;

use crate::sandbox::{Sandbox, assert_figures, assert_says, map, names};

#[test]
fn an_hour_after_installing_it_is_too_early_and_the_answer_says_until_when() {
    let sandbox =
        Sandbox::with_events("2026-03-01T10:00:00Z,s,host,cave\n2026-03-01T11:00:00Z,s,stop");
    let answer = sandbox.json("never-visited");
    assert_figures(&answer, json!({"too_early": true, "too_early_until": "2026-03-07T10:00:00Z"}));
    assert_says(&sandbox.ok("never-visited").stdout, &["too early", "2026-03-07", "cave"]);
    sandbox.write("maplens.toml", "min_evidence = '1h'");
    assert_eq!(sandbox.json("never-visited")["too_early"], false);
}

#[test]
fn never_visited_quiet_and_busy_share_out_the_maps() {
    let sandbox = Sandbox::with_events(
        "2026-02-01T09:00:00Z,s,start
         2026-02-01T09:00:00Z,s,enter,forgotten,ann
         2026-02-01T09:30:00Z,s,enter,town,ann
         2026-03-03T10:00:00Z,s,enter,shrine,bob
         2026-03-03T10:20:00Z,s,enter,field,bob
         2026-03-05T10:20:00Z,s,leave,field,bob
         2026-03-08T00:00:00Z,s,stop",
    );
    let unvisited = sandbox.json("never-visited --days 7");
    assert_eq!(
        (names(&unvisited["maps"]), &unvisited["too_early"]),
        (vec!["forgotten"], &json!(false))
    );
    let expected = json!({"observed_minutes": 10080.0, "last_visited_at": "2026-02-01T09:00:00Z"});
    assert_figures(map(&unvisited, "forgotten"), expected);
    assert_eq!(names(&sandbox.json("quiet --days 7")["maps"]), ["shrine"]);
    assert_eq!(names(&sandbox.json("busy --days 7")["maps"]), ["town"]);
    assert_eq!(names(&sandbox.json("busy --days 7 --occupied 0.25")["maps"]), ["town", "field"]);
}

/// Two hours, the second with players. A tick a quarter hour stands for 9,000 and costs so many
/// microseconds when empty and per player.
fn costed(name: &str, empty_us: u32, player_us: u32, players: u32) -> String {
    let mut rows = String::new();
    for quarter in 0..8 {
        let at = format!("2026-03-01T1{}:{:02}:00Z,s", quarter / 4, quarter % 4 * 15);
        if quarter == 4 {
            (0..players).for_each(|id| rows += &format!("{at},enter,{name},{name}{id}\n"));
        }
        let micros = empty_us + if quarter < 4 { 0 } else { players * player_us };
        rows += &format!("{at},tick,{name},,{micros},,9000\n");
    }
    rows
}

#[test]
fn expensive_is_cost_out_of_proportion_to_players_per_loaded_minute() {
    let maps = [
        costed("town", 20, 10, 100),
        costed("field", 25, 12, 5),
        costed("inn", 15, 9, 2),
        costed("road", 20, 10, 1),
        costed("swarm", 500, 10, 0),
        costed("scripted", 20, 300, 3),
    ];
    // Loaded for a quarter of an hour, in which it is the costliest of all.
    let lazy = "2026-03-01T11:00:00Z,s,load,lazy,,100
                2026-03-01T11:00:00Z,s,tick,lazy,,900,,9000
                2026-03-01T11:15:00Z,s,unload,lazy";
    let sandbox =
        Sandbox::with_events(&format!("{}{lazy}\n2026-03-01T12:00:00Z,s,stop", maps.concat()));
    let answer = sandbox.json("expensive");
    assert_eq!(names(&answer["maps"]), ["lazy", "swarm", "scripted"]);
    assert_figures(
        map(&answer, "lazy"),
        json!({"loaded_minutes": 15.0, "cost_ms_per_minute": 540.0}),
    );
    let scripted = json!({"empty_cost_ms_per_minute": 12.0, "cost_ms_per_player_minute": 180.0});
    assert_figures(map(&answer, "scripted"), scripted);
    assert_figures(map(&answer, "scripted"), map(&sandbox.json("maps"), "scripted").clone());
    assert_eq!(names(&sandbox.json("expensive --map s*")["maps"]), ["swarm", "scripted"]);
    assert_eq!(names(&sandbox.json("expensive --factor 0")["maps"]).len(), 7);
}

#[test]
fn a_map_that_was_never_empty_shows_a_cost_when_empty_only_after_an_hour() {
    let costs_after = |quarters: u32| {
        let at = |n: u32| format!("2026-03-01T{}:{:02}:00Z,s", 10 + n / 4, n % 4 * 15);
        // Each quarter hour brings a player, who adds 100 µs to each tick of 200 µs.
        let rows = (0..quarters).map(|n| {
            format!("{0},enter,inn,p{n}\n{0},tick,inn,,{1},,9000\n", at(n), 100 * (n + 3))
        });
        let sandbox =
            Sandbox::with_events(&format!("{}{},stop", String::from_iter(rows), at(quarters)));
        [sandbox.json("map inn"), map(&sandbox.json("expensive --factor 0"), "inn").clone()]
    };
    for (quarters, empty, each) in [(2, None, None), (4, Some(120.0), Some(60.0))] {
        let costs = json!({"empty_cost_ms_per_minute": empty, "cost_ms_per_player_minute": each});
        costs_after(quarters).iter().for_each(|answer| assert_figures(answer, costs.clone()));
    }
}

fn with_path_names() -> Sandbox {
    Sandbox::with_events(
        "2026-03-01T10:00:00Z,s,enter,WizardCity/WC_Hub,ann
         2026-03-01T10:10:00Z,s,enter,WizardCity/Streets/Unicorn,ann
         2026-03-01T10:30:00Z,s,enter,Krokotopia/KT_Hub,ann
         2026-03-01T10:35:00Z,s,stop",
    )
}

#[test]
fn paths_roll_up() {
    let sandbox = with_path_names();
    let rolled = sandbox.json("maps --roll-up 1");
    assert_eq!(names(&rolled["maps"]), ["WizardCity", "Krokotopia"]);
    assert_figures(
        map(&rolled, "WizardCity"),
        json!({"player_minutes": 30.0, "unique_players": 1}),
    );
}

#[test]
fn a_pattern_filters_maps() {
    let sandbox = with_path_names();
    assert_eq!(
        names(&sandbox.json("maps --map *_hub")["maps"]),
        ["WizardCity/WC_Hub", "Krokotopia/KT_Hub"]
    );
}

#[test]
fn a_mistyped_name_gets_a_suggestion() {
    let sandbox = with_path_names();
    for typo in ["map krokotopia/kt_hob", "maps --map krokotopia/kt_hob"] {
        assert_says(&sandbox.fails(1, typo), &["did you mean \"Krokotopia/KT_Hub\""]);
    }
}

#[test]
fn a_map_shows_where_its_players_came_from() {
    let sandbox = with_path_names();
    assert_eq!(
        sandbox.json("map krokotopia/kt_hub")["came_from"],
        json!([{"map": "WizardCity/Streets/Unicorn", "arrivals": 1}])
    );
}
