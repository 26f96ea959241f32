//! What all histories share: every row has a time and a server, and may have a map.

use std::path::Path;

use maplens_summary::{DAY_MS, NameError, Timestamp};

use crate::error::{Fault, InputError, quoted};
use crate::limits::{MAX_MAPS, MAX_SPAN_DAYS};
use crate::number::Numbers;
use crate::players::Players;
use crate::report::{Notes, ReadReport, RowCounts};
use crate::servers::Servers;
use crate::table::{Column, Field, Input, InputTable, Need, Record, Shape, Source};
use crate::time::Clock;
use crate::{
    Action, HistoryKind, MapIndex, MapTable, Progress, ReadOptions, Row, RowSink, instance_hash,
    look_alikes,
};

/// Whether an action happens on a map.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OnMap {
    Always,
    IfNamed,
    Never,
}

/// A row whose action is still to be read, with the means to read it.
pub struct RowReader<'r, 'a> {
    pub source: Source<'a>,
    pub record: &'r Record,
    pub time: Timestamp,
    pub clock: &'r mut Clock<'a>,
    pub numbers: &'r mut Numbers<'a>,
    pub players: &'r mut Players,
    pub notes: &'r mut Notes,
    /// Earlier rows have shown that the file is of the kind asked for.
    pub is_shape_sure: &'r mut bool,
}

impl RowReader<'_, '_> {
    pub fn player(&mut self) -> Result<u64, Fault> {
        self.players.hash(self.record, self.notes)
    }
}

/// Sends each row of a file to `sink`, in file order. The path `-` is standard input.
pub fn read_history(
    kind: HistoryKind,
    path: &Path,
    options: &ReadOptions,
    maps: &mut MapTable,
    progress: &dyn Progress,
    sink: &mut RowSink,
) -> Result<ReadReport, InputError> {
    let (shape, action_of): (_, fn(&mut RowReader) -> _) = match kind {
        HistoryKind::Events => (Shape::Events, |reader| reader.event()),
        HistoryKind::Presence => (Shape::Presence, |reader| reader.listing()),
        HistoryKind::Stays => (Shape::Stays, |reader| reader.stay()),
        HistoryKind::Counts => (Shape::Counts, |reader| reader.count()),
    };
    let (input, columns) = (Input::new(path)?, columns_of(shape, options));
    let source = Source { input: &input, form: &options.form, shape, columns: &columns };
    let in_file = |cause| InputError::in_file(source.path(), cause);
    let mut clock = Clock::new(source, options).map_err(in_file)?;
    let mut servers = Servers::new(&options.default_server).map_err(in_file)?;
    let mut players = Players::new(options).map_err(in_file)?;
    let mut counts = RowCounts::new(options.skip_bad_rows);
    let table = InputTable::open(source, progress, &mut counts.notes)?;
    let mut numbers = Numbers::new(source, table.separator());
    let (mut extent, mut is_shape_sure, mut is_last_map) = (Extent::default(), false, false);

    let of_table = table.for_each(|record, outcome| {
        let notes = &mut counts.notes;
        is_last_map |= record.is_last_map;
        let outcome = outcome.and_then(|()| {
            let time = clock.time_of(record, notes)?;
            let (clock, numbers, players) = (&mut clock, &mut numbers, &mut players);
            let is_shape_sure = &mut is_shape_sure;
            let mut reader =
                RowReader { source, record, time, clock, numbers, players, notes, is_shape_sure };
            let (action, on_map) = action_of(&mut reader)?;
            let server = servers.of(record, notes)?;
            // Last, so that a bad row adds no map to the table.
            let map = map_of(record, on_map, maps)?;
            let instance = map.and_then(|_| instance_of(record));
            extent.add(time, record.line)?;
            if let Action::Stay { until: Some(until), .. } = action.parts().0 {
                extent.add(*until, record.line)?;
            }
            sink(server, Row { time, map, instance, action })
                .map_err(|error| Fault::File(format!("the row could not be kept: {error}")))
        });
        counts.add(source.path(), record.line, outcome)
    })?;
    counts.notes.absorb(of_table);
    servers.finish(&mut counts.notes);
    let names = (0..maps.count() as u32).map(|index| maps.name(MapIndex(index)));
    look_alikes::note(names, &mut counts.notes);
    if extent.0.is_none() {
        counts.notes.once("no rows", || "the file is empty, or has only a header".to_owned());
    }
    let patterns = options.ignored_players.iter().zip(players.has_matched);
    let matched_patterns = patterns.filter(|(_, has)| *has).map(|(text, _)| text.clone()).collect();
    Ok(ReadReport { is_last_map, matched_patterns, ..counts.finish(source.path())? })
}

fn columns_of(shape: Shape, options: &ReadOptions) -> Vec<Column> {
    let idle = options.idle_column.as_ref().map(|_| Column::new(Field::Idle, Need::Required));
    let named = |column: Column| {
        let name = match column.field {
            _ if column.need == Need::Incidental => &None,
            Field::Time => &options.time_column,
            Field::Exit => &options.exit_column,
            Field::Player => &options.player_column,
            Field::Map => &options.map_column,
            Field::Count => &options.count_column,
            Field::Idle => &options.idle_column,
            _ => &None,
        };
        column.named(name.as_deref())
    };
    shape.columns().into_iter().chain(idle).map(named).collect()
}

fn map_of(record: &Record, on_map: OnMap, maps: &mut MapTable) -> Result<Option<MapIndex>, Fault> {
    if on_map == OnMap::Never || (on_map == OnMap::IfNamed && record.get(Field::Map).is_empty()) {
        return Ok(None);
    }
    let text = record.required(Field::Map)?;
    let map = maps.index_of_text(text).map_err(|error| bad_map(text, error))?;
    check_map_count(maps.count())?;
    Ok(Some(map))
}

pub fn bad_map(text: &str, error: NameError) -> Fault {
    Fault::Row(format!("the map {}: {error}", quoted(text)))
}

pub fn check_map_count(count: usize) -> Result<(), Fault> {
    if count <= MAX_MAPS {
        return Ok(());
    }
    Err(Fault::File(format!(
        "there are more than the limit of {MAX_MAPS} different maps; if their names are \
         generated, put the template in the map column and the rest in an instance column"
    )))
}

/// Databases write "no instance" as 0, -1 or a GUID of zeros.
fn instance_of(record: &Record) -> Option<u64> {
    let is_none = |name: &str| name == "-1" || name.bytes().all(|byte| b"0.,-".contains(&byte));
    record.stated(Field::Instance).filter(|name| !is_none(name)).map(instance_hash)
}

/// The earliest and the latest row so far, each with its line.
#[derive(Default)]
struct Extent(Option<[(Timestamp, u64); 2]>);

impl Extent {
    fn add(&mut self, time: Timestamp, line: u64) -> Result<(), Fault> {
        let row = (time, line);
        let [first, last] = self.0.get_or_insert([row; 2]);
        (*first, *last) = (row.min(*first), row.max(*last));
        if last.0 - first.0 <= MAX_SPAN_DAYS * DAY_MS {
            return Ok(());
        }
        let [from, to] = [first, last]
            .map(|(time, line)| format!("{} (line {line})", time.to_utc().date_naive()));
        Err(Fault::File(format!(
            "the rows run from {from} to {to}, over the limit of {MAX_SPAN_DAYS} days; \
             mend the date that is wrong, or split the file"
        )))
    }
}
