//! Checks maps' names, and gives each map a small number so that rows need not carry its name.

use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexSet;
use maplens_summary::{MapName, NameError};
use serde::{Deserialize, Serialize};

use crate::error::{Fault, quoted};
use crate::limits::MAX_MAPS;
use crate::table::{Field, InputTable, Record, Source, heading_key};

/// A map's place in a [`MapTable`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct MapIndex(pub u32);

/// The maps met so far, each under the spelling in which it was first met.
#[derive(Clone, Debug, Default)]
pub struct MapTable {
    names: IndexSet<MapName, RandomState>,
    /// Spellings other than a key itself. Spares each row the Unicode work of finding its key.
    by_spelling: HashMap<Box<str>, MapIndex>,
}

impl MapTable {
    /// The map that a text names.
    pub fn index_of_text(&mut self, text: &str) -> Result<MapIndex, NameError> {
        if let Some(index) = self.by_spelling.get(text) {
            return Ok(*index);
        }
        if let Some((index, name)) = self.names.get_full(text)
            && name.spelling() == text
        {
            return Ok(MapIndex(index as u32));
        }
        let index = self.index_of(&MapName::new(text)?);
        if self.name(index).key() != text || self.name(index).spelling() != text {
            self.by_spelling.insert(text.into(), index);
        }
        Ok(index)
    }

    /// The map with a name.
    pub fn index_of(&mut self, name: &MapName) -> MapIndex {
        MapIndex(self.names.insert_full(name.clone()).0 as u32)
    }

    /// A map's name.
    pub fn name(&self, index: MapIndex) -> &MapName {
        &self.names[index.0 as usize]
    }

    /// How many different maps it holds.
    pub fn count(&self) -> usize {
        self.names.len()
    }
}

pub fn bad_map(text: &str, error: NameError) -> Fault {
    Fault::Row(format!("the map {}: {error}", quoted(text)))
}

/// Checks a row that names a map for the first time, and so makes them `count`.
pub fn check_new_map(
    table: &InputTable,
    source: Source,
    record: &Record,
    count: usize,
) -> Result<(), Fault> {
    if count > MAX_MAPS {
        return Err(Fault::File(format!(
            "there are more than the limit of {MAX_MAPS} different maps; if their names are \
             generated, put the template in the map column and the rest in an instance column"
        )));
    }
    let name = record.get(Field::Map);
    if !is_position(name) || source.given_name(Field::Map).is_some() {
        return Ok(());
    }
    let heading = table.heading_of(record, Field::Map);
    if !matches!(heading_key(heading).as_str(), "location" | "area") {
        return Ok(());
    }
    Err(Fault::File(format!(
        "the column {} holds {}, which looks like a position and not a map; name the column of \
         maps with --map-column",
        quoted(heading),
        quoted(name)
    )))
}

/// Two numbers or more, as in `10,64,-3`, `(10.5, 64)`, `x=10 y=64` or `prontera 150 180`.
fn is_position(name: &str) -> bool {
    let is_number = |word: &&str| word.ends_with(char::is_numeric) && word.parse::<f64>().is_ok();
    let words =
        name.split([' ', ',', ';', '/', ':', '=', '|', '(', ')', '[', ']', '<', '>', '{', '}']);
    words.filter(is_number).count() >= 2
}
