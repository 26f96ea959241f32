//! Whether any server is over its target load, and which maps to move if so.
//!
//! | case | what `split` does |
//! |---|---|
//! | a map is over the target by itself | lists it in `too_heavy`, and lets nothing else load its server at those times |
//! | `--servers N` is too few | gives the plan with the lowest peak; `reaches_target` is false |
//! | a map with a boss must move | sets `boss_risk` and warns: the boss respawns early unless its timer moves too |
//! | over half of the overruns' time is not any map's | says that moving maps will not help with them |
//! | a map changed server in the window | starts from the server on which it ticked last, with all its past load |
//! | a gateway, or a thread outside the named loops, does work for a map | shows that load, leaves it where it is, and moves no map there |
//! | the host cannot move maps | says so, and names the heaviest |
//! | a server runs with no players and no ticks | uses it before adding one |
//! | a server has players but reports no cost, or stopped over a day before the others | gives it no maps |
//! | no cost at all | says that it cannot tell; `needed` is false and the loads are `null` |
//!
//! Where the mean round is over the budget, an overrun's unaccounted time is the mean round less
//! its maps' cost. Where only some rounds are, it comes from the longest stall's causes, or else is
//! what the maps' ticks, work and loads cannot have taken of the longest round.

mod headroom;
mod layout;
mod memory;
mod moves;
mod partitions;
mod plan;
mod sentences;
mod servers;
mod trend;
mod warnings;
mod what_if;

use std::borrow::Cow;
use std::sync::Arc;

use headroom::{Headroom, PlayerLimit};
use layout::Layout;
use maplens_summary::{Parts, Step};
pub use memory::Memory;
pub use moves::{HeavyMap, Move};
pub use partitions::{PartitionError, Partitions};
use plan::{MovePlan, SLACK, plan, spread};
use serde::Serialize;
pub use servers::{PlayerRange, ServerPlan};
use servers::{by_server, crowd_of, rounded};
pub use trend::Trend;
pub use warnings::SplitWarning;

use crate::advice::PolicyFile;
use crate::core::{
    Answer, DEFAULT_TARGET_LOAD, History, HostAbilities, Loads, Needs, Prices, QuestionError,
    Reader, Reading, Result, View, highest,
};
use crate::usage::players::Growth;

/// Transitions serve to keep neighbouring maps together, and the lifecycle to tell what players cost.
pub const NEEDS: Needs = Needs {
    view: View::AllMaps,
    parts: Parts { transitions: true, lifecycle: true, ..Parts::NONE },
    loads: true,
    crowds: true,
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
    /// The most times the measured players that all servers can take: now, and after the moves.
    pub max_scale_players: Option<f64>,
    pub max_scale_players_after: Option<f64>,
    /// Of the new servers, at the stated price.
    pub added_cost_per_month: Option<f64>,
    /// With a policy: whether a split would be needed without it.
    pub needed_without_policy: Option<bool>,
    /// The number of servers that the options asked for.
    #[serde(skip)]
    pub asked_servers: Option<usize>,
    #[serde(skip)]
    prices: Prices,
    /// The world's.
    #[serde(skip)]
    growth: Option<Growth>,
    /// For making the moves in a partition file.
    #[serde(skip)]
    reading: Arc<Reading>,
}

pub fn split(reader: &mut Reader, options: &SplitOptions) -> Result<Answer<Split>> {
    let reading = reader.read(NEEDS)?;
    let Reading { history, crowds, .. } = &*reading;
    let settings = reader.settings;
    let scale = options.scale_players;
    let target = options.target_load;
    let host = HostAbilities::of(history, settings);
    let expected = |policy: Option<&PolicyFile>| -> Cow<Loads> {
        if policy.is_some() || scale != 1.0 {
            Cow::Owned(what_if::expected(history, &reading.loads, scale, policy))
        } else {
            Cow::Borrowed(&reading.loads)
        }
    };
    let policy = options.policy.as_ref();
    let needed_without_policy =
        policy.map(|_| !Layout::of(history, &expected(None), settings, 1.0).fits(target));
    let loads = &*expected(policy);
    let layout = Layout::of(history, loads, settings, options.speed);
    let needed = !layout.fits(target);
    let plan = choose_plan(&layout, loads, host, needed, options)?;

    let mut servers =
        Vec::from_iter(loads.loops.iter().map(|of_loop| ServerPlan::of(of_loop, history, target)));
    let places = place_servers(&mut servers, &layout, &plan, new_names(history, options));
    let added = servers.len() - loads.loops.len();
    let reaches_target = add_loads_after(&mut servers, &places, loads, &layout, &plan, target);
    let labels = Vec::from_iter(places.iter().map(|place| servers[*place].label()));
    let moves = moves::moves(history, &layout, &plan, &labels);

    let headroom = Headroom {
        history,
        measured: &reading.loads,
        expected: loads,
        layout: &layout,
        scale,
        target,
    };
    let today = layout.today();
    let limits = headroom.limits(&today);
    let limits_after = (!moves.is_empty()).then(|| headroom.limits(&plan));
    let growth = Growth::of(&crowds.world, &history.observed, history.calendar);
    add_limits(&mut servers, &limits.loops, &reading, &layout, growth);

    let memory = |plan| memory::under_plan(history, loads, settings, &layout, plan, &places);
    for ((server, before), after) in servers.iter_mut().zip(memory(&today)).zip(memory(&plan)) {
        server.memory_before = before.if_known();
        server.memory_after = after.if_known();
        server.memory_cost_per_month =
            server.memory_after.and_then(|memory| settings.prices.of_memory(memory.bytes));
    }

    let mut heaviest = moves::heaviest(history, loads, &layout);
    let most_on_one = target * options.speed.max(1.0) + SLACK;
    let too_heavy = heaviest.iter().filter(|map| map.peak_load > most_on_one).cloned().collect();
    heaviest.truncate(CANDIDATES);
    let mut warnings = warnings::warnings(&reading, &layout, &plan, settings);
    warnings.extend((scale > MOST_CREDIBLE_GROWTH).then_some(SplitWarning::FarFromSeen(scale)));

    let answer = Split {
        needed,
        warnings,
        target_load: target,
        reaches_target,
        is_optimal: plan.is_optimal,
        moves,
        too_heavy,
        candidates: heaviest,
        servers: by_server(&servers),
        crossing_share: moves::crossing_share(&layout, &plan),
        host,
        scale_players: scale,
        max_scale_players: limits.of_world,
        max_scale_players_after: limits_after.map_or(limits.of_world, |after| after.of_world),
        added_cost_per_month: settings.prices.of_servers(added),
        needed_without_policy,
        asked_servers: options.servers,
        prices: settings.prices.clone(),
        growth,
        reading: reading.clone(),
    };
    Ok(Answer::of(history, answer))
}

