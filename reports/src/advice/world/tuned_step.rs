//! Which of a map's two time-outs is traded against the players' waiting.

use maplens_policy::Timeouts;
use maplens_summary::Step;

use crate::core::{HostAbilities, Settings};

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

/// The settings' baseline, without the steps that the host cannot take.
pub(crate) fn baseline_for(host: &HostAbilities, settings: &Settings) -> Timeouts {
    host.for_keeper().allowed(settings.baseline.timeouts(), false)
}
