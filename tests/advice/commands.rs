use std::fmt::Write;

use chrono::{DateTime, Utc};
use maplens_policy::{Keep, PolicyFile, Timeouts};
use maplens_summary::MapName;
use serde_json::json;

use crate::sandbox::{Sandbox, assert_says, map, names, time};

pub const DAY: u64 = 1440;

/// A log of one run from Monday 1 June 2026. A stay is a map, a player and two minutes.
pub fn log(days: u64, stays: impl IntoIterator<Item = (&'static str, u64, u64, u64)>) -> String {
    let at = |minute| {
        let at = time("2026-06-01T00:00:00Z") + std::time::Duration::from_mins(minute);
        DateTime::<Utc>::from(at).to_rfc3339()
    };
    let mut rows = vec![(0, "start".to_owned())];
    for (map, player, from, to) in stays {
        rows.push((from, format!("enter,{map},{map}{player}")));
        rows.push((to, format!("leave,{map},{map}{player}")));
    }
    rows.push((days * DAY, "stop".to_owned()));
    rows.sort_by_key(|(minute, _)| *minute);
    rows.iter().fold(String::new(), |mut log, (minute, row)| {
        writeln!(log, "{},s1,{row}", at(*minute)).unwrap();
        log
    })
}

pub fn every(
    map: &'static str,
    (stay, gap): (u64, u64),
    days: u64,
) -> impl Iterator<Item = (&'static str, u64, u64, u64)> {
    (0..days * DAY).step_by((stay + gap) as usize).map(move |from| (map, 1, from, from + stay))
}

/// With settings that say that no map has a boss.
pub fn without_bosses(log: &str) -> Sandbox {
    let sandbox = Sandbox::with_events(log);
    sandbox.write("maplens.toml", "boss_maps = []");
    sandbox
}

fn week() -> Sandbox {
    let maps = [("commute", (100, 20)), ("remote", (10, 230)), ("garden", (10, 230))];
    without_bosses(&log(7, maps.into_iter().flat_map(|(name, rhythm)| every(name, rhythm, 7))))
}

#[test]
fn the_json_answer_is_a_policy_file_whose_backtest_is_what_it_predicted() {
    let sandbox = week();
    sandbox.ok("recommend --to 2026-06-07 --out policy.json");
    let advice = sandbox.json("recommend --to 2026-06-07 --previous policy.json");
    assert_eq!(advice["changes"], json!([]));
    assert_eq!(map(&advice, "commute")["cold_loads"], 0);
    let total = &sandbox.json("backtest --policy policy.json")["total"];
    // The other two have 42 gaps each, of which the last ends in no entry.
    assert_eq!([&total["cold_loads"], &advice["predicted"]["cold_loads"]], [82, 82]);
    assert_eq!(total["idle_resident_minutes"], advice["predicted"]["idle_resident_minutes"]);
    assert!(total["measured_cold_loads"].is_null());

    let last_day = &sandbox.json("backtest --unload-after 15m --from 2026-06-07")["total"];
    assert_eq!([&last_day["cold_loads"], &last_day["first_loads"]], [11 + 5 + 5, 3]);
    assert_eq!(last_day["idle_resident_minutes"], 24.0 * 15.0);

    let narrowed = sandbox.json("recommend --map commute");
    assert_eq!(names(&narrowed["maps"]), ["commute"]);
    assert_eq!(map(&narrowed, "commute"), map(&advice, "commute"));
    let longer = sandbox.json("recommend --baseline-unload-after 30m");
    assert_eq!(longer["baseline"]["unload_after_s"], 1800);

    let table = sandbox.ok("recommend --explain");
    assert_says(&table.stdout, &["Unloading is worthwhile", "Hindsight", "mob_remove_delay"]);
    assert!(table.stdout.lines().all(|line| line.chars().count() <= 100));
    assert_eq!(sandbox.ok("recommend --format csv").stdout.lines().count(), 4);
    assert_eq!(sandbox.ok("backtest --unload-after 1h --format csv").stdout.lines().count(), 4);
}

#[test]
fn a_cut_policy_has_its_own_version_and_the_figures_of_its_own_backtest() {
    let sandbox = week();
    let whole = sandbox.json("recommend");
    for cut in ["--top 1", "--map remote", "--only Lazy --map g*"] {
        let advice = sandbox.json(&format!("recommend {cut}"));
        assert_eq!(names(&advice["maps"]).len(), 1);
        assert_ne!(advice["version"], whole["version"]);
        assert_says(advice["verdict"].as_str().unwrap(), &["Unload 1 map", "All other maps keep"]);
        sandbox.write("cut.json", advice.to_string());
        let replayed = sandbox.json("backtest --policy cut.json");
        assert_eq!(replayed["policy_version"], advice["version"]);
        for key in ["cold_loads", "idle_resident_minutes"] {
            assert_eq!(replayed["total"][key], advice["predicted"][key], "{cut}");
        }
    }
}

#[test]
fn a_flag_says_which_maps_have_a_boss() {
    let sandbox = week();
    sandbox.write("maplens.toml", "");
    let policies = |flags: &str| {
        let advice = sandbox.json(&format!("recommend {flags}"));
        ["garden", "remote"].map(|name| map(&advice, name)["policy"].clone())
    };
    assert_eq!(policies(""), [json!(null), json!(null)]);
    assert_eq!(policies("--boss-maps"), ["Lazy", "Lazy"]);
    assert_eq!(policies("--boss-maps rem*"), ["Lazy", "AlwaysLoaded"]);
}

#[test]
fn the_file_carries_the_settings_for_maps_that_are_not_yet_known() {
    let sandbox = week();
    let settings = "boss_maps = ['lair*']\n[aliases]\n'garden_*' = 'garden'\n\
                    [pins]\n'{remote,fen}' = '2h'\nremote = 'AlwaysLoaded'";
    sandbox.write("maplens.toml", settings);
    let advice = sandbox.json("recommend");
    let file = PolicyFile::parse(advice.to_string().as_bytes()).unwrap();
    assert_eq!(advice["version"], file.version().to_string());
    let name = |text| MapName::new(text).unwrap();
    let keep = |map| file.rule_of(&name(map)).keep;
    assert_eq!(keep("garden_b"), keep("garden"));
    assert_eq!(keep("fen"), Keep::For(Timeouts::new(300_000, 7_200_000)));
    assert_eq!([keep("remote"), keep("other")], [Keep::AlwaysLoaded, Keep::AsHostDoes]);
    assert!(file.has_boss(&name("lair_2")));
}

#[test]
fn a_backtest_of_one_map_does_not_warn_of_the_others_in_its_policy() {
    let sandbox = week();
    sandbox.ok("recommend --out policy.json");
    assert_eq!(sandbox.json("backtest --policy policy.json --map remote")["warnings"], json!([]));
}

#[test]
fn only_lists_one_kind_of_policy_with_the_greatest_saving_first() {
    let stays = [("town", (50, 1)), ("road", (30, 90)), ("cave", (10, 230))];
    let sandbox = without_bosses(&log(
        7,
        stays.into_iter().flat_map(|(name, rhythm)| every(name, rhythm, 7)),
    ));
    let all = sandbox.json("recommend");
    let lazy = sandbox.json("recommend --only lazy");
    assert_eq!(names(&all["maps"]), ["cave", "road", "town"]);
    assert_eq!(names(&lazy["maps"]), ["cave", "road"]);
    assert_eq!((&all["world"], &all["default"]), (&json!("default"), &json!(null)));
    assert_says(&sandbox.fails(2, "recommend --only sleepy"), &["KeepWarm"]);
}

#[test]
fn a_cap_on_loaded_maps_is_exported_and_kept_or_called_impossible() {
    // One player tours three maps, and is back on each within the baseline's time-out.
    let tour = (0..7 * DAY / 4)
        .map(|stop| (["a", "b", "c"][stop as usize % 3], 1, stop * 4, stop * 4 + 3));
    let sandbox = without_bosses(&log(7, tour.chain([("town", 1, 0, 7 * DAY)])));
    assert_eq!(sandbox.json("recommend")["predicted"]["peak_resident_maps"], 4);
    let capped = sandbox.json("recommend --max-loaded 2");
    assert_eq!([&capped["max_loaded"], &capped["predicted"]["peak_resident_maps"]], [2, 2]);
    assert_eq!(capped["goal"]["possible"], true);
    sandbox.write("policy.json", capped.to_string());
    let replayed = &sandbox.json("backtest --policy policy.json")["total"];
    assert_eq!(replayed["cold_loads"], capped["predicted"]["cold_loads"]);

    let goal = &sandbox.json("recommend --max-loaded 1")["goal"];
    assert_eq!(goal["possible"], false);
    assert_says(goal["nearest"].as_str().unwrap(), &["2 loaded at once"]);
}

#[test]
fn a_map_whose_mobs_must_stay_is_pinned_and_the_advice_says_so() {
    let maps = ["cave", "garden", "remote"].into_iter();
    let sandbox = without_bosses(&log(7, maps.flat_map(|name| every(name, (10, 230), 7))));
    sandbox.write("maplens.toml", "boss_maps = ['rem*']\n[pins]\n'gard*' = 'AlwaysLoaded'\n");
    let advice = sandbox.json("recommend");
    for (name, word) in [("garden", "pinned"), ("remote", "boss")] {
        let map = map(&advice, name);
        assert_eq!(
            (&map["policy"], &map["evict_mobs_after_s"]),
            (&json!("AlwaysLoaded"), &json!(null))
        );
        assert_says(map["reason"].as_str().unwrap(), &[word]);
    }
}

#[test]
fn a_crowd_on_one_day_of_each_week_is_preloaded_for_and_a_daily_or_single_one_is_not() {
    let crowd = |map, day: u64| {
        (0..20).map(move |player| (map, player, day * DAY + 1200, day * DAY + 1320))
    };
    let sieges = [5, 12].into_iter().flat_map(|day| crowd("castle", day));
    let markets = (0..14).flat_map(|day| crowd("market", day));
    let stays = sieges.chain(markets).chain(crowd("wedding", 3)).chain([("castle", 1, 10, 20)]);
    let advice = without_bosses(&log(14, stays)).json("recommend");
    let burst =
        json!({"map": "castle", "weekday": "Sat", "time": "20:00", "peak_players": 20, "weeks": 2});
    assert_eq!(advice["weekly_bursts"], json!([burst]));
    assert_eq!(map(&advice, "castle")["weekly_burst"], true);
    assert_says(&advice["warnings"].to_string(), &["weekly crowd", "castle"]);
    let window = json!({"weekday": "Saturday", "time": "19:50", "duration_s": 35 * 60});
    assert_eq!(map(&advice, "castle")["preload"], json!([window]));
    assert_eq!(map(&advice, "market")["preload"], json!([]));
    // Without its window, both sieges would have found the castle unloaded.
    let castle = map(&advice, "castle");
    assert_eq!([&castle["cold_loads"], &castle["baseline_cold_loads"]], [0, 2]);
}

#[test]
fn a_long_window_counts_all_its_gaps_and_takes_tick_costs_from_its_last_two_weeks() {
    let sandbox = Sandbox::with_events(
        "2026-06-01T00:00:00Z,s1,start
         2026-06-01T00:00:00Z,s1,enter,a,1
         2026-06-01T01:00:00Z,s1,leave,a,1
         2026-06-01T12:00:00Z,s1,tick,a,,90000000
         2026-07-05T00:00:00Z,s1,enter,a,1
         2026-07-05T01:00:00Z,s1,leave,a,1
         2026-07-05T12:00:00Z,s1,tick,a,,1380000
         2026-07-06T00:00:00Z,s1,stop",
    );
    let total = &sandbox.json("backtest --unload-after 5m --days 90")["total"];
    // The last day's 1,380 empty minutes cost 1,380 ms, and two gaps keep the map for five each.
    assert_eq!((&total["cold_loads"], &total["idle_tick_ms"]), (&json!(1), &json!(10.0)));
}

#[test]
fn map_shows_its_gaps_and_what_each_time_out_makes_of_them() {
    let sandbox = without_bosses(&log(1, [("a", 1, 0, 10), ("a", 1, 14, 20), ("a", 1, 60, 1440)]));
    let answer = sandbox.json("map a");
    let used = answer["gaps"].as_array().unwrap().iter().filter(|bin| bin["gaps"] != 0);
    let wanted = [(180, 300), (1800, 2700)]
        .map(|(over, to)| json!({"over_s": over, "up_to_s": to, "gaps": 1}));
    assert!(used.eq(&wanted), "{answer:#}");
    let point = json!({"unload_after_s": 900, "cold_loads": 1, "idle_resident_minutes": 19.0});
    assert!(answer["trade_off"].as_array().unwrap().contains(&point));
    assert_says(&sandbox.ok("map a --explain").stdout, &["What each time-out would do", "45 min"]);
}

#[test]
fn wrong_usage_exits_2() {
    let sandbox = without_bosses(&log(1, [("a", 1, 0, 10)]));
    assert_says(&sandbox.fails(2, "backtest"), &["--policy", "--unload-after"]);
    sandbox.fails(2, "backtest --policy p.json --unload-after 5m");
    sandbox.fails(2, "backtest --unload-after 5m --evict-mobs-after 6m");
    assert_says(&sandbox.fails(2, "recommend --memory-budget lots"), &["2GiB"]);
}

#[test]
fn a_budget_in_bytes_without_sizes_suggests_a_share() {
    let sandbox = without_bosses(&log(1, [("a", 1, 0, 10)]));
    assert_says(&sandbox.fails(1, "recommend --memory-budget 2GiB"), &["40%"]);
}

#[test]
fn a_bad_policy_file_exits_1_with_its_name() {
    let sandbox = without_bosses(&log(1, [("a", 1, 0, 10)]));
    assert_says(&sandbox.fails(1, "backtest --policy p.json"), &["cannot read", "p.json"]);
    sandbox.write("p.json", "{\n\"maps\": [}");
    assert_says(&sandbox.fails(1, "recommend --previous p.json"), &["p.json", "line 2"]);
}

#[test]
fn the_published_schema_is_the_one_that_the_binary_prints() {
    let printed = Sandbox::new().ok("recommend --schema").stdout;
    assert_eq!(
        printed,
        include_str!("../../docs/policy.schema.json"),
        "regenerate it with --schema"
    );
}

#[test]
fn stated_sizes_and_prices_give_advice_in_bytes_seconds_and_money() {
    let stays = every("cave", (10, 230), 7).chain([("ruin", 1, 100, 110)]);
    let sandbox = without_bosses(&log(7, stays));
    let settings = "boss_maps = []\n[sizes]\n'*' = { memory = '512MiB', load_time = '2s' }\n\
                    [prices]\ncurrency = 'EUR'\nmemory_gib_month = 9";
    sandbox.write("maplens.toml", settings);
    let advice = sandbox.json("recommend");
    // The two are never in use together, and each of the 43 visits waits for its map.
    assert_eq!(advice["money_saved_per_month"], 4.5);
    let waiting = advice["predicted"]["wait_seconds_per_day"].as_f64().unwrap();
    assert!((waiting - 43.0 * 2.0 / 7.0).abs() < 1e-9, "{waiting}");
    let said = ["2 s each", "512 MiB (4.50 EUR a month)", "stated sizes, load times and prices"];
    assert_says(advice["verdict"].as_str().unwrap(), &said);
}
