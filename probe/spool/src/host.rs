//! What a server can do with its maps, so that it is advised nothing else, and what it does today.

use std::str::FromStr;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::{NEVER, Timeouts};

/// Something that can be done to a map.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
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

impl Step {
    const ALL: [Self; 4] = [Self::Evict, Self::Unload, Self::Restart, Self::Move];
}

/// A set of [`Step`]s, made from an array or an iterator. The default is empty.
///
/// Settings, JSON and the store have it as a list, such as `["evict", "move"]`. The spool has its
/// bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "Vec<Step>", into = "Vec<Step>")]
pub struct Steps(pub(crate) u8);

impl Steps {
    /// No step.
    pub const NONE: Self = Self(0);
    /// Every step.
    pub const ALL: Self = Self((1 << Step::ALL.len()) - 1);

    /// Whether `step` is in the set.
    pub fn contains(self, step: Step) -> bool {
        self.0 & step as u8 != 0
    }

    /// Its steps.
    pub fn iter(self) -> impl Iterator<Item = Step> {
        Step::ALL.into_iter().filter(move |step| self.contains(*step))
    }

    /// The steps that are in both.
    #[must_use]
    pub fn intersection(self, other: Self) -> Self {
        Self(self.0 & other.0)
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

impl From<Vec<Step>> for Steps {
    fn from(steps: Vec<Step>) -> Self {
        steps.into_iter().collect()
    }
}

impl From<Steps> for Vec<Step> {
    fn from(steps: Steps) -> Self {
        steps.iter().collect()
    }
}

/// A kind of server whose abilities are known.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Preset {
    Hercules,
    Rathena,
    AthenaNet,
}

/// A name that no [`Preset`] has.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("there is no preset {0:?}; there are hercules, rathena and athena-net")]
pub struct UnknownPreset(pub String);

impl Preset {
    /// As its makers spell it.
    pub fn title(self) -> &'static str {
        match self {
            Self::Hercules => "Hercules",
            Self::Rathena => "rAthena",
            Self::AthenaNet => "Athena.NET",
        }
    }

    /// What such a server declares unless it says otherwise. Its time-outs are its owner's to set,
    /// so no preset has any.
    pub fn host(self) -> Host {
        let (can, boss_timers_survive): (Steps, Steps) = match self {
            // Eviction spares MVPs and mobs that wait to respawn. A restart loses their timers.
            Self::Hercules => ([Step::Evict].into(), [Step::Evict].into()),
            Self::Rathena => ([Step::Evict, Step::Move].into(), [Step::Evict].into()),
            // Respawn deadlines are dropped with the mobs.
            Self::AthenaNet => ([Step::Evict, Step::Move].into(), Steps::NONE),
        };
        Host::new().can(can).boss_timers_survive(boss_timers_survive)
    }
}

impl FromStr for Preset {
    type Err = UnknownPreset;

    fn from_str(name: &str) -> Result<Self, UnknownPreset> {
        match name.trim().to_ascii_lowercase().as_str() {
            "hercules" => Ok(Self::Hercules),
            "rathena" => Ok(Self::Rathena),
            "athena-net" => Ok(Self::AthenaNet),
            _ => Err(UnknownPreset(name.to_owned())),
        }
    }
}

/// What a server declares about itself. `None` is "not declared".
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Host {
    /// The kind of server, which stands in for the parts that are not declared.
    pub preset: Option<String>,
    /// What it can do to a map.
    pub can: Option<Steps>,
    /// The steps after which a killed boss still waits for its respawn time.
    pub boss_timers_survive: Option<Steps>,
    /// Its own rule for an empty map. It is stored in a section of its own.
    #[serde(skip)]
    pub timeouts: Option<Timeouts>,
}

impl Host {
    /// Declares nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// A kind of server that maplens knows: `hercules`, `rathena` or `athena-net`. A keeper does
    /// not start with any other name.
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

    /// What the server does with an empty map when it has no advice. `None` is never. Advice is
    /// compared with this rule, and a keeper follows it wherever it has no other.
    #[must_use]
    pub fn timeouts(self, evict_after: Option<Duration>, unload_after: Option<Duration>) -> Self {
        let millis = |after: Option<Duration>| {
            after.and_then(|after| after.as_millis().try_into().ok()).unwrap_or(NEVER)
        };
        Self { timeouts: Some(Timeouts::new(millis(evict_after), millis(unload_after))), ..self }
    }

    /// The preset that it names, if it names one.
    pub fn known_preset(&self) -> Result<Option<Preset>, UnknownPreset> {
        self.preset.as_deref().map(str::parse).transpose()
    }

    /// With `other`'s word for each part that this one does not declare.
    #[must_use]
    pub fn or(self, other: Self) -> Self {
        Self {
            preset: self.preset.or(other.preset),
            can: self.can.or(other.can),
            boss_timers_survive: self.boss_timers_survive.or(other.boss_timers_survive),
            timeouts: self.timeouts.or(other.timeouts),
        }
    }

    /// With its preset's word for each part that it does not declare.
    pub fn filled(&self) -> Result<Self, UnknownPreset> {
        Ok(self.clone().or(self.known_preset()?.map(Preset::host).unwrap_or_default()))
    }
}
