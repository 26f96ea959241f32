//! What a host allows a policy to do.

use maplens_spool::{Host, NEVER, Step, Steps, Timeouts, UnknownPreset};

use crate::Keep;

/// What a host can do, what its boss timers survive, and what it does without advice.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Abilities {
    pub can: Steps,
    pub boss_timers_survive: Steps,
    pub own_timeouts: Timeouts,
}

impl Abilities {
    /// Rules nothing out.
    pub const ALL: Self =
        Self { can: Steps::ALL, boss_timers_survive: Steps::ALL, own_timeouts: Timeouts::NEVER };

    /// Unless it or its preset says otherwise, a host can do anything, loses its boss timers by
    /// doing so, and lets no map go of its own accord.
    pub fn of(host: &Host) -> Result<Self, UnknownPreset> {
        let host = host.filled()?;
        Ok(Self {
            can: host.can.unwrap_or(Steps::ALL),
            boss_timers_survive: host.boss_timers_survive.unwrap_or(Steps::NONE),
            own_timeouts: host.timeouts.unwrap_or(Timeouts::NEVER),
        })
    }

    /// The time-outs that a keeper follows for a map.
    pub fn followed(self, keep: Keep, has_boss: bool) -> Timeouts {
        self.allowed(keep.timeouts().unwrap_or(self.own_timeouts), has_boss)
    }

    /// A rule's time-outs without the steps that the host cannot take, or that would lose a boss's
    /// timer. Where only unloading is ruled out, the mobs still go.
    pub fn allowed(self, timeouts: Timeouts, has_boss: bool) -> Timeouts {
        let only_if = |step, timeout_ms| {
            let is_safe = !has_boss || self.boss_timers_survive.contains(step);
            if self.can.contains(step) && is_safe { timeout_ms } else { NEVER }
        };
        Timeouts::new(
            only_if(Step::Evict, timeouts.evict_ms),
            only_if(Step::Unload, timeouts.unload_ms),
        )
    }
}
