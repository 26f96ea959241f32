//! The self-contained HTML report.
//!
//! Sentences and short tables are written here, so they can be read without JavaScript. The charts
//! and the table of all maps are built in the browser, from data in the page.
//!
//! The maps that are kept are those that a finding names, and then the most played. Past the limit
//! of points, one is the highest of several quarter hours. In a world of over 50,000 maps, the last
//! week is left out. The two passes of an hour that the clocks repeat share that hour's width.

mod compact;
mod map_rows;
mod stalls;
mod timeline;

use std::io;

use maplens_summary::Window;
use minijinja::{Environment, UndefinedBehavior};
use serde::Serialize;
use serde_json::json;
use timeline::{LagAnswer, MOST_LINES};

use crate::core::{Answer, Block, Present, Reading, Style, units};
use crate::overview::commands::compare_words;
use crate::overview::{Answers, Overview, patch_words, sentences};
use crate::usage::sentences::outage_table;

/// A page is for reading: the commands give lists of any length.
const MOST_ROWS: usize = 25;

/// Modules, each after those that it imports.
const SCRIPTS: [&str; 17] = [
    include_str!("script/format.js"),
    include_str!("script/dom.js"),
    include_str!("script/names.js"),
    include_str!("script/view.js"),
    include_str!("script/terms.js"),
    include_str!("script/typeset.js"),
    include_str!("script/chart.js"),
    include_str!("script/figures.js"),
    include_str!("script/table.js"),
    include_str!("script/detail.js"),
    include_str!("script/lag.js"),
    include_str!("script/timeline.js"),
    include_str!("script/stalls.js"),
    include_str!("script/scatter.js"),
    include_str!("script/heat.js"),
    include_str!("script/curve.js"),
    include_str!("script/main.js"),
];

/// A command's answer as the page shows it.
#[derive(Serialize)]
struct Section {
    /// The command's first words, which name the section.
    words: String,
    /// The whole command that prints the same.
    command: String,
    blocks: Vec<Block>,
}

impl Section {
    fn new(words: &str, command: &str, blocks: Vec<Block>) -> Self {
        Self { words: words.to_owned(), command: format!("{command} --explain"), blocks }
    }
}

/// The page, which needs no other file and no network.
pub fn page(answer: &Answer<Overview>, world: &str) -> io::Result<String> {
    let overview = &answer.body;
    let Overview { answers, summary, timeline, .. } = overview;
    let Answers { reading, advice, commands, .. } = answers;
    let Reading { history, profiles, scope, .. } = &**reading;
    let style = Style { calendar: history.calendar, top: MOST_ROWS, explain: true };
    // Without evidence the curve is one point.
    let curve = (advice.curve.tuned.len() > 1).then_some(&advice.curve);
    let day_name = if profiles.days_per_bin > 1 { "From %-d %b" } else { "%a %-d %b" };
    let days =
        Vec::from_iter(profiles.first_days.iter().map(|day| day.format(day_name).to_string()));
    let (maps, maps_left_out) = map_rows::map_rows(overview);
    let data = json!({
        "stalls": stalls::chart(&answers.lag.found, history.calendar),
        "timeline": timeline::chart(overview),
        "lag_flags": format!("{} --explain", commands.other_flags),
        "curve": curve,
        "curve_axes": sentences::curve_axes(advice),
        "days": days,
        "maps": maps,
    });
    let question = |words: &str, blocks| Section::new(words, &commands.question(words), blocks);
    let timed = |words: &str, blocks| Section::new(words, &commands.with_own_times(words), blocks);
    let worst = timeline.worst_first().first().map(|(_, lag)| LagAnswer::of(lag, style));
    let worst = worst.map(|lag| timed(&lag.command, lag.blocks));
    let last_week = answers.last_week.as_ref().ok().map(|found| {
        let days = Window { from: found.after.from, to: found.after.to };
        timed(&compare_words(days), found.blocks(style))
    });
    let why_not_compared = answers.last_week.as_ref().err();
    let patch = answers.costly_patch.as_ref().and_then(|patch| {
        let words = patch_words(patch)?;
        Some(Section::new(&words, &commands.over_stored_days(&words), patch.blocks(style)))
    });
    let cards = summary.findings.iter().chain(&summary.notes).map(|finding| {
        let (section, view) = finding.link.split_once('&').unwrap_or((&finding.link, ""));
        json!({
            "urgency": finding.urgency,
            "headline": finding.headline,
            "explanation": finding.explanation(),
            "command": finding.command,
            "section": section,
            "view": view,
        })
    });
    let recommend =
        if advice.forecast_trial.is_some() { "recommend --forecast" } else { "recommend" };
    let values = json!({
        "world": world,
        "server": scope.selection.server,
        "is_simulated": overview.is_simulated(),
        "coverage": answer.coverage.to_string(),
        "missing_servers": sentences::missing_servers(answers),
        "maps_left_out": maps_left_out,
        "timezone": history.calendar.0.name(),
        "version": env!("CARGO_PKG_VERSION"),
        "findings": Vec::from_iter(cards),
        "tiles": sentences::tiles(overview),
        "terms": sentences::TERMS,
        "timeline_step": sentences::timeline_step(timeline),
        "lines_left_out": timeline.lines.len().saturating_sub(MOST_LINES),
        "has_timeline": worst.is_some() || timeline.peak_players().is_some(),
        "has_cost": answers.expensive.maps_compared > 0,
        "has_players": history.maps.iter().any(|map| map.totals.player_ms > 0),
        "tried_forecast": advice.forecast_trial.is_some(),
        "could_forecast": curve.is_some() && !advice.only_evicts(),
        "has_curve": curve.is_some(),
        "stalls": stalls::section(answers),
        "lag": worst,
        "lag_answers": timeline::packed_answers(timeline, style)?,
        "worst_times": timeline::worst_times(timeline, history.calendar),
        "outages": outage_table(&answers.outages, style),
        "last_week": last_week,
        "why_not_compared": why_not_compared.map(|cause| sentences::why_not_compared(*cause, answers)),
        "patch": patch,
        "players": question("players", answers.players.blocks(style)),
        "cost": question("expensive", answers.expensive.blocks(style)),
        "advice": question(recommend, advice.blocks(style)),
        "split": question("split", answers.split.blocks(style)),
        "audit": question("audit", answers.audit.blocks(style)),
        // Without a `<`, no name can close the element that holds the data.
        "data": data.to_string().replace('<', "\\u003c"),
        "style": include_str!("page.css"),
        "print_style": include_str!("print.css"),
        "library": include_str!("vendor/echarts.min.js"),
        "notices": NOTICES,
        "script": script(),
    });
    let mut templates = Environment::new();
    templates.set_undefined_behavior(UndefinedBehavior::Strict);
    templates.add_filter("grouped", units::count);
    // The name's ending turns HTML escaping on.
    let page = templates.render_named_str("page.html", include_str!("page.html"), values);
    page.map_err(io::Error::other)
}

/// The library's licences ask that these go with every copy of it.
const NOTICES: [&str; 3] = [
    include_str!("vendor/NOTICE"),
    include_str!("vendor/LICENSE-zrender"),
    include_str!("vendor/LICENSE-d3"),
];

/// The modules as one. For that, each import is one line, and no two share a top-level name.
fn script() -> String {
    let lines = SCRIPTS.iter().flat_map(|module| module.lines());
    lines.filter(|line| !line.starts_with("import ")).collect::<Vec<_>>().join("\n")
}
