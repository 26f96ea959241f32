//! Findings of what could be saved: expensive maps, empty ones and unvisited ones.

use foldhash::HashSet;

use super::{Finding, FindingKind, Urgency, first_few};
use crate::advice::{Conclusion, Confidence};
use crate::core::Present;
use crate::core::units::{self, counted, percent};
use crate::overview::Answers;

/// As many as fit a line.
const MAPS_NAMED: usize = 6;

pub(super) fn expensive(answers: &Answers) -> Option<Finding> {
    let found = &answers.expensive;
    let command = answers.commands.question("expensive");
    let finding = Finding::about(FindingKind::ExpensiveMaps, command, "cost");
    if found.maps.is_empty() {
        let finding = finding.saying(Urgency::Fine, "No map is out of proportion to its players");
        return (found.maps_compared > 0).then(|| finding.with([found.summary()]));
    }
    let maps = answers.reading.history.maps.iter();
    let all_ms: f64 = maps.map(|map| maplens_summary::millis(map.totals.cost_ns())).sum();
    let excess = found
        .maps
        .iter()
        .filter_map(|map| Some(map.usage.cost_ms? * (1.0 - 1.0 / map.times_expected?)));
    let share = percent(excess.sum::<f64>() / all_ms);
    let finding = finding.of_maps(found.maps.iter().map(|map| &map.usage.map));
    let names = first_few(&finding.maps, MAPS_NAMED);
    let headline = format!("Tune {}: {names}", counted(found.maps.len(), "expensive map"));
    let gain = format!("At an ordinary map's cost, that saves {share} of all tick time.");
    Some(finding.saying(Urgency::Later, headline).with([gain]).needing_a_week(answers))
}

pub(super) fn advice(answers: &Answers) -> Finding {
    let advice = &answers.advice;
    let words = if advice.forecast_trial.is_some() { "recommend --forecast" } else { "recommend" };
    let finding = Finding::about(FindingKind::Advice, answers.commands.question(words), "advice");
    let urgency = match advice.conclusion {
        Conclusion::Follow | Conclusion::UnknownBosses => Urgency::Later,
        Conclusion::KeepSetting | Conclusion::HostCannot => Urgency::Fine,
        Conclusion::TooEarly => Urgency::Unknown,
    };
    let finding = finding.saying(urgency, advice.headline());
    match advice.conclusion {
        Conclusion::Follow => {
            let advised = advice.maps.iter().filter(|map| map.policy.is_some());
            let mut levels = Vec::from_iter(advised.map(|map| map.confidence));
            levels.sort_unstable();
            let confidence = levels.get(levels.len() / 2).copied().unwrap_or(Confidence::Low);
            let finding = finding.with([advice.price_in_waits()]);
            Finding { confidence, certainty: advice.certainty(), ..finding }
        }
        Conclusion::UnknownBosses => finding
            .with(["Set boss_maps in the settings, to [] if there are none.".to_owned()])
            .doubted(Confidence::Medium, "boss maps would stay as they are"),
        _ => finding.with(advice.verdict(answers.reading.history.calendar)),
    }
}

pub(super) fn unvisited(answers: &Answers) -> Finding {
    let found = &answers.unvisited;
    let history = &answers.reading.history;
    let command = answers.commands.question("never-visited");
    let about = |link| Finding::about(FindingKind::UnvisitedMaps, command.clone(), link);
    // Longest watched first, so these are the first few.
    let sure = Vec::from_iter(found.maps.iter().filter(|map| !map.too_early));
    let Some(least_watched) = sure.last() else {
        let finding = match found.maps.first() {
            None if history.observed.is_empty() => {
                about("maps").saying(Urgency::Unknown, "Visits were not measured")
            }
            None => about("maps").saying(Urgency::Fine, "Every observed map had players"),
            Some(longest_watched) => {
                let maps = counted(found.maps.len(), "map");
                let observed = units::minutes(longest_watched.observed_minutes);
                about("maps&q=&kind=no+visit+yet")
                    .saying(Urgency::Unknown, format!("It is too early to call {maps} unvisited"))
                    .with([format!("No player was seen there in {observed} of observed time.")])
            }
        };
        return finding.with(found.unobserved());
    };
    let names: HashSet<&str> = sure.iter().map(|map| map.map.as_str()).collect();
    let maps = history.maps.iter().filter(|map| names.contains(map.name.spelling()));
    let bytes = maps.clone().filter_map(|map| map.totals.memory_bytes).reduce(u64::saturating_add);
    let all_ns: f64 = history.maps.iter().map(|map| map.totals.cost_ns() as f64).sum();
    let their_ns: f64 = maps.map(|map| map.totals.cost_ns() as f64).sum();
    let costs = [
        bytes.map(|bytes| format!("{} when loaded", units::bytes(bytes as f64))),
        (their_ns > 0.0).then(|| format!("{} of all tick time", percent(their_ns / all_ns))),
    ];
    let costs = Vec::from_iter(costs.into_iter().flatten());
    let gain = match first_few(&costs, costs.len()) {
        costs if costs.is_empty() => "That leaves less to keep up.".to_owned(),
        costs => format!("They take {costs}."),
    };
    let headline = format!(
        "Retire or revive {} that nobody visited in {}",
        counted(sure.len(), "map"),
        units::minutes(least_watched.observed_minutes)
    );
    let finding = about("maps&q=&kind=unvisited")
        .saying(Urgency::Later, headline)
        .with([gain])
        .of_maps(sure.iter().map(|map| &map.map));
    if history.servers.iter().any(|server| server.summary.poll_interval_ms.is_some()) {
        return finding.doubted(Confidence::Medium, "polls miss short visits");
    }
    finding
}
