//! Counts an event log.

use std::sync::Arc;

use maplens_input::Qualifiers;
use maplens_spool::Measure;
use maplens_summary::{Merge, Origin, RunKey, TickTotals, Timestamp};

use super::log_stalls::LogStalls;
use super::{Knowledge, Place, Tally, Tracker};
use crate::{Action, MapIndex, Row};

/// Cuts one server's rows into runs: from a `start`, else a first row, to a `stop`, else a last.
pub(crate) struct LogCounter {
    server: Arc<str>,
    run: Option<LoggedRun>,
}

struct LoggedRun {
    /// Its id is its start time.
    key: RunKey,
    owns_presence: bool,
    content_version: Box<str>,
    tracker: Tracker,
    /// A `stop` has come. The rest of its instant still belongs to the run.
    stopping: bool,
    /// The lists that this instant's `reconcile` rows are building.
    reconciling: Vec<(Place, Vec<u64>)>,
    stalls: LogStalls,
}

impl LogCounter {
    pub(crate) fn new(server: Arc<str>) -> Self {
        Self { server, run: None }
    }

    /// The time of the last row, if a row to come would go on with its run.
    pub(crate) fn continued_from(&self, next: &Row) -> Option<Timestamp> {
        let run = self.run.as_ref()?;
        let now = run.tracker.now();
        let ends = match next.action {
            // Rows listed just ahead of a `start`, in its instant, were this run's own.
            Action::Start { .. } => run.stopping || next.time.0 != run.key.run,
            _ => run.stopping && next.time > now,
        };
        (!ends).then_some(now)
    }

    /// Counts up to a time before the next row, so that a long silence need not be held whole.
    pub(crate) fn pass(&mut self, time: Timestamp, tally: &mut Tally) {
        if let Some(run) = &mut self.run {
            run.reconcile(tally);
            run.stalls.settle(tally);
            run.tracker.end(time, tally);
        }
    }

    pub(crate) fn row(&mut self, row: &Row, tally: &mut Tally) {
        if self.continued_from(row).is_none() {
            self.finish(tally);
        }
        let run = self.run.get_or_insert_with(|| {
            let key =
                RunKey { server: self.server.clone(), origin: Origin::Events, run: row.time.0 };
            tally.switch_to(&key, "");
            let mut tracker = Tracker::default();
            tracker.begin(row.time, Knowledge::Presence);
            LoggedRun {
                key,
                owns_presence: true,
                content_version: "".into(),
                tracker,
                stopping: false,
                reconciling: Vec::new(),
                stalls: LogStalls::default(),
            }
        });
        if row.time > run.tracker.now() || !matches!(row.action.parts().0, Action::Reconcile(_)) {
            run.reconcile(tally);
        }
        run.tracker.advance(row.time, tally);
        if !matches!(row.action, Action::Stop | Action::Leave(_)) {
            // A run may have no running time in this row's day, which must still be listed.
            tally.server(row.time);
        }
        let players = || run.tracker.players_by_map().map(|(_, players)| players).sum();
        run.stalls.row(row, || run.owns_presence.then(players), tally);
        run.apply(row, tally);
    }

    /// Ends the run at its last row.
    pub(crate) fn finish(&mut self, tally: &mut Tally) {
        let Some(mut run) = self.run.take() else { return };
        run.reconcile(tally);
        run.stalls.settle(tally);
        if run.stopping {
            run.tracker.forget_everyone(tally);
        }
        run.tracker.end(run.tracker.now(), tally);
    }

    /// Rows that bring a new counter to this one's state, once the last row's instant is over.
    pub(crate) fn state_as_rows(&mut self, tally: &mut Tally) -> Vec<Row> {
        let Some(run) = self.run.as_mut().filter(|run| !run.stopping) else { return Vec::new() };
        run.reconcile(tally);
        run.tracker.settle(tally);
        let row = |time, action| Row { time, map: None, instance: None, action };
        let start = Action::Start { owns_presence: run.owns_presence };
        let mut rows = vec![row(Timestamp(run.key.run), start)];
        rows.extend(run.tracker.state_as_rows());
        rows.extend(run.stalls.state_as_rows(run.tracker.now(), tally));
        rows.sort_by_key(|row| row.time);
        rows.push(row(run.tracker.now(), Action::Version(run.content_version.clone())));
        rows
    }
}

