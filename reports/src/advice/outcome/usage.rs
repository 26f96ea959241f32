//! Each server's players, cost and memory by quarter hour.

use std::collections::BTreeMap;

use maplens_summary::{DAY_MS, Intervals, Parts, Quarter};

use super::Figures;
use crate::advice::hosts::keeper_periods;
use crate::core::{History, Reader, Result};

#[derive(Clone, Copy, Default)]
struct QuarterUsage {
    player_ms: i64,
    cost_ns: u64,
}

/// By the server's place in the history.
#[derive(Default)]
pub(super) struct PolicyUsage(BTreeMap<(usize, Quarter), QuarterUsage>);

impl PolicyUsage {
    pub fn read(reader: &mut Reader, history: &History) -> Result<Self> {
        let days =
            [(reader.stored_within(history.window), Parts { quarters: true, ..Parts::NONE })];
        reader.stream(&days, None, |days| {
            let mut usage = Self::default();
            for (key, map) in days.flat_map(|day| day.maps) {
                let Ok(server) = history.servers.binary_search_by(|own| own.name.cmp(&key.server))
                else {
                    continue;
                };
                for (quarter, figures) in map.quarters.entries() {
                    let sums = usage.0.entry((server, *quarter)).or_default();
                    sums.player_ms += figures.player_ms;
                    sums.cost_ns += figures.cost_ns();
                }
            }
            usage
        })
    }

    /// Adds a server's players, cost and memory in some time to its other figures.
    pub fn fill_in(
        &self,
        figures: Figures,
        history: &History,
        server: usize,
        time: &Intervals,
    ) -> Figures {
        let quarters = quarters_of(history, server, time);
        let running_ms: i64 = quarters.values().sum();
        let each = || quarters.keys().filter_map(|quarter| self.0.get(&(server, *quarter)));
        let player_ms: i64 = each().map(|sums| sums.player_ms).sum();
        let cost_ms = each().map(|sums| sums.cost_ns as f64 / 1e6).sum::<f64>();
        Figures {
            mean_players: (running_ms > 0).then(|| player_ms as f64 / running_ms as f64),
            tick_ms_per_day: (cost_ms > 0.0).then(|| cost_ms * DAY_MS as f64 / running_ms as f64),
            peak_resident_bytes: peak_resident_bytes(history, server, time),
            ..figures
        }
    }
}

/// A process seldom gives memory back, so only the time before a run's first policy counts.
pub(super) fn time_without_policy(history: &History, server: usize) -> Intervals {
    let server = &history.servers[server];
    let in_force = keeper_periods(server).into_iter().filter(|period| !period.is_shadow);
    let in_force: Intervals = in_force.flat_map(|period| period.time.spans().to_vec()).collect();
    let runs = server.runs.iter().filter_map(|run| {
        let mut extent = run.running.extent()?;
        extent.end = in_force.within(extent).next().map_or(extent.end, |first| first.start);
        Some(run.running.within(extent))
    });
    runs.flatten().collect()
}

pub(super) fn peak_resident_bytes(
    history: &History,
    server: usize,
    time: &Intervals,
) -> Option<f64> {
    let resident = &history.servers[server].summary.resident_bytes;
    let quarters = quarters_of(history, server, time);
    quarters.keys().filter_map(|quarter| resident.get(quarter)).max().map(|bytes| *bytes as f64)
}

/// The quarter hours that are nearly all of `time`, each with how long the server ran in it. The
/// figures of the others belong to another policy too.
fn quarters_of(history: &History, server: usize, time: &Intervals) -> BTreeMap<Quarter, i64> {
    let running = &history.servers[server].summary.running;
    let touched = time.spans().iter().flat_map(|span| span.by_quarter());
    let with_time = touched.map(|(quarter, _)| (quarter, running.ms_within(quarter.span())));
    with_time.filter(|(quarter, ms)| time.ms_within(quarter.span()) * 10 >= ms * 9).collect()
}
