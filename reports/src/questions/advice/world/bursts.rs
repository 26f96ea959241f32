//! Maps that a crowd fills on the same day each week.

use chrono::{Datelike, Weekday};
use maplens_summary::Day;
use serde::Serialize;

use super::median::median;
use crate::model::{DailyPeak, History, MapHistory};

/// More than a party.
const LEAST_CROWD: f64 = 8.0;
/// A weekend doubles a map's peak; a siege does far more.
const TIMES_ORDINARY: f64 = 4.0;

/// A crowd that comes every week.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct WeeklyBurst {
    pub map: String,
    /// The day of the week, such as `Sat`.
    pub weekday: String,
    /// The local time at which it last began, to the quarter hour.
    pub time: Option<String>,
    pub peak_players: u32,
    pub weeks: usize,
}

/// By map, then by weekday.
pub(crate) fn weekly_bursts(history: &History) -> Vec<WeeklyBurst> {
    let maps = history.maps.iter().filter(|map| !map.facts.is_template);
    let crowded = maps.filter(|map| f64::from(map.totals.peak_players) >= LEAST_CROWD);
    crowded.flat_map(|map| bursts_of(map, history)).collect()
}

fn bursts_of(map: &MapHistory, history: &History) -> Vec<WeeklyBurst> {
    let calendar = history.calendar;
    let Some(extent) = map.observed.extent() else { return Vec::new() };
    let days = calendar.day_of(extent.start).iter_days();
    let days: Vec<Day> = (days.take_while(|day| *day <= calendar.day_of(extent.end)))
        .filter(|day| map.observed.ms_within(calendar.span_of(*day)) > 0)
        .collect();
    let peaks = &map.daily_peaks;
    let peak = |day: &Day| peaks.binary_search_by_key(day, |it| it.day).ok().map(|at| &peaks[at]);
    let players = |day: &Day| peak(day).map_or(0.0, |peak| f64::from(peak.players));
    let crowd = LEAST_CROWD.max(TIMES_ORDINARY * median(days.iter().map(players)).unwrap_or(0.0));
    let weekdays = std::iter::successors(Some(Weekday::Mon), |day| Some(day.succ())).take(7);
    let bursts = weekdays.filter_map(|weekday| {
        let chances = days.iter().filter(|day| day.weekday() == weekday);
        let crowds = chances.clone().filter(|day| players(day) >= crowd);
        let crowds: Vec<&DailyPeak> = crowds.filter_map(peak).collect();
        // Twice at least, and in three weeks of four.
        (crowds.len() >= 2 && crowds.len() * 4 >= chances.count() * 3).then(|| WeeklyBurst {
            map: map.name.to_string(),
            weekday: weekday.to_string(),
            time: (crowds.last().and_then(|peak| peak.from))
                .map(|from| calendar.local(from.start()).format("%H:%M").to_string()),
            peak_players: crowds.iter().map(|peak| peak.players).max().unwrap_or(0),
            weeks: crowds.len(),
        })
    });
    bursts.collect()
}
