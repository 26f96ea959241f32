//! What is put into the world for the reports to find.

use rand::Rng;
use rand::seq::SliceRandom;

use crate::world::{Appeal, MapIndex, MapKind, MapPlan, log_normal};

const ABANDONED_SHARE: f64 = 0.23;
const BURSTY_SHARE: f64 = 0.18;
/// 60 in the reference world.
const BOSSES_PER_1300_MAPS: usize = 60;
/// About this share of the peak is at a chosen destination, on average over a week.
const SETTLED_SHARE: f64 = 0.35;

pub(crate) struct Planted {
    pub expensive: Vec<MapIndex>,
    pub regressed: Vec<MapIndex>,
}

pub(crate) fn plant(maps: &mut [MapPlan], peak_players: u32, rng: &mut impl Rng) -> Planted {
    let count = maps.len();
    let mut order: Vec<_> = (0..count).collect();
    order.shuffle(rng);
    let mut is_dead_end = vec![true; count];
    for parent in maps.iter().filter_map(|map| map.parent) {
        is_dead_end[parent] = false;
    }

    // Dead ends first, so that passers-by do not add to the players that these are meant to have.
    let mut hunting: Vec<_> = order.iter().copied().filter(|&map| maps[map].mobs > 0).collect();
    hunting.sort_by_key(|&map| !is_dead_end[map]);
    let of_each_kind = (count / 400).clamp(1, 3);
    let mut unused = hunting.iter().copied();
    let mut take = |wanted| unused.by_ref().take(wanted).collect::<Vec<_>>();
    let costly_empty = take(of_each_kind);
    let costly_per_player = take(of_each_kind);
    let regressed = take(of_each_kind.min(2));
    let expensive = [costly_empty.as_slice(), &costly_per_player].concat();

    let is_free = |map: &MapIndex| !expensive.contains(map) && !regressed.contains(map);
    let is_spare = |&map: &MapIndex| is_dead_end[map] && maps[map].kind != MapKind::Castle;
    let spare: Vec<_> = order.iter().copied().filter(is_free).filter(is_spare).collect();
    let mut spare = spare.into_iter();
    for map in spare.by_ref().take((count as f64 * ABANDONED_SHARE) as usize) {
        maps[map].appeal = Appeal::Abandoned;
    }
    for map in spare.take((count as f64 * BURSTY_SHARE) as usize) {
        maps[map].appeal = Appeal::Bursts((0.8 * log_normal(0.8, rng)).min(4.0));
    }
    let lairs = order.iter().copied().filter(is_free).filter(|&map| maps[map].mobs > 0);
    for map in lairs.take(count * BOSSES_PER_1300_MAPS / 1300).collect::<Vec<_>>() {
        maps[map].has_boss = true;
    }

    let total_weight: f64 = maps.iter().map(|map| steady_weight(map.appeal)).sum();
    let keeping = |players: f64| {
        let share = players / (SETTLED_SHARE * f64::from(peak_players));
        Appeal::Steady(total_weight * share.min(0.1))
    };
    for &map in &costly_empty {
        // A script that never sleeps.
        maps[map].cost.empty_us += rng.random_range(450.0..900.0);
        maps[map].appeal = keeping(0.1);
    }
    for &map in &costly_per_player {
        // Mobs that search for a path to every player on every tick.
        maps[map].cost.per_player_us = rng.random_range(180.0..240.0);
        maps[map].appeal = keeping(2.5);
    }
    for &map in &regressed {
        // Plain to `compare`, yet not enough to make the map expensive.
        maps[map].cost.after_update = 1.7;
        maps[map].appeal = keeping(12.0);
    }
    Planted { expensive, regressed }
}

pub(crate) fn steady_weight(appeal: Appeal) -> f64 {
    match appeal {
        Appeal::Steady(weight) => weight,
        _ => 0.0,
    }
}
