//! The times when one server was silent, or all were.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use chrono::{DateTime, Utc};
use maplens_summary::{Intervals, Merge, Origin, Span, Timestamp, Window, minutes};
use serde::Serialize;

use crate::core::{History, Reader, Reading, Result};

/// Servers do not start, stop or flush at the same instant. A shorter gap is put down to that.
const SHORTEST_MS: i64 = 5 * 60_000;

#[derive(Clone, Debug, Serialize)]
pub struct Outage {
    /// `None` if no server reported.
    pub server: Option<Arc<str>>,
    /// This and the next are within the window.
    pub from: DateTime<Utc>,
    pub to: DateTime<Utc>,
    pub minutes: f64,
    /// If it did not report again in the window: when it last did, which may be earlier than that.
    pub silent_since: Option<DateTime<Utc>>,
}

impl Outage {
    fn new(server: Option<Arc<str>>, span: Span) -> Self {
        Self {
            server,
            from: span.start.to_utc(),
            to: span.end.to_utc(),
            minutes: minutes(span.len_ms()),
            silent_since: None,
        }
    }

    pub fn span(&self) -> Span {
        Span::new(self.from.into(), self.to.into())
    }
}

/// A server's reports of all time.
#[derive(Default)]
struct Life {
    running: Intervals,
    has_probe: bool,
}

/// Longest first. The time before a first report ever is no outage, nor that after the world's last.
pub(crate) fn outages(reader: &mut Reader, reading: &Reading) -> Result<Vec<Outage>> {
    let window = reading.history.span();
    let mut lives = BTreeMap::<Arc<str>, Life>::new();
    for (key, day) in reader.source.server_days()? {
        let life = lives.entry(key.run.server).or_default();
        life.running.merge(&day.running);
        life.has_probe |= key.run.origin == Origin::Probe;
    }
    let mut any_running = Intervals::default();
    lives.values().for_each(|life| any_running.merge(&life.running));
    let is_long = |span: &Span| span.len_ms() >= SHORTEST_MS;

    let world_life = Intervals::from_iter(any_running.extent());
    let all_down = world_life.difference(&any_running);
    let mut found =
        Vec::from_iter(all_down.within(window).filter(is_long).map(|gap| Outage::new(None, gap)));

    lives.retain(|server, _| reader.query.server.as_deref().is_none_or(|name| name == &**server));
    for (server, life) in lives {
        let so_far =
            Intervals::from_iter(life.running.within(Span::new(Timestamp(i64::MIN), window.end)));
        let Some(ran) = so_far.extent() else { continue };
        let due = Intervals::from_iter([Span::new(ran.start.max(window.start), window.end)]);
        for gap in due.difference(&so_far).spans() {
            // Where the others were down too for a while, it is still one outage.
            let alone = Intervals::from_iter(any_running.within(*gap));
            let Some(span) = alone.extent().filter(|_| alone.total_ms() >= SHORTEST_MS) else {
                continue;
            };
            let is_open = span.start >= ran.end;
            let forget_after_ms = reader.settings.check.forget_after.as_millis() as i64;
            let may_be_retired = !life.has_probe || window.start - ran.end > forget_after_ms;
            if is_open && may_be_retired && is_replaced(reader, &reading.history, &server, ran)? {
                continue;
            }
            let silent_since = is_open.then(|| ran.end.to_utc());
            found.push(Outage { silent_since, ..Outage::new(Some(server.clone()), span) });
        }
    }
    found.sort_by_key(|outage| (Reverse(outage.span().len_ms()), outage.from));
    Ok(found)
}

/// Whether other servers have since run all the maps of a server's last day, as after a renaming,
/// or when a probe takes over from imports.
fn is_replaced(reader: &mut Reader, history: &History, server: &str, ran: Span) -> Result<bool> {
    let runs = reader.source.registrations(Window::day(history.calendar.day_of(ran.end - 1)))?;
    let own_runs = runs.iter().filter(|(run, _)| &*run.server == server);
    let mut maps = own_runs.flat_map(|(_, maps)| maps.keys()).peekable();
    let afterwards = Span::new(ran.end, history.span().end);
    let runs_elsewhere = |index: usize| {
        history.maps[index].hosts.iter().any(|host| host.running.ms_within(afterwards) > 0)
    };
    // A name that the history lacks is an alias, which follows its map.
    Ok(maps.peek().is_some()
        && maps.all(|map| history.index_of(map.key()).is_none_or(runs_elsewhere)))
}
