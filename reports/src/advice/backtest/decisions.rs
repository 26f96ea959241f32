//! The list of what a keeper would have done.
//!
//! A decision uses nothing later than its own time, and an entry beats a time-out of the same
//! instant. On polls, a time-out that ends between two of them is listed at the first.

use std::collections::BTreeSet;

use chrono::{DateTime, Utc};
use maplens_summary::{Action, Intervals, Timestamp};

use crate::core::{History, MapHistory};

#[derive(Clone, Debug)]
pub struct DecisionRow {
    pub time: DateTime<Utc>,
    pub map: String,
    pub action: String,
}

/// In time order. A month has millions, so rows are made as they are written.
#[derive(Clone, Debug, Default)]
pub struct DecisionList {
    names: Vec<String>,
    decisions: Vec<(Timestamp, u32, Action)>,
}

impl DecisionList {
    /// Each map's decisions come in time order, under its place in `maps`.
    pub(super) fn new(
        history: &History,
        maps: &[&MapHistory],
        mut decisions: Vec<(Timestamp, u32, Action)>,
    ) -> Self {
        let polls = Vec::from_iter((0..history.servers.len()).map(|at| Polls::of(history, at)));
        for (at, map, _) in &mut decisions {
            let hosts = maps[*map as usize].hosts.iter();
            let latest = hosts.filter_map(|host| polls[host.server].as_ref()?.latest(*at)).max();
            *at = latest.unwrap_or(*at);
        }
        decisions.sort_by_key(|(at, map, _)| (*at, *map));
        Self { names: maps.iter().map(|map| map.name.to_string()).collect(), decisions }
    }

    pub fn rows(&self) -> impl Iterator<Item = DecisionRow> {
        self.decisions.iter().map(|&(at, map, action)| DecisionRow {
            time: at.to_utc(),
            map: self.names[map as usize].clone(),
            action: action.name().to_owned(),
        })
    }
}

/// A time-out that ends between two polls is settled at the first: nobody can be seen to come
/// before the second.
struct Polls {
    times: BTreeSet<Timestamp>,
    /// Outside this, polls are taken to have come on time where nothing shows them.
    listed: Intervals,
    interval_ms: i64,
}

impl Polls {
    fn of(history: &History, server: usize) -> Option<Self> {
        let summary = &history.servers[server].summary;
        let interval_ms = summary.poll_interval_ms?.max(1);
        let mut times = summary.polls.clone();
        // Days of format 1 show only the polls at which a map was emptied or entered.
        let hosted =
            history.maps.iter().filter(|map| map.hosts.iter().any(|host| host.server == server));
        let stays = hosted.flat_map(|map| map.occupied.spans()).chain(summary.observed.spans());
        let edges = stays.flat_map(|stay| [stay.start, stay.end]);
        times.extend(edges.filter(|at| !summary.has_moves.contains(*at)));
        Some(Self { times, listed: summary.has_moves.clone(), interval_ms })
    }

    fn latest(&self, time: Timestamp) -> Option<Timestamp> {
        let known = *self.times.range(..=time).next_back()?;
        let unlisted_ms = if self.listed.contains(time) { 0 } else { time - known };
        Some(known + unlisted_ms / self.interval_ms * self.interval_ms)
    }
}