impl LoggedRun {
    fn reconcile(&mut self, tally: &mut Tally) {
        for (place, players) in self.reconciling.drain(..) {
            self.tracker.reconcile(place, &players, tally);
        }
    }

    fn apply(&mut self, row: &Row, tally: &mut Tally) {
        let tracker = &mut self.tracker;
        let place = row.map.map(|map| Place { map, instance: row.instance });
        if let Some(place) = place {
            tally.name(row.time, place, row.action == Action::Host { has_boss: true });
        }
        let (action, qualifiers) = row.action.parts();
        if let Action::Enter(player) | Action::Reconcile(Some(player)) = action
            && qualifiers.is_ignored
        {
            tracker.set_ignored(*player, true, tally);
        }
        match (action, place) {
            (Action::Start { owns_presence }, _) => {
                self.owns_presence = *owns_presence;
                if !owns_presence {
                    tracker.begin(row.time, Knowledge::RunningOnly);
                }
            }
            (Action::Stop, _) => self.stopping = true,
            (Action::Version(version), _) => {
                tracker.settle(tally);
                tally.switch_to(&self.key, version);
                self.content_version = version.clone();
            }
            (&Action::Tick { nanos, weight: count @ 1.. }, _) => {
                let ticks =
                    TickTotals { count, total_ns: nanos.saturating_mul(count), max_ns: nanos };
                count_ticks(row, ticks, qualifiers, tally);
            }
            (Action::Measure(kind, value), Some(place)) => {
                tracker.measure(place, *kind, *value, tally);
                if *kind == Measure::WorkNs {
                    attribute(
                        row.time,
                        place.map,
                        TickTotals::default(),
                        *value,
                        qualifiers,
                        tally,
                    );
                }
            }
            (Action::Change(change), Some(place)) => tracker.change(place, *change, tally),
            (Action::Boss(spawn, change), Some(place)) => {
                tracker.boss(place, spawn, *change, tally)
            }
            (Action::Release, Some(place)) => tracker.release(place, tally),
            _ if !self.owns_presence => {}
            (Action::Enter(player), Some(place)) => {
                tracker.enter(*player, place, tally);
                if qualifiers.is_idle {
                    tracker.set_idle(*player, true, tally);
                }
            }
            (Action::Leave(player), Some(place)) => tracker.leave(*player, place, tally),
            (Action::Leave(player), None) => tracker.leave_any_map(*player, tally),
            (Action::Idle(player, idle), _) => tracker.set_idle(*player, *idle, tally),
            (Action::Ignore(player, ignored), _) => {
                tracker.set_ignored(*player, *ignored || qualifiers.is_ignored, tally)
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
fn count_ticks(row: &Row, ticks: TickTotals, qualifiers: &Qualifiers, tally: &mut Tally) {
    if let Some(map) = row.map {
        tally.ticks(row.time, row.map, ticks);
        if let Some(histogram) = tally.histogram(row.time, row.map) {
            histogram.record(ticks.max_ns, ticks.count);
        }
        attribute(row.time, map, ticks, 0, qualifiers, tally);
    } else if let Some(rounds) = tally.rounds(row.time, qualifiers.loop_name.as_ref()) {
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
    tally: &mut Tally,
) {
    if let Some(name) = &qualifiers.loop_name {
        tally.attribute_to_loop(time, map, name, ticks, work_ns);
    }
    if let Some(phase) = &qualifiers.phase {
        tally.attribute_to_phase(time, map, phase, ticks.total_ns.saturating_add(work_ns));
    }
}
