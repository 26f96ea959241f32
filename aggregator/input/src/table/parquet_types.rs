//! Writes Parquet's typed values as text.
//!
//! Our build of polars has no decimals, dictionaries or short integers, and fails on some times.
//! So it is asked only for the integers and bytes that the file holds, and they get their meaning
//! here.

use std::fmt::{self, Write};

use chrono::{DateTime, NaiveDate};
use polars_core::prelude::{AnyValue, ArrowDataType, PolarsResult};
use polars_core::utils::arrow::datatypes::TimeUnit;
use polars_io::parquet::read::{FileMetadata, infer_schema};
use polars_parquet::parquet::metadata::SchemaDescriptor;
use polars_parquet::parquet::schema::types::ParquetType;

use super::record::float_text;

/// The most digits that 128 bits hold.
const MAX_DECIMAL_SCALE: usize = 38;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ColumnType {
    /// A string, a float, a boolean or a long integer.
    Plain,
    ShortInteger,
    Decimal {
        scale: usize,
    },
    Date,
    TimeOfDay(TimeUnit),
    Timestamp {
        unit: TimeUnit,
        is_utc: bool,
    },
}

/// Each column's name, and its type unless it cannot be a cell.
type Columns = Vec<(String, Option<ColumnType>)>;

/// A file's description without the types that polars must not see, and its columns.
pub fn with_plain_types(metadata: &FileMetadata) -> PolarsResult<(FileMetadata, Columns)> {
    let mut metadata = FileMetadata { key_value_metadata: None, ..metadata.clone() };
    let schema = infer_schema(&metadata)?;
    let type_of = |name: &str| ColumnType::of(schema.get(name)?.dtype());
    let mut fields = metadata.schema().fields().to_vec();
    for field in &mut fields {
        if let ParquetType::PrimitiveType(field) = field
            && type_of(&field.field_info.name).is_some_and(|found| found != ColumnType::Plain)
        {
            field.logical_type = None;
            field.converted_type = None;
        }
    }
    metadata.schema_descr = SchemaDescriptor::new(metadata.schema().name().into(), fields);
    let columns = schema.iter_names().map(|name| (name.to_string(), type_of(name))).collect();
    Ok((metadata, columns))
}

impl ColumnType {
    fn of(arrow: &ArrowDataType) -> Option<Self> {
        use ArrowDataType::*;
        Some(match arrow {
            Null | Boolean | Int32 | Int64 | UInt32 | UInt64 | Float32 | Float64 => Self::Plain,
            Utf8View | BinaryView | FixedSizeBinary(_) => Self::Plain,
            Int8 | Int16 | UInt8 | UInt16 => Self::ShortInteger,
            Decimal(_, scale) if *scale <= MAX_DECIMAL_SCALE => Self::Decimal { scale: *scale },
            Date32 => Self::Date,
            Time32(unit) | Time64(unit) => Self::TimeOfDay(*unit),
            Timestamp(unit, zone) => Self::Timestamp { unit: *unit, is_utc: zone.is_some() },
            _ => return None,
        })
    }

    pub fn write(self, value: AnyValue, cell: &mut String) -> fmt::Result {
        let whole = match value {
            AnyValue::Int32(number) => i64::from(number),
            // The oldest form of timestamp stays one even without its annotation.
            AnyValue::Int64(number) | AnyValue::Datetime(number, ..) => number,
            AnyValue::Binary(bytes) => return self.write_bytes(bytes, cell),
            other => return write_plain(other, cell),
        };
        let time = |unit| DateTime::from_timestamp_millis(millis(whole, unit)).unwrap_or_default();
        match self {
            Self::Plain | Self::ShortInteger => write!(cell, "{whole}"),
            Self::Decimal { scale } => write_decimal(whole.into(), scale, cell),
            Self::Date => {
                let date = i32::try_from(whole).ok().and_then(NaiveDate::from_epoch_days);
                write!(cell, "{}", date.unwrap_or_default())
            }
            Self::TimeOfDay(unit) => write!(cell, "{}", time(unit).time()),
            Self::Timestamp { unit, is_utc } => {
                write!(cell, "{}{}", time(unit).naive_utc(), if is_utc { "Z" } else { "" })
            }
        }
    }

    fn write_bytes(self, bytes: &[u8], cell: &mut String) -> fmt::Result {
        if let Self::Decimal { scale } = self {
            // Big-endian, in two's complement.
            let sign = if bytes.first().is_some_and(|byte| *byte >= 0x80) { -1 } else { 0 };
            let units = bytes.iter().fold(sign, |units, byte| (units << 8) | i128::from(*byte));
            return write_decimal(units, scale, cell);
        }
        match str::from_utf8(bytes) {
            Ok(text) => cell.write_str(text),
            Err(_) => bytes.iter().try_for_each(|byte| write!(cell, "{byte:02x}")),
        }
    }
}

fn millis(ticks: i64, unit: TimeUnit) -> i64 {
    match unit {
        TimeUnit::Second => ticks.saturating_mul(1000),
        TimeUnit::Millisecond => ticks,
        TimeUnit::Microsecond => ticks / 1000,
        TimeUnit::Nanosecond => ticks / 1_000_000,
    }
}

/// Without trailing zeros, so that a whole number is the same id as in any other type.
fn write_decimal(units: i128, scale: usize, cell: &mut String) -> fmt::Result {
    let digits = format!("{:0>width$}", units.unsigned_abs(), width = scale + 1);
    let (whole, fraction) = digits.split_at(digits.len() - scale);
    let fraction = fraction.trim_end_matches('0');
    let sign = if units < 0 { "-" } else { "" };
    let point = if fraction.is_empty() { "" } else { "." };
    write!(cell, "{sign}{whole}{point}{fraction}")
}

fn write_plain(value: AnyValue, cell: &mut String) -> fmt::Result {
    match value {
        AnyValue::Null => Ok(()),
        AnyValue::Float64(number) if number.is_nan() => Ok(()),
        AnyValue::Float64(number) => cell.write_str(&float_text(number)),
        AnyValue::Float32(number) => write!(cell, "{number}"),
        other => cell.write_str(&other.str_value()),
    }
}
