//! Findings of load: too much of it, too little room, and what added to it.

use maplens_summary::{Timestamp, Window, loop_label};

use super::{Finding, FindingKind, Urgency, first_few};
use crate::advice::Confidence;
use crate::capacity::compare::Comparison;
use crate::core::units::{self, counted, millis, percent, times};
use crate::overview::Answers;
use crate::overview::commands::{compare_words, quoted};

/// About the time that it takes to plan for a server, and to get one.
const DAYS_TO_PLAN: i64 = 90;
const MAPS_NAMED: usize = 3;

pub(super) fn room(answers: &Answers) -> Finding {
    let split = &answers.split;
    let finding =
        Finding::about(FindingKind::Capacity, answers.commands.question("split"), "split");
    let Some((worst, load)) = split.worst(|server| server.peak_load_before) else {
        let why = "That takes tick times, from the probe or an event log.".to_owned();
        return finding.saying(Urgency::Unknown, "Load and cost were not measured").with([why]);
    };
    let peak = format!(
        "{} peaks at {} load, against a target of {}",
        worst.label(),
        percent(load),
        percent(split.target_load)
    );
    let first_to_move = Vec::from_iter(split.candidates.iter().map(|map| map.map.clone()));
    let last_day = answers.reading.history.window.to;
    let full_on = split.first_to_fill().and_then(|(server, trend)| {
        let day = trend.reaches_target_on?;
        ((day - last_day).num_days() <= DAYS_TO_PLAN).then_some((server, day, trend.weekly_growth))
    });
    let finding = match (split.needed, split.action(), full_on) {
        (true, Some(action), _) => {
            let after = split.worst(|server| server.peak_load_after).map(|(_, load)| percent(load));
            let has_boss_risk = split.moves.iter().any(|step| step.boss_risk);
            finding
                .saying(Urgency::Now, format!("{action}: {peak}"))
                .with(after.map(|load| format!("The peak is then {load}.")))
                .with(split.added_cost())
                .with(has_boss_risk.then(|| "Carry the bosses' timers over.".to_owned()))
                .of_maps(split.moves.iter().map(|step| &step.map))
        }
        (true, None, _) => finding
            .saying(Urgency::Now, format!("Make the heaviest maps cheaper: {peak}"))
            .with([format!("No move helps. Start with {}.", first_few(&first_to_move, MAPS_NAMED))])
            .of_maps(&first_to_move),
        (false, _, Some((server, day, growth))) => finding
            .saying(Urgency::Soon, format!("Plan to move maps off {} before {day}", server.label()))
            .with([format!("Players grow by {} a week.", percent(growth))])
            .with(split.room())
            .doubted(Confidence::Medium, "growth may not last"),
        (false, _, None) => {
            let room = split.room().unwrap_or(peak.clone());
            let room = room.trim_end_matches('.');
            finding
                .saying(Urgency::Fine, format!("No map needs moving: server {room}"))
                .with([format!("{peak}.")])
        }
    };
    finding.needing_a_week(answers)
}

