//! A query's result, in the types that answers have.

use chrono::DateTime;
use duckdb::types::ValueRef;
use duckdb::{Connection, Row};
use maplens_sandbox::{ResultColumn, Select};
use maplens_summary::Day;

use super::type_of;
use crate::core::Result;
use crate::render::{Batch, Cells, ROWS_PER_BATCH};

/// It is kept as a table, where it counts towards the cap on memory, and is read a batch at a time.
pub struct QueryResult {
    database: Connection,
    /// Each without cells.
    columns: Vec<(String, Cells)>,
    pub row_count: usize,
}

impl QueryResult {
    pub(super) fn of(database: Connection, Select { source, columns }: Select) -> Result<Self> {
        let renamed = Vec::from_iter((1..=columns.len()).map(|at| format!("#{at} AS column{at}")));
        let renamed = renamed.join(", ");
        database
            .execute_batch(&format!("CREATE TABLE result AS SELECT {renamed} FROM {source}"))?;
        let mut typed = Vec::new();
        for (at, ResultColumn { name, sql_type }) in (1..).zip(columns) {
            typed.push((name, cells_for(&database, at, &sql_type)?));
        }
        let row_count: i64 =
            database.query_row("SELECT count(*) FROM result", [], |row| row.get(0))?;
        Ok(Self { database, columns: typed, row_count: row_count as usize })
    }

    /// The first `top` rows, in at least one batch.
    pub fn batches(&self, top: usize) -> impl Iterator<Item = Result<Batch>> {
        let end = top.min(self.row_count);
        let starts = (0..end.max(1)).step_by(ROWS_PER_BATCH);
        starts.map(move |start| self.batch(start, end.min(start + ROWS_PER_BATCH)))
    }

    fn batch(&self, start: usize, end: usize) -> Result<Batch> {
        let columns = (1..).zip(&self.columns);
        let casts =
            columns.map(|(at, (_, cells))| format!("CAST(column{at} AS {})", type_of(cells)));
        let mut statement = self.database.prepare(&format!(
            "SELECT {} FROM result WHERE rowid >= {start} AND rowid < {end} ORDER BY rowid",
            Vec::from_iter(casts).join(", ")
        ))?;
        let mut rows = statement.query([])?;
        let mut batch = Batch::new(self.columns.clone());
        while let Some(row) = rows.next()? {
            for (at, (_, cells)) in batch.columns.iter_mut().enumerate() {
                push_cell(cells, row, at)?;
            }
        }
        Ok(batch)
    }
}

fn cells_for(database: &Connection, at: usize, sql_type: &str) -> Result<Cells> {
    Ok(match sql_type {
        list if list.ends_with(']') => Cells::Text(Vec::new()),
        "BOOLEAN" => Cells::Flags(Vec::new()),
        "DATE" => Cells::Days(Vec::new()),
        "DOUBLE" | "FLOAT" => Cells::Real(Vec::new()),
        decimal if decimal.starts_with("DECIMAL") => Cells::Real(Vec::new()),
        time if time.starts_with("TIMESTAMP") => Cells::Times(Vec::new()),
        whole if whole.ends_with("INT") || whole.ends_with("INTEGER") => {
            // Sums have a wider type and nearly always fit. Hashes do not, and keep their digits.
            let all_fit = format!(
                "SELECT count(TRY_CAST(column{at} AS BIGINT)) = count(column{at}) FROM result"
            );
            if database.query_row(&all_fit, [], |row| row.get(0))? {
                Cells::Whole(Vec::new())
            } else {
                Cells::Text(Vec::new())
            }
        }
        _ => Cells::Text(Vec::new()),
    })
}

fn push_cell(cells: &mut Cells, row: &Row, at: usize) -> Result<()> {
    match (cells, row.get_ref(at)?) {
        (Cells::Flags(all), _) => all.push(row.get(at)?),
        (Cells::Whole(all), _) => all.push(row.get(at)?),
        (Cells::Real(all), _) => all.push(row.get(at)?),
        (Cells::Text(all), _) => all.push(row.get(at)?),
        (Cells::Days(all), ValueRef::Date32(days)) => all.push(Day::from_epoch_days(days)),
        (Cells::Days(all), _) => all.push(None),
        (Cells::Times(all), ValueRef::Timestamp(unit, time)) => {
            all.push(DateTime::from_timestamp_micros(unit.to_micros(time)));
        }
        (Cells::Times(all), _) => all.push(None),
    }
    Ok(())
}
