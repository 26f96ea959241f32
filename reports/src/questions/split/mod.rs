//! Whether any server is over its target load, and which maps to move if so.

mod headroom;
mod layout;
mod partitions;
mod plan;
mod warnings;

use std::sync::Arc;

use chrono::{DateTime, Utc};
pub use headroom::PlayerRange;
use layout::Layout;
use maplens_summary::Parts;
pub use partitions::{PartitionError, Partitions};
use plan::{Plan, SLACK, plan};
use serde::Serialize;
pub use warnings::SplitWarning;

use super::Answer;
use crate::model::{
    History, Needs, QuestionError, Reader, Reading, Result, ServerLoad, View, highest,
    unaccounted_overruns,
};

/// Transitions serve to keep neighbouring maps together.
pub const NEEDS: Needs = Needs {
    view: View::AllMaps,
    parts: Parts { transitions: true, ..Parts::NONE },
    loads: true,
    ..Needs::TOTALS
};

#[derive(Clone, Debug)]
pub struct SplitOptions {
    /// The most load that a server should have in any quarter hour.
    pub target_load: f64,
    /// How many servers to plan for, those that exist included; `None` for the fewest that do.
    pub servers: Option<usize>,
    /// Names that a new server must not be given.
    pub taken_names: Vec<String>,
}

