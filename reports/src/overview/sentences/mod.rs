//! The page's own words: its figures at a glance, its notes and its glossary.

mod terms;

use maplens_summary::QUARTER_MS;
pub use terms::{TERMS, Term};

use super::commands::compare_words;
use crate::advice::Recommendation;
use crate::core::Names;
use crate::core::units::{self, count, percent};
use crate::overview::{Answers, NoComparison, Overview, Timeline};

/// The world in a few figures, less those that were not measured.
pub fn tiles(overview: &Overview) -> Vec<(&'static str, String)> {
    let Answers { players, split, lag, .. } = &overview.answers;
    let about = if players.is_unique_exact { "" } else { "≈" };
    let peak_load = split.worst(|server| server.peak_load_before);
    let growth = players.growth.filter(|growth| growth.is_rising() || growth.is_falling());
    let tiles = [
        ("Maps", Some(count(overview.maps().len() as u64))),
        ("Unique players", players.unique_players.map(|all| about.to_owned() + &count(all))),
        ("Sessions", players.sessions.map(count)),
        ("Online at the peak", players.peak_players.map(|peak| count(peak.into()))),
        ("Growth a week", growth.map(|growth| format!("{:+.1}%", growth.weekly * 100.0))),
        ("Peak load", peak_load.map(|(_, load)| percent(load))),
        ("Overruns", lag.overruns.map(count)),
    ];
    tiles.into_iter().filter_map(|(title, figure)| Some((title, figure?))).collect()
}

/// The observed share of a window is the time in which any server reported, which can hide one.
pub fn missing_servers(answers: &Answers) -> Option<String> {
    let servers = &answers.reading.history.servers;
    let silent = answers.outages.iter().filter_map(|outage| outage.server.as_ref());
    let missing = silent.filter(|name| servers.iter().all(|server| server.name != **name));
    Names::of(missing)
        .map(|names| format!("None of that is of {names}, which never reported in it."))
}

pub fn timeline_step(timeline: &Timeline) -> String {
    match timeline.step_ms {
        QUARTER_MS => "Each point is the mean of a quarter hour.".to_owned(),
        step_ms => format!(
            "Each point stands for {}, and shows its highest quarter hour.",
            units::millis(step_ms as f64)
        ),
    }
}

/// The names of the trade-off curve's axes: what is held, and what players wait for.
pub fn curve_axes(advice: &Recommendation) -> [&'static str; 2] {
    let held = match (advice.basis.terms.knows_memory, advice.only_evicts()) {
        (true, _) => "Mean memory, against keeping all",
        (false, false) => "Mean share of maps loaded",
        (false, true) => "Mean share of maps with their mobs",
    };
    [held, if advice.only_evicts() { "Respawns a day" } else { "Cold loads a day" }]
}

pub fn why_not_compared(cause: NoComparison, answers: &Answers) -> String {
    match cause {
        NoComparison::UnderTwoWeeks => "This takes two weeks of data, and there is less.".into(),
        NoComparison::TooManyMaps { last_week } => format!(
            "Left out, since the world has so many maps. For the answer, run `{}`.",
            answers.commands.with_own_times(&compare_words(last_week))
        ),
    }
}
