//! Maps that a crowd fills on the same day each week.

use std::collections::BTreeMap;

use chrono::{Datelike, Weekday};
use maplens_summary::{Day, DayRows, Timestamp};
use serde::Serialize;

use super::costs::median;
use crate::History;
use crate::history::{MapHistory, Scope};

/// More than a party.
const LEAST_CROWD: f64 = 8.0;
/// A weekend doubles a map's peak; a siege does far more.
const TIMES_ORDINARY: f64 = 4.0;

#[derive(Clone, Copy, Debug)]
struct Peak {
    players: u32,
    /// The first quarter hour with half as many.
    from: Option<Timestamp>,
}

/// Each map's most players on each day, gathered as the days stream by.
#[derive(Clone, Debug, Default)]
pub struct DailyPeaks(BTreeMap<usize, BTreeMap<Day, Peak>>);

/// A crowd that comes every week.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct WeeklyBurst {
    /// The map.
    pub map: String,
    /// The day of the week, such as `Sat`.
    pub weekday: String,
    /// The local time at which it last began, to the quarter hour.
    pub time: Option<String>,
    /// The most players at once.
    pub peak_players: u32,
    /// How many weeks showed it.
    pub weeks: usize,
}

impl DailyPeaks {
    /// Takes in a day of the history that `scope` builds; of one server, if one is named.
    /// A day may be given again, with more of its parts.
    pub fn add(&mut self, scope: &Scope, server: Option<&str>, day: &DayRows) {
        for (key, row) in &day.maps {
            let players = row.totals.peak_players;
            if players > 0
                && server.is_none_or(|server| server == &*key.server)
                && let Some(map) = scope.index_of(key.map.key())
            {
                let mut quarters = row.quarters.entries().iter();
                let from =
                    quarters.find(|(_, figures)| figures.peak_players >= players.div_ceil(2));
                let peak = Peak { players, from: from.map(|(quarter, _)| quarter.start()) };
                let held = self.0.entry(map).or_default().entry(day.day).or_insert(peak);
                if held.players <= players {
                    *held = peak;
                }
            }
        }
    }

    /// By map, then by weekday.
    pub(super) fn weekly_bursts(&self, history: &History) -> Vec<WeeklyBurst> {
        let maps = self.0.iter().filter_map(|(map, peaks)| Some((history.maps.get(*map)?, peaks)));
        let crowded = maps.filter(|(map, _)| {
            !map.facts.is_template && f64::from(map.summary.totals.peak_players) >= LEAST_CROWD
        });
        crowded.flat_map(|(map, peaks)| bursts_of(map, peaks, history)).collect()
    }
}

fn bursts_of(map: &MapHistory, peaks: &BTreeMap<Day, Peak>, history: &History) -> Vec<WeeklyBurst> {
    let calendar = history.calendar;
    let Some(extent) = map.observed.extent() else { return Vec::new() };
    let days = calendar.day_of(extent.start).iter_days();
    let days: Vec<Day> = (days.take_while(|day| *day <= history.window.to))
        .filter(|day| map.observed.ms_within(calendar.span_of(*day)) > 0)
        .collect();
    let players = |day: &Day| peaks.get(day).map_or(0.0, |peak| f64::from(peak.players));
    let crowd = LEAST_CROWD.max(TIMES_ORDINARY * median(days.iter().map(players)).unwrap_or(0.0));
    let weekdays = std::iter::successors(Some(Weekday::Mon), |day| Some(day.succ())).take(7);
    let bursts = weekdays.filter_map(|weekday| {
        let chances = days.iter().filter(|day| day.weekday() == weekday);
        let crowds = chances.clone().filter(|day| players(day) >= crowd);
        let crowds: Vec<&Peak> = crowds.filter_map(|day| peaks.get(day)).collect();
        // Twice at least, and in three weeks of four.
        (crowds.len() >= 2 && crowds.len() * 4 >= chances.count() * 3).then(|| WeeklyBurst {
            map: map.name.to_string(),
            weekday: weekday.to_string(),
            time: (crowds.last().and_then(|peak| peak.from))
                .map(|from| calendar.local(from).format("%H:%M").to_string()),
            peak_players: crowds.iter().map(|peak| peak.players).max().unwrap_or(0),
            weeks: crowds.len(),
        })
    });
    bursts.collect()
}
