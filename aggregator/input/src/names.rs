//! Gives each map a small number, so that rows need not carry names.

use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexSet;
use maplens_summary::{MapName, NameError};
use serde::{Deserialize, Serialize};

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
        if let Some((index, _)) = self.names.get_full(text).filter(|it| it.1.spelling() == text) {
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
