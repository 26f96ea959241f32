use std::time::Duration;

use maplens_reports::advice::{self, Confidence, Goal, MemoryBudget, RecommendOptions};
use maplens_reports::core::History;
use maplens_reports::{Policy, Settings};
use maplens_summary::Merge;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::worlds::*;

fn budget(budget: MemoryBudget) -> Goal {
    Goal { mean_memory: Some(budget), ..Goal::default() }
}

fn cold_load_cap(daily: f64) -> Goal {
    Goal { max_cold_loads: Some(daily), ..Goal::default() }
}

#[test]
fn idle_time_moves_from_maps_that_waste_it_to_maps_that_players_return_to() {
    let maps = [
        ("commute", rhythm(60, 18)),
        ("remote", rhythm(5, 200)),
        ("town", spans([(0, 14 * DAY)])),
        ("ruin", spans([])),
    ];
    let advice = advise(&world(14, maps));
    let [commute, remote, town, ruin] =
        ["commute", "remote", "town", "ruin"].map(|name| of(&advice, name));
    assert_eq!((commute.cold_loads, commute.baseline_cold_loads), (Some(0), Some(258)));
    assert_eq!(
        (&*commute.reason.to_string(), commute.confidence),
        ("in use 77% of the time, and players came back to it 258 times", Confidence::High)
    );
    assert_eq!((remote.policy, remote.unload_after_s), (Some(Policy::Lazy), Some(60)));
    assert_eq!(town.policy, Some(Policy::AlwaysLoaded));
    assert_eq!((ruin.policy, ruin.unload_after_s), (Some(Policy::Lazy), Some(900)));
}

/// The cold loads and idle minutes of each map under each round time-out.
fn options(history: &History) -> Vec<Vec<(u64, f64)>> {
    let replays = [1, 2, 3, 5, 10, 15, 20, 30, 45, 60, 90, 120]
        .map(|unload| replay_fixed(history, 1, unload));
    let outcomes = history.maps.iter().map(|map| {
        let rows = replays.iter().flat_map(|replay| &replay.maps);
        let own = rows.filter(|row| row.map == map.name.spelling());
        own.map(|row| (row.outcome.cold_loads, row.outcome.idle_resident_minutes)).collect()
    });
    outcomes.collect()
}

#[test]
fn the_advice_keeps_the_baselines_budget_and_comes_near_a_brute_force_optimum() {
    let mut rng = ChaCha8Rng::seed_from_u64(2);
    for seed in 0..25 {
        let maps = ["a", "b", "c", "d"].map(|name| {
            let stays = match rng.random_bool(0.5) {
                true => rhythm(rng.random_range(1..40), rng.random_range(5..100)),
                false => random_stays(rng.random_range(5.0..120.0), seed),
            };
            (name, stays)
        });
        let history = world(14, maps);
        let advice = advise(&history);
        let baseline = replay_fixed(&history, 5, 15).total;
        let total = replay(&history, &exported(&advice)).total;
        assert_eq!(total.cold_loads, advice.predicted.cold_loads);
        assert!(total.idle_resident_minutes <= baseline.idle_resident_minutes);
        assert!(total.cold_loads <= baseline.cold_loads);

        let plans = options(&history).iter().fold(vec![(0, 0.0)], |plans, options| {
            let with = |plan: (u64, f64)| {
                options.iter().map(move |option| (plan.0 + option.0, plan.1 + option.1))
            };
            plans
                .into_iter()
                .flat_map(with)
                .filter(|plan| plan.1 <= baseline.idle_resident_minutes)
                .collect()
        });
        let best = plans.iter().map(|plan| plan.0).min().unwrap();
        assert!(
            total.cold_loads as f64 <= best as f64 * 1.05 + 2.0,
            "{seed}: {} for {best}",
            total.cold_loads
        );
    }
}

#[test]
fn a_few_gaps_leave_a_map_at_the_baseline_and_many_of_the_same_move_it() {
    let unload = |stays| {
        let advice =
            advise(&world(14, [("a", stays), ("b", rhythm(5, 120)), ("c", random_stays(25.0, 1))]));
        (of(&advice, "a").unload_after_s, of(&advice, "a").confidence)
    };
    assert_eq!(unload(spans([(0, 5), (600, 605)])), (Some(900), Confidence::Low));
    assert_eq!(unload(rhythm(5, 595)), (Some(60), Confidence::Medium));
}

