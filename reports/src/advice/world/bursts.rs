//! Maps that a crowd fills on the same day each week.
//!
//! A weekly crowd is at least 8 players and 4 times the map's median daily peak, on one weekday, at
//! least twice and in three weeks of four. Unless it is AlwaysLoaded, such a map gets a `preload`
//! window: from about 10 minutes before the crowd's earliest arrival until 10 minutes after the
//! quarter hour in which it was in. A host without the keeper must load the map ahead itself, or
//! pin it.

use chrono::{Datelike, TimeDelta, Timelike, Weekday};
use maplens_policy::PreloadWindow;
use maplens_summary::{Day, HOUR_MS, MINUTE_MS, Quarter, Span};
use serde::Serialize;

use super::median::median;
use crate::core::{DailyPeak, History, MapHistory};

/// More than a party.
const LEAST_CROWD: f64 = 8.0;
/// A weekend doubles a map's peak; a siege does far more.
const TIMES_ORDINARY: f64 = 4.0;
/// A window opens this long before the crowd has begun to gather, and closes as long after it is in.
const MARGIN_MS: i64 = 10 * MINUTE_MS;
/// Players who were there earlier than this before the crowd are not a part of it.
const LONGEST_GATHERING_MS: i64 = HOUR_MS;
/// A crowd that came further than this from the latest one's time was another event.
const LONGEST_DRIFT_MS: i64 = 2 * HOUR_MS;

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
    /// When the map must be ready for it. `None` if its time is not known.
    #[serde(skip)]
    pub(crate) window: Option<PreloadWindow>,
}

/// A map's crowds within a period, by weekday.
pub(crate) fn bursts_of(map: &MapHistory, history: &History, period: Span) -> Vec<WeeklyBurst> {
    let calendar = history.calendar;
    let is_crowded = f64::from(map.totals.peak_players) >= LEAST_CROWD;
    let Some(extent) = map.observed.extent().filter(|_| is_crowded) else { return Vec::new() };
    let days = calendar.day_of(extent.start).iter_days();
    let days: Vec<Day> = (days
        .take_while(|day| *day <= calendar.day_of(extent.end.min(period.end - 1))))
    .filter(|day| calendar.span_of(*day).start >= period.start)
    .filter(|day| map.observed.ms_within(calendar.span_of(*day)) > 0)
    .collect();
    let peaks = &map.daily_peaks;
    let peak =
        |day: &Day| peaks.binary_search_by_key(day, |peak| peak.day).ok().map(|at| &peaks[at]);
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
            window: window(map, history, &crowds),
        })
    });
    bursts.collect()
}

/// Covers the time in which each week's crowd arrived. Once it is in, the players hold the map.
fn window(map: &MapHistory, history: &History, crowds: &[&DailyPeak]) -> Option<PreloadWindow> {
    let local = |time| history.calendar.local(time).naive_local();
    let latest = local(crowds.iter().rev().find_map(|peak| peak.from)?.start());
    // From the first arrival to the end of the quarter, in milliseconds after `latest`'s time.
    let arrivals = |quarter: Quarter| {
        let Span { start, end } = quarter.span();
        let stays = map.occupied.within(Span::new(start - LONGEST_GATHERING_MS, end));
        let first = stays.filter(|stay| stay.end > start).map(|stay| stay.start).next()?;
        let drift = (local(start).time() - latest.time()).num_milliseconds();
        (drift.abs() <= LONGEST_DRIFT_MS).then(|| (drift + (first - start), drift + (end - start)))
    };
    let weeks = crowds.iter().filter_map(|peak| arrivals(peak.from?));
    let (from, to) = weeks.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))?;
    let from = from.div_euclid(5 * MINUTE_MS) * 5 * MINUTE_MS - MARGIN_MS;
    let opens = latest + TimeDelta::milliseconds(from);
    Some(PreloadWindow {
        weekday: opens.weekday(),
        time: opens.time().with_second(0)?,
        duration_s: ((to + MARGIN_MS - from) / 1000).try_into().ok()?,
    })
}
