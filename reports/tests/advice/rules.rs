use std::sync::Arc;
use std::time::Duration;

use maplens_reports::advice::{Conclusion, Confidence, Goal, MemoryBudget};
use maplens_reports::core::{ByPattern, Pin};
use maplens_reports::{Globs, Policy, Settings};
use maplens_summary::{CatalogEntry, Intervals, MINUTE_MS, Timeouts};

use crate::worlds::*;

fn rare() -> Intervals {
    rhythm(5, 600)
}

#[test]
fn no_pin_or_budget_unloads_a_boss_map() {
    let mut history = world(7, [("lair", rare()), ("den", rare()), ("field", rare())]);
    edit(&mut history, "lair").has_boss = true;
    edit(&mut history, "den").has_boss = true;
    let pinned = pinning([("den", Policy::Lazy)]);
    let squeezed = Goal { mean_memory: Some(MemoryBudget::Share(0.01)), ..Goal::default() };
    for advice in [advise_under(&history, &pinned), advise_with(&history, &pinned, squeezed)] {
        for map in [of(&advice, "lair"), of(&advice, "den")] {
            assert_eq!((map.evict_mobs_after_s, map.unload_after_s), (None, None));
            assert!(
                map.policy == Some(Policy::AlwaysLoaded) && map.reason.to_string().contains("boss")
            );
        }
        assert_eq!(of(&advice, "field").policy, Some(Policy::Lazy));
        assert!(warns(&advice, "These pins are not followed"));
        assert!(advice.global.caution.unwrap().to_string().ends_with("den, lair."));
    }
}

#[test]
fn with_durable_timers_a_boss_map_is_like_any_other() {
    let mut history = world(7, [("lair", rare()), ("field", rare())]);
    edit(&mut history, "lair").has_boss = true;
    let durable = Settings { durable_boss_timers: true, ..Settings::default() };
    let advice = advise_under(&history, &durable);
    assert!(advice.maps.iter().all(|map| map.policy == Some(Policy::Lazy)));
}

#[test]
fn a_map_observed_for_under_min_evidence_gets_no_advice() {
    let mut history = world(7, [("new", rare()), ("old", rare()), ("unseen", rare())]);
    edit(&mut history, "new").observed = Arc::new(spans([(DAY + 1, 7 * DAY)]));
    edit(&mut history, "old").observed = Arc::new(spans([(DAY, 7 * DAY)]));
    edit(&mut history, "unseen").observed = Arc::default();
    let advice = advise(&history);
    for map in [of(&advice, "new"), of(&advice, "unseen")] {
        assert_eq!((map.policy, map.confidence), (None, Confidence::None));
        assert!(map.reason.to_string().contains("not enough data"));
    }
    assert_eq!(
        (of(&advice, "old").policy, of(&advice, "unseen").cold_loads),
        (Some(Policy::Lazy), None)
    );
    assert!(verdict(&advise(&world(2, [("a", rare())]))).contains("not enough data"));
}

#[test]
fn a_pin_fixes_the_kind_of_policy_and_the_reason_says_so() {
    let pins = [("a", Policy::AlwaysLoaded), ("b", Policy::KeepWarm), ("c", Policy::Lazy)];
    for (days, stays) in [(7, rare()), (7, rhythm(500, 20)), (1, rare())] {
        let history = world(days, pins.map(|(name, _)| (name, stays.clone())));
        let advice = advise_under(&history, &pinning(pins));
        for (name, pin) in pins {
            assert_eq!(of(&advice, name).policy, Some(pin));
            assert!(of(&advice, name).reason.to_string().starts_with("pinned"));
        }
    }
}

#[test]
fn a_template_gets_no_policy() {
    let mut history = world(7, [("tower", rare()), ("field", rare())]);
    edit(&mut history, "tower").facts.is_template = true;
    assert!(advise(&history).maps.iter().map(|map| &map.map).eq(["field"]));
    assert!(replay_fixed(&history, 5, 15).maps.iter().map(|map| &map.map).eq(["field"]));
}

#[test]
fn a_pin_can_hold_time_outs() {
    let pins = [
        ("fen".to_owned(), Pin::After(Duration::from_hours(2))),
        ("bog".to_owned(), Pin::Exactly(Timeouts::new(70_000, 4_000_000))),
    ];
    let pinned = Settings { pins: ByPattern::new(pins), ..settings() };
    for days in [1, 7] {
        let advice =
            advise_under(&world(days, ["fen", "bog", "moor"].map(|map| (map, rare()))), &pinned);
        let timeouts =
            |name| (of(&advice, name).evict_mobs_after_s, of(&advice, name).unload_after_s);
        assert_eq!(["fen", "bog"].map(timeouts), [(Some(300), Some(7200)), (Some(70), Some(4000))]);
        exported(&advice);
    }
}

#[test]
fn patterns_that_match_nothing_are_warned_of() {
    let settings = Settings {
        boss_maps: Some(Globs::new(["liar*"])),
        ..pinning([("fi*", Policy::Lazy), ("prontrea", Policy::Lazy)])
    };
    let advice = advise_under(&world(7, [("field", rare())]), &settings);
    assert_eq!(advice.warnings.len(), 2, "{:?}", advice.warnings);
    assert!(warns(&advice, "\"liar*\"") && warns(&advice, "\"prontrea\""));
}

