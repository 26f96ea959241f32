//! How many players the world has, and whether that is growing.

mod flows;
mod growth;
mod sentences;

pub use flows::{MapFlow, QuitMap, flows};
pub use growth::Growth;
use maplens_summary::{Day, Parts, minutes};
pub use sentences::{days_table, flows_table};
use serde::Serialize;

use crate::core::{Answer, History, Needs, Reader, Reading, Result, View, WorldDay};

const FLOW_NEEDS: Needs = Needs {
    view: View::AllMaps,
    parts: Parts { transitions: true, ..Parts::NONE },
    ..Needs::TOTALS
};
pub const NEEDS: Needs = Needs { crowds: true, world_days: true, ..FLOW_NEEDS };

/// The table `flows` has them all.
const FLOWS_KEPT: usize = 25;

/// One day of the world. `None` is a figure that was not measured.
#[derive(Clone, Debug, Serialize)]
pub struct PlayerDay {
    pub day: Day,
    pub unique_players: Option<u64>,
    /// Online, over the observed time.
    pub mean_players: Option<f64>,
    /// The most online at once.
    pub peak_players: Option<u32>,
    /// Those that began on it.
    pub sessions: Option<u64>,
    pub player_minutes: f64,
    pub observed_minutes: f64,
}

impl PlayerDay {
    /// `None` if nothing could have shown its players.
    fn of(day: &WorldDay, history: &History) -> Option<Self> {
        let observed_ms = history.observed.ms_within(history.calendar.span_of(day.day));
        (observed_ms > 0 || day.unique_players > Some(0)).then(|| Self {
            day: day.day,
            unique_players: day.unique_players,
            mean_players: ratio(day.player_ms as f64, observed_ms as f64),
            peak_players: day.peak_players,
            sessions: day.sessions,
            player_minutes: minutes(day.player_ms),
            observed_minutes: minutes(observed_ms),
        })
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct WorldPlayers {
    pub unique_players: Option<u64>,
    /// It is an estimate if not.
    pub is_unique_exact: bool,
    pub mean_players: Option<f64>,
    pub peak_players: Option<u32>,
    pub sessions: Option<u64>,
    pub mean_session_minutes: Option<f64>,
    /// A share: 0.06 is 6% more each week.
    pub weekly_growth: Option<f64>,
    /// The ends of its 95% interval.
    pub weekly_growth_low: Option<f64>,
    pub weekly_growth_high: Option<f64>,
    /// The observed days, in order.
    pub days: Vec<PlayerDay>,
    pub quit_maps: Vec<QuitMap>,
    /// The most used.
    pub flows: Vec<MapFlow>,
    #[serde(skip)]
    pub growth: Option<Growth>,
    /// How many had players.
    #[serde(skip)]
    pub servers: usize,
}

pub fn players(reader: &mut Reader) -> Result<Answer<WorldPlayers>> {
    let Reading { history, crowds, world_days, .. } = &*reader.read(NEEDS)?;
    let days = Vec::from_iter(world_days.days.iter().filter_map(|day| PlayerDay::of(day, history)));
    let player_minutes: f64 = days.iter().map(|day| day.player_minutes).sum();
    let observed_minutes: f64 = days.iter().map(|day| day.observed_minutes).sum();
    // A sum over some of the days would pass for the whole window's.
    let sessions = days.iter().map(|day| day.sessions).sum::<Option<u64>>();
    let sessions = sessions.filter(|_| !days.is_empty());
    let peaks = days.iter().map(|day| day.peak_players).collect::<Option<Vec<u32>>>();
    let growth = Growth::of(&crowds.world, &history.observed, history.calendar);
    let answer = WorldPlayers {
        unique_players: sessions.map(|_| world_days.players.count()),
        is_unique_exact: world_days.players.is_exact(),
        mean_players: ratio(player_minutes, observed_minutes),
        peak_players: peaks.and_then(|peaks| peaks.into_iter().max()),
        sessions,
        mean_session_minutes: sessions.and_then(|count| ratio(player_minutes, count as f64)),
        weekly_growth: growth.map(|growth| growth.weekly),
        weekly_growth_low: growth.map(|growth| growth.low),
        weekly_growth_high: growth.map(|growth| growth.high),
        days,
        quit_maps: QuitMap::all_of(history),
        flows: MapFlow::most_used(history, FLOWS_KEPT),
        growth,
        servers: crowds.servers.len(),
    };
    Ok(Answer::of(history, answer))
}

fn ratio(amount: f64, over: f64) -> Option<f64> {
    (over > 0.0).then(|| amount / over)
}
