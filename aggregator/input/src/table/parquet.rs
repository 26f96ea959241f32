//! Reads a Parquet file's rows as the cells that a CSV export of it would have.

use std::cell::Cell;
use std::fs::File;
use std::io::{Cursor, Read, Seek, SeekFrom};
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use polars_core::prelude::{DataFrame, PolarsResult, polars_ensure};
use polars_io::SerReader;
use polars_io::parquet::metadata::{FileMetadata, FileMetadataRef};
use polars_io::parquet::read::{ParallelStrategy, ParquetReader};
use polars_parquet::parquet::page::CompressedPage;
use polars_parquet::parquet::read::PageReader;

use super::Source;
use super::headings::Headings;
use super::parquet_types::{ColumnType, with_plain_types};
use super::record::Record;
use crate::error::{InputError, quoted};

/// Bounds the memory of a file whose row groups are huge.
const ROWS_PER_READ: usize = 1 << 18;

pub struct Parquet {
    file: File,
    metadata: FileMetadataRef,
    pub headings: Headings,
    /// The type of each column that is read, in the place of its heading.
    types: Vec<Option<ColumnType>>,
    /// The file's names of those columns.
    used: Vec<String>,
    frame: DataFrame,
    rows_read: usize,
    cell: String,
}

impl Parquet {
    pub fn open(source: Source, file: File) -> Result<Self, InputError> {
        let (metadata, columns) = guarded(source, || {
            with_plain_types(ParquetReader::new(file.try_clone()?).get_metadata()?)
        })?;
        let names = columns.iter().map(|(name, _)| name.clone()).collect();
        let headings = Headings::new(source.form.columns.clone().unwrap_or(names), source.columns);
        headings.check(source).map_err(|why| InputError::in_file(source.path(), why))?;

        let mut types = Vec::new();
        let mut used = Vec::new();
        for (place, (name, column_type)) in columns.into_iter().enumerate() {
            let is_needed = headings
                .places
                .iter()
                .any(|(field, found)| *found == place && source.needs(*field));
            if column_type.is_none() && is_needed && !source.is_for_query {
                let cause = format!(
                    "the column {} is a list, a struct or an interval; export it as text or as \
                     numbers",
                    quoted(&name)
                );
                return Err(unreadable(source, cause));
            }
            let column_type =
                column_type.filter(|_| source.is_for_query || headings.is_used(place));
            used.extend(column_type.map(|_| name));
            types.push(column_type);
        }
        guarded(source, || check_pages(&file, &metadata, &used))?;
        Ok(Self {
            file,
            metadata: FileMetadataRef::new(metadata),
            headings,
            types,
            used,
            frame: DataFrame::empty(),
            rows_read: 0,
            cell: String::new(),
        })
    }

    /// Fills `record` with the next row, or returns false at the end.
    pub fn read(&mut self, source: Source, record: &mut Record) -> Result<bool, InputError> {
        if self.rows_read >= self.metadata.num_rows || self.used.is_empty() {
            return Ok(false);
        }
        guarded(source, || self.fill(record))?;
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
            let frame = reader
                .with_columns(Some(self.used.clone()))
                .read_parallel(ParallelStrategy::None)
                .set_rechunk(true)
                .with_slice(Some((self.rows_read, ROWS_PER_READ)))
                .finish()?;
            self.frame = frame.select(&self.used)?;
        }
        record.cells.clear();
        let mut columns = self.frame.columns().iter();
        for column_type in &self.types {
            self.cell.clear();
            if let Some(column_type) = column_type
                && let Some(column) = columns.next()
            {
                // Writing to a string cannot fail.
                let _ = column_type.write(column.get(row)?, &mut self.cell);
            }
            record.cells.push(&self.cell);
        }
        Ok(())
    }
}

/// polars makes room for as many values as a page claims, and running out of memory cannot be caught.
fn check_pages(mut file: &File, metadata: &FileMetadata, columns: &[String]) -> PolarsResult<()> {
    let groups = metadata.row_groups.iter();
    let chunks = groups
        .flat_map(|group| columns.iter().filter_map(|name| group.columns_under_root_iter(name)));
    for chunk in chunks.flatten() {
        let range = chunk.byte_range();
        let mut bytes = Vec::new();
        file.seek(SeekFrom::Start(range.start))?;
        file.take(range.end - range.start).read_to_end(&mut bytes)?;
        for page in PageReader::new(Cursor::new(bytes.into()), chunk, Vec::new(), usize::MAX) {
            let CompressedPage::Data(page) = page? else { continue };
            let values = page.num_values();
            let fits = i64::try_from(values).is_ok_and(|values| values <= chunk.num_values());
            polars_ensure!(fits, ComputeError: "the file is damaged");
        }
    }
    Ok(())
}

thread_local! {
    static IS_GUARDED: Cell<bool> = const { Cell::new(false) };
}

/// Calls into polars, which panics on some damaged files. Such a panic becomes an error that
/// names the file, and is not printed.
fn guarded<T>(source: Source, call: impl FnOnce() -> PolarsResult<T>) -> Result<T, InputError> {
    static QUIET_HOOK: Once = Once::new();
    QUIET_HOOK.call_once(|| {
        let usual_hook = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if !IS_GUARDED.get() {
                usual_hook(panic);
            }
        }));
    });
    IS_GUARDED.set(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(call));
    IS_GUARDED.set(false);
    let outcome = outcome.map_err(|_| unreadable(source, "the file is damaged"))?;
    outcome.map_err(|error| unreadable(source, error))
}

fn unreadable(source: Source, cause: impl std::fmt::Display) -> InputError {
    InputError::in_file(source.path(), format!("the Parquet data cannot be read: {cause}"))
}
