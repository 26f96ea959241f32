//! Reads a policy file: the JSON answer of `recommend`, or just its `maps`.

use std::collections::BTreeMap;

use maplens_summary::MapName;
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::timeouts::{NEVER, Timeouts};
use crate::model::{Policy, Settings};

/// When to evict each map's mobs and when to unload it. `maplens recommend --format json` writes
/// this with its evidence beside it; a host needs only `maps`, and should ignore other keys.
#[derive(Deserialize, JsonSchema)]
#[schemars(title = "maplens policy file")]
#[serde(expecting = "an object with a list `maps`")]
struct Document {
    /// One entry for each map. A map that is not listed stays loaded.
    maps: Vec<Entry>,
}

/// One map's policy.
#[derive(Deserialize, JsonSchema)]
#[serde(expecting = "an object with `map` and its time-outs")]
struct Entry {
    /// Compared after trimming, Unicode NFC, case folding and dropping a final `.gat`.
    map: String,
    /// The time-outs decide; `Lazy` without `unload_after_s` means the baseline's.
    policy: Option<Policy>,
    /// Seconds from the last player's leaving to the removal of the mobs; at most
    /// `unload_after_s`. With `null`, mobs stay as long as the map does.
    #[schemars(range(min = 0))]
    evict_mobs_after_s: Option<f64>,
    /// Seconds from the last player's leaving to the unloading of the map. With `null`, never.
    #[schemars(range(min = 0))]
    unload_after_s: Option<f64>,
    #[serde(flatten)]
    #[schemars(skip)]
    other_keys: BTreeMap<String, IgnoredAny>,
}

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct PolicyFileError(String);

/// Each listed map's time-outs.
#[derive(Clone, Debug, Default)]
pub struct PolicyFile(BTreeMap<MapName, Timeouts>);

impl PolicyFile {
    /// An alias in it stands for its target, unless that is listed too.
    pub fn parse(json: &str, settings: &Settings) -> Result<Self, PolicyFileError> {
        let document: Document = serde_json::from_str(json.trim_start_matches('\u{feff}'))
            .map_err(|error| PolicyFileError(error.to_string()))?;
        let mut maps = BTreeMap::new();
        for (number, entry) in (1..).zip(&document.maps) {
            let fault = |cause: &str| {
                PolicyFileError(format!("entry {number} of `maps`, {:?}: {cause}", entry.map))
            };
            let name = MapName::new(&entry.map).map_err(|error| fault(&error.to_string()))?;
            if maps.insert(name, entry.timeouts(settings).map_err(fault)?).is_some() {
                return Err(fault("this map is listed twice"));
            }
        }
        for alias in Vec::from_iter(maps.keys().cloned()) {
            if let Some(target) = settings.aliases.target_of(&alias)
                && let Some(timeouts) = maps.remove(&alias)
            {
                maps.entry(target.clone()).or_insert(timeouts);
            }
        }
        Ok(Self(maps))
    }

    /// The format, as a JSON Schema.
    pub fn schema() -> Value {
        schemars::schema_for!(Document).into()
    }

    pub(crate) fn timeouts_of(&self, map: &MapName) -> Option<Timeouts> {
        self.0.get(map).copied()
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &MapName> {
        self.0.keys()
    }
}

impl Entry {
    fn timeouts(&self, settings: &Settings) -> Result<Timeouts, &'static str> {
        // Passed over, a misspelt time-out would read as never.
        if self.other_keys.keys().any(|key| key.starts_with("unload") || key.starts_with("evict")) {
            return Err("the time-outs are named `evict_mobs_after_s` and `unload_after_s`");
        }
        let millis = |seconds: Option<f64>| match seconds {
            Some(seconds) if seconds < 0.0 => Err("a time-out cannot be negative"),
            Some(seconds) if seconds > 4e9 => Err("a time-out is over a century; null means never"),
            _ => Ok(seconds.map(|seconds| (seconds * 1000.0).round() as i64)),
        };
        let baseline = Timeouts::of(settings.baseline);
        match (self.policy, millis(self.evict_mobs_after_s)?, millis(self.unload_after_s)?) {
            (None | Some(Policy::AlwaysLoaded), None, None) => Ok(Timeouts::ALWAYS_LOADED),
            (Some(Policy::AlwaysLoaded), ..) => Err("AlwaysLoaded takes no time-outs"),
            (Some(Policy::KeepWarm), None, None) => Err("KeepWarm needs `unload_after_s`"),
            (_, Some(evict), Some(unload)) if evict > unload => {
                Err("`evict_mobs_after_s` must be at most `unload_after_s`")
            }
            (Some(Policy::Lazy), evict, None) => {
                Ok(Timeouts::new(evict.unwrap_or(baseline.evict_ms), baseline.unload_ms))
            }
            (_, evict, unload) => {
                Ok(Timeouts::new(evict.unwrap_or(NEVER), unload.unwrap_or(NEVER)))
            }
        }
    }
}
