//! Reads an event log's JSON Lines one at a time, as a running server writes them.
//!
//! The cells mean what they do in a file. But no later row can settle a doubt about this one.

use std::io::{self, BufRead, Read};
use std::ops::ControlFlow;

use chrono::Utc;
use maplens_summary::{MapName, Timestamp};

use crate::error::{Fault, quoted};
use crate::history::{CellReaders, Meaning, OnMap, RowReader};
use crate::limits::MAX_LINE_BYTES;
use crate::report::Notes;
use crate::table::{Field, Input, JsonRows, Need, Record, Shape, Source};
use crate::time::{ASSUMED_ZONE, Clock};
use crate::{Action, ReadOptions, instances, names};

/// One line's event.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StreamedEvent {
    /// `None` if the line has none.
    pub time: Option<Timestamp>,
    pub map: Option<MapName>,
    /// The hash of the instance's name; `None` on a normal map.
    pub instance: Option<u64>,
    /// As written. The action has only its hash.
    pub player: String,
    pub action: Action,
}

/// Takes a line's number with its event, or with the reason that it has none.
pub type EventSink<'a> = dyn FnMut(u64, Result<StreamedEvent, String>) -> ControlFlow<()> + 'a;

/// Reads until the stream ends or the sink breaks. Memory does not grow with the stream.
pub fn read_event_lines(
    mut stream: impl BufRead,
    options: &ReadOptions,
    sink: &mut EventSink,
) -> io::Result<()> {
    let input = Input::empty();
    let mut columns = Shape::Events.columns();
    for column in columns.iter_mut().filter(|column| column.field == Field::Time) {
        column.need = Need::Optional;
    }
    let source = Source::new(&input, &options.form, Shape::Events, &columns);
    let mut reader = LineReader {
        source,
        options,
        rows: JsonRows::new(source),
        record: Record::default(),
        cells: CellReaders::new(source, options, None).map_err(io::Error::other)?,
    };
    let mut line = Vec::new();
    for number in 1.. {
        line.clear();
        if stream.by_ref().take(MAX_LINE_BYTES as u64).read_until(b'\n', &mut line)? == 0 {
            break;
        }
        let event = if line.len() == MAX_LINE_BYTES && !line.ends_with(b"\n") {
            stream.skip_until(b'\n')?;
            Err(format!("the line is longer than the limit of {MAX_LINE_BYTES} bytes"))
        } else {
            reader.event_in(&line).map_err(|(Fault::Row(cause) | Fault::File(cause))| cause)
        };
        if event.transpose().is_some_and(|event| sink(number, event).is_break()) {
            break;
        }
    }
    Ok(())
}

struct LineReader<'a> {
    source: Source<'a>,
    options: &'a ReadOptions,
    rows: JsonRows<'a>,
    record: Record,
    cells: CellReaders<'a>,
}

impl LineReader<'_> {
    /// `None` for a blank line, or a sound one that is no fact of the history.
    fn event_in(&mut self, line: &[u8]) -> Result<Option<StreamedEvent>, Fault> {
        let text = str::from_utf8(line).map_err(|_| Fault::Row("the line is not UTF-8".into()))?;
        let text = text.trim_start_matches('\u{feff}').trim();
        if text.is_empty() {
            return Ok(None);
        }
        self.rows.read(text, &mut self.record)?;
        self.check_server()?;

        // A clock refuses what is far ahead of the time at which it was made.
        self.cells.clock = Clock::new(self.source, self.options).map_err(Fault::File)?;
        let Self { source, record, cells, .. } = self;
        let mut notes = Notes::default();
        let time = record.stated(Field::Time).map(|_| cells.clock.time_of(record, &mut notes));
        let time = time.transpose()?;
        let mut row = RowReader {
            source: *source,
            record,
            time: time.unwrap_or_else(|| Utc::now().into()),
            cells,
            notes: &mut notes,
        };
        let Meaning::Fact(action, on_map) = row.event()? else { return Ok(None) };
        if notes.has(ASSUMED_ZONE) && self.options.input_zone.is_none() {
            let cause = "a time has no offset; add one, or name its zone with --input-timezone";
            return Err(Fault::Row(cause.into()));
        }

        let map = match on_map {
            OnMap::Never => None,
            OnMap::IfNamed if record.get(Field::Map).is_empty() => None,
            OnMap::IfNamed | OnMap::Always => Some(record.required(Field::Map)?),
        };
        let map = map.map(|text| MapName::new(text).map_err(|error| names::bad_map(text, error)));
        Ok(Some(StreamedEvent {
            time,
            map: map.transpose()?,
            instance: instances::named_in(record).map(crate::instance_hash),
            player: record.get(Field::Player).to_owned(),
            action,
        }))
    }

    fn check_server(&self) -> Result<(), Fault> {
        let ours = self.options.default_server.as_deref();
        match self.record.stated(Field::Server) {
            Some(named) if Some(named) != ours => Err(Fault::Row(format!(
                "the line is of the server {}, which is not the one that --server names",
                quoted(named)
            ))),
            _ => Ok(()),
        }
    }
}
