//! Where questions get their stored days from.

use std::collections::{BTreeMap, BTreeSet};
use std::error::Error;

use crate::{
    BossEvent, Calendar, Day, DayRows, MapFacts, MapName, Parts, RangeSet, Registration, RunKey,
    ServerDay, ServerDayKey, Span, Timestamp, Window,
};

pub type SourceError = Box<dyn Error + Send + Sync>;

type Result<T> = std::result::Result<T, SourceError>;

/// One world's stored days, which do not change while they are read.
pub trait Source {
    fn calendar(&self) -> Calendar;

    /// From the oldest stored day to the newest.
    fn stored_days(&mut self) -> Result<Option<Window>>;

    fn maps(&mut self) -> Result<BTreeMap<MapName, MapFacts>>;

    /// The maps of every run that reported during a window.
    fn registrations(&mut self, window: Window) -> Result<BTreeMap<RunKey, Registration>>;

    /// The runs that tell of other things than players, of a source that had yet to report one.
    fn runs_without_players(&mut self) -> Result<BTreeSet<RunKey>>;

    /// The sequence numbers of the spool frames that have been counted, by run.
    fn collected_frames(&mut self) -> Result<BTreeMap<u64, RangeSet<u64>>>;

    /// From the first report of a process that runs one map to the last, if there are such.
    fn map_process_extent(&mut self) -> Result<Option<Span>>;

    /// The servers' days of all time, without their quarter hours.
    fn server_days(&mut self) -> Result<Vec<(ServerDayKey, ServerDay)>>;

    /// Each visited map's last visit, by its key.
    fn last_visits(&mut self) -> Result<Vec<(String, Timestamp)>>;

    /// Every boss event up to the end of a day, in time order.
    fn boss_events(&mut self, through: Day) -> Result<Vec<BossEvent>>;

    /// Hands over a window's days in order. With `keys`, it may leave out other maps' rows.
    fn scan(
        &mut self,
        window: Window,
        parts: Parts,
        keys: Option<&[&str]>,
        on_day: &mut (dyn FnMut(DayRows) -> Result<()> + Send),
    ) -> Result<()>;
}