fn choose_plan(
    layout: &Layout,
    loads: &Loads,
    host: HostAbilities,
    is_needed: bool,
    options: &SplitOptions,
) -> Result<MovePlan> {
    let running =
        layout.loops.chunk_by(|a, b| loads.loops[*a].server == loads.loops[*b].server).count();
    if let Some(servers) = options.servers.filter(|servers| *servers < running) {
        return Err(QuestionError::Usage(format!(
            "--servers {servers} is fewer than the {running} that run maps, and split does not \
             merge servers; --server NAME plans for one of them alone"
        )));
    }
    let today = layout.today();
    let wanted = options.servers.map(|servers| today.servers + servers - running);
    Ok(match wanted {
        _ if !host.can(Step::Move) => today,
        _ if is_needed => plan(&layout.problem, options.target_load, wanted),
        Some(loops) if loops > today.servers && running > 0 => spread(&layout.problem, loops),
        _ => today,
    })
}

/// Adds the servers that a plan lacks, and gives each of its servers' place among all.
fn place_servers(
    servers: &mut Vec<ServerPlan>,
    layout: &Layout,
    plan: &MovePlan,
    new_names: impl Iterator<Item = String>,
) -> Vec<usize> {
    let existing = layout.loops.iter().chain(&layout.spares).copied();
    let mut places = Vec::from_iter(existing.take(plan.servers));
    for server in new_names.take(plan.servers - places.len()) {
        places.push(servers.len());
        let peak_load_before = Some(0.0);
        servers.push(ServerPlan { server, is_new: true, peak_load_before, ..Default::default() });
    }
    places
}

/// Says whether they are all within the target.
fn add_loads_after(
    servers: &mut [ServerPlan],
    places: &[usize],
    loads: &Loads,
    layout: &Layout,
    plan: &MovePlan,
    target: f64,
) -> bool {
    let mut all_fit = true;
    for (place, totals) in places.iter().zip(layout.problem.totals(plan.servers, &plan.server_of)) {
        let (at, load) = highest(totals.into_iter().enumerate());
        let server = &mut servers[*place];
        server.peak_load_after = Some(rounded(load));
        server.peak_after_at = (load > 0.0).then(|| loads.axis[at].start().to_utc());
        server.headroom = Some(rounded(target - load));
        all_fit &= load <= target + SLACK;
    }
    all_fit
}

/// Gives each loop its limit, and the day on which its server's growth reaches that.
fn add_limits(
    servers: &mut [ServerPlan],
    limits: &[Option<PlayerLimit>],
    Reading { history, loads, crowds, .. }: &Reading,
    layout: &Layout,
    of_world: Option<Growth>,
) {
    let calendar = history.calendar;
    let growths = Vec::from_iter(history.servers.iter().map(|server| {
        let crowd = crowds.servers.get(&server.name)?;
        // Maps that changed server took their players along, which is no growth.
        if crowds.servers.len() == 1 || layout.handed_over > 0 {
            return of_world;
        }
        Growth::of(crowd, &server.summary.observed, calendar)
    }));
    let last_day = history.reported().extent().map(|span| calendar.day_of(span.end - 1));
    for (place, (of_loop, limit)) in loads.loops.iter().zip(limits).enumerate() {
        // Nor is the crowd that a loop had before that the one which its limit is about.
        let crowd = crowd_of(of_loop).filter(|_| !layout.has_changed(place));
        servers[place].set_limit(*limit, crowd);
        servers[place].trend = (growths[of_loop.server].zip(last_day))
            .map(|(growth, last_day)| Trend::of(growth, crowd, *limit, calendar, last_day));
    }
}

fn new_names(history: &History, options: &SplitOptions) -> impl Iterator<Item = String> {
    (1_u64..).map(|number| format!("new-{number}")).filter(|name| {
        let servers = history.servers.iter().map(|server| &*server.name);
        let mut taken = servers.chain(options.taken_names.iter().map(String::as_str));
        !taken.any(|taken| taken.eq_ignore_ascii_case(name))
    })
}
