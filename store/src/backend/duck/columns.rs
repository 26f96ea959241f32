//! Turns rows into columns, which DuckDB takes several times as fast as single cells.

use duckdb::arrow::array::{
    ArrayBuilder, BinaryBuilder, BooleanBuilder, Date32Builder, Float64Builder, Int64Builder,
    RecordBatch, StringBuilder, TimestampMicrosecondBuilder,
};
use maplens_summary::{Day, Timestamp};

use crate::schema::{Kind, Table};
use crate::value::Value;
use crate::{Result, StoreError};

/// A batch ends with the row that takes its blobs past this.
const MOST_BLOB_BYTES: usize = 1 << 20;

enum Builder {
    Flag(BooleanBuilder),
    Integer(Int64Builder),
    Real(Float64Builder),
    Text(StringBuilder),
    Blob(BinaryBuilder),
    Date(Date32Builder),
    Time(TimestampMicrosecondBuilder),
}

impl Builder {
    fn new(kind: Kind) -> Self {
        match kind {
            Kind::Flag => Self::Flag(Default::default()),
            Kind::Integer => Self::Integer(Default::default()),
            Kind::Real => Self::Real(Default::default()),
            Kind::Name | Kind::Word => Self::Text(Default::default()),
            Kind::Blob => Self::Blob(Default::default()),
            Kind::Date => Self::Date(Default::default()),
            Kind::Time => Self::Time(Default::default()),
        }
    }

    fn push(&mut self, cell: &Value<'_>) -> Result<()> {
        match self {
            Self::Flag(column) => column.append_option(cell.get()?),
            Self::Integer(column) => column.append_option(cell.get()?),
            Self::Real(column) => column.append_option(cell.get()?),
            Self::Text(column) => column.append_option(cell.get::<Option<&str>>()?),
            Self::Blob(column) => column.append_option(cell.get::<Option<&[u8]>>()?),
            Self::Date(column) => {
                column.append_option(cell.get::<Option<Day>>()?.map(|day| day.to_epoch_days()));
            }
            Self::Time(column) => {
                column.append_option(cell.get::<Option<Timestamp>>()?.map(|time| time.0 * 1000));
            }
        }
        Ok(())
    }

    fn as_array(&mut self) -> &mut dyn ArrayBuilder {
        match self {
            Self::Flag(column) => column,
            Self::Integer(column) => column,
            Self::Real(column) => column,
            Self::Text(column) => column,
            Self::Blob(column) => column,
            Self::Date(column) => column,
            Self::Time(column) => column,
        }
    }
}

/// Takes the next rows, until they end or their blobs are large. `None` if there are no more.
pub(super) fn next_batch<'a>(
    table: &Table,
    rows: impl Iterator<Item = Vec<Value<'a>>>,
) -> Result<Option<RecordBatch>> {
    let mut rows = rows.peekable();
    if rows.peek().is_none() {
        return Ok(None);
    }
    let mut builders = Vec::from_iter(table.columns.iter().map(|column| Builder::new(column.kind)));
    let mut blob_bytes = 0;
    for row in rows {
        for (builder, cell) in builders.iter_mut().zip(&row) {
            builder.push(cell)?;
            blob_bytes += if let Value::Blob(blob) = cell { blob.len() } else { 0 };
        }
        if blob_bytes > MOST_BLOB_BYTES {
            break;
        }
    }
    let arrays = builders.iter_mut().map(|builder| builder.as_array().finish());
    let batch = RecordBatch::try_from_iter(table.column_names().into_iter().zip(arrays));
    batch.map(Some).map_err(|error| StoreError::DuckDb(error.to_string()))
}
