//! Reads a catalog: which maps exist, and what is on them.

use std::path::Path;

use foldhash::HashMap;
use maplens_summary::{CatalogEntry, MapName};

use super::error::{Fault, quoted};
use super::history::{bad_map, check_map_count};
use super::number::Numbers;
use super::report::{Notes, Tally};
use super::table::{Column, Field, Record, Source, Table, key_of};
use super::{CatalogOptions, InputError, ReadReport, tree};

/// The maps of a CSV file, or of a folder that is an rAthena or Hercules tree, each listed once.
pub fn read_catalog(
    path: &Path,
    options: &CatalogOptions,
) -> Result<(Vec<(MapName, CatalogEntry)>, ReadReport), InputError> {
    let (maps, report) = if path.is_dir() {
        tree::read(path, options.pre_renewal)?
    } else {
        read_table(path, options)?
    };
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
    let columns = [
        Column::required(Field::Map).named(options.map_column.as_deref()),
        Column::optional(Field::Width),
        Column::optional(Field::Height),
        Column::optional(Field::MobCount),
        Column::optional(Field::NpcCount),
        Column::optional(Field::BossSpawns),
    ];
    let source = Source { path, columns: &columns };
    let mut tally = Tally::new(options.skip_bad_rows);
    let mut table = Table::open(source, &(), &mut tally.notes)?;
    let mut numbers = Numbers::new(source, table.separator());
    let (mut record, mut listing) = (Record::default(), Listing::default());
    while let Some(outcome) = table.read(&mut record, &mut tally.notes)? {
        let outcome = outcome.and_then(|()| {
            let text = record.name(Field::Map)?;
            let name = MapName::new(text).map_err(|error| bad_map(text, error))?;
            listing.add(name, entry_of(&record, &mut numbers, &mut tally.notes)?, record.line)
        });
        tally.add(path, record.line, outcome)?;
    }
    if let Some((name, _)) = listing.maps.pop_if(|(name, _)| is_total(name)) {
        tally.notes.once("total", || {
            format!("the last row, {}, was taken for a sum and left out", quoted(name.spelling()))
        });
    }
    Ok((listing.maps, tally.finish(path)?))
}

fn entry_of(
    record: &Record,
    numbers: &mut Numbers,
    notes: &mut Notes,
) -> Result<CatalogEntry, Fault> {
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
        boss_spawns: match record.get(Field::BossSpawns).to_ascii_lowercase().as_str() {
            "yes" | "true" => Some(1),
            "no" | "false" => Some(0),
            _ => figure(Field::BossSpawns)?,
        },
    })
}

fn is_total(name: &MapName) -> bool {
    matches!(key_of(name.key()).as_str(), "total" | "totals" | "grandtotal" | "sum")
}

#[derive(Default)]
struct Listing {
    maps: Vec<(MapName, CatalogEntry)>,
    /// Each map's place in `maps`, and its line.
    seen: HashMap<MapName, (usize, u64)>,
}

impl Listing {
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
                check_map_count(self.maps.len())
            }
        }
    }
}
