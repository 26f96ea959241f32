//! Finds players who are on two servers at once, which shows that a leave was lost. Each server is
//! counted by itself, so nothing else would notice.

use std::collections::BTreeSet;

use foldhash::HashMap;
use maplens_spool::LINGER_MS;
use maplens_store::{ImportSource, ImportedPart, StoreError, World};
use maplens_summary::{Day, MapName, Origin, Span, Timestamp, Window};

use super::archive::read_stored;
use crate::{Action, MapIndex, MapTable, Row};

pub(super) struct Overlap {
    pub(super) since: Timestamp,
    /// Each is a server and a map.
    pub(super) places: [(String, MapName); 2],
}

/// A map and an instance.
type Place = (MapIndex, Option<u64>);

struct Presence {
    player: u64,
    server: usize,
    place: Place,
    span: Span<Timestamp>,
}

/// The first overlap on some days, and how many there are. A handover may overlap briefly.
pub(super) fn overlaps(
    world: &mut World<'_>,
    origin: Origin,
    days: &BTreeSet<Day>,
    maps: &mut MapTable,
) -> Result<Option<(Overlap, u64)>, StoreError> {
    let (Some(&from), Some(&to)) = (days.first(), days.last()) else { return Ok(None) };
    let (parts, mut first, mut count) =
        (world.imported_during(origin, Window { from, to })?, None, 0);
    for of_day in parts.chunk_by(|a, b| a.0 == b.0).filter(|parts| days.contains(&parts[0].0)) {
        let servers: Vec<_> = of_day.chunk_by(|a, b| a.1 == b.1).collect();
        if servers.len() > 1 {
            let found = overlaps_of_day(world, origin, &servers, maps)?;
            count += found.len() as u64;
            first = first.or(found.into_iter().min_by_key(|overlap| overlap.since));
        }
    }
    Ok(first.map(|first| (first, count)))
}

/// `servers` has each server's parts of the day.
fn overlaps_of_day(
    world: &mut World<'_>,
    origin: Origin,
    servers: &[&[(Day, String, i64)]],
    maps: &mut MapTable,
) -> Result<Vec<Overlap>, StoreError> {
    let day = servers[0][0].0;
    let mut all = Vec::new();
    for (index, parts) in servers.iter().enumerate() {
        let mut timeline = Timeline { server: index, ..Timeline::default() };
        for (_, server, number) in *parts {
            let number = *number;
            let part = read_stored(
                world,
                ImportSource { server, origin },
                ImportedPart { day, number },
                maps,
            )?;
            part.rows.iter().for_each(|row| timeline.add(row));
        }
        all.extend(timeline.finish());
    }
    all.sort_by_key(|presence| (presence.player, presence.span.start));

    let (today, mut found) = (world.calendar().span_of(day), Vec::new());
    for of_player in all.chunk_by(|a, b| a.player == b.player) {
        let mut longest = &of_player[0];
        for next in &of_player[1..] {
            let both = longest.span.overlap(next.span).overlap(today);
            if next.server != longest.server && both.end - both.start > LINGER_MS {
                let named = |presence: &Presence| {
                    (servers[presence.server][0].1.clone(), maps.name(presence.place.0).clone())
                };
                found.push(Overlap { since: both.start, places: [named(longest), named(next)] });
            }
            longest = if next.span.end > longest.span.end { next } else { longest };
        }
    }
    Ok(found)
}

/// Who one server's rows say was where.
#[derive(Default)]
struct Timeline {
    server: usize,
    now: Timestamp,
    is_gateway: bool,
    open: HashMap<u64, Presence>,
    closed: Vec<Presence>,
    /// When each place was released, or had its players listed anew.
    cleared: HashMap<Place, Vec<Timestamp>>,
}

impl Timeline {
    fn add(&mut self, row: &Row) {
        let (action, place) = (row.action.parts().0, row.map.map(|map| (map, row.instance)));
        if let Action::Start { owns_presence } = action {
            self.is_gateway = !owns_presence;
            self.close_all();
        }
        self.now = row.time;
        if let (Action::Reconcile(_) | Action::Release, Some(place)) = (action, place) {
            self.cleared.entry(place).or_default().push(row.time);
        }
        match (action, place) {
            _ if self.is_gateway => {}
            (Action::Stop, _) => self.close_all(),
            (&(Action::Enter(player) | Action::Reconcile(Some(player))), Some(place)) => {
                self.enter(player, place, None)
            }
            (&Action::Stay { player, until }, Some(place)) => self.enter(player, place, until),
            (Action::Leave(player), None) => self.close(*player),
            (Action::Leave(player), Some(place))
                if self.open.get(player).is_some_and(|open| open.place == place) =>
            {
                self.close(*player)
            }
            _ => {}
        }
    }

    fn enter(&mut self, player: u64, place: Place, until: Option<Timestamp>) {
        self.close(player);
        let span = Span::new(self.now, until.unwrap_or(Timestamp(i64::MAX)));
        self.open.insert(player, Presence { player, server: self.server, place, span });
    }

    fn close(&mut self, player: u64) {
        if let Some(mut presence) = self.open.remove(&player) {
            let times = self.cleared.get(&presence.place).map_or(&[][..], Vec::as_slice);
            let cleared = times.get(times.partition_point(|time| *time <= presence.span.start));
            presence.span.end = presence.span.end.min(cleared.copied().unwrap_or(self.now));
            self.closed.push(presence);
        }
    }

    fn close_all(&mut self) {
        self.open
            .keys()
            .copied()
            .collect::<Vec<_>>()
            .into_iter()
            .for_each(|player| self.close(player));
    }

    /// A stay knows its end. Any other presence ends with the server's last row.
    fn finish(mut self) -> Vec<Presence> {
        let stays = self.open.extract_if(|_, presence| presence.span.end < Timestamp(i64::MAX));
        self.closed.extend(stays.map(|(_, presence)| presence));
        self.close_all();
        self.closed
    }
}
