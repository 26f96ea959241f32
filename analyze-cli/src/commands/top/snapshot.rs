//! One moment of the live view, as `--once` writes it and as the screen reads it.

use chrono::{DateTime, Utc};
use maplens_aggregator::live::{Figures, LiveServer, Pulse};
use maplens_reports::present::{Align, Block, Table, losses, units};
use maplens_summary::Timestamp;
use serde::Serialize;

use super::listing::Column;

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

pub(super) const SERVER_COLUMNS: [(&str, Align); 7] = [
    ("Server", Align::Left),
    ("State", Align::Left),
    ("Players", Align::Right),
    ("Tick p99", Align::Right),
    ("Load now", Align::Right),
    ("Load", Align::Right),
    ("Losses", Align::Left),
];

impl Snapshot {
    pub(super) fn new(servers: Vec<LiveServer>, now: Timestamp, window_minutes: f64) -> Self {
        let maps = servers.iter().flat_map(|server| {
            server.maps.iter().map(|map| MapRow {
                map: map.name.to_string(),
                server: server.server.clone(),
                peak_players: map.peak_players,
                figures: map.figures,
                is_stale: server.state != Pulse::Live,
            })
        });
        Self { at: now.to_utc(), window_minutes, maps: maps.collect(), servers }
    }

    pub(super) fn caption(&self) -> String {
        let window = units::minutes(self.window_minutes);
        format!("Each server's last {window}. Load is of the tick budget; p99 comes every 5 min.")
    }

    /// Under [`SERVER_COLUMNS`].
    pub(super) fn server_cells(&self, row: &LiveServer) -> [Option<String>; 7] {
        let age_s = (self.at - row.last_report_at).num_seconds().max(0);
        let age = if age_s == 0 { "0 s".to_owned() } else { units::seconds(age_s as f64) };
        [
            Some(row.server.clone()),
            Some(format!("{}, {age} ago", row.state)),
            row.figures.players.map(|players| units::count(players.into())),
            row.figures.tick_p99_ms.map(units::millis),
            row.figures.load_now.map(units::percent),
            row.figures.load.map(units::percent),
            losses(row.drops).or(Some("none".into())),
        ]
    }

    pub(super) fn blocks(&self, top: usize) -> Vec<Block> {
        let mut servers = Table::whole(self.servers.iter().map(|row| self.server_cells(row)));
        for (at, (title, align)) in SERVER_COLUMNS.into_iter().enumerate() {
            servers = servers.column(title, align, |cells| cells[at].clone());
        }
        let maps = Column::ALL.into_iter().fold(Table::first(top, &self.maps), |table, column| {
            table.column(column.title(), column.align(), |row| column.text(row))
        });
        vec![Block::Text(self.caption()), servers.done(), maps.done()]
    }
}
