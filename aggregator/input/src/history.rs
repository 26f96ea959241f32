//! What event logs and poll files share: every row has a time and a server, and may have a map.

use maplens_probe::spool::PlayerKey;
use maplens_summary::{DAY_MS, NameError, Timestamp};

use super::error::{Fault, InputError, quoted};
use super::limits::{MAX_MAPS, MAX_SPAN_DAYS};
use super::number::Numbers;
use super::report::{Notes, ReadReport, Tally};
use super::servers::Servers;
use super::table::{Field, Record, Source, Table};
use super::time::Clock;
use super::{ReadOptions, RowSink, look_alikes};
use crate::{Action, MapIndex, MapTable, Progress, Row};

/// Whether an action happens on a map.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OnMap {
    Always,
    IfNamed,
    Never,
}

/// A row whose action is still to be read, with the means to read it.
pub struct Cells<'r, 'a> {
    pub record: &'r Record,
    pub time: Timestamp,
    pub clock: &'r mut Clock<'a>,
    pub numbers: &'r mut Numbers<'a>,
    pub notes: &'r mut Notes,
    player_key: PlayerKey,
}

impl Cells<'_, '_> {
    /// The hash of the row's player.
    pub fn player(&mut self) -> Result<u64, Fault> {
        let id = self.record.required(Field::Player)?;
        if is_rounded(id) {
            return Err(Fault::Row(format!(
                "the player {} is a long id that has been rounded, so different players would \
                 count as one; export the ids as text",
                quoted(id)
            )));
        }
        if is_respelled(id) {
            self.notes.once("respelled id", || {
                format!(
                    "the player {} on line {} looks like a number that a program has rewritten; \
                     ids are compared as text, so it matches no other spelling",
                    quoted(id),
                    self.record.line
                )
            });
        }
        Ok(self.player_key.hash(id))
    }
}

/// Like `101.0`, `1.01E+02`, `NaN` or `１０１`.
fn is_respelled(id: &str) -> bool {
    matches!(
        id.as_bytes(),
        [b'0'..=b'9', .., b'.' | b',', b'0'] | [b'1'..=b'9', .., b'E', b'+', _, _] | b"NaN"
    ) || id.chars().all(|char| ('０'..='９').contains(&char))
}

/// Like `7.65612E+16`, which is what a spreadsheet makes of a 64-bit id.
fn is_rounded(id: &str) -> bool {
    matches!(
        id.as_bytes(),
        [b'1'..=b'9', b'.' | b',', .., b'E' | b'e', b'+', b'1'..=b'9', b'0'..=b'9']
    )
}

/// Sends each row of a file to `sink`, with the action that `action_of` finds in it.
pub fn read(
    source: Source,
    options: &ReadOptions,
    maps: &mut MapTable,
    progress: &dyn Progress,
    sink: &mut RowSink,
    action_of: impl Fn(&mut Cells) -> Result<(Action, OnMap), Fault>,
) -> Result<ReadReport, InputError> {
    let in_file = |cause| InputError::in_file(source.path, cause);
    let format = options.time_format.as_deref();
    let mut clock = Clock::new(source, options.calendar.0, format).map_err(in_file)?;
    let mut servers = Servers::new(&options.default_server).map_err(in_file)?;
    let mut tally = Tally::new(options.skip_bad_rows);
    let mut table = Table::open(source, progress, &mut tally.notes)?;
    let mut numbers = Numbers::new(source, table.separator());
    let (mut record, mut extent) = (Record::default(), Extent::default());

    while let Some(outcome) = table.read(&mut record, &mut tally.notes)? {
        let (record, notes) = (&record, &mut tally.notes);
        let outcome = outcome.and_then(|()| {
            let time = clock.time_of(record, notes)?;
            let (clock, numbers, player_key) = (&mut clock, &mut numbers, options.player_key);
            let (action, on_map) =
                action_of(&mut Cells { record, time, clock, numbers, notes, player_key })?;
            let server = servers.of(record, notes)?;
            // Last, so that a bad row adds no map to the table.
            let map = map_of(record, on_map, maps)?;
            let instance = map.and_then(|_| instance_of(record, notes));
            extent.add(time, record.line)?;
            sink(server, Row { time, map, instance, action })
                .map_err(|error| Fault::File(format!("the row could not be kept: {error}")))
        });
        tally.add(source.path, record.line, outcome)?;
    }
    servers.finish(&mut tally.notes);
    let names = (0..maps.count() as u32).map(|index| maps.name(MapIndex(index)));
    look_alikes::note(names, &mut tally.notes);
    if extent.0.is_none() {
        tally.notes.once("no rows", || "the file has no rows".to_owned());
    }
    tally.finish(source.path)
}

fn map_of(record: &Record, on_map: OnMap, maps: &mut MapTable) -> Result<Option<MapIndex>, Fault> {
    if on_map == OnMap::Never || (on_map == OnMap::IfNamed && record.get(Field::Map).is_empty()) {
        return Ok(None);
    }
    let text = record.name(Field::Map)?;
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

fn instance_of(record: &Record, notes: &mut Notes) -> Option<u64> {
    let name = record.stated(Field::Instance)?;
    if name == "0" {
        notes.once("instance 0", || {
            "instance 0 was read as an instance; on a normal map, leave the cell empty".to_owned()
        });
    }
    // Not a secret, and the same whatever the world's key.
    Some(PlayerKey::default().hash(name))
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
