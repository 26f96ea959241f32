//! What the operator must hear before following the advice.

use std::fmt::{self, Display, Formatter};

use crate::advice::AdviceWarning;
use crate::core::serialize_as_text;
use crate::core::units::millis;

serialize_as_text!(AdviceWarning);

impl Display for AdviceWarning {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        out.write_str(&match self {
            Self::ImpossibleGoal(goal, nearest) => format!(
                "The goal, {goal}, is impossible: occupied and busy maps, boss maps, pins, maps with \
                 too little data and the shortest time-out set the limit. The nearest possible is \
                 {nearest}."
            ),
            Self::UnusedUnloadBaseline => "--baseline-unload-after has no effect, since this host \
                 cannot unload. Set evict_mobs_after under [baseline] instead."
                .into(),
            Self::Undeclared(servers) => format!(
                "A keeper knows only what its server declares through the probe, and neither the \
                 settings nor past evictions. Before one follows a policy, declare what the server \
                 can do, what its boss timers survive, and its own time-outs: {servers}."
            ),
            Self::UnusedPin(pattern) => format!("The pin {pattern:?} matches no map."),
            Self::UnusedBossPattern(pattern) => {
                format!("The boss_maps pattern {pattern:?} matches no map.")
            }
            Self::BossesOverrulePins(maps) => format!(
                "These pins are not followed, since a boss's timer could be lost (see boss_maps, and \
                 boss_timers_survive under [host]): {maps}."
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
