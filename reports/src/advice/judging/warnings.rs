//! What the operator should know before following the advice.

use maplens_summary::Step;

use crate::advice::world::weights::was_evicted;
use crate::advice::world::{PolicyWorld, Rule};
use crate::advice::{MemoryBudget, Reached, RecommendOptions, Recommendation, StatedGoal, Terms};
use crate::core::{Globs, Names, Policy};

/// A ratio of cold loads nearer to 1 than this is a draw.
const CLEARLY_WORSE: f64 = 1.05;

#[derive(Clone, Debug)]
pub enum AdviceWarning {
    ImpossibleGoal(StatedGoal, Reached),
    /// The peak, in the unit of the budget.
    PeakOverBudget(MemoryBudget, Terms),
    NoBossInformation,
    UnusedUnloadBaseline,
    /// Maps that their host evicts today, and that the policy would keep full for lack of evidence.
    UndoesEviction {
        maps: u64,
        mob_bytes: Option<f64>,
    },
    UnusedPin(String),
    UnusedBossPattern(String),
    BossesOverrulePins(Names),
    PreloadedCrowds(Names),
    /// Crowds whose time of day is not known.
    WaitingCrowds(Names),
    Polled {
        interval_ms: i64,
    },
    TuningDidWorse,
}

pub(crate) fn warnings(
    world: &PolicyWorld,
    advice: &Recommendation,
    options: &RecommendOptions,
) -> Vec<AdviceWarning> {
    use AdviceWarning::*;
    let (history, settings, goal) = (world.history, world.settings, advice.goal.description);
    let mut warnings = Vec::from_iter(advice.goal.nearest.map(|it| ImpossibleGoal(goal, it)));
    let predicted = &advice.predicted;
    let peak = options.goal.memory_budget.and_then(|budget| {
        let (most, peak, unit): (_, _, fn(f64) -> MemoryBudget) = match budget {
            MemoryBudget::Bytes(most) => (most, predicted.peak_memory_bytes?, MemoryBudget::Bytes),
            MemoryBudget::Share(most) => (most, predicted.peak_share, MemoryBudget::Share),
            MemoryBudget::Maps(most) if advice.only_evicts() => {
                (most, predicted.peak_share * predicted.mean_resident_maps, MemoryBudget::Maps)
            }
            MemoryBudget::Maps(most) => {
                (most, predicted.peak_resident_maps as f64, MemoryBudget::Maps)
            }
        };
        (peak > most).then(|| unit(peak))
    });
    warnings.extend(peak.map(|peak| PeakOverBudget(peak, advice.basis.terms)));
    if options.baseline_unload_after.is_some() && advice.only_evicts() {
        warnings.push(UnusedUnloadBaseline);
    }
    let unproven =
        world.subjects.iter().filter(|it| it.rule == Rule::ThinEvidence && was_evicted(it.map));
    if let maps @ 1.. = unproven.clone().count() as u64 {
        let mob_bytes = world.bytes(unproven.map(|it| it.weight.mobs).sum());
        warnings.push(UndoesEviction { maps, mob_bytes });
    }
    let knows_bosses = history.maps.iter().any(|map| {
        map.has_boss || map.facts.catalog.is_some_and(|entry| entry.boss_spawns.is_some())
    });
    let endangers_bosses = |step| world.host.can(step) && !world.host.is_safe_for_bosses(step);
    if !knows_bosses && (endangers_bosses(Step::Evict) || endangers_bosses(Step::Unload)) {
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
    let crowded = |is_preloaded: bool| {
        let maps = advice.maps.iter().filter(|map| {
            (map.weekly_burst && map.policy != Policy::AlwaysLoaded)
                && map.preload.is_empty() != is_preloaded
        });
        Names::of(maps.map(|map| &map.map))
    };
    warnings.extend(crowded(true).map(PreloadedCrowds));
    warnings.extend(crowded(false).map(WaitingCrowds));
    let intervals = history.servers.iter().filter_map(|server| server.summary.poll_interval_ms);
    warnings.extend(intervals.max().map(|interval_ms| Polled { interval_ms }));
    let ratio = advice.validation.as_ref().and_then(|trial| trial.cold_load_ratio);
    if ratio > Some(CLEARLY_WORSE) && advice.tuned_worth().pays() {
        warnings.push(TuningDidWorse);
    }
    warnings
}
