use maplens_reports::Policy;
use maplens_reports::advice::{self, Goal, PolicyFile, RecommendOptions, Recommendation};
use maplens_reports::core::History;

use crate::worlds::*;

fn revise(history: &History, previous: PolicyFile, goal: Goal) -> Recommendation {
    let options =
        RecommendOptions { goal, previous: Some(previous), ..RecommendOptions::default() };
    advice::recommend_for(history, &settings(), &options).unwrap()
}

fn changed(advice: &Recommendation) -> Vec<&str> {
    advice.changes.iter().flatten().map(|change| change.map.as_str()).collect()
}

#[test]
fn advice_given_its_own_policy_changes_nothing() {
    let history = varied_world(7, 1);
    for goal in [Goal::default(), Goal { max_cold_loads: Some(200.0), ..Goal::default() }] {
        let again = revise(&history, exported(&advise_for(&history, goal)), goal);
        assert_eq!(again.changes.map(|changes| changes.len()), Some(0));
    }
}

#[test]
fn noise_changes_few_maps() {
    let earlier = advise(&varied_world(14, 1));
    let later = varied_world(14, 2);
    let fresh = advise(&later);
    let moved =
        fresh.maps.iter().filter(|map| map.unload_after_s != of(&earlier, &map.map).unload_after_s);
    let steady = revise(&later, exported(&earlier), Goal::default());
    assert!(changed(&steady).len() * 4 <= moved.count(), "{:?}", changed(&steady));
}

#[test]
fn a_new_habit_changes_its_map() {
    let earlier = advise(&varied_world(14, 1));
    let mut later = varied_world(14, 2);
    edit(&mut later, "m30").occupied = rhythm(30, 18);
    let revised = revise(&later, exported(&earlier), Goal::default());
    assert!(changed(&revised).contains(&"m30") && of(&revised, "m30").cold_loads == Some(0));
}

#[test]
fn an_earlier_policy_outranks_neither_the_boss_rule_nor_the_budget() {
    let mut history = varied_world(7, 1);
    let fresh = advise(&history);
    // The first week's policy has no advice, for want of evidence.
    let revised = revise(&history, exported(&advise(&varied_world(1, 1))), Goal::default());
    assert!(revised.predicted.memory_share <= fresh.curve.baseline.memory_share * 1.03);
    assert!(revised.predicted.cold_loads_per_day <= fresh.predicted.cold_loads_per_day * 1.05);

    edit(&mut history, "m20").has_boss = true;
    let revised = revise(&history, exported(&fresh), Goal::default());
    assert!(changed(&revised).contains(&"m20"));
    assert_eq!(of(&revised, "m20").policy, Some(Policy::AlwaysLoaded));
}
