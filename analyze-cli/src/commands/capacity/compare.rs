//! The `compare` command.

use std::collections::BTreeMap;

use anyhow::{Result, bail};
use chrono::Days;
use maplens_reports::capacity::{DEFAULT_RISE, compare};
use maplens_reports::{History, did_you_mean};
use maplens_summary::{Merge, Parts, Timestamp, Window};

use crate::context::Context;
use crate::output::OutputArgs;
use crate::query::{QueryArgs, Reader};
use crate::{console, parse};

/// Set two windows or content versions side by side, and name the maps that got costlier
///
/// Left to itself, it compares the window's two newest content versions, or else its two halves.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  maplens compare
  maplens compare --versions 1.4 1.5
  maplens compare --before 2026-06-01..2026-06-07 --after 2026-06-08..2026-06-14")]
pub struct Args {
    /// The earlier days, as DATE or DATE..DATE [default: as many as --after, just before them]
    #[arg(long, value_name = "DAYS", value_parser = days)]
    before: Option<Window>,
    /// The later days [default: the window's days after --before]
    #[arg(long, value_name = "DAYS", value_parser = days, conflicts_with_all = ["days", "from", "to"])]
    after: Option<Window>,
    /// Two content versions, over all their days unless a window is given
    #[arg(long, num_args = 2, value_names = ["OLD", "NEW"], action = clap::ArgAction::Set)]
    #[arg(conflicts_with_all = ["before", "after"])]
    versions: Vec<String>,
    /// List the maps that cost this many times what they did for the same players; 0 ranks all
    #[arg(long, value_name = "N", default_value_t = DEFAULT_RISE, value_parser = parse::non_negative)]
    factor: f64,
    #[command(flatten)]
    query: QueryArgs,
    #[command(flatten)]
    output: OutputArgs,
}

/// One of the two things compared.
struct Choice {
    days: Window,
    version: Option<String>,
}

fn days(text: &str) -> Result<Window, String> {
    let (from, to) = text.split_once("..").unwrap_or((text, text));
    let days = Window { from: parse::day(from)?, to: parse::day(to)? };
    (days.from <= days.to).then_some(days).ok_or_else(|| format!("{from} is after {to}"))
}

fn length(days: Window) -> u64 {
    (days.to - days.from).num_days().unsigned_abs() + 1
}

impl Args {
    pub fn run(mut self, context: &Context) -> Result<()> {
        if let Some(after) = self.after {
            (self.query.window.from, self.query.window.to) = (Some(after.from), Some(after.to));
        }
        let (answer, both) = self.query.read(context, |reader| {
            let [old, new] = self.choose(reader)?;
            let (before, after) = (read(reader, &old)?, read(reader, &new)?);
            let mut answer = compare(&before, &after, self.factor);
            (answer.before.version, answer.after.version) = (old.version, new.version);
            let mut both = after;
            both.observed.merge(&before.observed);
            both.window =
                Window { from: old.days.from.min(new.days.from), to: old.days.to.max(new.days.to) };
            Ok((answer, both))
        })?;
        self.output.write(context, answer, &both)
    }

    fn choose(&self, reader: &mut Reader) -> Result<[Choice; 2]> {
        let window = reader.window;
        let by_days = |both: [Window; 2]| Ok(both.map(|days| Choice { days, version: None }));
        match (self.before, self.after) {
            (Some(before), Some(after)) => return by_days([before, after]),
            (None, Some(after)) => {
                let from = after.from - Days::new(length(after));
                return by_days([Window { from, to: after.from - Days::new(1) }, after]);
            }
            (Some(before), None) if before.to >= window.to => {
                bail!("the window has no day after {}; name some with --after", before.to)
            }
            (Some(before), None) => {
                let from = window.from.max(before.to + Days::new(1));
                return by_days([before, Window { from, ..window }]);
            }
            (None, None) => {}
        }
        let asked = &self.query.window;
        let is_bounded = asked.days.is_some() || asked.from.is_some() || asked.to.is_some();
        if let [old, new] = &self.versions[..] {
            let known = versions(reader, is_bounded.then_some(window))?;
            return Ok([named(&known, old)?, named(&known, new)?]);
        }
        if let Some(newest) = versions(reader, Some(window))?.last_chunk::<2>() {
            return Ok(newest.clone().map(|(name, days)| Choice { days, version: Some(name) }));
        }
        let stored = reader.world.stored_days()?.unwrap_or(window);
        let days = Window { from: window.from.max(stored.from), to: window.to.min(stored.to) };
        if days.from >= days.to {
            bail!(
                "there is nothing to compare: that takes two stored days or two content versions"
            );
        }
        let middle = days.from + Days::new(length(days) / 2);
        by_days([Window { to: middle - Days::new(1), ..days }, Window { from: middle, ..days }])
    }
}

/// The content versions that ran, each with its days, in the order in which they last did.
fn versions(reader: &mut Reader, within: Option<Window>) -> Result<Vec<(String, Window)>> {
    let mut seen = BTreeMap::<String, (Timestamp, Window)>::new();
    for (key, row) in reader.world.server_days()? {
        let is_chosen = within.is_none_or(|window| window.contains(key.day))
            && reader.selection.server.as_deref().is_none_or(|name| *name == *key.run.server);
        // A host names its version a moment after it starts, which makes no version of its own.
        if let Some(ran) =
            row.running.extent().filter(|_| is_chosen && !key.content_version.is_empty())
        {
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

fn named(known: &[(String, Window)], wanted: &str) -> Result<Choice> {
    let names = known.iter().map(|(name, _)| name.as_str());
    match known.iter().find(|(name, _)| name == wanted.trim()) {
        Some((name, days)) => Ok(Choice { days: *days, version: Some(name.clone()) }),
        None if known.is_empty() => {
            bail!("no content version was reported; compare days with --before and --after")
        }
        None => bail!(
            "no content version {wanted:?} ran; there are {}{}",
            names.clone().collect::<Vec<_>>().join(", "),
            did_you_mean(wanted, names),
        ),
    }
}

fn read(reader: &mut Reader, choice: &Choice) -> Result<History> {
    reader.window = choice.days;
    reader.selection.content_version = choice.version.clone();
    let history = reader.history(Parts { quarters: true, lifecycle: true, ..Parts::NONE })?;
    if history.servers.is_empty() {
        let Window { from, to } = choice.days;
        console::warn(format_args!("nothing is stored for {from} to {to}"));
    }
    Ok(history)
}
