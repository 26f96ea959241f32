//! Rows as typed data frames, and from there as CSV or Parquet.

use std::io::{self, Write};

use chrono::{DateTime, Utc};
use maplens_summary::Day;
use polars_core::prelude::{
    Column, DataFrame, NamedFrom, PolarsResult, Series, TimeUnit, TimeZone,
};
use polars_io::SerWriter;
use polars_io::csv::write::CsvWriter;
use polars_io::parquet::write::ParquetWriter;

use super::Format;

/// Bounds the memory of an export. It is also the size of a Parquet row group.
const ROWS_PER_FRAME: usize = 32_768;
/// RFC 3339, as in JSON.
const CSV_TIME: &str = "%Y-%m-%dT%H:%M:%S%.fZ";

/// A frame in the making.
pub struct Columns {
    columns: Vec<Column>,
    is_for_spreadsheet: bool,
}

/// A type whose values make a column, or a row whose fields each do. The type alone decides the
/// schema, so that it is the same whatever the data.
pub trait Field {
    fn add_to(frame: &mut Columns, name: &str, cells: Vec<Option<&Self>>);
}

impl Columns {
    fn push(&mut self, series: Series) {
        self.columns.push(series.into());
    }

    pub(super) fn push_text<T>(
        &mut self,
        name: &str,
        cells: Vec<Option<T>>,
        text: impl Fn(T) -> String,
    ) {
        let cells = cells.into_iter().map(|cell| {
            let text = text(cell?);
            // A spreadsheet would run a cell that starts like a formula.
            let is_formula =
                self.is_for_spreadsheet && text.starts_with(['=', '+', '-', '@', '\t', '\r']);
            Some(if is_formula { format!("'{text}") } else { text })
        });
        self.push(Series::new(name.into(), cells.collect::<Vec<_>>()));
    }
}

impl<T: Field> Field for Option<T> {
    fn add_to(frame: &mut Columns, name: &str, cells: Vec<Option<&Self>>) {
        T::add_to(frame, name, cells.into_iter().map(|cell| cell?.as_ref()).collect());
    }
}

macro_rules! scalar {
    ($($type:ty),+ => $convert:expr, $finish:expr) => {$(
        impl Field for $type {
            fn add_to(frame: &mut Columns, name: &str, cells: Vec<Option<&Self>>) {
                let cells: Vec<_> = cells.into_iter().map(|cell| cell.copied().map($convert)).collect();
                frame.push($finish(Series::new(name.into(), cells)));
            }
        }
    )+};
}

scalar!(bool, f64 => std::convert::identity, std::convert::identity);
// Signed, since not every reader of Parquet has unsigned numbers.
scalar!(u32 => i64::from, std::convert::identity);
scalar!(u64, usize => |count| i64::try_from(count).unwrap_or(i64::MAX), std::convert::identity);
scalar!(Day => |day| day.to_epoch_days(), Series::into_date);
scalar!(DateTime<Utc> => |time| time.timestamp_millis(), utc_times);

fn utc_times(millis: Series) -> Series {
    millis.into_datetime(TimeUnit::Milliseconds, Some(TimeZone::UTC))
}

fn frame_of<Row: Field>(rows: &[Row], format: Format) -> PolarsResult<DataFrame> {
    let mut frame = Columns { columns: Vec::new(), is_for_spreadsheet: format == Format::Csv };
    Row::add_to(&mut frame, "", rows.iter().map(Some).collect());
    DataFrame::new(rows.len(), frame.columns)
}

pub(super) fn write<Row: Field>(
    mut rows: impl Iterator<Item = Row>,
    format: Format,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut frames = std::iter::from_fn(|| {
        let batch: Vec<Row> = rows.by_ref().take(ROWS_PER_FRAME).collect();
        (!batch.is_empty()).then(|| frame_of(&batch, format))
    });
    let mut write_all = || {
        let schema = frame_of::<Row>(&[], format)?.schema().clone();
        if format == Format::Csv {
            let writer = CsvWriter::new(&mut *out).with_datetime_format(Some(CSV_TIME.into()));
            let mut writer = writer.batched(&schema)?;
            frames.try_for_each(|frame| writer.write_batch(&frame?))?;
            writer.finish()
        } else {
            let mut writer = ParquetWriter::new(&mut *out).batched(&schema)?;
            frames.try_for_each(|frame| writer.write_batch(&frame?))?;
            writer.finish().map(drop)
        }
    };
    write_all().map_err(io::Error::other)
}
