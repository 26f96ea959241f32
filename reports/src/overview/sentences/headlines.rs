//! The head of the page: what to do, what it saves, and how sure that is.

use foldhash::HashSet;
use maplens_summary::{Calendar, Timestamp};
use serde::Serialize;

use crate::advice::{Conclusion, Recommendation};
use crate::capacity::compare::Comparison;
use crate::capacity::split::Split;
use crate::core::Present;
use crate::core::units::{self, counted, percent};
use crate::health::audit::Audit;
use crate::overview::{Outage, Overview, Timeline};

/// The section below has the rest.
const NAMES_SHOWN: usize = 3;

/// Decides a headline's colour, and its place: the most urgent first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
enum Tone {
    Bad,
    Act,
    Warn,
    Good,
    Unknown,
}

#[derive(Serialize)]
pub struct Headline {
    tone: Tone,
    headline: String,
    /// Each line is a paragraph.
    detail: String,
    /// The id of the section that it leads to.
    section: &'static str,
    /// What it chooses there, as the page's address spells it.
    view: String,
}

impl Headline {
    fn new(section: &'static str, (tone, headline): (Tone, String), detail: String) -> Self {
        Self { tone, headline, detail, section, view: String::new() }
    }
}

pub fn headlines(answers: &Overview) -> Vec<Headline> {
    let calendar = answers.reading.history.calendar;
    let warnings = [answers.advice.warnings(calendar), answers.split.warnings(calendar)].concat();
    let cautions = (!warnings.is_empty()).then(|| {
        Headline::new("advice", (Tone::Warn, "Before you act".into()), warnings.join("\n"))
    });
    let always = [
        idle_maps(&answers.advice, calendar),
        splitting(&answers.split, calendar),
        expensive(answers),
        unvisited(answers),
        faults(&answers.audit),
    ];
    let sometimes = [
        overruns(&answers.timeline, calendar),
        silence(&answers.outages, calendar),
        answers.changes.as_deref().ok().and_then(changes),
        cautions,
    ];
    let mut findings = Vec::from_iter(always.into_iter().chain(sometimes.into_iter().flatten()));
    findings.sort_by_key(|finding| finding.tone);
    findings
}

fn idle_maps(advice: &Recommendation, calendar: Calendar) -> Headline {
    let tone = match advice.conclusion {
        Conclusion::Follow | Conclusion::UnknownBosses => Tone::Act,
        Conclusion::KeepSetting | Conclusion::HostCannot => Tone::Good,
        Conclusion::TooEarly => Tone::Unknown,
    };
    let sentences = advice.verdict(calendar).into_iter().chain(advice.certainty());
    let detail = Vec::from_iter(sentences).join(" ");
    Headline::new("advice", (tone, advice.headline()), detail)
}

fn splitting(split: &Split, calendar: Calendar) -> Headline {
    let head = match (split.worst(|server| server.peak_load_before), split.needed, split.action()) {
        (None, ..) => (Tone::Unknown, "Server load was not measured".into()),
        (_, false, _) => (Tone::Good, "No split is needed".into()),
        (_, true, None) => {
            (Tone::Bad, "A server is overloaded, and moving maps will not help".into())
        }
        (_, true, Some(action)) => (Tone::Bad, format!("{action} to cut the peak load")),
    };
    Headline::new("split", head, split.verdict(calendar).unwrap_or_default())
}

fn overruns(timeline: &Timeline, calendar: Calendar) -> Option<Headline> {
    let overruns = timeline.overruns().filter(|count| *count > 0)?;
    let (point, lag) = *timeline.worst_first().first()?;
    let head = (Tone::Warn, format!("{} ran over the budget", counted(overruns, "tick")));
    let detail =
        format!("Players feel these as lag. This was the worst time:\n{}", lag.verdict(calendar)?);
    Some(Headline { view: format!("at={}", point.start.0), ..Headline::new("lag", head, detail) })
}

fn silence(outages: &[Outage], calendar: Calendar) -> Option<Headline> {
    let (Outage { server, span, is_open }, rest) = outages.split_first()?;
    let time = |at: Timestamp| units::time(calendar, at.to_utc());
    let until = if *is_open { "the end of the window".to_owned() } else { time(span.end) };
    let mut detail = format!(
        "It reported nothing from {} to {until}. Player counts for that time cover only the other servers.",
        time(span.start)
    );
    if !rest.is_empty() {
        detail += &format!(" The window has {} like it.", counted(rest.len(), "more gap"));
    }
    let headline =
        format!("Server {server} was silent for {}", units::millis(span.len_ms() as f64));
    Some(Headline::new("outages", (Tone::Warn, headline), detail))
}

