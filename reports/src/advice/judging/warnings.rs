//! What the operator should know before following the advice.

use crate::advice::hosts::has_probe;
use crate::advice::world::{Constraint, PolicyWorld};
use crate::advice::{Conclusion, Reached, RecommendOptions, Recommendation, StatedGoal};
use crate::core::{Names, Policy};

/// A ratio of cold loads nearer to 1 than this is a draw.
const CLEARLY_WORSE: f64 = 1.05;

#[derive(Clone, Debug)]
pub enum AdviceWarning {
    ImpossibleGoal(StatedGoal, Reached),
    UnusedUnloadBaseline,
    /// Servers whose keeper would not be told all that the advice takes for granted.
    Undeclared(Names),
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
    let PolicyWorld { history, settings, .. } = world;
    let goal = &advice.goal;
    let mut warnings =
        Vec::from_iter(goal.nearest.map(|nearest| ImpossibleGoal(goal.description, nearest)));
    if options.baseline_unload_after.is_some() && advice.only_evicts() {
        warnings.push(UnusedUnloadBaseline);
    }
    let declared = world.hosts.as_declared(history, has_probe);
    let undeclared = world.hosts.differing(&declared, history).map(|server| &server.name);
    warnings.extend(Names::of(undeclared).map(Undeclared));

    let targets = settings.aliases.pairs().map(|(_, target)| target).collect::<Vec<_>>();
    let names = history.maps.iter().map(|map| &map.name).chain(targets);
    let unused_pins = settings.pins.unused(names.clone());
    warnings.extend(unused_pins.into_iter().map(|text| UnusedPin(text.into())));
    let unused_bosses = settings.boss_maps.iter().flat_map(|globs| globs.unused(names.clone()));
    warnings.extend(unused_bosses.map(|text| UnusedBossPattern(text.into())));
    let overruled = world.candidates.iter().filter(|map| {
        matches!(map.constraint, Constraint::Boss | Constraint::UnknownBosses) && map.pin.is_some()
    });
    warnings.extend(Names::of(overruled.map(|pinned| &pinned.map.name)).map(BossesOverrulePins));

    let crowded = |is_preloaded: bool| {
        let maps = advice.maps.iter().filter(|map| {
            let is_let_go = map.policy.is_some_and(|policy| policy != Policy::AlwaysLoaded);
            map.weekly_burst && is_let_go && map.preload.is_empty() != is_preloaded
        });
        Names::of(maps.map(|map| &map.map))
    };
    warnings.extend(crowded(true).map(PreloadedCrowds));
    warnings.extend(crowded(false).map(WaitingCrowds));
    let intervals = history.servers.iter().filter_map(|server| server.summary.poll_interval_ms);
    warnings.extend(intervals.max().map(|interval_ms| Polled { interval_ms }));
    let ratio = advice.validation.as_ref().and_then(|trial| trial.cold_load_ratio);
    if ratio > Some(CLEARLY_WORSE) && advice.conclusion == Conclusion::Follow {
        warnings.push(TuningDidWorse);
    }
    warnings
}
