//! Typed columns as data frames, and from there as CSV or Parquet.

use std::io::{self, Write};

use chrono::{DateTime, SecondsFormat, SubsecRound, Utc};
use polars_core::prelude::{DataFrame, NamedFrom, PolarsResult, Series, TimeUnit, TimeZone};
use polars_io::SerWriter;
use polars_io::csv::write::CsvWriter;
use polars_io::parquet::write::ParquetWriter;

use super::{Batch, Cells, Format};

/// A spreadsheet would run a cell that starts like a formula; an apostrophe keeps it text.
fn keep_inert(text: &mut String) {
    if text.starts_with(['=', '+', '-', '@', '\t', '\r']) {
        text.insert(0, '\'');
    }
}

/// RFC 3339, as in JSON.
fn csv_time(time: DateTime<Utc>) -> String {
    time.trunc_subsecs(3).to_rfc3339_opts(SecondsFormat::AutoSi, true)
}

fn series(name: String, cells: Cells, format: Format) -> Series {
    let name = name.into();
    match cells {
        Cells::Flags(flags) => Series::new(name, flags),
        Cells::Whole(numbers) => Series::new(name, numbers),
        Cells::Real(numbers) => Series::new(name, numbers),
        Cells::Text(mut texts) => {
            texts.iter_mut().flatten().filter(|_| format == Format::Csv).for_each(keep_inert);
            Series::new(name, texts)
        }
        // Our build of polars writes no dates as CSV.
        Cells::Days(days) if format == Format::Csv => {
            let texts = days.into_iter().map(|day| Some(day?.to_string()));
            Series::new(name, Vec::from_iter(texts))
        }
        Cells::Times(times) if format == Format::Csv => {
            let texts = times.into_iter().map(|time| time.map(csv_time));
            Series::new(name, Vec::from_iter(texts))
        }
        Cells::Days(days) => {
            let days = days.into_iter().map(|day| Some(day?.to_epoch_days()));
            Series::new(name, Vec::from_iter(days)).into_date()
        }
        Cells::Times(times) => {
            let millis = times.into_iter().map(|time| Some(time?.timestamp_millis()));
            Series::new(name, Vec::from_iter(millis))
                .into_datetime(TimeUnit::Milliseconds, Some(TimeZone::UTC))
        }
    }
}

/// There must be at least one batch, which gives the schema.
pub(super) fn write(
    batches: impl Iterator<Item = Batch>,
    format: Format,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut frames = batches.map(|batch| {
        let height = batch.row_count();
        let columns =
            batch.columns.into_iter().map(|(name, cells)| series(name, cells, format).into());
        DataFrame::new(height, columns.collect())
    });
    let mut write_all = || -> PolarsResult<()> {
        let first = frames.next().transpose()?.unwrap_or_default();
        let schema = first.schema().clone();
        let mut frames = std::iter::once(Ok(first)).chain(&mut frames);
        if format == Format::Csv {
            let mut writer = CsvWriter::new(&mut *out).batched(&schema)?;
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
