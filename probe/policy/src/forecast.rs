//! The `forecast` section. The doc comments of these types are the text of its schema.

use std::collections::BTreeSet;

use maplens_spool::MapName;
use serde::{Deserialize, Serialize};

/// More sources do not make a better forecast.
pub const MAX_SOURCES: usize = 8;

/// Keeps an empty map loaded, or loads it ahead, while the players on other maps make an arrival
/// likely. Rates are arrivals an hour.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Forecast {
    /// Seconds between decisions, which fall on multiples of this in Unix time.
    pub sweep_s: u32,
    /// An empty map of weight 1 is unloaded when it expects fewer arrivals an hour than this.
    pub keep_rate: f32,
    /// It is loaded ahead when it expects this many: at least `keep_rate`. With `null`, never.
    pub preload_rate: Option<f32>,
    /// Seconds in which a player who has just arrived on a map settles there.
    pub settle_s: u32,
    /// What a settled player counts for, beside 1 for one who has just arrived.
    pub settled_share: f32,
    /// Seconds in which `return_rate` fades once a map is empty.
    pub return_s: u32,
    /// A map is also kept while its mean expectation over this many seconds reaches `keep_rate`.
    pub mean_s: u32,
    /// The maps that it decides. The others keep their time-outs.
    pub maps: Vec<MapForecast>,
}

/// Where one map's players come from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct MapForecast {
    /// Named as in `maps`.
    pub map: String,
    /// Its memory against the average map's. A heavier map needs that many times the arrivals.
    pub weight: f32,
    /// It is kept for at least this many seconds after its last player has left.
    pub min_idle_s: u32,
    /// Arrivals for each player anywhere on the server: logins, and moves from other maps.
    pub server_rate: f32,
    /// Further arrivals just after it has emptied.
    pub return_rate: f32,
    /// At most eight.
    pub sources: Vec<Source>,
}

/// A map that players come from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Source {
    /// Named as in `maps`.
    pub map: String,
    /// Arrivals for each player on it.
    pub rate: f32,
}

impl Forecast {
    /// The keys of the maps that it decides.
    pub fn keys(&self) -> BTreeSet<String> {
        self.maps.iter().map(|map| MapName::key_of(&map.map)).collect()
    }

    pub(super) fn validate(&self) -> Result<(), String> {
        if !(1..=86_400).contains(&self.sweep_s) {
            return Err("`sweep_s` must be 1 to 86,400".into());
        }
        if !(0.0..=1.0).contains(&self.settled_share) {
            return Err("`settled_share` must be 0 to 1".into());
        }
        check_rate("keep_rate", self.keep_rate)?;
        if self.preload_rate.is_some_and(|rate| rate < self.keep_rate || !rate.is_finite()) {
            return Err("`preload_rate` must be at least `keep_rate`".into());
        }
        let mut listed = BTreeSet::new();
        for (number, map) in (1..).zip(&self.maps) {
            let fault = |cause| format!("entry {number} of `maps`, {:?}: {cause}", map.map);
            if !listed.insert(map.validate().map_err(fault)?) {
                return Err(fault("this map is listed twice".into()));
            }
        }
        Ok(())
    }
}

impl MapForecast {
    fn validate(&self) -> Result<MapName, String> {
        if !(1e-6..=1e6).contains(&self.weight) {
            return Err("`weight` must be a millionth to a million".into());
        }
        if self.sources.len() > MAX_SOURCES {
            return Err(format!("it has over {MAX_SOURCES} sources"));
        }
        check_rate("server_rate", self.server_rate)?;
        check_rate("return_rate", self.return_rate)?;
        for source in &self.sources {
            MapName::new(&source.map).map_err(|error| format!("a source: {error}"))?;
            check_rate("rate", source.rate)?;
        }
        MapName::new(&self.map).map_err(|error| error.to_string())
    }
}

fn check_rate(key: &str, rate: f32) -> Result<(), String> {
    if (0.0..=1e9).contains(&rate) { Ok(()) } else { Err(format!("`{key}` must be 0 to 1e9")) }
}
