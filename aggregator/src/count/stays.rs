//! Counts stays, each of which says when it ends.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use foldhash::HashMap;
use maplens_input::Qualifiers;
use maplens_spool::LINGER_MS;
use maplens_summary::Timestamp;

use super::open_stays::OpenStays;
use super::{Conflicts, DaySummaryBuilder, Knowledge, Place, Tracker, TrustLimits};
use crate::{Action, Row};

struct ImportedStay {
    entered: Timestamp,
    place: Place,
    until: Option<Timestamp>,
    qualifiers: Qualifiers,
    is_over: bool,
}

impl ImportedStay {
    /// When it stops counting, if that is known.
    fn end(&self, limits: TrustLimits) -> Option<Timestamp> {
        self.until.or(limits.longest_stay_ms.map(|longest_ms| self.entered + longest_ms))
    }
}

/// Turns one server's stays into entries and exits, in time order.
#[derive(Default)]
pub(crate) struct StayCounter {
    limits: TrustLimits,
    /// `None` before the first row.
    tracker: Option<Tracker>,
    /// Each player's latest stay.
    stays: HashMap<u64, ImportedStay>,
    /// Those that have no exit.
    open: OpenStays,
    /// An entry is out of date if its player's stay now ends at another time.
    exits: BinaryHeap<Reverse<(Timestamp, u64)>>,
    /// Stays that began before the player's last one had ended.
    pub(crate) conflicts: Conflicts,
}

impl StayCounter {
    pub(crate) fn new(limits: TrustLimits) -> Self {
        Self { limits, ..Self::default() }
    }

    /// Takes all the rows of one instant.
    pub(crate) fn instant(&mut self, rows: &[Row], summaries: &mut DaySummaryBuilder) {
        if rows.first().is_some_and(|row| self.unobserved_since(row.time).is_some()) {
            self.finish(summaries);
        }
        self.restore(rows, summaries);
    }

