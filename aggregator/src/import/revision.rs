//! A change to a world's imported rows, and the counting again of all that it touches.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use chrono::Days;
use maplens_store::{ImportSource, ImportedPart, StoreError, World};
use maplens_summary::{DAY_MS, Day, Origin, StayLengths, Window};

use super::archive::{Archive, ArchivedRows};
use super::other_servers::OtherServers;
use super::recount::Recount;
use super::remarks::Remarks;
use super::source::{SourceState, SourceStates};
use crate::count::DaySummaryBuilder;
use crate::{Error, MapTable, Progress, Row};

/// Every day that can be imported, and none outside any database's calendar.
pub(super) const ALL_DAYS: Window = Window {
    from: Day::from_ymd_opt(1900, 1, 1).expect("it is a date"),
    to: Day::from_ymd_opt(9000, 1, 1).expect("it is a date"),
};

/// What every step of a revision works with.
pub(super) struct Workspace<'a, 'w> {
    pub(super) world: &'a mut World<'w>,
    pub(super) archive: Archive<'a>,
    pub(super) summaries: DaySummaryBuilder,
    pub(super) progress: &'a dyn Progress,
}

/// Which of a day's parts some rows are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum PartRole {
    State,
    Rows,
}

/// Lets `change` edit the sources, and then counts again what that, or any earlier step of this,
/// has made stale. `maps` is the table that any new rows point into.
pub(super) fn revise<T>(
    world: &mut World<'_>,
    maps: MapTable,
    progress: &dyn Progress,
    change: impl FnOnce(&mut Workspace<'_, '_>, &mut SourceStates) -> Result<T, Error>,
) -> Result<(T, Remarks), Error> {
    let mut sources = SourceState::all_of(world)?;
    let summaries = DaySummaryBuilder::new(world.calendar(), maps);
    Archive::with(|archive| {
        let mut workspace = Workspace { world, archive, summaries, progress };
        let changed = change(&mut workspace, &mut sources)?;
        let mut remarks = Remarks::default();
        // A source is counted without what better ones saw, so those go first.
        for origin in Origin::BEST_FIRST {
            let Some(mut of_origin) = sources.remove(&origin) else { continue };
            for window in workspace.recount_all(origin, &mut of_origin, &mut remarks)? {
                workspace.mark_lesser(&mut sources, origin, window)?;
            }
            of_origin.values().try_for_each(|source| source.save_record(workspace.world))?;
        }
        workspace.archive.flush(workspace.world)?;
        Ok((changed, remarks))
    })
}

impl Workspace<'_, '_> {
    pub(super) fn read(
        &mut self,
        source: ImportSource<'_>,
        place: ImportedPart,
    ) -> Result<Arc<ArchivedRows>, StoreError> {
        self.archive.read(self.world, source, place, &mut self.summaries.maps)
    }

    pub(super) fn peek(
        &mut self,
        source: ImportSource<'_>,
        place: ImportedPart,
    ) -> Result<Arc<ArchivedRows>, StoreError> {
        self.archive.peek(self.world, source, place, &mut self.summaries.maps)
    }

    pub(super) fn add(
        &mut self,
        source: ImportSource<'_>,
        place: ImportedPart,
        part: ArchivedRows,
    ) -> Result<(), StoreError> {
        self.archive.add(self.world, source, place, part, &self.summaries.maps)
    }

    /// Hands `edit` the parts of some of a source's days, and stores those that it says it changed.
    pub(super) fn edit_parts(
        &mut self,
        source: &mut SourceState,
        days: Window,
        mut edit: impl FnMut(PartRole, &mut Vec<Row>) -> bool,
    ) -> Result<(), StoreError> {
        let server = source.server.clone();
        let id = ImportSource { server: &server, origin: source.origin };
        let mut edited = BTreeSet::new();
        for (&day, stored) in source.days.range_mut(days.from..=days.to) {
            let state = stored.state.map(|number| (PartRole::State, number));
            let rows = stored.rows.clone().into_iter().map(|number| (PartRole::Rows, number));
            for (kind, number) in state.into_iter().chain(rows) {
                let place = ImportedPart { day, number };
                let mut part = Arc::unwrap_or_clone(self.read(id, place)?);
                if !edit(kind, &mut part.rows) {
                    continue;
                }
                edited.insert(day);
                self.world.delete_imported_parts(id, day, number..=number)?;
                if kind == PartRole::Rows && part.rows.is_empty() {
                    stored.rows.retain(|kept| *kept != number);
                } else {
                    self.add(id, place, part)?;
                }
            }
        }
        for day in edited {
            source.mark_edited(day);
            source.mark_loss(day);
        }
        self.archive.flush(self.world)
    }

