//! What a keeper writes to the spool.

use serde::{Deserialize, Serialize};

use crate::Residency;

/// What is done to a map. The numbers are those of the spool.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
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
    const ALL: [Self; 5] = [Self::Load, Self::Preload, Self::Evict, Self::Respawn, Self::Unload];

    /// As `maplens backtest --decisions` spells it.
    pub fn name(self) -> &'static str {
        ["load", "preload", "evict", "respawn", "unload"][self as usize - 1]
    }

    /// The state in which it leaves a map.
    pub fn leaves(self) -> Residency {
        match self {
            Self::Load | Self::Preload | Self::Respawn => Residency::Loaded,
            Self::Evict => Residency::Evicted,
            Self::Unload => Residency::Unloaded,
        }
    }
}

/// The meaning of a [`Decision`](crate::Decision)'s `kind`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KeeperNote {
    PolicyInForce,
    Decided(Action),
}

impl KeeperNote {
    const IN_SHADOW: u8 = 0x80;

    pub fn to_byte(self, is_shadow: bool) -> u8 {
        let kind = match self {
            Self::PolicyInForce => 0,
            Self::Decided(action) => action as u8,
        };
        if is_shadow { kind | Self::IN_SHADOW } else { kind }
    }

    /// With whether it was made in shadow mode. `None` for a later version's note.
    pub fn from_byte(byte: u8) -> Option<(Self, bool)> {
        let note = match byte & !Self::IN_SHADOW {
            0 => Self::PolicyInForce,
            kind => Self::Decided(*Action::ALL.get(usize::from(kind) - 1)?),
        };
        Some((note, byte & Self::IN_SHADOW != 0))
    }
}

/// What a keeper says of its policy, in every frame.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct KeeperReport {
    /// The version of the policy that it has, if it has one.
    pub version: Option<u64>,
    /// What that policy's file says it would do.
    pub promise: Option<Promise>,
    /// Why the policy file cannot be used.
    pub problem: Option<String>,
}

/// The figures that a policy was expected to have, as whole numbers so that they compare exactly.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Promise {
    /// Cold loads in 1,000 days.
    pub cold_loads: u64,
    /// Respawns that a player met, in 1,000 days.
    pub mob_respawns: u64,
    /// Maps loaded on average, in thousandths.
    pub mean_loaded_maps: u64,
    /// Players online on average on the days that it was worked out from, in thousandths.
    pub mean_players: Option<u64>,
    /// The maps' memory at its peak.
    pub peak_memory_bytes: Option<u64>,
    /// What that peak was under the rule that it was compared with.
    pub peak_memory_before_bytes: Option<u64>,
    /// Milliseconds a day spent ticking empty maps.
    pub idle_tick_ms: Option<u64>,
}
