//! The file as JSON spells it. The doc comments of these types are the text of its schema.

use std::collections::BTreeMap;
use std::num::NonZeroU32;

use chrono_tz::Tz;
use maplens_spool::{MapName, Promise};
use serde::{Deserialize, Deserializer};

use crate::keys::{self, OtherKeys};
use crate::{
    Aliases, BASELINE, ByPattern, Forecast, Globs, Keep, NEVER, Policy, PolicyFile, PreloadWindow,
    Rule, Timeouts, millis,
};

/// One for each hour of the week.
const MAX_WINDOWS: usize = 168;

/// When to evict each map's mobs, when to unload it, and when to load it ahead. `maplens recommend`
/// writes this with its evidence beside it. One written by hand needs only `maps`.
#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "schema", schemars(title = "maplens policy file"))]
#[serde(expecting = "an object with a list `maps`")]
pub(super) struct Document {
    /// The world that it is for. The keeper of another world refuses it.
    world: Option<String>,
    /// A hash of the rules as exported. Readers work it out again, so edits need not change it.
    #[cfg_attr(feature = "schema", schemars(with = "Option<String>"))]
    version: Option<serde_json::Value>,
    /// The IANA time zone of the `preload` windows. UTC unless set.
    timezone: Option<String>,
    /// Past this many loaded maps, the empty one least likely to be needed is unloaded.
    max_loaded: Option<NonZeroU32>,
    /// What `Lazy` without a time-out means. Unless set, 300 and 900 seconds.
    baseline: Option<Setting>,
    /// One entry for each map. A name with `*` or `?` is also a pattern.
    maps: Vec<Entry>,
    /// A map that is not listed follows the map that its name, or a pattern, stands for.
    aliases: Option<BTreeMap<String, String>>,
    /// Else it follows the most specific of these entries, whose `map` is a pattern.
    patterns: Option<Vec<Entry>>,
    /// Else it follows this. Unless that is set, it follows the host's own time-outs.
    default: Option<DefaultRule>,
    /// Names and patterns of further maps that have a boss.
    boss_maps: Option<Vec<String>>,
    /// What the exported rules were expected to do, for `maplens outcome`.
    #[cfg_attr(feature = "schema", schemars(with = "Option<BTreeMap<String, Option<f64>>>"))]
    promise: Option<Promise>,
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
    /// The time-outs decide. `Lazy` without `unload_after_s` means the baseline's. With `null` and
    /// no time-out there is no advice, and `default` holds.
    #[serde(default, deserialize_with = "null_apart_from_absent")]
    #[cfg_attr(feature = "schema", schemars(with = "Option<Policy>"))]
    policy: Option<Option<Policy>>,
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

fn null_apart_from_absent<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    value: D,
) -> Result<Option<Option<T>>, D::Error> {
    Option::deserialize(value).map(Some)
}

