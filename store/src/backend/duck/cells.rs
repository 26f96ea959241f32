//! Our values as DuckDB's, and back.

use duckdb::ToSql;
use duckdb::arrow::array::{
    Array, ArrayRef, AsArray, BinaryArray, BooleanArray, Date32Array, Float64Array, Int64Array,
    StringArray, StructArray, TimestampMicrosecondArray,
};
use duckdb::arrow::datatypes::DataType;
use duckdb::arrow::datatypes::TimeUnit::Microsecond;
use duckdb::types::{TimeUnit, ToSqlOutput, ValueRef};
use maplens_summary::{Day, Timestamp};

use crate::backend::OnRow;
use crate::value::Value;
use crate::{Result, StoreError};

impl ToSql for Value<'_> {
    fn to_sql(&self) -> duckdb::Result<ToSqlOutput<'_>> {
        Ok(ToSqlOutput::Borrowed(match self {
            Self::Null => ValueRef::Null,
            Self::Flag(flag) => ValueRef::Boolean(*flag),
            Self::Integer(number) => ValueRef::BigInt(*number),
            Self::Real(number) => ValueRef::Double(*number),
            Self::Text(text) => ValueRef::Text(text.as_bytes()),
            Self::Blob(bytes) => ValueRef::Blob(bytes),
            Self::Date(day) => ValueRef::Date32(day.to_epoch_days()),
            Self::Time(time) => ValueRef::Timestamp(TimeUnit::Millisecond, time.0),
        }))
    }
}

/// Goes through a chunk of a result. Its text and blobs are lent, not copied.
pub(super) fn each_row(chunk: &StructArray, on_row: &mut OnRow<'_>) -> Result<()> {
    let columns =
        chunk.columns().iter().map(|column| Ok((column.nulls(), ArrowColumn::of(column)?)));
    let columns = columns.collect::<Result<Vec<_>>>()?;
    let mut cells = Vec::with_capacity(columns.len());
    for row in 0..chunk.len() {
        cells.clear();
        for (nulls, column) in &columns {
            let is_null = nulls.is_some_and(|nulls| nulls.is_null(row));
            cells.push(if is_null { Value::Null } else { column.cell(row)? });
        }
        on_row(&cells)?;
    }
    Ok(())
}

enum ArrowColumn<'a> {
    Flag(&'a BooleanArray),
    Integer(&'a Int64Array),
    Real(&'a Float64Array),
    Text(&'a StringArray),
    Blob(&'a BinaryArray),
    Date(&'a Date32Array),
    Time(&'a TimestampMicrosecondArray),
}

impl<'a> ArrowColumn<'a> {
    fn of(array: &'a ArrayRef) -> Result<Self> {
        Ok(match array.data_type() {
            DataType::Boolean => Self::Flag(array.as_boolean()),
            DataType::Int64 => Self::Integer(array.as_primitive()),
            DataType::Float64 => Self::Real(array.as_primitive()),
            DataType::Utf8 => Self::Text(array.as_string()),
            DataType::Binary => Self::Blob(array.as_binary()),
            DataType::Date32 => Self::Date(array.as_primitive()),
            DataType::Timestamp(Microsecond, _) => Self::Time(array.as_primitive()),
            other => return Err(StoreError::Damaged(format!("unexpected {other} column"))),
        })
    }

    fn cell(&self, row: usize) -> Result<Value<'a>> {
        Ok(match self {
            Self::Flag(column) => column.value(row).into(),
            Self::Integer(column) => column.value(row).into(),
            Self::Real(column) => column.value(row).into(),
            Self::Text(column) => column.value(row).into(),
            Self::Blob(column) => column.value(row).into(),
            Self::Date(column) => Day::from_epoch_days(column.value(row))
                .ok_or_else(|| StoreError::Damaged("a date is out of range".to_owned()))?
                .into(),
            Self::Time(column) => Timestamp(column.value(row).div_euclid(1000)).into(),
        })
    }
}
