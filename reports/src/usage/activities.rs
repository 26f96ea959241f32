//! The costliest scripts, queries and other activities.

use std::collections::BTreeMap;
use std::sync::Arc;

use maplens_summary::{ActivityCosts, Merge, Parts, TickTotals, millis};
use serde::Serialize;

use crate::core::cells::row;
use crate::core::units::{self, count};
use crate::core::{Answer, Block, Needs, Present, Reader, Reading, Result, Style, Table};

pub const NEEDS: Needs =
    Needs { parts: Parts { quarters: true, activities: true, ..Parts::NONE }, ..Needs::TOTALS };

/// One activity over all servers and days.
pub(crate) struct ActivityHistory {
    pub name: Arc<str>,
    /// The one in which it spent most time.
    pub phase: Option<Arc<str>>,
    /// By the map's place in the history. `None` stands for the runs that belonged to no map.
    pub by_map: BTreeMap<Option<usize>, TickTotals>,
}

impl ActivityHistory {
    /// By name. Where only some maps were chosen, runs on other maps or on none are left out.
    pub(crate) fn all_of(Reading { history, scope, .. }: &Reading) -> Vec<Self> {
        let mut merged = BTreeMap::<&Arc<str>, ActivityCosts>::new();
        for (name, costs) in history.servers.iter().flat_map(|server| &server.summary.activities) {
            merged.entry(name).or_default().merge(costs);
        }
        let activities = merged.into_iter().map(|(name, costs)| {
            let mut by_map = BTreeMap::<Option<usize>, TickTotals>::new();
            for (map, runs) in &costs.by_map {
                let place = map.as_ref().and_then(|map| scope.index_of(map.key()));
                if place.is_some() || scope.selection.maps.is_none() {
                    by_map.entry(place).or_default().merge(runs);
                }
            }
            Self { name: name.clone(), phase: costs.main_phase().cloned(), by_map }
        });
        activities.filter(|activity| !activity.by_map.is_empty()).collect()
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct ActivityUsage {
    pub activity: String,
    pub phase: Option<String>,
    /// With that of any activity nested in it.
    pub cost_ms: f64,
    pub runs: u64,
    pub mean_ms: Option<f64>,
    pub longest_ms: f64,
    /// How many maps it ran on.
    pub maps: usize,
    /// The one on which it cost most.
    pub map: Option<String>,
}

row!(ActivityUsage: activity, phase, cost_ms, runs, mean_ms, longest_ms, maps, map);

impl ActivityUsage {
    /// Of an activity's runs in some places.
    fn of<'a>(
        activity: &ActivityHistory,
        places: impl Iterator<Item = (&'a Option<usize>, &'a TickTotals)> + Clone,
        reading: &Reading,
    ) -> Self {
        let mut runs = TickTotals::default();
        places.clone().for_each(|(_, there)| runs.merge(there));
        let costliest = places.clone().max_by_key(|(_, there)| there.total_ns);
        let costliest = costliest.and_then(|(place, _)| *place);
        Self {
            activity: activity.name.to_string(),
            phase: activity.phase.as_deref().map(str::to_owned),
            cost_ms: millis(runs.total_ns),
            runs: runs.count,
            mean_ms: (runs.count > 0).then(|| millis(runs.total_ns) / runs.count as f64),
            longest_ms: millis(runs.max_ns),
            maps: places.filter(|(place, _)| place.is_some()).count(),
            map: costliest.map(|place| reading.history.maps[place].name.to_string()),
        }
    }

    /// One map's activities, the costliest first, by the map's place in the history.
    pub(crate) fn on_map(reading: &Reading, place: usize) -> Vec<Self> {
        let all = ActivityHistory::all_of(reading);
        let mut activities = Vec::from_iter(all.iter().filter_map(|activity| {
            let there = activity.by_map.get_key_value(&Some(place))?;
            Some(Self::of(activity, [there].into_iter(), reading))
        }));
        sort_by_cost(&mut activities);
        activities
    }
}

fn sort_by_cost(activities: &mut [ActivityUsage]) {
    activities.sort_by(|a, b| b.cost_ms.total_cmp(&a.cost_ms));
}

#[derive(Clone, Debug, Serialize)]
pub struct ActivityList {
    /// The costliest first.
    pub activities: Vec<ActivityUsage>,
}

pub fn activities(reader: &mut Reader) -> Result<Answer<ActivityList>> {
    let reading = reader.read(NEEDS)?;
    let all = ActivityHistory::all_of(&reading);
    let usage = |activity| ActivityUsage::of(activity, activity.by_map.iter(), &reading);
    let mut activities = Vec::from_iter(all.iter().map(usage));
    sort_by_cost(&mut activities);
    Ok(Answer::of(&reading.history, ActivityList { activities }))
}

/// The first `top` of some activities. Those of one map need no column for it.
pub(crate) fn activity_table(activities: &[ActivityUsage], top: usize, shows_maps: bool) -> Block {
    let maps = |usage: &ActivityUsage| match (&usage.map, usage.maps) {
        (Some(map), 1) => Some(map.clone()),
        (Some(map), many) => Some(format!("{map} and {} more", count(many as u64 - 1))),
        (None, _) => None,
    };
    Table::first(top, activities)
        .text("Activity", |usage| usage.activity.clone())
        .text("Phase", |usage| usage.phase.clone())
        .figure("Cost", |usage| units::millis(usage.cost_ms))
        .figure("Runs", |usage| count(usage.runs))
        .figure("A run", |usage| usage.mean_ms.map(units::millis))
        .figure("Longest", |usage| units::millis(usage.longest_ms))
        .text("Mostly on", |usage| maps(usage).filter(|_| shows_maps))
        .done()
}

impl Present for ActivityList {
    type Row = ActivityUsage;

    fn rows(&mut self) -> &mut Vec<ActivityUsage> {
        &mut self.activities
    }

    fn blocks(&self, style: Style) -> Vec<Block> {
        let summary = if self.activities.is_empty() {
            "No activity was timed. That takes a host that names its scripts and queries, or an \
             event log with an activity column."
        } else {
            "An activity's cost includes what it calls, such as a script's queries, so the costs do \
             not add up."
        };
        vec![Block::Text(summary.into()), activity_table(&self.activities, style.top, true)]
    }
}
