//! Chooses the two things to compare.

use std::collections::BTreeMap;

use chrono::Days;
use maplens_summary::{Timestamp, Window};

use super::{CompareOptions, NEEDS};
use crate::core::{QuestionError, Reader, Result, Selection, did_you_mean};

pub(super) struct SideChoice {
    pub days: Window,
    pub version: Option<String>,
}

impl SideChoice {
    pub(super) fn selection(&self, reader: &Reader) -> Selection {
        Selection {
            window: self.days,
            content_version: self.version.clone(),
            ..reader.selection(NEEDS.view)
        }
    }
}

fn missing<T>(cause: String) -> Result<T> {
    Err(QuestionError::Missing(cause))
}

/// Without options: the window's two newest content versions, or else its two halves.
pub(super) fn choose(reader: &mut Reader, options: &CompareOptions) -> Result<[SideChoice; 2]> {
    let window = reader.window;
    let one_day = Days::new(1);
    let length = |days: Window| (days.to - days.from).num_days().unsigned_abs() + 1;
    let by_days = |both: [Window; 2]| Ok(both.map(|days| SideChoice { days, version: None }));
    match (options.before, options.after) {
        (Some(before), Some(after)) => return by_days([before, after]),
        (None, Some(after)) => {
            let from = after.from - Days::new(length(after));
            return by_days([Window { from, to: after.from - one_day }, after]);
        }
        (Some(Window { to, .. }), None) if to >= window.to => {
            return missing(format!("the window has no day after {to}; name some with --after"));
        }
        (Some(before), None) => {
            return by_days([
                before,
                Window { from: window.from.max(before.to + one_day), ..window },
            ]);
        }
        (None, None) => {}
    }
    if let Some([old, new]) = &options.versions {
        let known = versions(reader, reader.query.names_a_window().then_some(window))?;
        return Ok([named(&known, old)?, named(&known, new)?]);
    }
    if let Some(newest) = versions(reader, Some(window))?.last_chunk::<2>() {
        return Ok(newest.clone().map(|(name, days)| SideChoice { days, version: Some(name) }));
    }
    let days = reader.stored_within(window);
    if days.from == days.to {
        let cause =
            "there is nothing to compare: that takes two stored days or two content versions";
        return missing(cause.into());
    }
    let middle = days.from + Days::new(length(days) / 2);
    by_days([Window { to: middle - one_day, ..days }, Window { from: middle, ..days }])
}

/// The content versions that ran, each with its days, in the order in which they last did.
pub(super) fn versions(
    reader: &mut Reader,
    within: Option<Window>,
) -> Result<Vec<(String, Window)>> {
    let mut seen = BTreeMap::<String, (Timestamp, Window)>::new();
    for (key, row) in reader.source.server_days()? {
        // A host names its version a moment after it starts, which makes no version of its own.
        let is_chosen = !key.content_version.is_empty()
            && within.is_none_or(|window| window.contains(key.day))
            && reader.query.server.as_deref().is_none_or(|name| *name == *key.run.server);
        if let Some(ran) = row.running.extent().filter(|_| is_chosen) {
            let entry = seen.entry(key.content_version.to_string());
            let (last, days) = entry.or_insert((ran.end, Window::day(key.day)));
            *last = ran.end.max(*last);
            *days = Window { from: days.from.min(key.day), to: days.to.max(key.day) };
        }
    }
    let mut versions: Vec<_> = seen.into_iter().collect();
    versions.sort_by_key(|(_, (last, _))| *last);
    Ok(versions.into_iter().map(|(name, (_, days))| (name, days)).collect())
}

fn named(known: &[(String, Window)], wanted: &str) -> Result<SideChoice> {
    let names: Vec<&str> = known.iter().map(|(name, _)| name.as_str()).collect();
    match known.iter().find(|(name, _)| name == wanted.trim()) {
        Some((name, days)) => Ok(SideChoice { days: *days, version: Some(name.clone()) }),
        None if known.is_empty() => missing(
            "no content version was reported; compare days with --before and --after".into(),
        ),
        None => {
            let all = names.join(", ");
            let hint = did_you_mean(wanted, names);
            missing(format!("no content version {wanted:?} ran; there are {all}{hint}"))
        }
    }
}