pub(super) fn parse(json: &str) -> Result<PolicyFile, String> {
    if json.trim().is_empty() {
        return Err("it is empty".into());
    }
    let document: Document = serde_json::from_str(json).map_err(|error| error.to_string())?;
    keys::check_document(&document.other_keys)?;
    let timezone = document.timezone.map_or(Ok(Tz::UTC), |zone| {
        let unknown = |_| format!("`timezone` is {zone:?}; expected a name such as Europe/Berlin");
        zone.trim().parse().map_err(unknown)
    })?;
    let baseline = document.baseline.unwrap_or_default().keep(BASELINE);
    let baseline = baseline.map_err(|cause| format!("`baseline`: {cause}"))?;
    let baseline = baseline.and_then(Keep::timeouts).unwrap_or(BASELINE);
    let default = match document.default {
        None => Setting::default(),
        Some(DefaultRule::Kind(kind)) => Setting { policy: Some(Some(kind)), ..Setting::default() },
        Some(DefaultRule::Timeouts(setting)) => setting,
    };
    let default = default.keep(baseline).map_err(|cause| format!("`default`: {cause}"))?;
    let default = default.unwrap_or_default();

    let maps = rules("maps", document.maps, baseline, default)?;
    let mut patterns = rules("patterns", document.patterns.unwrap_or_default(), baseline, default)?;
    let listed_patterns = maps.iter().filter(|(name, _)| name.key().contains(['*', '?']));
    patterns.extend(listed_patterns.map(|(name, rule)| (name.clone(), rule.clone())));
    let patterns = patterns.into_iter().map(|(name, rule)| (name.to_string(), rule));
    let aliases = Aliases::new(document.aliases.unwrap_or_default());
    if let Some(forecast) = &document.forecast {
        forecast.validate().map_err(|cause| format!("`forecast`: {cause}"))?;
    }
    let mut file = PolicyFile {
        world: document.world.map(|world| world.trim().to_owned()),
        timezone,
        max_loaded: document.max_loaded.map(NonZeroU32::get),
        baseline,
        maps,
        aliases: aliases.map_err(|cause| format!("`aliases`: {cause}"))?,
        patterns: ByPattern::new(patterns),
        default: default.into(),
        boss_maps: Globs::new(document.boss_maps.unwrap_or_default()),
        forecast: document.forecast,
        promise: None,
        is_edited: false,
    };
    file.is_edited = document.version.is_some_and(|stated| stated != file.version().to_string());
    file.promise = document.promise.filter(|_| !file.is_edited);
    Ok(file)
}

/// `list` names the entries' place in the file.
fn rules(
    list: &str,
    entries: Vec<Entry>,
    baseline: Timeouts,
    default: Keep,
) -> Result<BTreeMap<MapName, Rule>, String> {
    let mut rules = BTreeMap::new();
    for (number, entry) in (1..).zip(entries) {
        let fault = |cause| format!("entry {number} of `{list}`, {:?}: {cause}", entry.map);
        let name = MapName::new(&entry.map).map_err(|error| fault(error.to_string()))?;
        let rule = Rule {
            keep: entry.setting.keep(baseline).map_err(fault)?.unwrap_or(default),
            has_boss: entry.has_boss.unwrap_or(false),
            preload: entry.preload.unwrap_or_default(),
        };
        if rule.preload.len() > MAX_WINDOWS {
            return Err(fault(format!("it has over {MAX_WINDOWS} `preload` windows")));
        }
        if rules.insert(name, rule).is_some() {
            return Err(fault("this map is listed twice".into()));
        }
    }
    Ok(rules)
}

impl Setting {
    /// `None` if it gives no advice.
    fn keep(&self, baseline: Timeouts) -> Result<Option<Keep>, String> {
        keys::check_rule(&self.other_keys)?;
        let checked = |key, seconds: Option<f64>| seconds.map(|s| millis(key, s)).transpose();
        let evict = checked("evict_mobs_after_s", self.evict_mobs_after_s)?;
        let unload = checked("unload_after_s", self.unload_after_s.flatten())?;
        let never_unloads = self.unload_after_s == Some(None);
        // On a host that only evicts, the eviction time-out makes a map Lazy.
        let only_evicts = evict.is_some() && never_unloads;
        let timeouts = match (self.policy.flatten(), evict, unload) {
            (None, None, None) if self.policy.is_some() || !never_unloads => return Ok(None),
            (Some(Policy::AlwaysLoaded), None, None) => return Ok(Some(Keep::AlwaysLoaded)),
            (Some(Policy::AlwaysLoaded), ..) => {
                return Err("AlwaysLoaded takes no time-outs".into());
            }
            (Some(Policy::KeepWarm), None, None) => {
                return Err("KeepWarm needs `unload_after_s`".into());
            }
            (_, Some(evict), Some(unload)) if evict > unload => {
                return Err("`evict_mobs_after_s` must be at most `unload_after_s`".into());
            }
            (Some(Policy::Lazy), evict, None) if !only_evicts => {
                Timeouts::new(evict.unwrap_or(baseline.evict_ms), baseline.unload_ms)
            }
            (_, evict, unload) => Timeouts::new(evict.unwrap_or(NEVER), unload.unwrap_or(NEVER)),
        };
        Ok(Some(Keep::For(timeouts)))
    }
}
