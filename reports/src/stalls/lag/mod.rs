//! Why a stretch of time was slow.

mod sentences;

use std::cmp::Ordering;

use chrono::{DateTime, NaiveDateTime, TimeZone, Utc};
use maplens_summary::{Calendar, DAY_MS, Day, Span, Timestamp, Window, millis};
use serde::Serialize;

use crate::core::{
    Answer, Coverage, History, LoopLoad, MapShare, Needs, Notice, QuarterLoad, QuestionError,
    Reader, Reading, Result, Selection, Settings, unaccounted_overruns,
};

pub const NEEDS: Needs = Needs { loads: true, ..Needs::TOTALS };

/// A time as the operator gave it.
#[derive(Clone, Copy, Debug)]
pub enum Moment {
    Exact(Timestamp),
    /// In the store's time zone.
    Local(NaiveDateTime),
    Day(Day),
}

/// With one end, the span is a day long. With neither, it ends at the last report.
#[derive(Clone, Copy, Debug, Default)]
pub struct LagOptions {
    pub from: Option<Moment>,
    pub to: Option<Moment>,
}

#[derive(Clone, Debug, Serialize)]
pub struct LagMap {
    pub map: String,
    pub load: f64,
    pub tick_max_ms: Option<f64>,
    pub peak_players: Option<u32>,
}

