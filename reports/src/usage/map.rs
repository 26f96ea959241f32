//! All that is known of one map.

use std::cmp::Reverse;

use maplens_summary::{Calendar, Day};
use serde::Serialize;

use super::{DayUsage, Export, MapUsage};
use crate::History;
use crate::history::{MapHistory, Scope};
use crate::render::{Block, Report, Table};
use crate::units;

/// Enough to show the ways in; the tail is one-off warps.
const WAYS_IN_SHOWN: usize = 5;

#[derive(Clone, Debug, Serialize)]
struct WayIn {
    map: String,
    arrivals: u64,
}

/// The answer to `map`.
#[derive(Clone, Debug, Serialize)]
pub struct MapDetail {
    #[serde(flatten)]
    usage: MapUsage,
    is_template: bool,
    has_boss: bool,
    width: Option<u32>,
    height: Option<u32>,
    boss_spawns: Option<u32>,
    added_on: Option<Day>,
    retired_on: Option<Day>,
    servers: Vec<String>,
    empty_cost_ms_per_minute: Option<f64>,
    cost_ms_per_player_minute: Option<f64>,
    came_from: Vec<WayIn>,
    days: Vec<DayUsage>,
}

/// `days` are the map's daily rows. `world` spells the maps that its players came from.
pub fn map_detail(map: &MapHistory, history: &History, days: Export, world: &Scope) -> MapDetail {
    let (catalog, cost) = (map.facts.catalog.unwrap_or_default(), map.cost.split());
    let mut came_from: Vec<WayIn> = Vec::new();
    for (key, arrivals) in &map.summary.transitions {
        let name = world.name_of(key).map_or(key.clone(), ToString::to_string);
        match came_from.iter_mut().find(|way| way.map == name) {
            Some(way) => way.arrivals += arrivals,
            None => came_from.push(WayIn { map: name, arrivals: *arrivals }),
        }
    }
    came_from.sort_by_key(|way| Reverse(way.arrivals));
    MapDetail {
        usage: MapUsage::of(map, history),
        is_template: map.facts.is_template,
        has_boss: map.has_boss,
        width: catalog.width,
        height: catalog.height,
        boss_spawns: catalog.boss_spawns,
        added_on: map.facts.added_on,
        retired_on: map.facts.retired_on,
        servers: map
            .hosts
            .iter()
            .map(|host| history.servers[host.server].name.to_string())
            .collect(),
        empty_cost_ms_per_minute: cost.empty_ms_per_minute,
        cost_ms_per_player_minute: cost.ms_per_player_minute,
        came_from,
        days: days.rows,
    }
}

impl Report for MapDetail {
    type Row = DayUsage;

    fn rows(&mut self) -> &mut Vec<DayUsage> {
        &mut self.days
    }

    fn blocks(&self, calendar: Calendar) -> Vec<Block> {
        let usage = &self.usage;
        let time = |at| units::time(calendar, at);
        let list = |items: Vec<String>| Some(items.join(", ")).filter(|list| !list.is_empty());
        let ways_in = self.came_from.iter().take(WAYS_IN_SHOWN);
        let ways_in = ways_in.map(|way| format!("{} ({})", way.map, units::count(way.arrivals)));
        let figures = [
            ("Servers", list(self.servers.clone())),
            ("Instanced", self.is_template.then(|| "yes".to_owned())),
            ("Boss", self.has_boss.then(|| "yes".to_owned())),
            ("Size", self.width.zip(self.height).map(|(wide, high)| format!("{wide} x {high}"))),
            ("Added", self.added_on.map(|day| day.to_string())),
            ("Retired", self.retired_on.map(|day| day.to_string())),
            ("Observed", Some(units::minutes(usage.observed_minutes))),
            ("Occupied", usage.occupancy().map(units::percent)),
            ("Visits", usage.visits.map(units::count)),
            ("Players", usage.unique_players.map(units::count)),
            ("Most at once", usage.peak_players.map(|peak| units::count(peak.into()))),
            ("Player time", usage.player_minutes.map(units::player_time)),
            ("Active time", usage.active_minutes.map(units::player_time)),
            ("First visit", usage.first_visited_at.map(time)),
            ("Last visit", usage.last_visited_at.map(time)),
            ("Came from", list(ways_in.collect())),
            ("Mobs", usage.mob_count.map(units::count)),
            ("NPCs", usage.npc_count.map(units::count)),
            ("Mob kills", usage.mob_kills.map(units::count)),
            ("NPC uses", usage.npc_interactions.map(units::count)),
            ("Packets", usage.packets.map(units::count)),
            ("Traffic", usage.bytes.map(|bytes| units::bytes(bytes as f64))),
            ("Memory", usage.memory_bytes.map(|bytes| units::bytes(bytes as f64))),
            ("Tick p50", usage.tick_p50_ms.map(units::millis)),
            ("Tick p99", usage.tick_p99_ms.map(units::millis)),
            ("Worst tick", usage.tick_max_ms.map(units::millis)),
            ("Tick time", usage.tick_total_ms.map(units::millis)),
            ("Other work", usage.work_ms.map(units::millis)),
            ("CPU time", usage.cpu_ms.map(units::millis)),
            ("Cost of an empty minute", self.empty_cost_ms_per_minute.map(units::millis)),
            ("Cost of a player-minute", self.cost_ms_per_player_minute.map(units::millis)),
        ];
        let rows = figures.into_iter().filter_map(|(name, value)| Some([name.to_owned(), value?]));
        let newest_first = Export { rows: self.days.iter().rev().cloned().collect() };
        let mut blocks =
            vec![Block::Heading(usage.map.clone()), Table::whole(["Figure", "Value"], rows)];
        blocks.extend(newest_first.blocks(calendar));
        blocks
    }
}
