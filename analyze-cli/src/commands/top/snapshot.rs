//! One moment of the live view, as `--once` writes it and as the screen reads it.

use chrono::{DateTime, Utc};
use maplens_aggregator::live::{Figures, LiveServer, Pulse};
use maplens_reports::core::{Align, Block, Table, units};
use maplens_reports::usage::sentences::losses;
use maplens_summary::{Timestamp, loop_label};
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
        format!(
            "Each server's last {window}. Load is the share of a loop's time in use; p99 comes every 5 min."
        )
    }

    /// A row for each server and then for each of its named loops, under [`SERVER_COLUMNS`].
    pub(super) fn server_rows(&self) -> impl Iterator<Item = (&LiveServer, [Option<String>; 7])> {
        let cells = |name, state, figures: &Figures, losses| {
            [
                Some(name),
                Some(state),
                figures.players.map(|players| units::count(players.into())),
                figures.tick_p99_ms.map(units::millis),
                figures.load_now.map(units::percent),
                figures.load.map(units::percent),
                Some(losses),
            ]
        };
        self.servers.iter().flat_map(move |it| {
            let age_s = (self.at - it.last_report_at).num_seconds().max(0);
            let age = if age_s == 0 { "0 s".to_owned() } else { units::seconds(age_s as f64) };
            let lost = losses(it.drops).unwrap_or("none".into());
            let server =
                cells(it.server.clone(), format!("{}, {age} ago", it.state), &it.figures, lost);
            let loops = it.loops.iter().map(move |of_loop| {
                let name = loop_label(&it.server, of_loop.r#loop.as_deref().or(Some("(no loop)")));
                cells(name, String::new(), &of_loop.figures, String::new())
            });
            std::iter::once(server).chain(loops).map(move |cells| (it, cells))
        })
    }

    pub(super) fn blocks(&self, top: usize) -> Vec<Block> {
        let mut servers = Table::whole(self.server_rows().map(|(_, cells)| cells));
        for (at, (title, align)) in SERVER_COLUMNS.into_iter().enumerate() {
            servers = servers.column(title, align, |cells| cells[at].clone());
        }
        let maps = Column::ALL.into_iter().fold(Table::first(top, &self.maps), |table, column| {
            table.column(column.title(), column.align(), |row| column.text(row))
        });
        vec![Block::Text(self.caption()), servers.done(), maps.done()]
    }
}
