//! The rules for a whole world.

use std::collections::BTreeMap;
use std::num::NonZeroU32;

use maplens_policy::{Forecast, PolicyFile, PreloadWindow, Rule, Timeouts};

use crate::advice::world::score::Score;
use crate::advice::world::{Period, PolicyWorld};

#[derive(Clone, Default)]
pub(crate) struct Plan {
    /// In the order of the world's maps.
    pub timeouts: Vec<Timeouts>,
    /// By the map's place in the world.
    pub preloads: BTreeMap<usize, Vec<PreloadWindow>>,
    pub max_loaded: Option<NonZeroU32>,
    pub forecast: Option<Forecast>,
}

impl Plan {
    pub fn baseline(world: &PolicyWorld) -> Self {
        Self {
            timeouts: world.subjects.iter().map(|map| map.baseline).collect(),
            ..Self::default()
        }
    }

    /// As a host would read it.
    pub fn file(&self, world: &PolicyWorld) -> PolicyFile {
        let maps = world.subjects.iter().zip(&self.timeouts).enumerate();
        let maps = maps.map(|(at, (subject, &timeouts))| {
            let preload = self.preloads.get(&at).cloned().unwrap_or_default();
            (subject.map.name.clone(), Rule { timeouts, has_boss: subject.map.has_boss, preload })
        });
        PolicyFile {
            timezone: world.history.calendar.0,
            max_loaded: self.max_loaded.map(NonZeroU32::get),
            maps: maps.collect(),
            forecast: self.forecast.clone(),
            ..PolicyFile::default()
        }
    }

    pub fn score(&self, world: &PolicyWorld, period: &Period) -> Score {
        Score::of(world, period, &self.file(world)).0
    }
}
