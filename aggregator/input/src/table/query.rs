//! Runs `--query` over a file's rows, and reads its result as a table.

use std::path::Path;

use duckdb::types::ValueRef;
use duckdb::{Connection, appender_params_from_iter};
use maplens_sandbox::{SandboxError, Select};

use super::cells::Cells;
use super::columns::Need;
use super::headings::Headings;
use super::record::{Record, is_null};
use super::{Input, InputTable, Shape, Source};
use crate::error::{InputError, listed};
use crate::limits::MAX_COLUMNS;
use crate::report::RowCounts;
use crate::{FileForm, Progress};

const ROWS_PER_FETCH: u64 = 1 << 16;

/// The result of a query, kept so that it can be read more than once.
pub struct QueryResult {
    database: Connection,
    headings: Vec<String>,
    rows: u64,
    /// That of the file, since its numbers may pass through the query as they are.
    separator: Option<u8>,
}

/// A file or, where the user gave a query, the result of that over the file's rows.
pub fn open_input(
    path: &Path,
    form: &FileForm,
    shape: Shape,
    progress: &dyn Progress,
    counts: &mut RowCounts,
) -> Result<Input, InputError> {
    let file = Input::new(path)?;
    let Some(query) = &form.query else { return Ok(file) };
    // The usual headings still help to tell the header from a title above it.
    let mut columns = shape.columns();
    columns.retain(|column| column.need != Need::Incidental);
    columns.iter_mut().for_each(|column| column.need = Need::Optional);
    let source = Source { is_for_query: true, ..Source::new(&file, form, shape, &columns) };
    let failed = |error: SandboxError| InputError::in_file(source.path(), error);

    let headings = all_headings(source)?;
    if headings.is_empty() {
        return Ok(file);
    }
    let database = maplens_sandbox::open().map_err(failed)?;
    create_table(&database, &headings).map_err(|error| failed(error.into()))?;
    // Mistakes show before the file is read.
    let select = Select::check(&database, query).map_err(|error| {
        let cause = format!(
            "--query failed: {error}\nThe query is one SELECT over the table rows, whose columns \
             are {}. All hold text: write x::BIGINT or x::TIMESTAMP to calculate with one",
            listed(&headings, 30)
        );
        InputError::in_file(source.path(), cause)
    })?;
    let separator = fill_table(&database, source, headings.len(), progress, counts)?;
    let rows = run(&database, &select).map_err(|error| {
        InputError::in_file(source.path(), format!("--query failed: {}", SandboxError::from(error)))
    })?;
    let headings = select.columns.into_iter().map(|column| column.name).collect();
    Ok(Input::of_result(&file, QueryResult { database, headings, rows, separator }))
}

/// The file's headings, made into names that SQL can tell apart.
fn all_headings(source: Source) -> Result<Vec<String>, InputError> {
    let mut table = InputTable::open(source, &(), &mut Default::default())?;
    if matches!(table.layout, super::Layout::Json(..)) {
        // Any row may bring a new key.
        let mut record = Record::default();
        while table.headings().len() <= MAX_COLUMNS && table.read(&mut record)?.is_some() {}
    }
    if table.headings().len() > MAX_COLUMNS {
        let cause = format!("the file has more than the limit of {MAX_COLUMNS} columns");
        return Err(InputError::in_file(source.path(), cause));
    }
    let mut names: Vec<String> = Vec::new();
    for (number, heading) in (1..).zip(table.headings()) {
        let mut name =
            if heading.is_empty() { format!("column{number}") } else { heading.replace('\0', "") };
        while names.iter().any(|earlier| earlier.eq_ignore_ascii_case(&name)) {
            name = format!("{name}_{number}");
        }
        names.push(name);
    }
    Ok(names)
}

/// Every column is text, so that no id or name is changed by being taken for a number.
fn create_table(database: &Connection, headings: &[String]) -> duckdb::Result<()> {
    let columns = headings.iter().map(|name| format!("\"{}\" VARCHAR", name.replace('"', "\"\"")));
    let columns: Vec<_> = columns.collect();
    database.execute_batch(&format!("CREATE TABLE rows ({})", columns.join(", ")))
}

