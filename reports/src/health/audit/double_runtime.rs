//! One normal map, live on two servers at once.
//!
//! Registering a map does not make it live. It is live on a server while it is reported loaded, or
//! has players and is not reported unloaded.
//!
//! | situation | finding |
//! |---|---|
//! | live on both for up to 5 seconds (2.5 intervals, for polls) | none: a handover, or clocks that differ |
//! | live on both for longer | yes |
//! | both tick it in one quarter hour | none: ticks are dated to the quarter hour, and a handover shares one |
//! | both tick it in two, with none between in which only one does | yes |
//! | one ticks it in a quarter hour throughout which it is live on the other | yes |
//! | one of the two is a gateway (it does not own presence) | none: what it reports is its own work, even ticks |

use maplens_summary::{Intervals, Merge, Span};

use super::{Fault, Finding};
use crate::core::{History, Loads, ServerHistory};

/// Two machines' clocks, and the two halves of a handover, may be this far apart.
const HANDOVER_MS: i64 = 5_000;

/// What is known of a map's runtime on one server. Registering a map does not make it live.
struct MapRuntime<'a> {
    server: &'a ServerHistory,
    /// When its server was running, and had not reported it unloaded.
    possible: Intervals,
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
        let owners = map.hosts.iter().filter(|host| !history.servers[host.server].is_gateway);
        let runtimes = owners.map(|host| {
            let mut live = map.occupied_on(host).difference(&host.lifecycle.unloaded);
            live.merge(&host.lifecycle.loaded);
            let ticked = loads.ticked(host.server, index);
            let server = &history.servers[host.server];
            let possible = host.running.difference(&host.lifecycle.unloaded);
            MapRuntime { server, possible, live, ticked }
        });
        let runtimes: Vec<MapRuntime> = runtimes.collect();
        let pairs = runtimes.iter().enumerate();
        let pairs = pairs.flat_map(|(at, a)| runtimes[at + 1..].iter().map(move |b| (a, b)));
        for (a, b) in pairs.filter(|(a, b)| are_rivals(a, b)) {
            let reported = both_live(a, b);
            let mut ticking = both_ticking(a, b);
            ticking.merge(&ticking_beside(a, b));
            ticking.merge(&ticking_beside(b, a));
            let ticking = ticking.spans().iter().filter(|span| reported.ms_within(**span) == 0);
            let ticking = ticking.map(|span| (*span, true));
            for (span, by_ticks) in
                reported.spans().iter().map(|span| (*span, false)).chain(ticking)
            {
                let (first, second) = if a.live.contains(span.start - 1) { (a, b) } else { (b, a) };
                let servers = [first, second].map(|runtime| runtime.server.name.to_string());
                let other_server = Some(servers[0].clone());
                let until = history.calendar.local(span.end);
                let fault = Fault::LiveTwice { servers, by_ticks, lasted_ms: span.len_ms(), until };
                findings.push(Finding {
                    other_server,
                    ..Finding::new(Some(map), &second.server.name, span.start, fault)
                });
            }
        }
    }
    findings
}

/// Polls may watch a probed server.
fn are_rivals(a: &MapRuntime, b: &MapRuntime) -> bool {
    let kind = |runtime: &MapRuntime| {
        let summary = &runtime.server.summary;
        summary.owns_presence().then_some(summary.poll_interval_ms.is_some())
    };
    (kind(a).is_some() && kind(a) == kind(b)) || !(a.ticked.is_empty() || b.ticked.is_empty())
}

fn both_live(a: &MapRuntime, b: &MapRuntime) -> Intervals {
    let polls = a.server.summary.poll_interval_ms.max(b.server.summary.poll_interval_ms);
    // A poll stands for up to 2.5 intervals after its players have gone.
    let grace = polls.map_or(HANDOVER_MS, |ms| ms * 5 / 2);
    let both = a.live.intersection(&b.live);
    both.spans().iter().copied().filter(|span| span.len_ms() > grace).collect()
}

/// The quarter hours in which one ticked, and the other was live from before to after.
fn ticking_beside(ticking: &MapRuntime, live: &MapRuntime) -> Intervals {
    let quarters = ticking.ticked.spans().iter().flat_map(|span| span.by_quarter());
    let covered = quarters.map(|(_, quarter)| quarter).filter(|quarter| {
        let around = Span::new(quarter.start - HANDOVER_MS, quarter.end + HANDOVER_MS);
        live.live.ms_within(around) == around.len_ms()
    });
    covered.collect::<Intervals>().intersection(&ticking.possible)
}

/// Ticks are only dated to the quarter hour, and a handover shares one. So it takes two, with none
/// between in which only one server ticked.
fn both_ticking(a: &MapRuntime, b: &MapRuntime) -> Intervals {
    let shared = a.ticked.intersection(&b.ticked);
    let mut alone = a.ticked.difference(&shared);
    alone.merge(&b.ticked.difference(&shared));
    let stretches = a.possible.intersection(&b.possible).difference(&alone);
    let overlaps = stretches.spans().iter().filter_map(|stretch| {
        let both: Intervals = shared.within(*stretch).collect();
        both.extent().filter(|span| span.len_ms() > HANDOVER_MS && span.by_quarter().count() > 1)
    });
    overlaps.collect()
}
