//! Why a stretch of time was slow.

use chrono::{DateTime, Utc};
use maplens_summary::{Calendar, Span, millis};
use serde::Serialize;

use super::loads::{Loads, MapShare, QuarterLoad, unaccounted_overruns};
use crate::render::{Block, Report, Table};
use crate::units::{self, counted, or_dash, percent};
use crate::{History, Settings};

/// As many as fit a line of a table.
const MAPS_NAMED: usize = 3;
const WORST_SHOWN: usize = 5;

/// A map's part in a quarter hour.
#[derive(Clone, Debug, Serialize)]
pub struct LagMap {
    /// The map.
    pub map: String,
    /// Its load.
    pub load: f64,
    /// Its longest tick.
    pub tick_max_ms: Option<f64>,
    /// The most players on it at once.
    pub peak_players: Option<u32>,
}

/// A server's quarter hour. Its figures are those of [`QuarterLoad`].
#[derive(Clone, Debug, Default, Serialize)]
pub struct LagQuarter {
    /// Its start.
    pub at: DateTime<Utc>,
    /// The server.
    pub server: String,
    /// Mean players.
    pub players: Option<f64>,
    /// The sum over its maps.
    pub load: f64,
    /// Tick rounds.
    pub rounds: u64,
    /// The rounds over the budget.
    pub overruns: Option<u64>,
    /// The mean round.
    pub mean_tick_ms: Option<f64>,
    /// The longest round.
    pub worst_tick_ms: Option<f64>,
    /// The part of the mean round that no map accounts for.
    pub unaccounted_ms: Option<f64>,
    /// The map with the longest single tick.
    pub slowest_map: Option<String>,
    /// That tick.
    pub slowest_map_tick_ms: Option<f64>,
    /// The costliest maps, costliest first.
    pub heaviest: Vec<LagMap>,
}

/// The answer to `lag`.
#[derive(Clone, Debug, Serialize)]
pub struct Lag {
    /// The start of the first quarter hour asked about.
    pub from: DateTime<Utc>,
    /// The end of the last.
    pub to: DateTime<Utc>,
    /// The answer in a few sentences.
    pub verdict: String,
    /// The time that a round may take.
    pub tick_budget_ms: f64,
    /// The rounds that took longer; `None` without whole-server ticks.
    pub overruns: Option<u64>,
    /// In time order, and then by server.
    pub quarters: Vec<LagQuarter>,
}

/// The quarter hours that a span touches.
pub fn lag(history: &History, loads: &Loads, settings: &Settings, span: Span) -> Lag {
    let span = Span::new(span.start.quarter().start(), (span.end - 1).quarter().span().end);
    let mut measured: Vec<(&str, &QuarterLoad)> = Vec::new();
    for server in &loads.servers {
        let inside = server.quarters.iter().filter(|load| span.contains(load.quarter.start()));
        measured.extend(inside.map(|load| (&*server.name, load)));
    }
    measured.sort_by_key(|(_, load)| load.quarter);
    let overruns = measured.iter().filter_map(|(_, load)| load.overruns);
    let mut answer = Lag {
        from: span.start.to_utc(),
        to: span.end.to_utc(),
        verdict: String::new(),
        tick_budget_ms: settings.tick_budget.as_secs_f64() * 1e3,
        overruns: overruns.reduce(u64::saturating_add),
        quarters: measured.iter().map(|(server, load)| row(history, server, load)).collect(),
    };
    let unaccounted = unaccounted_overruns(measured.iter().map(|(_, load)| *load));
    answer.verdict = answer.explain(history.calendar, unaccounted.map(|(_, share)| share));
    answer
}

fn row(history: &History, server: &str, load: &QuarterLoad) -> LagQuarter {
    let name = |share: &MapShare| history.maps[share.map].name.to_string();
    let heaviest = load.heaviest.iter().map(|share| LagMap {
        map: name(share),
        load: share.load,
        tick_max_ms: (share.figures.ticks.count > 0).then(|| millis(share.figures.ticks.max_ns)),
        peak_players: load.players.map(|_| share.figures.peak_players),
    });
    LagQuarter {
        at: load.quarter.start().to_utc(),
        server: server.to_owned(),
        players: load.players,
        load: load.load,
        rounds: load.rounds,
        overruns: load.overruns,
        mean_tick_ms: load.mean_tick_ms,
        worst_tick_ms: load.worst_tick_ms,
        unaccounted_ms: load.unaccounted_ms,
        slowest_map: load.slowest.as_ref().map(name),
        slowest_map_tick_ms: load.slowest.map(|share| millis(share.figures.ticks.max_ns)),
        heaviest: heaviest.collect(),
    }
}