/// Gives the file's separator.
fn fill_table(
    database: &Connection,
    source: Source,
    width: usize,
    progress: &dyn Progress,
    counts: &mut RowCounts,
) -> Result<Option<u8>, InputError> {
    let failed = |error| {
        InputError::in_file(source.path(), format!("--query failed: {}", SandboxError::from(error)))
    };
    let mut table = InputTable::open(source, progress, &mut counts.notes)?;
    let mut appender = database.appender("rows").map_err(failed)?;
    let mut record = Record::default();
    while let Some(outcome) = table.read(&mut record)? {
        if let Err(fault) = outcome {
            counts.add(source.path(), record.line, Err(fault))?;
            continue;
        }
        let cells = record.cells.iter().chain(std::iter::repeat("")).take(width);
        let values = cells.map(|text| Some(text).filter(|text| !text.is_empty() && !is_null(text)));
        appender.append_row(appender_params_from_iter(values)).map_err(failed)?;
    }
    appender.flush().map_err(failed)?;
    Ok(table.separator())
}

/// Keeps the result in a table, where it counts towards the memory cap. Gives its number of rows.
fn run(database: &Connection, select: &Select) -> duckdb::Result<u64> {
    let texts = (1..=select.columns.len()).map(|place| format!("#{place}::VARCHAR AS c{place}"));
    let texts = texts.collect::<Vec<_>>().join(", ");
    let source = &select.source;
    database
        .execute_batch(&format!("CREATE TABLE result AS SELECT {texts} FROM {source}"))
        .and_then(|()| database.execute_batch("DROP TABLE rows"))?;
    database.query_row("SELECT count(*) FROM result", [], |row| row.get(0))
}

/// One pass over the result of a query.
pub struct ResultRows<'a> {
    result: &'a QueryResult,
    pub headings: Headings,
    /// The cells of the rows last fetched, one row after another.
    fetched: Cells,
    rows_read: u64,
}

impl<'a> ResultRows<'a> {
    pub fn open(source: Source, result: &'a QueryResult) -> Result<Self, InputError> {
        let headings = Headings::new(result.headings.clone(), source.columns);
        headings.check(source).map_err(|why| InputError::in_file(source.path(), why))?;
        Ok(Self { result, headings, fetched: Cells::default(), rows_read: 0 })
    }

    pub fn separator(&self) -> Option<u8> {
        self.result.separator
    }

    /// Fills `record` with the next row, or returns false at the end.
    pub fn read(&mut self, source: Source, record: &mut Record) -> Result<bool, InputError> {
        if self.rows_read == self.result.rows {
            return Ok(false);
        }
        let row = (self.rows_read % ROWS_PER_FETCH) as usize;
        if row == 0 {
            self.fetch()
                .map_err(|error| InputError::in_file(source.path(), SandboxError::from(error)))?;
        }
        let width = self.result.headings.len();
        record.cells.clear();
        for range in self.fetched.ranges.iter().skip(row * width).take(width) {
            record.cells.push(&self.fetched.text[range.clone()]);
        }
        self.rows_read += 1;
        record.line = self.rows_read;
        self.headings.assign(record);
        Ok(true)
    }

    fn fetch(&mut self) -> duckdb::Result<()> {
        let from = self.rows_read;
        let to = from + ROWS_PER_FETCH;
        let page = format!("FROM result WHERE rowid >= {from} AND rowid < {to} ORDER BY rowid");
        let mut statement = self.result.database.prepare(&page)?;
        let mut rows = statement.query([])?;
        self.fetched.clear();
        while let Some(row) = rows.next()? {
            for place in 0..self.result.headings.len() {
                match row.get_ref(place)? {
                    ValueRef::Text(bytes) => self.fetched.push(&String::from_utf8_lossy(bytes)),
                    _ => self.fetched.push("NULL"),
                }
            }
        }
        Ok(())
    }
}
