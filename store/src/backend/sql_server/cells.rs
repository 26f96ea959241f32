//! Values as TDS carries them.

use chrono::{Datelike, NaiveDateTime};
use maplens_summary::{DAY_MS, Day, Timestamp};
use tiberius::time::{Date, DateTime2, Time};
use tiberius::{ColumnData, FromSql, ToSql};

use crate::schema::Kind;
use crate::value::Value;
use crate::{Result, StoreError};

/// A value for a column, which gives a null its type.
pub(super) fn to_column(value: Value<'_>, kind: Kind) -> ColumnData<'_> {
    match (value, kind) {
        (Value::Flag(flag), _) => ColumnData::Bit(Some(flag)),
        (Value::Integer(number), _) => ColumnData::I64(Some(number)),
        (Value::Real(number), _) => ColumnData::F64(Some(number)),
        (Value::Text(text), _) => ColumnData::String(Some(text)),
        (Value::Blob(bytes), _) => ColumnData::Binary(Some(bytes)),
        (Value::Date(day), _) => ColumnData::Date(Some(date(day))),
        (Value::Time(time), _) => {
            // In the column's own scale: tiberius would convert any other through a float.
            let of_day = Time::new(time.0.rem_euclid(DAY_MS).cast_unsigned(), 3);
            ColumnData::DateTime2(Some(DateTime2::new(date(time.to_utc().date_naive()), of_day)))
        }
        (Value::Null, Kind::Flag) => ColumnData::Bit(None),
        (Value::Null, Kind::Integer) => ColumnData::I64(None),
        (Value::Null, Kind::Real) => ColumnData::F64(None),
        (Value::Null, Kind::Name | Kind::Word) => ColumnData::String(None),
        (Value::Null, Kind::Blob) => ColumnData::Binary(None),
        (Value::Null, Kind::Date) => ColumnData::Date(None),
        (Value::Null, Kind::Time) => ColumnData::DateTime2(None),
    }
}

/// A bound of a query may lie outside the years 1 to 9999, which are all that the server holds.
fn date(day: Day) -> Date {
    const LAST: i32 = 3_652_058;
    Date::new((day.num_days_from_ce() - 1).clamp(0, LAST).cast_unsigned())
}

impl ToSql for Value<'_> {
    fn to_sql(&self) -> ColumnData<'_> {
        to_column(self.clone(), Kind::Integer)
    }
}

pub(super) fn from_column<'a>(cell: &'a ColumnData<'static>) -> Result<Value<'a>> {
    let unexpected = || StoreError::Damaged("a column has an unexpected type".into());
    Ok(match cell {
        ColumnData::Bit(flag) => (*flag).into(),
        ColumnData::I32(number) => number.map(i64::from).into(),
        ColumnData::I64(number) => (*number).into(),
        ColumnData::F64(number) => (*number).into(),
        ColumnData::String(text) => text.as_deref().into(),
        ColumnData::Binary(bytes) => bytes.as_deref().into(),
        ColumnData::Date(_) => Day::from_sql(cell).map_err(|_| unexpected())?.into(),
        ColumnData::DateTime2(_) => {
            let time = NaiveDateTime::from_sql(cell).map_err(|_| unexpected())?;
            time.map(|time| Timestamp::from(time.and_utc())).into()
        }
        _ => return Err(unexpected()),
    })
}
