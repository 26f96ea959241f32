//! Bosses that came back before their time.

use foldhash::HashMap;
use maplens_summary::{BossChange, BossEvent, Change, LoadOutcome, Span, Step, Timestamp};

use super::{Cause, EarlyRespawn, Fault, Finding};
use crate::core::{History, HostAbilities, MapHistory, Scope};

/// An eviction, an unload, a restart and a load are the longest chain that explains a respawn.
const CAUSES_SHOWN: usize = 4;

pub(super) fn early_respawns(
    history: &History,
    scope: &Scope,
    events: &[BossEvent],
    host: HostAbilities,
) -> Vec<Finding> {
    let span = history.span();
    let mut findings = Vec::new();
    let mut kills = HashMap::<(&str, &str), (&BossEvent, Option<Timestamp>)>::default();
    // Each instance has a boss of its own, which a new instance rightly starts with.
    for event in events.iter().filter(|event| !event.on_instance) {
        // A spawn id holds for the whole world. Without one, it is the map's only boss.
        let key = (&*event.spawn, if event.spawn.is_empty() { event.map.key() } else { "" });
        if let BossChange::Killed { respawn_at } = event.change {
            kills.insert(key, (event, respawn_at));
        } else if let Some(&(kill, Some(due))) = kills.get(&key)
            && event.at < due
            && span.contains(event.at)
            && history.servers.iter().any(|server| *server.name == event.server)
            && let Some(map) = scope.index_of(event.map.key())
        {
            let map = &history.maps[map];
            let has_moved = kill.server != event.server;
            let causes = lead_up(history, map, kill, event);
            let steps = causes.iter().filter_map(|(cause, _)| cause.step());
            let steps = Vec::from_iter(steps.chain(has_moved.then_some(Step::Move)));
            let fault = Fault::EarlyRespawn(Box::new(EarlyRespawn {
                spawn: event.spawn.clone(),
                early_ms: due - event.at,
                killed_on: kill.server.clone(),
                killed_at: history.calendar.local(kill.at),
                due_at: history.calendar.local(due),
                moved_to: has_moved.then(|| event.server.clone()),
                causes,
                contradicts_host: !steps.is_empty()
                    && steps.iter().all(|step| host.is_safe_for_bosses(*step)),
            }));
            let other_server = has_moved.then(|| kill.server.clone());
            findings.push(Finding {
                other_server,
                ..Finding::new(Some(map), &event.server, event.at, fault)
            });
        }
    }
    findings
}

/// What happened to the map and its server between a kill and a spawn.
fn lead_up(
    history: &History,
    map: &MapHistory,
    kill: &BossEvent,
    spawn: &BossEvent,
) -> Vec<(Cause, i64)> {
    let between = Span::new(kill.at, spawn.at + 1);
    let mut causes: Vec<(Timestamp, Cause)> = Vec::new();
    for host in &map.hosts {
        let server = &history.servers[host.server];
        if *server.name == spawn.server {
            let start = if kill.server == spawn.server { Cause::Restarted } else { Cause::Started };
            let starts = server.runs.iter().filter_map(|run| Some(run.running.extent()?.start));
            // A run that the window cuts into only seems to start with it.
            let starts = starts.filter(|at| *at > kill.at.max(history.span().start));
            causes.extend(starts.map(|at| (at, start(server.name.to_string()))));
        } else if *server.name != kill.server {
            continue;
        }
        let emptied = map.occupied_on(host).within(between).map(|stay| stay.end);
        let emptied = emptied.filter(|at| *at <= spawn.at && server.summary.observed.contains(*at));
        causes.extend(emptied.last().map(|at| (at, Cause::Emptied)));
        let events = &host.lifecycle.events;
        let events = &events[events.partition_point(|event| event.at < kill.at)..];
        for event in events.iter().take_while(|event| event.at <= spawn.at) {
            let what = match event.change {
                Change::LoadFinished { outcome: LoadOutcome::Ready, .. } => Cause::Loaded,
                Change::MobsEvicted => Cause::Evicted,
                Change::MobsRespawned { .. } => Cause::Respawned,
                Change::Unloaded => Cause::Unloaded,
                _ => continue,
            };
            causes.push((event.at, what(server.name.to_string())));
        }
    }
    causes.retain(|(at, _)| between.contains(*at));
    causes.sort_by_key(|(at, _)| *at);
    let latest = causes.drain(causes.len().saturating_sub(CAUSES_SHOWN)..);
    latest.map(|(at, cause)| (cause, spawn.at - at)).collect()
}
