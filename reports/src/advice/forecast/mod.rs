//! Fits the forecast that replaces a plan's unload time-outs, at the same cost.
//!
//! A source's rate is the gaps of the map that its players ended, a party counting once, over the
//! weighted time that players spent on it while the map was empty. It is pulled toward the map's
//! mean while that time is short. Each map keeps the eight sources that ended most gaps.
//!
//! `keep_rate` is the lowest that uses no more idle memory-time than the time-outs that it
//! replaces; under `--max-cold-loads`, the highest that has no more cold loads. `preload_rate`
//! gives the fewest cold loads while loads of all kinds stay under those of one fixed time-out.

mod prices;
mod rates;
mod trial;

use maplens_policy::{Forecast, MapForecast, NEVER, Source, Timeouts};
use maplens_summary::{DAY_MS, MOVES_STEP_MS};
use prices::{Priced, Prices};
use rates::Rates;
pub use trial::{ForecastTrial, ForecastVerdict, Tried};

use super::fitting::Plan;
use super::fitting::goal::Goal;
use super::judging::validation::fixed_cold_loads;
use super::replaying::walk::ReplayedServer;
use super::timeouts::millis;
use super::world::{Constraint, Period, PolicyWorld};

/// On the fitted days, loads of all kinds may come to this share of one fixed time-out's. The rest
/// is room for other days to differ.
const MOST_LOADS: f64 = 0.97;
/// Sweeping at every step of the moves doubles the work, and gains next to nothing.
const EXACT_SWEEP_MS: i64 = 2 * MOVES_STEP_MS;
/// Sweeps this far apart cannot follow a player from map to map.
const COARSE_SWEEP_S: u32 = 300;
/// How often the rates are chosen again, where a replay finds them over the goal.
const CORRECTIONS: usize = 3;

/// What the forecast's maps may use or cause, or what they did.
#[derive(Clone, Copy, Default)]
struct ForecastCost {
    idle_memory_time: f64,
    cold_loads: f64,
}

/// The plan with a forecast, or `None` if that would decide no map. The history must have its moves.
pub(crate) fn fit(world: &PolicyWorld, period: &Period, plan: &Plan, goal: Goal) -> Option<Plan> {
    let unloads = |timeouts: &Option<Timeouts>| timeouts.is_some_and(|own| own.unload_ms != NEVER);
    let mut timed = world.candidates.iter().zip(&plan.timeouts);
    timed.find(|(map, timeouts)| map.constraint == Constraint::Free && unloads(timeouts))?;
    let maps = Vec::from_iter(world.candidates.iter().map(|candidate| candidate.map));
    let servers = ReplayedServer::all(world.history, &maps);
    let mut forecast = without_maps(world);
    let mut decided = Vec::new();
    for server in &servers {
        let fitted = rates::fit(server, period.span, &forecast);
        let each = server.maps.iter().zip(fitted).map(|((at, _), rates)| (*at, server, rates));
        decided.extend(
            each.filter(|(at, _, rates)| rates.gaps_ended > 0 && is_free(world, plan, *at)),
        );
    }
    decided.sort_unstable_by_key(|(at, ..)| *at);
    let weights = decided.iter().map(|(at, ..)| world.candidates[*at].weight.whole);
    let mean_weight = weights.reduce(|sum, weight| sum + weight)? / decided.len() as f64;
    let entries = decided.iter().map(|(at, server, rates)| {
        entry(world, period, (*at, server), rates, forecast.sweep_s, mean_weight)
    });
    forecast.maps = entries.collect();

    // An idle map weighs what it does under its time-outs, which may have evicted its mobs.
    let cost_of = |at: usize| {
        let candidate = &world.candidates[at];
        let curve = &period.curves[at];
        let timeouts = plan.timeouts_of(world, at);
        let point = curve.at(timeouts.unload_ms);
        let idle_memory_time = world.idle_memory_time(candidate, curve, timeouts);
        let weight = match point.idle_ms {
            0 => candidate.weight.whole,
            idle_ms => idle_memory_time / idle_ms as f64,
        };
        (ForecastCost { idle_memory_time, cold_loads: point.cold_loads as f64 }, weight)
    };
    let sum = |places: &mut dyn Iterator<Item = usize>| {
        places.map(|at| cost_of(at).0).fold(ForecastCost::default(), |sum, cost| ForecastCost {
            idle_memory_time: sum.idle_memory_time + cost.idle_memory_time,
            cold_loads: sum.cold_loads + cost.cold_loads,
        })
    };
    let whole = sum(&mut (0..maps.len()));
    let own = sum(&mut decided.iter().map(|(at, ..)| *at));
    let fixed = fixed_cold_loads(world, period, whole.idle_memory_time);
    let most_loads = (MOST_LOADS * fixed - (whole.cold_loads - own.cold_loads)).max(own.cold_loads);
    let mut prices = Prices::default();
    for server in &servers {
        prices.add(server, |at| cost_of(at).1, period.span, &forecast);
    }

    let is_by_cold_loads = !goal.caps_memory() && goal.max_cold_loads.is_some();
    let is_exact = world.candidates.iter().all(|candidate| candidate.weight.mobs == 0.0);
    let allowed =
        (!is_exact && !is_by_cold_loads).then(|| plan.score(world, period).idle_memory_time);
    // No time-out suits a map that is empty only at night, but a forecast does. It decides only maps
    // that may be unloaded, so such a map gets a time-out that a host without it would seldom reach.
    let mut plan = plan.clone();
    for (at, ..) in &decided {
        let Timeouts { evict_ms, unload_ms } = plan.timeouts_of(world, *at);
        plan.timeouts[*at] = Some(Timeouts::new(evict_ms, unload_ms.min(DAY_MS)));
    }
    let peak_cap = goal.peak_weight(world, period);
    let mut limit = own;
    for _ in 0..=CORRECTIONS {
        let best = choose(&prices, limit, most_loads, is_by_cold_loads)?;
        forecast.keep_rate = best.keep_rate;
        forecast.preload_rate = best.preload_rate;
        let tried = Plan { forecast: Some(forecast.clone()), ..plan.clone() };
        if allowed.or(peak_cap).is_none() {
            return Some(tried);
        }
        let score = tried.score(world, period);
        let over_mean = allowed.map_or(0.0, |allowed| score.idle_memory_time - allowed);
        let over_peak = peak_cap.map_or(0.0, |cap| (score.peak_weight - cap) * period.observed_ms);
        let excess = over_mean.max(over_peak);
        if excess <= 0.0 {
            return Some(tried);
        }
        limit.idle_memory_time = best.idle_memory_time - excess;
    }
    None
}

