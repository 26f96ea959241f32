//! The head of the page: what to do, what it saves, and how sure that is.

use maplens_summary::{Merge, Players};
use serde::Serialize;

use super::Answers;
use super::sections::cost_summary;
use super::timeline::Timeline;
use crate::advice::{Confidence, Recommendation, WeightSource};
use crate::capacity::{Audit, Split};
use crate::units::{self, counted, percent};
use crate::usage::MapUsage;

/// The section below has the rest.
const NAMES_SHOWN: usize = 3;

/// Decides a finding's colour.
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
pub(super) struct Finding {
    tone: Tone,
    headline: String,
    /// Each line is a paragraph.
    detail: String,
    /// The id of the section that it leads to.
    section: &'static str,
    /// The label by which it filters the table of all maps.
    filter: &'static str,
}

impl Finding {
    fn new(section: &'static str, (tone, headline): (Tone, String), detail: String) -> Self {
        Self { tone, headline, detail, section, filter: "" }
    }
}

pub(super) fn findings(answers: &Answers) -> Vec<Finding> {
    let warnings = [&answers.advice.warnings[..], &answers.split.warnings].concat();
    let cautions = (!warnings.is_empty()).then(|| {
        Finding::new("advice", (Tone::Warn, "Before you act".into()), warnings.join("\n"))
    });
    let findings = [
        unloading(&answers.advice),
        splitting(&answers.split),
        expensive(answers),
        unvisited(answers),
        faults(&answers.audit),
    ];
    let mut findings: Vec<_> = findings.into_iter().chain(cautions).collect();
    findings.sort_by_key(|finding| matches!(finding.tone, Tone::Unknown));
    findings
}

fn unloading(advice: &Recommendation) -> Finding {
    let (head, detail) = match (advice.unloading.worthwhile, advice.unloading.saving) {
        (Some(true), Some(saving)) => {
            let unloaded = advice.maps.iter().filter(|map| map.unload_after_s.is_some()).count();
            let (maps, saving) = (counted(unloaded, "map"), percent(saving));
            let headline = format!("Unload {maps} when idle, and save {saving} of map memory");
            ((Tone::Act, headline), price(advice) + "\n" + &certainty(advice))
        }
        (Some(_), _) => ((Tone::Good, "Keep every map loaded".into()), advice.verdict.clone()),
        (None, _) => {
            ((Tone::Unknown, "Too early to advise on unloading".into()), advice.verdict.clone())
        }
    };
    Finding::new("advice", head, detail)
}

fn price(advice: &Recommendation) -> String {
    let memory = match (advice.predicted.mean_memory_bytes.map(units::bytes), advice.weights) {
        (Some(bytes), WeightSource::Measured) => format!("Maps would hold {bytes} on average."),
        (Some(bytes), _) => format!("By the catalog, maps would hold about {bytes} on average."),
        (None, _) => "That counts all maps as one size, since none was measured.".to_owned(),
    };
    format!(
        "{memory} The price is {} cold loads a day, where the baseline rule has {}.",
        units::number(advice.curve.advice.cold_loads_per_day),
        units::number(advice.curve.baseline.cold_loads_per_day),
    )
}

fn certainty(advice: &Recommendation) -> String {
    let sure = advice.maps.iter().filter(|map| map.confidence >= Confidence::Medium).count();
    let (sure, all) = (units::count(sure as u64), counted(advice.maps.len(), "map"));
    let trial = advice.validation.as_ref().map_or(String::new(), |trial| {
        format!(
            " On days that it had not seen, the advice had {} cold loads a day to the baseline’s {}.",
            units::number(trial.advice.cold_loads_per_day),
            units::number(trial.baseline.cold_loads_per_day),
        )
    });
    format!("Confidence is medium or high for {sure} of {all}.{trial}")
}

fn peak_load(split: &Split) -> Option<f64> {
    split.servers.iter().filter_map(|server| server.peak_load_before).reduce(f64::max)
}

fn splitting(split: &Split) -> Finding {
    let head = match (peak_load(split), split.needed, split.moves.len()) {
        (None, ..) => (Tone::Unknown, "Server load was not measured".into()),
        (_, false, _) => (Tone::Good, "No split is needed".into()),
        (_, true, 0) => (Tone::Bad, "A server is overloaded, and no move mends that".into()),
        (_, true, moves) => {
            (Tone::Bad, format!("Move {} to cut the peak load", counted(moves, "map")))
        }
    };
    Finding::new("split", head, split.verdict.clone())
}

fn expensive(answers: &Answers) -> Finding {
    let found = &answers.expensive;
    let mut detail = cost_summary(found);
    let head = match (found.maps_compared, found.maps.len()) {
        (0, _) => (Tone::Unknown, "Map cost was not measured".into()),
        (_, 0) => (Tone::Good, "No map is out of proportion to its players".into()),
        (_, maps) => {
            let cost =
                |map: &MapUsage| map.tick_total_ms.unwrap_or(0.0) + map.work_ms.unwrap_or(0.0);
            let theirs: f64 = found.maps.iter().map(|map| cost(&map.usage)).sum();
            let share = theirs / answers.maps.iter().map(cost).sum::<f64>();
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
    Finding::new("cost", head, detail)
}

fn unvisited(answers: &Answers) -> Finding {
    let found = &answers.unvisited;
    let maps = counted(found.maps.len(), "map");
    let (head, mut detail) = match found.caution(answers.history.calendar) {
        _ if found.maps.is_empty() && !answers.history.observed.is_empty() => {
            let detail =
                "Only maps that a server, an import or the catalog names are known.".to_owned();
            ((Tone::Good, "Every observed map had players".into()), detail)
        }
        Some(caution) => ((Tone::Unknown, format!("{maps} without a visit so far")), caution),
        None => {
            let is_listed = |map: &&MapUsage| found.maps.iter().any(|it| it.map == map.map);
            let empty = answers.maps.iter().filter(|map| map.visits == Some(0)).filter(is_listed);
            let memory = empty.filter_map(|map| map.memory_bytes).reduce(u64::saturating_add);
            let observed = units::millis(answers.history.observed.total_ms() as f64);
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
    if !found.not_observed.is_empty() {
        let unknown = counted(found.not_observed.len(), "more map");
        detail += &format!(" Nothing can be said of {unknown}, not observed in the window.");
    }
    Finding { filter: "unvisited", ..Finding::new("maps", head, detail) }
}

fn faults(audit: &Audit) -> Finding {
    let head = match (audit.findings.len(), audit.events_checked) {
        (0, 0) => (Tone::Unknown, "Little to audit".into()),
        (0, _) => (Tone::Good, "Loads, unloads and boss timers are clean".into()),
        (found, _) => (Tone::Bad, format!("Look into {}", counted(found, "audit finding"))),
    };
    Finding::new("audit", head, audit.summary())
}

/// The world in a few figures, less those that were not measured.
pub(super) fn tiles(answers: &Answers, timeline: &Timeline) -> Vec<(&'static str, String)> {
    let mut players = Players::default();
    answers.history.maps.iter().for_each(|map| players.merge(&map.summary.players));
    let visits = answers.maps.iter().filter_map(|map| map.visits).reduce(u64::saturating_add);
    let tiles = [
        ("Maps", Some(units::count(answers.maps.len() as u64))),
        ("Unique players", visits.map(|_| units::count(players.count()))),
        ("Visits", visits.map(units::count)),
        ("Online at the peak", timeline.peak_players.map(units::number)),
        ("Peak tick load", peak_load(&answers.split).map(percent)),
    ];
    tiles.into_iter().filter_map(|(title, figure)| Some((title, figure?))).collect()
}
