//! The self-contained HTML report.
//!
//! Sentences and short tables are written here, so they can be read without JavaScript. The charts
//! and the table of all maps are built in the browser, from data in the page.

mod compact;
mod findings;
mod map_rows;
mod profile;
mod sections;
mod timeline;

use minijinja::{Environment, UndefinedBehavior};
use serde_json::json;

use crate::History;
use crate::advice::Recommendation;
use crate::capacity::{Audit, Loads, Split};
use crate::render::Coverage;
use crate::usage::{Expensive, MapUsage, NeverVisited};
use profile::Profiler;
use timeline::Timeline;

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

/// All that the page shows: the answers of the commands, for one history.
pub struct Answers {
    /// Whose history it is, as the page's heading.
    pub title: String,
    /// The page says so beside its heading.
    pub is_simulated: bool,
    /// Read with all parts, and with its quarter hours kept.
    pub history: History,
    /// The history's loads.
    pub loads: Loads,
    /// The maps to list.
    pub maps: Vec<MapUsage>,
    /// The answer to `never-visited`.
    pub unvisited: NeverVisited,
    /// The answer to `expensive`.
    pub expensive: Expensive,
    /// The answer to `recommend`.
    pub advice: Recommendation,
    /// The answer to `split`.
    pub split: Split,
    /// The answer to `audit`.
    pub audit: Audit,
}

/// The page, which needs no other file and no network.
pub fn page(answers: &Answers) -> Result<String, minijinja::Error> {
    let Answers { history, advice, .. } = answers;
    let mut profiler = Profiler::new(history);
    let timeline = Timeline::of(history, &answers.loads, answers.split.target_load);
    // Without evidence every map stays loaded, and the curve is one point.
    let curve = (advice.curve.tuned.len() > 1).then_some(&advice.curve);
    let maps = map_rows::map_rows(answers, &mut profiler);
    let data = json!({ "timeline": timeline, "curve": curve, "days": profiler.days, "maps": maps });
    let values = json!({
        "title": answers.title,
        "is_simulated": answers.is_simulated,
        "coverage": Coverage::of(history).sentence(),
        "timezone": history.calendar.0.name(),
        "version": env!("CARGO_PKG_VERSION"),
        "findings": findings::findings(answers),
        "tiles": findings::tiles(answers, &timeline),
        "timeline_step": timeline.step_sentence(),
        "has_timeline": timeline.has_figures(),
        "has_load": timeline.has_load(),
        "has_cost": answers.expensive.maps_compared > 0,
        "has_players": history.maps.iter().any(|map| map.summary.totals.player_ms > 0),
        "has_curve": curve.is_some(),
        "cost": sections::cost(&answers.expensive),
        "advice": sections::advice(advice),
        "split": sections::split(&answers.split, history.calendar),
        "audit": sections::audit(&answers.audit, history.calendar),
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
