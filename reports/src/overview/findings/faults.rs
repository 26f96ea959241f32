//! Findings of what went wrong: silence, freezes and lifecycle faults.

use std::collections::BTreeSet;

use maplens_summary::{Blame, ListedStall, Timestamp, loop_label};

use super::{Finding, FindingKind, Urgency, first_few};
use crate::advice::Confidence;
use crate::core::DEFAULT_MIN_STALL;
use crate::core::units::{self, counted, millis, minutes};
use crate::health::audit::FindingKind as Fault;
use crate::overview::Answers;
use crate::stalls::sentences::exact_time;
use crate::usage::outages::Outage;

/// A world that is down for no longer is most likely being maintained.
const LONGEST_MAINTENANCE_MINUTES: f64 = 180.0;
/// One server that is silent for no longer has most likely been restarted.
const LONGEST_RESTART_MINUTES: f64 = 30.0;
const CAUSES_NAMED: usize = 3;

fn about_outages(kind: FindingKind, answers: &Answers) -> Finding {
    Finding::about(kind, answers.commands.question("status --explain"), "outages")
}

pub(super) fn silent_server(answers: &Answers) -> Option<Finding> {
    let outages = Vec::from_iter(answers.outages.iter().filter(|outage| outage.server.is_some()));
    let is_dead = |outage: &&&Outage| {
        outage.silent_since.is_some() && outage.minutes > LONGEST_RESTART_MINUTES
    };
    let worst = outages.iter().find(is_dead).or(outages.first())?;
    let server = worst.server.as_deref()?;
    let history = &answers.reading.history;
    let time = |at| units::time(history.calendar, at);
    let length = minutes(worst.minutes);
    let finding = about_outages(FindingKind::SilentServer, answers);
    let finding = match worst.silent_since {
        _ if worst.minutes <= LONGEST_RESTART_MINUTES => {
            finding.saying(Urgency::Fine, format!("Server {server} was silent for {length}"))
        }
        Some(since) => {
            let never_ran = history.servers.iter().all(|other| &*other.name != server);
            let whole = if never_ran { ", for the whole window" } else { "" };
            let since = time(since);
            finding.saying(
                Urgency::Now,
                format!("Check server {server}: it has been silent since {since}{whole}"),
            )
        }
        None => finding.saying(
            Urgency::Soon,
            format!(
                "Find out why server {server} was silent for {length} from {}",
                time(worst.from)
            ),
        ),
    };
    let others = outages.iter().filter_map(|outage| outage.server.as_deref());
    let others = BTreeSet::from_iter(others.filter(|other| *other != server).map(str::to_owned));
    let more = (outages.len() > 1).then(|| {
        let gaps = counted(outages.len() - 1, "more gap");
        match first_few(&Vec::from_iter(others), CAUSES_NAMED) {
            names if names.is_empty() => format!("It has {gaps}."),
            names => format!("The window has {gaps}, also of {names}."),
        }
    });
    let loss = "Its players and load for that time are missing from every figure.".to_owned();
    Some(finding.with([loss]).with(more))
}

pub(super) fn downtime(answers: &Answers) -> Option<Finding> {
    let outages = Vec::from_iter(answers.outages.iter().filter(|outage| outage.server.is_none()));
    let longest = outages.first()?;
    let total = minutes(outages.iter().map(|outage| outage.minutes).sum());
    let gaps = counted(outages.len(), "gap");
    let length = minutes(longest.minutes);
    let from = units::time(answers.reading.history.calendar, longest.from);
    let finding = about_outages(FindingKind::Downtime, answers);
    Some(if longest.minutes <= LONGEST_MAINTENANCE_MINUTES {
        finding
            .saying(Urgency::Fine, format!("No server reported for {total}, in {gaps}"))
            .with([format!("The longest was {length} from {from}, as maintenance may be.")])
    } else {
        finding
            .saying(
                Urgency::Soon,
                format!("Find out why no server reported for {length} from {from}"),
            )
            .with([format!("The world was down, or its reports are lost: {total} in {gaps}.")])
    })
}

