//! The maps whose cost is out of proportion to their players.
//!
//! A map is held against what an ordinary map would cost with the same players. "Ordinary" is set
//! high, since most maps have no mobs and it is no fault to have some.
//!
//! A map's cost per loaded minute is split in two. Its cost *when empty* is measured in its quarter
//! hours without players, or, if it had none, is the intercept of a least-squares line through its
//! quarter hours. The rest, over its player-minutes, is its cost *per player*.
//!
//! The map is then held against an ordinary map with the same players: the other maps' 90th
//! percentile when empty, plus their 90th percentile per player times its mean players. In a world
//! of under 100 measured maps the percentile falls towards the median, so that a few expensive maps
//! cannot hide each other. A map that was never empty in under an hour of data shows neither part,
//! and counts there with its whole cost as its players'.
//!
//! An excess is too small to list if it is under both 6 ms a minute and 1% of all maps' cost.

use maplens_summary::{MapName, Parts};
use serde::Serialize;

use crate::core::{Answer, CostSplit, History, MapHistory, Needs, Reader, Reading, Result, View};
use crate::usage::map_usage::{MapUsage, Phase};

pub const NEEDS: Needs = Needs {
    view: View::AllMaps,
    parts: Parts { quarters: true, lifecycle: true, transitions: true, ..Parts::NONE },
    ..Needs::TOTALS
};

/// The yardstick is already a costly map's, so three times it is well clear of the ordinary spread.
pub const DEFAULT_FACTOR: f64 = 3.0;
/// Less player time than this cannot show what a player costs, so it sets no yardstick.
const LEAST_PLAYER_MINUTES: f64 = 15.0;
/// Nobody needs to look into an excess that is under both a ten-thousandth of a core and this
/// share of all maps' cost. On a host that evicts mobs, most maps cost next to nothing.
const TRIFLING_MS_PER_MINUTE: f64 = 6.0;
const TRIFLING_SHARE: f64 = 0.01;
/// One microsecond a minute: keeps the ratio finite where the other maps cost nothing.
const LEAST_EXPECTED_MS: f64 = 0.001;

#[derive(Clone, Debug, Serialize)]
pub struct ExpensiveMap {
    #[serde(flatten)]
    pub usage: MapUsage,
    pub loaded_minutes: f64,
    pub mean_players: f64,
    pub cost_ms_per_minute: f64,
    pub empty_cost_ms_per_minute: Option<f64>,
    pub cost_ms_per_player_minute: Option<f64>,
    /// Its cost over an ordinary map's with the same players; `None` with no map to compare.
    pub times_expected: Option<f64>,
    pub phases: Vec<Phase>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Expensive {
    /// How many maps have a measured cost.
    pub maps_compared: usize,
    /// The least `times_expected` that is listed.
    pub factor: f64,
    /// Most out of proportion first.
    pub maps: Vec<ExpensiveMap>,
}

/// One part of the cost of all maps, rising.
struct Yardstick(Vec<f64>);

impl Yardstick {
    fn of(costs: impl Iterator<Item = Option<f64>>) -> Self {
        let mut costs: Vec<f64> = costs.flatten().collect();
        costs.sort_by(f64::total_cmp);
        Self(costs)
    }

