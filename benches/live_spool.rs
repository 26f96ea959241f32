//! Writes a simulated day of a live probe's spool for `store.py`: `simulate-live-spool FOLDER`.
//!
//! The world is as large as the reference world. But that simulator writes a frame each quarter
//! hour with a few sampled ticks, and this one a frame every ten seconds, with the full histograms
//! that make a real spool slow to read and a real commit large.

use std::error::Error;
use std::f64::consts::TAU;
use std::time::Duration;

use maplens_probe::{Config, Map, Probe, VirtualClock};
use maplens_sample::Simulation;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::LogNormal;

const FRAME: Duration = Duration::from_secs(10);
const FRAMES_A_DAY: u32 = 8640;
/// The next day begins too, since that is when the store finishes the first.
const FRAMES: u32 = FRAMES_A_DAY + 30;
/// A frame's hundred ticks of a map are this many samples.
const SAMPLES: u32 = 10;
/// A player changes map about every 200 s, and stays online for ten maps.
const MOVES_A_FRAME: f64 = 0.05;
const LAST_MOVE: f64 = 0.1;
const ACCOUNTS: u64 = 12_000;

struct LiveWorld {
    probe: Probe,
    maps: Vec<Map>,
    players_on: Vec<u64>,
    /// Each player who is online, and their map.
    online: Vec<(u64, usize)>,
    /// Drawn once: drawing each tick anew would be most of the work.
    tick_factors: Vec<f64>,
    rng: ChaCha8Rng,
}

impl LiveWorld {
    /// Towns draw crowds: at the peak, about a third of the maps are occupied.
    fn enter_somewhere(&mut self, player: u64) {
        let map = (self.maps.len() as f64 * 0.8 * self.rng.random::<f64>().powi(7)) as usize;
        self.maps[map].enter(player);
        self.players_on[map] += 1;
        self.online.push((player, map));
    }

    fn move_players(&mut self, wanted: usize) {
        for _ in 0..(self.online.len() as f64 * MOVES_A_FRAME) as usize {
            let chosen = self.rng.random_range(0..self.online.len());
            let (player, map) = self.online.swap_remove(chosen);
            self.maps[map].leave(player);
            self.players_on[map] -= 1;
            if !self.rng.random_bool(LAST_MOVE) {
                self.enter_somewhere(player);
            }
        }
        while self.online.len() < wanted {
            let player = self.rng.random_range(0..ACCOUNTS);
            if self.online.iter().all(|(other, _)| *other != player) {
                self.enter_somewhere(player);
            }
        }
    }

    fn report_costs(&mut self) {
        let Self { probe, maps, players_on, tick_factors, rng, .. } = self;
        let mut sampled = |usual_ns: u64, record: &dyn Fn(Duration, u32)| {
            let first = rng.random_range(0..tick_factors.len() - SAMPLES as usize);
            for factor in &tick_factors[first..][..SAMPLES as usize] {
                record(Duration::from_nanos((usual_ns as f64 * factor) as u64), 100 / SAMPLES);
            }
            first as u64
        };
        for (index, (map, &players)) in (0..).zip(maps.iter().zip(&*players_on)) {
            let usual_ns = 10_000 + index % 97 * 200 + players * 9000;
            let noise = sampled(usual_ns, &|took, weight| map.tick_weighted(took, weight)) % 20;
            if players > 0 {
                let packets = players * (90 + noise);
                map.packets_in(packets, packets * 14);
                map.packets_out(packets * 5, packets * 155);
                map.work(Duration::from_nanos(packets * 800));
                map.mob_kills(players * noise / 20);
                map.set_mobs(120 + noise);
            }
            map.set_memory_bytes(4_000_000 + index * 1000 + players * 30_000);
        }
        sampled(45_000_000, &|took, weight| probe.server_tick_weighted(took, weight));
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let folder = std::env::args().nth(1).ok_or("usage: simulate-live-spool FOLDER")?;
    let reference = Simulation::reference();
    let clock = VirtualClock::new(reference.start);
    let probe = Probe::start(Config::new(folder, &reference.server).virtual_clock(&clock))?;
    let mut rng = ChaCha8Rng::seed_from_u64(reference.seed);
    let spread = LogNormal::new(0.0, 0.3)?;
    let mut world = LiveWorld {
        maps: (0..reference.maps).map(|map| probe.register(&format!("field_{map:04}"))).collect(),
        probe,
        players_on: vec![0; reference.maps],
        online: Vec::new(),
        tick_factors: (0..100_000).map(|_| rng.sample(spread)).collect(),
        rng,
    };
    for frame in 0..FRAMES {
        // From three tenths of the peak at 08:00 to all of it at 20:00.
        let time_of_day = f64::from(frame) / f64::from(FRAMES_A_DAY);
        let share = 0.65 + 0.35 * (TAU * (time_of_day - 20.0 / 24.0)).cos();
        clock.advance(FRAME / 2);
        world.move_players((share * f64::from(reference.peak_players)) as usize);
        world.report_costs();
        clock.advance(FRAME / 2);
        world.probe.flush();
    }
    world.probe.shutdown();
    let health = world.probe.health();
    if health.dropped_events + health.dropped_frames > 0 {
        return Err(format!("the simulation lost telemetry: {health:?}").into());
    }
    Ok(())
}
