//! The rules for a whole world.

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroU32;
use std::sync::Arc;

use maplens_policy::{Forecast, Keep, PolicyFile, PreloadWindow, Rule, Timeouts};
use maplens_summary::MapName;

use crate::advice::world::score::Score;
use crate::advice::world::{Period, PolicyWorld};

#[derive(Clone)]
pub(crate) struct Plan {
    /// In the order of the world's maps. `None` is no advice.
    pub timeouts: Vec<Option<Timeouts>>,
    /// By the map's place in the world.
    pub preloads: BTreeMap<usize, Vec<PreloadWindow>>,
    pub max_loaded: Option<NonZeroU32>,
    pub forecast: Option<Forecast>,
}

impl Plan {
    /// It advises these time-outs for the maps that can have advice.
    pub fn new(world: &PolicyWorld, timeouts: impl IntoIterator<Item = Timeouts>) -> Self {
        let advised = world.candidates.iter().zip(timeouts).map(|(candidate, timeouts)| {
            (!candidate.constraint.rules_out_advice()).then_some(timeouts)
        });
        let timeouts = advised.collect();
        Self { timeouts, preloads: BTreeMap::new(), max_loaded: None, forecast: None }
    }

    pub fn baseline(world: &PolicyWorld) -> Self {
        Self::new(world, world.candidates.iter().map(|map| map.baseline))
    }

    /// A map's time-outs, advised or not.
    pub fn timeouts_of(&self, world: &PolicyWorld, place: usize) -> Timeouts {
        self.timeouts[place].unwrap_or(world.candidates[place].baseline)
    }

    /// Leaves all other maps to the host's own rule.
    pub fn keep_only(&mut self, world: &PolicyWorld, is_kept: impl Fn(usize) -> bool) {
        let mut kept_keys = BTreeSet::new();
        for (place, candidate) in world.candidates.iter().enumerate() {
            if is_kept(place) {
                kept_keys.insert(candidate.map.name.key());
            } else {
                self.timeouts[place] = None;
                self.preloads.remove(&place);
            }
        }
        if let Some(forecast) = &mut self.forecast {
            forecast.maps.retain(|map| kept_keys.contains(&*MapName::key_of(&map.map)));
        }
        self.forecast.take_if(|forecast| forecast.maps.is_empty());
    }

    /// As a host would read it, with every map listed.
    pub fn file(&self, world: &PolicyWorld) -> PolicyFile {
        let maps = world.candidates.iter().zip(&self.timeouts).enumerate();
        let maps = maps.map(|(place, (candidate, timeouts))| {
            let rule = Rule {
                keep: timeouts.map_or(Keep::AsHostDoes, Keep::advised),
                has_boss: candidate.map.has_boss,
                preload: self.preloads.get(&place).cloned().unwrap_or_default(),
            };
            (candidate.map.name.clone(), rule)
        });
        PolicyFile {
            timezone: world.history.calendar.0,
            max_loaded: self.max_loaded.map(NonZeroU32::get),
            baseline: world.baseline,
            maps: maps.collect(),
            forecast: self.forecast.clone(),
            ..PolicyFile::default()
        }
    }

    pub fn score(&self, world: &PolicyWorld, period: &Period) -> Score {
        Score::of(world, period, &Arc::new(self.file(world))).0
    }
}
