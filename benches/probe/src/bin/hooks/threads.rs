//! The any-thread hooks while other threads record or drain.

use std::ops::Range;
use std::sync::Barrier;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use maplens_probe::{Map, Probe};
use maplens_probe_benches::{Durations, MAPS};

use crate::contest::median;

const SAMPLES: usize = 31;
const ROUNDS: usize = 1000;

/// Nanoseconds per tick: alone, beside a thread on other maps, and beside one on the same map.
pub fn side_by_side(maps: &[Map], durations: &Durations) -> [(&'static str, f64); 3] {
    let time = |indexes: Range<usize>, stride: usize| {
        let start = Instant::now();
        for round in 0..ROUNDS {
            for map in indexes.clone() {
                maps[map * stride].tick(Duration::from_nanos(durations.nanos(round, map)));
            }
        }
        start.elapsed().as_nanos() as f64 / (ROUNDS * indexes.len()) as f64
    };
    let half = |side: usize| side * MAPS / 2..(side + 1) * MAPS / 2;
    let sample = |_| {
        // Each in a new thread, so that all start with the same caches.
        let alone = in_threads(1, |side| time(half(side), 1));
        [
            alone,
            in_threads(2, |side| time(half(side), 1)),
            in_threads(2, |side| time(half(side), 0)),
        ]
    };
    let samples: Vec<_> = (0..SAMPLES).map(sample).collect();
    let names = ["record_one_thread", "record_two_threads", "record_two_threads_one_map"];
    std::array::from_fn(|which| {
        (names[which], median(samples.iter().map(|sample| sample[which]).collect()))
    })
}

/// The mean of what `count` threads, started together, measure.
fn in_threads(count: usize, measure: impl Fn(usize) -> f64 + Sync) -> f64 {
    let start = Barrier::new(count);
    let side = &|side| {
        start.wait();
        measure(side)
    };
    thread::scope(|scope| {
        let threads: Vec<_> = (0..count).map(|index| scope.spawn(move || side(index))).collect();
        threads.into_iter().map(|thread| thread.join().unwrap_or(f64::NAN)).sum::<f64>()
            / count as f64
    })
}

/// The 99.99th percentile of single calls, one clock read included, while the drain never rests.
pub fn tails_during_flushes(
    probe: &Probe,
    maps: &[Map],
    durations: &Durations,
) -> [(&'static str, f64); 2] {
    let done = AtomicBool::new(false);
    let mut ticks = Vec::new();
    let mut enters = Vec::new();
    thread::scope(|scope| {
        scope.spawn(|| {
            while !done.load(Ordering::Relaxed) {
                probe.flush();
            }
        });
        for round in 0..5000 {
            for (index, map) in maps.iter().enumerate() {
                let took = Duration::from_nanos(durations.nanos(round, index));
                let mut lap = probe.lap();
                map.tick(took);
                ticks.push(lap.split());
                if index % 32 == 0 {
                    let mut lap = probe.lap();
                    map.enter(round % 2000);
                    enters.push(lap.split());
                }
            }
        }
        done.store(true, Ordering::Relaxed);
    });
    [("record_p9999_during_flush", ticks), ("enter_p9999_during_flush", enters)].map(
        |(name, mut calls)| {
            let place = calls.len() - calls.len() / 10_000;
            (name, calls.select_nth_unstable(place).1.as_nanos() as f64)
        },
    )
}
