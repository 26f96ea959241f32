//! Counts an event log.

use std::sync::Arc;

use maplens_input::Qualifiers;
use maplens_spool::Measure;
use maplens_summary::{Merge, Origin, RunKey, TickTotals, Timestamp};

use super::log_stalls::LogStalls;
use super::open_stays::OpenStays;
use super::{DaySummaryBuilder, Knowledge, Place, Tracker, TrustLimits};
use crate::{Action, MapIndex, Row};

/// A state begins with a `start` row, to name its run. This, which no log has, then takes that back.
const HAD_NO_START: Action = Action::Nobody;

/// Cuts one server's rows into runs: from a `start`, else a first row, to a `stop`, else a last.
pub(crate) struct LogCounter {
    server: Arc<str>,
    limits: TrustLimits,
    run: Option<LoggedRun>,
}

struct LoggedRun {
    /// Its id is its start time.
    key: RunKey,
    /// It began with a `start` row, so a restart would have one too, and a silence is no downtime.
    has_start: bool,
    last_row: Timestamp,
    owns_presence: bool,
    content_version: Box<str>,
    tracker: Tracker,
    /// A `stop` has come. The rest of its instant still belongs to the run.
    stopping: bool,
    /// The lists that this instant's `reconcile` rows are building.
    reconciling: Vec<(Place, Vec<u64>)>,
    open: OpenStays,
    stalls: LogStalls,
}

impl LogCounter {
    pub(crate) fn new(server: Arc<str>, limits: TrustLimits) -> Self {
        Self { server, limits, run: None }
    }

    /// Whether a row to come would go on with the run of the last.
    pub(crate) fn continues_run(&self, next: &Row) -> bool {
        self.run.as_ref().is_some_and(|run| match next.action {
            // Rows listed just ahead of a `start`, in its instant, were this run's own.
            Action::Start { .. } => !run.stopping && next.time.0 == run.key.run,
            _ => !run.stopping || next.time == run.last_row,
        })
    }

    /// The time of the last row, if the run goes on with a row to come after too long a silence.
    pub(crate) fn unobserved_since(&self, next: &Row) -> Option<Timestamp> {
        let run = self.run.as_ref().filter(|run| !run.has_start && next.action != Action::Stop)?;
        let is_long = next.time - run.last_row > self.limits.longest_silence_ms;
        (is_long && self.continues_run(next)).then_some(run.last_row)
    }

    /// How far time has been counted, if the time from there to a row to come is observed.
    pub(crate) fn silent_since(&self, next: &Row) -> Option<Timestamp> {
        let is_observed = self.continues_run(next) && self.unobserved_since(next).is_none();
        self.run.as_ref().filter(|_| is_observed).map(|run| run.tracker.now())
    }

    /// Counts up to a time before the next row, so that a long silence need not be held whole.
    pub(crate) fn pass(&mut self, time: Timestamp, summaries: &mut DaySummaryBuilder) {
        if let Some(run) = &mut self.run {
            run.end_at(time, summaries);
        }
    }

    /// Ends a player's stay, since they entered a map of another server before the next row.
    pub(crate) fn entered_elsewhere(
        &mut self,
        player: u64,
        time: Timestamp,
        next: &Row,
        summaries: &mut DaySummaryBuilder,
    ) {
        let is_observed = self.silent_since(next).is_some();
        let Some(run) = self.run.as_mut().filter(|_| is_observed) else { return };
        run.reconcile(summaries);
        if run.open.get(player).is_some_and(|stay| stay.entered < time) {
            run.advance(time, summaries);
            run.tracker.leave_any_map(player, summaries);
            run.open.forget(player);
        }
    }

    /// Ends everyone's stay, where the rows that would have are gone.
    pub(crate) fn forget_players(&mut self, summaries: &mut DaySummaryBuilder) {
        if let Some(run) = &mut self.run {
            run.tracker.forget_everyone(summaries);
            run.open = OpenStays::limited_to(self.limits.longest_stay_ms);
        }
    }

