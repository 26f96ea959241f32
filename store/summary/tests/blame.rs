//! A stall is put down only to what the evidence points to.

use maplens_summary::{Blame, MapName, Stall, StallCause, ThreadTime};

const MS: u64 = 1_000_000;

/// A stall of a second. Each cause is a map, a phase, an activity and milliseconds.
fn stall(causes: &[(&str, &str, &str, u64)]) -> Stall {
    let named = |text: &str| (!text.is_empty()).then(|| text.into());
    let causes = causes.iter().map(|(map, phase, activity, ms)| StallCause {
        map: MapName::new(map).ok(),
        phase: named(phase),
        activity: named(activity),
        nanos: ms * MS,
    });
    Stall { duration_ns: 1000 * MS, ended: true, ..Stall::default() }.with_causes(causes)
}

fn waiting(ms: u64) -> ThreadTime {
    ThreadTime { waiting_for_cpu_ns: Some(ms * MS), ..ThreadTime::default() }
}

#[test]
fn the_cause_that_took_most_of_the_time_is_named_in_full() {
    let stall = stall(&[("town", "ai", "", 30), ("arena", "scripts", "Arena::OnTimer", 900)]);
    assert_eq!(stall.blame().to_string(), "Arena::OnTimer on arena (scripts)");
}

#[test]
fn a_small_cause_does_not_explain_a_long_stall() {
    assert_eq!(stall(&[("town", "ai", "", 300)]).blame(), Blame::Unknown);
}

#[test]
fn a_script_is_named_for_the_many_queries_that_it_ran() {
    let queries = ["Bank > SELECT a", "Bank > SELECT b", "Bank > SELECT c", "Bank > SELECT d"];
    let stall = stall(&queries.map(|query| ("town", "", query, 200)));
    assert_eq!(stall.blame().to_string(), "Bank on town");
}

#[test]
fn a_phase_that_was_slow_on_many_maps_is_named_without_a_map() {
    let stall = stall(&["a", "b", "c", "d"].map(|map| (map, "ai", "", 200)));
    assert_eq!(stall.blame().to_string(), "the ai phase");
}

#[test]
fn no_map_is_singled_out_of_many_that_cost_alike() {
    let stall = stall(&["a", "b", "c", "d"].map(|map| (map, "", "", 200)));
    assert_eq!(stall.blame(), Blame::ManyParts);
}

#[test]
fn what_was_running_while_the_machine_was_busy_is_innocent() {
    let stall = Stall { thread: waiting(990), ..stall(&[("town", "", "Npc::OnInit", 9)]) };
    assert_eq!(stall.blame(), Blame::BusyMachine);
    assert_eq!(stall.blamed(), []);
}

#[test]
fn a_script_that_would_have_stalled_an_idle_machine_is_named_on_a_busy_one() {
    let stall = Stall { thread: waiting(600), ..stall(&[("", "", "Npc::OnInit", 390)]) };
    assert_eq!(stall.blame().to_string(), "Npc::OnInit");
}

#[test]
fn garbage_collection_is_named_where_its_pause_was_measured() {
    let thread = ThreadTime { gc_ns: Some(800 * MS), ..waiting(50) };
    assert_eq!(Stall { thread, ..stall(&[]) }.blame(), Blame::GarbageCollector);
}

#[test]
fn without_names_the_threads_time_tells_blocking_from_computing() {
    let thread = ThreadTime { cpu_ns: Some(10 * MS), blocked_ns: Some(990 * MS), ..waiting(0) };
    assert_eq!(Stall { thread, ..stall(&[]) }.blame(), Blame::UnnamedBlocking);
}
