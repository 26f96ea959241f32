//! Nanoseconds per hook, beside the peers, over 1,300 maps in turn with the drain running.

mod contest;
mod peers;

use std::sync::Barrier;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::thread;
use std::time::Duration;

use contest::{Contest, ROUNDS, time};
use maplens_probe::spool::bucket_of;
use maplens_probe::{Config, Map, Probe};
use maplens_probe_benches::{Durations, MAPS, judge, map_name, publish};

fn main() -> anyhow::Result<()> {
    let spool = tempfile::tempdir()?;
    let start = |server| {
        let probe = Probe::start(Config::new(spool.path(), server))?;
        let maps: Vec<_> = (0..MAPS).map(|map| probe.register(&map_name(map))).collect();
        anyhow::Ok((probe, maps))
    };
    let ((probe, maps), (event_probe, event_maps)) = (start("ticks")?, start("events")?);
    let durations = Durations::default();
    let record = |sample, rounds, range| {
        time(&durations, sample, rounds, range, |map, ns| maps[map].tick(Duration::from_nanos(ns)))
    };
    let tick_first = |_, nanos| maps[0].tick(Duration::from_nanos(nanos));
    let half = |side: usize| side * MAPS / 2..(side + 1) * MAPS / 2;
    let tables: Vec<_> = (0..MAPS).map(|_| [const { AtomicU64::new(0) }; 968]).collect();

    let mut contest = Contest::default();
    contest.add("record", |sample| record(sample, ROUNDS, 0..MAPS));
    contest.add("lap", |sample| {
        let mut lap = probe.lap();
        time(&durations, sample, ROUNDS, 0..MAPS, |map, _| lap.record(&maps[map]))
    });
    contest.add("counter", |sample| {
        time(&durations, sample, ROUNDS, 0..MAPS, |map, _| maps[map].mob_kills(1))
    });
    // Events are timed in bursts that fit the queue, since a dropped one would be cheaper than a
    // real one. They have their own probe, so that the flushes between bursts leave the ticks alone.
    contest.add("enter", |sample| {
        event_probe.flush();
        time(&durations, sample, 10, 0..MAPS, |map, _| event_maps[map].enter(map))
    });
    contest.add("leave", |sample| {
        event_probe.flush();
        time(&durations, sample, 10, 0..MAPS, |map, _| event_maps[map].leave(map))
    });
    contest.add("enter_text", |sample| {
        event_probe.flush();
        time(&durations, sample, 10, 0..MAPS, |map, _| event_maps[map].enter("Sir Percival"))
    });
    contest.add("record_one_thread", |sample| record(sample, 2 * ROUNDS, half(0)));
    contest.add("record_two_threads", |sample| {
        in_two_threads(|side| record(sample, 2 * ROUNDS, half(side)))
    });
    contest.add("record_two_threads_one_map", |sample| {
        in_two_threads(|side| time(&durations, sample, ROUNDS, half(side), tick_first))
    });
    // The least that any shared histogram of the probe's precision can do.
    contest.add("fetch_add_to_bucket", |sample| {
        time(&durations, sample, ROUNDS, 0..MAPS, |map, nanos| {
            tables[map][usize::from(bucket_of(nanos))].fetch_add(1, Ordering::Relaxed);
        })
    });
    peers::enter(&mut contest, &durations)?;
    let mut figures = contest.run();
    figures.extend(tails_during_flushes(&probe, &maps, &durations));
    for probe in [probe, event_probe] {
        probe.shutdown();
        let health = probe.health();
        anyhow::ensure!(health.dropped_events + health.dropped_frames == 0, "dropped: {health:?}");
    }

    publish(&figures)?;
    let of = |name| figures.iter().find(|figure| figure.0 == name).map_or(f64::NAN, |it| it.1);
    for (ours, theirs, most) in [
        ("record", "prometheus_client", 0.25),
        ("record", "fetch_add", 1.5),
        ("lap", "instant_now", 1.0),
        ("record_two_threads", "record_one_thread", 1.2),
        ("enter", "prometheus_client", 2.0),
        ("leave", "prometheus_client", 2.0),
    ] {
        judge(&format!("{ours} / {theirs}"), of(ours) / of(theirs), most);
    }
    Ok(())
}

/// The mean of what two threads, started together, measure.
fn in_two_threads(measure: impl Fn(usize) -> f64 + Sync) -> f64 {
    let start = Barrier::new(2);
    let side = |side| {
        start.wait();
        measure(side)
    };
    thread::scope(|scope| {
        let other = scope.spawn(|| side(1));
        f64::midpoint(side(0), other.join().unwrap_or(f64::NAN))
    })
}

/// The 99.99th percentile of single calls, one clock read included, while the drain never rests.
fn tails_during_flushes(
    probe: &Probe,
    maps: &[Map],
    durations: &Durations,
) -> [(&'static str, f64); 2] {
    let done = AtomicBool::new(false);
    let (mut ticks, mut enters) = (Vec::new(), Vec::new());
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