pub(super) fn stalls(answers: &Answers) -> Option<Finding> {
    let found = &answers.lag.found;
    let calendar = answers.reading.history.calendar;
    let about = |link: &str| {
        Finding::about(FindingKind::Stalls, answers.commands.over_stored_days("lag"), link)
    };
    if let Some(quarter) = answers.lag.unlisted_freeze() {
        let headline = format!(
            "Find out what froze server {} for {} in the quarter hour from {}",
            loop_label(&quarter.server, quarter.r#loop.as_deref()),
            millis(quarter.worst_tick_ms?),
            units::time(calendar, quarter.at),
        );
        let link = format!("lag&at={}", Timestamp::from(quarter.at).0);
        let finding = about(&link).saying(urgency(quarter.worst_tick_ms?), headline);
        let finding = finding.with(found.headline(calendar));
        return Some(finding.doubted(Confidence::Low, "its cause was not recorded"));
    }
    let count = found.count?;
    let Some(worst) = found.stalls.iter().find(|stall| stall.hung).or(found.stalls.first()) else {
        return (count == 0).then(|| about("timeline").saying(Urgency::Fine, "No server stalled"));
    };
    let worst_cause = worst.cause.to_string();
    let mut others = Vec::<String>::new();
    for group in &found.groups {
        if group.cause != worst_cause && !others.contains(&group.cause) {
            others.push(group.cause.clone());
        }
    }
    let gain =
        format!("That ends {}, {} in all.", counted(count, "stall"), millis(found.stalled_ms?));
    let next =
        (!others.is_empty()).then(|| format!("Then look at {}.", first_few(&others, CAUSES_NAMED)));
    let mut maps = Vec::from_iter(found.groups.iter().filter_map(|group| group.map.as_ref()));
    let mut seen = BTreeSet::new();
    maps.retain(|map| seen.insert(*map));
    let link = format!("stalls&at={}", Timestamp::from(worst.at).0);
    let finding = about(&link)
        .saying(urgency(worst.duration_ms), stall_headline(worst, exact_time(calendar, worst.at)))
        .with(next)
        .with([gain])
        .of_maps(maps);
    Some(match worst.cause {
        Blame::Unknown | Blame::UnnamedBlocking | Blame::UnnamedComputing => {
            finding.doubted(Confidence::Low, "the server did not name the work")
        }
        _ => finding,
    })
}

fn urgency(stall_ms: f64) -> Urgency {
    if stall_ms >= DEFAULT_MIN_STALL.as_secs_f64() * 1000.0 { Urgency::Now } else { Urgency::Soon }
}

fn stall_headline(stall: &ListedStall, time: String) -> String {
    let place = loop_label(&stall.server, stall.r#loop.as_deref());
    let over = if stall.ended { "" } else { "over " };
    let froze = format!("froze server {place} for {over}{} at {time}", millis(stall.duration_ms));
    match stall.cause.named() {
        Some(cause) => format!("Fix {cause}: it {froze}"),
        None => format!("Find out what {froze} ({})", stall.cause),
    }
}

pub(super) fn audit(answers: &Answers) -> Option<Finding> {
    let audit = &answers.audit;
    let finding = Finding::about(FindingKind::Audit, answers.commands.question("audit"), "audit");
    if audit.findings.is_empty() {
        let clean = finding.saying(Urgency::Fine, "Loads, unloads and boss timers are clean");
        return (audit.events_checked > 0).then(|| clean.with([audit.summary()]));
    }
    let hurts_players = audit.findings.iter().any(|fault| {
        matches!(
            fault.kind,
            Fault::BossEarlyRespawn | Fault::DoubleRuntime | Fault::UnloadWhileOccupied
        )
    });
    let maps = BTreeSet::from_iter(audit.findings.iter().filter_map(|fault| fault.map.as_ref()));
    let (urgency, gain) = if hurts_players {
        (Urgency::Now, "Players can feel or exploit each of these.")
    } else {
        (Urgency::Soon, "These slow loading down, or blur the figures.")
    };
    let headline = format!("Mend the audit's {}", audit.summary().trim_end_matches('.'));
    Some(finding.saying(urgency, headline).with([gain.to_owned()]).of_maps(maps))
}
