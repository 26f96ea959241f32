//! Rows as typed columns. A row's type alone decides them, so a schema is the same whatever the data.

use std::cmp::Ordering;

use chrono::{DateTime, Utc};
use maplens_summary::Day;
use serde::{Serialize, Serializer};

/// Bounds the memory of an export. It is also the size of a Parquet row group.
pub(crate) const ROWS_PER_BATCH: usize = 32_768;

/// Whole numbers are signed, since not every reader of Parquet has unsigned ones.
#[derive(Clone, Debug)]
pub enum Cells {
    Flags(Vec<Option<bool>>),
    Whole(Vec<Option<i64>>),
    Real(Vec<Option<f64>>),
    Text(Vec<Option<String>>),
    Days(Vec<Option<Day>>),
    Times(Vec<Option<DateTime<Utc>>>),
}

/// Evaluates the same expression for whichever list the cells are.
macro_rules! with_cells {
    ($cells:expr, $list:ident => $body:expr) => {
        match $cells {
            Cells::Flags($list) => $body,
            Cells::Whole($list) => $body,
            Cells::Real($list) => $body,
            Cells::Text($list) => $body,
            Cells::Days($list) => $body,
            Cells::Times($list) => $body,
        }
    };
}

impl Cells {
    /// Figures from the largest, text from A, and what is missing last even when reversed.
    fn order(&self, [a, b]: [usize; 2], is_reversed: bool) -> Ordering {
        let is_falling = matches!(self, Self::Text(_)) == is_reversed;
        with_cells!(self, list => match (&list[a], &list[b]) {
            (Some(a), Some(b)) => if is_falling { b.partial_cmp(a) } else { a.partial_cmp(b) }.unwrap_or(Ordering::Equal),
            (a, b) => a.is_none().cmp(&b.is_none()),
        })
    }
}

/// Some rows, column by column.
#[derive(Clone, Debug, Default)]
pub struct Batch {
    pub columns: Vec<(String, Cells)>,
    /// If set, other columns are not worked out.
    only: Option<String>,
}

impl Batch {
    pub fn new(columns: Vec<(String, Cells)>) -> Self {
        Self { columns, only: None }
    }

    pub fn of<Row: Field>(rows: &[Row]) -> Self {
        let mut batch = Self::default();
        Row::add_to(&mut batch, "", rows.iter().map(Some).collect());
        batch
    }

    /// At least one, so that no rows still have their columns.
    pub fn all_of<Row: Field>(
        mut rows: impl Iterator<Item = Row>,
        rows_each: usize,
    ) -> impl Iterator<Item = Self> {
        let mut is_first = true;
        std::iter::from_fn(move || {
            let some: Vec<Row> = rows.by_ref().take(rows_each).collect();
            (std::mem::take(&mut is_first) || !some.is_empty()).then(|| Self::of(&some))
        })
    }

    pub fn row_count(&self) -> usize {
        self.columns.first().map_or(0, |(_, cells)| with_cells!(cells, list => list.len()))
    }

    pub(crate) fn push(&mut self, name: &str, cells: impl FnOnce() -> Cells) {
        if self.only.as_deref().is_none_or(|only| only == name) {
            self.columns.push((name.to_owned(), cells()));
        }
    }
}

/// One row of a batch. Serialised, it is an object.
#[derive(Clone)]
pub struct BatchRow(pub std::rc::Rc<Batch>, pub usize);

impl BatchRow {
    /// A cell for people, with no more rounding than hides the noise of sums.
    pub fn text(&self, column: usize) -> String {
        let text = match &self.0.columns[column].1 {
            Cells::Real(all) => {
                all[self.1].map(|real| format!("{real:.9e}").parse().unwrap_or(real).to_string())
            }
            other => with_cells!(other, list => list[self.1].as_ref().map(ToString::to_string)),
        };
        text.unwrap_or_else(|| crate::units::NOT_MEASURED.to_owned())
    }
}

