//! The self-contained HTML report.
//!
//! Sentences and short tables are written here, so they can be read without JavaScript. The charts
//! and the table of all maps are built in the browser, from data in the page.

mod compact;
mod map_rows;
mod stalls;
mod timeline;

use std::io;

use maplens_summary::Window;
use minijinja::{Environment, UndefinedBehavior};
use serde_json::json;
use timeline::{LagAnswer, MOST_LINES};

use crate::core::{Answer, Present, Style, units};
use crate::overview::Overview;
use crate::overview::sentences as overview;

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

/// The page, which needs no other file and no network. `subject` names its world or server.
pub fn page(answer: &Answer<Overview>, subject: &[&str]) -> io::Result<String> {
    let Overview { reading, advice, timeline, .. } = &answer.body;
    let (answers, history, profiles) = (&answer.body, &reading.history, &reading.profiles);
    let style = Style { calendar: history.calendar, top: MOST_ROWS, explain: true };
    // Without evidence every map stays loaded, and the curve is one point.
    let curve = (advice.curve.tuned.len() > 1).then_some(&advice.curve);
    let day_name = if profiles.days_per_bin > 1 { "From %-d %b" } else { "%a %-d %b" };
    let days =
        Vec::from_iter(profiles.first_days.iter().map(|day| day.format(day_name).to_string()));
    let (maps, maps_left_out) = map_rows::map_rows(answers);
    let chart = timeline::chart(answers);
    let data = json!({
        "timeline": chart,
        "stalls": stalls::chart(&timeline.stalls, history.calendar),
        "curve": curve,
        "curve_axes": overview::curve_axes(advice),
        "days": days,
        "maps": maps,
    });
    let worst = timeline.worst_first().first().map(|(_, lag)| LagAnswer::of(lag, style));
    let changes = match &answers.changes {
        Ok(found) => {
            let last_week = Window { from: found.after.from, to: found.after.to };
            json!({ "command": overview::compare_command(last_week), "blocks": found.blocks(style) })
        }
        Err(cause) => json!({ "why_not": overview::why_not_compared(*cause) }),
    };
    let values = json!({
        "subject": subject.join(", "),
        "server": reading.scope.selection.server,
        "is_simulated": answers.is_simulated,
        "coverage": answer.coverage.to_string(),
        "maps_left_out": maps_left_out,
        "timezone": history.calendar.0.name(),
        "version": env!("CARGO_PKG_VERSION"),
        "findings": overview::headlines(answers),
        "tiles": overview::tiles(answers),
        "terms": overview::TERMS,
        "timeline_step": overview::timeline_step(timeline),
        "lines_left_out": timeline.lines.len().saturating_sub(MOST_LINES),
        "has_timeline": worst.is_some() || timeline.peak_players().is_some(),
        "has_cost": answers.expensive.maps_compared > 0,
        "has_players": history.maps.iter().any(|map| map.totals.player_ms > 0),
        "tried_forecast": advice.forecast_trial.is_some(),
        "could_forecast": curve.is_some() && !advice.only_evicts(),
        "has_curve": curve.is_some(),
        "stalls": stalls::section(timeline, history.calendar),
        "lag": worst,
        "lag_answers": timeline::packed_answers(timeline, style)?,
        "worst_times": timeline::worst_times(timeline, history.calendar),
        "outages": overview::outage_table(&answers.outages, style),
        "changes": changes,
        "cost": answers.expensive.blocks(style),
        "advice": advice.blocks(style),
        "split": answers.split.blocks(style),
        "audit": answers.audit.blocks(style),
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
