//! The page's stalls: the data behind their chart, and the sentences and the table below it.

use maplens_summary::{Calendar, ListedStall};
use serde_json::{Value, json};

use super::compact::axis_time;
use crate::overview::Answers;
use crate::stalls::found::FoundStalls;
use crate::stalls::sentences::{exact_time, stall_table, told_with};

/// The longest. More would only hide each other.
const MOST_DOTS: usize = 2000;
/// The causes that get a colour and a sentence of their own.
const MOST_CAUSES: usize = 5;
const MOST_ROWS: usize = 10;

/// `None` without stalls.
pub(super) fn chart(found: &FoundStalls, calendar: Calendar) -> Option<Value> {
    let groups = &found.groups[..MOST_CAUSES.min(found.groups.len())];
    let dot = |stall: &ListedStall| {
        let cause = stall.cause.to_string();
        let group =
            groups.iter().position(|group| group.server == stall.server && group.cause == cause);
        json!({
            "at": stall.at.timestamp_millis(),
            "place": axis_time(calendar, stall.at.into()),
            "ms": stall.duration_ms.round(),
            "group": group.unwrap_or(groups.len()),
            "title": exact_time(calendar, stall.at),
            "text": told_with(stall, ""),
        })
    };
    let dots = Vec::from_iter(found.stalls.iter().take(MOST_DOTS).map(dot));
    let has_many_servers = groups.iter().any(|group| group.server != groups[0].server);
    let mut causes = Vec::from_iter(groups.iter().map(|group| {
        if has_many_servers {
            format!("{}: {}", group.server, group.cause)
        } else {
            group.cause.clone()
        }
    }));
    causes.extend((found.groups.len() > groups.len()).then(|| "other causes".to_owned()));
    (!dots.is_empty()).then(|| json!({ "causes": causes, "dots": dots }))
}

/// What `lag` says of them over the whole window, less the verdict. `None` without stalls.
pub(super) fn section(answers: &Answers) -> Option<Value> {
    let found = &answers.lag.found;
    let calendar = answers.reading.history.calendar;
    (!found.stalls.is_empty()).then(|| {
        json!({
            "command": answers.commands.over_stored_days("lag"),
            "sentences": Vec::from_iter(found.by_cause(MOST_CAUSES).into_iter().chain(found.not_measured())),
            "table": stall_table(&found.stalls, calendar, MOST_ROWS),
        })
    })
}
