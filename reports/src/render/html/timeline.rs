//! Players and load over the window.

use maplens_summary::{Intervals, QUARTER_MS, Quarter};
use serde::Serialize;
use serde_json::Value;

use super::compact::{figure, wall_time};
use crate::model::Reading;
use crate::present::units;

/// A month of quarter hours, which is more than a screen can tell apart.
const MOST_POINTS: usize = 3000;

#[derive(Serialize)]
struct ServerLine {
    server: String,
    values: Vec<Value>,
}

#[derive(Serialize)]
pub(super) struct Timeline {
    span: [i64; 2],
    times: Vec<i64>,
    players: Vec<Value>,
    loads: Vec<ServerLine>,
    unobserved: Vec<[i64; 2]>,
    target_load: f64,
    #[serde(skip)]
    quarters_per_point: usize,
    /// The mean number of players in the fullest quarter hour.
    #[serde(skip)]
    pub(super) peak_players: Option<f64>,
}

fn highest(values: &[Option<f64>]) -> Option<f64> {
    values.iter().flatten().copied().reduce(f64::max)
}

impl Timeline {
    pub(super) fn of(Reading { history, loads, profiles, .. }: &Reading, target_load: f64) -> Self {
        let span = history.calendar.span_of_window(profiles.days.unwrap_or(history.window));
        let quarters: Vec<Quarter> = span.by_quarter().map(|(quarter, _)| quarter).collect();
        let place = |quarter: Quarter| (quarter.0 - span.start.quarter().0) as usize;
        let step = quarters.len().div_ceil(MOST_POINTS).max(1);
        // Peaks are what capacity is planned for, so a point never averages one away.
        let points =
            |values: &[Option<f64>]| values.chunks(step).map(highest).map(figure).collect();
        let wall = |time| wall_time(history.calendar, time);

        let players = quarters.iter().map(|quarter| {
            let player_ms = profiles.player_ms.get(quarter).copied().unwrap_or(0);
            let observed_ms = history.observed.ms_within(quarter.span());
            (observed_ms > 0).then(|| player_ms as f64 / observed_ms as f64)
        });
        let players: Vec<_> = players.collect();

        let ticking = loads.loops.iter().filter(|server| !server.quarters.is_empty());
        let loads = ticking.map(|server| {
            let mut values = vec![None; quarters.len()];
            for measured in &server.quarters {
                if let Some(value) = values.get_mut(place(measured.quarter)) {
                    *value = Some(measured.load);
                }
            }
            ServerLine { server: server.label.clone(), values: points(&values) }
        });
        let unobserved = Intervals::from_iter([span]).difference(&history.observed);
        let unobserved = unobserved.spans().iter().map(|gap| [gap.start, gap.end].map(wall));
        Self {
            span: [span.start, span.end].map(wall),
            times: quarters.iter().step_by(step).map(|quarter| wall(quarter.start())).collect(),
            players: points(&players),
            loads: loads.collect(),
            unobserved: unobserved.collect(),
            target_load,
            quarters_per_point: step,
            peak_players: highest(&players),
        }
    }

    pub(super) fn has_load(&self) -> bool {
        !self.loads.is_empty()
    }

    pub(super) fn has_figures(&self) -> bool {
        self.has_load() || self.peak_players.is_some()
    }

    pub(super) fn step_sentence(&self) -> String {
        match self.quarters_per_point {
            1 => "Each point is a quarter hour’s mean.".to_owned(),
            quarters => {
                let step = units::millis(quarters as f64 * QUARTER_MS as f64);
                format!("Each point is the highest quarter hour’s mean in {step}.")
            }
        }
    }
}
