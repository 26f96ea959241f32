//! Reads a Parquet file's rows as the cells that a CSV export of it would have.

use std::fmt::Write;
use std::fs::File;

use chrono::{DateTime, NaiveDate};
use polars_core::prelude::{AnyValue, ArrowDataType, DataFrame, PolarsResult, TimeUnit};
use polars_io::SerReader;
use polars_io::parquet::metadata::FileMetadataRef;
use polars_io::parquet::read::{FileMetadata, ParquetReader, infer_schema};
use polars_parquet::parquet::metadata::SchemaDescriptor;
use polars_parquet::parquet::schema::types::{ParquetType, PhysicalType};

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
            let metadata = with_plain_types(ParquetReader::new(file.try_clone()?).get_metadata()?)?;
            Ok((infer_schema(&metadata)?, FileMetadataRef::new(metadata)))
        };
        let (schema, metadata) = describe().map_err(|error| unreadable(source, error))?;
        let names: Vec<_> = schema.iter_names().map(ToString::to_string).collect();
        let all = Headings::new(
            source.form.columns.clone().unwrap_or_else(|| names.clone()),
            source.columns,
        );
        all.check(source, notes).map_err(|why| InputError::in_file(source.path(), why))?;
        let in_use =
            names.into_iter().zip(all.texts.clone()).enumerate().filter(|(at, _)| all.is_used(*at));
        let (used, texts): (Vec<_>, _) = in_use.map(|(_, pair)| pair).unzip();
        let is_odd =
            |name: &&String| schema.get(name).is_some_and(|field| !is_readable(field.dtype()));
        if let Some(name) = used.iter().find(is_odd) {
            let cause = format!(
                "the column {name:?} is of an unusual type; export it as text or as integers"
            );
            return Err(unreadable(source, cause));
        }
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

/// Our build of polars has no dictionaries or short integers. Without their annotations, such
/// columns are the strings and 32-bit integers that the file holds.
fn with_plain_types(metadata: &FileMetadata) -> PolarsResult<FileMetadata> {
    use ArrowDataType::{Int8, Int16, UInt8, UInt16};
    let mut metadata = FileMetadata { key_value_metadata: None, ..metadata.clone() };
    let (schema, mut fields) = (infer_schema(&metadata)?, metadata.schema().fields().to_vec());
    for field in &mut fields {
        if let ParquetType::PrimitiveType(field) = field
            && field.physical_type == PhysicalType::Int32
            && let Some(Int8 | Int16 | UInt8 | UInt16) =
                schema.get(&field.field_info.name).map(|field| field.dtype())
        {
            (field.logical_type, field.converted_type) = (None, None);
        }
    }
    metadata.schema_descr = SchemaDescriptor::new(metadata.schema().name().into(), fields);
    Ok(metadata)
}

/// polars panics on some of the others.
fn is_readable(kind: &ArrowDataType) -> bool {
    use ArrowDataType::*;
    matches!(kind, Null | Boolean | Int32 | Int64 | UInt32 | UInt64 | Float32 | Float64)
        || matches!(kind, Utf8View | BinaryView | FixedSizeBinary(_))
        || matches!(kind, Date32 | Time32(_) | Time64(_) | Timestamp(..))
}

fn write_cell(value: AnyValue, cell: &mut String) -> std::fmt::Result {
    match value {
        AnyValue::Null => Ok(()),
        AnyValue::Binary(bytes) => match str::from_utf8(bytes) {
            Ok(text) => cell.write_str(text),
            Err(_) => bytes.iter().try_for_each(|byte| write!(cell, "{byte:02x}")),
        },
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
