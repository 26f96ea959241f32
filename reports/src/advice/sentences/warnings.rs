//! What the operator must hear before following the advice.

use std::fmt::{self, Display, Formatter};

use crate::advice::{AdviceWarning, MemoryBudget, TunedStep};
use crate::core::serialize_as_text;
use crate::core::units::{bytes, counted, millis};

serialize_as_text!(AdviceWarning);

impl Display for AdviceWarning {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        out.write_str(&match self {
            Self::ImpossibleGoal(goal, nearest) => format!(
                "The goal, {goal}, is impossible: occupied and busy maps, boss maps, pins, maps with \
                 too little data and the shortest time-out set the limit. The nearest possible is \
                 {nearest}."
            ),
            Self::PeakOverBudget(peak, terms) => {
                let peak = match (peak, terms.tuned) {
                    (MemoryBudget::Maps(maps), TunedStep::Unload) => counted(*maps as u64, "map"),
                    _ => terms.amount(*peak),
                };
                let remedy = terms.either(" To cap the maps loaded at once, use --max-loaded.", "");
                format!("The budget caps the average; the peak would have been {peak}.{remedy}")
            }
            Self::NoBossInformation => "There is no boss information, so boss maps cannot be \
                 protected: a boss may respawn early once its map has been emptied. Import a \
                 catalog with boss_spawns, or set boss_maps."
                .into(),
            Self::UnusedUnloadBaseline => "--baseline-unload-after has no effect, since this host \
                 cannot unload. Set evict_mobs_after under [baseline] instead."
                .into(),
            Self::UndoesEviction { maps, mob_bytes } => format!(
                "For lack of evidence, the policy keeps the mobs of {} that the host evicts today. \
                 Following it would take {} memory, so wait for more days.",
                counted(*maps, "map"),
                mob_bytes.map_or("more".into(), |size| format!("up to {} more", bytes(size))),
            ),
            Self::UnusedPin(pattern) => format!("The pin {pattern:?} matches no map."),
            Self::UnusedBossPattern(pattern) => {
                format!("The boss_maps pattern {pattern:?} matches no map.")
            }
            Self::BossesOverrulePins(maps) => format!(
                "Boss maps stay loaded against their pins, since their timers would be lost \
                 (see boss_timers_survive under [host]): {maps}."
            ),
            Self::PreloadedCrowds(maps) => format!(
                "The policy loads these maps ahead of their weekly crowd. On a host that does not \
                 use the keeper, load them yourself, or pin them: {maps}."
            ),
            Self::WaitingCrowds(maps) => format!(
                "A weekly crowd would wait for these maps, at a time that is not known; load them \
                 ahead, or pin them: {maps}."
            ),
            Self::Polled { interval_ms } => format!(
                "Polls every {} miss shorter visits and cannot judge a shorter time-out, so real \
                 waits will differ.",
                millis(*interval_ms as f64)
            ),
            Self::TuningDidWorse => "On the test days, a time-out for each map did worse than one \
                 for all: the way maps are used may have changed. Prefer the setting for all maps, \
                 or a later window."
                .into(),
        })
    }
}
