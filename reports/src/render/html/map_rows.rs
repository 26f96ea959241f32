//! The data behind the table of all maps, and behind each map's details.

use std::sync::Arc;

use chrono::{DateTime, Utc};
use foldhash::{HashMap, HashSet};
use maplens_summary::MapName;
use serde_json::{Map, Value, json};

use super::compact::{figure, wall_time};
use crate::core::Reading;
use crate::core::units::{count, counted};
use crate::overview::Overview;
use crate::usage::expensive::ExpensiveMap;
use crate::usage::map_usage::MapUsage;

/// The rest of the page takes at most 2.5 MB, so this keeps it under 5.
const MOST_BYTES: usize = 2_300_000;
/// An alias with a wildcard may fold thousands of names into one.
const MOST_ALIASES: usize = 20;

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

    let aliases = aliases(reading);

    // The most played, but those that a finding names whatever their players.
    let all = Vec::from_iter(answers.maps());
    let named: HashSet<&str> = lists[..3].iter().flat_map(|(_, maps)| maps).copied().collect();
    let mut by_priority = Vec::from_iter(0..all.len());
    by_priority.sort_by_key(|at| !named.contains(all[*at].name.spelling()));
    // Most maps share one timeline.
    let mut observed = HashMap::default();

    let mut row_of = |usage: &MapUsage| {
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
            ("aliases", json!(aliases.get(&index))),
            ("tags", tags.collect()),
            ("are_players_exact", json!(map.players.is_exact())),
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
            ("memory_saved_bytes", json!(policy.and_then(|it| it.memory_saved_bytes))),
            ("confidence", json!(policy.map(|it| it.confidence))),
            ("reason", json!(policy.map(|it| &it.reason))),
            ("phases", json!(cost.and_then(|it| phase_shares(it)))),
            ("players_by_day", players_by_day),
            ("players_by_hour", players_by_hour),
            ("cost_by_day", cost_by_day),
            ("cost_by_hour", cost_by_hour),
        ];
        let cells = others.into_iter().chain(plain_figures(usage));
        Some(cells.map(|(key, value)| (key.to_owned(), value)).collect::<Map<_, _>>())
    };
    let (mut keys, mut rows, mut bytes) = (Vec::new(), Vec::new(), 0);
    for (at, row) in by_priority
        .into_iter()
        .filter_map(|at| Some((at, row_of(&MapUsage::of(all[at], history))?)))
    {
        let values: Value;
        (keys, values) = (row.keys().cloned().collect(), row.into_values().collect());
        bytes += values.to_string().len();
        if bytes > MOST_BYTES {
            break;
        }
        rows.push((at, values));
    }
    rows.sort_by_key(|(at, _)| *at);
    let note = (rows.len() < all.len()).then(|| {
        let left_out = counted(all.len() - rows.len(), "least played map");
        let all = count(all.len() as u64);
        format!(
            "To keep the page small, this table and the charts of maps leave out the {left_out} of \
             {all}. The findings and totals count them all, and `maplens maps` lists them."
        )
    });
    let rows = Vec::from_iter(rows.into_iter().map(|(_, values)| values));
    (json!({ "keys": keys, "rows": rows }), note)
}

/// The other names under which maps were reported, by their place in the history.
fn aliases(Reading { scope, history, .. }: &Reading) -> HashMap<usize, Vec<&str>> {
    let others = scope.stored().filter(|(name, index)| **name != history.maps[*index].name);
    let mut aliases = HashMap::<usize, Vec<&str>>::default();
    others.for_each(|(name, index)| aliases.entry(index).or_default().push(name.spelling()));
    for names in aliases.values_mut() {
        names.sort_unstable();
        names.truncate(MOST_ALIASES);
    }
    aliases
}

fn phase_shares(map: &ExpensiveMap) -> Option<Vec<(&str, Value)>> {
    let whole = map.usage.cost_ms.filter(|_| !map.phases.is_empty())?;
    Some(
        map.phases.iter().map(|it| (it.phase.as_str(), figure(Some(it.cost_ms / whole)))).collect(),
    )
}

/// Empty if there is nothing to show.
fn series(means: Vec<Option<f64>>) -> Value {
    let is_blank = means.iter().flatten().all(|mean| *mean == 0.0);
    means.into_iter().filter(|_| !is_blank).map(figure).collect()
}

fn plain_figures(usage: &MapUsage) -> [(&'static str, Value); 18] {
    [
        ("visits", json!(usage.visits)),
        ("unique_players", json!(usage.unique_players)),
        ("player_minutes", figure(usage.player_minutes)),
        ("active_minutes", figure(usage.active_minutes)),
        ("peak_players", json!(usage.peak_players)),
        ("occupancy", figure(usage.occupancy())),
        ("observed_minutes", figure(Some(usage.observed_minutes))),
        ("cost_ms", figure(usage.cost_ms)),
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

/// Each label that the table can be filtered by, with the maps that bear it. The first three are
/// the short lists that findings name.
fn tagged(answers: &Overview) -> [(&'static str, HashSet<&str>); 9] {
    let Overview { reading, unvisited, expensive, advice, split, .. } = answers;
    let history = &reading.history;
    let templates = history.maps.iter().filter(|map| map.facts.is_template);
    let lairs = history.maps.iter().filter(|map| map.has_boss);
    let changed = answers.changes.iter().flat_map(|found| &found.usage);
    [
        ("expensive", expensive.maps.iter().map(|it| it.usage.map.as_str()).collect()),
        ("to move", split.moves.iter().map(|it| it.map.as_str()).collect()),
        ("split candidate", split.candidates.iter().map(|it| it.map.as_str()).collect()),
        ("unvisited", unvisited.maps.iter().map(|it| it.map.as_str()).collect()),
        ("newly unvisited", changed.filter(|it| it.newly_unvisited).map(|it| &*it.map).collect()),
        ("unobserved", unvisited.not_observed.iter().map(|it| it.map.as_str()).collect()),
        ("boss", lairs.map(|it| it.name.spelling()).collect()),
        ("instanced", templates.map(|it| it.name.spelling()).collect()),
        ("weekly crowd", advice.weekly_bursts.iter().map(|it| it.map.as_str()).collect()),
    ]
}
