//! A map's players and cost, by day and by hour of the day.

use std::sync::Arc;

use chrono::Timelike;
use foldhash::HashMap;
use maplens_summary::{Intervals, MINUTE_MS, Quarter, millis};
use serde_json::Value;

use super::compact::figure;
use crate::History;
use crate::history::MapHistory;

/// A longer window's days are taken several at a time, which bounds the page's size.
const MOST_BARS: usize = 45;

/// Sums for each run of days, and for each hour of the day.
#[derive(Clone)]
struct Sums([Vec<f64>; 2]);

impl Sums {
    fn add(&mut self, bins: [usize; 2], amount: f64) {
        self.0.iter_mut().zip(bins).for_each(|(sums, bin)| sums[bin] += amount);
    }

    /// Empty lists if there is nothing to show.
    fn per(&self, time: &Self) -> [Value; 2] {
        [0, 1].map(|axis| {
            let is_blank = self.0[axis].iter().all(|sum| *sum == 0.0);
            let pairs = self.0[axis].iter().zip(&time.0[axis]).filter(|_| !is_blank);
            pairs.map(|(sum, time)| figure((*time > 0.0).then(|| sum / time))).collect()
        })
    }
}

pub(super) struct Profiler {
    /// A name for each run of days.
    pub(super) days: Vec<String>,
    /// Each quarter hour of the window, in order, with its run of days and its hour.
    bins: Vec<(Quarter, [usize; 2])>,
    /// Most maps share one timeline.
    minutes: HashMap<*const Intervals, Sums>,
}

impl Profiler {
    pub(super) fn new(history: &History) -> Self {
        let days: Vec<_> = history.window.days().collect();
        let (mut names, mut bins) = (Vec::new(), Vec::new());
        for (bar, days) in days.chunks(days.len().div_ceil(MOST_BARS).max(1)).enumerate() {
            let lead = if days.len() > 1 { "From" } else { "%a" };
            names.push(days[0].format(&format!("{lead} %-d %b")).to_string());
            for (quarter, _) in
                days.iter().flat_map(|day| history.calendar.span_of(*day).by_quarter())
            {
                bins.push((
                    quarter,
                    [bar, history.calendar.local(quarter.start()).hour() as usize],
                ));
            }
        }
        Self { days: names, bins, minutes: HashMap::default() }
    }

    fn blank(&self) -> Sums {
        Sums([vec![0.0; self.days.len()], vec![0.0; 24]])
    }

    fn minutes_of(&mut self, time: &Arc<Intervals>) -> Sums {
        let mut sums = self.blank();
        let count = || {
            for (quarter, bins) in &self.bins {
                sums.add(*bins, time.ms_within(quarter.span()) as f64 / MINUTE_MS as f64);
            }
            sums
        };
        self.minutes.entry(Arc::as_ptr(time)).or_insert_with(count).clone()
    }

    /// Mean players by day and by hour, then milliseconds of cost a minute by day and by hour.
    pub(super) fn of(&mut self, map: &MapHistory) -> [Value; 4] {
        let (mut players, mut cost) = (self.blank(), self.blank());
        let first = self.bins.first().map_or(0, |(quarter, _)| quarter.0);
        for (quarter, figures) in map.hosts.iter().flat_map(|host| host.quarters.entries()) {
            if let Some((_, bins)) = self.bins.get((quarter.0 - first) as usize) {
                players.add(*bins, figures.player_ms as f64 / MINUTE_MS as f64);
                cost.add(*bins, millis(figures.cost_ns()));
            }
        }
        let observed = self.minutes_of(&map.observed);
        let ([a, b], [c, d]) = (players.per(&observed), cost.per(&observed));
        [a, b, c, d]
    }
}
