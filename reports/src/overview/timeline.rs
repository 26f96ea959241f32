//! Players, load and overruns over the window, with `lag`'s answer for each point.

use std::collections::BTreeMap;

use maplens_summary::{QUARTER_MS, Quarter, Span, Timestamp, loop_label};

use crate::core::{Reading, Settings};
use crate::stalls::lag::Lag;

/// A month of quarter hours, which is more than a screen can tell apart.
const MOST_POINTS: usize = 3000;
/// Over all points. With many servers, this is what bounds the page's size.
const MOST_LAG_ROWS: usize = 20_000;

/// One or more quarter hours. Capacity is planned for peaks, so a point never averages one away.
pub struct Point {
    pub start: Timestamp,
    /// The mean of its fullest quarter hour.
    pub players: Option<f64>,
    pub overruns: Option<u64>,
    /// Of its worst quarter hour; `None` if it has neither a load nor a stall.
    pub lag: Option<Lag>,
}

pub struct LoadLine {
    /// `server/loop`, or just `server`.
    pub label: String,
    /// The points at which it was measured, by their place, each with its highest load.
    pub loads: BTreeMap<usize, f64>,
}

pub struct Timeline {
    /// The days of the window that the store holds.
    pub span: Span,
    pub step_ms: i64,
    pub points: Vec<Point>,
    /// By name.
    pub lines: Vec<LoadLine>,
}

impl Timeline {
    pub(super) fn of(reading: &Reading, settings: &Settings) -> Self {
        let Reading { history, loads, profiles, crowds, .. } = reading;
        let span = history.calendar.span_of_window(profiles.days.unwrap_or(history.window));
        let quarters: Vec<Quarter> = span.by_quarter().map(|(quarter, _)| quarter).collect();
        let rows: usize = loads.loops.iter().map(|of_loop| of_loop.quarters.len()).sum();
        let step = quarters.len().div_ceil(MOST_POINTS).max(rows.div_ceil(MOST_LAG_ROWS)).max(1);
        let step_ms = step as i64 * QUARTER_MS;
        let mean_players =
            |quarter: &Quarter| crowds.world.mean_players(*quarter, &history.observed);

        let mut lines = BTreeMap::<String, BTreeMap<usize, f64>>::new();
        let points = quarters.chunks(step).enumerate().map(|(place, quarters)| {
            let start = quarters[0].start();
            let whole = Lag::of(reading, settings, Span::new(start, start + step_ms));
            for row in &whole.quarters {
                let label = loop_label(&row.server, row.r#loop.as_deref());
                let load = lines.entry(label).or_default().entry(place).or_default();
                *load = row.load.max(*load);
            }
            let worst = whole.worst_first().first().map(|row| Timestamp::from(row.at).quarter());
            // A hung loop has no load.
            let stalled = whole
                .found
                .stalls
                .first()
                .map(|stall| Timestamp::from(stall.at).max(start).quarter());
            Point {
                start,
                players: quarters.iter().filter_map(mean_players).reduce(f64::max),
                overruns: whole.overruns,
                lag: worst.or(stalled).map(|quarter| Lag::of(reading, settings, quarter.span())),
            }
        });
        let points = points.collect();
        let lines = lines.into_iter().map(|(label, loads)| LoadLine { label, loads });
        Self { span, step_ms, points, lines: lines.collect() }
    }

    pub fn peak_players(&self) -> Option<f64> {
        self.points.iter().filter_map(|point| point.players).reduce(f64::max)
    }

    /// The points that have a load, each with its answer, in the order that `lag` calls worst first.
    pub fn worst_first(&self) -> Vec<(&Point, &Lag)> {
        let ranked = self.points.iter().filter_map(|point| {
            let lag = point.lag.as_ref()?;
            Some((*lag.worst_first().first()?, (point, lag)))
        });
        let mut ranked = Vec::from_iter(ranked);
        ranked.sort_by(|(a, _), (b, _)| a.cmp_worst_first(b));
        ranked.into_iter().map(|(_, point)| point).collect()
    }
}
