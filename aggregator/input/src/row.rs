//! A row of an imported history, whatever form its file had.
//!
//! Imported rows are kept in the store, so the order of fields and variants is part of its format.

use std::sync::Arc;

use maplens_spool::{Measure, PlayerKey};
use maplens_summary::{BossChange, Change, Timestamp};
use serde::{Deserialize, Serialize};

use crate::MapIndex;

/// One fact from one server.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Row {
    pub time: Timestamp,
    /// The map, or an instance's template. Actions that need a map always have one.
    pub map: Option<MapIndex>,
    /// The hash of the instance's name; `None` on a normal map.
    pub instance: Option<u64>,
    pub action: Action,
}

/// What a row says. Players are hashes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Action {
    /// A poll found this player on the map.
    Listed(u64),
    /// A run begins.
    Start {
        /// False for a process that sees traffic but not who is where.
        owns_presence: bool,
    },
    /// The run ends.
    Stop,
    /// The server registers the map.
    Host {
        /// It says that a boss lives there.
        has_boss: bool,
    },
    /// The server gives up its handle on the map.
    Release,
    /// The content version changes.
    Version(Box<str>),
    /// A player enters the map.
    Enter(u64),
    /// A player leaves the map or, if the row has none, whichever they are on.
    Leave(u64),
    /// A player goes idle (`true`) or active.
    Idle(u64, bool),
    /// A player starts (`true`) or stops being ignored.
    Ignore(u64, bool),
    /// One of the players really on the map, or `None` to say that nobody is. A map's rows of one
    /// instant make one list.
    Reconcile(Option<u64>),
    /// A tick of the map, or of the whole server if the row has no map.
    Tick {
        /// How long it took.
        nanos: u64,
        /// How many ticks it stands for.
        weight: u64,
    },
    /// An addition to a counter of the map, or the new value of a gauge.
    Measure(Measure, u64),
    /// Something happened to the map's runtime.
    Change(Change),
    /// Something happened to the boss with this spawn id.
    Boss(Box<str>, BossChange),
    /// A player enters the map, and leaves at a time if the row has one.
    Stay { player: u64, until: Option<Timestamp> },
    /// A poll found so many players on the map, of whom so many were idle.
    Counted { players: u32, idle: u32 },
    /// A poll found nobody on any map.
    Nobody,
    /// Another action, with more said of it. Made by [`Action::with`].
    Qualified(Box<(Action, Qualifiers)>),
    /// The same, where the qualifiers hold an activity or a sample's weight.
    Detailed(#[serde(with = "detailed")] Box<(Action, Qualifiers)>),
    /// A poll could not tell how many were on the map.
    Uncounted,
}

/// What flags and optional columns add to an action. A row read without them is the same row.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Qualifiers {
    /// The player is a bot or staff.
    pub is_ignored: bool,
    /// The player is a vendor, or away.
    pub is_idle: bool,
    /// The loop that ran the tick or the work.
    pub loop_name: Option<Arc<str>>,
    /// The phase in which it ran.
    pub phase: Option<Arc<str>>,
    /// The script, query or command that it was. This and the next are stored only in
    /// [`Action::Detailed`], since the stored form of [`Action::Qualified`] cannot grow.
    #[serde(skip)]
    pub activity: Option<Arc<str>>,
    /// How many pieces of work or loads it stands for, if more than one.
    #[serde(skip)]
    pub sample_of: Option<u64>,
}

static UNQUALIFIED: Qualifiers = Qualifiers {
    is_ignored: false,
    is_idle: false,
    loop_name: None,
    phase: None,
    activity: None,
    sample_of: None,
};

impl Action {
    pub fn with(self, qualifiers: Qualifiers) -> Self {
        if qualifiers == UNQUALIFIED {
            self
        } else if qualifiers.activity.is_some() || qualifiers.sample_of.is_some() {
            Self::Detailed(Box::new((self, qualifiers)))
        } else {
            Self::Qualified(Box::new((self, qualifiers)))
        }
    }

    /// The plain action, and what is said of it.
    pub fn parts(&self) -> (&Self, &Qualifiers) {
        match self {
            Self::Qualified(parts) | Self::Detailed(parts) => (&parts.0, &parts.1),
            plain => (plain, &UNQUALIFIED),
        }
    }
}

/// Stores an action and all of its qualifiers.
mod detailed {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use super::{Action, Qualifiers};

    type Parts = (Action, Qualifiers);

    pub fn serialize<S: Serializer>((action, said): &Parts, out: S) -> Result<S::Ok, S::Error> {
        (action, said, &said.activity, said.sample_of).serialize(out)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(stored: D) -> Result<Box<Parts>, D::Error> {
        let (action, said, activity, sample_of) = Deserialize::deserialize(stored)?;
        Ok(Box::new((action, Qualifiers { activity, sample_of, ..said })))
    }
}

/// The hash of an instance's name. It is no secret, so it is the same whatever the world's key.
pub fn instance_hash(name: &str) -> u64 {
    PlayerKey::default().hash(name)
}
