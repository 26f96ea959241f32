//! Counts polls: of who is where, or of how many are on each map.

use foldhash::{HashMap, HashSet};
use maplens_input::{Qualifiers, begins_new_poll, stands_until_next};
use maplens_summary::{Span, Timestamp};

use super::map_state::MapState;
use super::{Conflicts, DaySummaryBuilder, Knowledge, Place, Tracker};
use crate::{Action, MapIndex, Row};

/// How a day's polls were taken.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Polling {
    /// 0 for rows that are not polls.
    pub(crate) interval_ms: i64,
    /// They give the map on which each player was last saved.
    pub(crate) is_last_map: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct PollEntry {
    place: Place,
    is_ignored: bool,
    is_idle: bool,
}

struct Poll {
    time: Timestamp,
    polling: Polling,
    listed: HashMap<u64, PollEntry>,
    /// Players, and idle ones, by map and instance.
    counted: HashMap<(MapIndex, Option<u64>), (u32, u32)>,
    /// The maps and instances for which it got no answer.
    uncounted: HashSet<(MapIndex, Option<u64>)>,
}

/// Groups one server's rows into polls. A poll is counted once the next shows how long it stood.
#[derive(Default)]
pub(crate) struct PollCounter {
    open: Option<Poll>,
    /// The tracker and the listings that it holds; `None` while time is unobserved.
    observing: Option<(Tracker, HashMap<u64, PollEntry>)>,
    /// Rows that contradict an earlier row of their poll.
    pub(crate) conflicts: Conflicts,
}

impl PollCounter {
    /// Whether a row at this time starts a new poll.
    pub(crate) fn is_over_at(&self, time: Timestamp) -> bool {
        self.open
            .as_ref()
            .is_none_or(|poll| begins_new_poll(time - poll.time, poll.polling.interval_ms))
    }

    pub(crate) fn row(&mut self, row: &Row, polling: Polling, summaries: &mut DaySummaryBuilder) {
        let mut expected = 0;
        if self.is_over_at(row.time)
            && let Some(poll) = self.open.take()
        {
            expected = poll.listed.len();
            self.count(poll, Some(row.time), summaries);
        }
        let poll = self.open.get_or_insert_with(|| Poll {
            time: row.time,
            polling,
            listed: HashMap::with_capacity_and_hasher(expected, Default::default()),
            counted: HashMap::default(),
            uncounted: HashSet::default(),
        });
        let Some(map) = row.map else { return };
        let place = Place { map, instance: row.instance };
        summaries.name(row.time, place, false);
        let is_conflict = match row.action.parts() {
            (&Action::Listed(player), &Qualifiers { is_ignored, is_idle, .. }) => {
                let before = poll.listed.insert(player, PollEntry { place, is_ignored, is_idle });
                before.is_some_and(|before| before.place != place)
            }
            (&Action::Counted { players, idle }, _) => {
                let before = poll.counted.insert((map, row.instance), (players, idle));
                before.is_some_and(|before| before != (players, idle))
            }
            (Action::Uncounted, _) => {
                poll.uncounted.insert((map, row.instance));
                false
            }
            _ => false,
        };
        if is_conflict {
            self.conflicts.add(row.time, map);
        }
    }

    pub(crate) fn finish(&mut self, summaries: &mut DaySummaryBuilder) {
        if let Some(poll) = self.open.take() {
            self.count(poll, None, summaries);
        }
    }

    /// The rows that bring a new counter to this one's state. The poll before the open one decides
    /// only its visits, which lie in the past by then.
    pub(crate) fn state_as_rows(
        &mut self,
        summaries: &mut DaySummaryBuilder,
    ) -> (Polling, Vec<Row>) {
        if let Some((tracker, _)) = &mut self.observing {
            tracker.settle(summaries);
        }
        let Some(poll) = &self.open else { return Default::default() };
        let listed =
            poll.listed.iter().map(|(&player, &PollEntry { place, is_ignored, is_idle })| {
                let qualifiers = Qualifiers { is_ignored, is_idle, ..Qualifiers::default() };
                place.row(poll.time, Action::Listed(player).with(qualifiers))
            });
        let counted = poll.counted.iter().map(|(&(map, instance), &(players, idle))| {
            Place { map, instance }.row(poll.time, Action::Counted { players, idle })
        });
        let uncounted = poll
            .uncounted
            .iter()
            .map(|&(map, instance)| Place { map, instance }.row(poll.time, Action::Uncounted));
        let mut rows: Vec<_> = listed.chain(counted).chain(uncounted).collect();
        if rows.is_empty() {
            rows.push(Row { time: poll.time, map: None, instance: None, action: Action::Nobody });
        }
        (poll.polling, rows)
    }

