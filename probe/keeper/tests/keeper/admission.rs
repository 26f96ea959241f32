use std::sync::Barrier;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::SeqCst;
use std::thread;
use std::time::Duration;

use maplens_keeper::Residency::{Evicted, Loaded, Unloaded};
use maplens_keeper::{Action, Admission, LoadError, Readiness, Task};

use crate::rig::{POLICY, Rig};

fn load_task(admission: &Admission) -> Task {
    match admission.readiness() {
        Readiness::Load(task) => task,
        other => panic!("{other:?}"),
    }
}

#[test]
fn many_players_at_once_cause_one_load_and_none_is_admitted_before_it_ends() {
    let rig = Rig::new(POLICY);
    let cave = rig.map("cave", 1, Unloaded);
    let loads = AtomicU32::new(0);
    let start = Barrier::new(16);
    let arrive = || {
        start.wait();
        let admission = rig.keeper.ensure_loaded(&cave, |_| {
            thread::sleep(Duration::from_millis(30));
            loads.fetch_add(1, SeqCst);
            Ok::<_, ()>(())
        });
        assert_eq!((admission.is_ok(), loads.load(SeqCst)), (true, 1));
    };
    thread::scope(|threads| (0..16).for_each(|_| drop(threads.spawn(arrive))));
}

#[test]
fn a_load_that_fails_or_panics_can_be_tried_again() {
    let rig = Rig::new(POLICY);
    let cave = rig.map("cave", 1, Unloaded);
    let failed = rig.keeper.ensure_loaded(&cave, |_| Err("no disk"));
    assert!(matches!(failed, Err(LoadError::Failed("no disk"))));
    let panics = || rig.keeper.ensure_loaded::<()>(&cave, |_| panic!("a fault"));
    assert!(thread::scope(|threads| threads.spawn(panics).join()).is_err());
    assert_eq!(rig.after(100), [], "a map that never loaded is not unloaded");
    assert_eq!(load_task(&rig.keeper.admit(&cave).unwrap()).action(), Action::Load);
}

#[test]
fn the_late_result_of_a_load_that_timed_out_is_ignored() {
    let rig = Rig::new(POLICY);
    let admission = rig.keeper.admit(&rig.map("cave", 1, Unloaded)).unwrap();
    let stuck = load_task(&admission);
    rig.clock.advance(Duration::from_secs(59));
    assert!(matches!(admission.readiness(), Readiness::Wait));
    rig.clock.advance(Duration::from_secs(1));
    let second = load_task(&admission);
    assert!(!stuck.done());
    assert!(matches!(admission.readiness(), Readiness::Wait));
    assert!(second.done());
    assert!(matches!(admission.readiness(), Readiness::Ready));
}

#[test]
fn a_player_who_comes_during_an_unload_waits_for_it_and_loads_the_map_again() {
    let rig = Rig::new(POLICY);
    let cave = rig.map("cave", 1, Evicted);
    rig.clock.advance(Duration::from_secs(30));
    let unload = rig.keeper.next_due().unwrap();
    let admission = rig.keeper.admit(&cave).unwrap();
    rig.clock.advance(Duration::from_hours(1));
    assert!(matches!(admission.readiness(), Readiness::Wait));
    unload.fail();
    assert_eq!(load_task(&admission).action(), Action::Load);
}

#[test]
fn an_admission_keeps_its_map_until_it_is_dropped() {
    let rig = Rig::new(POLICY);
    let admission = rig.keeper.admit(&rig.map("cave", 1, Loaded));
    assert_eq!(rig.after(100), []);
    drop(admission);
    assert_eq!(rig.after(10), [(1, Action::Evict)]);
}

#[test]
fn a_map_that_is_not_managed_admits_nobody() {
    let rig = Rig::new(POLICY);
    rig.map("cave", 1, Loaded);
    let other = Rig::new(POLICY);
    for map in [rig.probe.register("town"), other.map("cave", 1, Loaded)] {
        let admission = rig.keeper.ensure_loaded(&map, |_| Ok::<_, ()>(()));
        assert!(matches!(admission, Err(LoadError::NotManaged)));
    }
}
