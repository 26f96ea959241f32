//! Our values as DuckDB's, and back.

use duckdb::ToSql;
use duckdb::types::{TimeUnit, ToSqlOutput, ValueRef};
use maplens_summary::{Day, Timestamp};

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

pub(super) fn from_duckdb(cell: ValueRef<'_>) -> Result<Value<'_>> {
    let unexpected = || StoreError::Damaged(format!("unexpected {} cell", cell.data_type()));
    Ok(match cell {
        ValueRef::Null => Value::Null,
        ValueRef::Boolean(flag) => Value::Flag(flag),
        ValueRef::BigInt(number) => Value::Integer(number),
        ValueRef::Double(number) => Value::Real(number),
        ValueRef::Text(text) => str::from_utf8(text).map_err(|_| unexpected())?.into(),
        ValueRef::Blob(bytes) => bytes.into(),
        ValueRef::Date32(days) => Day::from_epoch_days(days).ok_or_else(unexpected)?.into(),
        ValueRef::Timestamp(unit, time) => Timestamp(unit.to_micros(time).div_euclid(1000)).into(),
        _ => return Err(unexpected()),
    })
}
