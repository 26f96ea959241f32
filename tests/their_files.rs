//! Operators' files, as they are, through `import`.

mod readings;
mod recipes;

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, assert_says, map, names};

const EVENTS: &str = include_str!("../sample-data/files/events.csv");
const EVENTS_AS_JSON: &str = include_str!("../sample-data/files/events.jsonl");
const POLLS: &str = include_str!("../sample-data/files/polls.csv");
const CATALOG: &str = include_str!("../sample-data/files/catalog.csv");

/// A new store with one file in it, imported by `import WORDS`.
fn imported(words: &str, content: impl AsRef<[u8]>) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("their.file", content);
    sandbox.ok(&format!("import {words} their.file"));
    sandbox
}

/// Each map's player-minutes.
fn minutes(sandbox: &Sandbox) -> Value {
    let answer = sandbox.json("maps");
    let names = names(&answer["maps"]).into_iter();
    names.map(|name| (name, map(&answer, name)["player_minutes"].clone())).collect()
}

fn figures(answer: &Value, keys: &str) -> Value {
    keys.split(' ').map(|key| answer[key].clone()).collect()
}

/// As a German Excel saves it, under a title, after someone sorted it with the newest row first.
fn as_spreadsheet(clean: &str) -> Vec<u8> {
    let text = clean.replace(',', ";").replace(".5;", ",5;").replace(".25;", ",25;");
    let text = text.replace("2025-03-14T", "14.03.2025 ").replace("Z;", ";");
    let mut lines: Vec<_> = text.lines().collect();
    let header = lines.remove(0).to_uppercase();
    lines.sort_by_key(|line| std::cmp::Reverse(line.split(';').next()));
    let text =
        format!("\u{feff}Auswertung März\r\n\r\n{header}\r\n{}\r\n;;\r\n", lines.join("\r\n"));
    text.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[test]
fn the_sample_log_gives_the_figures_worked_out_from_its_rows_in_every_form() {
    let answer = imported("events", EVENTS).json("maps");
    let town = map(&answer, "harbor_town");
    assert_eq!(
        figures(town, "visits player_minutes active_minutes peak_players tick_total_ms"),
        json!([2, 50.0 + 10.0, 20.0 + 10.0, 2, 3000.0 * 1250.5 / 1000.0])
    );
    assert_eq!(
        figures(map(&answer, "ember_cave"), "mob_kills memory_bytes"),
        json!([14, 50 << 20])
    );
    assert_eq!(figures(map(&answer, "salt_marsh"), "visits observed_minutes"), json!([0, 60.0]));

    assert_eq!(imported("events", EVENTS_AS_JSON).json("maps"), answer);
    assert_eq!(imported("events", as_spreadsheet(EVENTS)).json("maps"), answer);
}

#[test]
fn the_sample_polls_with_their_catalog_show_the_map_that_nobody_visits() {
    let sandbox = imported("presence --interval 10m", as_spreadsheet(POLLS));
    sandbox.write("catalog.csv", as_spreadsheet(CATALOG));
    sandbox.ok("import catalog catalog.csv");

    assert_eq!(names(&sandbox.json("never-visited")["maps"]), ["old_lighthouse"]);
    let town = sandbox.json("map harbor_town");
    assert_eq!(
        figures(&town, "visits unique_players player_minutes width npc_count"),
        json!([3, 2, 50.0, 312, 48])
    );
}

#[test]
fn a_file_saved_another_way_is_known_as_the_same_rows() {
    let sandbox = imported("events", EVENTS);
    sandbox.write("again.csv", as_spreadsheet(EVENTS));
    assert_says(&sandbox.ok("import events again.csv").stderr, &["27 rows already known"]);
}

#[test]
fn times_without_a_zone_are_in_the_stores_zone() {
    let sandbox = imported("catalog --timezone Asia/Kolkata", CATALOG);
    sandbox.write("polls.csv", POLLS.replace('Z', ""));
    assert_says(&sandbox.ok("import presence polls.csv --interval 10m").stderr, &["Asia/Kolkata"]);
    let first = sandbox.json("map harbor_town")["first_visited_at"].as_str().unwrap().to_owned();
    assert_eq!(crate::sandbox::time(&first), crate::sandbox::time("2025-03-14T12:30:00Z"));
}

#[test]
fn ambiguous_dates_are_refused_until_a_format_says_which() {
    let sandbox = Sandbox::new();
    sandbox.write("polls.csv", POLLS.replace("2025-03-14", "03/04/2025"));
    let import = "import presence polls.csv --interval 10m";
    assert_says(
        &sandbox.fails(1, import),
        &["polls.csv, line 2", "day first or month first", "--time-format"],
    );

    sandbox.ok(&format!("{import} --time-format %d/%m/%YT%H:%M:%S%#z"));
    assert_eq!(sandbox.json("maps")["window"]["to"], "2025-04-03");
}

#[test]
fn a_bad_row_in_any_file_leaves_the_store_as_it_was_unless_it_is_skipped() {
    let sandbox = imported("events", EVENTS);
    let before = sandbox.json("export");
    sandbox.write_events("good.csv", "2025-03-15T09:00:00Z,simulated,enter,new_map,7");
    sandbox.write_events(
        "bad.csv",
        "2025-03-15T09:10:00Z,simulated,leave,new_map,7
         2025-03-15T09:20:00Z,simulated,entre,ghost_map,7",
    );
    let import = "import events good.csv bad.csv";
    assert_says(&sandbox.fails(1, import), &["bad.csv, line 3", "did you mean enter?"]);
    assert_eq!(sandbox.json("export"), before);

    let skipped = sandbox.ok(&format!("{import} --skip-bad-rows")).stderr;
    assert_says(&skipped, &["bad.csv, line 3", "1 bad row"]);
    let answer = sandbox.json("maps");
    assert_eq!(map(&answer, "new_map")["player_minutes"], 10.0);
    assert!(!names(&answer["maps"]).contains(&"ghost_map"));
}

#[test]
fn a_missing_file_makes_no_store() {
    let sandbox = Sandbox::new();
    assert_says(&sandbox.fails(1, "import events lost.csv"), &["lost.csv"]);
    sandbox.fails(1, "maps");
}

#[test]
fn a_server_tree_gives_the_bosses_of_its_mode() {
    let sandbox = Sandbox::new();
    for folder in ["tree/conf", "tree/npc/re", "tree/npc/pre-re"] {
        std::fs::create_dir_all(sandbox.path(folder)).unwrap();
    }
    sandbox.write("tree/conf/maps_athena.conf", "map: 1@tower\n");
    sandbox.write("tree/npc/re/mobs.txt", "1@tower,0,0\tmonster\tRat\t1001,40,5000\n");
    sandbox.write("tree/npc/pre-re/mobs.txt", "1@tower,0,0\tmonster\tKing\t1900,1,7200000\n");
    let tower = || figures(&sandbox.json("map 1@tower"), "mob_count has_boss");

    assert_says(&sandbox.ok("import catalog tree").stderr, &["boss_maps"]);
    assert_eq!(tower(), json!([40, false]));
    sandbox.ok("import catalog tree --pre-renewal");
    assert_eq!(tower(), json!([1, true]));
}

#[test]
fn a_flag_sets_the_respawn_delay_that_makes_a_boss() {
    let sandbox = Sandbox::new();
    for folder in ["tree/conf", "tree/npc"] {
        std::fs::create_dir_all(sandbox.path(folder)).unwrap();
    }
    sandbox.write("tree/conf/maps_athena.conf", "map: cave\n");
    sandbox.write("tree/npc/mobs.txt", "cave,0,0\tmonster\tGhost\t1901,1,1800000\n");
    for (flag, has_boss) in [("", false), ("--boss-respawn 30m", true)] {
        sandbox.ok(&format!("import catalog tree {flag}"));
        assert_eq!(sandbox.json("map cave")["has_boss"], has_boss, "{flag}");
    }
}