impl Default for SplitOptions {
    fn default() -> Self {
        // A load is a mean over 15 minutes: the rest of the budget is for the rounds above it.
        Self { target_load: 0.7, servers: None, taken_names: Vec::new() }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Move {
    pub map: String,
    pub from: String,
    pub to: String,
    pub peak_load: f64,
    /// It has a boss, whose timer is not known to survive the move.
    pub boss_risk: bool,
}

/// A map that is over the target by itself.
#[derive(Clone, Debug, Serialize)]
pub struct HeavyMap {
    pub map: String,
    pub peak_load: f64,
    pub peak_at: DateTime<Utc>,
}

/// A server before and after the moves. Its figures are `None` if it reports no ticks.
#[derive(Clone, Debug, Default, Serialize)]
pub struct ServerPlan {
    pub server: String,
    pub is_new: bool,
    /// Its worst quarter hour as measured; 0 for a new server.
    pub peak_load_before: Option<f64>,
    pub peak_before_at: Option<DateTime<Utc>>,
    /// Its worst quarter hour, had it run the maps that the plan gives it all along.
    pub peak_load_after: Option<f64>,
    pub peak_after_at: Option<DateTime<Utc>>,
    /// The target less `peak_load_after`.
    pub headroom: Option<f64>,
    /// Its mean players in its worst quarter hour as measured.
    pub players_at_peak: Option<f64>,
    /// The players that would take it to the target; `None` if the data cannot say.
    pub players_at_target: Option<PlayerRange>,
    /// The rounds that took longer than the budget.
    pub overruns: Option<u64>,
    /// Its overruns are mostly time that no map accounts for.
    pub moving_will_not_help: bool,
}

#[derive(Clone, Serialize)]
pub struct Split {
    /// With the maps where they are now, some server is over the target.
    pub needed: bool,
    pub warnings: Vec<SplitWarning>,
    pub target_load: f64,
    pub reaches_target: bool,
    /// It is certain that no plan does as well with fewer servers or fewer moves.
    pub is_optimal: bool,
    /// Heaviest first.
    pub moves: Vec<Move>,
    /// Heaviest first.
    pub too_heavy: Vec<HeavyMap>,
    /// Those that exist by name, then the new ones.
    pub servers: Vec<ServerPlan>,
    /// The share of recorded journeys between maps that would change server; `None` without any.
    pub crossing_share: Option<f64>,
    /// The number of servers that the options asked for.
    #[serde(skip)]
    pub asked_servers: Option<usize>,
    /// For making the moves in a partition file.
    #[serde(skip)]
    reading: Arc<Reading>,
}

pub fn split(reader: &mut Reader, options: &SplitOptions) -> Result<Answer<Split>> {
    let reading = reader.read(NEEDS)?;
    let (history, loads, settings) = (&reading.history, &reading.loads, reader.settings);
    let (layout, target) = (Layout::of(history, loads, settings), options.target_load);
    let running = layout.servers.len();
    if let Some(servers) = options.servers.filter(|servers| *servers < running) {
        return Err(QuestionError::Usage(format!(
            "--servers {servers} is fewer than the {running} that run maps, and split does not \
             merge servers; --server NAME plans for one of them alone"
        )));
    }
    let problem = &layout.problem;
    let peaks = |plan: &Plan| -> Vec<(usize, f64)> {
        let totals = problem.totals(plan.servers, &plan.server_of);
        totals.into_iter().map(|totals| highest(totals.into_iter().enumerate())).collect()
    };
    let fit = |peaks: &[(usize, f64)]| peaks.iter().all(|(_, load)| *load <= target + SLACK);
    let today =
        Plan { server_of: problem.homes(), servers: problem.servers.len(), is_optimal: true };
    let needed = !fit(&peaks(&today));
    let plan = if needed { plan(problem, target, options.servers) } else { today };
    let peaks = peaks(&plan);
    let time = |at: usize| loads.axis[at].start().to_utc();

    let mut servers: Vec<_> = loads.servers.iter().map(|load| as_measured(load, target)).collect();
    let existing = layout.servers.iter().chain(&layout.spares).copied();
    let mut places: Vec<usize> = existing.take(plan.servers).collect();
    for server in new_names(history, options).take(plan.servers - places.len()) {
        places.push(servers.len());
        let peak_load_before = Some(0.0);
        servers.push(ServerPlan { server, is_new: true, peak_load_before, ..Default::default() });
    }
    for (place, (at, load)) in places.iter().zip(&peaks) {
        let server = &mut servers[*place];
        server.peak_load_after = Some(rounded(*load));
        server.peak_after_at = (*load > 0.0).then(|| time(*at));
        server.headroom = Some(rounded(target - load));
    }

    let (mut moves, mut too_heavy) = (Vec::new(), Vec::new());
    let (mut journeys, mut crossings) = (0.0, 0.0);
    for ((item, map), to) in problem.items.iter().zip(&layout.maps).zip(&plan.server_of) {
        let map = || history.maps[*map].name.to_string();
        let (at, load) = item.load.peak();
        let peak_load = rounded(load);
        if load > target + SLACK {
            too_heavy.push(HeavyMap { map: map(), peak_load, peak_at: time(at) });
        }
        if *to != item.home {
            let [from, to] = [item.home, *to].map(|server| servers[places[server]].server.clone());
            moves.push(Move { map: map(), from, to, peak_load, boss_risk: item.is_risky });
        }
        for (other, count) in &item.travel {
            journeys += *count as f64;
            crossings += if plan.server_of[*other] == *to { 0.0 } else { *count as f64 };
        }
    }
    moves.sort_by(|a, b| b.peak_load.total_cmp(&a.peak_load));
    too_heavy.sort_by(|a, b| b.peak_load.total_cmp(&a.peak_load));

    let answer = Split {
        needed,
        warnings: warnings::warnings(&moves, history, &layout, settings),
        target_load: target,
        reaches_target: fit(&peaks),
        is_optimal: plan.is_optimal,
        moves,
        too_heavy,
        servers,
        crossing_share: (journeys > 0.0).then(|| crossings / journeys),
        asked_servers: options.servers,
        reading: reading.clone(),
    };
    Ok(Answer::of(history, answer))
}

fn as_measured(server: &ServerLoad, target: f64) -> ServerPlan {
    let peak = server.peak();
    let overruns = server.quarters.iter().filter_map(|quarter| quarter.overruns);
    ServerPlan {
        server: server.name.to_string(),
        peak_load_before: peak.map(|peak| rounded(peak.load)),
        peak_before_at: peak.map(|peak| peak.quarter.start().to_utc()),
        // A server that the plan leaves out has stopped, and its maps have gone to others.
        peak_load_after: peak.map(|_| 0.0),
        players_at_peak: peak.and_then(|peak| peak.players),
        players_at_target: headroom::players_at(target, server),
        overruns: overruns.reduce(u64::saturating_add),
        moving_will_not_help: unaccounted_overruns(server.quarters.iter()).is_some(),
        ..ServerPlan::default()
    }
}

fn new_names(history: &History, options: &SplitOptions) -> impl Iterator<Item = String> {
    (1_u64..).map(|number| format!("new-{number}")).filter(|name| {
        let servers = history.servers.iter().map(|server| &*server.name);
        let mut taken = servers.chain(options.taken_names.iter().map(String::as_str));
        !taken.any(|taken| taken.eq_ignore_ascii_case(name))
    })
}

/// Drops the noise of summing, so that 0.4 + 0.3 is not shown as over 0.7.
fn rounded(load: f64) -> f64 {
    (load * 1e12).round() / 1e12 + 0.0
}
