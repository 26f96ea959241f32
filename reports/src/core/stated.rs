//! Sizes and prices that the operator has stated. An answer that rests on them must say so.

use serde::Deserialize;

use super::{ByPattern, MapHistory, Settings, units};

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
pub type StatedSizes = ByPattern<StatedSize>;

impl Settings {
    /// Each figure from the map's own name under `[sizes]`, else the catalog, else a pattern.
    pub fn stated_size(&self, map: &MapHistory) -> StatedSize {
        let named = self.sizes.exactly(&map.name).copied().unwrap_or_default();
        let entry = map.facts.catalog.unwrap_or_default();
        let listed = StatedSize {
            memory_bytes: entry.memory_bytes.map(|bytes| bytes as f64),
            load_ms: entry.load_us.map(|micros| micros as f64 / 1000.0),
        };
        self.sizes.matching(&map.name).fold(named.or(listed), |known, size| known.or(*size))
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
