//! One moment of the live view, as `--once` writes it and as the screen reads it.

use chrono::{DateTime, Utc};
use maplens_aggregator::live::{Figures, LiveServer, Pulse};
use maplens_reports::render::{Block, Table};
use maplens_reports::units::{self, counted, or_dash};
use maplens_summary::{Drops, Timestamp, millis};
use serde::Serialize;

use super::listing::Column;

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub(super) struct Readings {
    pub(super) players: Option<u32>,
    pub(super) tick_p99_ms: Option<f64>,
    pub(super) tick_max_ms: Option<f64>,
    pub(super) load_now: Option<f64>,
    pub(super) load: Option<f64>,
}

impl From<Figures> for Readings {
    fn from(Figures { players, tick_p99_ns, tick_max_ns, load_now, load }: Figures) -> Self {
        let (tick_p99_ms, tick_max_ms) = (tick_p99_ns.map(millis), tick_max_ns.map(millis));
        Self { players, tick_p99_ms, tick_max_ms, load_now, load }
    }
}

#[derive(Debug, Serialize)]
pub(super) struct ServerRow {
    pub(super) server: String,
    pub(super) state: &'static str,
    last_report_at: DateTime<Utc>,
    #[serde(flatten)]
    pub(super) readings: Readings,
    pub(super) drops: Drops,
}

#[derive(Debug, Default, Serialize)]
pub(super) struct MapRow {
    pub(super) map: String,
    pub(super) server: String,
    pub(super) peak_players: Option<u32>,
    #[serde(flatten)]
    pub(super) readings: Readings,
    /// Its server has stopped reporting, so these are no longer the facts.
    #[serde(skip)]
    pub(super) is_stale: bool,
}

#[derive(Debug, Default, Serialize)]
pub(super) struct Snapshot {
    at: DateTime<Utc>,
    window_minutes: f64,
    pub(super) servers: Vec<ServerRow>,
    pub(super) maps: Vec<MapRow>,
}

pub(super) const SERVER_TITLES: [&str; 7] =
    ["Server", "State", ">Players", ">Tick p99", ">Load now", ">Load", "Dropped"];

impl Snapshot {
    pub(super) fn new(servers: Vec<LiveServer>, now: Timestamp, window_minutes: f64) -> Self {
        let mut snapshot = Self { at: now.to_utc(), window_minutes, ..Self::default() };
        for server in servers {
            snapshot.maps.extend(server.maps.into_iter().map(|map| MapRow {
                map: map.name.to_string(),
                server: server.name.clone(),
                peak_players: map.peak_players,
                readings: map.figures.into(),
                is_stale: server.pulse != Pulse::Live,
            }));
            snapshot.servers.push(ServerRow {
                server: server.name,
                state: match server.pulse {
                    Pulse::Live => "live",
                    Pulse::Stopped => "stopped",
                    Pulse::Silent => "silent",
                },
                last_report_at: server.last_report.to_utc(),
                readings: server.figures.into(),
                drops: server.drops,
            });
        }
        snapshot
    }

    pub(super) fn caption(&self) -> String {
        let window = units::minutes(self.window_minutes);
        format!("Each server's last {window}. Load is of the tick budget; p99 comes every 5 min.")
    }

    /// Under [`SERVER_TITLES`].
    pub(super) fn server_cells(&self, row: &ServerRow) -> [String; 7] {
        let age_s = (self.at - row.last_report_at).num_seconds().max(0);
        let age = if age_s == 0 { "0 s".to_owned() } else { units::millis(age_s as f64 * 1e3) };
        [
            row.server.clone(),
            format!("{}, {age} ago", row.state),
            or_dash(row.readings.players.map(u64::from), units::count),
            or_dash(row.readings.tick_p99_ms, units::millis),
            or_dash(row.readings.load_now, units::percent),
            or_dash(row.readings.load, units::percent),
            losses(row.drops),
        ]
    }

    pub(super) fn blocks(&self) -> Vec<Block> {
        let maps = self.maps.iter().map(|row| Column::ALL.map(|column| column.text(row)));
        vec![
            Block::Text(self.caption()),
            Table::whole(SERVER_TITLES, self.servers.iter().map(|row| self.server_cells(row))),
            Table::list(Column::ALL.map(Column::title), maps),
        ]
    }
}

fn losses(drops: Drops) -> String {
    let counts = [(drops.events, "event"), (drops.frames, "frame"), (drops.maps, "map")];
    let counts = counts.into_iter().filter(|(lost, _)| *lost > 0);
    let time = (drops.clock_ms > 0).then(|| units::millis(drops.clock_ms as f64) + " of time");
    let lost: Vec<_> = counts.map(|(lost, noun)| counted(lost, noun)).chain(time).collect();
    if lost.is_empty() { "nothing".to_owned() } else { lost.join(", ") }
}