/// A loop's quarter hour. Its figures are those of [`QuarterLoad`].
#[derive(Clone, Debug, Serialize)]
pub struct LagQuarter {
    pub at: DateTime<Utc>,
    pub server: String,
    pub r#loop: Option<String>,
    pub players: Option<f64>,
    pub load: f64,
    pub rounds: u64,
    pub overruns: Option<u64>,
    pub mean_tick_ms: Option<f64>,
    pub worst_tick_ms: Option<f64>,
    /// The part of the mean round that no map accounts for.
    pub unaccounted_ms: Option<f64>,
    pub slowest_map: Option<String>,
    pub slowest_map_tick_ms: Option<f64>,
    /// The costliest maps, costliest first.
    pub heaviest: Vec<LagMap>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Lag {
    pub from: DateTime<Utc>,
    pub to: DateTime<Utc>,
    /// The longest, where loops have budgets of their own.
    pub tick_budget_ms: f64,
    #[serde(skip)]
    pub has_one_budget: bool,
    /// The rounds that took longer; `None` without whole-server ticks.
    pub overruns: Option<u64>,
    /// In time order, and then by server.
    pub quarters: Vec<LagQuarter>,
    /// The share of the overruns' time that no map accounts for, if that is most of it.
    #[serde(skip)]
    pub unaccounted_share: Option<f64>,
}

/// The quarter hours that a span touches.
pub fn lag(reader: &mut Reader, options: LagOptions) -> Result<Answer<Lag>> {
    let calendar = reader.source.calendar();
    let asked = match options.span(calendar)? {
        Some(span) => span,
        None => last_day(reader)?,
    };
    let window = Window { from: calendar.day_of(asked.start), to: calendar.day_of(asked.end - 1) };
    let selection = Selection { window, ..reader.selection(NEEDS.view) };
    let reading = reader.read_selection(selection, NEEDS)?;
    let history = &reading.history;
    if options.from.or(options.to).is_some() {
        reader.notices.retain(|notice| !matches!(notice, Notice::Stale { .. }));
        reader.notices.extend(history.servers.is_empty().then_some(Notice::NothingStored(window)));
    }
    let span = Span::new(asked.start.quarter().start(), (asked.end - 1).quarter().span().end);
    let body = Lag::of(&reading, reader.settings, span);
    Ok(Answer { coverage: Coverage::within(calendar, window, asked, &history.observed), body })
}

/// The 24 hours up to the last report of the chosen servers.
fn last_day(reader: &mut Reader) -> Result<Span> {
    let end = crate::usage::status::last_reports(reader, Timestamp(i64::MAX))?
        .into_values()
        .max()
        .flatten();
    let end = end.unwrap_or(reader.source.calendar().span_of(reader.window.to).end);
    // An event log's last row is at the very end of its run.
    Ok(Span::new(end - DAY_MS, end + 1))
}

impl Moment {
    /// From the first instant that it can mean to the last: clocks that go back repeat an hour.
    fn span(self, calendar: Calendar) -> Result<Span> {
        match self {
            Self::Exact(time) => Ok(Span::new(time, time)),
            Self::Day(day) => Ok(calendar.span_of(day)),
            Self::Local(time) => {
                let zoned = calendar.0.from_local_datetime(&time);
                let ends = zoned.earliest().zip(zoned.latest());
                ends.map(|(first, last)| Span::new(first.into(), last.into())).ok_or_else(|| {
                    let zone = calendar.0;
                    QuestionError::Usage(format!(
                        "there is no {time} in {zone}: the clocks skip it"
                    ))
                })
            }
        }
    }
}

impl LagOptions {
    fn span(self, calendar: Calendar) -> Result<Option<Span>> {
        let from = self.from.map(|from| from.span(calendar)).transpose()?.map(|span| span.start);
        let to = self.to.map(|to| to.span(calendar)).transpose()?.map(|span| span.end);
        match (from, to) {
            (Some(from), Some(to)) if from >= to => {
                Err(QuestionError::Usage("--from must be before --to".to_owned()))
            }
            (Some(from), to) => Ok(Some(Span::new(from, to.unwrap_or(from + DAY_MS)))),
            (None, to) => Ok(to.map(|to| Span::new(to - DAY_MS, to))),
        }
    }
}

fn row(history: &History, of_loop: &LoopLoad, load: &QuarterLoad) -> LagQuarter {
    let name = |share: &MapShare| history.maps[share.map].name.to_string();
    let heaviest = load.heaviest.iter().map(|share| LagMap {
        map: name(share),
        load: share.load,
        tick_max_ms: (share.figures.ticks.count > 0).then(|| millis(share.figures.ticks.max_ns)),
        peak_players: load.players.map(|_| share.figures.peak_players),
    });
    LagQuarter {
        at: load.quarter.start().to_utc(),
        server: history.servers[of_loop.server].name.to_string(),
        r#loop: of_loop.name.as_deref().map(str::to_owned),
        players: load.players,
        load: load.load,
        rounds: load.rounds,
        overruns: load.overruns,
        mean_tick_ms: load.mean_tick_ms,
        worst_tick_ms: load.worst_tick_ms,
        unaccounted_ms: load.unaccounted_ms,
        slowest_map: load.slowest.as_ref().map(name),
        slowest_map_tick_ms: load.slowest.map(|share| millis(share.figures.ticks.max_ns)),
        heaviest: heaviest.collect(),
    }
}

impl Lag {
    /// The answer for a span of whole quarter hours, from days that were read with loads.
    pub(crate) fn of(
        Reading { history, loads, .. }: &Reading,
        settings: &Settings,
        span: Span,
    ) -> Self {
        let mut measured: Vec<(&LoopLoad, &QuarterLoad)> = Vec::new();
        for of_loop in &loads.loops {
            let place = |time| of_loop.quarters.partition_point(|load| load.quarter.start() < time);
            let inside = &of_loop.quarters[place(span.start)..place(span.end)];
            measured.extend(inside.iter().map(|load| (of_loop, load)));
        }
        measured.sort_by_key(|(_, load)| load.quarter);
        let overruns = measured.iter().filter_map(|(_, load)| load.overruns);
        let unaccounted = unaccounted_overruns(measured.iter().map(|(_, load)| *load));
        let budgets = measured.iter().map(|(of_loop, _)| of_loop.longest_round_ns);
        Self {
            from: span.start.to_utc(),
            to: span.end.to_utc(),
            tick_budget_ms: millis(budgets.clone().max().unwrap_or(settings.budget().round_ns)),
            has_one_budget: budgets.clone().min() == budgets.max(),
            overruns: overruns.reduce(u64::saturating_add),
            quarters: measured.iter().map(|(of_loop, load)| row(history, of_loop, load)).collect(),
            unaccounted_share: unaccounted.map(|(_, share)| share),
        }
    }

    pub fn worst_first(&self) -> Vec<&LagQuarter> {
        let mut quarters: Vec<_> = self.quarters.iter().collect();
        quarters.sort_by(|a, b| a.cmp_worst_first(b));
        quarters
    }
}

impl LagQuarter {
    /// By the share of rounds that overran, then by load.
    pub(crate) fn cmp_worst_first(&self, other: &Self) -> Ordering {
        let share = |at: &Self| at.overruns.unwrap_or(0) as f64 / at.rounds.max(1) as f64;
        share(other).total_cmp(&share(self)).then(other.load.total_cmp(&self.load))
    }
}
