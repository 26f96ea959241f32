//! Maps' days.

use std::collections::BTreeMap;
use std::sync::Arc;

use maplens_summary::{MapDay, MapDayKey, MapName, Parts, millis, minutes};

use super::{Content, blob_cells, origin, summary_in};
use crate::backend::{OwnedRow, keep_in};
use crate::blobs::{Stored, column_list};
use crate::schema::MAP_DAYS;
use crate::value::{Value, values};
use crate::{Result, World};

/// Rows as they were fetched. Decoding them takes as long again, so it can be left to a thread.
pub(super) struct FetchedMapDays {
    rows: Vec<OwnedRow>,
    parts: Parts,
}

impl FetchedMapDays {
    /// Those that hold their summaries.
    pub(super) fn decode(self) -> impl Iterator<Item = Result<(MapDayKey, Box<MapDay>)>> {
        let (blobs, parts) = (MapDay::blobs_for(self.parts), self.parts);
        let (mut server, mut version) = Default::default();
        let mut decode = move |row: Vec<Value<'_>>| {
            let Some(day) = summary_in(&row[5..], &blobs, parts)? else { return Ok(None) };
            let key = MapDayKey {
                day: row[0].get()?,
                server: shared(&mut server, row[1].get()?),
                origin: origin(&row[2])?,
                content_version: shared(&mut version, row[3].get()?),
                map: MapName::from_stored(row[4].get()?, row[4].get()?),
            };
            Ok(Some((key, Box::new(day))))
        };
        self.rows.into_iter().filter_map(move |row| decode(row).transpose())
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
        let mut rows = Vec::new();
        match keys {
            Some(keys) => self.for_maps(&sql, parameters, keys, Some(&mut keep_in(&mut rows)))?,
            None => rows = self.backend.fetch(&sql, parameters)?,
        }
        Ok(FetchedMapDays { rows, parts })
    }

    pub(super) fn insert_map_days(
        &mut self,
        days: &BTreeMap<MapDayKey, Box<MapDay>>,
        content: Content,
    ) -> Result<()> {
        let world = self.name;
        let mut rows = days.iter().map(|(key, day)| {
            figures(world, key, day).into_iter().chain(blob_cells(&**day, content)).collect()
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
