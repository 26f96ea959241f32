//! The advice in plain sentences.

use super::explain::{listed, timeout};
use super::timeouts::seconds;
use super::world::{Rule, World};
use super::{Goal, MemoryBudget, Recommendation, eviction};
use crate::{Globs, Policy, units};

/// A ratio of cold loads nearer to 1 than this is a draw.
const CLEARLY_WORSE: f64 = 1.05;

pub(super) fn verdict(world: &World, advice: &Recommendation) -> String {
    let least = units::percent(world.settings.min_saving);
    let Some(saving) = advice.unloading.saving else {
        let needed = units::millis(world.settings.min_evidence_ms() as f64);
        return format!(
            "Keep maps loaded: not enough data. No map has been observed for {needed} \
             (min_evidence) in this window."
        );
    };
    let (saving, unloads) = (units::percent(saving), advice.unloading.worthwhile == Some(true));
    let mut sentences = vec![match unloads {
        true => {
            format!("Unloading is worthwhile: it saves {saving} of the memory of always loaded.")
        }
        false => format!(
            "Unloading is not worthwhile: it would save {saving} of the memory of always loaded, \
             and min_saving is {least}."
        ),
    }];
    if let Some(ratio) = advice.validation.as_ref().and_then(|trial| trial.cold_load_ratio)
        && unloads
    {
        sentences.push(format!(
            "On days it had not seen, the advice had {ratio:.2}x the cold loads of one fixed \
             time-out with the same idle memory-time."
        ));
    }
    let unmeasured = match world.subjects.iter().any(|map| map.costs.empty_ms_per_minute.is_some())
    {
        true => "the cost of respawning is",
        false => "the costs of empty ticks and of respawning are",
    };
    sentences.push(match (advice.eviction.saving.map(units::percent), advice.eviction.worthwhile) {
        (Some(saving), Some(true)) => {
            format!("Mob eviction is worthwhile: alone, it saves {saving} of tick time.")
        }
        (Some(saving), _) => format!(
            "Mob eviction is not worthwhile: alone, it would save {saving} of tick time, so mobs \
             stay as long as their map."
        ),
        (None, _) if unloads => format!(
            "Mob eviction stays at the baseline's {}: {unmeasured} not measured.",
            timeout(seconds(eviction::untuned_ms(world))),
        ),
        (None, _) => format!("Mob eviction cannot be judged: {unmeasured} not measured."),
    });
    if let Some(nearest) = &advice.goal.nearest {
        sentences.insert(0, format!("The goal is impossible; the nearest possible is {nearest}."));
    }
    sentences.join(" ")
}

pub(super) fn warnings(world: &World, advice: &Recommendation, goal: Goal) -> Vec<String> {
    let mut warnings = Vec::new();
    let (history, settings) = (world.history, world.settings);
    if let Some(nearest) = &advice.goal.nearest {
        warnings.push(format!(
            "The goal, {}, is impossible: occupied maps, boss maps, pins, thin evidence and the \
             shortest time-out set the limit. The nearest possible is {nearest}.",
            advice.goal.description
        ));
    }
    if let (Some(MemoryBudget::Bytes(budget)), Some(peak)) =
        (goal.memory_budget, advice.predicted.peak_memory_bytes)
        && peak > budget
    {
        let peak = units::bytes(peak);
        warnings.push(format!("The budget caps mean memory; the peak would have been {peak}."));
    }
    let knows_bosses = history.maps.iter().any(|map| {
        map.has_boss || map.facts.catalog.is_some_and(|entry| entry.boss_spawns.is_some())
    });
    if !knows_bosses && !settings.durable_boss_timers {
        warnings.push(
            "There is no boss information, so boss maps cannot be protected: an unloaded boss may \
             respawn early. Import a catalog with boss_spawns, or set boss_maps."
                .to_owned(),
        );
    }
    let pins = settings.pins.iter().map(|(globs, _)| ("pin", globs));
    for (setting, globs) in pins.chain([("boss_maps pattern", &settings.boss_maps)]) {
        let is_unused = |glob: &Globs| {
            let names = history.maps.iter().map(|map| &map.name);
            !names.chain(settings.aliases.keys()).any(|name| glob.matches(name))
        };
        let unused = globs.each().filter(|(_, glob)| is_unused(glob));
        warnings.extend(unused.map(|(text, _)| format!("The {setting} {text:?} matches no map.")));
    }
    let overruled =
        world.subjects.iter().filter(|map| map.rule == Rule::Boss && map.map.pin.is_some());
    if let Some(maps) = listed(overruled.map(|map| map.map.name.spelling())) {
        warnings.push(format!(
            "Boss maps stay loaded against their pins until durable_boss_timers is set: {maps}."
        ));
    }
    let crowded =
        advice.maps.iter().filter(|map| map.weekly_burst && map.policy != Policy::AlwaysLoaded);
    if let Some(maps) = listed(crowded.map(|map| map.map.as_str())) {
        warnings.push(format!(
            "A weekly crowd would wait for these maps to load; load them ahead, or pin them: {maps}."
        ));
    }
    let intervals = history.servers.iter().filter_map(|server| server.summary.poll_interval_ms);
    if let Some(interval) = intervals.max() {
        warnings.push(format!(
            "Polls every {} miss shorter visits and gaps, so unload time-outs are whole intervals, \
             and real cold loads will differ.",
            units::millis(interval as f64)
        ));
    }
    let ratio = advice.validation.as_ref().and_then(|trial| trial.cold_load_ratio);
    if ratio.is_some_and(|ratio| ratio > CLEARLY_WORSE) && advice.unloading.worthwhile == Some(true)
    {
        warnings.push(
            "On days it had not seen, tuning each map did worse than one fixed time-out: the way \
             maps are used may have changed. Prefer the global setting, or a later window."
                .to_owned(),
        );
    }
    warnings
}
