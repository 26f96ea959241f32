//! Finds the entries on one server that end a stay on another, whose leave was lost.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use maplens_spool::LINGER_MS;
use maplens_store::{ImportSource, ImportedPart, StoreError};
use maplens_summary::{Day, Origin, Timestamp};

use super::archive::StoredDays;
use super::hashes::player_of;
use super::revision::Workspace;
use super::source::SourceState;
use crate::Action;

/// An entry that may end a stay on another server.
#[derive(Clone, Copy)]
pub(super) struct ArrivalElsewhere {
    pub(super) time: Timestamp,
    pub(super) player: u64,
    server: usize,
    /// Where the player still was. `None` if the day has no earlier row of theirs.
    left_open: Option<usize>,
}

/// An entry or a leave.
struct EntryOrLeave {
    player: u64,
    time: Timestamp,
    server: usize,
    /// For an entry, when the stay ends by itself, which in a log is never.
    stays_until: Option<Timestamp>,
}

/// The servers that have imports of one kind.
pub(super) struct OtherServers {
    origin: Origin,
    /// Those that know who is where, by name. None if there are no two.
    servers: Vec<(Arc<str>, StoredDays)>,
    arrivals: BTreeMap<Day, Vec<ArrivalElsewhere>>,
}

impl OtherServers {
    pub(super) fn among<'a>(
        origin: Origin,
        sources: impl Iterator<Item = &'a SourceState>,
    ) -> Self {
        let owners =
            sources.filter(|source| !source.record.files.iter().any(|file| file.is_gateway));
        let mut servers =
            Vec::from_iter(owners.map(|source| (source.server.clone(), source.days.clone())));
        if servers.len() < 2 || origin.is_polled() {
            servers.clear();
        }
        Self { origin, servers, arrivals: BTreeMap::new() }
    }

    /// A server's number, if there are others that could end its stays.
    pub(super) fn number_of(&self, server: &str) -> Option<usize> {
        self.servers.binary_search_by(|(name, _)| (**name).cmp(server)).ok()
    }

    /// The first day from some day on that any of them has rows for.
    pub(super) fn first_day_from(&self, day: Day) -> Option<Day> {
        self.servers.iter().filter_map(|(_, days)| Some(*days.range(day..).next()?.0)).min()
    }

    /// All of a day's arrivals, which are kept from then on.
    pub(super) fn find_arrivals(
        &mut self,
        day: Day,
        workspace: &mut Workspace<'_, '_>,
    ) -> Result<&[ArrivalElsewhere], StoreError> {
        if !self.arrivals.contains_key(&day) {
            let arrivals = arrivals_among(self.steps(day, workspace)?);
            self.arrivals.insert(day, arrivals);
        }
        Ok(&self.arrivals[&day])
    }

    /// A day's arrivals that may end a stay on a server, in time order.
    pub(super) fn ending_stays_on(
        &mut self,
        server: usize,
        day: Day,
        workspace: &mut Workspace<'_, '_>,
    ) -> Result<Vec<ArrivalElsewhere>, StoreError> {
        let arrivals = self.find_arrivals(day, workspace)?.iter().filter(|arrival| {
            arrival.server != server && arrival.left_open.is_none_or(|open| open == server)
        });
        Ok(arrivals.copied().collect())
    }

    /// Whether a day's arrivals do end any stay of a source whose own rows have not changed.
    pub(super) fn end_any_stay(
        &mut self,
        source: &SourceState,
        day: Day,
        workspace: &mut Workspace<'_, '_>,
    ) -> Result<bool, StoreError> {
        let Some(server) = self.number_of(&source.server) else { return Ok(false) };
        let arrivals = self.ending_stays_on(server, day, workspace)?;
        let next = source.days.range(day..).next();
        let state =
            next.and_then(|(&day, stored)| Some(ImportedPart { day, number: stored.state? }));
        let Some(state) =
            state.filter(|_| arrivals.iter().all(|arrival| arrival.left_open.is_none()))
        else {
            return Ok(!arrivals.is_empty());
        };
        let state = workspace.peek(source.id(), state)?;
        let present = HashSet::from_iter(state.rows.iter().filter_map(player_of));
        Ok(arrivals.iter().any(|arrival| present.contains(&arrival.player)))
    }

    fn steps(
        &self,
        day: Day,
        workspace: &mut Workspace<'_, '_>,
    ) -> Result<Vec<EntryOrLeave>, StoreError> {
        let mut steps = Vec::new();
        for (server, (name, days)) in self.servers.iter().enumerate() {
            let source = ImportSource { server: name, origin: self.origin };
            for &number in days.get(&day).iter().flat_map(|stored| &stored.rows) {
                for row in &workspace.peek(source, ImportedPart { day, number })?.rows {
                    let (player, stays_until) = match *row.action.parts().0 {
                        Action::Enter(player) | Action::Reconcile(Some(player)) => {
                            (player, Some(NEVER))
                        }
                        Action::Stay { player, until } => (player, until.or(Some(NEVER))),
                        Action::Leave(player) => (player, None),
                        _ => continue,
                    };
                    steps.push(EntryOrLeave { player, time: row.time, server, stays_until });
                }
            }
        }
        steps.sort_by_key(|step| step.time);
        Ok(steps)
    }
}

const NEVER: Timestamp = Timestamp(i64::MAX / 2);

/// Where a player is, going by the day's rows so far.
struct Whereabouts {
    server: usize,
    until: Timestamp,
    /// The place in the list of their last arrival.
    arrival: Option<usize>,
}

fn arrivals_among(steps: Vec<EntryOrLeave>) -> Vec<ArrivalElsewhere> {
    let mut arrivals = Vec::<Option<ArrivalElsewhere>>::new();
    let mut players = HashMap::<u64, Whereabouts>::default();
    for EntryOrLeave { player, time, server, stays_until } in steps {
        let before = players.get_mut(&player);
        match (stays_until, before) {
            (Some(until), Some(before)) if before.server == server => before.until = until,
            (Some(until), before) => {
                let is_open = before.as_ref().is_none_or(|before| before.until - time > LINGER_MS);
                let left_open = before.map(|before| before.server);
                let arrival = is_open.then_some(arrivals.len());
                if is_open {
                    arrivals.push(Some(ArrivalElsewhere { time, player, server, left_open }));
                }
                players.insert(player, Whereabouts { server, until, arrival });
            }
            (None, Some(before)) if before.server == server => before.until = time,
            // In a handover the leave may come a little after the entry.
            (None, Some(before)) => {
                if let Some(place) = before.arrival {
                    arrivals[place].take_if(|arrival| time - arrival.time <= LINGER_MS);
                }
            }
            (None, None) => {
                players.insert(player, Whereabouts { server, until: time, arrival: None });
            }
        }
    }
    arrivals.into_iter().flatten().collect()
}
