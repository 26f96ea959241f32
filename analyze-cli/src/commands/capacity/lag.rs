//! The `lag` command.

use anyhow::Result;
use chrono::{DateTime, Datelike, NaiveDateTime, TimeZone};
use maplens_reports::capacity::lag;
use maplens_summary::{Calendar, DAY_MS, Day, Parts, Span, Timestamp, Window};

use super::{ServerArg, history_and_loads};
use crate::args::UsageError;
use crate::context::Context;
use crate::output::OutputArgs;
use crate::query::WindowArgs;
use crate::{console, parse};

/// Show why a stretch of time was slow, by quarter hour
#[derive(clap::Args)]
#[command(after_help = "Examples:
  maplens lag --from '2026-06-06 20:00' --to '2026-06-06 22:00'
  maplens lag --from 2026-06-06 --format json")]
pub struct Args {
    /// The start, in the store's time zone unless it has an offset [default: 24 hours before --to]
    #[arg(long, value_name = "DATETIME", value_parser = moment)]
    from: Option<Moment>,
    /// The end; a date alone includes that day [default: 24 hours after --from, else the last report]
    #[arg(long, value_name = "DATETIME", value_parser = moment)]
    to: Option<Moment>,
    #[command(flatten)]
    server: ServerArg,
    #[command(flatten)]
    output: OutputArgs,
}

#[derive(Clone, Copy)]
enum Moment {
    Exact(Timestamp),
    Local(NaiveDateTime),
    Day(Day),
}

fn moment(text: &str) -> Result<Moment, String> {
    let spelled = text.trim().to_uppercase().replacen('T', " ", 1);
    let forms = ["%Y-%m-%d %H:%M:%S%.f", "%Y-%m-%d %H:%M"].into_iter();
    let mut times = forms.filter_map(|form| {
        if let Ok(time) = DateTime::parse_from_str(&spelled, &format!("{form}%#z")) {
            return Some((time.year(), Moment::Exact(time.into())));
        }
        let time = NaiveDateTime::parse_from_str(&spelled, form).ok()?;
        Some((time.year(), Moment::Local(time)))
    });
    let time = times.find(|(year, _)| (1900..=9000).contains(year)).map(|(_, time)| time);
    time.or_else(|| parse::day(text).ok().map(Moment::Day)).ok_or_else(|| {
        format!("{text:?} is not a time; expected one such as '2026-03-31 20:00' or 2026-03-31T20:00:00Z")
    })
}

impl Moment {
    /// From the first instant that it can mean to the last: clocks that go back repeat an hour.
    fn span(self, calendar: Calendar) -> Result<Span, UsageError> {
        match self {
            Self::Exact(time) => Ok(Span::new(time, time)),
            Self::Day(day) => Ok(calendar.span_of(day)),
            Self::Local(time) => {
                let zoned = calendar.0.from_local_datetime(&time);
                let ends = zoned.earliest().zip(zoned.latest());
                ends.map(|(first, last)| Span::new(first.into(), last.into())).ok_or_else(|| {
                    UsageError(format!("there is no {time} in {}: the clocks skip it", calendar.0))
                })
            }
        }
    }
}

impl Args {
    pub fn run(self, context: &Context) -> Result<()> {
        let store = context.try_open()?;
        let calendar = store.map_or(Calendar::UTC, |store| store.calendar());
        let asked = self.span(calendar)?;
        let days_of = |span: Span| Window {
            from: calendar.day_of(span.start),
            to: calendar.day_of(span.end - 1),
        };
        let (from, to) = asked.map(days_of).map(|days| (days.from, days.to)).unzip();
        let query = self.server.query(WindowArgs { days: None, from, to });
        let (answer, history) = query.read(context, |reader| {
            let span = match asked {
                Some(span) => span,
                None => {
                    let days = reader.world.server_days()?;
                    let ends = days.iter().filter_map(|(_, day)| Some(day.running.extent()?.end));
                    let end = ends.max().unwrap_or(calendar.span_of(reader.window.to).end);
                    // An event log's last row is at the very end of its run.
                    Span::new(end - DAY_MS, end + 1)
                }
            };
            reader.window = days_of(span);
            let scope = reader.scope()?;
            let (history, loads) = history_and_loads(reader, &scope, Parts::NONE)?;
            Ok((lag(&history, &loads, &context.settings, span), history))
        })?;
        if self.output.is_data() {
            console::note(&answer.verdict);
        }
        self.output.write(context, answer, &history)
    }

    fn span(&self, calendar: Calendar) -> Result<Option<Span>, UsageError> {
        let from = self.from.map(|from| from.span(calendar)).transpose()?.map(|span| span.start);
        let to = self.to.map(|to| to.span(calendar)).transpose()?.map(|span| span.end);
        match (from, to) {
            (Some(from), Some(to)) if from >= to => {
                Err(UsageError("--from must be before --to".to_owned()))
            }
            (Some(from), to) => Ok(Some(Span::new(from, to.unwrap_or(from + DAY_MS)))),
            (None, to) => Ok(to.map(|to| Span::new(to - DAY_MS, to))),
        }
    }
}
