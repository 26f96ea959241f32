//! The times when one server was silent while others reported.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use maplens_summary::{Intervals, Merge, Span, Timestamp};

use crate::core::{History, Reader, Result};

/// Servers do not start, stop or flush at the same instant. A shorter gap is put down to that.
const SHORTEST_MS: i64 = 5 * 60_000;

pub struct Outage {
    pub server: Arc<str>,
    pub span: Span,
    /// The server did not report again in the window.
    pub is_open: bool,
}

/// Longest first. The time before a server's first report ever is no outage.
pub(super) fn outages(reader: &mut Reader, history: &History) -> Result<Vec<Outage>> {
    if history.servers.len() < 2 {
        return Ok(Vec::new());
    }
    let mut first_reports = BTreeMap::<Arc<str>, Timestamp>::new();
    for (key, day) in reader.source.server_days()? {
        if let Some(ran) = day.running.extent() {
            let first = first_reports.entry(key.run.server).or_insert(ran.start);
            *first = ran.start.min(*first);
        }
    }
    let mut any_running = Intervals::default();
    history.servers.iter().for_each(|server| any_running.merge(&server.summary.running));

    let mut found = Vec::new();
    for server in &history.servers {
        let running = &server.summary.running;
        let Some((first, ran)) = first_reports.get(&server.name).zip(running.extent()) else {
            continue;
        };
        let life = Intervals::from_iter([Span::new(*first, history.span().end)]);
        for gap in life.difference(running).spans() {
            // Where the others were down too for a while, it is still one outage.
            let alone: Intervals = any_running.within(*gap).collect();
            found.extend(alone.extent().filter(|_| alone.total_ms() >= SHORTEST_MS).map(|span| {
                Outage { server: server.name.clone(), span, is_open: span.start >= ran.end }
            }));
        }
    }
    found.sort_by_key(|outage| (Reverse(outage.span.len_ms()), outage.span.start));
    Ok(found)
}
