//! Each map's players and cost, by day and by hour.

use chrono::Timelike;
use maplens_summary::{Calendar, Day, DayRows, Intervals, Quarter, Window, millis, minutes};

use super::Scope;

/// A longer window's days are taken several at a time, which bounds a profile's size.
const MOST_DAY_BINS: usize = 45;
const HOURS: usize = 24;

/// Sums in bins: first one for each hour of the day, then one for each run of days.
#[derive(Clone, Debug, Default)]
pub struct Profiles {
    /// The days of the window that the store holds.
    pub days: Option<Window>,
    /// The first day of each run of days.
    pub first_days: Vec<Day>,
    pub days_per_bin: usize,
    /// For each of a history's maps, the bins in use, with their player-minutes and cost in ms.
    maps: Vec<Vec<(usize, [f64; 2])>>,
}

impl Profiles {
    pub(super) fn new(scope: &Scope, stored: Window) -> Self {
        let days_per_bin = stored.days().count().div_ceil(MOST_DAY_BINS).max(1);
        Self {
            days: Some(stored),
            first_days: stored.days().step_by(days_per_bin).collect(),
            days_per_bin,
            maps: vec![Vec::new(); scope.shown.len()],
        }
    }

    fn bins_of(&self, calendar: Calendar, quarter: Quarter) -> [usize; 2] {
        let day = calendar.day_of(quarter.start());
        let run = self.first_days.partition_point(|first| *first <= day).saturating_sub(1);
        [calendar.local(quarter.start()).hour() as usize, HOURS + run]
    }

    pub(super) fn add(&mut self, scope: &Scope, day: &DayRows) {
        let quarters = scope.calendar.span_of(day.day).by_quarter();
        let bins = Vec::from_iter(quarters.map(|(at, _)| self.bins_of(scope.calendar, at)));
        let first = scope.calendar.span_of(day.day).start.quarter();
        let mut sums = vec![[0.0; 2]; HOURS + self.first_days.len()];
        for (key, row) in &day.maps {
            let is_chosen = scope.selects(&key.server, &key.content_version);
            let Some(map) = scope.index_of(key.map.key()).filter(|_| is_chosen) else { continue };
            for (quarter, figures) in row.quarters.entries() {
                if let Some(bins) = bins.get((quarter.0 - first.0) as usize) {
                    for bin in *bins {
                        sums[bin][0] += minutes(figures.player_ms);
                        sums[bin][1] += millis(figures.cost_ns());
                    }
                }
            }
            self.maps[map].drain(..).for_each(|(bin, [players, cost])| {
                sums[bin] = [sums[bin][0] + players, sums[bin][1] + cost];
            });
            self.maps[map].reserve_exact(sums.iter().filter(|sum| **sum != [0.0; 2]).count());
            let used = sums.iter_mut().map(std::mem::take).enumerate();
            self.maps[map].extend(used.filter(|(_, sum)| *sum != [0.0; 2]));
        }
    }

    /// The minutes of a timeline in each bin.
    pub fn minutes_in_bins(&self, calendar: Calendar, time: &Intervals) -> Vec<f64> {
        let mut sums = vec![0.0; HOURS + self.first_days.len()];
        for (quarter, part) in time.spans().iter().flat_map(|span| span.by_quarter()) {
            for bin in self.bins_of(calendar, quarter) {
                sums[bin] += minutes(part.len_ms());
            }
        }
        sums
    }

    /// A map's mean players, and its milliseconds of cost in a minute: each by hour and by day.
    /// `covered` has the [`minutes_in_bins`](Self::minutes_in_bins) in which each was known.
    pub fn means(&self, map: usize, covered: [&[f64]; 2]) -> [[Vec<Option<f64>>; 2]; 2] {
        [0, 1].map(|figure| {
            let observed = covered[figure];
            let mut means =
                Vec::from_iter(observed.iter().map(|time| (*time > 0.0).then_some(0.0)));
            for (bin, sums) in &self.maps[map] {
                means[*bin] = means[*bin].map(|_| sums[figure] / observed[*bin]);
            }
            let by_day = means.split_off(HOURS);
            [means, by_day]
        })
    }
}
