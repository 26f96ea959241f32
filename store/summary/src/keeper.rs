//! What a keeper decides, and how that is recorded.

use serde::{Deserialize, Serialize};

use crate::{Merge, Residency, Timestamp};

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

/// What a keeper writes to the spool.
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

/// A step that a keeper had its host take or, in shadow mode, would have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct KeeperDecision {
    pub at: Timestamp,
    pub action: Action,
    pub is_shadow: bool,
}

/// One map's, in time order.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Decisions(Vec<KeeperDecision>);

impl Decisions {
    pub fn all(&self) -> &[KeeperDecision] {
        &self.0
    }

    pub fn add(&mut self, decision: KeeperDecision) {
        self.0.insert(self.0.partition_point(|held| *held <= decision), decision);
    }
}

impl Merge for Decisions {
    fn merge(&mut self, other: &Self) {
        other.0.iter().for_each(|decision| self.add(*decision));
    }
}

/// A keeper notes its policy at each switch, and each quarter hour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct PolicyInForce {
    pub at: Timestamp,
    pub version: u64,
    pub is_shadow: bool,
}
