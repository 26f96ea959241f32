//! From what each time-out did to a map to what it can be expected to do.
//!
//! A map's gaps give the rate at which players come back at each age of a gap (its hazard). Taken
//! as they are, these rates promise too much: the search picks the maps that were lucky. So each
//! is blended with the rate of the maps that players return to about as often.

use std::collections::BTreeMap;

use maplens_policy::NEVER;
use maplens_summary::DAY_MS;

use super::allocate::Offer;
use super::eviction::EvictionRule;
use crate::advice::world::curve::{Band, Curve};
use crate::advice::world::{Candidate, Constraint, Period, PolicyWorld};

/// Peers are judged by their returns within this many baseline time-outs, where choices fall.
const PEER_HORIZON: i64 = 4;
/// Maps are classed by the logarithm of that rate, in steps of this size.
const CLASS_WIDTH: f64 = 0.08;
/// Classes count for less with distance, and for nothing from this far: rates 38% apart.
const CLASS_REACH: i32 = 4;
/// A map's own count weighs as much as its peers' rate where that predicts this many returns.
const PEER_RETURNS: f64 = 60.0;
/// A map whose chi-squared against its peers is over this many times what chance gives has a
/// pattern of its own, such as a timetable, and is believed the more (after James and Stein).
const CHANCE: f64 = 2.0;
/// Imagined gaps that end within the baseline's time-out, and imagined ones that never end. Alone
/// they make the baseline the best choice.
const PRIOR_RETURNS: f64 = 2.0;
const PRIOR_ABSENCES: f64 = 1.0;
/// The imagined gaps count half beside this many real ones.
const PRIOR_HALVED_AT: f64 = 10.0;
/// A cold load that is only expected is worth at most this many baseline time-outs of idling, so
/// that memory is not spent merely because it is there.
const MAX_IDLE_PER_EXPECTED_LOAD: f64 = 20.0;
/// Breaks the tie for a map that is in use most of the time, though not busy. Counting its first
/// loads in full takes memory from cold loads, which are far more.
const FIRST_LOAD_TIE_BREAK: f64 = 0.25;

/// Each map's time-outs on offer, rising, with their measured and their expected outcomes.
/// Under a cap on loaded maps, every map that may be unloaded needs a time-out.
pub(super) fn choices(
    world: &PolicyWorld,
    period: &Period,
    eviction: EvictionRule,
    is_capped: bool,
) -> Vec<Vec<Offer>> {
    let baseline_ms = world.baseline_ms().max(world.common_ladder[0]);
    let mut classes = BTreeMap::<i32, Vec<Band>>::new();
    for curve in period.curves.iter().filter(|curve| curve.returns > 0) {
        let bands = || curve.bands(&world.rungs);
        add(classes.entry(class_of(bands(), baseline_ms)).or_default(), bands(), 1.0);
    }
    let mut peers_by_class = BTreeMap::<i32, Vec<Band>>::new();
    let maps = world.with(period).map(|(candidate, curve)| {
        let mut offered = candidate.offered(curve, world.baseline_ms());
        if is_capped && candidate.constraint == Constraint::Free && offered.len() > 1 {
            offered.retain(|timeout_ms| *timeout_ms != NEVER);
        }
        if offered.len() == 1 {
            return choices_of(world, (candidate, curve), &offered, &[], eviction);
        }
        let bands = Vec::from_iter(curve.bands(&world.rungs));
        let own = class_of(bands.iter().copied(), baseline_ms);
        let peers = peers_by_class.entry(own).or_insert_with(|| {
            let mut peers = Vec::new();
            for (class, bands) in classes.range(own - CLASS_REACH + 1..own + CLASS_REACH) {
                let nearness = f64::from(CLASS_REACH - (class - own).abs());
                add(&mut peers, bands.iter().copied(), nearness);
            }
            peers
        });
        choices_of(world, (candidate, curve), &offered, &expected_returns(&bands, peers), eviction)
    });
    maps.collect()
}

