//! The whole probe's processor time, memory and spool, under a simulated world at its peak.
//!
//! Processor time and memory are the whole process's, less what the same simulation takes with a
//! no-op probe.

use std::hint::black_box;
use std::process::ExitCode;
use std::thread;
use std::time::{Duration, Instant, UNIX_EPOCH};

use anyhow::Context;
use cpu_time::ProcessTime;
use maplens_probe::{Config, Loop, LoopOptions, Map, Phase, Probe, VirtualClock};
use maplens_probe_benches::Target::AtMost;
use maplens_probe_benches::{Durations, MAPS, judge, map_name, publish};
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};

const PLAYERS: usize = 2000;
const ROUND: Duration = Duration::from_millis(100);
const REAL_ROUNDS: u32 = 300;
/// Memory is measured over five minutes of rounds, after which a probe starts its histograms again.
const MEMORY_ROUNDS: u32 = 3000;
/// Those rounds, and the flushes, come this many times as often as on a server.
const SPEED_UP: u32 = 10;
/// An hour, which holds one change of file and every kind of frame.
const VIRTUAL_ROUNDS: usize = 36_000;

struct World {
    main: Loop,
    maps: Vec<Map>,
    players_on: Vec<Vec<usize>>,
    map_of: Vec<usize>,
    durations: Durations,
    rng: StdRng,
}

impl World {
    fn new(probe: &Probe) -> Self {
        let mut world = Self {
            main: probe.register_loop("main", LoopOptions::with_budget(ROUND)),
            maps: (0..MAPS).map(|map| probe.register(&map_name(map))).collect(),
            players_on: vec![Vec::new(); MAPS],
            map_of: vec![0; PLAYERS],
            durations: Durations::default(),
            rng: StdRng::seed_from_u64(2),
        };
        (0..PLAYERS).for_each(|player| world.warp(player));
        world
    }

    /// Towns draw crowds: about 400 maps are occupied at a time.
    fn warp(&mut self, player: usize) {
        let to = (1000.0 * self.rng.random::<f64>().powi(7)) as usize;
        let from = std::mem::replace(&mut self.map_of[player], to);
        self.players_on[from].retain(|&other| other != player);
        self.players_on[to].push(player);
        self.maps[from].leave(player);
        self.maps[to].enter(player);
    }

    fn round(&mut self, round: usize) {
        let mut recorder = self.main.recorder();
        let mut total_ns = 0;
        for (index, map) in self.maps.iter().enumerate() {
            // The clock is read as a real host reads it, but the duration is simulated.
            black_box(recorder.skip());
            let nanos = self.durations.nanos(round, index);
            recorder.tick(map, Duration::from_nanos(nanos));
            total_ns += nanos;
            let players = self.players_on[index].len() as u64;
            if players == 0 {
                continue;
            }
            map.packets_in(players, players * 24);
            map.packets_out(players * 5, players * 300);
            if (round + index).is_multiple_of(10) {
                recorder.work(map, Phase::NONE, Duration::from_nanos(nanos / 2));
                map.mob_kills(players / 4 + nanos % 2);
                map.npc_interactions(u64::from(nanos.is_multiple_of(16)));
                map.set_mobs(120 + nanos % 10);
                map.set_npcs(12);
                map.set_memory_bytes(4_000_000 + players * 20_000);
            }
            if (round + index).is_multiple_of(600) {
                map.reconcile(&self.players_on[index]);
            }
        }
        drop(recorder);
        self.main.round(Duration::from_nanos(total_ns));
        // Each player changes map about every 200 s.
        let player = self.rng.random_range(0..PLAYERS);
        self.warp(player);
    }
}

fn resident_mib() -> anyhow::Result<f64> {
    let stats = memory_stats::memory_stats().context("cannot read the process's memory use")?;
    Ok(stats.physical_mem as f64 / f64::from(1 << 20))
}

/// Gives megabytes of spool a day.
fn virtual_hour() -> anyhow::Result<f64> {
    let spool = tempfile::tempdir()?;
    let clock = VirtualClock::new(UNIX_EPOCH + Duration::from_secs(1_800_000_000));
    let probe = Probe::start(Config::new(spool.path(), "bench").virtual_clock(&clock))?;
    let mut world = World::new(&probe);
    for round in 1..=VIRTUAL_ROUNDS {
        world.round(round);
        clock.advance(ROUND);
        if round % 100 == 0 {
            probe.flush();
        }
    }
    let health = probe.health();
    anyhow::ensure!(health.dropped_events + health.dropped_frames == 0, "dropped: {health:?}");
    Ok(health.bytes_written as f64 * 24.0 / 1e6)
}

/// Gives the percentage of one core.
fn cpu_percent(probe: Probe) -> f64 {
    let mut world = World::new(&probe);
    let start = Instant::now();
    let cpu = ProcessTime::now();
    for round in 1..=REAL_ROUNDS {
        world.round(round as usize);
        thread::sleep((ROUND * round).saturating_sub(start.elapsed()));
    }
    // The last frame has histograms, which so count more often here than on a server.
    probe.shutdown();
    100.0 * cpu.elapsed().div_duration_f64(start.elapsed())
}

/// Gives the most that the process held, with the probe's own thread draining it.
fn most_memory(probe: Probe, rounds: u32) -> anyhow::Result<f64> {
    let mut world = World::new(&probe);
    let mut memory = 0f64;
    for round in 1..=rounds {
        world.round(round as usize);
        memory = memory.max(resident_mib()?);
        thread::sleep(ROUND / SPEED_UP);
    }
    // The frame with the histograms is the largest, and its memory may soon be given back.
    thread::scope(|scope| {
        let shutdown = scope.spawn(|| probe.shutdown());
        while !shutdown.is_finished() {
            memory = memory.max(resident_mib()?);
        }
        Ok(memory)
    })
}

fn main() -> anyhow::Result<ExitCode> {
    let spool = tempfile::tempdir()?;
    let config = Config::new(spool.path(), "bench");
    // Memory comes first, since an allocator keeps some of what an earlier probe has freed.
    let base_memory = most_memory(Probe::noop(), 1)?;
    let sped_up = config.clone().flush_interval(Duration::from_secs(10) / SPEED_UP);
    let process_memory = most_memory(Probe::start(sped_up)?, MEMORY_ROUNDS)?;
    let memory = process_memory - base_memory;
    let without_probe = cpu_percent(Probe::noop());
    let with_probe = cpu_percent(Probe::start(config)?);
    let cpu_percent = with_probe - without_probe;
    let spool_mb = virtual_hour()?;
    publish(&[
        ("process_cpu_percent", with_probe),
        ("process_memory_mib", process_memory),
        ("cpu_percent", cpu_percent),
        ("memory_mib", memory),
        ("spool_mb_a_day", spool_mb),
    ])?;
    Ok(judge([
        ("percent of one core".into(), cpu_percent, AtMost(0.7)),
        ("MiB of memory".into(), memory, AtMost(12.0)),
        ("MB of spool a day".into(), spool_mb, AtMost(300.0)),
    ]))
}
