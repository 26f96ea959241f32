//! Where players go next, and for how long.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use rand::Rng;

use crate::planted::steady_weight;
use crate::schedule::{DAY, HOUR, MINUTE, Millis};
use crate::world::{Appeal, MapIndex, MapKind, MapPlan, log_normal};

pub(crate) struct Itinerary {
    /// The running total of the maps' steady weights.
    weights: Vec<f64>,
    castles: Vec<MapIndex>,
    /// Maps that the next free player goes to, once their time has come.
    errands: BinaryHeap<Reverse<(Millis, MapIndex)>>,
}

impl Itinerary {
    pub fn new(maps: &[MapPlan], run: &Range<Millis>, rng: &mut impl Rng) -> Self {
        let running_total = |total: &mut f64, map: &MapPlan| {
            *total += steady_weight(map.appeal);
            Some(*total)
        };
        let weights = maps.iter().scan(0.0, running_total).collect();
        let castles = (0..maps.len()).filter(|&map| maps[map].kind == MapKind::Castle).collect();
        // One errand each, so that only the abandoned maps go without a visit.
        let in_good_time = run.start..=run.start + (run.end - run.start) * 4 / 5;
        let errands = (0..maps.len())
            .filter(|&map| matches!(maps[map].appeal, Appeal::Steady(_) | Appeal::Bursts(_)))
            .map(|map| Reverse((rng.random_range(in_good_time.clone()), map)))
            .collect();
        Self { weights, castles, errands }
    }

    /// Plans the bursts of the day that starts at `start`.
    pub fn plan_day(&mut self, maps: &[MapPlan], start: Millis, rng: &mut impl Rng) {
        for (index, map) in maps.iter().enumerate() {
            let Appeal::Bursts(a_day) = map.appeal else { continue };
            for _ in 0..(a_day + rng.random::<f64>()) as u32 {
                // Parties meet between noon and midnight.
                let noon = (start + 12 * HOUR) / DAY * DAY + 12 * HOUR;
                let mut time = noon + rng.random_range(0..11 * HOUR);
                for _ in 0..rng.random_range(3..=9) {
                    self.add_errand(time, index);
                    time += (14.0 * MINUTE as f64 * log_normal(0.5, rng)) as Millis;
                }
            }
        }
    }

    pub fn add_errand(&mut self, time: Millis, map: MapIndex) {
        self.errands.push(Reverse((time, map)));
    }

    pub fn take_errand(&mut self, now: Millis) -> Option<MapIndex> {
        self.errands.peek().filter(|Reverse((time, _))| *time <= now)?;
        self.errands.pop().map(|Reverse((_, map))| map)
    }

    pub fn popular_map(&self, rng: &mut impl Rng) -> MapIndex {
        let drawn = rng.random::<f64>() * self.weights.last().unwrap_or(&0.0);
        self.weights.partition_point(|&total| total <= drawn)
    }

    pub fn castle(&self, rng: &mut impl Rng) -> MapIndex {
        self.castles[rng.random_range(0..self.castles.len())]
    }
}

/// How long a player stays where they meant to go.
pub(crate) fn stay(kind: MapKind, rng: &mut impl Rng) -> Millis {
    let median_minutes = match kind {
        MapKind::Town => 12.0,
        MapKind::Field | MapKind::Dungeon => 30.0,
        MapKind::Room => 3.0,
        MapKind::Castle => 40.0,
    };
    (median_minutes * MINUTE as f64 * log_normal(0.7, rng)) as Millis
}