    /// The same for the rows of a state, which leaves out the stays between them.
    pub(crate) fn restore(&mut self, rows: &[Row], summaries: &mut DaySummaryBuilder) {
        let stays = rows.iter().filter_map(|row| {
            let (&Action::Stay { player, until }, qualifiers) = row.action.parts() else {
                return None;
            };
            let place = Place { map: row.map?, instance: row.instance };
            Some((
                player,
                ImportedStay {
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
            self.enter(player, stay, summaries);
        }
    }

    /// The last entry or exit that the rows so far tell of.
    pub(crate) fn known_until(&self) -> Option<Timestamp> {
        let now = self.tracker.as_ref()?.now();
        Some(self.stays.values().filter_map(|stay| stay.until).fold(now, Timestamp::max))
    }

    /// That time, if a row to come is after too long a silence.
    pub(crate) fn unobserved_since(&self, next: Timestamp) -> Option<Timestamp> {
        let is_long = |since: &Timestamp| next - *since > self.limits.longest_silence_ms;
        self.tracker.as_ref().map(Tracker::now).filter(is_long)?;
        self.known_until().filter(is_long)
    }

    /// That time, if the silence from then to a row to come is observed.
    pub(crate) fn silent_since(&self, next: Timestamp) -> Option<Timestamp> {
        self.known_until().filter(|_| self.unobserved_since(next).is_none())
    }

    /// Ends a player's stay, since they entered a map of another server before the next row.
    pub(crate) fn entered_elsewhere(
        &mut self,
        player: u64,
        time: Timestamp,
        next: Option<Timestamp>,
    ) {
        let is_there = self.stays.get(&player).is_some_and(|stay| {
            stay.entered < time && stay.until.is_none_or(|until| until - time > LINGER_MS)
        });
        if !is_there {
            return;
        }
        let is_observed = next.is_some_and(|next| self.silent_since(next).is_some());
        if is_observed || self.known_until() >= Some(time) {
            self.open.forget(player);
            if let Some(stay) = self.stays.get_mut(&player) {
                let end = stay.end(self.limits).map_or(time, |end| end.min(time));
                stay.until = Some(end);
                self.exits.push(Reverse((end, player)));
            }
        }
    }

    /// Counts up to a time before the next row.
    pub(crate) fn pass(&mut self, time: Timestamp, summaries: &mut DaySummaryBuilder) {
        self.exit_until(time, summaries);
        if let Some(tracker) = &mut self.tracker {
            tracker.end(time, summaries);
        }
    }

    pub(crate) fn finish(&mut self, summaries: &mut DaySummaryBuilder) {
        let Some(end) = self.known_until() else { return };
        self.pass(end, summaries);
        self.open.close_all(end, false, summaries);
        *self = Self { conflicts: self.conflicts, ..Self::new(self.limits) };
    }

    /// Rows that bring a new counter to this one's state, in time order.
    pub(crate) fn state_as_rows(&mut self, summaries: &mut DaySummaryBuilder) -> Vec<Row> {
        let Some(tracker) = &mut self.tracker else { return Vec::new() };
        tracker.settle(summaries);
        self.stays
            .retain(|_, stay| stay.until.is_none_or(|until| tracker.now() - until <= LINGER_MS));
        let row = |(&player, stay): (&u64, &ImportedStay)| {
            let action = Action::Stay { player, until: stay.until }.with(stay.qualifiers.clone());
            stay.place.row(stay.entered, action)
        };
        let mut rows: Vec<_> = self.stays.iter().map(row).collect();
        rows.sort_by_key(|row| row.time);
        rows
    }

    fn enter(&mut self, player: u64, mut stay: ImportedStay, summaries: &mut DaySummaryBuilder) {
        let time = stay.entered;
        self.exit_until(time, summaries);
        let tracker = self.tracker.get_or_insert_with(|| {
            let mut tracker = Tracker::default();
            tracker.begin(time, Knowledge::Presence);
            tracker
        });
        tracker.advance(time, summaries);
        summaries.name(time, stay.place, false);
        if let Some(day) = summaries.server(time) {
            let length_ms = stay.until.map_or(0, |until| until - time);
            day.stay_lengths.ended_ms = day.stay_lengths.ended_ms.max(length_ms);
        }
        match stay.until {
            Some(_) => self.open.supersede(player, time, summaries),
            None => self.open.begin(player, stay.place, time, summaries),
        }

        match self.stays.get(&player).filter(|before| !before.is_over || before.until.is_none()) {
            // Its exit was lost, so coming to the same map is a new visit.
            Some(ImportedStay { until: None, entered, place, .. })
                if *entered < time && *place == stay.place =>
            {
                tracker.forget(player, summaries);
            }
            Some(ImportedStay { until: Some(until), place, .. }) => {
                if *until - time > LINGER_MS {
                    self.conflicts.add(time, stay.place.map);
                }
                if *place == stay.place {
                    stay.until = stay.until.map(|own| own.max(*until));
                }
            }
            _ => {}
        }
        tracker.set_ignored(player, stay.qualifiers.is_ignored, summaries);
        tracker.enter(player, stay.place, summaries);
        tracker.set_idle(player, stay.qualifiers.is_idle, summaries);
        self.exits.extend(stay.end(self.limits).map(|end| Reverse((end, player))));
        self.stays.insert(player, stay);
    }

    fn exit_until(&mut self, limit: Timestamp, summaries: &mut DaySummaryBuilder) {
        while let Some(&Reverse((time, player))) =
            self.exits.peek().filter(|exit| exit.0.0 <= limit)
        {
            self.exits.pop();
            let stay = self
                .stays
                .get_mut(&player)
                .filter(|stay| !stay.is_over && stay.end(self.limits) == Some(time));
            if let (Some(stay), Some(tracker)) = (stay, &mut self.tracker) {
                tracker.advance(time, summaries);
                tracker.leave(player, stay.place, summaries);
                stay.is_over = true;
            }
        }
    }
}
