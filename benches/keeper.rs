//! What the keeper costs a host, with a forecast for every map: `cargo bench -p maplens-keeper`.
//!
//! It runs in real time, so that each round meets the cold caches that it would in a server. The
//! cost is the host's time in the keeper's calls, plus the processor time of the keeper's threads,
//! which only Linux tells. Exits 1 if a target is missed.

use std::error::Error;
use std::process::ExitCode;
use std::time::{Duration, Instant};
use std::{fs, thread};

use maplens_keeper::{Config, Keeper, Residency};
use maplens_probe::Probe;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};

const PLAYERS: usize = 2000;
const MAPS: [usize; 2] = [1300, 10_000];
const ROUND: Duration = Duration::from_millis(100);
/// Two sweeps.
const ROUNDS: u32 = 300;
/// Each player moves every 100 seconds.
const MOVES_EACH_ROUND: usize = 2;
const MOST_OF_A_CORE: f64 = 0.001;

fn policy(maps: usize) -> Value {
    let forecasts = (0..maps).map(|map| {
        let sources =
            (1..=8).map(|n| json!({"map": ((map + n * n) % maps).to_string(), "rate": 1}));
        json!({"map": map.to_string(), "weight": 1, "min_idle_s": 5, "server_rate": 0.0001,
            "return_rate": 0.1, "sources": Vec::from_iter(sources)})
    });
    json!({"maps": [], "default": {"evict_mobs_after_s": 5, "unload_after_s": 10},
        "forecast": {"sweep_s": 15, "keep_rate": 2, "preload_rate": 4, "settle_s": 60,
            "settled_share": 0.05, "return_s": 1200, "mean_s": 1800,
            "maps": Vec::from_iter(forecasts)}})
}

fn keeper_threads_time() -> Result<Duration, Box<dyn Error>> {
    let mut total = Duration::ZERO;
    for task in fs::read_dir("/proc/self/task")? {
        let task = task?.path();
        if matches!(
            fs::read_to_string(task.join("comm"))?.trim(),
            "maplens-keeper" | "maplens-bosses"
        ) {
            let figures = fs::read_to_string(task.join("schedstat"))?;
            total += Duration::from_nanos(figures.split(' ').next().unwrap_or_default().parse()?);
        }
    }
    Ok(total)
}

fn share_of_a_core(map_count: usize) -> Result<f64, Box<dyn Error>> {
    let folder = tempfile::tempdir()?;
    let path = |name| folder.path().join(name);
    fs::write(path("policy.json"), policy(map_count).to_string())?;
    let probe = Probe::start(maplens_probe::Config::new(path("spool"), "bench"))?;
    let keeper =
        Keeper::start(&probe, Config::new(path("policy.json"), path("state")).active(true))?;
    let maps = Vec::from_iter((0..map_count).map(|map| probe.register(&map.to_string())));
    maps.iter().for_each(|map| _ = keeper.manage(map, 0, Residency::Unloaded));
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let mut move_player = |player: usize| {
        let map = &maps[rng.random_range(0..map_count)];
        let _admission = keeper.ensure_loaded(map, |_| Ok::<_, ()>(()));
        map.enter(player);
    };
    (0..PLAYERS).for_each(&mut move_player);
    // A file that was just written is read again for a while.
    thread::sleep(Duration::from_secs(4));

    let started = Instant::now();
    let threads_before = keeper_threads_time()?;
    let mut in_calls = Duration::ZERO;
    let mut longest = Duration::ZERO;
    let mut tasks = 0;
    let mut players = (0..PLAYERS).cycle();
    for _ in 0..ROUNDS {
        thread::sleep(ROUND);
        let round = Instant::now();
        players.by_ref().take(MOVES_EACH_ROUND).for_each(&mut move_player);
        while let Some(task) = keeper.next_due() {
            tasks += u32::from(task.done());
        }
        let took = round.elapsed();
        in_calls += took;
        longest = longest.max(took);
    }
    let cost = in_calls + keeper_threads_time()? - threads_before;
    let share = cost.div_duration_f64(started.elapsed());
    let percent = share * 100.0;
    println!(
        "{map_count} maps: {percent:.4}% of a core; {tasks} tasks; longest round {longest:.1?}"
    );
    Ok(share)
}

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let usual = share_of_a_core(MAPS[0])?;
    let large = share_of_a_core(MAPS[1])?;
    let growth = large / usual;
    let most_growth = MAPS[1] as f64 / MAPS[0] as f64;
    let is_met = usual < MOST_OF_A_CORE && growth <= most_growth;
    println!(
        "targets: under {}% of a core, and growth of at most {most_growth:.1}x; it grew {growth:.1}x: {}",
        MOST_OF_A_CORE * 100.0,
        if is_met { "met" } else { "MISSED" }
    );
    Ok(if is_met { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
