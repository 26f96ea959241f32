//! The sentences and tables under each heading.

use maplens_summary::Calendar;
use serde::Serialize;

use crate::advice::Recommendation;
use crate::capacity::{Audit, Split};
use crate::units::{self, or_dash, percent};
use crate::usage::Expensive;

/// A page is for reading: the commands give lists of any length.
const MOST_ROWS: usize = 25;

#[derive(Serialize)]
struct Grid {
    caption: String,
    /// One that starts with `>` is over figures.
    titles: Vec<&'static str>,
    rows: Vec<Vec<String>>,
}

#[derive(Serialize)]
pub(super) struct Section {
    sentences: Vec<String>,
    tables: Vec<Grid>,
}

impl Section {
    fn saying(sentences: impl IntoIterator<Item = String>) -> Self {
        Self { sentences: sentences.into_iter().collect(), tables: Vec::new() }
    }

    /// Adds a table, if it has rows, without the columns in which nothing was measured.
    fn table<const N: usize>(
        &mut self,
        caption: &str,
        titles: [&'static str; N],
        rows: impl ExactSizeIterator<Item = [String; N]>,
    ) {
        let caption = match rows.len() {
            0 => return,
            1..=MOST_ROWS => caption.to_owned(),
            all => format!("{caption}: the first {MOST_ROWS} of {}", units::count(all as u64)),
        };
        let rows: Vec<_> = rows.take(MOST_ROWS).collect();
        let is_measured = |at: &usize| rows.iter().any(|row| row[*at] != units::NOT_MEASURED);
        let kept: Vec<_> = (0..N).filter(|at| *at == 0 || is_measured(at)).collect();
        self.tables.push(Grid {
            caption,
            titles: kept.iter().map(|at| titles[*at]).collect(),
            rows: rows.iter().map(|row| kept.iter().map(|at| row[*at].clone()).collect()).collect(),
        });
    }
}

/// The command's own sentence, less its hint of a flag that the page's reader cannot use.
pub(super) fn cost_summary(expensive: &Expensive) -> String {
    if expensive.maps_compared == 0 || !expensive.maps.is_empty() {
        return expensive.summary();
    }
    let compared = units::counted(expensive.maps_compared, "map");
    format!("None of {compared} costs {} times what its players explain.", expensive.factor)
}

pub(super) fn cost(expensive: &Expensive) -> Section {
    let mut section = Section::saying([cost_summary(expensive)]);
    let rows = expensive.maps.iter().map(|map| {
        [
            map.usage.map.clone(),
            or_dash(map.times_expected, |times| units::number(times) + "x"),
            or_dash(map.empty_cost_ms_per_minute, units::millis),
            or_dash(map.cost_ms_per_player_minute, units::millis),
            units::number(map.mean_players),
        ]
    });
    let titles = [
        "Map",
        ">Over expected",
        ">An empty minute costs",
        ">A player-minute adds",
        ">Mean players",
    ];
    section.table("Expensive maps", titles, rows);
    section
}

pub(super) fn advice(advice: &Recommendation) -> Section {
    let mut section =
        Section::saying([advice.verdict.clone(), advice.summary() + " " + &advice.basis()]);
    let Some(trial) = &advice.validation else { return section };
    let rows = trial.side_by_side().into_iter().map(|(name, score)| {
        [
            name.to_owned(),
            percent(score.memory_share),
            or_dash(score.mean_memory_bytes, units::bytes),
            or_dash(score.peak_memory_bytes, units::bytes),
            units::number(score.mean_resident_maps),
            units::number(score.cold_loads_per_day),
            or_dash(score.wait_seconds_per_day, |seconds| units::millis(seconds * 1e3)),
            or_dash(score.idle_tick_ms_per_day, units::millis),
        ]
    });
    let titles = [
        "Policy",
        ">Memory",
        ">Mean",
        ">Peak",
        ">Maps loaded",
        ">Cold loads a day",
        ">Waiting a day",
        ">Idle ticks a day",
    ];
    let caption = format!(
        "On days that the advice had not seen: fitted up to {}, scored from {}",
        trial.fitted_to, trial.scored_from
    );
    section.table(&caption, titles, rows);
    section
}

pub(super) fn split(split: &Split, calendar: Calendar) -> Section {
    let crossings = split.crossing_share.filter(|_| !split.moves.is_empty());
    let crossings = crossings.map(|share| percent(share) + " of journeys would change server.");
    let sentences = [split.verdict.clone()].into_iter().chain(crossings);
    let mut section = Section::saying(sentences.chain(split.warnings.iter().cloned()));
    let measured: Vec<_> = split.servers.iter().filter(|it| it.peak_load_after.is_some()).collect();
    let rows = measured.iter().map(|server| {
        [
            server.server.clone(),
            or_dash(server.peak_load_before.filter(|_| !server.is_new), percent),
            or_dash(server.peak_load_after.filter(|_| split.needed), percent),
            or_dash(server.headroom, percent),
            or_dash(server.peak_before_at, |at| units::time(calendar, at)),
            or_dash(server.players_at_peak, units::number),
            or_dash(server.overruns, units::count),
        ]
    });
    let titles = [
        "Server",
        ">Peak load",
        ">After the moves",
        ">Headroom",
        ">Worst quarter hour",
        ">Players then",
        ">Overruns in the window",
    ];
    section.table("Servers", titles, rows);
    let rows = split.moves.iter().map(|it| {
        let risk = or_dash(it.boss_risk.then(|| "boss timer".to_owned()), |risk| risk);
        [it.map.clone(), it.from.clone(), it.to.clone(), risk, percent(it.peak_load)]
    });
    section.table("Moves", ["Map", "From", "To", "Risk", ">Its peak load"], rows);
    let rows = split.too_heavy.iter().map(|it| [it.map.clone(), percent(it.peak_load)]);
    section.table("Too heavy for any server", ["Map", ">Its peak load"], rows);
    section
}

pub(super) fn audit(audit: &Audit, calendar: Calendar) -> Section {
    let mut section = Section::saying([audit.summary()]);
    for of_a_kind in audit.findings.chunk_by(|a, b| a.kind == b.kind) {
        let rows = of_a_kind.iter().map(|it| {
            let map = or_dash(it.map.as_ref(), String::clone);
            [units::time(calendar, it.at), it.server.clone(), map, it.detail.clone()]
        });
        let titles = ["When", "Server", "Map", "What happened"];
        section.table(&of_a_kind[0].kind.to_string(), titles, rows);
    }
    section
}
