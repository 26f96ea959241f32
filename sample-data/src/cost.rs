//! What maps cost, and the quarter-hourly figures that tell the probe so.

use std::time::Duration;

use maplens_probe::{Map, Probe};
use rand::Rng;

use crate::attendance::SimulatedAttendance;
use crate::schedule::{MINUTE, QUARTER_HOUR};
use crate::world::{MapKind, MapPlan};

/// A quarter hour of 100 ms ticks.
const ROUNDS: u32 = (QUARTER_HOUR / 100) as u32;

/// Sampled ticks, as how many rounds each stands for and its length against the usual one. The
/// weights of each add up to `ROUNDS`.
type Spread = [(u32, f64)];
const EMPTY_MAP: &Spread = &[(8850, 1.0), (150, 1.6)];
const OCCUPIED_MAP: &Spread = &[(5400, 0.9), (3420, 1.15), (171, 1.9), (9, 4.0)];
/// Maps seldom stall together, so their sum is steadier than any one of them.
const WHOLE_SERVER: &Spread = &[(5400, 0.96), (3420, 1.05), (177, 1.25), (3, 1.5)];
/// In a siege, hundreds of players cast at once.
const WHOLE_SERVER_IN_SIEGE: &Spread = &[(5400, 0.92), (3380, 1.1), (190, 1.35), (30, 2.0)];

/// A tick costs `empty_us`, and `per_player_us` for each player who is not idle.
pub(crate) struct CostModel {
    pub empty_us: f64,
    pub per_player_us: f64,
    /// The factor by which the second content version changes both.
    pub after_update: f64,
}

impl CostModel {
    pub fn ordinary(kind: MapKind, mobs: u32, rng: &mut impl Rng) -> Self {
        let per_player_us = match kind {
            MapKind::Town | MapKind::Room => 6.0,
            MapKind::Field | MapKind::Dungeon => 9.0,
            MapKind::Castle => 32.0,
        };
        Self {
            empty_us: (10.0 + 0.14 * f64::from(mobs)) * rng.random_range(0.9..1.1),
            per_player_us: per_player_us * rng.random_range(0.85..1.15),
            after_update: 1.0,
        }
    }
}

fn micros(amount: f64) -> Duration {
    Duration::from_nanos((amount * 1e3) as u64)
}

/// Ticks whose mean is exactly `mean_us`.
fn sample(spread: &Spread, mean_us: f64, rng: &mut impl Rng, mut tick: impl FnMut(Duration, u32)) {
    let mut lengths = [0.0; 4];
    let mut total = 0.0;
    for (length, &(weight, usual)) in lengths.iter_mut().zip(spread) {
        *length = usual * rng.random_range(0.94..1.06);
        total += *length * f64::from(weight);
    }
    for (length, &(weight, _)) in lengths.into_iter().zip(spread) {
        tick(micros(mean_us * length * f64::from(ROUNDS) / total), weight);
    }
}

/// Reports one map's quarter hour. Gives its mean cost a round, in microseconds.
pub(crate) fn report_map(
    map: &Map,
    plan: &MapPlan,
    present: SimulatedAttendance,
    is_updated: bool,
    rng: &mut impl Rng,
) -> f64 {
    let model = &plan.cost;
    let players = present.active + 0.3 * present.idle;
    let factor = rng.random_range(0.98..1.02) * if is_updated { model.after_update } else { 1.0 };
    let tick_us = (model.empty_us + model.per_player_us * players) * factor;
    let work_us = 0.8 * present.active * factor;
    let spread = if players > 0.0 { OCCUPIED_MAP } else { EMPTY_MAP };
    sample(spread, tick_us, rng, |took, weight| map.tick_weighted(took, weight));
    map.work(micros(work_us * f64::from(ROUNDS)));
    // The rest of a tick is spent waiting for the processor.
    map.cpu(micros(0.93 * (tick_us + work_us) * f64::from(ROUNDS)));

    let cells = u64::from(plan.width * plan.height);
    let things = u64::from(plan.mobs) * 9000 + u64::from(plan.npcs) * 4000;
    map.set_memory_bytes(200_000 + cells * 24 + things + players as u64 * 30_000);
    if players > 0.0 {
        report_activity(map, plan, present, rng);
    }
    tick_us + work_us
}

fn report_activity(map: &Map, plan: &MapPlan, present: SimulatedAttendance, rng: &mut impl Rng) {
    let minutes = (QUARTER_HOUR / MINUTE) as f64;
    // Adding a random fraction rounds without bias.
    let mut count = |players: f64, per_minute: f64| {
        (players * minutes * per_minute * rng.random_range(0.8..1.2) + rng.random::<f64>()) as u64
    };
    if plan.mobs > 0 {
        map.mob_kills(count(present.active, 4.0));
    }
    if plan.npcs > 0 {
        map.npc_interactions(count(present.active, if plan.mobs > 0 { 0.05 } else { 0.6 }));
    }
    let received = count(present.active + 0.05 * present.idle, 110.0);
    map.packets_in(received, received * 14);
    // What one player does is sent to all who can see it.
    let sent = (received as f64 * (2.0 + (present.active + present.idle).sqrt())) as u64;
    map.packets_out(sent, sent * 31);
}

/// Reports the whole server's quarter hour, given what its maps cost a round. `frozen_rounds`
/// of its rounds have been reported already.
pub(crate) fn report_server(
    probe: &Probe,
    maps_us: f64,
    in_siege: bool,
    frozen_rounds: u32,
    rng: &mut impl Rng,
) {
    // Sockets, timers and saving: time that no map accounts for.
    let mean_us = maps_us * 1.06 + rng.random_range(700.0..900.0);
    let spread = if in_siege { WHOLE_SERVER_IN_SIEGE } else { WHOLE_SERVER };
    let mut reported = frozen_rounds;
    sample(spread, mean_us, rng, |took, weight| {
        probe.server_tick_weighted(took, weight - std::mem::take(&mut reported));
    });
}

/// How long a map's mobs take to come back.
pub(crate) fn respawn_time(plan: &MapPlan) -> Duration {
    micros(f64::from(plan.mobs) * 600.0)
}

/// How long a map takes to load, in milliseconds.
pub(crate) fn load_time(plan: &MapPlan, rng: &mut impl Rng) -> u64 {
    let usual = 25.0 + f64::from(plan.width * plan.height) * 0.0015 + f64::from(plan.mobs) * 0.6;
    (usual * rng.random_range(0.85..1.2)) as u64
}
