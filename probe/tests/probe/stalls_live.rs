//! Stalls under the real clock, where the drain's thread watches the loop's.
//!
//! Each test holds its round until something is so, and none depends on how fast the machine is.
#![allow(unsafe_code, reason = "the standard library cannot lower a thread's priority")]

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use maplens_probe::{Config, LoopOptions, Phase, Probe, Recorder, Stall};

use crate::rig::{self, causes, child, child_argument, ms, wait_until};

/// Runs one round in the activity `Arena` on the map `town`, after some ordinary ones.
fn run_round(probe: &Probe, work: impl FnOnce(&mut Recorder)) {
    let main = probe.register_loop("main", LoopOptions::event_driven());
    let town = probe.register("town");
    for _ in 0..2 {
        main.round(ms(1));
        probe.flush();
    }
    let mut round = main.begin_round();
    work(&mut round.enter(probe.activity("Arena"), &town, Phase::NONE));
    round.lap(&town);
}

fn stall_of(work: impl FnOnce(&Probe, &mut Recorder)) -> Stall {
    let spool = tempfile::tempdir().unwrap();
    let probe = Probe::start(Config::new(spool.path(), "server")).unwrap();
    run_round(&probe, |recorder| work(&probe, recorder));
    probe.shutdown();
    rig::stalls(spool.path()).pop().unwrap()
}

fn cpu_time() -> Duration {
    let schedstat = std::fs::read_to_string("/proc/thread-self/schedstat").unwrap();
    Duration::from_nanos(schedstat.split(' ').next().unwrap().parse().unwrap())
}

#[test]
fn a_round_that_waits_for_a_query_is_blocked_in_it() {
    let stall = stall_of(|probe, recorder| {
        let query = probe.query_activity("SELECT SLEEP(1)");
        let _waiting = recorder.enter(query, &probe.register("town"), Phase::NONE);
        thread::sleep(ms(1000));
    });
    assert_eq!(causes(&stall)[0].0, "town//Arena > SELECT SLEEP(?)");
    assert!(stall.blocked_ns > stall.cpu_ns, "{stall:?}");
}

#[test]
fn a_round_that_computes_has_that_processor_time() {
    let stall = stall_of(|_, _| {
        let until = cpu_time() + ms(400);
        while cpu_time() < until {}
    });
    assert_eq!(causes(&stall)[0].0, "town//Arena");
    assert!((300_000_000..500_000_000).contains(&stall.cpu_ns.unwrap()), "{stall:?}");
}

/// Puts the calling thread on the one processor that every caller gets.
fn pin_to_first_processor() {
    // SAFETY: all zeros is an empty set, and both calls are given its size.
    unsafe {
        let mut set: libc::cpu_set_t = std::mem::zeroed();
        assert_eq!(libc::sched_getaffinity(0, size_of_val(&set), &mut set), 0);
        let first = (0..).find(|&processor| libc::CPU_ISSET(processor, &set)).unwrap();
        libc::CPU_ZERO(&mut set);
        libc::CPU_SET(first, &mut set);
        assert_eq!(libc::sched_setaffinity(0, size_of_val(&set), &set), 0);
    }
}

#[test]
fn a_round_that_is_kept_from_the_processor_blames_nothing() {
    let done = AtomicBool::new(false);
    let stall = thread::scope(|scope| {
        scope.spawn(|| {
            pin_to_first_processor();
            while !done.load(Ordering::Relaxed) {
                std::hint::spin_loop();
            }
        });
        let starved = scope.spawn(|| {
            stall_of(|_, _| {
                pin_to_first_processor();
                // SAFETY: on Linux this changes only the calling thread.
                unsafe { libc::setpriority(libc::PRIO_PROCESS, 0, 19) };
                let start = Instant::now();
                while start.elapsed() < ms(600) {}
                done.store(true, Ordering::Relaxed);
            })
        });
        starved.join().unwrap()
    });
    assert_eq!(stall.causes, []);
    assert!(stall.waiting_for_cpu_ns.unwrap() > stall.duration_ns / 2, "{stall:?}");
}

#[test]
fn a_round_that_never_ends_survives_a_kill() {
    if let Some(spool) = child_argument() {
        let config = Config::new(spool, "server").flush_interval(Duration::from_secs(3600));
        return run_round(&Probe::start(config).unwrap(), |_| {
            thread::sleep(Duration::from_secs(120))
        });
    }
    let spool = tempfile::tempdir().unwrap();
    let stalls = |spool: &Path| rig::stalls(spool).into_iter().filter(|stall| !stall.ended);
    let mut server = child(spool.path()).spawn().unwrap();
    wait_until(|| stalls(spool.path()).count() > 0);
    server.kill().unwrap();
    server.wait().unwrap();
    assert_eq!(causes(&stalls(spool.path()).next().unwrap())[0].0, "town//Arena");
}
