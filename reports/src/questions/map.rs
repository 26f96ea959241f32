//! All that is known of one map.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use maplens_summary::{Day, MapName, Parts};
use serde::Serialize;

use super::Answer;
use super::advice::TradeOff;
use super::export::{DayUsage, ExportOptions, rows_of};
use super::map_usage::{MapUsage, Phase};
use crate::model::{Globs, Needs, QuestionError, Reader, Result, Selection, View, did_you_mean};

pub const NEEDS: Needs =
    Needs { parts: Parts { loops: false, ..Parts::ALL }, days: true, ..Needs::TOTALS };

#[derive(Clone, Debug, Serialize)]
pub struct WayIn {
    pub map: String,
    pub arrivals: u64,
}

#[derive(Clone, Debug, Serialize)]
pub struct MapDetail {
    #[serde(flatten)]
    pub usage: MapUsage,
    pub is_template: bool,
    pub has_boss: bool,
    pub width: Option<u32>,
    pub height: Option<u32>,
    pub boss_spawns: Option<u32>,
    pub added_on: Option<Day>,
    pub retired_on: Option<Day>,
    pub servers: Vec<String>,
    pub empty_cost_ms_per_minute: Option<f64>,
    pub cost_ms_per_player_minute: Option<f64>,
    pub phases: Vec<Phase>,
    /// The most used first.
    pub came_from: Vec<WayIn>,
    pub days: Vec<DayUsage>,
    #[serde(flatten)]
    pub trade_off: TradeOff,
}

pub fn map(reader: &mut Reader, name: &str) -> Result<Answer<MapDetail>> {
    let selection = reader.selection(View::AllMaps);
    let world = reader.scope(selection.clone())?;
    let typed = MapName::new(name).ok();
    let wanted = typed.as_ref().map(|it| reader.settings.aliases.target_of(it).unwrap_or(it));
    let Some(shown) = world.shown_names().find(|shown| Some(*shown) == wanted) else {
        let hint = did_you_mean(name, world.shown_names().map(MapName::spelling));
        return Err(QuestionError::Missing(format!("there is no map {name:?}{hint}")));
    };
    let selection = Selection { maps: Some(Globs::exactly(shown)), ..selection };
    let reading = reader.read_selection(selection, NEEDS)?;
    let (history, map) = (&reading.history, &reading.history.maps[0]);

    let mut arrivals = BTreeMap::<&str, u64>::new();
    for (key, count) in &map.transitions {
        *arrivals.entry(world.name_of(key).map_or(key, MapName::spelling)).or_default() += count;
    }
    let mut came_from = Vec::from_iter(
        arrivals.into_iter().map(|(map, arrivals)| WayIn { map: map.into(), arrivals }),
    );
    came_from.sort_by_cached_key(|way| (Reverse(way.arrivals), MapName::key_of(&way.map)));
    let (catalog, cost) = (map.facts.catalog.unwrap_or_default(), map.cost.split());
    let days = reading.days.iter().flat_map(|day| rows_of(day.clone(), ExportOptions::default()));
    let detail = MapDetail {
        usage: MapUsage::of(map, history),
        is_template: map.facts.is_template,
        has_boss: map.has_boss,
        width: catalog.width,
        height: catalog.height,
        boss_spawns: catalog.boss_spawns,
        added_on: map.facts.added_on,
        retired_on: map.facts.retired_on,
        servers: history.servers_of(map).map(|server| server.name.to_string()).collect(),
        empty_cost_ms_per_minute: cost.empty_ms_per_minute,
        cost_ms_per_player_minute: cost.ms_per_player_minute,
        phases: Phase::all_of(map),
        came_from,
        days: days.collect(),
        trade_off: TradeOff::of(map, history, reader.settings),
    };
    Ok(Answer::of(history, detail))
}
