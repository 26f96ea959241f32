//! Counts who-is-where polls.

use foldhash::HashMap;
use maplens_summary::{Span, Timestamp};

use super::{Knowledge, Place, Tally, Tracker};
use crate::{Action, MapIndex, Row};

struct Poll {
    time: Timestamp,
    interval_ms: i64,
    listed: HashMap<u64, MapIndex>,
}

/// Groups one server's rows into polls. A poll is counted once the next shows how long it stood.
#[derive(Default)]
pub(crate) struct PollCounter {
    open: Option<Poll>,
    /// `None` while time is unobserved.
    tracker: Option<Tracker>,
}

impl PollCounter {
    pub(crate) fn row(&mut self, row: &Row, interval_ms: i64, tally: &mut Tally) {
        let (Action::Listed(player), Some(map)) = (&row.action, row.map) else { return };
        tally.name(row.time, Place { map, instance: None }, false);
        let is_over = |poll: &mut Poll| (row.time - poll.time) * 4 > poll.interval_ms * 3;
        if let Some(poll) = self.open.take_if(is_over) {
            self.count(&poll, Some(row.time), tally);
        }
        let new = || Poll { time: row.time, interval_ms, listed: HashMap::default() };
        self.open.get_or_insert_with(new).listed.insert(*player, map);
    }

    pub(crate) fn finish(&mut self, tally: &mut Tally) {
        if let Some(poll) = self.open.take() {
            self.count(&poll, None, tally);
        }
    }

    /// The interval and rows that bring a new counter to this one's state. The poll before the
    /// open one decides only its visits, which lie in the past by then.
    pub(crate) fn state_as_rows(&self) -> (i64, Vec<Row>) {
        let Some(poll) = &self.open else { return (0, Vec::new()) };
        let row =
            |(&player, &map)| Place { map, instance: None }.row(poll.time, Action::Listed(player));
        (poll.interval_ms, poll.listed.iter().map(row).collect())
    }

    fn count(&mut self, poll: &Poll, next: Option<Timestamp>, tally: &mut Tally) {
        let next = next.filter(|next| (*next - poll.time) * 2 <= poll.interval_ms * 5);
        let until = next.unwrap_or(poll.time + poll.interval_ms);
        let tracker = self.tracker.get_or_insert_default();
        tracker.begin(poll.time, Knowledge::Presence);
        tracker.poll(&poll.listed, tally);
        tracker.end(until, tally);
        for (_, part) in Span::new(poll.time, until).by_quarter() {
            if let Some(day) = tally.server(part.start) {
                day.poll_interval_ms = day.poll_interval_ms.max(Some(poll.interval_ms));
            }
        }
        if next.is_none() {
            self.tracker = None;
        }
    }
}