/// `a (3x), b (2.5x)`.
fn worst_few<'a>(maps: impl Iterator<Item = (&'a String, Option<f64>)>) -> String {
    let named = maps.map(|(map, times)| format!("{map} ({})", units::or_dash(times, units::times)));
    Vec::from_iter(named.take(NAMES_SHOWN)).join(", ")
}

fn expensive(answers: &Overview) -> Headline {
    let found = &answers.expensive;
    let mut detail = found.summary();
    let head = match (found.maps_compared, found.maps.len()) {
        (0, _) => (Tone::Unknown, "Map cost was not measured".into()),
        (_, 0) => (Tone::Good, "No map is out of proportion to its players".into()),
        (_, maps) => {
            let theirs: f64 = found.maps.iter().filter_map(|map| map.usage.cost_ms).sum();
            let all: f64 = answers.usage().filter_map(|map| map.cost_ms).sum();
            let share = percent(theirs / all);
            let worst = worst_few(found.maps.iter().map(|it| (&it.usage.map, it.times_expected)));
            detail += &format!("\nThat is {share} of all maps’ cost. Start with {worst}.");
            (Tone::Warn, format!("Look into {}", counted(maps, "expensive map")))
        }
    };
    Headline::new("cost", head, detail)
}

fn changes(found: &Comparison) -> Option<Headline> {
    let left = found.usage.iter().filter(|it| it.newly_unvisited).count();
    let (costlier, abandoned) = (counted(found.maps.len(), "map"), counted(left, "map"));
    let head = match (found.maps_compared, found.maps.len(), left) {
        (_, 1.., _) => (Tone::Warn, format!("{costlier} got costlier in the last week")),
        (1.., ..) => (Tone::Good, "No map got much costlier in the last week".into()),
        (.., 1..) => (Tone::Warn, format!("{abandoned} went unvisited in the last week")),
        _ => return None,
    };
    let worst = worst_few(found.maps.iter().map(|it| (&it.map, Some(it.times_expected))));
    let sentences = [
        (found.maps_compared > 0).then(|| found.summary()),
        (!worst.is_empty()).then(|| format!("Start with {worst}.")),
        (left > 0).then(|| format!("{abandoned} had players the week before, and none since.")),
    ];
    Some(Headline::new("changes", head, Vec::from_iter(sentences.into_iter().flatten()).join(" ")))
}

fn unvisited(answers: &Overview) -> Headline {
    let (found, history) = (&answers.unvisited, &answers.reading.history);
    let maps = counted(found.maps.len(), "map");
    let (head, mut detail) = match found.maps.last().zip(found.maps.first()) {
        None if history.observed.is_empty() => {
            let detail = "No server reported who was on its maps in this window.".to_owned();
            ((Tone::Unknown, "Visits were not measured".into()), detail)
        }
        None => {
            let detail =
                "Only maps that a server, an import or the catalog names are known.".to_owned();
            ((Tone::Good, "Every observed map had players".into()), detail)
        }
        Some((least, most)) => {
            let [least, most] = [least, most].map(|map| units::minutes(map.observed_minutes));
            let observed = if least == most { most } else { format!("{least} to {most}") };
            let mut detail = format!("No player was seen there in {observed} of observed time.");
            let listed: HashSet<&str> = found.maps.iter().map(|it| it.map.as_str()).collect();
            let empty = answers.usage().filter(|map| listed.contains(map.map.as_str()));
            if let Some(bytes) = empty.filter_map(|it| it.memory_bytes).reduce(u64::saturating_add)
            {
                detail += &format!(" Loaded, that is {} of memory.", units::bytes(bytes as f64));
            }
            let young = found.maps.iter().filter(|map| map.too_early).count();
            if young > 0 && !found.too_early {
                detail += &format!(" It is too early to be sure of {}.", counted(young, "map"));
            }
            detail.extend(found.warnings(history.calendar).iter().map(|it| format!(" {it}")));
            match young == found.maps.len() {
                true => ((Tone::Unknown, format!("{maps} without a visit so far")), detail),
                false => ((Tone::Act, format!("Review {maps} that nobody visited")), detail),
            }
        }
    };
    detail.extend(found.unobserved().map(|sentence| format!(" {sentence}")));
    let view = if found.maps.is_empty() { "" } else { "q=&kind=unvisited" };
    Headline { view: view.into(), ..Headline::new("maps", head, detail) }
}

fn faults(audit: &Audit) -> Headline {
    let head = match (audit.findings.len(), audit.events_checked) {
        (0, 0) => (Tone::Unknown, "Little to audit".into()),
        (0, _) => (Tone::Good, "Loads, unloads and boss timers are clean".into()),
        (found, _) => (Tone::Bad, format!("Look into {}", counted(found, "audit finding"))),
    };
    Headline::new("audit", head, audit.summary())
}
