//! Reads a window's days, from their rows and from the journal.

use std::collections::BTreeMap;

use chrono::Days;
use maplens_summary::{Day, DayRows, Parts, Window};

use crate::schema::SERVER_DAYS;
use crate::value::values;
use crate::{Result, StoreError, World};

/// Enough days to make the cost of a statement small, and few enough that a caller who merges them
/// on another thread is not left waiting for the next lot.
const DAYS_PER_READ: u64 = 2;
/// With more maps than this, reading them all is as quick as picking them out.
const MOST_KEYS: usize = 500;

impl World<'_> {
    /// From the oldest stored day to the newest.
    pub fn stored_days(&mut self) -> Result<Option<Window>> {
        let sql = "SELECT MIN(day), MAX(day) FROM maplens.server_days WHERE world = ?";
        let ends = self.select(sql, &values![self.name], |row| {
            Ok(Option::zip(row[0].get()?, row[1].get()?))
        })?;
        Ok(ends.into_iter().flatten().next().map(|(from, to)| Window { from, to }))
    }

    /// Hands over a window's stored days, in order.
    pub fn scan<E: From<StoreError>>(
        &mut self,
        window: Window,
        parts: Parts,
        on_day: impl FnMut(DayRows) -> Result<(), E>,
    ) -> Result<(), E> {
        self.scan_maps(window, parts, None, on_day)
    }

    /// The same, but with keys given it may leave out the rows of other maps.
    pub fn scan_maps<E: From<StoreError>>(
        &mut self,
        window: Window,
        parts: Parts,
        keys: Option<&[&str]>,
        mut on_day: impl FnMut(DayRows) -> Result<(), E>,
    ) -> Result<(), E> {
        let keys = keys.filter(|keys| (1..=MOST_KEYS).contains(&keys.len()));
        let is_wanted = |key: &str| keys.is_none_or(|keys| keys.contains(&key));
        let journal = self.journal()?;
        // Only days that are stored are asked for, however far apart they lie.
        let mut stored = self.days_in(&SERVER_DAYS)?;
        stored.retain(|day| window.contains(*day));
        let mut unread = &stored[..];
        while let Some(&from) = unread.first() {
            let to = window.to.min(from + Days::new(DAYS_PER_READ - 1));
            unread = &unread[unread.partition_point(|day| *day <= to)..];
            let mut days = self.read_rows(Window { from, to }, parts, keys)?;
            for source in journal.keys().filter(|source| (from..=to).contains(&source.day)) {
                let summaries = self.read_entries(source, 0, parts, &is_wanted)?;
                let rows = days.entry(source.day).or_default();
                rows.servers.extend(summaries.servers);
                rows.maps.extend(summaries.maps);
            }
            for (day, mut rows) in days {
                // A fixed order, so that sums of fractions come out the same on every back end.
                rows.servers.sort_by(|a, b| a.0.cmp(&b.0));
                if !rows.maps.is_sorted_by(|a, b| a.0 <= b.0) {
                    rows.maps.sort_by_cached_key(|(key, _)| key.clone());
                }
                on_day(DayRows { day, ..rows })?;
            }
        }
        Ok(())
    }

    fn read_rows(
        &mut self,
        Window { from, to }: Window,
        parts: Parts,
        keys: Option<&[&str]>,
    ) -> Result<BTreeMap<Day, DayRows>> {
        let (filter, parameters) =
            ("world = ? AND day >= ? AND day <= ?", values![self.name, from, to]);
        let mut days = BTreeMap::<Day, DayRows>::new();
        for row in self.read_server_days(filter, &parameters, parts)? {
            days.entry(row.0.day).or_default().servers.push(row);
        }
        self.for_map_days(filter, &parameters, parts, keys, |row| {
            days.entry(row.0.day).or_default().maps.push(row);
        })?;
        Ok(days)
    }
}
