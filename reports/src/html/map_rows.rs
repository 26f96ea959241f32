//! The data behind the table of all maps, and behind each map's details.

use chrono::{DateTime, Utc};
use foldhash::{HashMap, HashSet};
use serde_json::{Map, Value, json};

use super::Answers;
use super::compact::{figure, wall_time};
use super::profile::Profiler;
use crate::usage::{self, MapUsage};

/// `keys` and `rows`, for the maps that `maps` lists.
pub(super) fn map_rows(answers: &Answers, profiler: &mut Profiler) -> Value {
    let Answers { history, unvisited, advice, .. } = answers;
    let costs = usage::expensive(history, 0.0).maps;
    let costs: HashMap<_, _> = costs.iter().map(|it| (it.usage.map.as_str(), it)).collect();
    let policies: HashMap<_, _> = advice.maps.iter().map(|it| (it.map.as_str(), it)).collect();
    let absent = unvisited.maps.iter().chain(&unvisited.not_observed);
    let last_visits: HashMap<_, _> = absent.map(|it| (&it.map, it.last_visited_at)).collect();
    let by_name: HashMap<_, _> = history.maps.iter().map(|it| (it.name.spelling(), it)).collect();
    let lists = tagged(answers);
    let time = |at: Option<DateTime<Utc>>| at.map(|at| wall_time(history.calendar, at.into()));

    let rows = answers.maps.iter().filter_map(|usage| {
        let name = usage.map.as_str();
        let (map, cost, policy) = (by_name.get(name)?, costs.get(name), policies.get(name));
        let tags = lists.iter().filter(|(_, names)| names.contains(name)).map(|(tag, _)| *tag);
        let servers = map.hosts.iter().map(|host| &*history.servers[host.server].name);
        let last_visit = usage.last_visited_at.or_else(|| *last_visits.get(&usage.map)?);
        let [players_by_day, players_by_hour, cost_by_day, cost_by_hour] = profiler.of(map);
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
    json!({
        "keys": Vec::from_iter(rows.first().into_iter().flat_map(Map::keys)),
        "rows": Vec::from_iter(rows.iter().map(|row| Vec::from_iter(row.values()))),
    })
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
fn tagged(answers: &Answers) -> [(&'static str, HashSet<&str>); 6] {
    let Answers { history, unvisited, expensive, advice, .. } = answers;
    let templates = history.maps.iter().filter(|map| map.facts.is_template);
    let lairs = history.maps.iter().filter(|map| map.has_boss);
    [
        ("expensive", expensive.maps.iter().map(|it| it.usage.map.as_str()).collect()),
        ("unvisited", unvisited.maps.iter().map(|it| it.map.as_str()).collect()),
        ("unobserved", unvisited.not_observed.iter().map(|it| it.map.as_str()).collect()),
        ("boss", lairs.map(|it| it.name.spelling()).collect()),
        ("instanced", templates.map(|it| it.name.spelling()).collect()),
        ("weekly burst", advice.weekly_bursts.iter().map(|it| it.map.as_str()).collect()),
    ]
}
