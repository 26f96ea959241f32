//! A small real-time map server with simulated players, and the probe in it.
//!
//! ```sh
//! cargo run -p maplens-probe --example map_server -- spool 30
//! maplens collect spool && maplens maps
//! ```

use std::error::Error;
use std::hint::black_box;
use std::thread;
use std::time::{Duration, Instant};

use maplens_probe::{Config, Host, LoadOutcome, LoopOptions, Map, Probe, Step};

const TICK: Duration = Duration::from_millis(100);
const UNLOAD_AFTER: Duration = Duration::from_secs(2);
/// Each map's name and number of mobs. No warp leads to the last.
const WORLD: [(&str, usize); 4] = [("harbour", 0), ("meadow", 120), ("crypt", 900), ("attic", 10)];
const PLAYERS: u32 = 6;

struct GameMap {
    lens: Map,
    mob_count: usize,
    /// Where each mob is. `None` while the map is unloaded.
    mobs: Option<Vec<f64>>,
    players: Vec<u32>,
    last_occupied: Instant,
}

impl GameMap {
    fn enter(&mut self, player: u32) {
        if self.mobs.is_none() {
            self.lens.load_started();
            let started = Instant::now();
            self.mobs = Some((0..self.mob_count).map(|mob| mob as f64).collect());
            self.lens.load_finished(started.elapsed(), LoadOutcome::Ready);
            self.lens.set_mobs(self.mob_count as u64);
        }
        self.players.push(player);
        self.lens.enter(player);
    }

    fn leave(&mut self, player: u32) {
        self.players.retain(|&other| other != player);
        self.lens.leave(player);
    }

    fn tick(&mut self) {
        for mob in self.mobs.iter_mut().flatten() {
            *mob = black_box(*mob + mob.sin());
        }
        if !self.players.is_empty() {
            self.last_occupied = Instant::now();
            let players = self.players.len() as u64;
            self.lens.packets_out(players, players * 48);
        } else if self.last_occupied.elapsed() > UNLOAD_AFTER {
            self.mobs = None;
            self.lens.unloaded();
        }
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [spool, seconds] = &arguments[..] else {
        return Err("usage: map_server SPOOL SECONDS".into());
    };
    let rounds = seconds.parse::<u32>()?.saturating_mul(10);

    let probe = Probe::start(Config::new(spool, "example"))?;
    probe.set_content_version(env!("CARGO_PKG_VERSION"));
    probe.declare_host(Host::new().can([Step::Unload]));
    let main = probe.register_loop("main", LoopOptions::with_budget(TICK));
    let mut maps = WORLD.map(|(name, mob_count)| GameMap {
        lens: probe.register(name),
        mob_count,
        mobs: None,
        players: Vec::new(),
        last_occupied: Instant::now(),
    });
    (0..PLAYERS).for_each(|player| maps[0].enter(player));

    for round in 0..rounds {
        let began = Instant::now();
        let mut recorder = main.begin_round();
        // The players take turns to walk on to the next map.
        let player = round % PLAYERS;
        if let Some(from) = maps.iter().position(|map| map.players.contains(&player)) {
            maps[from].leave(player);
            maps[(from + 1) % (WORLD.len() - 1)].enter(player);
        }

        recorder.skip();
        for map in maps.iter_mut().filter(|map| map.mobs.is_some()) {
            map.tick();
            recorder.lap(&map.lens);
        }
        if round % 600 == 0 {
            maps.iter().for_each(|map| map.lens.reconcile(&map.players));
        }

        drop(recorder);
        thread::sleep(TICK.saturating_sub(began.elapsed()));
    }

    probe.shutdown();
    probe.health().write_error.map_or(Ok(()), |error| Err(error.into()))
}
