//! The data behind the table of all maps, and behind each map's details.

use std::sync::Arc;

use chrono::{DateTime, Utc};
use foldhash::{HashMap, HashSet};
use maplens_summary::MapName;
use serde_json::{Map, Value, json};

use super::compact::{exact, figure, wall_time};
use crate::core::Reading;
use crate::core::units::{count, counted};
use crate::overview::{Answers, Overview};
use crate::usage::expensive::ExpensiveMap;
use crate::usage::map_usage::MapUsage;

/// The rest of the page takes at most 2.5 MB, so this keeps it under 5.
const MOST_BYTES: usize = 2_300_000;
/// An alias with a wildcard may fold thousands of names into one.
const MOST_ALIASES: usize = 20;

/// `keys` and `rows` for the maps that `maps` lists, and a sentence on those that do not fit.
pub(super) fn map_rows(overview: &Overview) -> (Value, Option<String>) {
    let Answers { reading, unvisited, advice, .. } = &overview.answers;
    let Reading { history, profiles, .. } = &**reading;
    let costs = overview.costs.maps.iter();
    let costs: HashMap<_, _> = costs.map(|row| (row.usage.map.as_str(), row)).collect();
    let policies: HashMap<_, _> = advice.maps.iter().map(|row| (row.map.as_str(), row)).collect();
    let absent = unvisited.maps.iter().chain(&unvisited.not_observed);
    let last_visits: HashMap<_, _> = absent.map(|row| (&row.map, row.last_visited_at)).collect();
    let lists = tagged(&overview.answers);
    let time = |at: Option<DateTime<Utc>>| at.map(|at| wall_time(history.calendar, at.into()));

    let aliases = aliases(reading);

    // The most played, but those that a finding names whatever their players.
    let all = Vec::from_iter(overview.maps());
    let named: HashSet<&str> = lists[..3].iter().flat_map(|(_, maps)| maps).copied().collect();
    let mut by_priority = Vec::from_iter(0..all.len());
    by_priority.sort_by_key(|at| !named.contains(all[*at].name.spelling()));
    // Most maps share their timelines.
    let mut observed = HashMap::default();
    let mut running = HashMap::default();

    let mut row_of = |usage: &MapUsage| {
        let name = usage.map.as_str();
        let index = history.index_of(&MapName::key_of(name))?;
        let map = &history.maps[index];
        let cost = costs.get(name);
        let policy = policies.get(name);
        let tags = lists.iter().filter(|(_, names)| names.contains(name)).map(|(tag, _)| *tag);
        let servers = history.servers_of(map).map(|server| &*server.name);
        let last_visit = usage.last_visited_at.or_else(|| *last_visits.get(&usage.map)?);
        let observed = observed.entry(Arc::as_ptr(&map.observed));
        let observed =
            observed.or_insert_with(|| profiles.minutes_in_bins(history.calendar, &map.observed));
        let timelines = Vec::from_iter(map.hosts.iter().map(|host| Arc::as_ptr(&host.running)));
        let running = running
            .entry(timelines)
            .or_insert_with(|| profiles.minutes_in_bins(history.calendar, &map.running()));
        let [[players_by_hour, players_by_day], [cost_by_hour, cost_by_day]] =
            profiles.means(index, [observed, running]).map(|figure| figure.map(series));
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
            ("mean_players", exact(cost.map(|cost| cost.mean_players))),
            ("cost_ms_per_minute", exact(cost.map(|cost| cost.cost_ms_per_minute))),
            (
                "empty_cost_ms_per_minute",
                exact(cost.and_then(|cost| cost.empty_cost_ms_per_minute)),
            ),
            (
                "cost_ms_per_player_minute",
                exact(cost.and_then(|cost| cost.cost_ms_per_player_minute)),
            ),
            ("times_expected", exact(cost.and_then(|cost| cost.times_expected))),
            ("policy", json!(policy.map(|advice| advice.policy))),
            ("evict_mobs_after_s", json!(policy.and_then(|advice| advice.evict_mobs_after_s))),
            ("unload_after_s", json!(policy.and_then(|advice| advice.unload_after_s))),
            ("memory_saved_bytes", json!(policy.and_then(|advice| advice.memory_saved_bytes))),
            ("confidence", json!(policy.map(|advice| advice.confidence))),
            ("reason", json!(policy.map(|advice| &advice.reason))),
            ("phases", json!(cost.and_then(|cost| phase_shares(cost)))),
            ("players_by_day", players_by_day),
            ("players_by_hour", players_by_hour),
            ("cost_by_day", cost_by_day),
            ("cost_by_hour", cost_by_hour),
        ];
        let cells = others.into_iter().chain(plain_figures(usage));
        Some(cells.map(|(key, value)| (key.to_owned(), value)).collect::<Map<_, _>>())
    };
    let mut keys = Vec::new();
    let mut rows = Vec::new();
    let mut bytes = 0;
    for (at, row) in by_priority
        .into_iter()
        .filter_map(|at| Some((at, row_of(&MapUsage::of(all[at], history))?)))
    {
        keys = row.keys().cloned().collect();
        let values: Value = row.into_values().collect();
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
        map.phases
            .iter()
            .map(|part| (part.phase.as_str(), figure(Some(part.cost_ms / whole))))
            .collect(),
    )
}

