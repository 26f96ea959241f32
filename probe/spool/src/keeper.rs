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

/// The figures that a policy was expected to have. Those with `per_day` are for 24 observed hours.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Promise {
    /// Times that a player would find a map unloaded, or without its mobs.
    pub waits_per_day: Figure,
    /// Times that a loaded map's mobs would be put back.
    pub respawns_per_day: Figure,
    /// The maps in memory on average. On a host that only evicts, those with their mobs.
    pub mean_loaded_maps: Figure,
    /// The players online on average, on the days that it was worked out from.
    pub mean_players: Option<Figure>,
    /// How much the maps' memory would fall at its peak, against the host's own rule.
    pub peak_memory_saved_bytes: Option<Figure>,
    /// The cost of ticking maps while they are empty.
    pub idle_tick_ms_per_day: Option<Figure>,
    /// The cost of ticking them while they have players.
    pub occupied_tick_ms_per_day: Option<Figure>,
}

/// A number that is compared by its bits, so that frames and days that hold one compare exactly.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(from = "f64", into = "f64")]
pub struct Figure(u64);

impl From<f64> for Figure {
    fn from(number: f64) -> Self {
        Self(number.to_bits())
    }
}

impl From<Figure> for f64 {
    fn from(figure: Figure) -> Self {
        Self::from_bits(figure.0)
    }
}