impl Serialize for BatchRow {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        use serde::ser::SerializeMap;
        let mut row = serializer.serialize_map(None)?;
        for (name, cells) in &self.0.columns {
            with_cells!(cells, list => row.serialize_entry(name, &list[self.1]))?;
        }
        row.end()
    }
}

/// A type whose values make a column, or a row whose fields each do.
pub trait Field {
    fn add_to(batch: &mut Batch, name: &str, cells: Vec<Option<&Self>>);
}

impl<T: Field> Field for Option<T> {
    fn add_to(batch: &mut Batch, name: &str, cells: Vec<Option<&Self>>) {
        T::add_to(batch, name, cells.into_iter().map(|cell| cell?.as_ref()).collect());
    }
}

/// Says how values of some types become cells.
macro_rules! cells {
    ($kind:ident: $($type:ty),+ => $convert:expr) => {$(
        impl $crate::core::cells::Field for $type {
            fn add_to(batch: &mut $crate::core::cells::Batch, name: &str, cells: Vec<Option<&Self>>) {
                let converted = cells.into_iter().map(|cell| cell.map($convert));
                batch.push(name, || $crate::core::cells::Cells::$kind(converted.collect()));
            }
        }
    )+};
}
pub(crate) use cells;

/// A column for each field, or several for a field that is a row itself. Leaving a field out does
/// not compile.
macro_rules! row {
    ($row:ty: $($field:ident),+) => {
        impl $crate::core::cells::Field for $row {
            fn add_to(batch: &mut $crate::core::cells::Batch, _: &str, rows: Vec<Option<&Self>>) {
                let _every_field = |Self { $($field: _),+ }: Self| ();
                $($crate::core::cells::Field::add_to(
                    batch,
                    stringify!($field).trim_start_matches("r#"),
                    rows.iter().map(|row| row.map(|row| &row.$field)).collect(),
                );)+
            }
        }
    };
}
pub(crate) use row;

cells!(Text: String => Clone::clone);
cells!(Flags: bool => Clone::clone);
cells!(Whole: u32 => |count| i64::from(*count));
cells!(Whole: u64, usize => |count| i64::try_from(*count).unwrap_or(i64::MAX));
cells!(Real: f64 => Clone::clone);
cells!(Days: Day => Clone::clone);
cells!(Times: DateTime<Utc> => Clone::clone);

#[derive(Debug, thiserror::Error)]
#[error("there is no key {key:?} to sort by; there are {}{}", .known.join(", "), crate::did_you_mean(.key, .known.iter().map(String::as_str)))]
pub struct UnknownKey {
    key: String,
    known: Vec<String>,
}

/// Sorts rows by one of their JSON keys. Without a key, reversing turns their own order round.
pub fn sort<Row: Field>(
    rows: &mut Vec<Row>,
    key: Option<&str>,
    is_reversed: bool,
) -> Result<(), UnknownKey> {
    let Some(key) = key else {
        if is_reversed {
            rows.reverse();
        }
        return Ok(());
    };
    let mut batch = Batch { columns: Vec::new(), only: Some(key.to_owned()) };
    Row::add_to(&mut batch, "", rows.iter().map(Some).collect());
    let Some((_, mut cells)) = batch.columns.pop() else {
        let known = Batch::of::<Row>(&[]).columns.into_iter().map(|(name, _)| name).collect();
        return Err(UnknownKey { key: key.to_owned(), known });
    };
    if let Cells::Text(texts) = &mut cells {
        texts.iter_mut().flatten().for_each(|text| *text = text.to_lowercase());
    }
    let mut numbered: Vec<(usize, Row)> = std::mem::take(rows).into_iter().enumerate().collect();
    numbered.sort_by(|a, b| cells.order([a.0, b.0], is_reversed));
    *rows = numbered.into_iter().map(|(_, row)| row).collect();
    Ok(())
}