#[test]
fn a_map_whose_bosses_are_not_known_gets_no_advice() {
    let mut history = world(7, [("listed", rare()), ("blank", rare()), ("unlisted", rare())]);
    let without_bosses = CatalogEntry { boss_spawns: Some(0), ..CatalogEntry::default() };
    edit(&mut history, "listed").facts.catalog = Some(without_bosses);
    edit(&mut history, "blank").facts.catalog = Some(CatalogEntry::default());
    let advice = advise_under(&history, &Settings::default());
    let told = |name| (of(&advice, name).policy, of(&advice, name).has_boss);
    let expected = [(Some(Policy::Lazy), Some(false)), (None, None), (None, None)];
    assert_eq!(["listed", "blank", "unlisted"].map(told), expected);
    assert!(verdict(&advice).contains("no advice for 2 maps"), "{}", verdict(&advice));
}

#[test]
fn a_server_that_marks_one_boss_map_has_told_of_all() {
    let mut history = world(7, [("lair", rare()), ("field", rare())]);
    edit(&mut history, "lair").has_boss = true;
    edit(&mut history, "lair").facts.boss_reported = true;
    assert_eq!(
        of(&advise_under(&history, &Settings::default()), "field").policy,
        Some(Policy::Lazy)
    );
}

#[test]
fn the_verdict_says_what_would_be_saved_without_bosses() {
    let mut history = world(7, [("field", rare()), ("ruin", spans([]))]);
    history.maps.iter_mut().for_each(|map| map.totals.memory_bytes = Some(100 << 20));
    let advice = advise_under(&history, &Settings::default());
    assert_eq!(
        (advice.conclusion, advice.memory_saved_bytes),
        (Conclusion::UnknownBosses, Some(0.0))
    );
    let said = verdict(&advice);
    assert!(
        said.contains("would save 100 MiB at the peak") && said.contains("--boss-maps"),
        "{said}"
    );
}

#[test]
fn a_saving_under_min_saving_changes_nothing() {
    // It is busy, and the 20 minutes that it must get would save only 40 of each 460.
    let history = world(7, [("a", rhythm(400, 60))]);
    let advice = advise(&history);
    assert!(verdict(&advice).starts_with("Keep your setting"));
    assert_eq!((advice.maps[0].policy, advice.global.unload_after_s), (None, None));
    let eager = Settings { min_saving: 0.05, ..settings() };
    assert_eq!(advise_under(&history, &eager).maps[0].policy, Some(Policy::KeepWarm));
}

#[test]
fn a_map_that_is_used_once_in_each_run_is_not_said_to_be_shunned() {
    let runs = spans((0..8).map(|day| (day * DAY, day * DAY + 1400)));
    let stays = spans((0..4).map(|day| (day * DAY + 600, day * DAY + 660)));
    let advice = advise(&observed_world(8, runs, [("arena", stays)]));
    assert_eq!(
        advice.maps[0].reason.to_string(),
        "used 4 times, each after a restart or a break in the data"
    );
}

#[test]
fn time_outs_are_round_and_respect_the_floor_and_the_polls() {
    let mut history = varied_world(7, 1);
    let unloads = |history: &_, min_timeout| -> Vec<u64> {
        let advice = advise_under(history, &Settings { min_timeout, ..settings() });
        for map in &advice.maps {
            assert!(map.evict_mobs_after_s.is_none_or(|evict| evict >= min_timeout.as_secs()));
            assert!(map.evict_mobs_after_s <= map.unload_after_s);
        }
        advice.maps.iter().filter_map(|map| map.unload_after_s).collect()
    };
    assert!(unloads(&history, Duration::from_mins(1)).iter().all(|unload| unload % 60 == 0));
    assert_eq!(unloads(&history, Duration::from_mins(7)).iter().min(), Some(&420));
    history.servers[0].summary.poll_interval_ms = Some(10 * MINUTE_MS);
    let polled = unloads(&history, Duration::from_mins(1));
    assert!(!polled.is_empty() && polled.iter().all(|unload| *unload > 0 && unload % 600 == 0));
}

#[test]
fn a_world_with_nothing_in_it_gets_an_answer() {
    for history in [world(7, []), observed_world(7, spans([]), [("a", rare())])] {
        let advice = advise(&history);
        assert!(verdict(&advice).contains("not enough data") && advice.validation.is_none());
    }
}

#[test]
fn a_busy_map_is_never_lazy_nor_worse_off_however_tight_the_budget() {
    let mut history = varied_world(7, 1);
    edit(&mut history, "m00").occupied = rhythm(50, 10);
    edit(&mut history, "m01").occupied = rhythm(1400, 40);
    for share in [None, Some(0.01), Some(0.2)] {
        let goal = Goal { mean_memory: share.map(MemoryBudget::Share), ..Goal::default() };
        let advice = advise_for(&history, goal);
        for map in [of(&advice, "m00"), of(&advice, "m01")] {
            assert!(map.policy != Some(Policy::Lazy) && map.cold_loads <= map.baseline_cold_loads);
        }
    }
}

#[test]
fn a_map_that_nobody_came_back_to_is_kept_no_longer_than_by_the_baseline() {
    let mut history = varied_world(7, 1);
    edit(&mut history, "m39").occupied = spans([(7 * DAY - 30, 7 * DAY - 28)]);
    let lavish = Goal { mean_memory: Some(MemoryBudget::Share(0.95)), ..Goal::default() };
    for advice in [advise(&history), advise_for(&history, lavish)] {
        assert_eq!(of(&advice, "m39").policy, Some(Policy::Lazy));
    }
}

#[test]
fn a_world_that_nobody_has_come_to_gets_no_advice() {
    let advice = advise(&world(7, [("ruin", spans([]))]));
    assert_eq!((advice.conclusion, advice.maps[0].policy), (Conclusion::TooEarly, None));
}
