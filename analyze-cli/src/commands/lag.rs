//! The `lag` command.

use anyhow::Result;
use chrono::{DateTime, Datelike, NaiveDateTime};
use maplens_reports::core::Query;
use maplens_reports::stalls::lag::{LagOptions, Moment, lag};

use crate::context::Context;
use crate::output::OutputArgs;
use crate::parse;
use crate::query::{ServerArg, ask};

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

impl Args {
    pub fn run(self, context: &Context) -> Result<()> {
        let query = Query { server: self.server.server, ..Query::default() };
        let options = LagOptions { from: self.from, to: self.to };
        self.output.write(context, ask(context, query, |reader| lag(reader, options))?)
    }
}