    /// What a better origin has for some days has changed, and with it what the others must leave out.
    pub(super) fn mark_lesser(
        &mut self,
        sources: &mut SourceStates,
        better: Origin,
        days: Window,
    ) -> Result<(), StoreError> {
        if !sources.keys().any(|origin| better.is_better_than(*origin)) {
            return Ok(());
        }
        for stored in self.world.source_days(days)? {
            let lesser =
                sources.get_mut(&stored.origin).filter(|_| better.is_better_than(stored.origin));
            if let Some(source) = lesser.and_then(|sources| sources.get_mut(&stored.server)) {
                source.mark_stale(stored.day);
            }
        }
        Ok(())
    }

    /// Counts one origin's stale days, and gives the days whose summaries that replaced.
    fn recount_all(
        &mut self,
        origin: Origin,
        sources: &mut BTreeMap<Arc<str>, SourceState>,
        remarks: &mut Remarks,
    ) -> Result<Vec<Window>, Error> {
        sources.values_mut().try_for_each(|source| self.drop_emptied_days(source))?;
        if sources.values().all(|source| source.stale.is_empty() && source.edited.is_empty()) {
            return Ok(Vec::new());
        }
        let mut others = OtherServers::among(origin, sources.values());
        if !origin.is_polled() && sources.len() > 1 {
            self.mark_ended_stays(origin, sources, &mut others)?;
        }
        let mut replaced = Vec::new();
        for source in sources.values_mut() {
            replaced.extend(Recount::run(self, source, &mut others, remarks)?);
        }
        if origin.is_polled() {
            return Ok(replaced);
        }

        // How long stays may last is known only once they have been counted.
        let mut lengths = BTreeMap::<Arc<str>, Vec<(Day, StayLengths)>>::new();
        for (key, day) in
            self.world.server_days()?.into_iter().filter(|(key, _)| key.run.origin == origin)
        {
            lengths.entry(key.run.server).or_default().push((key.day, day.stay_lengths));
        }
        for (server, source) in sources {
            let lengths = lengths.get(server).map_or(&[][..], Vec::as_slice);
            if limit_stays(source, lengths) {
                self.archive.flush(self.world)?;
                replaced.extend(Recount::run(self, source, &mut others, &mut Remarks::default())?);
                remarks.limited_stays(source);
            }
        }
        Ok(replaced)
    }

    fn drop_emptied_days(&mut self, source: &mut SourceState) -> Result<(), StoreError> {
        let emptied =
            Vec::from_iter(source.days.extract_if(.., |_, stored| stored.rows.is_empty()));
        emptied.into_iter().try_for_each(|(day, stored)| {
            let state = stored.state.unwrap_or_default();
            self.world.delete_imported_parts(source.id(), day, state..=state)
        })
    }

    /// Marks the days on which another server's rows have come to end a stay, or have ceased to.
    fn mark_ended_stays(
        &mut self,
        origin: Origin,
        sources: &mut BTreeMap<Arc<str>, SourceState>,
        others: &mut OtherServers,
    ) -> Result<(), StoreError> {
        let edited =
            BTreeSet::from_iter(sources.values().flat_map(|source| &source.edited).copied());
        let (Some(&from), Some(&to)) = (edited.first(), edited.last()) else { return Ok(()) };
        let has_loss =
            sources.values().any(|source| !source.edited.is_empty() && source.first_loss.is_some());
        for stored in self.world.source_days(Window { from, to })? {
            let source = sources.get_mut(&stored.server);
            let Some(source) =
                source.filter(|_| stored.origin == origin && edited.contains(&stored.day))
            else {
                continue;
            };
            if !source.stale.contains(&stored.day)
                && (has_loss || others.end_any_stay(source, stored.day, self)?)
            {
                source.mark_stale(stored.day);
            }
        }
        Ok(())
    }
}

/// Sets a source's limit on stays, marks the days that this changes, and gives whether it is new.
fn limit_stays(source: &mut SourceState, lengths: &[(Day, StayLengths)]) -> bool {
    let limit = source.stay_limit(lengths);
    let before = std::mem::replace(&mut source.record.limits.longest_stay_ms, limit);
    let Some(shorter_ms) = limit.into_iter().chain(before).min().filter(|_| limit != before) else {
        return false;
    };
    for (day, of_day) in lengths {
        let longest_ms = of_day.ended_ms.max(of_day.unended_ms);
        if longest_ms > shorter_ms {
            let reach = Days::new((longest_ms / DAY_MS + 1).unsigned_abs());
            Window { from: *day - reach, to: *day }.days().for_each(|day| source.mark_stale(day));
        }
    }
    true
}
