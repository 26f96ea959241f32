//! Named loops: sequences of rounds, each with its own budget.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use crate::clock::nanos;
use crate::cost::{CostKind, Phase};
use crate::loop_state::LoopState;
use crate::map::Map;
use crate::recorder::Recorder;

/// A registered loop. Cheap to clone, and usable from any thread. The default is a no-op.
///
/// The cheapest way to record is a [`Recorder`]. The other hooks are for costs that arise outside
/// the loop's own code, and for simulations.
#[derive(Clone, Default)]
pub struct Loop(pub(crate) Option<Arc<LoopState>>);

impl Loop {
    /// A handle that records nothing.
    pub const fn noop() -> Self {
        Self(None)
    }

    /// Begins a round, which ends and is recorded when the result is dropped.
    #[inline]
    pub fn begin_round(&self) -> Recorder<'_> {
        Recorder::begin(self.0.as_deref(), true)
    }

    /// A recorder that counts no round: for each worker of a loop with several threads, and for a
    /// host that times its own rounds. It may be kept for as long as the loop runs.
    #[inline]
    pub fn recorder(&self) -> Recorder<'_> {
        Recorder::begin(self.0.as_deref(), false)
    }

    /// A round ends now, and took this long, not counting its sleep.
    #[inline]
    pub fn round(&self, took: Duration) {
        self.round_weighted(took, 1);
    }

    /// One sampled round that stands for `weight` like it.
    #[inline]
    pub fn round_weighted(&self, took: Duration, weight: u32) {
        if let Some(state) = &self.0 {
            state.report_round(nanos(took), weight);
        }
    }

    /// The loop stops on purpose, until its next round. Otherwise a loop with a budget that begins
    /// no round for ten seconds is hung.
    pub fn pause(&self) {
        if let Some(state) = &self.0 {
            state.expect_next_round(None);
        }
    }

    /// [`Map::tick_weighted`], in this loop.
    #[inline]
    pub fn tick_weighted(&self, map: &Map, took: Duration, weight: u32) {
        if let Some(state) = &self.0 {
            map.record(Some(state), CostKind::Tick, nanos(took), weight);
        }
    }

    /// [`Map::phase_work`], in this loop.
    #[inline]
    pub fn work(&self, map: &Map, phase: Phase, took: Duration) {
        if let Some(state) = &self.0 {
            map.record(Some(state), CostKind::Work(phase), nanos(took), 1);
        }
    }
}

impl fmt::Debug for Loop {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_tuple("Loop")
            .field(&self.0.as_ref().and_then(|state| state.name.as_ref()))
            .finish()
    }
}
