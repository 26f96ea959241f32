//! What the game server can do with its maps, from the settings and from what its probe declared.

use maplens_policy::Timeouts;
use maplens_policy::decide::Abilities;
pub use maplens_spool::Preset;
use maplens_summary::{Host, Merge, Step, Steps};
use serde::Serialize;

use super::{History, Settings};

/// Bytes of memory, for estimating a map's from the catalog.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct UnitSizes {
    pub map: f64,
    pub cell: f64,
    pub mob: f64,
    pub npc: f64,
}

impl UnitSizes {
    /// A guess at the proportions: walkability and paths by cell, state by creature.
    const GENERIC: Self = Self { map: 65_536.0, cell: 16.0, mob: 4096.0, npc: 2048.0 };
    /// What Hercules v2026.07 allocates on x86-64.
    const HERCULES: Self = Self { map: 8192.0, cell: 2.25, mob: 8192.0, npc: 512.0 };
    /// What rAthena of February 2026 allocates on x86-64.
    const RATHENA: Self = Self { map: 5464.0, cell: 2.25, mob: 3200.0, npc: 1950.0 };
}

/// The `[host]` settings.
#[derive(Clone, Copy, Debug, Default)]
pub struct HostSettings {
    pub preset: Option<Preset>,
    pub can: Option<Steps>,
    pub boss_timers_survive: Option<Steps>,
}

impl HostSettings {
    /// Whether these alone say that the host cannot take a step.
    pub fn rules_out(self, step: Step) -> bool {
        self.filled().can.is_some_and(|can| !can.contains(step))
    }

    /// With the preset's values for the keys that are not set.
    fn filled(self) -> Host {
        let mut host = Host::new();
        host.can = self.can;
        host.boss_timers_survive = self.boss_timers_survive;
        host.or(self.preset.map(Preset::host).unwrap_or_default())
    }
}

/// Where a fact about the host comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Declared {
    Settings,
    Probe,
    /// Nothing says, so the default holds. Answers should say so.
    Assumed,
}

/// The abilities that every answer keeps to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct HostAbilities {
    pub preset: Option<Preset>,
    /// Of evict, unload and move. All, unless declared.
    pub can: Steps,
    pub can_source: Declared,
    /// None, unless declared.
    pub boss_timers_survive: Steps,
    pub boss_timers_source: Declared,
}

impl HostAbilities {
    /// The settings override the probes. Where servers differ, only what all allow counts.
    pub fn of(history: &History, settings: &Settings) -> Self {
        let mut probed = Host::default();
        let mut probed_preset = None;
        for server in history.servers.iter().filter(|server| !server.is_gateway) {
            let declared = &server.summary.host;
            // A preset that there is not stands for nothing. Advice refuses it.
            probed.merge(&declared.filled().unwrap_or_else(|_| declared.clone()));
            probed_preset = probed_preset.or(declared.known_preset().ok().flatten());
        }
        let set = settings.host.filled();
        let first = |set: Option<Steps>, probed: Option<Steps>, default| match (set, probed) {
            (Some(steps), _) => (steps, Declared::Settings),
            (None, Some(steps)) => (steps, Declared::Probe),
            (None, None) => (default, Declared::Assumed),
        };
        let possible = Steps::from_iter([Step::Evict, Step::Unload, Step::Move]);
        let (can, can_source) = first(set.can, probed.can, possible);
        let durable = settings.durable_boss_timers.then_some(Steps::ALL);
        let (boss_timers_survive, boss_timers_source) =
            first(durable.or(set.boss_timers_survive), probed.boss_timers_survive, Steps::NONE);
        Self {
            preset: settings.host.preset.or(probed_preset),
            can: can.intersection(possible),
            can_source,
            boss_timers_survive,
            boss_timers_source,
        }
    }

    pub fn can(&self, step: Step) -> bool {
        self.can.contains(step)
    }

    /// Whether a dead boss still waits out its respawn time after this step.
    pub fn is_safe_for_bosses(&self, step: Step) -> bool {
        self.boss_timers_survive.contains(step)
    }

    /// In the form that the keeper's rules take, for a host with no time-outs of its own.
    pub fn for_keeper(&self) -> Abilities {
        let Self { can, boss_timers_survive, .. } = *self;
        Abilities { can, boss_timers_survive, own_timeouts: Timeouts::NEVER }
    }

    pub fn unit_sizes(&self) -> UnitSizes {
        match self.preset {
            Some(Preset::Hercules) => UnitSizes::HERCULES,
            Some(Preset::Rathena) => UnitSizes::RATHENA,
            Some(Preset::AthenaNet) | None => UnitSizes::GENERIC,
        }
    }
}
