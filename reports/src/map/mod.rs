//! All that is known of one map.

mod sentences;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use chrono::Days;
use maplens_summary::{Day, MapName, Parts, Step};
use serde::Serialize;

use crate::advice::{self, MapAdvice, RecommendOptions, TradeOff};
use crate::core::{
    Answer, HostAbilities, Needs, Policy, QuestionError, Reader, Result, View, did_you_mean,
};
use crate::usage::activities::ActivityUsage;
use crate::usage::expensive;
use crate::usage::export::{DayUsage, ExportOptions, rows_of};
use crate::usage::map_usage::{MapUsage, Phase};

const PARTS: Parts =
    Parts { loops: false, phases: false, moves: false, decisions: false, ..Parts::ALL };
pub const NEEDS: Needs = Needs { parts: PARTS, days: true, ..Needs::TOTALS };

#[derive(Clone, Debug, Serialize)]
pub struct WayIn {
    pub map: String,
    pub arrivals: u64,
}

/// The last seven days over the seven before, for the same observed time.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct WeekOnWeek {
    pub player_minutes: Option<f64>,
    pub cost_ms: Option<f64>,
}

impl WeekOnWeek {
    /// `None` unless the days reach two weeks back.
    fn of(days: &[DayUsage]) -> Option<Self> {
        let [middle, start] =
            [7, 14].map(|back| days.last().map(|last| last.day - Days::new(back)));
        let mean = |over: [Option<Day>; 2], figure: fn(&MapUsage) -> Option<f64>| {
            let week =
                days.iter().filter(|row| Some(row.day) > over[0] && Some(row.day) <= over[1]);
            let observed: f64 = week.clone().map(|row| row.usage.observed_minutes).sum();
            week.filter_map(|row| figure(&row.usage)).sum::<f64>() / observed
        };
        let last = Some(days.last()?.day);
        let ratio = |figure| {
            Some(mean([middle, last], figure) / mean([start, middle], figure))
                .filter(|ratio| ratio.is_finite())
        };
        (days[0].day.pred_opt() <= start).then(|| Self {
            player_minutes: ratio(|usage| usage.player_minutes),
            cost_ms: ratio(|usage| usage.cost_ms),
        })
    }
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
    /// As `expensive` gives it.
    pub times_expected: Option<f64>,
    /// The mean time that it took to load.
    pub load_ms: Option<f64>,
    /// Its line in `recommend`, if it gets a policy.
    #[serde(skip)]
    pub advice: Option<MapAdvice>,
    #[serde(skip)]
    pub host_unloads: bool,
    pub policy: Option<Policy>,
    pub evict_mobs_after_s: Option<u64>,
    pub unload_after_s: Option<u64>,
    pub trend: Option<WeekOnWeek>,
    pub phases: Vec<Phase>,
    /// The costliest first.
    pub activities: Vec<ActivityUsage>,
    /// The most used first.
    pub came_from: Vec<WayIn>,
    pub days: Vec<DayUsage>,
    #[serde(flatten)]
    pub trade_off: TradeOff,
}

pub fn map(reader: &mut Reader, name: &str) -> Result<Answer<MapDetail>> {
    let world = reader.scopes_without_runs(vec![reader.selection(View::AllMaps)])?.remove(0);
    let typed = MapName::new(name).ok();
    let wanted = typed.as_ref().map(|name| reader.settings.aliases.target_of(name).unwrap_or(name));
    let Some(shown) = world.shown_names().find(|shown| Some(*shown) == wanted) else {
        let hint = did_you_mean(name, world.shown_names().map(MapName::spelling));
        return Err(QuestionError::Missing(format!("there is no map {name:?}{hint}")));
    };
    let shown = shown.clone();
    drop(world);
    reader.query.maps = vec![shown.to_string()];
    reader.read_ahead(&[NEEDS, advice::NEEDS, expensive::NEEDS], &[])?;
    let reading = reader.read(NEEDS)?;
    let world = reader.read(expensive::NEEDS)?;
    let history = &reading.history;
    // As a pattern, its name may match others too.
    let place = history.index_of(shown.key()).unwrap_or(0);
    let map = &history.maps[place];
    let is_it = |name: &str| name == map.name.spelling();
    let advised = advice::recommend(reader, &RecommendOptions::default())?.body.maps;
    let advice = advised.into_iter().find(|advice| is_it(&advice.map));
    let priced = expensive::expensive(reader, 0.0)?
        .body
        .maps
        .into_iter()
        .find(|priced| is_it(&priced.usage.map));

    let mut arrivals = BTreeMap::<&str, u64>::new();
    for (key, count) in map.transitions.iter() {
        *arrivals.entry(world.scope.name_of(key).map_or(key, MapName::spelling)).or_default() +=
            count;
    }
    let mut came_from = Vec::from_iter(
        arrivals.into_iter().map(|(map, arrivals)| WayIn { map: map.into(), arrivals }),
    );
    came_from.sort_by_cached_key(|way| (Reverse(way.arrivals), MapName::key_of(&way.map)));
    let catalog = map.facts.catalog.unwrap_or_default();
    let cost = map.cost.trusted_split();
    let days = reading.days.iter().flat_map(|day| rows_of(day.clone(), ExportOptions::default()));
    let days = Vec::from_iter(days.filter(|day| is_it(&day.usage.map)));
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
        activities: ActivityUsage::on_map(&reading, place),
        came_from,
        times_expected: priced.and_then(|priced| priced.times_expected),
        load_ms: advice::mean_load_ms(map),
        policy: advice.as_ref().and_then(|row| row.policy),
        evict_mobs_after_s: advice.as_ref().and_then(|advice| advice.evict_mobs_after_s),
        unload_after_s: advice.as_ref().and_then(|advice| advice.unload_after_s),
        advice,
        host_unloads: HostAbilities::of(history, reader.settings).can(Step::Unload),
        trend: WeekOnWeek::of(&days),
        days,
        trade_off: TradeOff::of(map, history, reader.settings),
    };
    Ok(Answer::of(history, detail))
}
