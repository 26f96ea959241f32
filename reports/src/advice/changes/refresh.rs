//! Whether new advice may take the place of a policy file.

use std::collections::BTreeSet;

use maplens_policy::{Keep, PolicyFile};
use maplens_summary::{Day, MapName, minutes};
use serde::Deserialize;

use crate::advice::{Confidence, Recommendation};
use crate::core::{Answer, Names};

/// A few maps may lose their advice, as some are retired or renamed each week.
const MOST_MAPS_LOST: f64 = 0.1;
/// The share of the old policy's observed time that the new one must rest on.
const LEAST_TIME: f64 = 0.5;

/// Why new advice is worse founded than the policy that it would replace.
#[derive(Clone, Debug)]
pub enum Objection {
    OtherWorld(String),
    /// Of so many maps with a policy, these would have none, for lack of evidence or by being left out.
    LosesAdvice {
        of: usize,
        lost: usize,
        maps: Names,
    },
    LessTime {
        old_minutes: f64,
        new_minutes: f64,
    },
    OlderDays {
        old_to: Day,
        new_to: Day,
    },
}

/// What an exported file says of its evidence. One written by hand says none of it.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Foundation {
    window: Option<StatedWindow>,
    maps: Vec<StatedMap>,
}

#[derive(Deserialize)]
struct StatedWindow {
    to: Day,
    observed_minutes: f64,
}

#[derive(Deserialize)]
struct StatedMap {
    map: String,
    confidence: Option<String>,
}

/// `old_json` is the text that `old` was read from.
pub fn objection(
    old: &PolicyFile,
    old_json: &str,
    new: &Answer<Recommendation>,
) -> Option<Objection> {
    let Answer { coverage, body: advice } = new;
    if advice.world.as_deref().is_some_and(|world| !old.suits(world)) {
        return old.world.clone().map(Objection::OtherWorld);
    }
    let stated: Foundation = serde_json::from_str(old_json).unwrap_or_default();
    let guessed = stated.maps.iter().filter(|map| map.confidence.as_deref() == Some("none"));
    let guessed: BTreeSet<_> = guessed.map(|map| MapName::key_of(&map.map)).collect();
    let founded = old
        .maps
        .iter()
        .filter(|(name, rule)| rule.keep != Keep::AsHostDoes && !guessed.contains(name.key()));
    let founded = Vec::from_iter(founded.map(|(name, _)| name));
    if founded.is_empty() {
        return None;
    }
    // A map that is left to the host because that is as good has lost nothing.
    let judged =
        advice.maps.iter().filter(|map| map.policy.is_some() || map.confidence != Confidence::None);
    let judged: BTreeSet<_> = judged.map(|map| MapName::key_of(&map.map)).collect();
    let lost = Vec::from_iter(founded.iter().filter(|name| !judged.contains(name.key())));
    if lost.len() as f64 > MOST_MAPS_LOST * founded.len() as f64 {
        let of = founded.len();
        return Names::of(&lost).map(|maps| Objection::LosesAdvice { of, lost: lost.len(), maps });
    }
    let StatedWindow { to: old_to, observed_minutes: old_minutes } = stated.window?;
    let new_minutes = minutes(coverage.observed_ms);
    let new_to = coverage.days.to;
    if new_minutes < LEAST_TIME * old_minutes {
        return Some(Objection::LessTime { old_minutes, new_minutes });
    }
    (new_to < old_to).then_some(Objection::OlderDays { old_to, new_to })
}
