//! The data behind the table of all maps, and behind each map's details.

use std::sync::Arc;

use chrono::{DateTime, Utc};
use foldhash::{HashMap, HashSet};
use maplens_summary::MapName;
use serde_json::{Map, Value, json};

use super::compact::{figure, wall_time};
use crate::present::units::counted;
use crate::questions::map_usage::MapUsage;
use crate::questions::overview::Overview;

/// Keeps the page under 5 MB.
const MOST_MAPS: usize = 2500;

/// `keys` and `rows` for the maps that `maps` lists, and a sentence on those that do not fit.
pub(super) fn map_rows(answers: &Overview) -> (Value, Option<String>) {
    let Overview { reading, unvisited, advice, .. } = answers;
    let (history, profiles, costs) = (&reading.history, &reading.profiles, &answers.costs.maps);
    let costs: HashMap<_, _> = costs.iter().map(|it| (it.usage.map.as_str(), it)).collect();
    let policies: HashMap<_, _> = advice.maps.iter().map(|it| (it.map.as_str(), it)).collect();
    let absent = unvisited.maps.iter().chain(&unvisited.not_observed);
    let last_visits: HashMap<_, _> = absent.map(|it| (&it.map, it.last_visited_at)).collect();
    let lists = tagged(answers);
    let time = |at: Option<DateTime<Utc>>| at.map(|at| wall_time(history.calendar, at.into()));

    // The most played, but the expensive ones whatever their players.
    let all = &answers.maps.maps;
    let mut kept = Vec::from_iter(0..all.len());
    kept.sort_by_key(|at| !lists[0].1.contains(all[*at].map.as_str()));
    let left_out = kept.drain(MOST_MAPS.min(all.len())..).count();
    kept.sort_unstable();
    // Most maps share one timeline.
    let mut observed = HashMap::default();

    let rows = kept.into_iter().map(|at| &all[at]).filter_map(|usage| {
        let name = usage.map.as_str();
        let index = history.index_of(&MapName::key_of(name))?;
        let (map, cost, policy) = (&history.maps[index], costs.get(name), policies.get(name));
        let tags = lists.iter().filter(|(_, names)| names.contains(name)).map(|(tag, _)| *tag);
        let servers = history.servers_of(map).map(|server| &*server.name);
        let last_visit = usage.last_visited_at.or_else(|| *last_visits.get(&usage.map)?);
        let observed = observed.entry(Arc::as_ptr(&map.observed));
        let observed =
            observed.or_insert_with(|| profiles.minutes_in_bins(history.calendar, &map.observed));
        let [[players_by_hour, players_by_day], [cost_by_hour, cost_by_day]] =
            profiles.means(index, observed).map(|figure| figure.map(series));
        let others = [
            ("map", json!(name)),
            ("tags", tags.collect()),
            (
                "servers",
                json!((history.servers.len() > 1).then(|| Vec::from_iter(servers).join(", "))),
            ),
            ("first_visited_at", json!(time(usage.first_visited_at))),
            ("last_visited_at", json!(time(last_visit))),
            ("mean_players", figure(cost.map(|it| it.mean_players))),
            ("cost_ms_per_minute", figure(cost.map(|it| it.cost_ms_per_minute))),
            ("empty_cost_ms_per_minute", figure(cost.and_then(|it| it.empty_cost_ms_per_minute))),
            ("cost_ms_per_player_minute", figure(cost.and_then(|it| it.cost_ms_per_player_minute))),
            ("times_expected", figure(cost.and_then(|it| it.times_expected))),
            ("policy", json!(policy.map(|it| it.policy))),
            ("evict_mobs_after_s", json!(policy.and_then(|it| it.evict_mobs_after_s))),
            ("unload_after_s", json!(policy.and_then(|it| it.unload_after_s))),
            ("confidence", json!(policy.map(|it| it.confidence))),
            ("reason", json!(policy.map(|it| &it.reason))),
            ("players_by_day", players_by_day),
            ("players_by_hour", players_by_hour),
            ("cost_by_day", cost_by_day),
            ("cost_by_hour", cost_by_hour),
        ];
        let cells = others.into_iter().chain(plain_figures(usage));
        Some(cells.map(|(key, value)| (key.to_owned(), value)).collect::<Map<_, _>>())
    });
    let rows: Vec<_> = rows.collect();
    let table = json!({
        "keys": Vec::from_iter(rows.first().into_iter().flat_map(Map::keys)),
        "rows": Vec::from_iter(rows.iter().map(|row| Vec::from_iter(row.values()))),
    });
    let note = (left_out > 0).then(|| {
        let (left_out, all) = (counted(left_out, "least played map"), counted(all.len(), "map"));
        format!("The table and the charts of maps leave out the {left_out} of {all}. `maplens maps` lists them all.")
    });
    (table, note)
}

/// Empty if there is nothing to show.
fn series(means: Vec<Option<f64>>) -> Value {
    let is_blank = means.iter().flatten().all(|mean| *mean == 0.0);
    means.into_iter().filter(|_| !is_blank).map(figure).collect()
}

fn plain_figures(usage: &MapUsage) -> [(&'static str, Value); 17] {
    [
        ("visits", json!(usage.visits)),
        ("unique_players", json!(usage.unique_players)),
        ("player_minutes", figure(usage.player_minutes)),
        ("active_minutes", figure(usage.active_minutes)),
        ("peak_players", json!(usage.peak_players)),
        ("occupancy", figure(usage.occupancy())),
        ("observed_minutes", figure(Some(usage.observed_minutes))),
        ("tick_p50_ms", figure(usage.tick_p50_ms)),
        ("tick_p99_ms", figure(usage.tick_p99_ms)),
        ("tick_max_ms", figure(usage.tick_max_ms)),
        ("memory_bytes", json!(usage.memory_bytes)),
        ("mob_count", json!(usage.mob_count)),
        ("npc_count", json!(usage.npc_count)),
        ("mob_kills", json!(usage.mob_kills)),
        ("npc_interactions", json!(usage.npc_interactions)),
        ("packets", json!(usage.packets)),
        ("bytes", json!(usage.bytes)),
    ]
}

/// Each label that the table can be filtered by, with the maps that bear it.
fn tagged(answers: &Overview) -> [(&'static str, HashSet<&str>); 6] {
    let Overview { reading, unvisited, expensive, advice, .. } = answers;
    let history = &reading.history;
    let templates = history.maps.iter().filter(|map| map.facts.is_template);
    let lairs = history.maps.iter().filter(|map| map.has_boss);
    [
        ("expensive", expensive.maps.iter().map(|it| it.usage.map.as_str()).collect()),
        ("unvisited", unvisited.maps.iter().map(|it| it.map.as_str()).collect()),
        ("unobserved", unvisited.not_observed.iter().map(|it| it.map.as_str()).collect()),
        ("boss", lairs.map(|it| it.name.spelling()).collect()),
        ("instanced", templates.map(|it| it.name.spelling()).collect()),
        ("weekly crowd", advice.weekly_bursts.iter().map(|it| it.map.as_str()).collect()),
    ]
}
