//! What a host says of a map or a loop when it registers one.

use std::time::Duration;

use crate::clock::nanos;

/// What is known of a map when it is [registered](crate::Probe::register_with).
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct MapOptions {
    pub(crate) is_instance: bool,
    pub(crate) has_boss: bool,
}

impl MapOptions {
    /// A normal map with no boss.
    pub fn new() -> Self {
        Self::default()
    }

    /// The name is a template's, and this is one more copy of it.
    pub fn instance(self, is_instance: bool) -> Self {
        Self { is_instance, ..self }
    }

    /// A boss lives here, so the map is never advised to unload while that could reset its timer.
    pub fn boss(self, has_boss: bool) -> Self {
        Self { has_boss, ..self }
    }
}

/// What is known of a loop when it is [registered](crate::Probe::register_loop).
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct LoopOptions {
    pub(crate) budget_ns: u64,
    pub(crate) threads: u32,
}

impl LoopOptions {
    /// A loop that starts a round every `budget`. Its load is the share of that which it uses.
    pub fn with_budget(budget: Duration) -> Self {
        Self { budget_ns: nanos(budget), threads: 1 }
    }

    /// A loop that runs whenever there is work. Its load is the share of time that it is busy.
    pub fn event_driven() -> Self {
        Self::with_budget(Duration::ZERO)
    }

    /// How many threads work for the loop at the same time. Default: 1, which is also right for a
    /// loop that moves between a pool's threads.
    pub fn threads(self, threads: u32) -> Self {
        Self { threads: threads.max(1), ..self }
    }
}
