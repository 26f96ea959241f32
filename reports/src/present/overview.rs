//! The head of the page: what to do, what it saves, and how sure that is.

use foldhash::HashSet;
use maplens_summary::Calendar;
use serde::Serialize;

use super::Present;
use super::units::{self, counted, percent};
use crate::questions::advice::{Confidence, Recommendation, WeightSource};
use crate::questions::audit::Audit;
use crate::questions::map_usage::MapUsage;
use crate::questions::overview::Overview;
use crate::questions::split::Split;

/// The section below has the rest.
const NAMES_SHOWN: usize = 3;

/// Decides a headline's colour.
#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum Tone {
    Act,
    Good,
    Warn,
    Bad,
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
    /// The label by which it filters the table of all maps.
    filter: &'static str,
}

impl Headline {
    fn new(section: &'static str, (tone, headline): (Tone, String), detail: String) -> Self {
        Self { tone, headline, detail, section, filter: "" }
    }
}

pub fn headlines(answers: &Overview) -> Vec<Headline> {
    let calendar = answers.reading.history.calendar;
    let warnings = [answers.advice.warnings(calendar), answers.split.warnings(calendar)].concat();
    let cautions = (!warnings.is_empty()).then(|| {
        Headline::new("advice", (Tone::Warn, "Before you act".into()), warnings.join("\n"))
    });
    let findings = [
        unloading(&answers.advice, calendar),
        splitting(&answers.split, calendar),
        expensive(answers),
        unvisited(answers),
        faults(&answers.audit),
    ];
    let mut findings: Vec<_> = findings.into_iter().chain(cautions).collect();
    findings.sort_by_key(|finding| matches!(finding.tone, Tone::Unknown));
    findings
}

fn unloading(advice: &Recommendation, calendar: Calendar) -> Headline {
    let verdict = advice.verdict(calendar).unwrap_or_default();
    let (head, detail) = match (advice.unloading.worthwhile, advice.unloading.saving) {
        (Some(true), Some(saving)) => {
            let unloaded = advice.maps.iter().filter(|map| map.unload_after_s.is_some()).count();
            let (maps, saving) = (counted(unloaded, "map"), percent(saving));
            let headline = format!("Unload {maps} when idle, and save {saving} of map memory");
            ((Tone::Act, headline), price(advice) + "\n" + &certainty(advice))
        }
        (Some(_), _) => ((Tone::Good, "Keep every map loaded".into()), verdict),
        (None, _) => ((Tone::Unknown, "Too early to advise on unloading".into()), verdict),
    };
    Headline::new("advice", head, detail)
}

fn price(advice: &Recommendation) -> String {
    let memory = match (advice.predicted.mean_memory_bytes.map(units::bytes), advice.weights) {
        (Some(bytes), WeightSource::Measured) => format!("Maps would hold {bytes} on average."),
        (Some(bytes), _) => format!("By the catalog, maps would hold about {bytes} on average."),
        (None, _) => "That counts all maps as one size, since none was measured.".to_owned(),
    };
    format!(
        "{memory} Players would wait for a map to load {} times a day, against {} with one time-out for all maps.",
        units::number(advice.curve.advice.cold_loads_per_day),
        units::number(advice.curve.baseline.cold_loads_per_day),
    )
}

