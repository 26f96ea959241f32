//! How long an empty map is kept.

use serde::{Deserialize, Serialize};

/// A time-out that never fires.
pub const NEVER: i64 = i64::MAX;

/// How long an empty map keeps its mobs, and how long it stays loaded. Either may be [`NEVER`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Timeouts {
    /// From the last player's leaving to the removal of the mobs.
    pub evict_ms: i64,
    /// From the last player's leaving to the unloading of the map.
    pub unload_ms: i64,
}

impl Timeouts {
    /// Neither time-out fires.
    pub const NEVER: Self = Self { evict_ms: NEVER, unload_ms: NEVER };

    /// Mobs go with their map at the latest.
    pub fn new(evict_ms: i64, unload_ms: i64) -> Self {
        Self { evict_ms: evict_ms.min(unload_ms), unload_ms }
    }
}

impl Default for Timeouts {
    fn default() -> Self {
        Self::NEVER
    }
}
