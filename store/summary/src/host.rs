//! What a host says that it can do.

use serde::{Deserialize, Serialize};

use crate::Merge;

/// Something that is done to a map, or to the server that runs it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Step {
    /// Removing a map's mobs while the map stays loaded.
    Evict,
    Unload,
    Restart,
    /// Giving a map to another server or loop.
    Move,
}

impl Step {
    const ALL: [Self; 4] = [Self::Evict, Self::Unload, Self::Restart, Self::Move];

    fn bit(self) -> u8 {
        1 << self as u8
    }
}

/// A set of steps. In settings and JSON it is a list, such as `["evict", "move"]`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "Vec<Step>", into = "Vec<Step>")]
pub struct Steps(u8);

impl Steps {
    pub const NONE: Self = Self(0);
    pub const ALL: Self = Self((1 << Step::ALL.len()) - 1);

    pub fn contains(self, step: Step) -> bool {
        self.0 & step.bit() != 0
    }

    pub fn iter(self) -> impl Iterator<Item = Step> {
        Step::ALL.into_iter().filter(move |step| self.contains(*step))
    }

    pub fn intersection(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl FromIterator<Step> for Steps {
    fn from_iter<Items: IntoIterator<Item = Step>>(steps: Items) -> Self {
        Self(steps.into_iter().fold(0, |bits, step| bits | step.bit()))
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

/// What a host declared through its probe. `None` is "not declared".
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Host {
    /// The name of a known host, such as `hercules`.
    pub preset: Option<String>,
    pub can: Option<Steps>,
    /// The steps after which a dead boss still waits out its respawn time.
    pub boss_timers_survive: Option<Steps>,
}

/// Keeps what both allow. Of two presets it keeps the first by name, so that order does not matter.
impl Merge for Host {
    fn merge(&mut self, other: &Self) {
        let both_allow = |ours: Option<Steps>, theirs: Option<Steps>| {
            ours.into_iter().chain(theirs).reduce(Steps::intersection)
        };
        self.preset = self.preset.iter().chain(&other.preset).min().cloned();
        self.can = both_allow(self.can, other.can);
        self.boss_timers_survive = both_allow(self.boss_timers_survive, other.boss_timers_survive);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn merged_hosts_keep_what_both_allow_and_silence_forbids_nothing() {
        let can = |steps: &[Step]| Host { can: Some(steps.to_vec().into()), ..Host::default() };
        let mut host = Host::default();
        host.merge(&can(&[Step::Evict, Step::Unload]));
        host.merge(&Host::default());
        host.merge(&can(&[Step::Evict, Step::Move]));
        assert_eq!(host, can(&[Step::Evict]));
    }
}
