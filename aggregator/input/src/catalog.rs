//! Reads a catalog: which maps exist, and what is on them.

use std::path::Path;

use foldhash::HashMap;
use maplens_summary::{CatalogEntry, MapName};

use crate::error::{Fault, quoted};
use crate::event_name::Event;
use crate::names::{bad_map, check_new_map};
use crate::number::Numbers;
use crate::report::{Notes, RowCounts};
use crate::rivals::Rivals;
use crate::stated::{LOAD_TIME, MEMORY};
use crate::table::{Field, InputTable, Record, Shape, Source, open_input, says_total};
use crate::{CatalogOptions, InputError, ReadReport, tree};

/// The maps of a table, or of a folder that is an rAthena or Hercules tree, each listed once.
pub fn read_catalog(
    path: &Path,
    options: &CatalogOptions,
) -> Result<(Vec<(MapName, CatalogEntry)>, ReadReport), InputError> {
    let (maps, report) =
        if path.is_dir() { tree::read(path, options)? } else { read_table(path, options)? };
    // An empty catalog would retire every map.
    if maps.is_empty() {
        return Err(InputError::in_file(path, "the catalog lists no maps"));
    }
    Ok((maps, report))
}

fn read_table(
    path: &Path,
    options: &CatalogOptions,
) -> Result<(Vec<(MapName, CatalogEntry)>, ReadReport), InputError> {
    let mut counts = RowCounts::new(options.skip_bad_rows);
    let input = open_input(path, &options.form, Shape::Catalog, &(), &mut counts)?;
    let columns = Shape::Catalog.columns_with_flags(&options.form.named_columns);
    let source = Source::new(&input, &options.form, Shape::Catalog, &columns);
    let mut table = InputTable::open(source, &(), &mut counts.notes)?;
    let mut numbers = Numbers::new(source, table.separator());
    let mut rivals = Rivals::default();
    let mut listing = CatalogListing::default();
    let mut record = Record::default();
    while let Some(outcome) = table.read(&mut record)? {
        let outcome = outcome.and_then(|()| {
            check_shape(&record, &listing)?;
            rivals.check_catalog(&table, &record)?;
            let text = record.required(Field::Map)?;
            let name = MapName::new(text).map_err(|error| bad_map(text, error))?;
            let entry = entry_of(&table, &record, &mut numbers, &mut counts.notes)?;
            listing.add(name, entry, record.line)?;
            check_new_map(&table, source, &record, listing.maps.len())
        });
        match outcome {
            Err(Fault::Row(_)) if record.is_total() => counts.leave_out("of totals", 1),
            outcome => counts.add(source.path(), record.line, outcome)?,
        }
    }
    // In a list of names alone there is nothing to add up.
    let is_sum = |(name, _): &mut (MapName, CatalogEntry)| {
        says_total(name.spelling()) && table.headings().len() > 1
    };
    let sums = u64::from(listing.maps.pop_if(is_sum).is_some());
    counts.leave_out("of totals", sums);
    let report = counts.finish_table(source.path(), &table, |field| source.needs(field))?;
    Ok((listing.maps, ReadReport { rows: report.rows - sums, ..report }))
}

/// A history names maps too, but taken for the catalog it would retire all that nobody visited.
fn check_shape(record: &Record, listing: &CatalogListing) -> Result<(), Fault> {
    let has = |field| record.has(field);
    let is_repeat = || listing.seen.contains_key(MapName::key_of(record.get(Field::Map)).as_str());
    let shape = if has(Field::Time)
        && has(Field::Event)
        && Event::named(record.get(Field::Event)).is_ok()
    {
        Shape::Events
    } else if has(Field::Player) && has(Field::Exit) && is_repeat() {
        Shape::Stays
    } else if has(Field::Player) && has(Field::Time) && is_repeat() {
        Shape::Presence
    } else if has(Field::Count) && has(Field::Time) && is_repeat() {
        Shape::Counts
    } else {
        return Ok(());
    };
    Err(Fault::File(shape.advice()))
}

fn entry_of(
    table: &InputTable,
    record: &Record,
    numbers: &mut Numbers,
    notes: &mut Notes,
) -> Result<CatalogEntry, Fault> {
    let memory_bytes = MEMORY.read(table, record, numbers, notes)?;
    let load_us = LOAD_TIME.read(table, record, numbers, notes)?;
    let mut figure = |field: Field| {
        let count = numbers.count(record, field, notes)?;
        let too_large = |_| {
            Fault::Row(format!("the {} {} is too large", field.name(), quoted(record.get(field))))
        };
        count.map(u32::try_from).transpose().map_err(too_large)
    };
    Ok(CatalogEntry {
        width: figure(Field::Width)?,
        height: figure(Field::Height)?,
        mob_count: figure(Field::MobCount)?,
        npc_count: figure(Field::NpcCount)?,
        nosave: None,
        memory_bytes,
        load_us,
        boss_spawns: match record.get(Field::BossSpawns).to_ascii_lowercase().as_str() {
            "yes" | "true" => Some(1),
            "no" | "false" => Some(0),
            _ => figure(Field::BossSpawns)?,
        },
    })
}

#[derive(Default)]
struct CatalogListing {
    maps: Vec<(MapName, CatalogEntry)>,
    /// Each map's place in `maps`, and its line.
    seen: HashMap<MapName, (usize, u64)>,
}

impl CatalogListing {
    fn add(&mut self, name: MapName, entry: CatalogEntry, line: u64) -> Result<(), Fault> {
        match self.seen.get(&name) {
            Some((place, _)) if self.maps[*place].1 == entry => Ok(()),
            Some((_, first_line)) => Err(Fault::Row(format!(
                "the map {} is also on line {first_line}, with other figures",
                quoted(name.spelling())
            ))),
            None => {
                self.seen.insert(name.clone(), (self.maps.len(), line));
                self.maps.push((name, entry));
                Ok(())
            }
        }
    }
}
