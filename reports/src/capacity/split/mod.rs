//! Whether any server is over its target load, and which maps to move if so.

mod headroom;
mod layout;
mod line;
mod partitions;
mod plan;
mod sentences;
mod servers;
mod trend;
mod warnings;
mod what_if;

use std::borrow::Cow;
use std::sync::Arc;

use chrono::{DateTime, Utc};
pub use headroom::PlayerRange;
use layout::Layout;
use maplens_summary::{Parts, Step};
pub use partitions::{PartitionError, Partitions};
use plan::{Plan, SLACK, plan, spread};
use serde::Serialize;
pub use servers::ServerPlan;
use servers::{as_measured, by_server, rounded};
pub use trend::Trend;
pub use warnings::SplitWarning;

use crate::advice::PolicyFile;
use crate::core::{
    Answer, DEFAULT_TARGET_LOAD, History, HostAbilities, Loads, Needs, QuestionError, Reader,
    Reading, Result, View, highest,
};

/// Transitions serve to keep neighbouring maps together.
pub const NEEDS: Needs = Needs {
    view: View::AllMaps,
    parts: Parts { transitions: true, ..Parts::NONE },
    loads: true,
    ..Needs::TOTALS
};

const CANDIDATES: usize = 10;
/// Past this, the cost of players meeting each other is likely to tell.
const MOST_CREDIBLE_GROWTH: f64 = 2.0;

#[derive(Clone, Debug)]
pub struct SplitOptions {
    /// The most load that a server should have in any quarter hour.
    pub target_load: f64,
    /// How many servers to plan for, those that exist included; `None` for the fewest that do.
    pub servers: Option<usize>,
    /// Names that a new server must not be given.
    pub taken_names: Vec<String>,
    /// Plans for this many times the players.
    pub scale_players: f64,
    /// How many times as fast as today's an added server is.
    pub speed: f64,
    /// Plans as if this were in force.
    pub policy: Option<PolicyFile>,
}

impl Default for SplitOptions {
    fn default() -> Self {
        Self {
            target_load: DEFAULT_TARGET_LOAD,
            servers: None,
            taken_names: Vec::new(),
            scale_players: 1.0,
            speed: 1.0,
            policy: None,
        }
    }
}

/// `from` and `to` are servers, or `server/loop` where a server names its loops.
#[derive(Clone, Debug, Serialize)]
pub struct Move {
    pub map: String,
    pub from: String,
    pub to: String,
    pub peak_load: f64,
    /// It has a boss, whose timer is not known to survive the move.
    pub boss_risk: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct HeavyMap {
    pub map: String,
    pub peak_load: f64,
    pub peak_at: DateTime<Utc>,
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
    /// The maps that are over the target by themselves, heaviest first.
    pub too_heavy: Vec<HeavyMap>,
    /// The maps that would gain most from a server of their own, whether or not one is needed yet.
    pub candidates: Vec<HeavyMap>,
    /// Those that exist by name, then the new ones.
    pub servers: Vec<ServerPlan>,
    /// The share of recorded journeys between maps that would change server; `None` without any.
    pub crossing_share: Option<f64>,
    pub host: HostAbilities,
    pub scale_players: f64,
    /// With a policy: whether a split would be needed without it.
    pub needed_without_policy: Option<bool>,
    /// The number of servers that the options asked for.
    #[serde(skip)]
    pub asked_servers: Option<usize>,
    /// For making the moves in a partition file.
    #[serde(skip)]
    reading: Arc<Reading>,
}

pub fn split(reader: &mut Reader, options: &SplitOptions) -> Result<Answer<Split>> {
    let (scale, policy, target) =
        (options.scale_players, options.policy.as_ref(), options.target_load);
    let lifecycle = scale != 1.0 || policy.is_some();
    let reading = reader.read(Needs { parts: Parts { lifecycle, ..NEEDS.parts }, ..NEEDS })?;
    let (history, settings) = (&reading.history, reader.settings);
    let host = HostAbilities::of(history, settings);
    let expected = |policy: Option<&PolicyFile>| -> Cow<Loads> {
        match policy.is_some() || scale != 1.0 {
            true => Cow::Owned(what_if::expected(history, &reading.loads, scale, policy)),
            false => Cow::Borrowed(&reading.loads),
        }
    };
    let needed_without_policy =
        policy.map(|_| !Layout::of(history, &expected(None), host, 1.0).fits(target));
    let loads = &*expected(policy);
    let layout = Layout::of(history, loads, host, options.speed);
    let running =
        layout.loops.chunk_by(|a, b| loads.loops[*a].server == loads.loops[*b].server).count();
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
    let needed = !layout.fits(target);
    let wanted = options.servers.map(|servers| today.servers + servers - running);
    let plan = match wanted {
        _ if !host.can(Step::Move) => today,
        _ if needed => plan(problem, target, wanted),
        Some(loops) if loops > today.servers && running > 0 => spread(problem, loops),
        _ => today,
    };
    let peaks = peaks(&plan);
    let time = |at: usize| loads.axis[at].start().to_utc();

    let mut servers: Vec<_> =
        loads.loops.iter().map(|load| as_measured(load, history, target)).collect();
    let existing = layout.loops.iter().chain(&layout.spares).copied();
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

    let (mut moves, mut heaviest) = (Vec::new(), Vec::new());
    let (mut journeys, mut crossings) = (0.0, 0.0);
    for ((item, map), to) in problem.items.iter().zip(&layout.maps).zip(&plan.server_of) {
        let map = || history.maps[*map].name.to_string();
        let (at, load) = item.load.peak();
        let peak_load = rounded(load);
        heaviest.push(HeavyMap { map: map(), peak_load, peak_at: time(at) });
        if *to != item.home {
            let [from, to] = [item.home, *to].map(|server| servers[places[server]].label());
            moves.push(Move { map: map(), from, to, peak_load, boss_risk: item.is_risky });
        }
        for (other, count) in &item.travel {
            journeys += *count as f64;
            crossings += if plan.server_of[*other] == *to { 0.0 } else { *count as f64 };
        }
    }
    moves.sort_by(|a, b| b.peak_load.total_cmp(&a.peak_load));
    heaviest.sort_by(|a, b| b.peak_load.total_cmp(&a.peak_load));
    let too_heavy = heaviest
        .iter()
        .filter(|map| map.peak_load > target * options.speed.max(1.0) + SLACK)
        .cloned()
        .collect();
    heaviest.truncate(CANDIDATES);

    let mut answer = Split {
        needed,
        warnings: warnings::warnings(&moves, &reading, &layout, settings, host),
        target_load: target,
        reaches_target: fit(&peaks),
        is_optimal: plan.is_optimal,
        moves,
        too_heavy,
        candidates: heaviest,
        servers: by_server(&servers),
        crossing_share: (journeys > 0.0).then(|| crossings / journeys),
        asked_servers: options.servers,
        host,
        scale_players: scale,
        needed_without_policy,
        reading: reading.clone(),
    };
    answer
        .warnings
        .extend((scale > MOST_CREDIBLE_GROWTH).then_some(SplitWarning::FarFromSeen(scale)));
    Ok(Answer::of(history, answer))
}

fn new_names(history: &History, options: &SplitOptions) -> impl Iterator<Item = String> {
    (1_u64..).map(|number| format!("new-{number}")).filter(|name| {
        let servers = history.servers.iter().map(|server| &*server.name);
        let mut taken = servers.chain(options.taken_names.iter().map(String::as_str));
        !taken.any(|taken| taken.eq_ignore_ascii_case(name))
    })
}
