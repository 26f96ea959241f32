//! Each section of the page against its command.

use chrono::{DateTime, TimeDelta, Utc};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::sandbox::{Sandbox, assert_says};

const COMMANDS: [&str; 5] = ["players", "expensive", "recommend", "split", "audit"];

fn section(page: &str, command: &str) -> String {
    let (_, rest) = page.split_once(&format!(r#"data-command="{command}">"#)).unwrap();
    let (html, _) = rest.split_once("<!-- answer -->").unwrap();
    let pieces = html.split('<').map(|piece| piece.split_once('>').map_or(piece, |(_, text)| text));
    let text = Vec::from_iter(pieces.filter(|text| !text.contains("more; the command"))).join(" ");
    words(&text.replace("&#x27;", "'").replace("&#x2f;", "/").replace("&quot;", "\""))
}

fn printed(sandbox: &Sandbox, command: &str, options: &str) -> String {
    let markdown =
        sandbox.ok(&format!("{command} {options} --explain --format markdown --top 25")).stdout;
    // The page has the window in its head, and no use for hints about flags.
    let is_content =
        |line: &&str| !["| ---", "--factor", "--top 0"].iter().any(|mark| line.contains(mark));
    let text = Vec::from_iter(markdown.lines().skip(1).filter(is_content)).join(" ");
    words(&text.replace("## ", "").replace('|', " ").replace('\\', ""))
}

fn words(text: &str) -> String {
    Vec::from_iter(text.split_whitespace()).join(" ")
}

/// Gives the page.
#[track_caller]
fn assert_page_is_its_commands(sandbox: &Sandbox, options: &str) -> String {
    let page = sandbox.ok(&format!("report {options} --out -")).stdout;
    for command in COMMANDS {
        assert_eq!(
            section(&page, command),
            printed(sandbox, command, options),
            "{command} {options}"
        );
    }
    page
}

fn row(minute: i64, rest: &str) -> String {
    let start: DateTime<Utc> = "2026-03-01T00:00:00Z".parse().unwrap();
    format!("{},{rest}\n", (start + TimeDelta::minutes(minute)).to_rfc3339())
}

fn random_log(random: &mut impl Rng, days: i64) -> String {
    let mut log = row(0, "east,start") + &row(0, "west,start");
    for player in 0..days * 12 {
        let at = random.random_range(0..days * 1440 - 100);
        let map = ["town", "town_old", "field", "cave", "lair", "tower"].choose(random).unwrap();
        let is_away = random.random_bool(0.05);
        let server = if (map.len() == 4) != is_away { "east" } else { "west" };
        let instance = if *map == "tower" { player.to_string() } else { String::new() };
        let mut add = |minute, event: &str, player: String, value: String, weight: &str| {
            log += &row(
                minute,
                &format!("{server},{event},{map},{player},{value},{instance},{weight}"),
            );
        };
        let none = String::new;
        let left = at + random.random_range(1..90);
        add(at, "enter", format!("p{player}"), none(), "");
        add(left, "leave", format!("p{player}"), none(), "");
        for minute in [at, left + 16] {
            add(minute, "tick", none(), random.random_range(100..60_000).to_string(), "9000");
        }
        match random.random_range(0..20) {
            0 => add(at, "load", none(), "400".into(), ""),
            1 => add(at + 1, "unload", none(), none(), ""),
            _ => {}
        }
    }
    log + &row(days * 1440 - 1, "east,stop") + &row(days * 1440 - 1, "west,stop")
}

#[test]
fn in_random_worlds_each_section_of_the_page_is_its_command() {
    for (seed, days) in [(1, 3), (2, 9), (3, 45), (4, 70)] {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let sandbox = Sandbox::with_events(&random_log(&mut random, days));
        sandbox.write("maplens.toml", "boss_maps = ['lair']\n[aliases]\ntown_old = 'town'");
        assert_page_is_its_commands(&sandbox, &format!("--days {days}"));
        let server = ["east", "west"][seed as usize % 2];
        let days = random.random_range(2..=days);
        assert_page_is_its_commands(&sandbox, &format!("--days {days} --server {server}"));
    }
}

#[test]
fn aliases_hide_no_finding_from_the_page() {
    let sandbox = Sandbox::with_events(
        "2026-03-01T10:00:00Z,a,load,town,,5
         2026-03-01T10:01:00Z,a,enter,town,ann
         2026-03-01T10:05:00Z,a,unload,town
         2026-03-01T10:02:00Z,a,enter,town_old,bob
         2026-03-01T11:00:00Z,a,stop
         2026-03-01T10:00:00Z,b,load,town,,5
         2026-03-01T11:00:00Z,b,stop",
    );
    sandbox.write("maplens.toml", "[aliases]\ntown_old = 'town'");
    assert_says(&section(&assert_page_is_its_commands(&sandbox, ""), "audit"), &["2 findings"]);
}

#[test]
fn over_a_long_window_the_page_too_prices_ticks_by_the_latest_days() {
    // An empty map costs 6 s a minute until day 31, and then 60 ms.
    let ticks = (0..45 * 96).map(|quarter| {
        let micros = if quarter < 31 * 96 { 10_000 } else { 100 };
        row(quarter * 15, &format!("a,tick,town,,{micros},,9000"))
    });
    let visit = row(5, "a,enter,town,ann") + &row(6, "a,leave,town,ann");
    let sandbox =
        Sandbox::with_events(&(ticks.collect::<String>() + &visit + &row(45 * 1440 - 1, "a,stop")));
    sandbox.write("maplens.toml", "boss_maps = []");
    let always_loaded = &sandbox.json("recommend --days 45")["validation"]["always_loaded"];
    let idle_ms = always_loaded["idle_tick_ms_per_day"].as_f64().unwrap();
    assert!((idle_ms - 1440.0 * 60.0).abs() < 10.0, "{idle_ms}");
    assert_says(&assert_page_is_its_commands(&sandbox, "--days 45"), &["1.44 min"]);
}

#[test]
fn a_page_about_one_server_advises_on_its_maps_only() {
    let sandbox = Sandbox::with_events(
        &[
            row(0, "east,host,harbor"),
            row(0, "west,host,marsh"),
            row(9999, "east,stop"),
            row(9999, "west,stop"),
        ]
        .concat(),
    );
    let advice = section(&assert_page_is_its_commands(&sandbox, "--server west"), "recommend");
    assert!(advice.contains("marsh") && !advice.contains("harbor"), "{advice}");
}
