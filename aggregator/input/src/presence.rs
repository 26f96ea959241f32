//! Reads who-is-where polls.

use std::path::Path;

use super::history::{self, OnMap};
use super::table::{Column, Field, Source};
use super::{InputError, ReadOptions, ReadReport, RowSink};
use crate::{Action, MapTable, Progress};

/// Sends each row of a poll file to `sink`, in file order, as [`Action::Listed`].
pub fn read_presence(
    path: &Path,
    options: &ReadOptions,
    maps: &mut MapTable,
    progress: &dyn Progress,
    sink: &mut RowSink,
) -> Result<ReadReport, InputError> {
    let columns = [
        Column::required(Field::Time).named(options.time_column.as_deref()),
        Column::required(Field::Player).named(options.player_column.as_deref()),
        Column::required(Field::Map).named(options.map_column.as_deref()),
        Column::optional(Field::Date),
        Column::optional(Field::Server),
        Column::optional(Field::Instance),
    ];
    history::read(Source { path, columns: &columns }, options, maps, progress, sink, |cells| {
        Ok((Action::Listed(cells.player()?), OnMap::Always))
    })
}