#[test]
fn a_map_with_a_timetable_is_not_mistaken_for_its_peers() {
    let mut history = varied_world(14, 3);
    edit(&mut history, "m10").occupied = rhythm(2, 19);
    assert_eq!(of(&advise(&history), "m10").unload_after_s, Some(1200));
}

#[test]
fn a_larger_memory_budget_buys_fewer_cold_loads() {
    let history = varied_world(7, 4);
    let cold_loads = [0.1, 0.3, 0.6, 1.0].map(|share| {
        let advice = advise_for(&history, budget(MemoryBudget::Share(share)));
        assert!(advice.goal.possible && advice.predicted.memory_share <= share + 1e-9);
        advice.predicted.cold_loads
    });
    assert!(
        cold_loads.is_sorted_by(|more, fewer| more > fewer) && cold_loads[3] == 0,
        "{cold_loads:?}"
    );
}

#[test]
fn a_budget_in_maps_is_nearly_used_up() {
    let history = varied_world(7, 4);
    let in_maps = advise_for(&history, budget(MemoryBudget::Maps(12.0))).predicted;
    assert!((11.9..=12.0).contains(&in_maps.mean_resident_maps));
}

#[test]
fn a_cap_on_cold_loads_is_kept_and_nearly_used() {
    let history = varied_world(7, 5);
    for cap in [0.0, 100.0, 500.0] {
        let advice = advise_for(&history, cold_load_cap(cap));
        let daily = replay(&history, &exported(&advice)).total.cold_loads as f64 / 7.0;
        assert!(advice.goal.possible && daily <= cap && daily >= cap * 0.97, "{daily} for {cap}");
    }
}

#[test]
fn an_impossible_budget_gets_the_nearest_that_is_possible() {
    let history = world(7, [("a", rhythm(29, 31))]);
    // 29 minutes occupied and one idle in each hour.
    let advice = advise_for(&history, budget(MemoryBudget::Share(0.2)));
    assert!(
        advice.goal.nearest.unwrap().to_string().ends_with("50% of the maps loaded on average")
    );
    assert!(!advice.goal.possible && warns(&advice, "impossible"));
    assert_eq!(advice.maps[0].unload_after_s, Some(60));
}

#[test]
fn an_impossible_cap_on_cold_loads_gets_the_nearest_that_is_possible() {
    let history = world(7, [("a", rhythm(29, 31))]);
    let advice = advise_with(&history, &pinning([("a", Policy::Lazy)]), cold_load_cap(1.0));
    assert!(advice.goal.nearest.unwrap().to_string().starts_with("23.9 cold loads a day"));
}

#[test]
fn a_budget_in_bytes_needs_the_sizes_of_maps() {
    let history = world(7, [("a", rhythm(29, 31))]);
    let in_bytes =
        RecommendOptions { goal: budget(MemoryBudget::Bytes(1e9)), ..RecommendOptions::default() };
    assert!(advice::recommend_for(&history, &Settings::default(), &in_bytes).is_err());
}

#[test]
fn budgets_are_read_in_every_unit() {
    use MemoryBudget::{Bytes, Maps, Share};
    let texts = ["2GiB", "1.5 MB", "512k", "4096", "40%", "300 maps"];
    let wanted =
        [Bytes(2147483648.0), Bytes(1.5e6), Bytes(512e3), Bytes(4096.0), Share(0.4), Maps(300.0)];
    assert_eq!(texts.map(|text| text.parse::<MemoryBudget>().unwrap()), wanted);
    assert!(
        ["", "GiB", "-1GB", "2 parsecs", "1e999"]
            .iter()
            .all(|text| text.parse::<MemoryBudget>().is_err())
    );
}

#[test]
fn the_global_setting_is_the_best_single_time_out_for_the_goal() {
    let history = world(7, [("a", rhythm(10, 20)), ("b", rhythm(10, 50))]);
    // Twenty minutes is the shortest that spares `a`, which leaves b's 24 a day.
    let global = advise_for(&history, cold_load_cap(30.0)).global;
    assert_eq!(
        (global.unload_after_s, global.rathena.mob_remove_delay),
        (Some(1200), Some(300_000))
    );
}

