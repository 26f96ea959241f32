//! The `sql` command.

use anyhow::Result;
use maplens_reports::{render, sql};

use crate::context::Context;
use crate::output::OutputArgs;
use crate::query::{QueryArgs, ask};

/// Ask your own question, in DuckDB's SQL, of the tables maps, days and quarters
///
/// They hold the window's rows of `maps`, `export` and `export --by quarter`. The query cannot
/// change the store, or read or write files.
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
            // A table says how many rows it leaves out, so it needs them all.
            let result = prepared.run(if format.is_for_people() {
                usize::MAX
            } else {
                format.rows_kept(output.top)
            })?;
            Ok(render::write_batches(result, format, output.top, out)?)
        })
    }
}
