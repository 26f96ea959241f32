//! Shares a map's day out among the loops that did its work.

use std::borrow::Cow;
use std::sync::Arc;

use crate::{MapDay, MapQuarter, Quarters};

/// A loop's name; `None` for all that a server does outside its named loops.
pub type LoopName = Option<Arc<str>>;

/// `server/loop`, or just `server`.
pub fn loop_label(server: &str, name: Option<&str>) -> String {
    name.map_or(server.to_owned(), |name| format!("{server}/{name}"))
}

impl MapDay {
    /// Each loop's quarter hours. The map's players go with the loop in which it cost most.
    pub fn by_loop(&self) -> Vec<(LoopName, Cow<'_, Quarters<MapQuarter>>)> {
        let cost = |quarters: &Quarters<MapQuarter>| -> u128 {
            quarters.entries().iter().map(|(_, figures)| u128::from(figures.cost_ns())).sum()
        };
        let main = self.loops.iter().max_by_key(|(_, quarters)| cost(quarters));
        if main.is_none_or(|(_, main)| self.loops.len() == 1 && cost(main) == cost(&self.quarters))
        {
            return vec![(main.map(|(name, _)| name.clone()), Cow::Borrowed(&self.quarters))];
        }
        let mut unnamed = Quarters::default();
        let mut shares = Vec::from_iter(
            self.loops.iter().map(|(name, share)| (Some(name.clone()), share.clone())),
        );
        for (quarter, whole) in self.quarters.entries() {
            let mut ticks = whole.ticks;
            let mut work_ns = whole.work_ns;
            for named in shares.iter().filter_map(|(_, quarters)| quarters.get(*quarter)) {
                ticks.count = ticks.count.saturating_sub(named.ticks.count);
                ticks.total_ns = ticks.total_ns.saturating_sub(named.ticks.total_ns);
                work_ns = work_ns.saturating_sub(named.work_ns);
            }
            if ticks.count == 0 {
                ticks = Default::default();
            }
            if ticks.count > 0 || work_ns > 0 {
                *unnamed.at(*quarter) = MapQuarter { ticks, work_ns, ..MapQuarter::default() };
            }
        }
        shares.extend((!unnamed.entries().is_empty()).then_some((None, unnamed)));
        if let Some((_, main)) = shares.iter_mut().max_by_key(|(_, quarters)| cost(quarters)) {
            for (quarter, whole) in self.quarters.entries() {
                let own = main.at(*quarter);
                *own = MapQuarter { ticks: own.ticks, work_ns: own.work_ns, ..*whole };
            }
        }
        shares.into_iter().map(|(name, quarters)| (name, Cow::Owned(quarters))).collect()
    }
}
