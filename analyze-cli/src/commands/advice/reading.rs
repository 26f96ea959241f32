//! Reads the history that advice needs, and no more.

use anyhow::Result;
use chrono::Days;
use maplens_reports::History;
use maplens_reports::advice::PARTS;
use maplens_reports::history::Scope;
use maplens_summary::{DayRows, Parts, Window};

use crate::query::Reader;

/// Quarter hours take most of the time to read, and serve only to price a map's ticks. Past a
/// month, the latest two weeks do that, and tell more of today's content than old days would.
const LONGEST_READ_WHOLE: i64 = 31;
const DAYS_PRICED: u64 = 14;

/// `on_day` sees every stored day of the window, the latest ones perhaps twice.
pub fn history(
    reader: &mut Reader,
    mut on_day: impl FnMut(&Scope, &DayRows) + Send,
) -> Result<History> {
    let (scope, window) = (reader.scope()?, reader.window);
    let stored = reader.world.stored_days()?.unwrap_or(window);
    let (first, last) = (window.from.max(stored.from), window.to.min(stored.to));
    if (last - first).num_days() < LONGEST_READ_WHOLE {
        return reader.history_in(&scope, PARTS, |day| on_day(&scope, day));
    }
    let timelines = Parts { quarters: false, ..PARTS };
    let mut history = reader.history_in(&scope, timelines, |day| on_day(&scope, day))?;
    reader.window = Window { from: last - Days::new(DAYS_PRICED - 1), to: last };
    let latest = reader.history_in(&scope, PARTS, |day| on_day(&scope, day))?;
    reader.window = window;
    for (map, latest) in history.maps.iter_mut().zip(latest.maps) {
        map.cost = latest.cost;
    }
    Ok(history)
}
