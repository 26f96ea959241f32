//! One world of a store, within a transaction. Each file reads and writes one kind of row.

mod bosses;
mod copy;
mod frames;
mod imports;
mod map_days;
mod maps;
mod prune;
mod registrations;
mod server_days;

use std::collections::BTreeMap;

use chrono::Days;
pub use imports::{ImportSource, ImportedPart};
use maplens_summary::{Batch, Calendar, Day, DayRows, Origin, Parts, Window};

use crate::backend::{Backend, OnRow};
use crate::schema::{Table, WORLDS};
use crate::value::{Value, values};
use crate::{Result, StoreError};

/// Enough days to make the cost of a statement small, and few enough that a caller who merges them
/// on another thread is not left waiting for the next lot.
const DAYS_PER_READ: u64 = 2;
/// Well under SQL Server's limit of 2,098 parameters.
const KEYS_PER_STATEMENT: usize = 500;

/// The rows that are rewritten together when a batch touches any of them.
const ONE_SOURCE_DAY: &str = "world = ? AND day = ? AND server = ? AND origin = ?";

/// A world, open for the length of one transaction.
pub struct World<'a> {
    pub(crate) backend: &'a mut dyn Backend,
    pub(crate) name: &'a str,
    pub(crate) calendar: Calendar,
}

impl World<'_> {
    /// How the store cuts its days.
    pub fn calendar(&self) -> Calendar {
        self.calendar
    }

    /// Fixes the key that the world's players are hashed under, or checks it against the first.
    pub fn claim_player_key(&mut self, fingerprint: u64) -> Result<()> {
        let sql = "SELECT key_fingerprint FROM maplens.worlds WHERE world = ?";
        match self.select(sql, &values![self.name], |row| row[0].get::<i64>())?.first() {
            Some(held) if *held == fingerprint.cast_signed() => Ok(()),
            Some(_) => Err(StoreError::OtherPlayerKey(self.name.to_owned())),
            None => {
                let row = values![self.name, fingerprint.cast_signed()];
                self.backend.insert(&WORLDS, &mut std::iter::once(row.to_vec()))
            }
        }
    }

    /// Merges a batch into the world.
    pub fn add(&mut self, batch: Batch) -> Result<()> {
        self.add_frames(&batch.frames)?;
        self.add_maps(&batch.maps)?;
        self.add_registrations(&batch.registrations)?;
        self.add_boss_events(&batch.boss_events)?;
        self.add_server_days(batch.server_days)?;
        self.add_map_days(batch.map_days)
    }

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
        let keys = keys.filter(|keys| (1..=KEYS_PER_STATEMENT).contains(&keys.len()));
        let Some(stored) = self.stored_days()? else { return Ok(()) };
        let window = Window { from: window.from.max(stored.from), to: window.to.min(stored.to) };
        for from in window.days().step_by(DAYS_PER_READ as usize) {
            let to = window.to.min(from + Days::new(DAYS_PER_READ - 1));
            let (filter, parameters) =
                ("world = ? AND day >= ? AND day <= ?", values![self.name, from, to]);
            let mut days = BTreeMap::<Day, DayRows>::new();
            for row in self.read_server_days(filter, &parameters, parts)? {
                days.entry(row.0.day).or_default().servers.push(row);
            }
            let (filter, parameters) = match keys {
                Some(keys) => for_keys(filter, &parameters, keys),
                None => (filter.to_owned(), parameters.to_vec()),
            };
            for row in self.read_map_days(&filter, &parameters, parts)? {
                days.entry(row.0.day).or_default().maps.push(row);
            }
            for (day, mut rows) in days {
                // A fixed order, so that sums of fractions come out the same on every back end.
                rows.servers.sort_by(|a, b| a.0.cmp(&b.0));
                rows.maps.sort_by_cached_key(|(key, _)| key.clone());
                on_day(DayRows { day, ..rows })?;
            }
        }
        Ok(())
    }

    /// The days for which a table has rows, in order.
    fn days_in(&mut self, table: &Table) -> Result<Vec<Day>> {
        let sql =
            format!("SELECT DISTINCT day FROM maplens.{} WHERE world = ? ORDER BY day", table.name);
        self.select(&sql, &values![self.name], |row| row[0].get())
    }

    fn select<T>(
        &mut self,
        sql: &str,
        parameters: &[Value<'_>],
        mut read: impl FnMut(&[Value<'_>]) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut rows = Vec::new();
        self.backend.query(sql, parameters, &mut |row| {
            rows.push(read(row)?);
            Ok(())
        })?;
        Ok(rows)
    }

    /// Runs a statement that ends in a `WHERE` clause for the rows of some maps only.
    fn for_maps(
        &mut self,
        sql: &str,
        parameters: &[Value<'_>],
        keys: &[&str],
        mut on_row: Option<&mut OnRow<'_>>,
    ) -> Result<()> {
        for keys in keys.chunks(KEYS_PER_STATEMENT) {
            let (sql, parameters) = for_keys(sql, parameters, keys);
            match on_row.as_deref_mut() {
                Some(on_row) => self.backend.query(&sql, &parameters, on_row)?,
                None => self.backend.execute(&sql, &parameters)?,
            }
        }
        Ok(())
    }
}

/// Narrows SQL that ends in a condition, and its parameters, to some maps.
fn for_keys<'a>(sql: &str, parameters: &[Value<'a>], keys: &[&'a str]) -> (String, Vec<Value<'a>>) {
    let sql = format!("{sql} AND map_key IN ({})", vec!["?"; keys.len()].join(", "));
    (sql, parameters.iter().cloned().chain(keys.iter().map(|key| Value::from(*key))).collect())
}

fn origin(cell: &Value<'_>) -> Result<Origin> {
    let name = cell.get()?;
    Origin::named(name).ok_or_else(|| StoreError::Damaged(format!("unknown origin {name:?}")))
}
