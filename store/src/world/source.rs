//! A world as the source that questions read.

use std::collections::{BTreeMap, BTreeSet};

use maplens_summary::{
    BossEvent, Calendar, Day, DayRows, MapFacts, MapName, Parts, RangeSet, Registration, RunKey,
    ServerDay, ServerDayKey, Source, SourceError, Span, Timestamp, Window,
};

use crate::World;

type Result<T> = std::result::Result<T, SourceError>;

impl Source for World<'_> {
    fn calendar(&self) -> Calendar {
        World::calendar(self)
    }

    fn stored_days(&mut self) -> Result<Option<Window>> {
        Ok(World::stored_days(self)?)
    }

    fn maps(&mut self) -> Result<BTreeMap<MapName, MapFacts>> {
        Ok(World::maps(self)?)
    }

    fn registrations(&mut self, window: Window) -> Result<BTreeMap<RunKey, Registration>> {
        Ok(World::registrations(self, window)?)
    }

    fn runs_without_players(&mut self) -> Result<BTreeSet<RunKey>> {
        Ok(World::runs_without_players(self)?)
    }

    fn collected_frames(&mut self) -> Result<BTreeMap<u64, RangeSet<u64>>> {
        Ok(World::collected_frames(self)?)
    }

    fn map_process_extent(&mut self) -> Result<Option<Span>> {
        Ok(World::map_process_extent(self)?)
    }

    fn server_days(&mut self) -> Result<Vec<(ServerDayKey, ServerDay)>> {
        Ok(World::server_days(self)?)
    }

    fn last_visits(&mut self) -> Result<Vec<(String, Timestamp)>> {
        Ok(World::last_visits(self)?)
    }

    fn boss_events(&mut self, through: Day) -> Result<Vec<BossEvent>> {
        Ok(World::boss_events(self, through)?)
    }

    fn scan(
        &mut self,
        window: Window,
        parts: Parts,
        keys: Option<&[&str]>,
        on_day: &mut (dyn FnMut(DayRows) -> Result<()> + Send),
    ) -> Result<()> {
        self.scan_maps(window, parts, keys, on_day)
    }
}
