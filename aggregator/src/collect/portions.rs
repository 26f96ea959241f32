//! What of a frame is counted, and under which key.
//!
//! After damage, who is where is not known until the next roster. The frames in between still give
//! their *figures*: cost, counters and bosses. Their *timeline*, of players and of what is loaded,
//! is counted only if an intact copy of the file turns up.

use maplens_spool::{EventKind, Frame, MapTotals, Measure, PlayerKey};

/// The store keeps the numbers of frames whose figures it has as those of a run with this id.
pub(super) fn figures_of_run(run: u64) -> u64 {
    !run
}

fn is_boss(event: &EventKind) -> bool {
    matches!(event, EventKind::BossKilled { .. } | EventKind::BossSpawned { .. })
}

/// A gauge holds until it changes, so it belongs to the timeline.
fn is_gauge(measure: Measure) -> bool {
    matches!(measure, Measure::Mobs | Measure::Npcs | Measure::MemoryBytes)
}

pub(super) fn figures(mut frame: Frame) -> Frame {
    frame.events.retain(|event| is_boss(&event.kind));
    for totals in &mut frame.totals {
        totals.measures.retain(|(measure, _)| !is_gauge(*measure));
    }
    frame
}

pub(super) fn timeline(mut frame: Frame) -> Frame {
    frame.events.retain(|event| !is_boss(&event.kind));
    let gauges = frame.totals.into_iter().map(|MapTotals { map, mut measures, .. }| {
        measures.retain(|(measure, _)| is_gauge(*measure));
        MapTotals { map, ticks: 0, tick_ns: 0, tick_max_ns: 0, measures }
    });
    Frame {
        run: frame.run,
        sequence: frame.sequence,
        server: frame.server,
        content_version: frame.content_version,
        owns_presence: frame.owns_presence,
        start_ms: frame.start_ms,
        end_ms: frame.end_ms,
        maps: frame.maps,
        events: frame.events,
        totals: gauges.collect(),
        ..Frame::default()
    }
}

/// Hashes a frame's players again.
pub(super) fn rehash(frame: &mut Frame, key: &PlayerKey) {
    let rehash = |player: &mut u64| *player = key.rehash(*player);
    if let Some(roster) = &mut frame.roster {
        roster.players.iter_mut().map(|entry| &mut entry.player).for_each(rehash);
        roster.ignored.iter_mut().for_each(rehash);
    }
    for event in &mut frame.events {
        match &mut event.kind {
            EventKind::Enter { player, .. }
            | EventKind::Leave { player, .. }
            | EventKind::Idle { player, .. }
            | EventKind::Ignore { player, .. } => rehash(player),
            EventKind::Reconcile { players, .. } => players.iter_mut().for_each(rehash),
            _ => {}
        }
    }
}
