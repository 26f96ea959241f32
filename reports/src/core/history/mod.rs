//! A window of one world, merged across days, servers and aliases.

mod builder;
mod cost;
mod gateways;
mod moves;
mod rare;

use std::collections::BTreeMap;
use std::sync::Arc;

pub(super) use builder::HistoryBuilder;
pub use cost::{CostSplit, CostSums};
use maplens_summary::{
    Calendar, Day, DayRows, Decisions, Intervals, Lifecycle, MapFacts, MapName, Merge, Origin,
    Players, Quarter, ServerDay, Span, TickHistogram, Timestamp, Totals, Transitions, Window,
};
pub use moves::{MissingMoves, MoveLog};

pub use rare::Rare;

use super::Scope;

#[derive(Clone, Debug)]
pub struct History {
    pub calendar: Calendar,
    pub window: Window,
    /// When any server knew who was where.
    pub observed: Intervals,
    /// The servers that reported in the window, by name.
    pub servers: Vec<ServerHistory>,
    /// Every map that the world has heard of, observed in the window or not, by name.
    pub maps: Vec<MapHistory>,
    pub moves: MoveLog,
}

impl History {
    pub(crate) fn of_day(scope: &Scope, day: &DayRows) -> Self {
        let mut builder = HistoryBuilder::new(scope, Window::day(day.day));
        builder.add(day);
        builder.finish()
    }

    /// The window, from midnight to midnight.
    pub fn span(&self) -> Span {
        self.calendar.span_of_window(self.window)
    }

    /// When any server that runs maps was reporting, be it of players or only of cost.
    pub fn reported(&self) -> Intervals {
        let mut reported = self.observed.clone();
        self.servers.iter().for_each(|server| reported.merge(&server.summary.without_players));
        reported
    }

    /// A map's place in [`maps`](Self::maps), by its key.
    pub fn index_of(&self, key: &str) -> Option<usize> {
        self.maps.binary_search_by(|map| map.name.key().cmp(key)).ok()
    }

    /// The servers that registered a map.
    pub fn servers_of(&self, map: &MapHistory) -> impl Iterator<Item = &ServerHistory> + Clone {
        map.hosts.iter().map(|host| &self.servers[host.server])
    }
}

#[derive(Clone, Debug, Default)]
pub struct ServerHistory {
    pub name: Arc<str>,
    /// Its days, merged.
    pub summary: ServerDay,
    /// It does not own presence: what it reports for a map is its own work, not a runtime.
    pub is_gateway: bool,
    /// In order of their start.
    pub runs: Vec<RunHistory>,
    /// Its maps' totals, merged: tells which figures it measures at all.
    pub map_totals: Totals,
}

/// One life of a server's process, within the window.
#[derive(Clone, Debug)]
pub struct RunHistory {
    pub origin: Origin,
    pub running: Intervals,
}

/// A world may have hundreds of thousands of these, so it holds no more than questions use.
#[derive(Clone, Debug)]
pub struct MapHistory {
    /// As first spelled.
    pub name: MapName,
    pub facts: Rare<MapFacts>,
    /// The catalog, a host, a boss event or the `boss_maps` setting says that it has a boss.
    pub has_boss: bool,
    /// When it was known who was on it. Nothing follows from its being empty at any other time.
    pub observed: Arc<Intervals>,
    /// Polls play next to no part in that.
    pub is_observed_exactly: bool,
    /// Where this is above the peak in `totals`, the true peak lies between the two.
    pub peak_at_most: u32,
    /// When anyone was on it, ignored players included.
    pub occupied: Intervals,
    pub totals: Totals,
    /// The most memory that evicting its mobs would free, as its host reported.
    pub mob_memory_bytes: Option<u64>,
    pub players: Players,
    pub tick_histogram: Rare<TickHistogram>,
    /// Under the keys of this history's maps.
    pub transitions: Rare<Transitions>,
    /// How often a player went straight from it to another map. Read with the transitions.
    pub moves_away: u64,
    /// Nanoseconds of its cost, by phase.
    pub phases: Rare<BTreeMap<Arc<str>, u64>>,
    /// Cost against players. It needs quarter hours and the lifecycle to have been read.
    pub cost: Rare<CostSums>,
    /// The same on the days that set prices.
    pub recent_cost: Rare<CostSums>,
    /// For each day on which it had players, in order.
    pub daily_peaks: Vec<DailyPeak>,
    /// How many found it empty together, at each instant when several did.
    pub parties: Rare<BTreeMap<Timestamp, u64>>,
    /// The servers that registered it, in the order of [`History::servers`].
    pub hosts: Vec<Hosting>,
}

