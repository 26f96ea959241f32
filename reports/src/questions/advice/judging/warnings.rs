//! What the operator should know before following the advice.

use crate::model::{Globs, Names, Policy};
use crate::questions::advice::world::{PolicyWorld, Rule};
use crate::questions::advice::{Goal, MemoryBudget, Reached, Recommendation};

/// A ratio of cold loads nearer to 1 than this is a draw.
const CLEARLY_WORSE: f64 = 1.05;

#[derive(Clone, Debug)]
pub enum AdviceWarning {
    ImpossibleGoal(Goal, Reached),
    PeakOverBudget { peak_bytes: f64 },
    NoBossInformation,
    UnusedPin(String),
    UnusedBossPattern(String),
    BossesOverrulePins(Names),
    WeeklyCrowds(Names),
    Polled { interval_ms: i64 },
    TuningDidWorse,
}

pub(crate) fn warnings(world: &PolicyWorld, advice: &Recommendation) -> Vec<AdviceWarning> {
    use AdviceWarning::*;
    let (history, settings, goal) = (world.history, world.settings, advice.goal.description);
    let mut warnings = Vec::from_iter(advice.goal.nearest.map(|it| ImpossibleGoal(goal, it)));
    if let (Some(MemoryBudget::Bytes(budget)), Some(peak_bytes)) =
        (goal.memory_budget, advice.predicted.peak_memory_bytes)
        && peak_bytes > budget
    {
        warnings.push(PeakOverBudget { peak_bytes });
    }
    let knows_bosses = history.maps.iter().any(|map| {
        map.has_boss || map.facts.catalog.is_some_and(|entry| entry.boss_spawns.is_some())
    });
    if !knows_bosses && !settings.durable_boss_timers {
        warnings.push(NoBossInformation);
    }
    let unused = |globs: &Globs| {
        let names = || history.maps.iter().map(|map| &map.name).chain(settings.aliases.names());
        let unused = globs.each().filter(|(_, glob)| !names().any(|name| glob.matches(name)));
        Vec::from_iter(unused.map(|(text, _)| text.to_owned()))
    };
    warnings.extend(settings.pins.iter().flat_map(|(globs, _)| unused(globs)).map(UnusedPin));
    warnings.extend(unused(&settings.boss_maps).into_iter().map(UnusedBossPattern));
    let overruled =
        world.subjects.iter().filter(|it| it.rule == Rule::Boss && it.map.pin.is_some());
    warnings.extend(Names::of(overruled.map(|it| &it.map.name)).map(BossesOverrulePins));
    let crowded =
        advice.maps.iter().filter(|map| map.weekly_burst && map.policy != Policy::AlwaysLoaded);
    warnings.extend(Names::of(crowded.map(|map| &map.map)).map(WeeklyCrowds));
    let intervals = history.servers.iter().filter_map(|server| server.summary.poll_interval_ms);
    warnings.extend(intervals.max().map(|interval_ms| Polled { interval_ms }));
    let ratio = advice.validation.as_ref().and_then(|trial| trial.cold_load_ratio);
    if ratio > Some(CLEARLY_WORSE) && advice.unloading.worthwhile == Some(true) {
        warnings.push(TuningDidWorse);
    }
    warnings
}
