//! Reads a Parquet file's rows as the cells that a CSV export of it would have.

use std::fmt::Write;
use std::fs::File;

use chrono::{DateTime, NaiveDate};
use polars_core::prelude::{AnyValue, DataFrame, PolarsResult, TimeUnit};
use polars_io::SerReader;
use polars_io::parquet::metadata::FileMetadataRef;
use polars_io::parquet::read::ParquetReader;

use super::Source;
use super::headings::Headings;
use super::record::{Record, float_text};
use crate::error::InputError;
use crate::report::Notes;

/// Bounds the memory of a file whose row groups are huge.
const ROWS_PER_READ: usize = 1 << 18;

pub struct Parquet {
    file: File,
    metadata: FileMetadataRef,
    headings: Headings,
    /// The file's names of the columns in use, which are those of `headings`.
    used: Vec<String>,
    frame: DataFrame,
    rows_read: usize,
    cell: String,
}

impl Parquet {
    pub fn open(source: Source, file: File, notes: &mut Notes) -> Result<Self, InputError> {
        let describe = || -> PolarsResult<_> {
            let mut reader = ParquetReader::new(file.try_clone()?);
            let names: Vec<_> = reader.schema()?.iter_names().map(ToString::to_string).collect();
            Ok((names, reader.get_metadata()?.clone()))
        };
        let (names, metadata) = describe().map_err(|error| unreadable(source, error))?;
        let all = Headings::new(
            source.form.columns.clone().unwrap_or_else(|| names.clone()),
            source.columns,
        );
        all.check(source, notes).map_err(|why| InputError::in_file(source.path(), why))?;
        let in_use =
            names.into_iter().zip(all.texts.clone()).enumerate().filter(|(at, _)| all.is_used(*at));
        let (used, texts) = in_use.map(|(_, pair)| pair).unzip();
        let (headings, frame) = (Headings::new(texts, source.columns), DataFrame::empty());
        Ok(Self { file, metadata, headings, used, frame, rows_read: 0, cell: String::new() })
    }

    /// Fills `record` with the next row, or returns false at the end.
    pub fn read(&mut self, source: Source, record: &mut Record) -> Result<bool, InputError> {
        if self.rows_read >= self.metadata.num_rows {
            return Ok(false);
        }
        self.fill(record).map_err(|error| unreadable(source, error))?;
        self.rows_read += 1;
        record.line = self.rows_read as u64;
        self.headings.assign(record);
        Ok(true)
    }

    fn fill(&mut self, record: &mut Record) -> PolarsResult<()> {
        let row = self.rows_read % ROWS_PER_READ;
        if row == 0 {
            let mut reader = ParquetReader::new(self.file.try_clone()?);
            reader.set_metadata(self.metadata.clone());
            let reader = reader.with_columns(Some(self.used.clone())).set_rechunk(true);
            let frame = reader.with_slice(Some((self.rows_read, ROWS_PER_READ))).finish()?;
            self.frame = frame.select(&self.used)?;
        }
        record.cells.clear();
        for column in self.frame.columns() {
            self.cell.clear();
            // Writing to a string cannot fail.
            let _ = write_cell(column.get(row)?, &mut self.cell);
            record.cells.push(&self.cell);
        }
        Ok(())
    }
}

fn write_cell(value: AnyValue, cell: &mut String) -> std::fmt::Result {
    match value {
        AnyValue::Null => Ok(()),
        AnyValue::Binary(bytes) => cell.write_str(&String::from_utf8_lossy(bytes)),
        AnyValue::Float64(number) if number.is_nan() => Ok(()),
        AnyValue::Float64(number) => cell.write_str(&float_text(number)),
        AnyValue::Float32(number) => write!(cell, "{number}"),
        AnyValue::Date(days) => {
            write!(cell, "{}", NaiveDate::from_epoch_days(days).unwrap_or_default())
        }
        AnyValue::Datetime(ticks, unit, zone) => {
            let per_milli = match unit {
                TimeUnit::Milliseconds => 1,
                TimeUnit::Microseconds => 1000,
                TimeUnit::Nanoseconds => 1_000_000,
            };
            let time = DateTime::from_timestamp_millis(ticks / per_milli).unwrap_or_default();
            write!(cell, "{}{}", time.naive_utc(), if zone.is_some() { "Z" } else { "" })
        }
        other => cell.write_str(&other.str_value()),
    }
}

fn unreadable(source: Source, cause: impl std::fmt::Display) -> InputError {
    InputError::in_file(source.path(), format!("the Parquet data cannot be read: {cause}"))
}
