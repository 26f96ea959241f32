//! Entering and leaving an activity, beside two profilers' ways of naming what a thread is doing.
//!
//! Each is timed inside an outer one, as a query is inside a script.

use std::hint::black_box;

use maplens_probe::{Loop, Map, Phase, Probe};
use tracing_subscriber::Registry;

use crate::contest::{Contest, each_map};

pub const PEERS: [&str; 2] = ["puffin", "tracing"];

pub fn enter<'a>(
    contest: &mut Contest<'a>,
    probe: &'a Probe,
    main: &'a Loop,
    maps: &'a [Map],
) -> anyhow::Result<()> {
    let script = probe.activity("script");
    let query = probe.activity("query");
    contest.add("activity", move |ticks| {
        let mut recorder = main.recorder();
        let mut outer = recorder.enter(script, &Map::noop(), Phase::NONE);
        each_map(maps, ticks, |map, _| {
            let _inner = outer.enter(query, map, Phase::NONE);
            work();
        });
    });
    contest.add("activity_lookup", |ticks| {
        let name = "Arena::OnTimer10000 (npc/custom/arena.txt)";
        each_map(0.., ticks, |_, _| _ = black_box(probe.activity(black_box(name))));
    });

    puffin::set_scopes_on(true);
    let end_frame = || puffin::GlobalProfiler::lock().new_frame();
    contest.add_with_upkeep("puffin", end_frame, |ticks| {
        puffin::profile_scope!("script");
        each_map(0.., ticks, |_, _| {
            puffin::profile_scope!("query");
            work();
        });
    });

    // With no layer, which is the least that keeps track of spans at all.
    tracing::subscriber::set_global_default(Registry::default())?;
    contest.add("tracing", |ticks| {
        let _outer = tracing::info_span!("script").entered();
        each_map(0.., ticks, |_, _| {
            let _inner = tracing::info_span!("query").entered();
            work();
        });
    });
    Ok(())
}

/// Stands for the host's work: it takes no time, but the compiler must take it to read all memory.
#[inline(always)]
fn work() {
    black_box(());
}
