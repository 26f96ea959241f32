//! Which of a map's two time-outs is traded against the players' waiting.

use maplens_policy::Timeouts;
use maplens_summary::Step;

use crate::core::HostAbilities;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TunedStep {
    Unload,
    /// For a host that cannot unload. A respawn then costs what a cold load does elsewhere.
    Evict,
}

impl TunedStep {
    pub(crate) fn of(host: &HostAbilities) -> Self {
        if host.can(Step::Unload) { Self::Unload } else { Self::Evict }
    }

    pub(crate) fn step(self) -> Step {
        match self {
            Self::Unload => Step::Unload,
            Self::Evict => Step::Evict,
        }
    }

    pub(crate) fn timeout_ms(self, timeouts: Timeouts) -> i64 {
        match self {
            Self::Unload => timeouts.unload_ms,
            Self::Evict => timeouts.evict_ms,
        }
    }
}
