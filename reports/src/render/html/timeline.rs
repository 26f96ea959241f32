//! The data behind the chart of players and load, and behind a click on it.

use std::collections::BTreeMap;
use std::io::{self, Write};

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::write::GzEncoder;
use maplens_summary::{Calendar, Intervals, Span, Timestamp};
use serde::Serialize;
use serde_json::{Value, json};

use super::compact::{axis_time, figure, wall_time};
use crate::core::{Block, Present, Style};
use crate::overview::commands::lag_words;
use crate::overview::{Answers, LoadLine, Overview, Timeline};
use crate::stalls::lag::Lag;

/// As many as have a colour of their own.
pub(super) const MOST_LINES: usize = 10;
/// A server in a crash loop has more gaps than a chart has pixels.
const MOST_BANDS: usize = 500;
const WORST_TIMES: usize = 5;

/// `lag`'s answer for one quarter hour, with the command that gives it.
#[derive(Serialize)]
pub(super) struct LagAnswer {
    pub command: String,
    pub blocks: Vec<Block>,
}

impl LagAnswer {
    pub(super) fn of(lag: &Lag, style: Style) -> Self {
        let span = Span::new(lag.from.into(), lag.to.into());
        Self { command: lag_words(style.calendar, span), blocks: lag.blocks(style) }
    }
}

/// Each point's answer, as JSON in gzip in base64: the sentences differ only in their figures, so
/// they shrink to a tenth.
pub(super) fn packed_answers(timeline: &Timeline, style: Style) -> io::Result<String> {
    let answers =
        timeline.points.iter().map(|point| Some(LagAnswer::of(point.lag.as_ref()?, style)));
    let mut packer = GzEncoder::new(Vec::new(), Compression::default());
    packer.write_all(&serde_json::to_vec(&Vec::from_iter(answers))?)?;
    Ok(BASE64_STANDARD.encode(packer.finish()?))
}

/// The worst point of each of the worst days: one long spike would otherwise fill the list.
pub(super) fn worst_times(timeline: &Timeline, calendar: Calendar) -> Vec<Value> {
    let mut days = Vec::new();
    let mut times = Vec::new();
    for (point, lag) in timeline.worst_first() {
        let from = calendar.local(lag.from.into());
        if days.len() < WORST_TIMES && !days.contains(&from.date_naive()) {
            days.push(from.date_naive());
            let name = from.format("%a %-d %b %H:%M").to_string();
            times.push(json!({ "at": point.start.0, "name": name }));
        }
    }
    times
}

pub(super) fn chart(Overview { timeline, answers, .. }: &Overview) -> Value {
    let Answers { reading, split, lag, .. } = answers;
    let outages = answers.outages.iter().filter(|outage| outage.server.is_some());
    let Timeline { span, step_ms, points, .. } = timeline;
    let calendar = reading.history.calendar;
    let observed = &reading.history.observed;
    let place = |time: Timestamp| axis_time(calendar, time);
    let band = |span: &Span| [span.start, span.end].map(place);
    let bands = |time: Intervals| {
        let mut spans = time.spans().to_vec();
        spans.sort_by_key(|span| -span.len_ms());
        spans.truncate(MOST_BANDS);
        spans.sort_by_key(|span| span.start);
        Vec::from_iter(spans.iter().map(band))
    };
    let loads = highest_lines(timeline).into_iter().map(|line| {
        let values = (0..points.len()).map(|place| figure(line.loads.get(&place).copied()));
        json!({ "server": line.label, "values": Vec::from_iter(values) })
    });
    let repeated = points
        .iter()
        .enumerate()
        .filter(|(_, point)| place(point.start) != wall_time(calendar, point.start));
    let repeated = repeated.map(|(place, point)| {
        (place, calendar.local(point.start).format("%Y-%m-%d %H:%M %Z").to_string())
    });
    let silent = outages.clone().take(MOST_BANDS);
    let silent =
        silent.map(|outage| json!({ "server": outage.server, "span": band(&outage.span()) }));
    let has_overruns = lag.overruns.is_some_and(|count| count > 0);
    json!({
        "span": band(span),
        "start": span.start.0,
        "step": step_ms,
        "times": Vec::from_iter(points.iter().map(|point| place(point.start))),
        "repeated_times": BTreeMap::from_iter(repeated),
        "players": Vec::from_iter(points.iter().map(|point| figure(point.players))),
        "loads": Vec::from_iter(loads),
        "overruns": has_overruns.then(|| Vec::from_iter(points.iter().map(|point| point.overruns))),
        "unobserved": bands(Intervals::from_iter([*span]).difference(observed)),
        "partly_observed": bands(observed.intersection(&outages.map(|outage| outage.span()).collect())),
        "outages": Vec::from_iter(silent),
        "target_load": split.target_load,
    })
}

/// Those with the highest peaks, by name.
fn highest_lines(timeline: &Timeline) -> Vec<&LoadLine> {
    let peak = |line: &LoadLine| line.loads.values().copied().fold(0.0, f64::max);
    let mut lines = Vec::from_iter(timeline.lines.iter().map(peak).enumerate());
    lines.sort_by(|a, b| b.1.total_cmp(&a.1));
    lines.truncate(MOST_LINES);
    lines.sort_by_key(|(place, _)| *place);
    lines.into_iter().map(|(place, _)| &timeline.lines[place]).collect()
}
