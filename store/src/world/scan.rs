//! Reads a window's days, from their rows and from the journal.

use std::collections::BTreeMap;

use chrono::Days;
use maplens_pipeline::{Feed, pipeline};
use maplens_summary::{Day, DayRows, Parts, Window};

use super::map_days::FetchedMapDays;
use super::source_day::{SourceDay, Summaries};
use crate::schema::SERVER_DAYS;
use crate::value::values;
use crate::{Result, StoreError, World};

/// Enough days to make the cost of a statement small, and few enough that a caller who merges them
/// on another thread is not left waiting for the next lot.
const DAYS_PER_READ: u64 = 2;
/// The same for a few maps' rows, where the statements are most of the cost.
const DAYS_PER_KEYED_READ: u64 = 32;
/// The servers' rows are few as well, but each holds a day of histograms.
const LEAST_DAYS_PER_SERVER_READ: u64 = 8;
/// With more maps than this, reading them all is as quick as picking them out.
const MOST_KEYS: usize = 100;

const SOME_DAYS: &str = "world = ? AND day >= ? AND day <= ?";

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
    pub fn scan<E: From<StoreError> + Send>(
        &mut self,
        window: Window,
        parts: Parts,
        on_day: impl FnMut(DayRows) -> Result<(), E> + Send,
    ) -> Result<(), E> {
        self.scan_maps(window, parts, None, on_day)
    }

    /// The same, but with keys given it may leave out the rows of other maps.
    pub fn scan_maps<E: From<StoreError> + Send>(
        &mut self,
        window: Window,
        parts: Parts,
        keys: Option<&[&str]>,
        mut on_day: impl FnMut(DayRows) -> Result<(), E> + Send,
    ) -> Result<(), E> {
        let keys = keys.filter(|keys| (1..=MOST_KEYS).contains(&keys.len()));
        let journal = Vec::from_iter(self.journal()?.into_keys());
        let days_per_read = if keys.is_some() { DAYS_PER_KEYED_READ } else { DAYS_PER_READ };
        let days_per_server_read = days_per_read.max(LEAST_DAYS_PER_SERVER_READ);
        let stored = self.days_to_read(window)?;
        let fetch = |feed: &Feed<FetchedDays>| -> Result<()> {
            for (stretch, stored) in stretches(&stored, days_per_server_read) {
                let mut unsent = self.read_all_but_map_rows(stretch, parts, keys, &journal)?;
                for (window, _) in stretches(stored, days_per_read) {
                    let days = unsent.extract_if(..=window.to, |_, _| true).collect();
                    let parameters = values![self.name, window.from, window.to];
                    let maps = self.fetch_map_days(SOME_DAYS, &parameters, parts, keys)?;
                    if feed.send(FetchedDays { days, maps }).is_err() {
                        return Ok(());
                    }
                }
            }
            Ok(())
        };
        let (fetched, handed_over) = pipeline(0, fetch, |mut fetched| {
            fetched.try_for_each(|days| days.decode()?.into_iter().try_for_each(&mut on_day))
        });
        fetched?;
        handed_over
    }

    /// Only days that are stored are asked for, however far apart they lie. An older store may hold
    /// the visits of a run's last midnight on a day that has no server's row.
    fn days_to_read(&mut self, window: Window) -> Result<Vec<Day>> {
        let listed = self.days_in(&SERVER_DAYS)?.into_iter();
        let mut days = Vec::from_iter(listed.flat_map(|day| [day, day + Days::new(1)]));
        days.retain(|day| window.contains(*day));
        days.dedup();
        Ok(days)
    }

    fn read_all_but_map_rows(
        &mut self,
        window: Window,
        parts: Parts,
        keys: Option<&[&str]>,
        journal: &[SourceDay],
    ) -> Result<BTreeMap<Day, DayRows>> {
        let parameters = values![self.name, window.from, window.to];
        let mut days = BTreeMap::<Day, DayRows>::new();
        for row in self.read_server_days(SOME_DAYS, &parameters, parts)? {
            days.entry(row.0.day).or_default().servers.push(row);
        }
        let is_wanted = |key: &str| keys.is_none_or(|keys| keys.contains(&key));
        for source in journal.iter().filter(|source| window.contains(source.day)) {
            let Summaries { servers, maps } = self.read_entries(source, 0, parts, &is_wanted)?;
            let rows = days.entry(source.day).or_default();
            rows.servers.extend(servers);
            rows.maps.extend(maps);
        }
        Ok(days)
    }
}

/// Cuts rising days into windows no longer than `most_days`, each with the days in it.
fn stretches(mut days: &[Day], most_days: u64) -> impl Iterator<Item = (Window, &[Day])> {
    std::iter::from_fn(move || {
        let from = *days.first()?;
        let count = days.partition_point(|day| *day < from + Days::new(most_days));
        let within = days.split_off(..count)?;
        Some((Window { from, to: *within.last()? }, within))
    })
}

/// A few days, with the bulk of them still to be decoded.
struct FetchedDays {
    days: BTreeMap<Day, DayRows>,
    maps: FetchedMapDays,
}

impl FetchedDays {
    fn decode(mut self) -> Result<Vec<DayRows>> {
        self.maps.decode(|key, day| self.days.entry(key.day).or_default().maps.push((key, day)))?;
        let in_order = self.days.into_iter().map(|(day, mut rows)| {
            // A fixed order, so that sums of fractions come out the same on every back end.
            rows.servers.sort_by(|a, b| a.0.cmp(&b.0));
            if !rows.maps.is_sorted_by(|a, b| a.0 <= b.0) {
                rows.maps.sort_by_cached_key(|(key, _)| key.clone());
            }
            DayRows { day, ..rows }
        });
        Ok(in_order.collect())
    }
}
