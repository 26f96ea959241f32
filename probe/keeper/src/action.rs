//! The things that the keeper decides.

use maplens_summary::Residency;

/// What is done to a map. The numbers are those of the spool and of the C interface.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    /// Load the map, with its mobs: a player is waiting.
    Load = 1,
    /// Load the map, with its mobs, ahead of its players.
    Preload = 2,
    /// Remove the mobs, and leave the map loaded.
    Evict = 3,
    /// Bring back the mobs of a map that is loaded.
    Respawn = 4,
    /// Unload the map, with any mobs.
    Unload = 5,
}

impl Action {
    /// As `maplens backtest --decisions` spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Load => "load",
            Self::Preload => "preload",
            Self::Evict => "evict",
            Self::Respawn => "respawn",
            Self::Unload => "unload",
        }
    }

    /// The state in which it leaves a map.
    pub(crate) fn leaves(self) -> Residency {
        match self {
            Self::Load | Self::Preload | Self::Respawn => Residency::Loaded,
            Self::Evict => Residency::Evicted,
            Self::Unload => Residency::Unloaded,
        }
    }
}
