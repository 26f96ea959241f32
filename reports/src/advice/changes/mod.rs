//! How one policy differs from another.

mod refresh;

use std::collections::{BTreeMap, BTreeSet};

use maplens_policy::{Forecast, Keep, Policy, PolicyFile, PreloadWindow, Rule, Timeouts};
use maplens_summary::MapName;
pub use refresh::{Objection, objection};
use serde::Serialize;

use super::timeouts::seconds;

/// A kind of policy with its time-outs. All three are `None` where there is no advice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Setting {
    pub policy: Option<Policy>,
    /// `None` is never.
    pub evict_mobs_after_s: Option<u64>,
    /// `None` is never.
    pub unload_after_s: Option<u64>,
}

impl Setting {
    pub(crate) fn of(timeouts: Option<Timeouts>, baseline: Timeouts) -> Self {
        Self {
            policy: timeouts.map(|timeouts| Policy::of(timeouts, baseline)),
            evict_mobs_after_s: timeouts.and_then(|timeouts| seconds(timeouts.evict_ms)),
            unload_after_s: timeouts.and_then(|timeouts| seconds(timeouts.unload_ms)),
        }
    }
}

/// All that a file says of one map.
#[derive(Clone, Debug, Serialize)]
pub struct MapSetting {
    #[serde(flatten)]
    pub setting: Setting,
    pub has_boss: bool,
    pub preload: Vec<PreloadWindow>,
}

impl MapSetting {
    fn of(rule: &Rule, has_boss: bool, file: &PolicyFile) -> Self {
        let mut setting = Setting::of(rule.keep.timeouts(), file.baseline);
        if rule.keep == Keep::For(Timeouts::NEVER) {
            // It is never let go, but neither is it loaded ahead.
            setting.policy = Some(Policy::KeepWarm);
        }
        Self { setting, has_boss, preload: rule.preload.clone() }
    }
}

/// A map, or a pattern, that two files treat differently.
#[derive(Clone, Debug, Serialize)]
pub struct PolicyChange {
    pub map: String,
    /// `None` for a map of which the earlier file says nothing.
    pub from: Option<MapSetting>,
    /// `None` for a map of which the later file says nothing.
    pub to: Option<MapSetting>,
}

#[derive(Clone, Debug, Serialize)]
pub struct PolicyDiff {
    pub from_version: String,
    pub to_version: String,
    pub changes: Vec<PolicyChange>,
    /// Of all that is not one map's.
    pub other_changes: Vec<String>,
}

impl PolicyDiff {
    pub fn of(old: &PolicyFile, new: &PolicyFile) -> Self {
        let names: BTreeSet<&MapName> = new.names().chain(old.names()).collect();
        let maps = names.into_iter().filter_map(|name| {
            let differs = |old: &PolicyFile, new: &PolicyFile| {
                let [before, after] = [old, new].map(|file| file.rule_of(name));
                (before.keep, &before.preload) != (after.keep, &after.preload)
                    || old.has_boss(name) != new.has_boss(name)
            };
            let setting = |file: &PolicyFile| {
                let rule = file.own_rule_of(name);
                let rule = rule.or(Some(&file.default).filter(|rule| **rule != Rule::default()))?;
                Some(MapSetting::of(rule, file.has_boss(name), file))
            };
            let change =
                || PolicyChange { map: name.to_string(), from: setting(old), to: setting(new) };
            differs(old, new).then(change)
        });
        Self {
            from_version: old.version().to_string(),
            to_version: new.version().to_string(),
            changes: maps.chain(changed_patterns(old, new)).collect(),
            other_changes: other_changes(old, new),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.changes.is_empty() && self.other_changes.is_empty()
    }
}

/// Those that `maps` lists are among the maps.
fn changed_patterns(old: &PolicyFile, new: &PolicyFile) -> Vec<PolicyChange> {
    let mut rules = BTreeMap::<String, [Option<&Rule>; 2]>::new();
    for (side, file) in [old, new].into_iter().enumerate() {
        for (pattern, rule) in file.patterns.iter() {
            let key = MapName::key_of(pattern);
            if !file.maps.contains_key(&*key) {
                rules.entry(key).or_default()[side] = Some(rule);
            }
        }
    }
    let changed = rules.into_iter().filter(|(_, [before, after])| before != after);
    let changes = changed.map(|(map, [before, after])| PolicyChange {
        map,
        from: before.map(|rule| MapSetting::of(rule, rule.has_boss, old)),
        to: after.map(|rule| MapSetting::of(rule, rule.has_boss, new)),
    });
    changes.collect()
}

fn other_changes(old: &PolicyFile, new: &PolicyFile) -> Vec<String> {
    type TextOf<'a> = dyn Fn(&PolicyFile) -> String + 'a;
    let list = |items: Vec<String>| if items.is_empty() { "none".into() } else { items.join(", ") };
    let parts: [(&str, &TextOf); 5] = [
        ("world", &|file| file.world.clone().unwrap_or("any".into())),
        ("default", &|file| MapSetting::of(&file.default, false, file).to_string()),
        ("max_loaded", &|file| file.max_loaded.map_or("none".into(), |most| most.to_string())),
        ("boss_maps", &|file| list(file.boss_maps.texts().map(str::to_owned).collect())),
        ("timezone", &|file| file.timezone.name().to_owned()),
    ];
    let has_windows = |file: &PolicyFile| file.maps.values().any(|rule| !rule.preload.is_empty());
    let mut changes = Vec::new();
    for (key, text_of) in parts {
        let [before, after] = [old, new].map(text_of);
        if before != after && (key != "timezone" || has_windows(old) && has_windows(new)) {
            changes.push(format!("{key}: was {before}, now {after}"));
        }
    }
    let [before, after] = [old, new].map(|file| BTreeMap::from_iter(file.aliases.pairs()));
    for alias in before.keys().chain(after.keys()).collect::<BTreeSet<_>>() {
        let [was, now] = [&before, &after].map(|aliases| aliases.get(alias));
        if was != now {
            let [was, now] = [was, now].map(|map| map.map_or("none", |map| map.spelling()));
            changes.push(format!("alias {alias}: was {was}, now {now}"));
        }
    }
    changes.extend(changed_forecast(old.forecast.as_ref(), new.forecast.as_ref()));
    changes
}

fn changed_forecast(old: Option<&Forecast>, new: Option<&Forecast>) -> Vec<String> {
    let [before, after] =
        [old, new].map(|forecast| forecast.map(Forecast::keys).unwrap_or_default());
    let mut changes = Vec::new();
    let mut tell = |what: &str, maps: Vec<&str>| {
        changes.extend((!maps.is_empty()).then(|| format!("forecast: {what} {}", maps.join(", "))));
    };
    tell("now decides", after.difference(&before).map(String::as_str).collect());
    tell("no longer decides", before.difference(&after).map(String::as_str).collect());
    if old.is_some() && new.is_some() && old != new {
        changes.push("forecast: its rates were fitted anew".into());
    }
    changes
}
