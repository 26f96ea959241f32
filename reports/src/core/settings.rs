//! What the operator has said about their world.

use std::time::Duration;

pub use maplens_policy::Policy;
use maplens_policy::{NEVER, Timeouts};
use maplens_summary::{Budget, MapName};

use super::{Aliases, ByPattern, Globs, HostSettings};

/// A map that is occupied for this share of its observed time is busy.
pub const BUSY_OCCUPANCY: f64 = 0.8;

/// The one rule for all maps that advice is compared with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Baseline {
    /// At most `unload_after`.
    pub evict_mobs_after: Duration,
    pub unload_after: Duration,
}

impl Baseline {
    pub fn timeouts(self) -> Timeouts {
        let millis = |duration: Duration| duration.as_millis().try_into().unwrap_or(NEVER);
        Timeouts::new(millis(self.evict_mobs_after), millis(self.unload_after))
    }
}

/// What the operator has fixed for a map.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pin {
    /// Its time-outs are tuned within this kind.
    Kind(Policy),
    /// It is unloaded after this long or, on a host that cannot unload, evicted.
    After(Duration),
    Exactly(Timeouts),
}

#[derive(Clone, Debug)]
pub struct Settings {
    pub tick_budget: Duration,
    /// How many maps a server can tick at once.
    pub tick_threads: u32,
    /// A shorter round is no stall, whatever its loop's budget.
    pub stall_after: Option<Duration>,
    /// Read these two through [`HostAbilities`](super::HostAbilities).
    pub host: HostSettings,
    /// Boss timers survive eviction, unloading, restarts and moves.
    pub durable_boss_timers: bool,
    /// What the host does with an empty map today.
    pub own_timeouts: Option<Timeouts>,
    /// Maps with a boss that nothing else tells of. Set, even to nothing, it says that there are
    /// no others.
    pub boss_maps: Option<Globs>,
    /// The observed time that a map needs before anything is concluded about it.
    pub min_evidence: Duration,
    /// For imports: a longer time without rows is unobserved. `None` leaves it as it was.
    pub longest_silence: Option<Duration>,
    /// The share that unloading or eviction must save, against always loaded, to be advised.
    pub min_saving: f64,
    /// A saving of memory must also come to this much.
    pub min_saving_bytes: f64,
    /// A saving of the players' waiting must come to this much a day.
    pub min_saving_wait: Duration,
    /// No advised time-out is shorter.
    pub min_timeout: Duration,
    pub baseline: Baseline,
    /// Unless the operator chose the baseline, a host's own time-outs take its place.
    pub is_baseline_chosen: bool,
    pub pins: ByPattern<Pin>,
    pub aliases: Aliases,
    pub check: super::CheckSettings,
    /// Read these through [`stated_size`](Self::stated_size).
    pub sizes: super::StatedSizes,
    pub prices: super::Prices,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            tick_budget: Duration::from_millis(100),
            tick_threads: 1,
            stall_after: None,
            host: HostSettings::default(),
            durable_boss_timers: false,
            own_timeouts: None,
            boss_maps: None,
            // A week, less its maintenance: every weekly event has then had its turn.
            min_evidence: Duration::from_hours(6 * 24),
            longest_silence: None,
            min_saving: 0.1,
            min_saving_bytes: 8.0 * 1024.0 * 1024.0,
            min_saving_wait: Duration::from_secs(10),
            min_timeout: Duration::from_mins(1),
            baseline: Baseline {
                evict_mobs_after: Duration::from_mins(5),
                unload_after: Duration::from_mins(15),
            },
            is_baseline_chosen: false,
            pins: ByPattern::default(),
            aliases: Aliases::default(),
            check: Default::default(),
            sizes: Default::default(),
            prices: Default::default(),
        }
    }
}

impl Settings {
    /// That of a loop which declares none.
    pub fn budget(&self) -> Budget {
        let round_ns = self.tick_budget.as_nanos().try_into().unwrap_or(u64::MAX);
        Budget { round_ns, threads: self.tick_threads }
    }

    /// A name beats a pattern. An alias also has the pin of the map that it stands for.
    pub fn pin_of(&self, map: &MapName) -> Option<Pin> {
        let names = || std::iter::once(map).chain(self.aliases.target_of(map));
        let by_name = names().find_map(|name| self.pins.exactly(name));
        by_name.or_else(|| names().find_map(|name| self.pins.get(name))).copied()
    }

    /// Whether `boss_maps` holds a map, or the map that it is an alias of.
    pub fn lists_as_boss_map(&self, map: &MapName) -> bool {
        let mut names = std::iter::once(map).chain(self.aliases.target_of(map));
        self.boss_maps.as_ref().is_some_and(|globs| names.any(|name| globs.matches(name)))
    }

    pub fn min_evidence_ms(&self) -> i64 {
        self.min_evidence.as_millis().try_into().unwrap_or(i64::MAX)
    }
}