fn class_of(bands: impl Iterator<Item = Band>, baseline_ms: i64) -> i32 {
    let horizon = baseline_ms.saturating_mul(PEER_HORIZON);
    let bands = bands.take_while(|band| band.up_to_ms <= horizon);
    let prior = (1.0, 3.0 * baseline_ms as f64);
    let (returns, ms) =
        bands.fold(prior, |sum, band| (sum.0 + band.returns, sum.1 + band.waited_ms));
    ((returns / ms).ln() / CLASS_WIDTH).round() as i32
}

fn add(sums: &mut Vec<Band>, bands: impl Iterator<Item = Band>, weight: f64) {
    for (at, band) in bands.enumerate() {
        if at == sums.len() {
            sums.push(Band { returns: 0.0, waited_ms: 0.0, ..band });
        }
        sums[at].returns += weight * band.returns;
        sums[at].waited_ms += weight * band.waited_ms;
    }
}

/// The map's bands, with returns as they can be expected.
fn expected_returns(bands: &[Band], peers: &[Band]) -> Vec<Band> {
    let pairs = || {
        (bands.iter().copied())
            .zip(peers)
            .map(|(own, peers)| (own, own.waited_ms * peers.returns / peers.waited_ms.max(1.0)))
    };
    let misfit: f64 =
        pairs().map(|(own, usual)| (own.returns - usual).powi(2) / (usual + 1.0)).sum();
    let by_chance: f64 = pairs().map(|(_, usual)| CHANCE * usual / (usual + 1.0)).sum();
    let distinct = if misfit > by_chance { 1.0 - by_chance / misfit } else { 0.0 };
    let blended = pairs().map(|(own, usual)| {
        let trust = distinct.max(usual / (usual + PEER_RETURNS));
        Band { returns: trust * own.returns + (1.0 - trust) * usual, ..own }
    });
    blended.collect()
}

fn choices_of(
    world: &PolicyWorld,
    (candidate, curve): (&Candidate, &Curve),
    offered: &[i64],
    expected: &[Band],
    eviction: EvictionRule,
) -> Vec<Offer> {
    let baseline_ms = candidate.nearest_allowed(world.tuned.timeout_ms(candidate.baseline)) as f64;
    let prior = PRIOR_HALVED_AT / (PRIOR_HALVED_AT + curve.returns as f64);
    let weight = world.freed_weight(candidate);
    let choice = |&timeout_ms: &i64| {
        let timeouts = eviction.timeouts(world, (candidate, curve), timeout_ms, false);
        let idle = world.idle_memory_time(candidate, curve, timeouts);
        let point = curve.at(timeout_ms);
        let later = expected.iter().filter(|band| band.up_to_ms > timeout_ms);
        let reach = (timeout_ms as f64).min(baseline_ms.max(DAY_MS as f64) * 2.0);
        let covered = (reach / baseline_ms).min(1.0);
        let prior_idle = PRIOR_RETURNS * baseline_ms.min(reach) * (1.0 - covered / 2.0)
            + PRIOR_ABSENCES * reach * (1.0 - curve.occupancy());
        // Only a map that is always loaded spares its first player the wait.
        let first_loads = match timeout_ms {
            NEVER => 0.0,
            _ if curve.is_busy() => curve.first_loads as f64,
            _ if curve.occupancy() >= 0.5 => FIRST_LOAD_TIE_BREAK,
            _ => 0.0,
        };
        Offer {
            timeout_ms,
            cold_loads: point.cold_loads,
            idle,
            expected_cold_loads: later.map(|band| band.returns).sum::<f64>()
                + prior * PRIOR_RETURNS * (1.0 - covered)
                + first_loads,
            expected_idle: idle + weight * prior * prior_idle,
        }
    };
    let mut choices: Vec<Offer> = offered.iter().map(choice).collect();
    let mut worthy = choices[0];
    for choice in &mut choices[1..] {
        let saved = worthy.expected_cold_loads - choice.expected_cold_loads;
        let added_ms =
            (choice.expected_idle - worthy.expected_idle) / weight.max(f64::MIN_POSITIVE);
        if choice.cold_loads < worthy.cold_loads
            || saved * MAX_IDLE_PER_EXPECTED_LOAD * baseline_ms >= added_ms
        {
            worthy = *choice;
        } else {
            choice.expected_cold_loads = worthy.expected_cold_loads;
        }
    }
    choices
}
