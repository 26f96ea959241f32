//! Activities' names, and their cost.

use maplens_probe::{Activity, LoopOptions, Map, Phase, Probe};
use maplens_spool::{ActivityCost, WHOLE_SERVER};

use crate::rig::{Rig, ms};

/// The name that reaches the spool.
fn written(activity: impl FnOnce(&Probe) -> Activity) -> String {
    let rig = Rig::new();
    let main = rig.probe.register_loop("main", LoopOptions::event_driven());
    main.recorder().enter(activity(&rig.probe), &Map::noop(), Phase::NONE).finish(ms(1));
    rig.flush_after(1);
    rig.frames()[0].activities[0].name.clone()
}

#[test]
fn a_name_is_one_line() {
    assert_eq!(written(|probe| probe.activity(" Arena\r\n\x1b\0Master ")), "Arena Master");
}

#[test]
fn a_long_name_is_cut_between_characters() {
    assert_eq!(written(|probe| probe.activity("龍".repeat(100))), "龍".repeat(41) + "...");
}

#[test]
fn a_name_in_another_encoding_keeps_its_bytes() {
    assert_eq!(written(|probe| probe.activity(b"Kafra \xB0\xA1")), r"Kafra \xB0\xA1");
}

#[test]
fn a_command_has_no_arguments() {
    assert_eq!(written(|probe| probe.command_activity(" @password\u{3000}hunter2")), "@password");
}

#[test]
fn a_query_has_no_literals() {
    let name =
        written(|probe| probe.query_activity("UPDATE login SET pass = 'hunter2' WHERE id = 7"));
    assert_eq!(name, "UPDATE login SET pass = ? WHERE id = ?");
}

#[test]
fn names_past_the_limit_share_one() {
    let name = written(|probe| {
        let first = probe.activity("first");
        (0..20_000).for_each(|number| _ = probe.activity(number.to_string()));
        assert_eq!(probe.activity("first"), first);
        probe.activity("late")
    });
    assert_eq!(name, "(too many activities to name)");
}

#[test]
fn a_timed_activity_has_its_runs_by_map_without_adding_to_their_cost() {
    let rig = Rig::new();
    let main = rig.probe.register_loop("main", LoopOptions::event_driven());
    let town = rig.probe.register("town");
    let scripts = rig.probe.register_phase("scripts");
    let mut recorder = main.recorder();
    for (map, millis) in [(&town, 2), (&town, 5), (&Map::noop(), 3000)] {
        recorder.enter(rig.probe.activity("Arena"), map, scripts).finish(ms(millis));
    }
    drop(recorder.enter(rig.probe.activity("untimed"), &town, scripts));
    rig.flush_after(1);

    let frame = &rig.frames()[0];
    let [arena] = &frame.activities[..] else { panic!("{:?}", frame.activities) };
    let floating = ActivityCost {
        map: WHOLE_SERVER,
        runs: 1,
        nanos: 3_000_000_000,
        longest_ns: 3_000_000_000,
    };
    let in_town = ActivityCost { map: 1, runs: 2, nanos: 7_000_000, longest_ns: 5_000_000 };
    assert_eq!(arena.maps, [floating, in_town]);
    assert_eq!(arena.phase.as_deref(), Some("scripts"));
    assert_eq!(frame.totals, []);
}

#[test]
fn runs_that_do_not_fit_the_ring_are_counted() {
    let rig = Rig::new();
    let main = rig.probe.register_loop("main", LoopOptions::event_driven());
    let script = rig.probe.activity("script");
    let mut recorder = main.recorder();
    (0..20_000).for_each(|_| recorder.enter(script, &Map::noop(), Phase::NONE).finish(ms(1)));
    rig.flush_after(1);
    let runs = rig.frames()[0].activities[0].maps[0].runs;
    assert!(runs < 20_000);
    assert_eq!(runs + rig.probe.health().dropped_activities, 20_000);
}
