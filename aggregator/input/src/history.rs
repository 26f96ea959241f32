//! What all histories share: every row has a time and a server, and may have a map.

use std::path::Path;

use maplens_summary::{DAY_MS, Timestamp};

use crate::counts::TotalRows;
use crate::empty_polls::EmptyPolls;
use crate::error::{Fault, InputError, listed};
use crate::instances::Instances;
use crate::kill_values::KillValues;
use crate::limits::MAX_SPAN_DAYS;
use crate::number::Numbers;
use crate::players::Players;
use crate::repeats::Repeats;
use crate::report::{Notes, ReadReport, RowCounts};
use crate::rivals::Rivals;
use crate::servers::Servers;
use crate::table::{Field, InputTable, Record, Shape, Source, heading_key, open_input};
use crate::time::Clock;
use crate::{
    Action, HistoryKind, MapIndex, MapTable, Progress, ReadOptions, Row, RowSink, look_alikes,
    names,
};

/// The map column of rAthena and Hercules. It holds the map on which a player was last saved.
const LAST_MAP: &str = "lastmap";

/// What a row comes to.
pub enum Meaning {
    Fact(Action, OnMap),
    /// The row is sound, but is no fact of the history. The reason completes "3 rows ...".
    LeftOut(&'static str),
    /// The same, but it shows that a poll was taken.
    OnlyPoll(&'static str),
}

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
    pub cells: &'r mut CellReaders<'a>,
    pub notes: &'r mut Notes,
}

/// What reads each kind of cell, and remembers what the earlier rows have shown.
pub struct CellReaders<'a> {
    pub clock: Clock<'a>,
    pub numbers: Numbers<'a>,
    pub players: Players,
    pub kill_values: KillValues,
    pub total_rows: TotalRows,
    /// The file is of the kind asked for.
    pub is_shape_sure: bool,
    pub has_login_without_map: bool,
}

impl<'a> CellReaders<'a> {
    /// `separator` is what stands between the table's cells, if anything does.
    pub fn new(
        source: Source<'a>,
        options: &ReadOptions,
        separator: Option<u8>,
    ) -> Result<Self, String> {
        Ok(Self {
            clock: Clock::new(source, options)?,
            numbers: Numbers::new(source, separator),
            players: Players::new(options)?,
            kill_values: KillValues::new(options.kill_value),
            total_rows: TotalRows::default(),
            is_shape_sure: false,
            has_login_without_map: false,
        })
    }
}

impl RowReader<'_, '_> {
    pub fn player(&self) -> Result<u64, Fault> {
        self.cells.players.hash(self.record)
    }

    /// A whole number, if the cell states one.
    pub fn whole(&mut self, field: Field) -> Result<Option<u64>, Fault> {
        self.cells.numbers.count(self.record, field, self.notes)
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
    let shape = match kind {
        HistoryKind::Events if options.rows_are_moves => Shape::Moves,
        HistoryKind::Events => Shape::Events,
        HistoryKind::Presence => Shape::Presence,
        HistoryKind::Stays => Shape::Stays,
        HistoryKind::Counts => Shape::Counts,
    };
    let mut counts = RowCounts::new(options.skip_bad_rows);
    let input = open_input(path, &options.form, shape, progress, &mut counts)?;
    let columns = shape.columns_with_flags(&options.form.named_columns);
    let source = Source::new(&input, &options.form, shape, &columns);
    let mut table = InputTable::open(source, progress, &mut counts.notes)?;
    let mut history = HistoryReader::new(source, options, &table, maps, sink)
        .map_err(|cause| InputError::in_file(source.path(), cause))?;

    let mut record = Record::default();
    while let Some(outcome) = table.read(&mut record)? {
        match outcome.and_then(|()| history.add(&table, &record, &mut counts.notes)) {
            Ok(None) => counts.add(source.path(), record.line, Ok(()))?,
            Ok(Some(reason)) => counts.leave_out(reason, 1),
            Err(Fault::Row(_)) if record.is_total() => counts.leave_out("of totals", 1),
            Err(fault) => counts.add(source.path(), record.line, Err(fault))?,
        }
    }
    history.finish(&table, options, counts)
}

/// One file's rows so far.
struct HistoryReader<'a, 'b, 'sink> {
    source: Source<'a>,
    cells: CellReaders<'a>,
    servers: Servers,
    instances: Instances,
    rivals: Rivals,
    repeats: Repeats,
    extent: Extent,
    maps: &'b mut MapTable,
    sink: &'b mut RowSink<'sink>,
    empty_polls: EmptyPolls,
}

impl<'a, 'b, 'sink> HistoryReader<'a, 'b, 'sink> {
    fn new(
        source: Source<'a>,
        options: &ReadOptions,
        table: &InputTable,
        maps: &'b mut MapTable,
        sink: &'b mut RowSink<'sink>,
    ) -> Result<Self, String> {
        let cells = CellReaders::new(source, options, table.separator())?;
        Ok(Self {
            source,
            cells,
            servers: Servers::new(options.default_server.as_deref())?,
            instances: Instances::new(source),
            rivals: Rivals::default(),
            repeats: Repeats::new(source, options.interval),
            extent: Extent::default(),
            maps,
            sink,
            empty_polls: EmptyPolls::default(),
        })
    }

