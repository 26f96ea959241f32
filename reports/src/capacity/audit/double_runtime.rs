//! One normal map, live on two servers at once.

use maplens_summary::{Intervals, Merge, QUARTER_MS, Span};

use super::{Finding, FindingKind, lasting, moment};
use crate::History;
use crate::capacity::loads::Loads;
use crate::history::{Hosting, ServerHistory};

/// Two machines' clocks, and the two halves of a handover, may be this far apart.
const HANDOVER_MS: i64 = 5_000;

/// What is known of a map's runtime on one server. Registering a map does not make it live.
struct Runtime<'a> {
    server: &'a ServerHistory,
    host: &'a Hosting,
    /// When it was reported loaded, or had players and was not reported unloaded.
    live: Intervals,
    /// The quarter hours in which it ticked.
    ticked: Intervals,
}

pub(super) fn find(history: &History, loads: &Loads) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (index, map) in history.maps.iter().enumerate() {
        if map.facts.is_template || map.hosts.len() < 2 {
            continue;
        }
        let runtimes = map.hosts.iter().map(|host| {
            let mut live = host.occupied.difference(&host.lifecycle.unloaded);
            live.merge(&host.lifecycle.loaded);
            let ticked = loads.servers[host.server].maps.get(&index).map(|map| map.ticked.clone());
            let server = &history.servers[host.server];
            Runtime { server, host, live, ticked: ticked.unwrap_or_default() }
        });
        let runtimes: Vec<Runtime> = runtimes.collect();
        let pairs = runtimes.iter().enumerate();
        for (a, b) in pairs.flat_map(|(at, a)| runtimes[at + 1..].iter().map(move |b| (a, b))) {
            let reported = both_live(a, b);
            let ticking = both_ticking(a, b).into_iter();
            let ticking: Vec<Span> =
                ticking.filter(|span| reported.ms_within(*span) == 0).collect();
            let reported = reported.spans().iter().map(|span| (*span, "Live"));
            for (span, how) in reported.chain(ticking.into_iter().map(|span| (span, "Ticking"))) {
                let (first, second) = if a.live.contains(span.start - 1) { (a, b) } else { (b, a) };
                findings.push(Finding {
                    kind: FindingKind::DoubleRuntime,
                    map: Some(map.name.to_string()),
                    server: second.server.name.to_string(),
                    other_server: Some(first.server.name.to_string()),
                    at: span.start.to_utc(),
                    detail: format!(
                        "{how} on both {} and {} for {}, until {}.",
                        first.server.name,
                        second.server.name,
                        lasting(span.len_ms()),
                        moment(history.calendar, span.end),
                    ),
                });
            }
        }
    }
    findings
}

fn both_live(a: &Runtime, b: &Runtime) -> Intervals {
    let owns_presence = |runtime: &Runtime| !runtime.server.summary.observed.is_empty();
    let polls = [a, b].map(|runtime| runtime.server.summary.poll_interval_ms);
    // Several processes may share the work for one runtime, and polls may watch a probed server.
    let are_rivals =
        (owns_presence(a) && owns_presence(b) && polls[0].is_some() == polls[1].is_some())
            || (!a.ticked.is_empty() && !b.ticked.is_empty());
    // A poll stands for up to 2.5 intervals after its players have gone.
    let grace = polls.into_iter().flatten().max().map_or(HANDOVER_MS, |ms| ms * 5 / 2);
    let both = a.live.intersection(&b.live);
    both.spans().iter().copied().filter(|span| are_rivals && span.len_ms() > grace).collect()
}

/// Ticks are only dated to the quarter hour, and a handover shares one. So it takes two, with none
/// between in which only one server ticked.
fn both_ticking(a: &Runtime, b: &Runtime) -> Vec<Span> {
    let possible =
        |runtime: &Runtime| runtime.host.running.difference(&runtime.host.lifecycle.unloaded);
    let possible = possible(a).intersection(&possible(b));
    let shared = a.ticked.intersection(&b.ticked);
    let mut alone = a.ticked.difference(&shared);
    alone.merge(&b.ticked.difference(&shared));
    let streaks = shared.spans().chunk_by(|x, y| {
        let gap = Span::new(x.end, y.start);
        alone.ms_within(gap) == 0 && possible.ms_within(gap) == gap.len_ms()
    });
    let streaks = streaks.map(|streak| Span::new(streak[0].start, streak[streak.len() - 1].end));
    // Within a streak, a stop or an unload on either side ends the overlap.
    let overlaps = streaks.flat_map(|streak| possible.within(streak));
    let whole_quarters =
        |span: &Span| Span::new(span.start.quarter().start(), span.end.quarter().span().end);
    overlaps
        .filter(|span| {
            span.len_ms() > HANDOVER_MS && shared.ms_within(whole_quarters(span)) > QUARTER_MS
        })
        .collect()
}
