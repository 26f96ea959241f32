//! Sizes and prices that the operator has stated. An answer that rests on them must say so.

use foldhash::HashMap;
use maplens_summary::MapName;
use serde::Deserialize;

use super::{Globs, MapHistory, Settings, units};

const GIB: f64 = 1024.0 * 1024.0 * 1024.0;

/// What a map is said to take. A measurement, where there is one, comes before it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct StatedSize {
    /// Loaded, with its mobs.
    pub memory_bytes: Option<f64>,
    pub load_ms: Option<f64>,
}

impl StatedSize {
    fn or(self, other: Self) -> Self {
        Self {
            memory_bytes: self.memory_bytes.or(other.memory_bytes),
            load_ms: self.load_ms.or(other.load_ms),
        }
    }
}

/// The `[sizes]` settings.
#[derive(Clone, Debug, Default)]
pub struct StatedSizes {
    /// By the map's key. A world may list thousands, so they are looked up.
    by_name: HashMap<String, StatedSize>,
    /// The most specific first.
    by_pattern: Vec<(Globs, StatedSize)>,
}

impl StatedSizes {
    /// From names and patterns, each with its size.
    pub fn new(sizes: impl IntoIterator<Item = (String, StatedSize)>) -> Self {
        let mut stated = Self::default();
        for (text, size) in Globs::most_specific_first(sizes) {
            stated.by_name.insert(MapName::key_of(&text), size);
            let pattern = Globs::new([text]);
            if pattern.has_wildcard() {
                stated.by_pattern.push((pattern, size));
            }
        }
        stated
    }
}

impl Settings {
    /// Each figure from the map's own name under `[sizes]`, else the catalog, else a pattern.
    pub fn stated_size(&self, map: &MapHistory) -> StatedSize {
        let named = self.sizes.by_name.get(map.name.key()).copied().unwrap_or_default();
        let entry = map.facts.catalog.unwrap_or_default();
        let listed = StatedSize {
            memory_bytes: entry.memory_bytes.map(|bytes| bytes as f64),
            load_ms: entry.load_us.map(|micros| micros as f64 / 1000.0),
        };
        let patterns = self.sizes.by_pattern.iter();
        let matching = patterns.filter(|(pattern, _)| pattern.matches(&map.name));
        matching.fold(named.or(listed), |known, (_, size)| known.or(*size))
    }
}

/// The `[prices]` settings. All amounts are for a month.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Prices {
    /// Only a label, such as `USD`.
    pub currency: Option<String>,
    pub memory_gib_month: Option<f64>,
    pub server_month: Option<f64>,
}

impl Prices {
    pub fn of_memory(&self, bytes: f64) -> Option<f64> {
        Some(self.memory_gib_month? * bytes / GIB)
    }

    pub fn of_servers(&self, servers: usize) -> Option<f64> {
        Some(self.server_month? * servers as f64)
    }

    /// `4.50 USD a month`, `1,200 a month`.
    pub fn text(&self, amount: f64) -> String {
        let is_whole = amount.abs() >= 100.0 || amount.fract() == 0.0;
        let figure = if is_whole { units::number(amount) } else { format!("{amount:.2}") };
        match &self.currency {
            Some(currency) => format!("{figure} {currency} a month"),
            None => format!("{figure} a month"),
        }
    }
}
