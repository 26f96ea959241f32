//! What an import tells the operator to check.

use maplens_store::{ImportSource, StoreError, World};
use maplens_summary::{Calendar, Origin, Timestamp};

use super::two_servers::Overlap;
use crate::MapTable;
use crate::count::Conflicts;

pub(super) fn silence(
    source: ImportSource<'_>,
    from: Timestamp,
    to: Timestamp,
    calendar: Calendar,
) -> String {
    let (server, from, to) = (source.server, local(from, calendar), local(to, calendar));
    match source.origin {
        Origin::Events => format!(
            "server {server:?} has no rows from {from} to {to}, and no `stop` or `start`, so it is \
             taken to have kept running; if it was down, import a `stop` row for it"
        ),
        _ => format!(
            "server {server:?} has no stays from {from} to {to}, between two files; its maps count \
             as empty for that time"
        ),
    }
}

pub(super) fn conflicts(
    source: ImportSource<'_>,
    conflicts: Conflicts,
    calendar: Calendar,
    maps: &MapTable,
) -> Option<String> {
    let (time, map) = conflicts.first?;
    let (what, advice) = match source.origin {
        Origin::Stays => (
            "a player's stay begins before their last one has ended",
            "A player is on one map at a time, so the later stay takes over. Check that the player \
             column tells characters apart",
        ),
        Origin::Counts => (
            "one map has several counts in one poll",
            "Only the last counts. Check that --interval is the time between polls, and that an \
             instance or server column tells channels apart",
        ),
        _ => (
            "one player id stands on several maps in one poll",
            "Only its last row counts. Check that the player column tells players apart, and that \
             --interval is the time between polls",
        ),
    };
    let (times, map) = (times(conflicts.count), maps.name(map).spelling());
    Some(format!("{what}: {times}, first at {} on {map:?}. {advice}", local(time, calendar)))
}

pub(super) fn two_servers(first: &Overlap, count: u64, calendar: Calendar) -> String {
    let [(server, map), (other_server, other_map)] = &first.places;
    format!(
        "a player is on two servers at once: {}, first at {}, on {:?} of {server:?} and {:?} of \
         {other_server:?}. Both count, so a lost leave makes a map look busier than it was",
        times(count),
        local(first.since, calendar),
        map.spelling(),
        other_map.spelling(),
    )
}

/// A warning, if the catalog has maps that polls of `last_map` never show.
pub fn unseen_by_last_map(world: &mut World<'_>) -> Result<Option<String>, StoreError> {
    let unseen = world.nosave_maps()?;
    Ok(unseen.first().map(|first| {
        format!(
            "polls of last_map cannot see players on nosave maps, who are listed at their save \
             point. The catalog has {}, such as {first:?}, and they will look never visited",
            unseen.len()
        )
    }))
}

fn times(count: u64) -> String {
    if count == 1 { "once".into() } else { format!("{count} times") }
}

fn local(time: Timestamp, calendar: Calendar) -> String {
    calendar.local(time).format("%Y-%m-%d %H:%M").to_string()
}
