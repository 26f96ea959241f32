//! What each server does with an empty map today, and what a keeper on it would be told.

mod keepers;
mod recorded;

pub(crate) use keepers::{has_keeper, keeper_periods};
use maplens_policy::decide::Abilities;
use maplens_policy::{NEVER, Timeouts};
use maplens_summary::{MINUTE_MS, Origin, Step, Steps};
use serde::Serialize;

use crate::core::{
    History, HostAbilities, MapHistory, Preset, QuestionError, Result, ServerHistory, Settings,
};

/// `mob_remove_delay`, as Hercules and rAthena are shipped.
const STOCK_TIMEOUTS: Timeouts = Timeouts { evict_ms: 5 * MINUTE_MS, unload_ms: NEVER };

/// Where a server's own rule is known from, the best source first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum RuleSource {
    Settings,
    Probe,
    /// From the evictions, unloads and loads that it reported.
    Recorded,
    /// The data cannot show evictions, and the preset is a server that evicts as shipped.
    Stock,
    /// Nothing says that it ever lets a map go.
    Assumed,
}

/// A server, as a replay needs it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ReplayHost {
    pub abilities: Abilities,
    /// It starts without even the maps that it never unloads.
    pub loads_on_demand: bool,
    pub source: RuleSource,
}

impl From<Abilities> for ReplayHost {
    fn from(abilities: Abilities) -> Self {
        Self { abilities, loads_on_demand: false, source: RuleSource::Assumed }
    }
}

/// Each of a history's servers.
#[derive(Clone, Debug)]
pub(crate) struct Hosts {
    by_server: Vec<ReplayHost>,
    /// That of the server with the most maps. It stands in for a map that has no server.
    pub usual: ReplayHost,
}

impl Hosts {
    pub fn all(abilities: Abilities) -> Self {
        Self { by_server: Vec::new(), usual: abilities.into() }
    }

    /// As the settings, the probes and the records have them.
    pub fn of(history: &History, settings: &Settings) -> Self {
        let host = HostAbilities::of(history, settings);
        let by_server = (0..history.servers.len()).map(|at| own_rule(history, at, settings, &host));
        let by_server = Vec::from_iter(by_server);
        let mut map_counts = vec![0; by_server.len()];
        for server in history.maps.iter().filter_map(|map| main_server(history, map)) {
            map_counts[server] += 1;
        }
        let largest = by_server.iter().zip(map_counts).max_by_key(|(_, maps)| *maps);
        let usual = largest.map_or(host.for_keeper().into(), |(host, _)| *host);
        Self { by_server, usual }
    }

    /// A keeper knows only what its host declares, so that is all that counts on the servers for
    /// which `has_spoken` holds.
    pub fn as_declared(&self, history: &History, has_spoken: fn(&ServerHistory) -> bool) -> Self {
        let mut hosts = self.clone();
        for (host, server) in hosts.by_server.iter_mut().zip(&history.servers) {
            if let Ok(declared) = Abilities::of(&server.summary.host)
                && has_spoken(server)
            {
                let own_timeouts = server.summary.own_timeouts.map_or(Timeouts::NEVER, |at| at.1);
                host.abilities = Abilities { own_timeouts, ..declared };
            }
        }
        hosts
    }

    /// A server's own timers spare no boss.
    pub fn without_keepers(&self) -> Self {
        let mut hosts = self.clone();
        for host in hosts.by_server.iter_mut().chain([&mut hosts.usual]) {
            host.abilities.boss_timers_survive = Steps::ALL;
        }
        hosts
    }

    pub fn of_map(&self, history: &History, map: &MapHistory) -> ReplayHost {
        self.of_server(main_server(history, map))
    }

    pub fn of_server(&self, server: Option<usize>) -> ReplayHost {
        *server.and_then(|server| self.by_server.get(server)).unwrap_or(&self.usual)
    }

    pub fn iter(&self) -> impl Iterator<Item = &ReplayHost> {
        self.by_server.iter()
    }

    /// The servers on which the two would take other steps.
    pub fn differing<'a>(
        &self,
        other: &Self,
        history: &'a History,
    ) -> impl Iterator<Item = &'a ServerHistory> {
        let steps = |host: &ReplayHost| {
            let can = host.abilities.can.intersection([Step::Evict, Step::Unload].into());
            (can, host.abilities.boss_timers_survive.intersection(can), host.abilities.own_timeouts)
        };
        let pairs = self.iter().zip(other.iter()).zip(&history.servers);
        let differing = pairs.filter(move |((ours, theirs), _)| steps(ours) != steps(theirs));
        differing.map(|(_, server)| server).filter(|server| !server.is_gateway)
    }
}

/// A misspelt preset would otherwise pass for a host that can do everything.
pub(crate) fn check_presets(history: &History, settings: &Settings) -> Result<()> {
    for server in history.servers.iter().filter(|_| settings.host.preset.is_none()) {
        if let Err(unknown) = server.summary.host.known_preset() {
            return Err(QuestionError::Missing(format!(
                "what the server {:?} can do is not known: {unknown}. Mend its declaration; until \
                 then, name its preset under [host] in the settings",
                server.name
            )));
        }
    }
    Ok(())
}

pub(crate) fn has_probe(server: &ServerHistory) -> bool {
    server.runs.iter().any(|run| run.origin == Origin::Probe)
}

/// A map that has had several servers counts under the one where it was occupied longest.
pub(crate) fn main_server(history: &History, map: &MapHistory) -> Option<usize> {
    if let [only] = &map.hosts[..] {
        return Some(only.server);
    }
    let main = map.hosts.iter().max_by_key(|host| {
        let observes = !history.servers[host.server].summary.observed.is_empty();
        (observes, map.occupied_on(host).total_ms())
    });
    main.map(|host| host.server)
}

fn own_rule(
    history: &History,
    place: usize,
    settings: &Settings,
    host: &HostAbilities,
) -> ReplayHost {
    let server = &history.servers[place];
    let recorded = recorded::rule_of(history, place);
    let is_polled = |origin| !matches!(origin, Origin::Probe | Origin::Events);
    let evicts_unseen = matches!(host.preset, Some(Preset::Hercules | Preset::Rathena))
        && server.runs.iter().any(|run| is_polled(run.origin));
    let sources = [
        (RuleSource::Settings, settings.own_timeouts),
        (RuleSource::Probe, server.summary.own_timeouts.map(|(_, timeouts)| timeouts)),
        (RuleSource::Recorded, Some(recorded.timeouts).filter(|_| recorded.shows_a_rule())),
        (RuleSource::Stock, evicts_unseen.then_some(STOCK_TIMEOUTS)),
    ];
    let known = sources.into_iter().find_map(|(source, timeouts)| Some((source, timeouts?)));
    let (source, own_timeouts) = known.unwrap_or((RuleSource::Assumed, Timeouts::NEVER));
    ReplayHost {
        abilities: Abilities { own_timeouts, ..host.for_keeper() },
        loads_on_demand: recorded.loads_on_demand,
        source,
    }
}
