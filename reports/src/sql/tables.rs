//! The tables that a query can name.

use std::sync::Arc;

use duckdb::Connection;
use duckdb::arrow::array::{
    ArrayRef, BooleanArray, Date32Array, Float64Array, Int64Array, RecordBatch, StringArray,
    TimestampMicrosecondArray,
};
use maplens_pipeline::{Feed, pipeline};
use maplens_summary::ListedStall;

use super::type_of;
use crate::core::{QuestionError, Reader, Result};
use crate::render::{Batch, Cells, Field};
use crate::stalls::found;
use crate::usage::export::{self, DayUsage, ExportOptions, Period, PeriodUsage, SplitBy};
use crate::usage::lists::{self, MapChoice};
use crate::usage::map_usage::MapUsage;
use crate::usage::players::{self, MapFlow, PlayerDay};

pub(super) const NAMES: &str = "maps, days, quarters, world_days, flows and stalls";

/// One of DuckDB's vectors, which also fits the processor's cache.
const ROWS_PER_APPEND: usize = 2048;
const APPENDS_QUEUED: usize = 16;

pub(super) fn create_all(database: &Connection) -> Result<()> {
    create::<MapUsage>(database, "maps")?;
    create::<DayUsage>(database, "days")?;
    create::<PeriodUsage>(database, "quarters")?;
    create::<PlayerDay>(database, "world_days")?;
    create::<MapFlow>(database, "flows")?;
    create::<ListedStall>(database, "stalls")
}

/// Fills those that a query names. Quarter hours are split by the columns that it names.
pub(super) fn fill_named(
    database: &mut Connection,
    reader: &mut Reader,
    query: &str,
) -> Result<()> {
    let query = query.to_lowercase();
    let words = query.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
    let is_named = |name| words.clone().any(|word| word == name);
    if is_named("maps") {
        fill(database, "maps", lists::maps(reader, MapChoice::All)?.body.maps.into_iter())?;
    }
    if is_named("days") {
        let options = ExportOptions::default();
        export::by_day(reader, options, |rows| fill(database, "days", rows.body))??;
    }
    if is_named("quarters") {
        let split = SplitBy {
            server: is_named("server"),
            version: is_named("version"),
            phase: is_named("phase"),
        };
        let options = ExportOptions { split, ..ExportOptions::default() };
        export::by_period(reader, Period::Quarter, options, |rows| {
            fill(database, "quarters", rows.body)
        })??;
    }
    if is_named("world_days") {
        fill(database, "world_days", players::players(reader)?.body.days.into_iter())?;
    }
    if is_named("flows") {
        fill(database, "flows", players::flows(reader)?.body.into_iter())?;
    }
    if is_named("stalls") {
        fill(database, "stalls", found::stalls(reader)?.body.stalls.into_iter())?;
    }
    Ok(())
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
    let produce = |feed: &Feed<Batch>| {
        Batch::all_of(rows, ROWS_PER_APPEND).try_for_each(|batch| feed.send(batch))
    };
    // Sending fails only after appending has, and that gives the cause.
    pipeline(APPENDS_QUEUED, produce, move |batches| append(database, table, batches)).1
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
