//! Why a stretch of time was slow.

mod sentences;
mod times;

use std::cmp::Ordering;

use chrono::{DateTime, Utc};
use maplens_summary::{Parts, Span, Timestamp, Window, millis};
use serde::Serialize;
use times::Clocks;
pub use times::{LagOptions, Moment};

use super::found::{FoundStalls, stall_after_ns};
use crate::core::{
    Answer, Coverage, History, LoopLoad, MapShare, Needs, Notice, QuarterLoad, Reader, Reading,
    Result, Selection, Settings, unaccounted_overruns,
};
use crate::usage::status::last_reports;

/// The lifecycle has the maps' loads, which may account for an overrun.
pub const NEEDS: Needs =
    Needs { loads: true, parts: Parts { lifecycle: true, ..Parts::NONE }, ..Needs::TOTALS };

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
    /// By how much they ran over, in all.
    pub late_ms: Option<f64>,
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
    #[serde(flatten)]
    pub found: FoundStalls,
    /// The shortest stall of a loop which declares no budget.
    #[serde(skip)]
    stall_after_ms: f64,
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
    let last_report = last_reports(reader, Timestamp(i64::MAX))?.into_values().max().flatten();
    let last_report = last_report.unwrap_or(calendar.span_of(reader.window.to).end);
    let asked = options.span(Clocks { calendar, now: reader.now, last_report })?;
    let window = Window { from: calendar.day_of(asked.start), to: calendar.day_of(asked.end - 1) };
    let selection = Selection { window, ..reader.selection(NEEDS.view) };
    let reading = reader.read_selection(selection, NEEDS)?;
    let history = &reading.history;
    if options.names_a_time() {
        reader.notices.retain(|notice| !matches!(notice, Notice::Stale { .. }));
        reader.notices.extend(history.servers.is_empty().then_some(Notice::NothingStored(window)));
    }
    let span = Span::new(asked.start.quarter().start(), (asked.end - 1).quarter().span().end);
    let body = Lag::of(&reading, reader.settings, span);
    Ok(Answer { coverage: Coverage::within(calendar, window, asked, &history.reported()), body })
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
        late_ms: load.overruns.map(|_| load.late_ms),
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
    pub(crate) fn of(reading: &Reading, settings: &Settings, span: Span) -> Self {
        let Reading { history, loads, .. } = reading;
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
            found: FoundStalls::of(reading, settings, span),
            stall_after_ms: millis(stall_after_ns(settings)),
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

    /// The quarter hour with the longest round, if that was a freeze and no listed stall is as long.
    pub(crate) fn unlisted_freeze(&self) -> Option<&LagQuarter> {
        let worst_ms = |quarter: &LagQuarter| quarter.worst_tick_ms.unwrap_or(0.0);
        let worst = self.quarters.iter().max_by(|a, b| worst_ms(a).total_cmp(&worst_ms(b)))?;
        let listed_ms = self.found.stalls.first().map_or(0.0, |stall| stall.duration_ms);
        // A round and its stall may have been timed by different clocks.
        let least_ms = self.stall_after_ms.max(2.0 * self.tick_budget_ms).max(2.0 * listed_ms);
        (worst_ms(worst) >= least_ms).then_some(worst)
    }
}

impl LagQuarter {
    /// By the time that overruns lost, then by load.
    pub(crate) fn cmp_worst_first(&self, other: &Self) -> Ordering {
        let late_ms = |quarter: &Self| quarter.late_ms.unwrap_or(0.0);
        late_ms(other).total_cmp(&late_ms(self)).then(other.load.total_cmp(&self.load))
    }
}
