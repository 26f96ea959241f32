//! Stalls as plain rows, for SQL. maplens itself reads them from the servers' summaries.

use std::collections::BTreeMap;

use maplens_summary::{MapName, ServerDay, ServerDayKey, Stall, millis};

use crate::schema::STALL_REPORTS;
use crate::value::{Value, values};
use crate::{Result, World};

impl World<'_> {
    pub(super) fn insert_stalls(&mut self, days: &BTreeMap<ServerDayKey, ServerDay>) -> Result<()> {
        let world = self.name;
        let rows = days
            .iter()
            .flat_map(|(key, day)| day.stalls.kept().map(move |stall| figures(world, key, stall)));
        let mut rows = rows.peekable();
        if rows.peek().is_none() {
            return Ok(());
        }
        self.backend.insert(&STALL_REPORTS, &mut rows)
    }
}

fn figures<'a>(world: &'a str, key: &'a ServerDayKey, stall: &'a Stall) -> Vec<Value<'a>> {
    let blame = stall.blame();
    let cause = blame.named();
    let text =
        |text: Option<&str>| text.map_or(Value::Null, |text| Value::Text(text.to_owned().into()));
    Vec::from(values![
        world,
        key.day,
        &*key.run.server,
        key.run.origin.as_str(),
        stall.loop_name.as_deref(),
        stall.start,
        millis(stall.duration_ns),
        stall.ended,
        stall.players,
        stall.thread.cpu_ns.map(millis),
        stall.thread.waiting_for_cpu_ns.map(millis),
        stall.thread.blocked_ns.map(millis),
        stall.thread.gc_ns.map(millis),
        text(cause.and_then(|cause| cause.map.as_ref()).map(MapName::key)),
        text(cause.and_then(|cause| cause.phase.as_deref())),
        text(cause.and_then(|cause| cause.activity.as_deref())),
        cause.map(|cause| millis(cause.nanos)),
    ])
}