/// Rules, pins and weekly crowds come before a forecast.
fn is_free(world: &PolicyWorld, plan: &Plan, at: usize) -> bool {
    let has_windows = plan.preloads.get(&at).is_some_and(|windows| !windows.is_empty());
    world.candidates[at].constraint == Constraint::Free && !has_windows
}

/// The constants were tuned on ten-minute polls of a real realm, and on the simulator's exact times.
fn without_maps(world: &PolicyWorld) -> Forecast {
    let intervals =
        world.history.servers.iter().filter_map(|server| server.summary.poll_interval_ms);
    let sweep_s = (intervals.max().unwrap_or(EXACT_SWEEP_MS) / 1000).clamp(1, 86_400) as u32;
    let is_coarse = sweep_s >= COARSE_SWEEP_S;
    Forecast {
        sweep_s,
        keep_rate: 1.0,
        preload_rate: None,
        settle_s: (sweep_s * 2 / 3).max(60),
        settled_share: if is_coarse { 0.2 } else { 0.02 },
        return_s: if is_coarse { 5400 } else { 1200 },
        mean_s: if is_coarse { 0 } else { 1800 },
        maps: Vec::new(),
    }
}

fn entry(
    world: &PolicyWorld,
    period: &Period,
    (at, server): (usize, &ReplayedServer),
    rates: &Rates,
    sweep_s: u32,
    mean_weight: f64,
) -> MapForecast {
    let candidate = &world.candidates[at];
    let floor_ms = match candidate.is_kept_for_being_busy(&period.curves[at]) {
        true => millis(world.settings.min_timeout).max(world.baseline.unload_ms),
        false => millis(world.settings.min_timeout),
    };
    // A poll finds a map that has been empty for up to an interval already.
    let is_polled = candidate.map.poll_interval_ms(world.history).is_some();
    let floor_s = u32::try_from(floor_ms.unsigned_abs().div_ceil(1000)).unwrap_or(u32::MAX);
    let sources = rates.sources.iter().map(|&(source, rate)| Source {
        map: server.maps[source].1.name.to_string(),
        rate: rounded(rate),
    });
    MapForecast {
        map: candidate.map.name.to_string(),
        weight: rounded((candidate.weight.whole / mean_weight).clamp(1e-5, 1e5)),
        min_idle_s: if is_polled && floor_s < sweep_s { 0 } else { floor_s },
        server_rate: rounded(rates.server),
        return_rate: if sweep_s >= COARSE_SWEEP_S { 0.18 } else { 1.0 },
        sources: sources.collect(),
    }
}

/// To three figures, for whoever reads the file.
fn rounded(value: f64) -> f32 {
    format!("{:.2e}", value.min(1e9)).parse().unwrap_or(0.0)
}

/// The fewest cold loads within the limit's idle memory-time, or the reverse.
fn choose(
    prices: &Prices,
    limit: ForecastCost,
    most_loads: f64,
    is_by_cold_loads: bool,
) -> Option<Priced> {
    let within = prices.curves().filter_map(|curve| match is_by_cold_loads {
        true => curve.into_iter().rfind(|priced| priced.cold_loads <= limit.cold_loads),
        false => curve.into_iter().find(|priced| priced.idle_memory_time <= limit.idle_memory_time),
    });
    let rank = |priced: &Priced| {
        let excess = (priced.cold_loads + priced.preloads - most_loads).max(0.0);
        (
            excess,
            if is_by_cold_loads { priced.idle_memory_time } else { priced.cold_loads },
            priced.preloads,
        )
    };
    within.min_by(|a, b| rank(a).partial_cmp(&rank(b)).unwrap_or(std::cmp::Ordering::Equal))
}
