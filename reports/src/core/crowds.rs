//! How many players each server had, by quarter hour.

use std::collections::BTreeMap;
use std::sync::Arc;

use maplens_summary::{DayRows, Intervals, Merge, Quarter, Quarters};

use super::Scope;

/// Presence in milliseconds, summed over maps.
#[derive(Clone, Debug, Default)]
pub struct Crowd(Quarters<u64>);

impl Crowd {
    pub fn player_ms(&self, quarter: Quarter) -> f64 {
        self.0.get(quarter).map_or(0.0, |player_ms| *player_ms as f64)
    }

    /// `None` if none of the quarter hour was observed.
    pub fn mean_players(&self, quarter: Quarter, observed: &Intervals) -> Option<f64> {
        let observed_ms = observed.ms_within(quarter.span());
        (observed_ms > 0).then(|| self.player_ms(quarter) / observed_ms as f64)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Crowds {
    pub world: Crowd,
    /// Those that had players, by name.
    pub servers: BTreeMap<Arc<str>, Crowd>,
}

impl Crowds {
    /// It needs days read with `Parts::quarters`.
    pub(super) fn add(&mut self, scope: &Scope, day: &DayRows) {
        let span = scope.calendar.span_of(day.day);
        let quarters = Vec::from_iter(span.by_quarter().map(|(quarter, _)| quarter));
        let first = span.start.quarter();
        let mut by_server = BTreeMap::<&Arc<str>, Vec<u64>>::new();
        for (key, row) in &day.maps {
            if row.totals.player_ms == 0 || !scope.selects(&key.server, &key.content_version) {
                continue;
            }
            let sums = by_server.entry(&key.server).or_insert_with(|| vec![0; quarters.len()]);
            for (quarter, figures) in row.quarters.entries() {
                if let Some(sum) = sums.get_mut((quarter.0 - first.0) as usize) {
                    *sum = sum.saturating_add_signed(figures.player_ms);
                }
            }
        }
        for (server, sums) in by_server {
            let crowd = self.servers.entry(server.clone()).or_default();
            for (quarter, sum) in quarters.iter().zip(sums) {
                crowd.0.at(*quarter).merge(&sum);
                self.world.0.at(*quarter).merge(&sum);
            }
        }
    }
}
