//! Whether unloading, or eviction, saves enough to be advised.

use serde::Serialize;

use crate::advice::world::curve::Curve;
use crate::advice::world::{Period, PolicyWorld};

/// Savings are against every map always loaded, with its mobs.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct SavingVerdict {
    /// `None` where the data cannot say.
    pub worthwhile: Option<bool>,
    /// The share saved: of memory by unloading, of cost by eviction.
    pub saving: Option<f64>,
    /// The share of memory saved. Where all maps weigh the same, a share of maps.
    pub memory_saving: Option<f64>,
    /// The mean, where memory is known.
    pub memory_saved_bytes: Option<f64>,
}

/// The mean memory that a step frees.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Saving {
    pub share: f64,
    bytes: Option<f64>,
}

impl Saving {
    /// From each map's freed weight, curve and time-out.
    pub fn of<'a>(
        world: &PolicyWorld,
        period: &Period,
        maps: impl Iterator<Item = (f64, &'a Curve, i64)>,
    ) -> Self {
        let freed = maps.map(|(weight, curve, timeout_ms)| {
            weight * (curve.empty_ms - curve.at(timeout_ms).idle_ms) as f64
        });
        let freed: f64 = freed.sum();
        let share = freed / world.full_memory_time(period).max(1.0);
        Self { share, bytes: world.bytes(freed / period.observed_ms) }
    }

    fn is_enough(self, world: &PolicyWorld) -> bool {
        let least = world.settings.min_saving_bytes;
        world.is_enough(self.share) && self.bytes.is_none_or(|bytes| bytes >= least)
    }
}

impl SavingVerdict {
    /// Of a step that the host cannot take.
    pub(crate) const IMPOSSIBLE: Self = Self {
        worthwhile: Some(false),
        saving: None,
        memory_saving: None,
        memory_saved_bytes: None,
    };

    pub(crate) fn of_unloading(world: &PolicyWorld, memory: Saving) -> Self {
        Self { saving: Some(memory.share), ..Self::of_eviction(world, None, Some(memory)) }
    }

    /// Either saving is enough by itself.
    pub(crate) fn of_eviction(
        world: &PolicyWorld,
        tick_share: Option<f64>,
        memory: Option<Saving>,
    ) -> Self {
        let saves_ticks = tick_share.map(|share| world.is_enough(share));
        Self {
            worthwhile: saves_ticks.max(memory.map(|saving| saving.is_enough(world))),
            saving: tick_share,
            memory_saving: memory.map(|saving| saving.share),
            memory_saved_bytes: memory.and_then(|saving| saving.bytes),
        }
    }

    pub fn pays(self) -> bool {
        self.worthwhile == Some(true)
    }
}