fn certainty(advice: &Recommendation) -> String {
    let sure = advice.maps.iter().filter(|map| map.confidence >= Confidence::Medium).count();
    let (sure, all) = (units::count(sure as u64), counted(advice.maps.len(), "map"));
    let trial = advice.validation.as_ref().map_or(String::new(), |trial| {
        format!(
            " On the test days, the advice had {} cold loads a day to the baseline’s {}.",
            units::number(trial.advice.cold_loads_per_day),
            units::number(trial.baseline.cold_loads_per_day),
        )
    });
    format!("Confidence is medium or high for {sure} of {all}.{trial}")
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

fn expensive(answers: &Overview) -> Headline {
    let found = &answers.expensive;
    let mut detail = found.summary();
    let head = match (found.maps_compared, found.maps.len()) {
        (0, _) => (Tone::Unknown, "Map cost was not measured".into()),
        (_, 0) => (Tone::Good, "No map is out of proportion to its players".into()),
        (_, maps) => {
            let cost =
                |map: &MapUsage| map.tick_total_ms.unwrap_or(0.0) + map.work_ms.unwrap_or(0.0);
            let theirs: f64 = found.maps.iter().map(|map| cost(&map.usage)).sum();
            let share = theirs / answers.maps.maps.iter().map(cost).sum::<f64>();
            let worst = found.maps.iter().take(NAMES_SHOWN).map(|map| {
                format!(
                    "{} ({}x)",
                    map.usage.map,
                    units::or_dash(map.times_expected, units::number)
                )
            });
            let worst = worst.collect::<Vec<_>>().join(", ");
            detail +=
                &format!(" That is {} of all maps’ cost. Start with {worst}.", percent(share));
            (Tone::Warn, format!("Look into {}", counted(maps, "expensive map")))
        }
    };
    Headline::new("cost", head, detail)
}

fn unvisited(answers: &Overview) -> Headline {
    let (found, history) = (&answers.unvisited, &answers.reading.history);
    let maps = counted(found.maps.len(), "map");
    let (head, mut detail) = match found
        .warnings(history.calendar)
        .into_iter()
        .reduce(|a, b| a + " " + &b)
    {
        _ if found.maps.is_empty() && !history.observed.is_empty() => {
            let detail =
                "Only maps that a server, an import or the catalog names are known.".to_owned();
            ((Tone::Good, "Every observed map had players".into()), detail)
        }
        Some(caution) => ((Tone::Unknown, format!("{maps} without a visit so far")), caution),
        None => {
            let listed: HashSet<&str> = found.maps.iter().map(|it| it.map.as_str()).collect();
            let empty = answers.maps.maps.iter().filter(|map| listed.contains(map.map.as_str()));
            let memory = empty.filter_map(|map| map.memory_bytes).reduce(u64::saturating_add);
            let observed = units::millis(history.observed.total_ms() as f64);
            let mut detail = format!("No player was seen there in {observed} of observed time.");
            if let Some(bytes) = memory {
                detail += &format!(" Loaded, that is {} of memory.", units::bytes(bytes as f64));
            }
            let young = found.maps.iter().filter(|map| map.too_early).count();
            if young > 0 {
                detail += &format!(" It is too early to be sure of {}.", counted(young, "map"));
            }
            ((Tone::Act, format!("Review {maps} that nobody visited")), detail)
        }
    };
    detail.extend(found.unobserved().map(|sentence| format!(" {sentence}")));
    Headline { filter: "unvisited", ..Headline::new("maps", head, detail) }
}

fn faults(audit: &Audit) -> Headline {
    let head = match (audit.findings.len(), audit.events_checked) {
        (0, 0) => (Tone::Unknown, "Little to audit".into()),
        (0, _) => (Tone::Good, "Loads, unloads and boss timers are clean".into()),
        (found, _) => (Tone::Bad, format!("Look into {}", counted(found, "audit finding"))),
    };
    Headline::new("audit", head, audit.summary())
}

/// The world in a few figures, less those that were not measured.
pub fn tiles(answers: &Overview, peak_players: Option<f64>) -> Vec<(&'static str, String)> {
    let visits = answers.maps.maps.iter().filter_map(|map| map.visits).reduce(u64::saturating_add);
    let tiles = [
        ("Maps", Some(units::count(answers.maps.maps.len() as u64))),
        ("Unique players", visits.map(|_| units::count(answers.unique_players))),
        ("Visits", visits.map(units::count)),
        ("Online at the peak", peak_players.map(units::number)),
        (
            "Peak tick load",
            answers.split.worst(|it| it.peak_load_before).map(|(_, load)| percent(load)),
        ),
    ];
    tiles.into_iter().filter_map(|(title, figure)| Some((title, figure?))).collect()
}
