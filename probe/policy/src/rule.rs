//! What a policy says of one map.

use std::fmt;

use maplens_spool::{NEVER, Timeouts};
use serde::{Deserialize, Serialize, Serializer};

use crate::PreloadWindow;

/// The three kinds of policy.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub enum Policy {
    /// Loaded before anybody comes, never evicted and never unloaded.
    AlwaysLoaded,
    /// Anything between the other two.
    KeepWarm,
    /// Unloaded no later than the baseline would unload it.
    Lazy,
}

impl Policy {
    /// The kind that time-outs are. Where the baseline never unloads, as on a host that cannot, the
    /// eviction time-out decides.
    pub fn of(timeouts: Timeouts, baseline: Timeouts) -> Self {
        let is_lazy = match baseline.unload_ms {
            NEVER => timeouts.evict_ms <= baseline.evict_ms,
            unload_ms => timeouts.unload_ms <= unload_ms,
        };
        match timeouts {
            Timeouts::NEVER => Self::AlwaysLoaded,
            _ if is_lazy => Self::Lazy,
            _ => Self::KeepWarm,
        }
    }
}

impl fmt::Display for Policy {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, formatter)
    }
}

/// How an empty map is kept.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Keep {
    /// There is no advice, so the host's own time-outs hold.
    #[default]
    AsHostDoes,
    /// The only kind that is loaded before anybody comes.
    AlwaysLoaded,
    /// Loaded when somebody comes, and then kept for so long.
    For(Timeouts),
}

impl Keep {
    /// Advice never to let a map go is advice to have it ready.
    pub fn advised(timeouts: Timeouts) -> Self {
        if timeouts == Timeouts::NEVER { Self::AlwaysLoaded } else { Self::For(timeouts) }
    }

    /// `None` where there is no advice.
    pub fn timeouts(self) -> Option<Timeouts> {
        match self {
            Self::AsHostDoes => None,
            Self::AlwaysLoaded => Some(Timeouts::NEVER),
            Self::For(timeouts) => Some(timeouts),
        }
    }
}

/// This form is hashed into the version that stores hold, so it must not change.
impl Serialize for Keep {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::For(Timeouts::NEVER) => serializer.serialize_str("on demand"),
            _ => self.timeouts().serialize(serializer),
        }
    }
}

/// What a file says of one map.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Rule {
    #[serde(rename = "timeouts")]
    pub keep: Keep,
    pub has_boss: bool,
    pub preload: Vec<PreloadWindow>,
}

impl From<Keep> for Rule {
    fn from(keep: Keep) -> Self {
        Self { keep, ..Self::default() }
    }
}