    pub(crate) fn row(&mut self, row: &Row, summaries: &mut DaySummaryBuilder) {
        let is_after_gap = self.unobserved_since(row).is_some();
        if !self.continues_run(row) {
            self.finish(summaries);
        }
        let run = self.run.get_or_insert_with(|| {
            let key =
                RunKey { server: self.server.clone(), origin: Origin::Events, run: row.time.0 };
            summaries.switch_to(&key, "");
            let mut tracker = Tracker::default();
            tracker.begin(row.time, Knowledge::Presence);
            LoggedRun {
                key,
                has_start: false,
                last_row: row.time,
                owns_presence: true,
                content_version: "".into(),
                tracker,
                stopping: false,
                reconciling: Vec::new(),
                open: OpenStays::limited_to(self.limits.longest_stay_ms),
                stalls: LogStalls::default(),
            }
        });
        if is_after_gap {
            run.skip_to(row.time, summaries);
        }
        if row.time > run.tracker.now() || !matches!(row.action.parts().0, Action::Reconcile(_)) {
            run.reconcile(summaries);
        }
        run.advance(row.time, summaries);
        run.last_row = row.time;
        if !matches!(row.action, Action::Stop | Action::Leave(_)) {
            // A run may have no running time in this row's day, which must still be listed.
            summaries.server(row.time);
        }
        if row.time >= summaries.floor && summaries.seen_better.has_amount_of(row) {
            return run.name_map(row, summaries);
        }
        let players = || run.tracker.players_by_map().map(|(_, players)| players).sum();
        run.stalls.row(row, || run.owns_presence.then(players), summaries);
        run.apply(row, summaries);
    }

    /// Ends the run at its last row.
    pub(crate) fn finish(&mut self, summaries: &mut DaySummaryBuilder) {
        let Some(mut run) = self.run.take() else { return };
        run.reconcile(summaries);
        run.stalls.settle(summaries);
        run.open.close_all(run.tracker.now(), run.stopping, summaries);
        if run.stopping {
            run.tracker.forget_everyone(summaries);
        }
        run.tracker.end(run.tracker.now(), summaries);
    }

    /// Rows that bring a new counter to this one's state, once the last row's instant is over.
    pub(crate) fn state_as_rows(&mut self, summaries: &mut DaySummaryBuilder) -> Vec<Row> {
        let Some(run) = self.run.as_mut().filter(|run| !run.stopping) else { return Vec::new() };
        run.reconcile(summaries);
        run.tracker.settle(summaries);
        let row = |time, action| Row { time, map: None, instance: None, action };
        let start = Action::Start { owns_presence: run.owns_presence };
        let mut rows = vec![row(Timestamp(run.key.run), start)];
        // An open stay is given with its own time of entry, from which it may become overdue.
        rows.extend(
            run.open
                .all()
                .map(|(player, stay)| stay.place.row(stay.entered, Action::Enter(player))),
        );
        rows.extend(run.tracker.state_as_rows().into_iter().filter(|row| match row.action {
            Action::Enter(player) | Action::Leave(player) => run.open.get(player).is_none(),
            _ => true,
        }));
        rows.extend(run.stalls.state_as_rows(run.tracker.now(), summaries));
        rows.sort_by_key(|row| row.time);
        rows.push(row(run.tracker.now(), Action::Version(run.content_version.clone())));
        if !run.has_start {
            rows.push(row(run.tracker.now(), HAD_NO_START));
        }
        rows
    }
}

impl LoggedRun {
    /// Moves on to a time, ending the stays that become overdue on the way.
    fn advance(&mut self, time: Timestamp, summaries: &mut DaySummaryBuilder) {
        while let Some((due, player)) = self.open.next_overdue(time) {
            self.tracker.advance(due, summaries);
            self.tracker.leave_any_map(player, summaries);
        }
        self.tracker.advance(time, summaries);
    }

    fn end_at(&mut self, time: Timestamp, summaries: &mut DaySummaryBuilder) {
        self.reconcile(summaries);
        self.stalls.settle(summaries);
        self.advance(time, summaries);
        self.tracker.end(time, summaries);
    }

    /// Leaves the time since the last row unobserved. The server may have been down.
    fn skip_to(&mut self, time: Timestamp, summaries: &mut DaySummaryBuilder) {
        self.end_at(self.last_row, summaries);
        self.open.close_all(self.last_row, false, summaries);
        self.tracker.forget_everyone(summaries);
        self.tracker.forget_residency();
        // Only a `start` row can say that a run does not know who is where.
        self.tracker.begin(time, Knowledge::Presence);
    }

    fn reconcile(&mut self, summaries: &mut DaySummaryBuilder) {
        let now = self.tracker.now();
        for (place, players) in self.reconciling.drain(..) {
            for ghost in self.tracker.reconcile(place, &players, summaries) {
                self.open.supersede(ghost, now, summaries);
            }
            for player in players {
                if self.open.get(player).is_some_and(|stay| stay.place == place) {
                    self.open.end(player, now, summaries);
                }
                self.open.begin(player, place, now, summaries);
            }
        }
    }

    fn name_map(&self, row: &Row, summaries: &mut DaySummaryBuilder) {
        let Some(map) = row.map else { return };
        let place = Place { map, instance: row.instance };
        match row.action {
            Action::Host { has_boss } => {
                summaries.register(row.time, Some(Timestamp(self.key.run)), place, has_boss);
            }
            _ => summaries.name(row.time, place, false),
        }
    }

