//! Tells a misspelt rule from the evidence and notes that may stand beside the rules.
//!
//! Skipped in silence, `UnloadAfterS` would read as "never unload".

use std::collections::BTreeMap;

use serde::de::IgnoredAny;

pub(super) type OtherKeys = BTreeMap<String, IgnoredAny>;

const DOCUMENT_KEYS: [&str; 9] = [
    "world",
    "timezone",
    "max_loaded",
    "baseline",
    "aliases",
    "patterns",
    "default",
    "boss_maps",
    "forecast",
];
const RULE_KEYS: [&str; 5] =
    ["policy", "evict_mobs_after_s", "unload_after_s", "has_boss", "preload"];
/// A key that holds one of these was meant as a rule.
const RULE_WORDS: [&str; 8] =
    ["unload", "evict", "preload", "boss", "timeout", "after", "delay", "ttl"];
/// Figures of `recommend` and `backtest` that look like rules.
const FIGURES: [&str; 3] = ["preloads", "evictions", "unloads"];

pub(super) fn check_document(keys: &OtherKeys) -> Result<(), String> {
    for key in keys.keys() {
        if let Some(meant) = resembled(key, &DOCUMENT_KEYS) {
            return Err(format!("unknown key {key:?}; did you mean `{meant}`?"));
        }
        if resembled(key, &RULE_KEYS[1..3]).is_some() {
            return Err(format!("{key:?} belongs in `default`, or in an entry of `maps`"));
        }
    }
    Ok(())
}

pub(super) fn check_rule(keys: &OtherKeys) -> Result<(), String> {
    for key in keys.keys().filter(|key| !FIGURES.contains(&key.as_str())) {
        if RULE_KEYS.contains(&key.as_str()) {
            return Err(format!("{key:?} belongs in an entry of `maps`"));
        }
        if let Some(meant) = resembled(key, &RULE_KEYS) {
            return Err(format!("unknown key {key:?}; did you mean `{meant}`?"));
        }
        let letters = letters(key);
        if RULE_WORDS.iter().any(|word| letters.contains(word)) {
            return Err(format!("unknown key {key:?}; a rule has `{}`", RULE_KEYS.join("`, `")));
        }
    }
    Ok(())
}

/// The known key that differs only in case, punctuation, or a slip of the finger.
fn resembled(key: &str, known: &[&'static str]) -> Option<&'static str> {
    let key = letters(key);
    known.iter().copied().find(|known| {
        let known = letters(known);
        let slips = if known.len() > 8 { 2 } else { 1 };
        key.len().abs_diff(known.len()) <= slips && strsim::osa_distance(&key, &known) <= slips
    })
}

fn letters(key: &str) -> String {
    key.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
