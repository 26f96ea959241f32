//! The self-contained HTML report.
//!
//! Sentences and short tables are written here, so they can be read without JavaScript. The charts
//! and the table of all maps are built in the browser, from data in the page.

mod compact;
mod map_rows;
mod timeline;

use minijinja::{Environment, UndefinedBehavior};
use serde_json::json;
use timeline::Timeline;

use crate::present::{Present, Style, overview};
use crate::questions::Answer;
use crate::questions::overview::Overview;

/// A page is for reading: the commands give lists of any length.
const MOST_ROWS: usize = 25;

/// Modules, each after those that it imports.
const SCRIPTS: [&str; 11] = [
    include_str!("script/format.js"),
    include_str!("script/dom.js"),
    include_str!("script/chart.js"),
    include_str!("script/figures.js"),
    include_str!("script/table.js"),
    include_str!("script/detail.js"),
    include_str!("script/timeline.js"),
    include_str!("script/scatter.js"),
    include_str!("script/heat.js"),
    include_str!("script/curve.js"),
    include_str!("script/main.js"),
];

/// The page, which needs no other file and no network. `subject` names its world or server.
pub fn page(answer: &Answer<Overview>, subject: &[&str]) -> Result<String, minijinja::Error> {
    let (answers, advice) = (&answer.body, &answer.body.advice);
    let (history, profiles) = (&answers.reading.history, &answers.reading.profiles);
    let style = Style { calendar: history.calendar, top: MOST_ROWS };
    let timeline = Timeline::of(&answers.reading, answers.split.target_load);
    // Without evidence every map stays loaded, and the curve is one point.
    let curve = (advice.curve.tuned.len() > 1).then_some(&advice.curve);
    let day_name = if profiles.days_per_bin > 1 { "From %-d %b" } else { "%a %-d %b" };
    let days =
        Vec::from_iter(profiles.first_days.iter().map(|day| day.format(day_name).to_string()));
    let (maps, maps_left_out) = map_rows::map_rows(answers);
    let data = json!({ "timeline": timeline, "curve": curve, "days": days, "maps": maps });
    let values = json!({
        "subject": subject.join(", "),
        "is_simulated": answers.is_simulated,
        "coverage": answer.coverage.to_string(),
        "maps_left_out": maps_left_out,
        "timezone": history.calendar.0.name(),
        "version": env!("CARGO_PKG_VERSION"),
        "findings": overview::headlines(answers),
        "tiles": overview::tiles(answers, timeline.peak_players),
        "timeline_step": timeline.step_sentence(),
        "has_timeline": timeline.has_figures(),
        "has_load": timeline.has_load(),
        "has_cost": answers.expensive.maps_compared > 0,
        "has_players": history.maps.iter().any(|map| map.totals.player_ms > 0),
        "has_curve": curve.is_some(),
        "cost": answers.expensive.blocks(style),
        "advice": advice.blocks(style),
        "split": answers.split.blocks(style),
        "audit": answers.audit.blocks(style),
        // Without a `<`, no name can close the element that holds the data.
        "data": data.to_string().replace('<', "\\u003c"),
        "style": include_str!("page.css"),
        "library": include_str!("vendor/echarts.min.js"),
        "notices": NOTICES,
        "script": script(),
    });
    let mut templates = Environment::new();
    templates.set_undefined_behavior(UndefinedBehavior::Strict);
    // The name's ending turns HTML escaping on.
    templates.render_named_str("page.html", include_str!("page.html"), values)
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