    /// The 90th percentile of the other maps; in a small world, down to the median, so that a few
    /// expensive maps cannot hide each other.
    fn without(&self, own: Option<f64>) -> Option<f64> {
        let others = self.0.len() - usize::from(own.is_some());
        let rank = others.checked_sub(1 + (others / 10).max((others / 2).min(10)))?;
        Some(self.0[rank + usize::from(own.is_some_and(|own| own <= self.0[rank]))])
    }
}

/// The parts of a map's cost that count towards the yardsticks.
fn reliable_parts(map: &MapHistory) -> CostSplit {
    let split = map.cost.trusted_split();
    // Where the two cannot be told apart, the whole cost is the most that players can account for.
    let per_player =
        split.ms_per_player_minute.or(Some(map.cost.cost_ms / map.cost.player_minutes));
    let per_player = per_player.filter(|_| map.cost.player_minutes >= LEAST_PLAYER_MINUTES);
    CostSplit { ms_per_player_minute: per_player, ..split }
}

/// The maps that cost at least `factor` times what their players explain; with 0, all maps.
pub fn expensive(reader: &mut Reader, factor: f64) -> Result<Answer<Expensive>> {
    let Reading { needs, scope, history, .. } = &*reader.read(NEEDS)?;
    let is_chosen = reader.map_filter(history, NEEDS.view)?;
    let mut answer = ranked(history, factor);
    answer.maps.retain(|map| is_chosen(&map.usage.map));
    if !needs.parts.sketches && !answer.maps.is_empty() {
        // Sketches are as much again to read, and only the few maps listed need theirs.
        let keys = Vec::from_iter(answer.maps.iter().map(|map| MapName::key_of(&map.usage.map)));
        let mut listed = Vec::from_iter(keys.iter().filter_map(|key| history.index_of(key)));
        listed.sort_unstable();
        let stored = scope.stored().filter(|(_, index)| listed.binary_search(index).is_ok());
        let scope = scope.narrowed(stored.map(|(name, _)| name));
        let sketched = reader.read_only(&scope, Parts { sketches: true, ..Parts::NONE })?;
        for (map, key) in answer.maps.iter_mut().zip(keys) {
            if let Some(index) = sketched.index_of(&key) {
                let MapUsage { unique_players, tick_p50_ms, tick_p99_ms, .. } =
                    MapUsage::of(&sketched.maps[index], &sketched);
                map.usage =
                    MapUsage { unique_players, tick_p50_ms, tick_p99_ms, ..map.usage.clone() };
            }
        }
    }
    Ok(Answer::of(history, answer))
}

fn ranked(history: &History, factor: f64) -> Expensive {
    let measured: Vec<_> = history.maps.iter().filter(|map| map.cost.cost_ms > 0.0).collect();
    let parts: Vec<CostSplit> = measured.iter().map(|map| reliable_parts(map)).collect();
    let when_empty = Yardstick::of(parts.iter().map(|parts| parts.empty_ms_per_minute));
    let per_player = Yardstick::of(parts.iter().map(|parts| parts.ms_per_player_minute));

    let total_ms: f64 = measured.iter().map(|map| map.cost.cost_ms).sum();
    let maps = measured.iter().zip(&parts).filter_map(|(map, own)| {
        let cost = map.cost.ms_per_minute()?;
        let players = map.cost.mean_players()?;
        let each = per_player.without(own.ms_per_player_minute).or(own.ms_per_player_minute);
        // With no empty map to go by, an empty one may cost what one player does.
        let base =
            when_empty.without(own.empty_ms_per_minute).or(each).filter(|_| measured.len() > 1);
        let times_expected =
            base.map(|base| cost / (base + each.unwrap_or(0.0) * players).max(LEAST_EXPECTED_MS));
        let split = map.cost.trusted_split();
        let excess_share = 1.0 - 1.0 / times_expected.unwrap_or(1.0);
        let is_trifling = cost * excess_share < TRIFLING_MS_PER_MINUTE
            && map.cost.cost_ms * excess_share < TRIFLING_SHARE * total_ms;
        (times_expected.unwrap_or(0.0) >= factor && !(is_trifling && factor > 1.0)).then(|| {
            ExpensiveMap {
                usage: MapUsage::of(map, history),
                loaded_minutes: map.cost.loaded_minutes,
                mean_players: players,
                cost_ms_per_minute: cost,
                empty_cost_ms_per_minute: split.empty_ms_per_minute,
                cost_ms_per_player_minute: split.ms_per_player_minute,
                times_expected,
                phases: Phase::all_of(map),
            }
        })
    });
    let mut maps: Vec<ExpensiveMap> = maps.collect();
    maps.sort_by(|a, b| {
        b.times_expected.unwrap_or(0.0).total_cmp(&a.times_expected.unwrap_or(0.0))
    });
    Expensive { maps_compared: measured.len(), factor, maps }
}
