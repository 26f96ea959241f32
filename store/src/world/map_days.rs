//! Maps' days.

use std::collections::BTreeMap;
use std::sync::Arc;

use maplens_summary::{MapDay, MapDayKey, MapName, Parts, millis, minutes};

use super::{RowContent, blob_cells, origin, summary_in};
use crate::backend::Fetched;
use crate::blobs::{InBlobs, column_list};
use crate::schema::MAP_DAYS;
use crate::value::{Value, values};
use crate::{Result, World};

/// Rows as they were fetched. Decoding them takes as long again, so it can be left to a thread.
pub(super) struct FetchedMapDays {
    rows: Vec<Fetched>,
    parts: Parts,
}

impl FetchedMapDays {
    /// Those that hold their summaries.
    pub(super) fn decode(self, mut on_day: impl FnMut(MapDayKey, Box<MapDay>)) -> Result<()> {
        let blobs = MapDay::blobs_for(self.parts);
        let parts = self.parts;
        let mut server = Arc::default();
        let mut version = Arc::default();
        let mut decode = |row: &[Value<'_>]| {
            let Some(day) = summary_in(&row[5..], &blobs, parts)? else { return Ok(()) };
            let key = MapDayKey {
                day: row[0].get()?,
                server: shared(&mut server, row[1].get()?),
                origin: origin(&row[2])?,
                content_version: shared(&mut version, row[3].get()?),
                map: MapName::from_stored(row[4].get()?, row[4].get()?),
            };
            on_day(key, Box::new(day));
            Ok(())
        };
        self.rows.into_iter().try_for_each(|rows| rows(&mut decode))
    }
}

impl World<'_> {
    /// The rows that meet a condition, of some maps or of all.
    pub(super) fn fetch_map_days(
        &mut self,
        filter: &str,
        parameters: &[Value<'_>],
        parts: Parts,
        keys: Option<&[&str]>,
    ) -> Result<FetchedMapDays> {
        let sql = format!(
            "SELECT day, server, origin, content_version, map_key, {} \
             FROM maplens.map_days WHERE {filter}",
            column_list(&MapDay::blobs_for(parts))
        );
        let statements = match keys {
            Some(keys) => self.narrowed(&sql, parameters, keys),
            None => vec![(sql, parameters.to_vec())],
        };
        let rows = statements.iter().map(|(sql, parameters)| self.backend.fetch(sql, parameters));
        Ok(FetchedMapDays { rows: rows.collect::<Result<_>>()?, parts })
    }

    pub(super) fn insert_map_days(
        &mut self,
        days: &BTreeMap<MapDayKey, Box<MapDay>>,
        content: RowContent,
    ) -> Result<()> {
        let world = self.name;
        let mut rows = days.iter().map(|(key, day)| {
            let mut row = Vec::with_capacity(MAP_DAYS.columns.len());
            row.extend(figures(world, key, day));
            row.extend(blob_cells(&**day, content));
            row
        });
        self.backend.insert(&MAP_DAYS, &mut rows)
    }
}

/// Row after row names the same server and version, so they share one copy of the text.
fn shared(last: &mut Arc<str>, text: &str) -> Arc<str> {
    if **last != *text {
        *last = text.into();
    }
    last.clone()
}

fn figures<'a>(world: &'a str, key: &'a MapDayKey, day: &MapDay) -> [Value<'a>; 27] {
    let totals = &day.totals;
    let ticks = (totals.ticks.count > 0).then_some(totals.ticks);
    let percentiles = day.tick_percentiles_ns();
    let measured = |nanos: u64| (nanos > 0).then(|| millis(nanos));
    values![
        world,
        key.day,
        &*key.server,
        key.origin.as_str(),
        &*key.content_version,
        key.map.key(),
        totals.visits,
        day.players.count(),
        minutes(totals.player_ms),
        minutes(totals.active_ms),
        minutes(day.occupied.total_ms()),
        totals.peak_players,
        totals.last_visit,
        totals.npc_interactions,
        totals.mob_kills,
        totals.packets(),
        totals.bytes(),
        totals.mob_count,
        totals.npc_count,
        totals.memory_bytes,
        measured(totals.cpu_ns),
        measured(totals.work_ns),
        ticks.map(|ticks| ticks.count),
        ticks.map(|ticks| millis(ticks.total_ns)),
        percentiles.map(|[median, _]| millis(median)),
        percentiles.map(|[_, p99]| millis(p99)),
        ticks.map(|ticks| millis(ticks.max_ns)),
    ]
}
