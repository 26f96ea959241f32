//! One map's gaps, and what each time-out would have made of them.

use maplens_summary::minutes;
use serde::Serialize;

use super::timeouts::{NEVER, ladder, millis, seconds};
use super::world::curve::Curve;
use crate::core::{History, MapHistory, Settings};

/// The gaps that ended in an entry after more than `over_s` and at most `up_to_s`.
#[derive(Clone, Debug, Serialize)]
pub struct GapBin {
    pub over_s: u64,
    pub up_to_s: Option<u64>,
    pub gaps: u64,
}

#[derive(Clone, Debug, Serialize)]
pub struct TradeOffPoint {
    pub unload_after_s: Option<u64>,
    pub cold_loads: u64,
    pub idle_resident_minutes: f64,
}

#[derive(Clone, Debug, Serialize)]
pub struct TradeOff {
    pub gaps: Vec<GapBin>,
    pub trade_off: Vec<TradeOffPoint>,
}

impl TradeOff {
    /// Both are empty for a template, and for a map that was not observed.
    pub(crate) fn of(map: &MapHistory, history: &History, settings: &Settings) -> Self {
        let mut gaps = Vec::new();
        let mut trade_off = Vec::new();
        if !map.facts.is_template && !map.observed.is_empty() {
            let floor = settings.min_timeout;
            let baseline = settings.baseline.unload_after;
            let rungs = ladder(millis(floor), map.poll_interval_ms(history), millis(baseline));
            let curve = Curve::measure(map, history.span(), &rungs);
            let mut over_s = 0;
            let mut longer = curve.returns;
            for &rung in rungs.iter().chain(&[NEVER]) {
                let point = curve.at(rung);
                let up_to_s = seconds(rung);
                gaps.push(GapBin { over_s, up_to_s, gaps: longer - point.cold_loads });
                trade_off.push(TradeOffPoint {
                    unload_after_s: up_to_s,
                    cold_loads: point.cold_loads,
                    idle_resident_minutes: minutes(point.idle_ms),
                });
                over_s = up_to_s.unwrap_or(0);
                longer = point.cold_loads;
            }
        }
        Self { gaps, trade_off }
    }
}