    fn count(&mut self, poll: Poll, next: Option<Timestamp>, summaries: &mut DaySummaryBuilder) {
        // A poll that got no answer at all says nothing of the maps that it leaves out, either.
        if poll.counted.is_empty() && !poll.uncounted.is_empty() {
            if let Some((mut tracker, _)) = self.observing.take() {
                tracker.end(poll.time, summaries);
            }
            return;
        }
        let Polling { interval_ms, is_last_map } = poll.polling;
        let next = next.filter(|next| stands_until_next(*next - poll.time, interval_ms));
        let span = Span::new(poll.time, next.unwrap_or(poll.time + interval_ms));
        let (mut tracker, before) = self.observing.take().unwrap_or_else(|| {
            let mut tracker = Tracker::default();
            tracker.begin(poll.time, Knowledge::Presence);
            (tracker, HashMap::default())
        });
        move_players(&mut tracker, &before, &poll.listed, summaries);
        count_heads(&poll, span, summaries);
        if let Some(day) = summaries.server(poll.time) {
            day.polls.insert(poll.time);
        }
        for (_, part) in span.by_quarter() {
            if let Some(day) = summaries.server(part.start) {
                day.poll_interval_ms = day.poll_interval_ms.max(Some(interval_ms));
                day.polls_saved_maps |= is_last_map;
            }
        }
        if next.is_some() {
            tracker.advance(span.end, summaries);
            self.observing = Some((tracker, poll.listed));
        } else {
            tracker.end(span.end, summaries);
        }
    }
}

/// Brings a tracker from one poll's listings to the next one's.
fn move_players(
    tracker: &mut Tracker,
    before: &HashMap<u64, PollEntry>,
    after: &HashMap<u64, PollEntry>,
    summaries: &mut DaySummaryBuilder,
) {
    for (&player, listing) in before.iter().filter(|(player, _)| !after.contains_key(player)) {
        tracker.forget(player, summaries);
        if listing.is_ignored {
            tracker.set_ignored(player, false, summaries);
        }
    }
    for (&player, listing) in after {
        let was = before.get(&player);
        if was == Some(listing) {
            continue;
        }
        if listing.is_ignored != was.is_some_and(|was| was.is_ignored) {
            tracker.set_ignored(player, listing.is_ignored, summaries);
        }
        tracker.enter(player, listing.place, summaries);
        if listing.is_idle || was.is_some_and(|was| was.is_idle) {
            tracker.set_idle(player, listing.is_idle, summaries);
        }
    }
}

/// Counts have no arrivals, so a map's first and last visit are polls that found somebody there.
fn count_heads(poll: &Poll, span: Span, summaries: &mut DaySummaryBuilder) {
    let mut maps = HashMap::<MapIndex, MapState>::default();
    for (&(map, _), &(players, idle)) in
        poll.counted.iter().filter(|(_, (players, _))| *players > 0)
    {
        let state = maps.entry(map).or_default();
        state.present = state.present.saturating_add(players);
        state.idle = state.idle.saturating_add(idle);
    }
    // A map with an instance that was counted is known to have had players, if not how many.
    for &(map, _) in poll.uncounted.iter().filter(|(map, _)| !maps.contains_key(map)) {
        summaries.uncounted(span, map);
    }
    for (map, state) in maps {
        state.count(map, span, Knowledge::Presence, summaries);
        if !summaries.seen_better.has_arrival(map, poll.time)
            && let Some(day) = summaries.map(poll.time, map)
        {
            day.totals.first_visit.get_or_insert(poll.time);
            day.totals.last_visit = Some(poll.time);
        }
    }
}
