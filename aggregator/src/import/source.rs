//! One server's imports of one kind, as a revision finds and leaves them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use maplens_store::{ImportSource, StoreError, World};
use maplens_summary::{
    DAY_MS, Day, HOUR_MS, Intervals, Merge, Origin, Span, StayLengths, Timestamp,
};
use serde::{Deserialize, Serialize};

use super::archive::StoredDays;
use super::file_outline::FileOutline;
use crate::count::TrustLimits;

/// What is stored of a source apart from its days. The order of its fields is part of the format.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct SourceRecord {
    /// Those that its summaries were counted with.
    pub(super) limits: TrustLimits,
    /// By their first row.
    pub(super) files: Vec<FileOutline>,
    /// They stay unobserved, though a run may go on across them.
    pub(super) removed_days: BTreeSet<Day>,
}

pub(super) struct SourceState {
    pub(super) server: Arc<str>,
    pub(super) origin: Origin,
    pub(super) record: SourceRecord,
    stored_record: Option<SourceRecord>,
    pub(super) days: StoredDays,
    /// The days that gained or lost rows.
    pub(super) edited: BTreeSet<Day>,
    /// Those, and any others that must be counted again.
    pub(super) stale: BTreeSet<Day>,
    /// The first day that has lost rows to anything but pruning.
    pub(super) first_loss: Option<Day>,
    /// The instants at which a file begins with rows that are all new.
    pub(super) file_starts: BTreeSet<Timestamp>,
    /// The time of the files that brought new rows.
    pub(super) new_time: Intervals,
    /// The part of that which another file covers too.
    pub(super) shared_time: Intervals,
}

impl SourceState {
    pub(super) fn new(server: &str, origin: Origin) -> Self {
        Self {
            server: server.into(),
            origin,
            record: SourceRecord::default(),
            stored_record: None,
            days: StoredDays::new(),
            edited: BTreeSet::new(),
            stale: BTreeSet::new(),
            first_loss: None,
            file_starts: BTreeSet::new(),
            new_time: Intervals::default(),
            shared_time: Intervals::default(),
        }
    }

    /// Every source of a world.
    pub(super) fn all_of(world: &mut World<'_>) -> Result<SourceStates, StoreError> {
        let mut sources = SourceStates::new();
        for (server, origin, part) in world.imported_parts()? {
            source_in(&mut sources, &server, origin)
                .days
                .entry(part.day)
                .or_default()
                .push(part.number);
        }
        for (server, origin, content) in world.source_records()? {
            let source = source_in(&mut sources, &server, origin);
            source.record = postcard::from_bytes(&content)?;
            source.first_loss = source.record.removed_days.first().copied();
            source.stored_record = Some(source.record.clone());
        }
        Ok(sources)
    }

    pub(super) fn id(&self) -> ImportSource<'_> {
        ImportSource { server: &self.server, origin: self.origin }
    }

    pub(super) fn save_record(&self, world: &mut World<'_>) -> Result<(), StoreError> {
        let record = (!self.days.is_empty()).then_some(&self.record);
        if record == self.stored_record.as_ref() {
            return Ok(());
        }
        let content = record.map(postcard::to_stdvec).transpose()?;
        world.put_source_record(self.id(), content.as_deref())
    }

    pub(super) fn mark_edited(&mut self, day: Day) {
        self.edited.insert(day);
        self.stale.insert(day);
    }

    pub(super) fn mark_loss(&mut self, day: Day) {
        self.first_loss = Some(self.first_loss.map_or(day, |first| first.min(day)));
    }

    /// Has a day counted again. One without rows is counted on the way to the next that has some.
    pub(super) fn mark_stale(&mut self, day: Day) {
        let stored = self.days.range(day..).next().or(self.days.last_key_value());
        self.stale.extend(stored.map(|(day, _)| *day));
    }

    /// Keeps a file's outline, as one with any that tells nothing apart from it.
    pub(super) fn add_file(&mut self, file: FileOutline) {
        let mut files = std::mem::take(&mut self.record.files);
        files.push(file);
        files.sort_by_key(|file| file.first);
        for file in files {
            let joined = self.record.files.last_mut().filter(|last| {
                // A log's next piece may yet turn out to be missing, and to hold a restart.
                let follows = self.origin != Origin::Events && file.first - last.last <= HOUR_MS;
                last.player_key == file.player_key && (follows || last.overlaps(&file))
            });
            match joined {
                Some(last) => last.absorb(file),
                None => self.record.files.push(file),
            }
        }
    }

    pub(super) fn forget_files_during(&mut self, gone: Span) {
        let files = self.record.files.iter().flat_map(|file| file.without(gone));
        self.record.files = files.collect();
    }

    /// The length at which stays must be cut, given the longest of each day. Players who are online
    /// as a log ends have not lost their leave, so there it takes one who is a day overdue.
    pub(super) fn stay_limit(&self, lengths: &[(Day, StayLengths)]) -> Option<i64> {
        let mut longest = StayLengths::default();
        lengths.iter().for_each(|(_, of_day)| longest.merge(of_day));
        let least_ms = if self.origin == Origin::Events { DAY_MS } else { 0 };
        let is_overdue = longest.unended_ms > longest.ended_ms.max(least_ms);
        (is_overdue && longest.ended_ms > 0).then_some(longest.ended_ms)
    }
}

/// By origin, and then by server.
pub(super) type SourceStates = BTreeMap<Origin, BTreeMap<Arc<str>, SourceState>>;

/// A source, which is added if it is new.
pub(super) fn source_in<'a>(
    sources: &'a mut SourceStates,
    server: &str,
    origin: Origin,
) -> &'a mut SourceState {
    let of_origin = sources.entry(origin).or_default();
    of_origin.entry(server.into()).or_insert_with(|| SourceState::new(server, origin))
}
