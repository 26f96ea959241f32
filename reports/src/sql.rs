//! The operator's own SQL, over copies of the answers to `maps` and `export`.
//!
//! It runs in a DuckDB in memory that can reach no file, so it cannot change a store.

use std::sync::Arc;
use std::sync::mpsc::sync_channel;
use std::{panic, thread};

use chrono::DateTime;
use duckdb::Connection;
use duckdb::arrow::array::{
    ArrayRef, BooleanArray, Date32Array, Float64Array, Int64Array, RecordBatch, StringArray,
    TimestampMicrosecondArray,
};
use duckdb::types::ValueRef;
use maplens_sandbox::{ResultColumn, SandboxError, Select};
use maplens_summary::Day;

use crate::core::{Answer, Coverage, QuestionError, Reader, Result};
use crate::render::{Batch, Cells, Field, ROWS_PER_BATCH};
use crate::usage::export::{self, DayUsage, ExportOptions, Period, PeriodUsage};
use crate::usage::lists::{self, MapChoice};
use crate::usage::map_usage::MapUsage;

/// One of DuckDB's vectors, which also fits the processor's cache.
const ROWS_PER_APPEND: usize = 2048;
const APPENDS_QUEUED: usize = 16;

impl From<duckdb::Error> for QuestionError {
    fn from(error: duckdb::Error) -> Self {
        SandboxError::from(error).into()
    }
}

impl From<SandboxError> for QuestionError {
    fn from(error: SandboxError) -> Self {
        Self::Source(error.into())
    }
}

/// A query, with the tables that it names filled. It no longer needs the store.
pub struct Prepared {
    database: Connection,
    coverage: Coverage,
    /// The query, with each column cast to one of the types that answers have.
    typed_query: String,
    columns: Vec<(String, Cells)>,
}

pub fn prepare(reader: &mut Reader, query: &str) -> Result<Prepared> {
    let mut database = maplens_sandbox::open()?;
    create::<MapUsage>(&database, "maps")?;
    create::<DayUsage>(&database, "days")?;
    create::<PeriodUsage>(&database, "quarters")?;
    // Mistakes show before any day is read.
    let (typed_query, columns) = typed(&database, query)?;

    let lower_case = query.to_lowercase();
    let is_named =
        |table| lower_case.split(|it: char| !it.is_alphanumeric()).any(|word| word == table);
    let (options, into) = (ExportOptions::default(), &mut database);
    if is_named("maps") {
        fill(into, "maps", lists::maps(reader, MapChoice::All)?.body.maps.into_iter())?;
    }
    if is_named("days") {
        export::by_day(reader, options, |rows| fill(into, "days", rows.body))??;
    }
    if is_named("quarters") {
        export::by_period(reader, Period::Quarter, options, |rows| {
            fill(into, "quarters", rows.body)
        })??;
    }
    Ok(Prepared { database, coverage: export::coverage(reader)?, typed_query, columns })
}

fn type_of(cells: &Cells) -> &'static str {
    match cells {
        Cells::Flags(_) => "BOOLEAN",
        Cells::Whole(_) => "BIGINT",
        Cells::Real(_) => "DOUBLE",
        Cells::Text(_) => "VARCHAR",
        Cells::Days(_) => "DATE",
        Cells::Times(_) => "TIMESTAMP",
    }
}

fn create<Row: Field>(database: &Connection, table: &str) -> Result<()> {
    let columns = Batch::of::<Row>(&[]).columns.into_iter();
    let columns =
        Vec::from_iter(columns.map(|(name, cells)| format!("\"{name}\" {}", type_of(&cells))));
    Ok(database.execute_batch(&format!("CREATE TABLE {table} ({})", columns.join(", ")))?)
}

/// Making rows takes about as long as appending them, so each gets a thread.
fn fill<Row: Field>(
    database: &mut Connection,
    table: &str,
    rows: impl Iterator<Item = Row>,
) -> Result<()> {
    thread::scope(|threads| {
        let (sender, batches) = sync_channel(APPENDS_QUEUED);
        let appending = threads.spawn(move || append(database, table, batches.into_iter()));
        // Sending fails only after the other thread has, and that one gives the cause.
        let _ = Batch::all_of(rows, ROWS_PER_APPEND).try_for_each(move |it| sender.send(it));
        appending.join().unwrap_or_else(|cause| panic::resume_unwind(cause))
    })
}

