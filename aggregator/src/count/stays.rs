//! Counts stays, each of which says when it ends.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use foldhash::HashMap;
use maplens_input::Qualifiers;
use maplens_spool::LINGER_MS;
use maplens_summary::{DAY_MS, Timestamp};

use super::{Conflicts, Knowledge, Place, Tally, Tracker};
use crate::{Action, Row};

/// A server on which nobody is seen for longer than this is missing from the files.
const LONGEST_OBSERVED_GAP_MS: i64 = 7 * DAY_MS;

struct Stay {
    entered: Timestamp,
    place: Place,
    until: Option<Timestamp>,
    qualifiers: Qualifiers,
    is_over: bool,
}

/// Turns one server's stays into entries and exits, in time order.
#[derive(Default)]
pub(crate) struct StayCounter {
    /// `None` before the first row.
    tracker: Option<Tracker>,
    /// Each player's latest stay.
    stays: HashMap<u64, Stay>,
    /// How many of those are not over.
    present: usize,
    /// An entry is out of date if its player's stay now ends at another time.
    exits: BinaryHeap<Reverse<(Timestamp, u64)>>,
    /// Stays that began before the player's last one had ended.
    pub(crate) conflicts: Conflicts,
}

impl StayCounter {
    /// Takes all the rows of one instant.
    pub(crate) fn instant(&mut self, rows: &[Row], tally: &mut Tally) {
        let stays = rows.iter().filter_map(|row| {
            let (&Action::Stay { player, until }, qualifiers) = row.action.parts() else {
                return None;
            };
            let place = Place { map: row.map?, instance: row.instance };
            Some((
                player,
                Stay {
                    entered: row.time,
                    place,
                    until,
                    qualifiers: qualifiers.clone(),
                    is_over: false,
                },
            ))
        });
        // A stay that was exported while still open gives way to its finished form.
        let mut stays: Vec<_> = stays.collect();
        stays.sort_by_key(|(_, stay)| stay.until);
        for (player, stay) in stays {
            self.enter(player, stay, tally);
        }
    }

    /// When the last known stay ends, if the time from then to a new row counts as observed.
    pub(crate) fn silent_since(&self, next: Timestamp) -> Option<Timestamp> {
        let now = self.tracker.as_ref()?.now();
        let since = self.stays.values().filter_map(|stay| stay.until).fold(now, Timestamp::max);
        let is_anyone_left = self.stays.values().any(|stay| stay.until.is_none());
        (is_anyone_left || next - since <= LONGEST_OBSERVED_GAP_MS).then_some(since)
    }

    /// Counts up to a time before the next row.
    pub(crate) fn pass(&mut self, time: Timestamp, tally: &mut Tally) {
        self.exit_until(time, tally);
        if let Some(tracker) = &mut self.tracker {
            tracker.end(time, tally);
        }
    }

    pub(crate) fn finish(&mut self, tally: &mut Tally) {
        self.exit_until(Timestamp(i64::MAX), tally);
        if let Some(mut tracker) = self.tracker.take() {
            tracker.end(tracker.now(), tally);
        }
    }

    /// Rows that bring a new counter to this one's state, in time order.
    pub(crate) fn state_as_rows(&mut self, tally: &mut Tally) -> Vec<Row> {
        let Some(tracker) = &mut self.tracker else { return Vec::new() };
        tracker.settle(tally);
        self.stays
            .retain(|_, stay| stay.until.is_none_or(|until| tracker.now() - until <= LINGER_MS));
        let row = |(&player, stay): (&u64, &Stay)| {
            let action = Action::Stay { player, until: stay.until }.with(stay.qualifiers.clone());
            stay.place.row(stay.entered, action)
        };
        let mut rows: Vec<_> = self.stays.iter().map(row).collect();
        rows.sort_by_key(|row| row.time);
        rows
    }

    fn enter(&mut self, player: u64, mut stay: Stay, tally: &mut Tally) {
        let time = stay.entered;
        self.exit_until(time, tally);
        let is_gap = |tracker: &mut Tracker| {
            self.present == 0 && time - tracker.now() > LONGEST_OBSERVED_GAP_MS
        };
        if let Some(mut tracker) = self.tracker.take_if(is_gap) {
            tracker.end(tracker.now(), tally);
        }
        let tracker = self.tracker.get_or_insert_with(|| {
            let mut tracker = Tracker::default();
            tracker.begin(time, Knowledge::Presence);
            tracker
        });
        tracker.advance(time, tally);
        tally.name(time, stay.place, false);
        tally.server(time);

        match self.stays.get(&player).filter(|before| !before.is_over) {
            None => self.present += 1,
            Some(Stay { until: None, entered, place, .. }) => {
                // Its exit was lost, so coming to the same map is a new visit.
                if *entered < time && *place == stay.place {
                    tracker.forget(player, tally);
                }
            }
            Some(Stay { until: Some(until), place, .. }) => {
                if *until - time > LINGER_MS {
                    self.conflicts.add(time, stay.place.map);
                }
                if *place == stay.place {
                    stay.until = stay.until.map(|own| own.max(*until));
                }
            }
        }
        tracker.set_ignored(player, stay.qualifiers.is_ignored, tally);
        tracker.enter(player, stay.place, tally);
        tracker.set_idle(player, stay.qualifiers.is_idle, tally);
        self.exits.extend(stay.until.map(|until| Reverse((until, player))));
        self.stays.insert(player, stay);
    }

    fn exit_until(&mut self, limit: Timestamp, tally: &mut Tally) {
        while let Some(&Reverse((time, player))) =
            self.exits.peek().filter(|exit| exit.0.0 <= limit)
        {
            self.exits.pop();
            let stay = self
                .stays
                .get_mut(&player)
                .filter(|stay| !stay.is_over && stay.until == Some(time));
            if let (Some(stay), Some(tracker)) = (stay, &mut self.tracker) {
                tracker.advance(time, tally);
                tracker.leave(player, stay.place, tally);
                stay.is_over = true;
                self.present -= 1;
            }
        }
    }
}