impl MapHistory {
    /// A map on which nothing has happened.
    pub fn new(name: MapName) -> Self {
        Self {
            name,
            facts: Rare::default(),
            has_boss: false,
            observed: Arc::default(),
            is_observed_exactly: false,
            peak_at_most: 0,
            occupied: Intervals::default(),
            totals: Totals::default(),
            mob_memory_bytes: None,
            players: Players::default(),
            tick_histogram: Rare::default(),
            transitions: Rare::default(),
            moves_away: 0,
            phases: Rare::default(),
            cost: Rare::default(),
            recent_cost: Rare::default(),
            daily_peaks: Vec::new(),
            parties: Rare::default(),
            hosts: Vec::new(),
        }
    }

    /// When any of its hosts was reporting, and so could have shown its cost.
    pub fn running(&self) -> Intervals {
        self.hosts.iter().flat_map(|host| host.running.spans()).copied().collect()
    }

    /// Its visits that no move to another map followed.
    pub fn session_ends(&self) -> u64 {
        self.totals.visits.saturating_sub(self.moves_away)
    }

    /// How many ended a gap at this instant.
    pub fn party_at(&self, at: Timestamp) -> u64 {
        self.parties.get(&at).copied().unwrap_or(1)
    }

    /// Whether its figures of presence are measurements, and not just zeros.
    pub fn is_seen(&self) -> bool {
        !self.observed.is_empty() || self.totals.had_players()
    }

    /// Whether anyone was on it, or it cost or counted anything.
    pub fn is_active(&self) -> bool {
        let totals = &self.totals;
        let counts = [
            totals.cost_ns(),
            totals.ticks.count,
            totals.cpu_ns,
            totals.packets(),
            totals.mob_kills,
            totals.npc_interactions,
        ];
        totals.had_players() || !self.occupied.is_empty() || counts.iter().any(|count| *count > 0)
    }

    /// Whether a catalog dropped it before the window, and no server has named it since.
    pub fn is_retired(&self, window: Window) -> bool {
        self.hosts.is_empty() && self.facts.retired_on.is_some_and(|day| day <= window.from)
    }

    /// When anyone was on it on one of its hosts.
    pub fn occupied_on<'a>(&'a self, host: &'a Hosting) -> &'a Intervals {
        // A year's timelines are most of a history's size, so the usual map keeps only one.
        if self.hosts.len() == 1 { &self.occupied } else { &host.occupied }
    }

    /// Whether its players were told apart. Counts of players give neither visits nor who came.
    pub fn knows_visits(&self, history: &History) -> bool {
        let mut runs = history
            .servers_of(self)
            .filter(|server| !server.is_gateway)
            .flat_map(|server| &server.runs);
        self.is_seen() && (self.totals.visits > 0 || runs.all(|run| run.origin != Origin::Counts))
    }

    /// The time between polls, if any of its presence was polled.
    pub fn poll_interval_ms(&self, history: &History) -> Option<i64> {
        let intervals =
            history.servers_of(self).filter_map(|server| server.summary.poll_interval_ms);
        intervals.max().filter(|_| !self.is_observed_exactly)
    }
}

/// The most players that a map had at once on a day.
#[derive(Clone, Copy, Debug)]
pub struct DailyPeak {
    pub day: Day,
    pub players: u32,
    /// The first quarter hour with half as many; known only on the days that set prices.
    pub from: Option<Quarter>,
}

/// A map on one server.
#[derive(Clone, Debug, Default)]
pub struct Hosting {
    /// The server's place in [`History::servers`].
    pub server: usize,
    /// When a run of that server that names the map was reporting.
    pub running: Arc<Intervals>,
    /// Left empty where it has no other host; see [`MapHistory::occupied_on`].
    occupied: Intervals,
    /// As the host reported it. Before a run's first report, the map's state is not known.
    pub lifecycle: Rare<Lifecycle>,
    /// Its keeper's.
    pub decisions: Rare<Decisions>,
}
