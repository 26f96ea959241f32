//! A report's main list as a data frame, and from there as CSV or Parquet.

use std::io::{self, Write};

use polars_core::prelude::{Column, DataFrame};
use polars_io::SerWriter;
use polars_io::csv::write::CsvWriter;
use polars_io::parquet::write::ParquetWriter;
use serde::Serialize;
use serde_json::{Map, Value};

pub(super) fn write_csv<Row: Serialize + Default>(
    rows: &[Row],
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut bytes = Vec::new();
    CsvWriter::new(&mut bytes).finish(&mut frame(rows, inert)?).map_err(io::Error::other)?;
    out.write_all(&bytes)
}

pub(super) fn write_parquet<Row: Serialize + Default>(
    rows: &[Row],
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut bytes = Vec::new();
    ParquetWriter::new(&mut bytes)
        .finish(&mut frame(rows, |text| text)?)
        .map_err(io::Error::other)?;
    out.write_all(&bytes)
}

/// A spreadsheet would run a cell that starts like a formula; an apostrophe keeps it text.
fn inert(text: String) -> String {
    if text.starts_with(['=', '+', '-', '@', '\t', '\r']) { format!("'{text}") } else { text }
}

fn fields(row: &impl Serialize) -> io::Result<Map<String, Value>> {
    match serde_json::to_value(row)? {
        Value::Object(fields) => Ok(fields),
        _ => Err(io::Error::other("a row must be a struct")),
    }
}

fn frame<Row: Serialize + Default>(
    rows: &[Row],
    guard: fn(String) -> String,
) -> io::Result<DataFrame> {
    // The default row gives the columns, so that an empty list still has its header.
    let example = fields(&Row::default())?;
    let mut cells: Vec<Vec<Value>> = vec![Vec::with_capacity(rows.len()); example.len()];
    for row in rows {
        let row = fields(row)?;
        if !row.keys().eq(example.keys()) {
            return Err(io::Error::other("every row must have the same fields"));
        }
        cells.iter_mut().zip(row).for_each(|(column, (_, cell))| column.push(cell));
    }
    let columns = example.iter().zip(cells).map(|((name, example), cells)| {
        column(
            name,
            cells.iter().find(|cell| !cell.is_null()).unwrap_or(example).clone(),
            cells,
            guard,
        )
    });
    DataFrame::new(rows.len(), columns.collect()).map_err(io::Error::other)
}

fn column(name: &str, example: Value, cells: Vec<Value>, guard: fn(String) -> String) -> Column {
    let text = |cell| match cell {
        Value::Null => None,
        Value::String(text) => Some(guard(text)),
        nested => Some(nested.to_string()),
    };
    let is_time = name == "at" || name.ends_with("_at");
    match example {
        Value::Bool(_) => {
            Column::new(name.into(), Vec::from_iter(cells.iter().map(Value::as_bool)))
        }
        Value::Number(_)
            if cells.iter().all(|cell| cell.is_null() || cell.is_i64()) && example.is_i64() =>
        {
            Column::new(name.into(), Vec::from_iter(cells.iter().map(Value::as_i64)))
        }
        Value::Number(_) | Value::Null if !is_time => {
            Column::new(name.into(), Vec::from_iter(cells.iter().map(Value::as_f64)))
        }
        _ => Column::new(name.into(), Vec::from_iter(cells.into_iter().map(text))),
    }
}
