//! The `sql` command.

use anyhow::Result;
use maplens_reports::core::Answer;
use maplens_reports::{render, sql};

use crate::context::Context;
use crate::output::OutputArgs;
use crate::query::{QueryArgs, ask};

/// Ask your own question, in DuckDB's SQL
///
/// The tables are maps, days, quarters, world_days, flows and stalls, for the chosen window. The
/// query cannot change the store, read or write files, or take over 2 GiB of memory.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  maplens sql 'DESCRIBE days'
  maplens sql 'SELECT day, sum(player_minutes) / 60 AS hours FROM days GROUP BY day ORDER BY day'")]
pub struct Args {
    /// One SELECT statement
    #[arg(value_name = "QUERY")]
    text: String,
    #[command(flatten)]
    query: QueryArgs,
    #[command(flatten)]
    output: OutputArgs,
}

impl Args {
    pub fn run(self, context: &Context) -> Result<()> {
        let Self { text, query, output } = self;
        output.write_with(context, |format, out| {
            let prepared = ask(context, query, |reader| sql::prepare(reader, &text))?;
            let Answer { coverage, body: result } = prepared.run()?;
            let top = format.rows_kept(output.top);
            let mut failure = None;
            let batches = result.batches(top);
            let batches =
                batches.map_while(|batch| batch.map_err(|error| failure = Some(error)).ok());
            let left_out = result.row_count.saturating_sub(top);
            let written =
                render::write_batches(Answer { coverage, body: batches }, left_out, format, out);
            failure.map_or(Ok(()), Err)?;
            Ok(written?)
        })
    }
}
