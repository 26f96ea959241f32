//! The values that pass between a store and its back end.

use std::borrow::Cow;

use maplens_summary::{Day, Timestamp};

use crate::{Result, StoreError};

/// A parameter or a cell.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Value<'a> {
    /// Only in a cell: some servers reject a parameter that has no type.
    Null,
    Flag(bool),
    Integer(i64),
    Real(f64),
    Text(Cow<'a, str>),
    Blob(Cow<'a, [u8]>),
    Date(Day),
    /// In UTC.
    Time(Timestamp),
}

impl Value<'_> {
    pub(crate) fn owned(&self) -> Value<'static> {
        match self {
            Self::Null => Value::Null,
            Self::Flag(flag) => Value::Flag(*flag),
            Self::Integer(number) => Value::Integer(*number),
            Self::Real(number) => Value::Real(*number),
            Self::Text(text) => Value::Text(text.to_string().into()),
            Self::Blob(bytes) => Value::Blob(bytes.to_vec().into()),
            Self::Date(day) => Value::Date(*day),
            Self::Time(time) => Value::Time(*time),
        }
    }

    /// The cell as the type that its column holds.
    pub(crate) fn get<'v, T: FromValue<'v>>(&'v self) -> Result<T> {
        T::from_value(self).ok_or_else(|| {
            StoreError::Damaged(format!("a cell is not a {}", std::any::type_name::<T>()))
        })
    }
}

pub(crate) trait FromValue<'v>: Sized {
    fn from_value(value: &'v Value<'_>) -> Option<Self>;
}

macro_rules! conversions {
    ($($variant:ident($cell:ident): $type:ty = $read:expr, $write:expr;)+) => {$(
        impl<'v> FromValue<'v> for $type {
            fn from_value(value: &'v Value<'_>) -> Option<Self> {
                if let Value::$variant($cell) = value { $read } else { None }
            }
        }

        impl<'v> From<$type> for Value<'v> {
            fn from($cell: $type) -> Self {
                Self::$variant($write)
            }
        }
    )+};
}

/// The years 1 to 9999, which is all that SQL Server holds.
const TIMES: (Timestamp, Timestamp) =
    (Timestamp(-62_135_596_800_000), Timestamp(253_402_300_799_999));

conversions! {
    Flag(flag): bool = Some(*flag), flag;
    Integer(number): i64 = Some(*number), number;
    Integer(number): u32 = (*number).try_into().ok(), number.into();
    Integer(count): u64 = (*count).try_into().ok(), count.try_into().unwrap_or(i64::MAX);
    Real(number): f64 = Some(*number), number;
    Text(text): &'v str = Some(text), text.into();
    Blob(bytes): &'v [u8] = Some(bytes), bytes.into();
    Date(day): Day = Some(*day), day;
    Time(time): Timestamp = Some(*time), time.clamp(TIMES.0, TIMES.1);
}

impl<'v, T: FromValue<'v>> FromValue<'v> for Option<T> {
    fn from_value(value: &'v Value<'_>) -> Option<Self> {
        if *value == Value::Null { Some(None) } else { T::from_value(value).map(Some) }
    }
}

impl<'v, T: Into<Value<'v>>> From<Option<T>> for Value<'v> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}

/// A list of [`Value`]s from anything that converts to one.
macro_rules! values {
    ($($value:expr),* $(,)?) => { [$($crate::value::Value::from($value)),*] };
}
pub(crate) use values;