#[test]
fn the_worlds_curve_falls() {
    let curve = advise(&varied_world(7, 6)).curve;
    for line in [&curve.tuned, &curve.fixed] {
        assert!(line.len() > 10 && line.is_sorted_by_key(|point| point.memory_share));
        assert!(line.is_sorted_by_key(|point| -point.cold_loads_per_day));
    }
}

#[test]
fn the_advice_lies_under_the_baseline_on_the_curve() {
    let curve = advise(&varied_world(7, 6)).curve;
    assert!(curve.fixed.contains(&curve.baseline));
    assert!(curve.advice.memory_share <= curve.baseline.memory_share);
    assert!(curve.advice.cold_loads_per_day < curve.baseline.cold_loads_per_day);
}

#[test]
fn the_explanation_counts_the_maps_that_are_worse_off_than_under_the_baseline() {
    // `b` gives up its 14 idle minutes a gap, and so its ten short gaps, for `a`'s 3.
    let mut b = rhythm(5, 55);
    b.merge(&spans((0..10).map(|hour| (hour * 60 + 19, hour * 60 + 20))));
    let advice = advise(&world(7, [("a", rhythm(2, 18)), ("b", b)]));
    let a = of(&advice, "a");
    let b = of(&advice, "b");
    assert_eq!((a.cold_loads, a.baseline_cold_loads), (Some(0), Some(503)));
    assert_eq!((b.cold_loads, b.baseline_cold_loads), (Some(177), Some(167)));
    let expected = "1 map would have had more cold loads (10 more in all), and 1 map fewer (503";
    assert!(explained(&advice).contains(expected), "{}", explained(&advice));
}

fn peak(budget: MemoryBudget) -> Goal {
    Goal { peak_memory: Some(budget), ..Goal::default() }
}

#[test]
fn a_memory_budget_caps_the_peak() {
    let history = varied_world(7, 4);
    let cold_loads = [18, 25, 32].map(|maps| {
        let advice = advise_for(&history, peak(MemoryBudget::Maps(maps as f64)));
        assert!(
            advice.goal.possible
                && (maps - 1..=maps).contains(&advice.predicted.peak_resident_maps)
        );
        advice.predicted.cold_loads
    });
    assert!(cold_loads.is_sorted_by(|more, fewer| more > fewer), "{cold_loads:?}");
}

#[test]
fn a_budget_that_the_occupied_maps_alone_pass_is_impossible() {
    // All four are entered at once, for a twelfth of the time.
    let history = world(7, ["a", "b", "c", "d"].map(|name| (name, rhythm(10, 110))));
    let nearest =
        |budget| advise_for(&history, peak(budget)).goal.nearest.map(|near| near.to_string());
    assert!(nearest(MemoryBudget::Maps(3.0)).unwrap().ends_with("4 maps loaded at the peak"));
    assert!(
        nearest(MemoryBudget::Share(0.5)).unwrap().ends_with("100% of the maps loaded at the peak")
    );
    assert_eq!(nearest(MemoryBudget::Maps(4.0)), None);
}

#[test]
fn the_flag_of_each_choice_gives_its_figures() {
    let history = varied_world(7, 4);
    let advice = advise(&history);
    let [leaner, gentler] = &advice.choices[..] else { panic!("{:?}", advice.choices) };
    let scores = [&leaner.score, &advice.predicted, &gentler.score];
    assert!(
        scores.is_sorted_by(|a, b| a.memory_share < b.memory_share && a.cold_loads > b.cold_loads)
    );
    for choice in [leaner, gentler] {
        let goal = match choice.flag.split_once(' ').unwrap() {
            ("--mean-memory", amount) => budget(amount.parse().unwrap()),
            ("--max-cold-loads", daily) => cold_load_cap(daily.parse().unwrap()),
            other => panic!("{other:?}"),
        };
        let picked = advise_for(&history, goal).predicted;
        assert_eq!(
            (picked.cold_loads, picked.memory_share),
            (choice.score.cold_loads, choice.score.memory_share)
        );
    }
}

#[test]
fn a_floor_over_the_baseline_is_not_called_the_baseline() {
    let settings = Settings { min_timeout: Duration::from_mins(20), ..settings() };
    let verdict = explained(&advise_under(&varied_world(7, 1), &settings));
    assert!(
        verdict.contains("after 20 min, the shortest time-out allowed (the baseline's is 5 min)")
    );
}