    fn apply(&mut self, row: &Row, summaries: &mut DaySummaryBuilder) {
        self.name_map(row, summaries);
        let tracker = &mut self.tracker;
        let place = row.map.map(|map| Place { map, instance: row.instance });
        let (action, qualifiers) = row.action.parts();
        if let Action::Enter(player) | Action::Reconcile(Some(player)) = action
            && qualifiers.is_ignored
        {
            tracker.set_ignored(*player, true, summaries);
        }
        match (action, place) {
            (Action::Start { owns_presence }, _) => {
                self.has_start = true;
                self.owns_presence = *owns_presence;
                if !owns_presence {
                    tracker.begin(row.time, Knowledge::RunningOnly);
                }
            }
            (action, _) if *action == HAD_NO_START => self.has_start = false,
            (Action::Stop, _) => self.stopping = true,
            (Action::Version(version), _) => {
                tracker.settle(summaries);
                summaries.switch_to(&self.key, version);
                self.content_version = version.clone();
            }
            (&Action::Tick { nanos, weight: count @ 1.. }, _) => {
                let ticks =
                    TickTotals { count, total_ns: nanos.saturating_mul(count), max_ns: nanos };
                count_ticks(row, ticks, qualifiers, summaries);
            }
            (Action::Measure(kind, value), Some(place)) => {
                tracker.measure(place, *kind, *value, summaries);
                if *kind == Measure::WorkNs {
                    attribute(
                        row.time,
                        place.map,
                        TickTotals::default(),
                        *value,
                        qualifiers,
                        summaries,
                    );
                }
            }
            (Action::Change(change), Some(place)) => tracker.change(place, *change, summaries),
            (Action::Boss(spawn, change), Some(place)) => {
                tracker.boss(place, spawn, *change, summaries)
            }
            (Action::Release, Some(place)) => {
                for player in tracker.release(place, summaries) {
                    self.open.end(player, row.time, summaries);
                }
            }
            _ if !self.owns_presence => {}
            (Action::Enter(player), Some(place)) => {
                tracker.enter(*player, place, summaries);
                self.open.begin(*player, place, row.time, summaries);
                if qualifiers.is_idle {
                    tracker.set_idle(*player, true, summaries);
                }
            }
            (Action::Leave(player), Some(place)) => {
                tracker.leave(*player, place, summaries);
                if self.open.get(*player).is_some_and(|stay| stay.place == place) {
                    self.open.end(*player, row.time, summaries);
                }
            }
            (Action::Leave(player), None) => {
                tracker.leave_any_map(*player, summaries);
                self.open.end(*player, row.time, summaries);
            }
            (Action::Idle(player, idle), _) => tracker.set_idle(*player, *idle, summaries),
            (Action::Ignore(player, ignored), _) => {
                tracker.set_ignored(*player, *ignored || qualifiers.is_ignored, summaries)
            }
            (Action::Reconcile(player), Some(place)) => {
                match self.reconciling.iter_mut().rfind(|(listed, _)| *listed == place) {
                    Some((_, players)) => players.extend(player),
                    None => self.reconciling.push((place, Vec::from_iter(*player))),
                }
            }
            _ => {}
        }
    }
}

/// Counts ticks of the row's map or, if it has none, rounds of its loop. All are equally long.
fn count_ticks(
    row: &Row,
    ticks: TickTotals,
    qualifiers: &Qualifiers,
    summaries: &mut DaySummaryBuilder,
) {
    if let Some(map) = row.map {
        summaries.ticks(row.time, row.map, ticks);
        if let Some(histogram) = summaries.histogram(row.time, row.map) {
            histogram.record(ticks.max_ns, ticks.count);
        }
        attribute(row.time, map, ticks, 0, qualifiers, summaries);
    } else if let Some(rounds) = summaries.rounds(row.time, qualifiers.loop_name.as_ref()) {
        rounds.ticks.merge(&ticks);
        rounds.tick_histogram.record(ticks.max_ns, ticks.count);
    }
}

/// Says which loop and phase some of a map's cost belongs to.
fn attribute(
    time: Timestamp,
    map: MapIndex,
    ticks: TickTotals,
    work_ns: u64,
    qualifiers: &Qualifiers,
    summaries: &mut DaySummaryBuilder,
) {
    if let Some(name) = &qualifiers.loop_name {
        summaries.attribute_to_loop(time, map, name, ticks, work_ns);
    }
    if let Some(phase) = &qualifiers.phase {
        summaries.attribute_to_phase(time, map, phase, ticks.total_ns.saturating_add(work_ns));
    }
}
