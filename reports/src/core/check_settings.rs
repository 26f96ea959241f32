//! The thresholds of `check`.

use std::time::Duration;

/// A load is a mean over 15 minutes: the rest of the budget is for the rounds above it.
pub const DEFAULT_TARGET_LOAD: f64 = 0.7;

/// Players notice a shorter stall, but nobody should be woken for it.
pub const DEFAULT_MIN_STALL: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, Debug)]
pub struct CheckSettings {
    /// How far back from the last report it looks.
    pub look_back: Duration,
    pub silent_after: Duration,
    /// A server that stopped this long before the others is taken to be retired.
    pub forget_after: Duration,
    pub max_load: f64,
    pub max_overrun_share: f64,
    /// A stall this long is a problem.
    pub min_stall: Duration,
    /// How many times its earlier cost a map must reach.
    pub cost_jump: f64,
}

impl Default for CheckSettings {
    fn default() -> Self {
        Self {
            look_back: Duration::from_hours(24),
            silent_after: Duration::from_hours(1),
            forget_after: Duration::from_hours(14 * 24),
            max_load: DEFAULT_TARGET_LOAD,
            max_overrun_share: 0.001,
            min_stall: DEFAULT_MIN_STALL,
            cost_jump: 2.0,
        }
    }
}
