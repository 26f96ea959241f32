//! One moment of the live view, as `--once` writes it and as the screen reads it.

use std::cmp::Reverse;

use chrono::{DateTime, Utc};
use maplens_aggregator::live::{Figures, Lateness, LiveServer, Pulse};
use maplens_reports::core::{Align, Block, Table, units};
use maplens_reports::stalls::sentences::told_with;
use maplens_reports::usage::sentences::losses;
use maplens_summary::{Timestamp, loop_label};
use serde::Serialize;

use super::listing::SortColumn;

#[derive(Debug, Default, Serialize)]
pub(super) struct MapRow {
    pub(super) map: String,
    pub(super) server: String,
    pub(super) peak_players: Option<u32>,
    #[serde(flatten)]
    pub(super) figures: Figures,
    /// Its server has stopped reporting, so these are no longer the facts.
    #[serde(skip)]
    pub(super) is_stale: bool,
}

#[derive(Debug, Default, Serialize)]
pub(super) struct Snapshot {
    at: DateTime<Utc>,
    window_minutes: f64,
    pub(super) servers: Vec<LiveServer>,
    pub(super) maps: Vec<MapRow>,
}

pub(super) const SERVER_COLUMNS: [(&str, Align); 10] = [
    ("Server", Align::Left),
    ("State", Align::Left),
    ("Players", Align::Right),
    ("Tick p99", Align::Right),
    ("Worst", Align::Right),
    ("Load now", Align::Right),
    ("Load", Align::Right),
    ("Overruns", Align::Right),
    ("Stalls", Align::Right),
    ("Losses", Align::Left),
];

type ServerCells = [Option<String>; SERVER_COLUMNS.len()];

/// `lag` and the JSON have them all.
const STALLS_SHOWN: usize = 3;

impl Snapshot {
    pub(super) fn new(servers: Vec<LiveServer>, now: Timestamp, window_minutes: f64) -> Self {
        let maps = servers.iter().flat_map(|server| {
            server.maps.iter().map(|map| MapRow {
                map: map.name.to_string(),
                server: server.server.clone(),
                peak_players: map.peak_players,
                figures: map.figures,
                is_stale: !server.state.is_reporting(),
            })
        });
        Self { at: now.to_utc(), window_minutes, maps: maps.collect(), servers }
    }

    pub(super) fn caption(&self) -> String {
        let window = units::minutes(self.window_minutes);
        format!("Each server's last {window}. Load is the share of a loop's time in use.")
    }

    /// A row for each server and then for each of its named loops, under [`SERVER_COLUMNS`].
    pub(super) fn server_rows(&self) -> impl Iterator<Item = (&LiveServer, ServerCells)> {
        let cells = |name, state, figures: &Figures, lateness: &Lateness, losses| {
            [
                Some(name),
                Some(state),
                figures.players.map(|players| units::count(players.into())),
                figures.tick_p99_ms.map(units::millis),
                figures.tick_max_ms.map(units::millis),
                figures.load_now.map(units::percent),
                figures.load.map(units::percent),
                lateness.overruns.map(units::count),
                lateness.stall_count.map(units::count),
                Some(losses),
            ]
        };
        self.servers.iter().flat_map(move |server| {
            let LiveServer { server: name, figures, lateness, .. } = server;
            let lost = losses(server.drops).unwrap_or("none".into());
            let whole = cells(name.clone(), self.state_of(server), figures, lateness, lost);
            let loops = server.loops.iter().map(move |of_loop| {
                let name = loop_label(name, of_loop.r#loop.as_deref().or(Some("(no loop)")));
                cells(name, String::new(), &of_loop.figures, &of_loop.lateness, String::new())
            });
            std::iter::once(whole).chain(loops).map(move |cells| (server, cells))
        })
    }

    fn state_of(&self, server: &LiveServer) -> String {
        match server.stalls.iter().find(|stall| stall.hung) {
            Some(hang) if server.state == Pulse::Hung => {
                format!("hung for {}", units::seconds((hang.duration_ms / 1000.0).floor()))
            }
            _ => format!("{}, {} ago", server.state, self.age_of(server.last_report_at)),
        }
    }

    fn age_of(&self, time: DateTime<Utc>) -> String {
        match (self.at - time).num_seconds() {
            ..=0 => "0 s".to_owned(),
            age_s => units::seconds(age_s as f64),
        }
    }

    /// A sentence for each of the latest stalls, after those that are still going on.
    pub(super) fn latest_stalls(&self) -> Vec<String> {
        let mut stalls = Vec::from_iter(self.servers.iter().flat_map(|server| {
            server.stalls.iter().map(|stall| (!stall.ended && server.state.is_reporting(), stall))
        }));
        stalls.sort_by_key(|(is_going_on, stall)| Reverse((*is_going_on, stall.at)));
        let told = stalls
            .iter()
            .map(|(_, stall)| told_with(stall, &format!(", {} ago", self.age_of(stall.at))));
        told.take(STALLS_SHOWN).collect()
    }

    pub(super) fn blocks(&self, top: usize) -> Vec<Block> {
        let mut servers = Table::whole(self.server_rows().map(|(_, cells)| cells));
        for (at, (title, align)) in SERVER_COLUMNS.into_iter().enumerate() {
            servers = servers.column(title, align, |cells| cells[at].clone());
        }
        let maps =
            SortColumn::ALL.into_iter().fold(Table::first(top, &self.maps), |table, column| {
                table.column(column.title(), column.align(), |row| column.text(row))
            });
        let mut blocks = vec![Block::Text(self.caption()), servers.done()];
        let stalls = self.latest_stalls();
        blocks.extend((!stalls.is_empty()).then_some(Block::Lines(stalls)));
        blocks.push(maps.done());
        blocks
    }
}
