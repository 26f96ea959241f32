//! What the system can do to a host's process.
#![allow(unsafe_code, reason = "the standard library cannot set a resource limit")]

use std::io::{BufRead, BufReader, Read};
use std::time::Duration;

use maplens_probe::{Config, LoopOptions, Probe};

use crate::rig::{self, child, child_argument, sum};

const ROUNDS_A_FLUSH: u64 = 100;

/// Prints each round's number when it is done. Virtual time keeps the claim free of the machine's
/// speed, and has the process in a flush for much of its life.
fn serve(spool: &str) {
    let clock = rig::clock();
    let config = Config::new(spool, "server").queue_capacity(256).virtual_clock(&clock);
    let probe = Probe::start(config).unwrap();
    let town = probe.register("town");
    let main = probe.register_loop("main", LoopOptions::event_driven());
    for round in 1u64.. {
        town.tick(Duration::from_micros(round));
        main.begin_round().tick(&town, Duration::from_micros(round));
        town.enter(round);
        clock.advance(Duration::from_millis(100));
        println!("{round}");
        if round % ROUNDS_A_FLUSH == 0 {
            probe.flush();
        }
    }
}

#[test]
fn a_hundred_kills_each_lose_at_most_one_flush_interval() {
    if let Some(spool) = child_argument() {
        return serve(&spool);
    }
    for kill in 0..100 {
        let spool = tempfile::tempdir().unwrap();
        let mut server = child(spool.path()).spawn().unwrap();
        let mut output = BufReader::new(server.stdout.take().unwrap());
        let mut text = String::new();
        while !text.ends_with("\n1\n") {
            assert!(output.read_line(&mut text).unwrap() > 0, "the server died: {text}");
        }
        std::thread::sleep(Duration::from_micros(kill * 7919 % 10_000));
        server.kill().unwrap();
        server.wait().unwrap();
        output.read_to_string(&mut text).unwrap();
        let done = text.lines().filter_map(|line| line.parse::<u64>().ok()).max().unwrap();

        let frames = rig::frames(spool.path());
        let loops = || frames.iter().flat_map(|frame| &frame.loops);
        let kept: u64 = loops().map(|main| main.rounds).sum();
        assert_eq!(loops().flat_map(|main| &main.maps).map(|share| share.ticks).sum::<u64>(), kept);
        assert_eq!(sum(&frames, |totals| totals.ticks), 2 * kept);
        assert!(kept <= done && done - kept <= ROUNDS_A_FLUSH, "{kept} of {done}");
        assert_eq!(frames.iter().map(|frame| frame.events.len() as u64).sum::<u64>(), kept);
    }
}

#[test]
fn a_file_size_limit_raises_no_signal_and_costs_one_counted_frame_a_file() {
    let Some(spool) = child_argument() else {
        let spool = tempfile::tempdir().unwrap();
        assert!(child(spool.path()).output().unwrap().status.success());
        let frames = rig::frames(spool.path());
        return assert!(frames.iter().any(|frame| frame.drops.frames == 1));
    };
    // SAFETY: the pointer is to a live value. This process exists only for this test.
    unsafe { libc::setrlimit(libc::RLIMIT_FSIZE, &libc::rlimit { rlim_cur: 999, rlim_max: 999 }) };
    // This thread does the writing, and blocks no signal.
    let clock = rig::clock();
    let probe = Probe::start(Config::new(spool, "server").virtual_clock(&clock)).unwrap();
    for _ in 0..100 {
        clock.advance(Duration::from_secs(1));
        probe.flush();
    }
}
