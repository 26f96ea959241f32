//! The real clock, the drain thread, and many threads at once.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::thread;
use std::time::Duration;

use maplens_probe::{Config, Probe};
use maplens_spool::{Frame, Measure};

use crate::rig::{self, sum, wait_until};

const OFTEN: Duration = Duration::from_millis(10);

fn frames_of(settings: fn(Config) -> Config, host: impl FnOnce(&Probe)) -> Vec<Frame> {
    let spool = tempfile::tempdir().unwrap();
    host(&Probe::start(settings(Config::new(spool.path(), "server"))).unwrap());
    rig::frames(spool.path())
}

#[test]
fn totals_are_exact_when_many_threads_share_maps_with_the_drain() {
    const TICKS: u64 = 400_000;
    let frames = frames_of(
        |config| config.flush_interval(OFTEN),
        |probe| {
            thread::scope(|scope| {
                for first in 0..8 {
                    scope.spawn(move || {
                        let maps = ["a", "b", "c"].map(|name| probe.register(name));
                        for nanos in (first..TICKS).step_by(8) {
                            maps[nanos as usize % 3].tick(Duration::from_nanos(nanos));
                            maps[0].mob_kills(2);
                            if nanos % 100 == 0 {
                                maps[1].enter(nanos);
                            }
                        }
                    });
                }
            });
        },
    );
    assert_eq!(sum(&frames, |totals| totals.ticks), TICKS);
    assert_eq!(sum(&frames, |totals| totals.tick_ns), TICKS * (TICKS - 1) / 2);
    let totals = || frames.iter().flat_map(|frame| &frame.totals);
    assert_eq!(totals().map(|totals| totals.tick_max_ns).max(), Some(TICKS - 1));
    let kills = totals()
        .flat_map(|totals| &totals.measures)
        .filter(|measure| measure.0 == Measure::MobKills);
    assert_eq!(kills.map(|measure| measure.1).sum::<u64>(), 2 * TICKS);
    let buckets =
        frames.iter().flat_map(|frame| &frame.histograms).flat_map(|buckets| &buckets.counts);
    assert_eq!(buckets.map(|bucket| bucket.1).sum::<u64>(), TICKS);
    assert_eq!(frames.iter().map(|frame| frame.events.len() as u64).sum::<u64>(), TICKS / 100);
}

#[test]
fn ten_thousand_players_logging_in_at_once_lose_nothing() {
    let frames = frames_of(
        |config| config,
        |probe| {
            let town = &probe.register("town");
            thread::scope(|scope| {
                for first in 0..4 {
                    scope.spawn(move || {
                        for player in (first..10_000).step_by(4) {
                            town.enter(player);
                            probe.active(player);
                        }
                    });
                }
            });
            probe.shutdown();
            assert_eq!(probe.players_by_map(), [("town".to_owned(), 10_000)]);
        },
    );
    assert_eq!(frames.iter().map(|frame| frame.events.len()).sum::<usize>(), 20_000);
}

#[test]
fn the_drain_flushes_unasked() {
    let frames = frames_of(
        |config| config.flush_interval(OFTEN),
        |probe| {
            probe.register("town").enter(1);
            wait_until(|| !probe.players_by_map().is_empty());
        },
    );
    assert!(frames.iter().any(|frame| !frame.last && frame.events.len() == 1));
}

#[test]
fn a_stale_handle_never_writes_to_the_map_that_took_its_place() {
    let rig = rig::Rig::new();
    let victim = Mutex::new(rig.probe.register("noisy"));
    let calls = AtomicU64::new(0);
    let done = AtomicBool::new(false);
    thread::scope(|scope| {
        scope.spawn(|| {
            while !done.load(Ordering::Relaxed) {
                let map = victim.lock().unwrap().clone();
                for _ in 0..100 {
                    map.tick(Duration::from_nanos(500));
                    map.mob_kills(1);
                }
                calls.fetch_add(100, Ordering::Release);
            }
        });
        wait_until(|| calls.load(Ordering::Acquire) > 0);
        for _ in 0..2_000 {
            let noisy = victim.lock().unwrap().clone();
            noisy.release();
            rig.probe.register("silent").release();
            let noisy = rig.probe.register("noisy");
            *victim.lock().unwrap() = noisy;
        }
        done.store(true, Ordering::Relaxed);
    });
    rig.probe.shutdown();
    let frames = rig.frames();
    assert!(sum(&frames, |totals| totals.ticks) > 0);
    // Noisy maps have the odd ids, and silent ones the even.
    let mut totals = frames.iter().flat_map(|frame| &frame.totals);
    assert_eq!(totals.find(|totals| totals.map % 2 == 0), None);
}
