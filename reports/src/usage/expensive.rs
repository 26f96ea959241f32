//! The maps whose cost is out of proportion to their players.
//!
//! A map is held against what an ordinary map would cost with the same players. "Ordinary" is set
//! high, since most maps have no mobs and it is no fault to have some.

use maplens_summary::Calendar;
use serde::Serialize;

use super::MapUsage;
use crate::History;
use crate::history::{CostSplit, MapHistory};
use crate::render::{Block, Report, Table};
use crate::units::{self, or_dash};

/// The yardstick is already a costly map's, so three times it is well clear of the ordinary spread.
pub const DEFAULT_FACTOR: f64 = 3.0;
/// Less player time than this cannot show what a player costs, so it sets no yardstick.
const LEAST_PLAYER_MINUTES: f64 = 15.0;
/// One microsecond a minute: keeps the ratio finite where the other maps cost nothing.
const LEAST_EXPECTED_MS: f64 = 0.001;

/// A map's figures, and its cost against its players.
#[derive(Clone, Debug, Default, Serialize)]
pub struct ExpensiveMap {
    /// The figures that every list gives.
    #[serde(flatten)]
    pub usage: MapUsage,
    /// The minutes over which cost is compared.
    pub loaded_minutes: f64,
    /// The mean number of players in them.
    pub mean_players: f64,
    /// Its cost per loaded minute.
    pub cost_ms_per_minute: f64,
    /// The same with nobody there.
    pub empty_cost_ms_per_minute: Option<f64>,
    /// What each player adds to that.
    pub cost_ms_per_player_minute: Option<f64>,
    /// Its cost over an ordinary map's with the same players; `None` with no map to compare.
    pub times_expected: Option<f64>,
}

/// The answer to `expensive`.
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
    let split = map.cost.split();
    // Where the two cannot be told apart, the whole cost is the most that players can account for.
    let per_player =
        split.ms_per_player_minute.or(Some(map.cost.cost_ms / map.cost.player_minutes));
    let per_player = per_player.filter(|_| map.cost.player_minutes >= LEAST_PLAYER_MINUTES);
    CostSplit { ms_per_player_minute: per_player, ..split }
}

/// The maps that cost at least `factor` times what their players explain; with 0, all maps.
pub fn expensive(history: &History, factor: f64) -> Expensive {
    let measured: Vec<_> = history.maps.iter().filter(|map| map.cost.cost_ms > 0.0).collect();
    let parts: Vec<CostSplit> = measured.iter().map(|map| reliable_parts(map)).collect();
    let when_empty = Yardstick::of(parts.iter().map(|parts| parts.empty_ms_per_minute));
    let per_player = Yardstick::of(parts.iter().map(|parts| parts.ms_per_player_minute));

    let maps = measured.iter().zip(&parts).filter_map(|(map, own)| {
        let (cost, players) = (map.cost.ms_per_minute()?, map.cost.mean_players()?);
        let each = per_player.without(own.ms_per_player_minute).or(own.ms_per_player_minute);
        // With no empty map to go by, an empty one may cost what one player does.
        let base =
            when_empty.without(own.empty_ms_per_minute).or(each).filter(|_| measured.len() > 1);
        let times_expected =
            base.map(|base| cost / (base + each.unwrap_or(0.0) * players).max(LEAST_EXPECTED_MS));
        let split = map.cost.split();
        (times_expected.unwrap_or(0.0) >= factor).then(|| ExpensiveMap {
            usage: MapUsage::of(map, history),
            loaded_minutes: map.cost.loaded_minutes,
            mean_players: players,
            cost_ms_per_minute: cost,
            empty_cost_ms_per_minute: split.empty_ms_per_minute,
            cost_ms_per_player_minute: split.ms_per_player_minute,
            times_expected,
        })
    });
    let mut maps: Vec<ExpensiveMap> = maps.collect();
    maps.sort_by(|a, b| {
        b.times_expected.unwrap_or(0.0).total_cmp(&a.times_expected.unwrap_or(0.0))
    });
    Expensive { maps_compared: measured.len(), factor, maps }
}

impl Expensive {
    /// The finding, as a sentence.
    pub fn summary(&self) -> String {
        let (compared, factor) =
            (units::counted(self.maps_compared, "map"), units::number(self.factor));
        match self.maps.len() {
            _ if self.maps_compared == 0 => {
                "No cost was measured: that takes tick times, from the probe or an event log."
                    .into()
            }
            _ if self.factor == 0.0 => format!("{compared} with a measured cost."),
            0 => format!(
                "None of {compared} costs {factor} times what its players explain. --factor 0 ranks them all."
            ),
            found => format!(
                "{found} of {compared} cost at least {factor} times what their players explain."
            ),
        }
    }
}

impl Report for Expensive {
    type Row = ExpensiveMap;

    fn rows(&mut self) -> &mut Vec<ExpensiveMap> {
        &mut self.maps
    }

    fn blocks(&self, _calendar: Calendar) -> Vec<Block> {
        let titles = [
            "Map",
            ">Over expected",
            ">Cost a minute",
            ">When empty",
            ">Per player",
            ">Mean players",
            ">Mobs",
            ">Tick p99",
        ];
        let rows = self.maps.iter().map(|map| {
            [
                map.usage.map.clone(),
                or_dash(map.times_expected, |times| format!("{}x", units::number(times))),
                units::millis(map.cost_ms_per_minute),
                or_dash(map.empty_cost_ms_per_minute, units::millis),
                or_dash(map.cost_ms_per_player_minute, units::millis),
                units::number(map.mean_players),
                or_dash(map.usage.mob_count, units::count),
                or_dash(map.usage.tick_p99_ms, units::millis),
            ]
        });
        vec![Block::Text(self.summary()), Table::list(titles, rows)]
    }
}
