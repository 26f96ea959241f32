//! The maps, and the warps between them.
//!
//! A region is a tree of warps with a town at its root. Towns are joined by teleport.

use std::collections::HashMap;

use rand::Rng;
use rand::seq::IndexedRandom;
use rand_distr::StandardNormal;

use crate::cost::CostModel;
use crate::names;

/// A place in the list of maps.
pub(crate) type MapIndex = usize;

/// The town of the most popular region.
pub(crate) const CAPITAL: MapIndex = 0;

const MAPS_PER_REGION: usize = 50;
const MAPS_PER_CASTLE: usize = 300;
const MEDIAN_MOBS: f64 = 130.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum MapKind {
    Town,
    Field,
    Dungeon,
    /// A shop, a quest room or an arena: no mobs, and no way on.
    Room,
    Castle,
}

/// What brings players to a map.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Appeal {
    /// They choose it at any time, in proportion to this weight.
    Steady(f64),
    /// A party comes and goes for an hour or two, this many times a day.
    Bursts(f64),
    Siege,
    Abandoned,
}

pub(crate) struct MapPlan {
    pub name: String,
    pub kind: MapKind,
    /// The next map on the way to town.
    pub parent: Option<MapIndex>,
    pub width: u32,
    pub height: u32,
    pub mobs: u32,
    pub npcs: u32,
    pub has_boss: bool,
    pub appeal: Appeal,
    pub cost: CostModel,
}

impl MapPlan {
    fn new(
        name: String,
        kind: MapKind,
        parent: Option<MapIndex>,
        fame: f64,
        rng: &mut impl Rng,
    ) -> Self {
        let (sides, npc_chance, most_npcs, draw) = match kind {
            MapKind::Town => (280..=400, 1.0, 160, 12.0 * log_normal(0.3, rng)),
            MapKind::Field => (240..=400, 0.4, 8, log_normal(1.5, rng)),
            MapKind::Dungeon => (160..=300, 0.25, 5, 0.6 * log_normal(1.7, rng)),
            MapKind::Room => (40..=200, 0.57, 24, 0.05 * log_normal(2.0, rng)),
            MapKind::Castle => (200..=300, 1.0, 12, 0.0),
        };
        let mobs = match kind {
            MapKind::Field | MapKind::Dungeon => {
                (MEDIAN_MOBS * log_normal(0.5, rng)).clamp(20.0, 400.0) as u32
            }
            _ => 0,
        };
        let has_npcs = rng.random_bool(npc_chance);
        Self {
            name,
            kind,
            parent,
            width: rng.random_range(sides.clone()),
            height: rng.random_range(sides),
            mobs,
            npcs: if has_npcs { rng.random_range(1 + most_npcs / 8..=most_npcs) } else { 0 },
            has_boss: false,
            // The cap keeps one lucky map from drawing half of the world.
            appeal: if kind == MapKind::Castle {
                Appeal::Siege
            } else {
                Appeal::Steady(fame * draw.min(15.0))
            },
            cost: CostModel::ordinary(kind, mobs, rng),
        }
    }
}

/// A factor whose median is 1.
pub(crate) fn log_normal(sigma: f64, rng: &mut impl Rng) -> f64 {
    (sigma * rng.sample::<f64, _>(StandardNormal)).exp()
}

pub(crate) fn generate(count: usize, rng: &mut impl Rng) -> Vec<MapPlan> {
    let regions = names::regions(count.div_ceil(MAPS_PER_REGION), rng);
    let castles = (count / MAPS_PER_CASTLE).max(1);
    let mut maps = Vec::with_capacity(count);
    for (rank, region) in regions.iter().enumerate() {
        let size = (count - maps.len()) / (regions.len() - rank);
        // Zipf's law: the second region draws half as many as the capital's.
        let fame = 1.0 / (rank + 1) as f64;
        add_region(&mut maps, region, size, rank < castles, fame, rng);
    }
    maps
}

fn add_region(
    maps: &mut Vec<MapPlan>,
    region: &str,
    size: usize,
    has_castle: bool,
    fame: f64,
    rng: &mut impl Rng,
) {
    let town = maps.len();
    maps.push(MapPlan::new(region.to_owned(), MapKind::Town, None, fame, rng));
    let mut outdoors = vec![town];
    let mut numbers = HashMap::new();
    let mut cave = "";
    for place in 1..size {
        let near = *outdoors.choose(rng).unwrap_or(&town);
        let previous = maps.len() - 1;
        let (kind, word, parent) = if place <= size / 5 {
            outdoors.push(maps.len());
            (MapKind::Field, "field", near)
        } else if place <= size.div_ceil(3) {
            let goes_deeper = !cave.is_empty() && rng.random_bool(0.65);
            if !goes_deeper {
                cave = ["cave", "crypt", "mine", "ruins", "tower"][rng.random_range(0..5)];
            }
            (MapKind::Dungeon, cave, if goes_deeper { previous } else { near })
        } else if has_castle && place == size - 1 {
            (MapKind::Castle, "castle", town)
        } else {
            let words = ["arena", "event", "guild", "house", "inn", "quest", "shop", "shrine"];
            let word = words[rng.random_range(0..words.len())];
            (MapKind::Room, word, if rng.random_bool(0.7) { town } else { near })
        };
        let number = numbers.entry(word).and_modify(|number| *number += 1).or_insert(1);
        let name = format!("{region}_{word}{number:02}");
        maps.push(MapPlan::new(name, kind, Some(parent), fame, rng));
    }
}

/// The maps to enter on the way, last first. Past the region's border it starts with a teleport.
pub(crate) fn route(maps: &[MapPlan], from: MapIndex, to: MapIndex) -> Vec<MapIndex> {
    let to_town = |start| std::iter::successors(Some(start), |&map: &MapIndex| maps[map].parent);
    let mut route: Vec<_> = to_town(to).collect();
    for (steps, fork) in to_town(from).enumerate() {
        if let Some(place) = route.iter().position(|&map| map == fork) {
            route.truncate(place);
            let back: Vec<_> = to_town(from).skip(1).take(steps).collect();
            route.extend(back.into_iter().rev());
            break;
        }
    }
    route
}