/// Empty if there is nothing to show.
fn series(means: Vec<Option<f64>>) -> Value {
    let is_blank = means.iter().flatten().all(|mean| *mean == 0.0);
    means.into_iter().filter(|_| !is_blank).map(figure).collect()
}

fn plain_figures(usage: &MapUsage) -> [(&'static str, Value); 20] {
    [
        ("visits", json!(usage.visits)),
        ("unique_players", json!(usage.unique_players)),
        ("player_minutes", exact(usage.player_minutes)),
        ("active_minutes", exact(usage.active_minutes)),
        ("mean_visit_minutes", exact(usage.mean_visit_minutes)),
        ("quit_share", exact(usage.quit_share())),
        ("peak_players", json!(usage.peak_players)),
        ("occupancy", exact(usage.occupancy())),
        ("observed_minutes", exact(Some(usage.observed_minutes))),
        ("cost_ms", exact(usage.cost_ms)),
        ("tick_p50_ms", exact(usage.tick_p50_ms)),
        ("tick_p99_ms", exact(usage.tick_p99_ms)),
        ("tick_max_ms", exact(usage.tick_max_ms)),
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
fn tagged(answers: &Answers) -> [(&'static str, HashSet<&str>); 11] {
    let Answers { players, reading, unvisited, expensive, advice, split, .. } = answers;
    let history = &reading.history;
    let templates = history.maps.iter().filter(|map| map.facts.is_template);
    let lairs = history.maps.iter().filter(|map| map.has_boss);
    let changed = answers.last_week.iter().flat_map(|found| &found.usage);
    let empty_maps = |too_early: bool| {
        let maps = unvisited.maps.iter().filter(|map| map.too_early == too_early);
        maps.map(|map| map.map.as_str()).collect()
    };
    [
        ("expensive", expensive.maps.iter().map(|map| map.usage.map.as_str()).collect()),
        ("to move", split.moves.iter().map(|map| map.map.as_str()).collect()),
        ("split candidate", split.candidates.iter().map(|map| map.map.as_str()).collect()),
        ("unvisited", empty_maps(false)),
        ("no visit yet", empty_maps(true)),
        ("players quit", players.quit_maps.iter().map(|map| map.map.as_str()).collect()),
        (
            "newly unvisited",
            changed.filter(|row| row.newly_unvisited).map(|row| &*row.map).collect(),
        ),
        ("unobserved", unvisited.not_observed.iter().map(|map| map.map.as_str()).collect()),
        ("boss", lairs.map(|map| map.name.spelling()).collect()),
        ("instanced", templates.map(|map| map.name.spelling()).collect()),
        ("weekly crowd", advice.weekly_bursts.iter().map(|map| map.map.as_str()).collect()),
    ]
}
