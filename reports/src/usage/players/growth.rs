//! How fast the number of players grows.
//!
//! Each quarter hour of the week is held only against the same one of other weeks, so weekends,
//! nights and outages cannot pass for a trend. The model is `players = usual level x growth^weeks`,
//! fitted as a Poisson regression, which copes with times at which nobody played.

use std::collections::{BTreeMap, HashSet};

use chrono::{Datelike, NaiveTime, Weekday};
use maplens_summary::{Calendar, Day, Intervals};

use crate::core::Crowd;

/// Every day of the week must have had two turns.
const LEAST_DAYS: i64 = 14;
/// A twentyfold change in a week, either way, is a launch or a closure and no trend.
const STEEPEST_RATE: f64 = 3.0;
/// Under this share a week, a change is of no use to a planner, however sure it is.
const LEAST_CHANGE: f64 = 0.001;

/// Shares a week: 0.06 is 6% more players each week.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Growth {
    pub weekly: f64,
    /// The ends of its 95% interval.
    pub low: f64,
    pub high: f64,
    /// From the first observed day to the last.
    pub days: i64,
}

/// One observed quarter hour.
struct Sample {
    day: Day,
    /// Since the first day.
    weeks: f64,
    observed_ms: f64,
    player_ms: f64,
}

/// The samples of one quarter hour of the week, in time order.
struct WeekSlot(Vec<Sample>);

impl WeekSlot {
    /// The presence that a growth rate would give each sample, with the total that they had.
    fn fitted(&self, rate: f64) -> Vec<f64> {
        // Counted from the end at which they are largest, the powers cannot overflow.
        let largest_at = self.0[if rate > 0.0 { self.0.len() - 1 } else { 0 }].weeks;
        let weight =
            |sample: &Sample| sample.observed_ms * (rate * (sample.weeks - largest_at)).exp();
        let level = self.0.iter().map(|sample| sample.player_ms).sum::<f64>()
            / self.0.iter().map(weight).sum::<f64>();
        self.0.iter().map(|sample| level * weight(sample)).collect()
    }

    /// Above 0 if its players came later than a growth rate explains.
    fn lateness(&self, rate: f64) -> f64 {
        let samples = self.0.iter().zip(self.fitted(rate));
        samples.map(|(sample, fitted)| (sample.player_ms - fitted) * sample.weeks).sum()
    }
}

impl Growth {
    /// `None` with under two weeks, or too few days to compare.
    pub fn of(crowd: &Crowd, observed: &Intervals, calendar: Calendar) -> Option<Self> {
        let extent = observed.extent()?;
        let first_day = calendar.day_of(extent.start);
        let days = (calendar.day_of(extent.end - 1) - first_day).num_days() + 1;
        if days < LEAST_DAYS {
            return None;
        }
        let slots = slots_of(crowd, observed, calendar, first_day);
        let rate = best_rate(&slots)?;
        let margin = margin(&slots, rate)?;
        let share = |rate: f64| (rate.exp_m1() * 1e9).round() / 1e9 + 0.0;
        Some(Self {
            weekly: share(rate),
            low: share(rate - margin),
            high: share((rate + margin).min(STEEPEST_RATE)),
            days,
        })
    }

    pub fn is_rising(self) -> bool {
        self.low > 0.0 && self.weekly >= LEAST_CHANGE
    }

    pub fn is_falling(self) -> bool {
        self.high < 0.0 && self.weekly <= -LEAST_CHANGE
    }
}

/// Those that had players, and were observed in more than one week.
fn slots_of(
    crowd: &Crowd,
    observed: &Intervals,
    calendar: Calendar,
    first_day: Day,
) -> Vec<WeekSlot> {
    let mut slots = BTreeMap::<(u32, NaiveTime), Vec<Sample>>::new();
    for (quarter, _) in observed.extent().into_iter().flat_map(|span| span.by_quarter()) {
        let observed_ms = observed.ms_within(quarter.span()) as f64;
        if observed_ms == 0.0 {
            continue;
        }
        let local = calendar.local(quarter.start());
        let day = local.date_naive();
        let weeks = (day - first_day).num_days() as f64 / 7.0;
        let sample = Sample { day, weeks, observed_ms, player_ms: crowd.player_ms(quarter) };
        slots.entry((day.weekday().number_from_monday(), local.time())).or_default().push(sample);
    }
    let compares = |samples: &Vec<Sample>| {
        samples.len() > 1 && samples.iter().any(|sample| sample.player_ms > 0.0)
    };
    slots.into_values().filter(compares).map(WeekSlot).collect()
}

/// The logarithm of the weekly factor. Lateness falls as that rises, so bisection finds it.
fn best_rate(slots: &[WeekSlot]) -> Option<f64> {
    let lateness = |rate| slots.iter().map(|slot| slot.lateness(rate)).sum::<f64>();
    let mut low = -STEEPEST_RATE;
    let mut high = STEEPEST_RATE;
    if lateness(low) <= 0.0 || lateness(high) >= 0.0 {
        return None;
    }
    while high - low > 1e-12 {
        let middle = low.midpoint(high);
        *if lateness(middle) > 0.0 { &mut low } else { &mut high } = middle;
    }
    Some(low)
}

/// Half the width of the rate's 95% interval. The hours of a day rise and fall together, and so may
/// the days of a week. So the scatter is taken between days, and between weeks if that is wider
/// (a cluster-robust standard error).
fn margin(slots: &[WeekSlot], rate: f64) -> Option<f64> {
    let mut information = 0.0;
    let mut misfits = BTreeMap::<Day, f64>::new();
    for slot in slots {
        let fitted = slot.fitted(rate);
        let samples = slot.0.iter().zip(&fitted);
        let weighted: f64 = samples.clone().map(|(sample, fitted)| fitted * sample.weeks).sum();
        let middle = weighted / fitted.iter().sum::<f64>();
        for (sample, fitted) in samples {
            let offset = sample.weeks - middle;
            information += fitted * offset * offset;
            *misfits.entry(sample.day).or_default() += (sample.player_ms - fitted) * offset;
        }
    }
    let weekdays = HashSet::<Weekday>::from_iter(misfits.keys().map(Day::weekday));
    let between_days = scatter(&Vec::from_iter(misfits.values().copied()), weekdays.len() + 1)?;
    let first_day = *misfits.keys().next()?;
    let mut by_week = BTreeMap::<i64, f64>::new();
    for (day, misfit) in misfits {
        *by_week.entry((day - first_day).num_weeks()).or_default() += misfit;
    }
    let between_weeks = scatter(&Vec::from_iter(by_week.into_values()), 2);
    Some(between_days.max(between_weeks.unwrap_or(0.0)) / information)
}

/// What the sum of some misfits stays within, 95 times in 100. `None` if there are too few beside
/// the figures that were fitted to them.
fn scatter(misfits: &[f64], fitted_figures: usize) -> Option<f64> {
    let freedom = misfits.len().checked_sub(fitted_figures).filter(|left| *left >= 2)? as f64;
    let squares: f64 = misfits.iter().map(|misfit| misfit * misfit).sum();
    // Student's t at 97.5%, by the first terms of its Cornish-Fisher expansion.
    let student_t = 1.96 + 2.37 / freedom + 2.82 / freedom.powi(2) + 2.56 / freedom.powi(3);
    Some(student_t * (squares * misfits.len() as f64 / freedom).sqrt())
}
