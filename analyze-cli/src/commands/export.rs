//! The `export` command.

use anyhow::Result;
use maplens_reports::render;
use maplens_reports::usage::export::{self, ExportOptions, Period, SplitBy};
use maplens_reports::usage::players::{self, days_table, flows_table};
use maplens_reports::usage::sentences::{daily_table, period_table};

use super::usage::Question;
use crate::context::Context;
use crate::query::ask;
use crate::usage_error::UsageError;

/// Write a row for each map and day, hour or quarter hour; or the world's days, or its flows
#[derive(clap::Args)]
#[command(after_help = "Examples:
  maplens export --days 365 --out year.parquet
  maplens export --by hour --split server,phase --out cost.csv
  maplens export --table flows --out flows.csv")]
pub struct Args {
    /// What the rows are about
    #[arg(long, default_value = "maps")]
    table: ExportTable,
    /// The time that a map's row covers
    #[arg(long, value_name = "PERIOD", default_value = "day")]
    by: By,
    /// With --by hour or quarter: give each of these rows of its own
    #[arg(long, value_name = "PARTS", value_delimiter = ',')]
    split: Vec<SplitPart>,
    /// Leave out the maps' rows in which nothing happened
    #[arg(long)]
    active: bool,
    #[command(flatten)]
    question: Question,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum ExportTable {
    /// Each map
    Maps,
    /// The world's players, by day
    #[value(alias = "world_days")]
    WorldDays,
    /// How often players went from one map to another
    Flows,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum By {
    Day,
    Hour,
    Quarter,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum SplitPart {
    Server,
    Version,
    Phase,
}

impl Args {
    pub fn run(self, context: &Context) -> Result<()> {
        let period = match self.by {
            By::Day => None,
            By::Hour => Some(Period::Hour),
            By::Quarter => Some(Period::Quarter),
        };
        if self.table != ExportTable::Maps && (period.is_some() || self.active) {
            return Err(UsageError("--by and --active are for --table maps".into()).into());
        }
        if period.is_none() && !self.split.is_empty() {
            return Err(UsageError("--split needs --by hour or --by quarter".into()).into());
        }
        let split = SplitBy {
            server: self.split.contains(&SplitPart::Server),
            version: self.split.contains(&SplitPart::Version),
            phase: self.split.contains(&SplitPart::Phase),
        };
        let options = ExportOptions { only_active: self.active, split };
        let (query, output) = self.question.parts();
        let top = output.top;
        output.write_with(context, |format, out| {
            let written = ask(context, query, |reader| match (self.table, period) {
                (ExportTable::Maps, None) => export::by_day(reader, options, |rows| {
                    render::write_rows(rows, daily_table, format, top, out)
                }),
                (ExportTable::Maps, Some(period)) => {
                    export::by_period(reader, period, options, |rows| {
                        render::write_rows(rows, period_table, format, top, out)
                    })
                }
                (ExportTable::WorldDays, _) => {
                    let rows = players::players(reader)?.map(|world| world.days.into_iter());
                    Ok(render::write_rows(rows, days_table, format, top, out))
                }
                (ExportTable::Flows, _) => {
                    let rows = players::flows(reader)?.map(Vec::into_iter);
                    Ok(render::write_rows(rows, flows_table, format, top, out))
                }
            });
            Ok(written??)
        })
    }
}
