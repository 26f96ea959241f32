use maplens_summary::{Intervals, Merge};

use crate::worlds::*;

/// One rhythm for six days, and another after them.
fn changing(earlier: Intervals, later: Intervals) -> Intervals {
    let mut stays = earlier.intersection(&spans([(0, 6 * DAY)]));
    stays.merge(&later.intersection(&spans([(6 * DAY, 9 * DAY)])));
    stays
}

#[test]
fn the_four_policies_are_scored_on_the_last_third_of_the_days() {
    let history = world(9, [("a", rhythm(40, 20)), ("b", rhythm(10, 110)), ("c", spans([]))]);
    let trial = advise(&history).validation.unwrap();
    assert_eq!(trial.scored_from.to_string(), "2026-06-07");
    let figures = [&trial.always_loaded, &trial.baseline, &trial.advice, &trial.hindsight]
        .map(|score| (score.cold_loads, score.idle_resident_minutes, score.peak_resident_maps));
    // Three days hold 72 gaps of `a` and 36 of `b`; the last of each ends in no entry.
    let always = (0, 72.0 * 20.0 + 36.0 * 110.0 + 4320.0, 3);
    let baseline = (71 + 35, 108.0 * 15.0, 2);
    let advice = (35, 72.0 * 20.0 + 36.0, 2);
    assert_eq!(figures, [always, baseline, advice, (35, 71.0 * 20.0, 2)]);
    assert_eq!(
        (trial.always_loaded.mean_resident_maps, trial.baseline.cold_loads_per_day),
        (3.0, 106.0 / 3.0)
    );
}

#[test]
fn the_trial_does_not_see_the_later_days_and_says_when_tuning_lost() {
    let history = world(
        9,
        [
            ("a", changing(rhythm(10, 20), rhythm(5, 55))),
            ("b", changing(rhythm(5, 55), rhythm(20, 4))),
        ],
    );
    let advice = advise(&history);
    assert!(advice.validation.as_ref().unwrap().cold_load_ratio > Some(1.0));
    assert!(warns(&advice, "did worse than one for all"));
}

#[test]
fn the_final_advice_uses_the_later_days_too() {
    let history = world(9, [("late", changing(spans([]), rhythm(5, 19))), ("b", rhythm(5, 55))]);
    let advice = advise(&history);
    assert!(advice.validation.as_ref().unwrap().advice.cold_loads > 200);
    assert_eq!(of(&advice, "late").cold_loads, Some(0));
}

#[test]
fn on_unseen_days_the_advice_beats_a_fixed_time_out_and_hindsight_beats_the_advice() {
    for seed in 0..3 {
        let trial = advise(&varied_world(15, seed)).validation.unwrap();
        assert!(trial.cold_load_ratio.unwrap() < 0.75, "{:?}", trial.cold_load_ratio);
        assert!(trial.hindsight.cold_loads < trial.advice.cold_loads);
        assert!(trial.hindsight.idle_resident_minutes <= trial.advice.idle_resident_minutes);
    }
}
