//! Finds what better sources have counted of a source's time, so that it counts once.

use maplens_input::DEFAULT_SERVER;
use maplens_spool::LINGER_MS;
use maplens_store::{ImportSource, StoreError, World};
use maplens_summary::{
    DayRows, Intervals, MapDay, MapDayKey, Merge, Origin, Parts, ServerDay, Span, Window,
};

use crate::MapTable;
use crate::count::{SeenBetter, SeenFigure};

/// A source has seen a figure of a map if it has any of it that day: one that reports no players
/// there may be unable to, and must not hide those that a lesser source did see.
pub(super) fn seen_better(
    world: &mut World<'_>,
    source: ImportSource<'_>,
    window: Window,
    maps: &mut MapTable,
) -> Result<SeenBetter, StoreError> {
    let mut seen = SeenBetter::default();
    let mut better = world.source_days(window)?;
    better.retain(|other| other.origin.is_better_than(source.origin));
    let (Some(first), Some(last)) = (better.first(), better.last()) else { return Ok(seen) };
    let facts = world.maps()?;
    let is_log = source.origin == Origin::Events;
    let parts = Parts { quarters: is_log, lifecycle: is_log, ..Parts::NONE };
    world.scan(Window { from: first.day, to: last.day }, parts, |day| {
        for (key, row) in
            day.maps.iter().filter(|(key, _)| key.origin.is_better_than(source.origin))
        {
            // Stored rows have only the map's key, and the table keeps the first spelling.
            let Some((name, facts)) = facts.get_key_value(&key.map) else { continue };
            let map = maps.index_of(name);
            let runs = runs_of(&day, key);
            let is_same_server = may_be_one(source.server, &key.server);
            if row.totals.had_players() || !row.occupied.is_empty() {
                if is_same_server || source.origin.is_polled() {
                    seen.add(SeenFigure::Presence, Some(map), &runs.observed);
                } else if !facts.is_template {
                    // The map may have moved from one to the other, and instances run on both.
                    let around = around_players(row).intersection(&runs.observed);
                    seen.add(SeenFigure::Presence, Some(map), &around);
                }
                if let Some(last) =
                    row.totals.last_visit.filter(|_| !facts.is_template || is_same_server)
                {
                    seen.add_last_arrival(map, last);
                }
            }
            if is_log && is_same_server && !runs.is_gateway {
                other_figures(row).for_each(|figure| seen.add(figure, Some(map), &runs.running));
            }
        }
        for (key, run) in day.servers.iter().filter(|_| is_log) {
            let is_same =
                key.run.origin == Origin::Probe && may_be_one(source.server, &key.run.server);
            if is_same && !run.is_gateway && has_rounds(run) {
                seen.add(SeenFigure::Cost, None, &run.running);
            }
        }
        Ok::<(), StoreError>(())
    })?;
    Ok(seen)
}

fn may_be_one(server: &str, other: &str) -> bool {
    server == other || server == DEFAULT_SERVER || other == DEFAULT_SERVER
}

/// The time of the runs that a map's row comes from.
fn runs_of(day: &DayRows, map: &MapDayKey) -> ServerDay {
    let mut runs = ServerDay::default();
    for (key, run) in &day.servers {
        if key.run.server == map.server && key.run.origin == map.origin {
            runs.running.merge(&run.running);
            runs.observed.merge(&run.observed);
            runs.is_gateway |= run.is_gateway;
        }
    }
    runs
}

/// With a margin, since two sources' clocks differ.
fn around_players(row: &MapDay) -> Intervals {
    let stays = row.occupied.spans().iter();
    stays.map(|stay| Span::new(stay.start - LINGER_MS, stay.end + LINGER_MS)).collect()
}

fn other_figures(row: &MapDay) -> impl Iterator<Item = SeenFigure> {
    let totals = &row.totals;
    let figures = [
        (SeenFigure::Cost, totals.cost_ns() > 0),
        (SeenFigure::Kills, totals.mob_kills > 0),
        (SeenFigure::NpcUses, totals.npc_interactions > 0),
        (SeenFigure::Traffic, totals.packets() > 0 || totals.bytes() > 0),
        (SeenFigure::Lifecycle, !row.lifecycle.events.is_empty()),
    ];
    figures.into_iter().filter_map(|(figure, is_reported)| is_reported.then_some(figure))
}

fn has_rounds(run: &ServerDay) -> bool {
    let loops = run.loops.values().map(|named| &named.quarters).chain([&run.quarters]);
    loops.flat_map(|rounds| rounds.entries()).any(|(_, quarter)| quarter.ticks.count > 0)
}