fn append(database: &Connection, table: &str, batches: impl Iterator<Item = Batch>) -> Result<()> {
    let mut appender = database.appender(table)?;
    for batch in batches {
        let arrays = batch.columns.into_iter().map(|(name, cells)| (name, array_of(cells)));
        let arrays = RecordBatch::try_from_iter(arrays)
            .map_err(|error| QuestionError::Source(error.into()))?;
        appender.append_record_batch(arrays)?;
    }
    Ok(appender.flush()?)
}

fn array_of(cells: Cells) -> ArrayRef {
    match cells {
        Cells::Flags(all) => Arc::new(BooleanArray::from_iter(all)),
        Cells::Whole(all) => Arc::new(Int64Array::from_iter(all)),
        Cells::Real(all) => Arc::new(Float64Array::from_iter(all)),
        Cells::Text(all) => Arc::new(StringArray::from_iter(all)),
        Cells::Days(all) => {
            Arc::new(Date32Array::from_iter(all.into_iter().map(|day| Some(day?.to_epoch_days()))))
        }
        Cells::Times(all) => Arc::new(TimestampMicrosecondArray::from_iter(
            all.into_iter().map(|time| Some(time?.timestamp_micros())),
        )),
    }
}

fn typed(database: &Connection, query: &str) -> Result<(String, Vec<(String, Cells)>)> {
    let Select { source, columns } = Select::check(database, query).map_err(|cause| {
        QuestionError::Missing(format!(
            "{cause}\nThe query is one SELECT over the tables maps, days and quarters."
        ))
    })?;
    let columns = Vec::from_iter(columns.into_iter().map(|ResultColumn { name, sql_type }| {
        let cells = match sql_type.as_str() {
            list if list.ends_with(']') => Cells::Text(Vec::new()),
            "BOOLEAN" => Cells::Flags(Vec::new()),
            "DATE" => Cells::Days(Vec::new()),
            "DOUBLE" | "FLOAT" => Cells::Real(Vec::new()),
            decimal if decimal.starts_with("DECIMAL") => Cells::Real(Vec::new()),
            whole if whole.ends_with("INT") || whole.ends_with("INTEGER") => {
                Cells::Whole(Vec::new())
            }
            time if time.starts_with("TIMESTAMP") => Cells::Times(Vec::new()),
            _ => Cells::Text(Vec::new()),
        };
        (name, cells)
    }));
    let casts =
        (1..).zip(&columns).map(|(at, (_, cells))| format!("CAST(#{at} AS {})", type_of(cells)));
    Ok((format!("SELECT {} FROM {source}", Vec::from_iter(casts).join(", ")), columns))
}

impl Prepared {
    /// The first `top` rows of the result, in at least one batch.
    pub fn run(self, top: usize) -> Result<Answer<Vec<Batch>>> {
        let mut statement = self.database.prepare(&self.typed_query)?;
        let (mut rows, mut batches) =
            (statement.query([])?, vec![Batch::new(self.columns.clone())]);
        for number in 0..top {
            let Some(row) = rows.next()? else { break };
            if number / ROWS_PER_BATCH == batches.len() {
                batches.push(Batch::new(self.columns.clone()));
            }
            for (at, (_, cells)) in batches[number / ROWS_PER_BATCH].columns.iter_mut().enumerate()
            {
                match (cells, row.get_ref(at)?) {
                    (Cells::Flags(all), _) => all.push(row.get(at)?),
                    (Cells::Whole(all), _) => all.push(row.get(at)?),
                    (Cells::Real(all), _) => all.push(row.get(at)?),
                    (Cells::Text(all), _) => all.push(row.get(at)?),
                    (Cells::Days(all), ValueRef::Date32(days)) => {
                        all.push(Day::from_epoch_days(days))
                    }
                    (Cells::Days(all), _) => all.push(None),
                    (Cells::Times(all), ValueRef::Timestamp(unit, time)) => {
                        all.push(DateTime::from_timestamp_micros(unit.to_micros(time)));
                    }
                    (Cells::Times(all), _) => all.push(None),
                }
            }
        }
        Ok(Answer { coverage: self.coverage, body: batches })
    }
}