    /// Sends a row to the sink, or says why it is left out.
    fn add(
        &mut self,
        table: &InputTable,
        record: &Record,
        notes: &mut Notes,
    ) -> Result<Option<&'static str>, Fault> {
        let time = self.cells.clock.time_of(record, notes)?;
        let source = self.source;
        let mut reader = RowReader { source, record, time, cells: &mut self.cells, notes };
        let meaning = match source.shape {
            Shape::Presence => reader.listing(),
            Shape::Stays => reader.stay(),
            Shape::Counts => reader.count(),
            Shape::Moves => reader.player_move(),
            Shape::Events | Shape::Catalog => reader.event(),
        };
        match meaning? {
            Meaning::Fact(action, on_map) => {
                self.rivals.check_history(table, record, time, &action, &mut self.cells.clock)?;
                self.send(table, record, time, action, on_map)?;
                if record.has(Field::Online) || record.has(Field::Status) {
                    self.empty_polls.add(self.servers.of(record)?, time, true);
                }
                Ok(None)
            }
            Meaning::LeftOut(reason) => Ok(Some(reason)),
            Meaning::OnlyPoll(reason) => {
                self.extent.add(time, record.line)?;
                self.empty_polls.add(self.servers.of(record)?, time, false);
                Ok(Some(reason))
            }
        }
    }

    fn send(
        &mut self,
        table: &InputTable,
        record: &Record,
        time: Timestamp,
        action: Action,
        on_map: OnMap,
    ) -> Result<(), Fault> {
        let server = self.servers.of(record)?;
        // Last, so that a bad row adds no map to the table.
        let map = map_of(table, self.source, record, on_map, self.maps)?;
        let instance = match map {
            Some(map) => self.instances.of(table, record, map)?,
            None => None,
        };
        self.extent.add(time, record.line)?;
        if let Action::Stay { until: Some(until), .. } = action.parts().0 {
            self.extent.add(*until, record.line)?;
        }
        let row = Row { time, map, instance, action };
        self.repeats.check(table, record, server, &row)?;
        (self.sink)(server, row)
            .map_err(|error| Fault::File(format!("the row could not be kept: {error}")))
    }

    fn finish(
        self,
        table: &InputTable,
        options: &ReadOptions,
        mut counts: RowCounts,
    ) -> Result<ReadReport, InputError> {
        let path = self.source.path();
        let doubts = [
            self.servers.doubt(),
            self.instances.doubt(),
            self.repeats.doubt(),
            self.cells.kill_values.doubt(),
            self.cells.has_login_without_map.then(|| missing_maps(table)).flatten(),
        ];
        if let Some(cause) = doubts.into_iter().flatten().next() {
            return Err(InputError::in_file(path, cause));
        }
        self.empty_polls.send(self.sink).map_err(|error| InputError::in_file(path, error))?;
        let names = (0..self.maps.count() as u32).map(|index| self.maps.name(MapIndex(index)));
        look_alikes::note(names, &mut counts.notes);
        if counts.is_empty() {
            counts.notes.once("no rows", || "the file is empty, or has only a header".to_owned());
        }
        let report = counts.finish_table(path, table, |field| match field {
            Field::Date | Field::ExitDate => self.cells.clock.has_joined_dates,
            Field::PlayerName => !options.ignored_players.is_empty(),
            _ => self.source.needs(field),
        })?;
        let is_last_map = |(field, heading): &(Field, String)| {
            *field == Field::Map && heading_key(heading) == LAST_MAP
        };
        let patterns = options.ignored_players.iter().zip(self.cells.players.has_matched);
        let matched = patterns.filter(|(_, has_matched)| *has_matched);
        Ok(ReadReport {
            is_last_map: report.columns.iter().any(is_last_map),
            matched_patterns: matched.map(|(pattern, _)| pattern.clone()).collect(),
            span: self.extent.0.map(|[first, last]| first.time..=last.time),
            ..report
        })
    }
}

/// The cause for refusing a log of logins in which no column of maps was found.
fn missing_maps(table: &InputTable) -> Option<String> {
    table.places().iter().all(|(field, _)| *field != Field::Map).then(|| {
        format!(
            "there is no map column among {}; name it with --map-column. If the server has one \
             map, add it with --query \"SELECT *, 'lobby' AS map FROM rows\"",
            listed(&table.headings(), 12)
        )
    })
}

fn map_of(
    table: &InputTable,
    source: Source,
    record: &Record,
    on_map: OnMap,
    maps: &mut MapTable,
) -> Result<Option<MapIndex>, Fault> {
    if on_map == OnMap::Never || (on_map == OnMap::IfNamed && record.get(Field::Map).is_empty()) {
        return Ok(None);
    }
    let text = record.required(Field::Map)?;
    let known = maps.count();
    let map = maps.index_of_text(text).map_err(|error| names::bad_map(text, error))?;
    if maps.count() > known {
        names::check_new_map(table, source, record, maps.count())?;
    }
    Ok(Some(map))
}

/// The earliest and the latest row so far.
#[derive(Default)]
struct Extent(Option<[DatedLine; 2]>);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct DatedLine {
    time: Timestamp,
    line: u64,
}

impl Extent {
    fn add(&mut self, time: Timestamp, line: u64) -> Result<(), Fault> {
        let row = DatedLine { time, line };
        let [first, last] = self.0.get_or_insert([row; 2]);
        *first = row.min(*first);
        *last = row.max(*last);
        if last.time - first.time <= MAX_SPAN_DAYS * DAY_MS {
            return Ok(());
        }
        let [from, to] = [first, last]
            .map(|row| format!("{} (line {})", row.time.to_utc().date_naive(), row.line));
        Err(Fault::File(format!(
            "the rows run from {from} to {to}, over the limit of {MAX_SPAN_DAYS} days; \
             mend the date that is wrong, or split the file"
        )))
    }
}
