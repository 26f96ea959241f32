//! One map's gaps, and what each time-out would have made of them.

use std::sync::Arc;

use maplens_summary::{Calendar, minutes};
use serde::Serialize;

use super::curve::Curve;
use super::explain::timeout;
use super::timeouts::{NEVER, ladder, millis, seconds};
use crate::history::MapHistory;
use crate::render::{Block, Report, Table};
use crate::{History, Settings, units};

const BAR_WIDTH: u64 = 24;

/// The gaps that ended in an entry after more than `over_s` and at most `up_to_s`.
#[derive(Clone, Debug, Serialize)]
struct GapBin {
    over_s: u64,
    up_to_s: Option<u64>,
    gaps: u64,
}

#[derive(Clone, Debug, Serialize)]
struct TradeOffPoint {
    unload_after_s: Option<u64>,
    cold_loads: u64,
    idle_resident_minutes: f64,
}

/// An answer about one map, with its gap distribution and trade-off curve added.
#[derive(Clone, Debug, Serialize)]
pub struct WithTradeOff<R> {
    #[serde(flatten)]
    answer: R,
    gaps: Vec<GapBin>,
    trade_off: Vec<TradeOffPoint>,
}

impl<R> WithTradeOff<R> {
    /// Both are empty for a template, and for a map that was not observed.
    pub fn new(answer: R, map: &MapHistory, history: &History, settings: &Settings) -> Self {
        let (mut gaps, mut trade_off) = (Vec::new(), Vec::new());
        if !map.facts.is_template && !map.observed.is_empty() {
            let (floor, baseline) = (settings.min_timeout, settings.baseline.unload_after);
            let rungs: Arc<[i64]> =
                ladder(millis(floor), map.poll_interval_ms(history), millis(baseline)).into();
            let curve = Curve::measure(map, history.span(), &rungs);
            let (mut over_s, mut longer) = (0, curve.returns);
            for &rung in rungs.iter().chain(&[NEVER]) {
                let (point, up_to_s) = (curve.at(rung), seconds(rung));
                gaps.push(GapBin { over_s, up_to_s, gaps: longer - point.cold_loads });
                trade_off.push(TradeOffPoint {
                    unload_after_s: up_to_s,
                    cold_loads: point.cold_loads,
                    idle_resident_minutes: minutes(point.idle_ms),
                });
                (over_s, longer) = (up_to_s.unwrap_or(0), point.cold_loads);
            }
        }
        Self { answer, gaps, trade_off }
    }
}

impl<R: Report> Report for WithTradeOff<R> {
    type Row = R::Row;

    fn rows(&mut self) -> &mut Vec<R::Row> {
        self.answer.rows()
    }

    fn blocks(&self, calendar: Calendar) -> Vec<Block> {
        let mut blocks = self.answer.blocks(calendar);
        let Some(most) = self.gaps.iter().map(|bin| bin.gaps).max().filter(|most| *most > 0) else {
            return blocks;
        };
        let last_used = self.gaps.iter().rposition(|bin| bin.gaps > 0).unwrap_or(0);
        let rows = self.gaps.iter().zip(&self.trade_off).enumerate();
        let rows = rows.filter(|(at, (bin, _))| *at <= last_used || bin.up_to_s.is_none());
        let rows = rows.map(|(_, (bin, point))| {
            [
                timeout(point.unload_after_s),
                units::count(point.cold_loads),
                units::minutes(point.idle_resident_minutes),
                units::count(bin.gaps),
                "#".repeat((bin.gaps * BAR_WIDTH).div_ceil(most) as usize),
            ]
        });
        let titles = [">Unload after", ">Cold loads", ">Idle resident", ">Gaps ending", "Share"];
        blocks.extend([Block::Heading("Gaps and time-outs".into()), Table::whole(titles, rows)]);
        blocks
    }
}