/// The ticks over the budget that were no stalls.
pub(super) fn overruns(answers: &Answers) -> Option<Finding> {
    let lag = &answers.lag;
    let stalls = lag.found.count.unwrap_or(0) + u64::from(lag.unlisted_freeze().is_some());
    let overruns = lag.overruns?.checked_sub(stalls).filter(|count| *count > 0)?;
    let worst = lag.quarters.iter().max_by_key(|quarter| quarter.overruns)?;
    let link = format!("lag&at={}", Timestamp::from(worst.at).0);
    let command = answers.commands.over_stored_days("lag");
    let finding = Finding::about(FindingKind::Overruns, command, &link);
    let ticks = counted(overruns, "tick");
    let worst_share = worst.overruns? as f64 / worst.rounds.max(1) as f64;
    let when = format!(
        "{} of ticks on {} in the quarter hour from {}",
        percent(worst_share),
        loop_label(&worst.server, worst.r#loop.as_deref()),
        units::time(answers.reading.history.calendar, worst.at),
    );
    if worst_share <= answers.max_overrun_share {
        let finding = finding.saying(Urgency::Fine, format!("Only {ticks} ran over the budget"));
        return Some(finding.with([format!("At worst, {when}.")]));
    }
    let heaviest = worst.heaviest.first().filter(|_| lag.unaccounted_share.is_none());
    let remedy = match heaviest {
        Some(map) => format!("Lighten {}", map.map),
        None => "Find the work that is no map's".to_owned(),
    };
    let finding = finding
        .saying(Urgency::Soon, format!("{remedy}: {ticks} ran over the budget, which is lag"))
        .with([format!("At worst, {when}.")])
        .of_maps(heaviest.map(|map| &map.map));
    Some(finding.doubted(Confidence::Medium, "the cause is inferred"))
}

pub(super) fn costly_patch(answers: &Answers) -> Option<Finding> {
    let patch = answers.costly_patch.as_ref()?;
    let command = answers.commands.over_stored_days(&patch_words(patch)?);
    let headline = format!(
        "Review version {} of {}: {}",
        patch.after.version.as_ref()?,
        patch.after.from,
        what_rose(patch)
    );
    let finding = Finding::about(FindingKind::CostlyPatch, command, "patch");
    Some(with_rise(finding.saying(Urgency::Soon, headline), patch))
}

/// The words of the command that compares a patch's two versions.
pub(crate) fn patch_words(patch: &Comparison) -> Option<String> {
    let old = patch.before.version.as_ref()?;
    let new = patch.after.version.as_ref()?;
    Some(format!("compare --versions {} {}", quoted(old), quoted(new)))
}

/// A rise that came without a new version.
pub(super) fn costlier_week(answers: &Answers) -> Option<Finding> {
    let week = answers.last_week.as_deref().ok().filter(|week| week.has_a_rise())?;
    if answers.costly_patch.as_ref().is_some_and(|patch| patch.after.from >= week.before.from) {
        return None;
    }
    let days = Window { from: week.after.from, to: week.after.to };
    let command = answers.commands.with_own_times(&compare_words(days));
    let headline = format!("Find out what changed in the last week: {}", what_rose(week));
    let finding = Finding::about(FindingKind::CostlierWeek, command, "changes");
    Some(with_rise(finding.saying(Urgency::Soon, headline), week))
}

fn what_rose(change: &Comparison) -> String {
    let phase = change.phases.first().and_then(|part| part.phase.as_ref());
    let activity = change.activities.first().and_then(|part| part.activity.clone());
    let maps = (!change.maps.is_empty()).then(|| counted(change.maps.len(), "map"));
    let parts = [activity, phase.map(|phase| format!("the {phase} phase")), maps];
    let parts = Vec::from_iter(parts.into_iter().flatten());
    format!("{} got costlier", first_few(&parts, parts.len()))
}

fn with_rise(finding: Finding, change: &Comparison) -> Finding {
    let of_maps =
        change.maps.iter().map(|map| map.cost_ms_per_minute_after - map.expected_ms_per_minute);
    let of_parts = [&change.phases, &change.activities]
        .map(|parts| parts.iter().map(|part| part.added_ms_per_minute()).sum::<f64>());
    // These are three views of the same rise.
    let added_ms = of_parts.into_iter().fold(of_maps.sum(), f64::max);
    let named =
        change.maps.iter().map(|map| format!("{} ({})", map.map, times(map.times_expected)));
    let named = first_few(&Vec::from_iter(named), MAPS_NAMED);
    finding
        .with((!named.is_empty()).then(|| format!("Start with {named}.")))
        .with([format!("Undoing it saves {} of tick time a minute.", millis(added_ms))])
        .of_maps(change.maps.iter().map(|map| &map.map))
}
