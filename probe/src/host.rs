//! What a server can do with its maps, so that it is advised nothing else.

use serde::{Deserialize, Serialize};

/// Something that can be done to a map.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// Its mobs are removed, while it stays loaded.
    Evict = 1,
    /// It is unloaded.
    Unload = 2,
    /// Its server is restarted.
    Restart = 4,
    /// It is moved to another server or loop.
    Move = 8,
}

/// A set of [`Step`]s, made from an array or an iterator. The default is empty.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Steps(u8);

impl Steps {
    /// Whether `step` is in the set.
    pub fn contains(self, step: Step) -> bool {
        self.0 & step as u8 != 0
    }
}

impl FromIterator<Step> for Steps {
    fn from_iter<I: IntoIterator<Item = Step>>(steps: I) -> Self {
        Self(steps.into_iter().fold(0, |bits, step| bits | step as u8))
    }
}

impl<const N: usize> From<[Step; N]> for Steps {
    fn from(steps: [Step; N]) -> Self {
        steps.into_iter().collect()
    }
}

/// What a server [declares](crate::Probe::declare_host) about itself. `None` is "not declared".
/// The `[host]` settings of maplens override each part.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Host {
    /// The kind of server, which stands in for the parts that are not declared.
    pub preset: Option<String>,
    /// What it can do to a map.
    pub can: Option<Steps>,
    /// The steps after which a killed boss still waits for its respawn time.
    pub boss_timers_survive: Option<Steps>,
}

impl Host {
    /// Declares nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// A kind of server that maplens knows: `hercules`, `rathena` or `athena-net`.
    #[must_use]
    pub fn preset(self, preset: impl Into<String>) -> Self {
        Self { preset: Some(preset.into()), ..self }
    }

    /// The server can take these steps, and no others.
    #[must_use]
    pub fn can(self, steps: impl Into<Steps>) -> Self {
        Self { can: Some(steps.into()), ..self }
    }

    /// Boss timers survive these steps, and no others.
    #[must_use]
    pub fn boss_timers_survive(self, steps: impl Into<Steps>) -> Self {
        Self { boss_timers_survive: Some(steps.into()), ..self }
    }
}
