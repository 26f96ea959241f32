use maplens_reports::advice::PolicyFile;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::worlds::*;

fn parse(json: &str) -> Result<PolicyFile, String> {
    PolicyFile::parse(json.as_bytes()).map_err(|error| error.to_string())
}

/// A host, minute by minute: cold loads, first loads, respawns and idle minutes.
fn naive(observed: &[bool], occupied: &[bool], evict: u64, unload: u64) -> [u64; 4] {
    let [mut cold, mut first, mut respawns, mut idle] = [0; 4];
    let mut empty_for = None;
    for (observed, occupied) in observed.iter().zip(occupied) {
        match (observed, occupied, empty_for) {
            (false, ..) => empty_for = None,
            (true, true, waited) => {
                first += u64::from(waited.is_none());
                cold += u64::from(waited > Some(unload));
                respawns += u64::from(waited > Some(evict) && waited <= Some(unload));
                empty_for = Some(0);
            }
            (true, false, None) => {}
            (true, false, Some(waited)) => {
                idle += u64::from(waited < unload);
                empty_for = Some(waited + 1);
            }
        }
    }
    [cold, first, respawns, idle]
}

#[test]
fn a_replay_equals_a_host_stepped_minute_by_minute() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    for _ in 0..300 {
        let mut flicker = |turn_off: f64, turn_on: f64| -> Vec<bool> {
            let mut is_on = rng.random_bool(0.5);
            let mut step = || {
                is_on ^= rng.random_bool(if is_on { turn_off } else { turn_on });
                is_on
            };
            (0..DAY).map(|_| step()).collect()
        };
        let observed = flicker(0.01, 0.05);
        let occupied = flicker(0.3, 0.08);
        let set = |flags: &[bool]| {
            spans((0..DAY).filter(|at| flags[*at as usize]).map(|at| (at, at + 1)))
        };
        let history = observed_world(1, set(&observed), [("a", set(&occupied))]);
        let unload = rng.random_range(0..30);
        let evict = rng.random_range(0..=unload);
        let total = replay_fixed(&history, evict, unload).total;
        assert_eq!(
            [
                total.cold_loads,
                total.first_loads,
                total.mob_respawns,
                total.idle_resident_minutes as u64
            ],
            naive(&observed, &occupied, evict, unload)
        );
    }
}

#[test]
fn an_always_loaded_map_has_no_loads_and_all_its_empty_time_is_idle() {
    let stays = spans([(30, 40), (100, 110)]);
    let history =
        observed_world(1, spans([(0, 200), (300, 400)]), [("a", stays.clone()), ("b", stays)]);
    let answer =
        replay(&history, &parse(r#"{"maps":[{"map":"A.gat","policy":"AlwaysLoaded"}]}"#).unwrap());
    let total = &answer.total;
    assert_eq!((total.cold_loads, total.first_loads, total.idle_resident_minutes), (0, 0, 560.0));
    assert_eq!(
        warnings(&answer),
        ["Not in the policy file, so replayed under the host's own rule: b."]
    );
}

#[test]
fn a_hand_written_entry_needs_only_a_time_out_or_the_word_lazy() {
    let history = world(1, ["a", "b"].map(|name| (name, spans([(0, 10), (30, 40)]))));
    let file =
        r#"{"maps":[{"map":"a","unload_after_s":1200},{"map":"b","policy":"Lazy"},{"map":"c"}]}"#;
    let answer = replay(&history, &parse(&format!("\u{feff}{file}")).unwrap());
    assert_eq!((answer.total.cold_loads, answer.total.idle_resident_minutes), (1, 40.0 + 30.0));
    assert_eq!(warnings(&answer), ["In the policy file, but not among the maps replayed: c."]);
}

#[test]
fn a_policy_file_that_contradicts_itself_is_refused_with_the_cause() {
    for (entries, cause) in [
        (r#"{"map":"a","unload_after_s":-1}"#, "negative"),
        (r#"{"map":"a","unload_after_s":1e30}"#, "century"),
        (r#"{"map":"a","unload_after_s":"15m"}"#, "line 1 column"),
        (r#"{"map":"a","unload_after_s":60,"evict_mobs_after_s":61}"#, "at most"),
        (r#"{"map":"a","policy":"AlwaysLoaded","unload_after_s":60}"#, "takes no time-outs"),
        (r#"{"map":"a","policy":"KeepWarm"}"#, "needs `unload_after_s`"),
        (r#"{"map":"a","unload_after":900}"#, "did you mean `unload_after_s`"),
        (r#"{"map":"a","policy":"Sleepy"}"#, "Sleepy"),
        (r#"{"map":"a"},{"map":"A"}"#, "entry 2 of `maps`, \"A\": this map is listed twice"),
        (r#"{"policy":"Lazy"}"#, "`map`"),
    ] {
        let error = parse(&format!(r#"{{"maps":[{entries}]}}"#)).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_backtest_warns_when_the_policy_would_unload_a_boss() {
    let mut history = world(1, [("lair", rhythm(5, 60)), ("field", rhythm(5, 60))]);
    edit(&mut history, "lair").has_boss = true;
    let warnings = warnings(&replay_fixed(&history, 5, 15));
    assert!(
        matches!(&warnings[..], [only] if only.ends_with("respawn early: lair.")),
        "{warnings:?}"
    );
}
