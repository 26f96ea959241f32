//! The file as JSON spells it. The doc comments of these types are the text of its schema.

use std::collections::BTreeMap;
use std::num::NonZeroU32;

use chrono_tz::Tz;
use maplens_spool::MapName;
use serde::{Deserialize, Deserializer};

use super::keys::{self, OtherKeys};
use super::{Forecast, NEVER, Policy, PolicyFile, PreloadWindow, Rule, Timeouts, millis};

/// One for each hour of the week.
const MAX_WINDOWS: usize = 168;

/// When to evict each map's mobs, when to unload it, and when to load it ahead. `maplens recommend`
/// writes this with its evidence beside it. A host needs only `maps`, and should ignore other keys.
#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "schema", schemars(title = "maplens policy file"))]
#[serde(expecting = "an object with a list `maps`")]
pub(super) struct Document {
    /// The world that it is for. The keeper of another world refuses it.
    world: Option<String>,
    /// A hash of the rules as exported. Readers work it out again, so edits need not change it.
    #[serde(rename = "version")]
    #[cfg_attr(feature = "schema", schemars(with = "Option<String>"))]
    _version: Option<serde::de::IgnoredAny>,
    /// The IANA time zone of the `preload` windows. UTC unless set.
    timezone: Option<String>,
    /// Past this many loaded maps, the empty one least likely to be needed is unloaded.
    max_loaded: Option<NonZeroU32>,
    /// For maps that are not listed. AlwaysLoaded unless set.
    default: Option<DefaultRule>,
    /// One entry for each map.
    maps: Vec<Entry>,
    /// Replaces `unload_after_s` for the maps that it lists.
    forecast: Option<Forecast>,
    #[serde(flatten)]
    #[cfg_attr(feature = "schema", schemars(skip))]
    other_keys: OtherKeys,
}

#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(untagged, expecting = "`default` must be AlwaysLoaded, Lazy, or an object with time-outs")]
enum DefaultRule {
    Kind(Policy),
    Timeouts(Setting),
}

#[derive(Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
struct Setting {
    /// The time-outs decide. `Lazy` without `unload_after_s` means the baseline's.
    policy: Option<Policy>,
    /// Seconds from the last player's leaving to the removal of the mobs; at most
    /// `unload_after_s`. With `null`, mobs stay as long as the map does.
    #[cfg_attr(feature = "schema", schemars(range(min = 0)))]
    evict_mobs_after_s: Option<f64>,
    /// Seconds from the last player's leaving to the unloading of the map. With `null`, never.
    #[serde(default, deserialize_with = "null_apart_from_absent")]
    #[cfg_attr(feature = "schema", schemars(range(min = 0), with = "Option<f64>"))]
    unload_after_s: Option<Option<f64>>,
    #[serde(flatten)]
    #[cfg_attr(feature = "schema", schemars(skip))]
    other_keys: OtherKeys,
}

/// One map's policy.
#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(expecting = "an object with `map` and its time-outs")]
struct Entry {
    /// Compared after trimming, Unicode NFC, case folding and dropping a final `.gat`.
    map: String,
    /// A boss lives here: the keeper takes no step that the host's boss timers would not survive.
    has_boss: Option<bool>,
    /// Times of the week at which it is loaded, with its mobs, even if it is empty.
    preload: Option<Vec<PreloadWindow>>,
    #[serde(flatten)]
    setting: Setting,
}

fn null_apart_from_absent<'de, D: Deserializer<'de>>(
    value: D,
) -> Result<Option<Option<f64>>, D::Error> {
    Option::deserialize(value).map(Some)
}

pub(super) fn parse(json: &str, baseline: Timeouts) -> Result<PolicyFile, String> {
    if json.trim().is_empty() {
        return Err("it is empty".into());
    }
    let document: Document = serde_json::from_str(json).map_err(|error| error.to_string())?;
    keys::check_document(&document.other_keys)?;
    let timezone = document.timezone.map_or(Ok(Tz::UTC), |zone| {
        let unknown = |_| format!("`timezone` is {zone:?}; expected a name such as Europe/Berlin");
        zone.trim().parse().map_err(unknown)
    })?;
    let default = match document.default {
        None => Setting::default(),
        Some(DefaultRule::Kind(policy)) => Setting { policy: Some(policy), ..Setting::default() },
        Some(DefaultRule::Timeouts(setting)) => setting,
    };
    let default = default.timeouts(baseline).map_err(|cause| format!("`default`: {cause}"))?;
    let mut maps = BTreeMap::new();
    for (number, entry) in (1..).zip(document.maps) {
        let fault = |cause| format!("entry {number} of `maps`, {:?}: {cause}", entry.map);
        let name = MapName::new(&entry.map).map_err(|error| fault(error.to_string()))?;
        let rule = Rule {
            timeouts: entry.setting.timeouts(baseline).map_err(fault)?,
            has_boss: entry.has_boss.unwrap_or(false),
            preload: entry.preload.unwrap_or_default(),
        };
        if rule.preload.len() > MAX_WINDOWS {
            return Err(fault(format!("it has over {MAX_WINDOWS} `preload` windows")));
        }
        if maps.insert(name, rule).is_some() {
            return Err(fault("this map is listed twice".into()));
        }
    }
    if let Some(forecast) = &document.forecast {
        forecast.validate().map_err(|cause| format!("`forecast`: {cause}"))?;
    }
    Ok(PolicyFile {
        world: document.world.map(|world| world.trim().to_owned()),
        timezone,
        max_loaded: document.max_loaded.map(NonZeroU32::get),
        default: default.into(),
        maps,
        forecast: document.forecast,
    })
}

impl Setting {
    fn timeouts(&self, baseline: Timeouts) -> Result<Timeouts, String> {
        keys::check_rule(&self.other_keys)?;
        let evict = self.evict_mobs_after_s.map(|s| millis("evict_mobs_after_s", s)).transpose()?;
        let unload =
            self.unload_after_s.flatten().map(|s| millis("unload_after_s", s)).transpose()?;
        // On a host that only evicts, the eviction time-out makes a map Lazy.
        let only_evicts = evict.is_some() && self.unload_after_s == Some(None);
        match (self.policy, evict, unload) {
            (None | Some(Policy::AlwaysLoaded), None, None) => Ok(Timeouts::NEVER),
            (Some(Policy::AlwaysLoaded), ..) => Err("AlwaysLoaded takes no time-outs".into()),
            (Some(Policy::KeepWarm), None, None) => Err("KeepWarm needs `unload_after_s`".into()),
            (_, Some(evict), Some(unload)) if evict > unload => {
                Err("`evict_mobs_after_s` must be at most `unload_after_s`".into())
            }
            (Some(Policy::Lazy), evict, None) if !only_evicts => {
                Ok(Timeouts::new(evict.unwrap_or(baseline.evict_ms), baseline.unload_ms))
            }
            (_, evict, unload) => {
                Ok(Timeouts::new(evict.unwrap_or(NEVER), unload.unwrap_or(NEVER)))
            }
        }
    }
}
