//! Maps' days.

use std::collections::BTreeMap;
use std::sync::Arc;

use maplens_summary::{MapDay, MapDayKey, MapName, Parts, millis, minutes};

use super::{Content, blob_cells, origin, summary_in};
use crate::blobs::{Stored, column_list};
use crate::schema::MAP_DAYS;
use crate::value::{Value, values};
use crate::{Result, World};

impl World<'_> {
    /// Hands over the rows that meet a condition and hold their summaries, of some maps or of all.
    pub(super) fn for_map_days(
        &mut self,
        filter: &str,
        parameters: &[Value<'_>],
        parts: Parts,
        keys: Option<&[&str]>,
        mut on_day: impl FnMut((MapDayKey, MapDay)),
    ) -> Result<()> {
        let blobs = MapDay::blobs_for(parts);
        let sql = format!(
            "SELECT day, server, origin, content_version, map_key, {} \
             FROM maplens.map_days WHERE {filter}",
            column_list(&blobs)
        );
        let (mut server, mut version) = Default::default();
        let mut on_row = |row: &[Value<'_>]| {
            let Some(day) = summary_in(&row[5..], &blobs, parts)? else { return Ok(()) };
            let key = MapDayKey {
                day: row[0].get()?,
                server: shared(&mut server, row[1].get()?),
                origin: origin(&row[2])?,
                content_version: shared(&mut version, row[3].get()?),
                map: MapName::from_stored(row[4].get()?, row[4].get()?),
            };
            on_day((key, day));
            Ok(())
        };
        match keys {
            Some(keys) => self.for_maps(&sql, parameters, keys, Some(&mut on_row)),
            None => self.backend.query(&sql, parameters, &mut on_row),
        }
    }

    pub(super) fn insert_map_days(
        &mut self,
        days: &BTreeMap<MapDayKey, MapDay>,
        content: Content,
    ) -> Result<()> {
        let world = self.name;
        let mut rows = days.iter().map(|(key, day)| {
            figures(world, key, day).into_iter().chain(blob_cells(day, content)).collect()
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

fn figures<'a>(world: &'a str, key: &'a MapDayKey, day: &MapDay) -> Vec<Value<'a>> {
    let totals = &day.totals;
    let ticks = (totals.ticks.count > 0).then_some(totals.ticks);
    let percentiles = day.tick_percentiles_ns();
    let measured = |nanos: u64| (nanos > 0).then(|| millis(nanos));
    Vec::from(values![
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
    ])
}
