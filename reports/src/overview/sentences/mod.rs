//! The page's own words: its findings, its figures at a glance, and its glossary.

mod headlines;
mod terms;

pub use headlines::{Headline, headlines};
use maplens_summary::{Calendar, QUARTER_MS, Span, Window};
pub use terms::{TERMS, Term};

use crate::advice::Recommendation;
use crate::core::units::{self, percent};
use crate::core::{Block, Style, Table};
use crate::overview::{NoComparison, Outage, Overview, Timeline};

/// The world in a few figures, less those that were not measured.
pub fn tiles(answers: &Overview) -> Vec<(&'static str, String)> {
    let visits = answers.usage().filter_map(|map| map.visits).reduce(u64::saturating_add);
    let about = if answers.players.is_exact() { "" } else { "≈" };
    let peak_load = answers.split.worst(|server| server.peak_load_before);
    let tiles = [
        ("Maps", Some(units::count(answers.maps().len() as u64))),
        (
            "Unique players",
            visits.map(|_| about.to_owned() + &units::count(answers.players.count())),
        ),
        ("Visits", visits.map(units::count)),
        ("Online at the peak", answers.timeline.peak_players().map(units::players)),
        ("Peak load", peak_load.map(|(_, load)| percent(load))),
        ("Overruns", answers.timeline.overruns().map(units::count)),
    ];
    tiles.into_iter().filter_map(|(title, figure)| Some((title, figure?))).collect()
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

pub fn outage_table(outages: &[Outage], Style { calendar, top, .. }: Style) -> Block {
    Table::first(top, outages)
        .text("Server", |it| it.server.to_string())
        .text("Silent from", |it| units::time(calendar, it.span.start.to_utc()))
        .text("Until", |it| match it.is_open {
            true => "the end of the window".to_owned(),
            false => units::time(calendar, it.span.end.to_utc()),
        })
        .figure("Length", |it| units::millis(it.span.len_ms() as f64))
        .done()
}

/// The command that explains a span. An offset tells apart the two passes of a repeated hour.
pub fn lag_command(calendar: Calendar, span: Span) -> String {
    let [from, to] =
        [span.start, span.end].map(|at| calendar.local(at).format("%Y-%m-%dT%H:%M%:z"));
    format!("lag --from {from} --to {to}")
}

/// The command that compares some days with as many before them.
pub fn compare_command(Window { from, to }: Window) -> String {
    format!("compare --after {from}..{to}")
}

pub fn why_not_compared(cause: NoComparison) -> String {
    match cause {
        NoComparison::UnderTwoWeeks => "This takes two weeks of data, and there is less.".into(),
        NoComparison::TooManyMaps { last_week } => format!(
            "Left out, since the world has so many maps. For the answer, run `maplens {}`.",
            compare_command(last_week)
        ),
    }
}
