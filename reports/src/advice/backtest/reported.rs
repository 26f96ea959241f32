//! What hosts and their keepers reported, to set beside a prediction.

use chrono::{DateTime, Utc};
use maplens_policy::Version;
use maplens_summary::{Action, Change, Timestamp};
use serde::Serialize;

use crate::advice::hosts::keeper_periods;
use crate::advice::world::costs::load_time_us;
use crate::core::{History, Hosting, MapHistory};

/// A keeper notes a preload just after the load's end.
const NOTED_WITHIN_MS: i64 = 100;

/// A map's loads, by their cause.
#[derive(Clone, Copy, Default)]
pub(super) struct ReportedLoads {
    pub cold: u64,
    pub first: u64,
    pub ahead: u64,
    pub respawns: u64,
}

impl ReportedLoads {
    /// A load for a player is cold once the first stay of its observed stretch has ended.
    fn add(&mut self, map: &MapHistory, at: Timestamp, follows: Timestamp) {
        let stretches = map.observed.spans();
        let stretch = stretches.get(stretches.partition_point(|stretch| stretch.end < at));
        let first_stay = stretch.and_then(|stretch| map.occupied.within(*stretch).next());
        let is_cold = first_stay.is_some_and(|stay| follows >= stay.end);
        *(if is_cold { &mut self.cold } else { &mut self.first }) += 1;
    }
}

/// Which servers report loads and respawns, and which ran a keeper in shadow mode.
pub(super) struct Reports {
    has_loads: Vec<bool>,
    has_respawns: Vec<bool>,
    has_shadow: Vec<bool>,
}

impl Reports {
    pub fn of(history: &History) -> Self {
        let reporting = |is_it: fn(Change) -> bool| {
            let mut reports = vec![false; history.servers.len()];
            for host in history.maps.iter().flat_map(|map| &map.hosts) {
                reports[host.server] |=
                    host.lifecycle.events.iter().any(|event| is_it(event.change));
            }
            reports
        };
        let has_loads = reporting(|change| load_time_us(change).is_some());
        let has_respawns = reporting(is_respawn);
        let policies = history.servers.iter().map(|server| &server.summary.policies);
        let has_shadow = policies.map(|notes| notes.iter().any(|note| note.is_shadow)).collect();
        Self { has_loads, has_respawns, has_shadow }
    }

    /// The respawns that players really met.
    pub fn measured_respawns(&self, map: &MapHistory) -> Option<u64> {
        let met = map.hosts.iter().flat_map(|host| {
            let respawns = host.lifecycle.events.iter().filter(|event| is_respawn(event.change));
            respawns.filter(|event| !is_preload(host, event.at))
        });
        map.hosts.iter().any(|host| self.has_respawns[host.server]).then(|| met.count() as u64)
    }

    /// The loads that really happened.
    pub fn measured(&self, map: &MapHistory) -> Option<ReportedLoads> {
        let mut loads = ReportedLoads::default();
        for host in &map.hosts {
            for event in &host.lifecycle.events {
                let Some(took_us) = load_time_us(event.change) else { continue };
                let began = event.at - (took_us / 1000) as i64;
                // A first load, too, may end after the stay that caused it, but it follows no report.
                let follows = if event.before.is_some() { event.at } else { began };
                match is_preload(host, event.at) {
                    true => loads.ahead += 1,
                    false => loads.add(map, event.at, follows),
                }
            }
        }
        map.hosts.iter().any(|host| self.has_loads[host.server]).then_some(loads)
    }

    /// The loads that a keeper in shadow mode would have had.
    pub fn in_shadow(&self, map: &MapHistory) -> Option<ReportedLoads> {
        let mut loads = ReportedLoads::default();
        let decisions = map.hosts.iter().flat_map(|host| host.decisions.all());
        for decision in decisions.filter(|decision| decision.is_shadow) {
            match decision.action {
                Action::Load => loads.add(map, decision.at, decision.at),
                Action::Preload => loads.ahead += 1,
                Action::Respawn => loads.respawns += 1,
                Action::Evict | Action::Unload => {}
            }
        }
        map.hosts.iter().any(|host| self.has_shadow[host.server]).then_some(loads)
    }
}

fn is_respawn(change: Change) -> bool {
    matches!(change, Change::MobsRespawned { .. })
}

/// Whether a load or a respawn that ended then was made ahead of any player.
pub(crate) fn is_preload(host: &Hosting, ended_at: Timestamp) -> bool {
    let all = host.decisions.all();
    let later = all[all.partition_point(|decision| decision.at < ended_at)..].iter();
    let mut noted = later.take_while(|decision| decision.at - ended_at <= NOTED_WITHIN_MS);
    noted.any(|decision| decision.action == Action::Preload && !decision.is_shadow)
}

/// A time in which one server's keeper had one policy.
#[derive(Clone, Debug, Serialize)]
pub struct PolicyInUse {
    pub server: String,
    pub version: String,
    /// It only recorded its decisions.
    pub shadow: bool,
    pub from: DateTime<Utc>,
    /// When it was last noted, which is each quarter hour.
    pub to: DateTime<Utc>,
}

pub(super) fn policies_in_use(history: &History) -> Vec<PolicyInUse> {
    let mut all = Vec::new();
    for server in &history.servers {
        all.extend(keeper_periods(server).iter().map(|period| PolicyInUse {
            server: server.name.to_string(),
            version: Version(period.version).to_string(),
            shadow: period.is_shadow,
            from: period.noted.start.to_utc(),
            to: period.noted.end.to_utc(),
        }));
    }
    all
}