impl LagQuarter {
    fn heaviest_text(&self) -> Option<String> {
        let maps = self.heaviest.iter().take(MAPS_NAMED);
        let maps: Vec<_> = maps.map(|map| format!("{} {}", map.map, percent(map.load))).collect();
        (!maps.is_empty()).then(|| maps.join(", "))
    }
}

impl Lag {
    /// By the share of rounds that overran, then by load.
    fn worst_first(&self) -> Vec<&LagQuarter> {
        let share = |at: &LagQuarter| at.overruns.unwrap_or(0) as f64 / at.rounds as f64;
        let mut quarters: Vec<_> = self.quarters.iter().collect();
        quarters.sort_by(|a, b| share(b).total_cmp(&share(a)).then(b.load.total_cmp(&a.load)));
        quarters
    }

    fn explain(&self, calendar: Calendar, unaccounted_share: Option<f64>) -> String {
        let time = |at| units::time(calendar, at);
        let (from, to, budget) =
            (time(self.from), time(self.to), units::millis(self.tick_budget_ms));
        let Some(&worst) = self.worst_first().first() else {
            return format!("No tick was measured from {from} to {to}.");
        };
        let mut text = format!("From {from} to {to}, ");
        text += &match self.overruns {
            None => "no whole-server tick was reported, so overruns cannot be counted.".to_owned(),
            Some(0) => format!("no tick ran over the budget of {budget}."),
            Some(count) => format!("{} ran over the budget of {budget}.", counted(count, "tick")),
        };
        text += &format!(
            " The worst quarter hour began at {} on {}: maps took {} of the budget{}.",
            time(worst.at),
            worst.server,
            percent(worst.load),
            worst.heaviest_text().map_or(String::new(), |maps| format!(" ({maps})")),
        );
        let ticks = self
            .quarters
            .iter()
            .filter_map(|at| at.slowest_map.as_ref().zip(at.slowest_map_tick_ms));
        if let Some((map, tick)) = ticks.max_by(|a, b| a.1.total_cmp(&b.1))
            && tick > self.tick_budget_ms
        {
            text += &format!(" One tick of {map} took {}.", units::millis(tick));
        }
        if let Some(share) = unaccounted_share {
            text += &format!(
                " The overruns are mostly time that no map accounts for ({}), so moving maps will \
                 not help: look at garbage collection, saving, the network or the machine.",
                percent(share)
            );
        }
        text
    }
}

impl Report for Lag {
    type Row = LagQuarter;

    fn rows(&mut self) -> &mut Vec<LagQuarter> {
        &mut self.quarters
    }

    fn blocks(&self, calendar: Calendar) -> Vec<Block> {
        let titles = [
            "From",
            "Server",
            ">Players",
            ">Load",
            ">Overruns",
            ">Worst tick",
            ">Worst map tick",
            ">Not in maps",
            "Heaviest maps",
        ];
        let has_many_servers =
            self.quarters.windows(2).any(|pair| pair[0].server != pair[1].server);
        let row = |at: &LagQuarter| {
            [
                units::time(calendar, at.at),
                or_dash(has_many_servers.then_some(&at.server), String::clone),
                or_dash(at.players, units::number),
                percent(at.load),
                or_dash(at.overruns, units::count),
                or_dash(at.worst_tick_ms, units::millis),
                or_dash(
                    at.slowest_map_tick_ms.filter(|_| at.worst_tick_ms.is_none()),
                    units::millis,
                ),
                or_dash(at.unaccounted_ms, units::millis),
                or_dash(at.heaviest_text(), |maps| maps),
            ]
        };
        let mut blocks = vec![Block::Text(self.verdict.clone())];
        // A long list is cut, perhaps before the trouble starts.
        if self.quarters.len() > 4 * WORST_SHOWN {
            blocks.push(Block::Heading("The worst quarter hours".to_owned()));
            let worst = self.worst_first().into_iter().take(WORST_SHOWN);
            blocks.push(Table::whole(titles, worst.map(row)));
            blocks.push(Block::Heading("In time order".to_owned()));
        }
        blocks.push(Table::list(titles, self.quarters.iter().map(row)));
        blocks
    }
}
