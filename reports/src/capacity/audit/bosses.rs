//! Bosses that came back before their time.

use foldhash::HashMap;
use maplens_summary::{BossChange, BossEvent, Change, LoadOutcome, Span, Timestamp};

use super::{Finding, FindingKind, lasting, moment};
use crate::History;
use crate::history::{MapHistory, Scope};

/// An eviction, an unload, a restart and a load are the longest chain that explains a respawn.
const CAUSES_SHOWN: usize = 4;

pub(super) fn early_respawns(
    history: &History,
    scope: &Scope,
    events: &[BossEvent],
) -> Vec<Finding> {
    let (span, mut findings) = (history.span(), Vec::new());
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
            let time = |at| moment(history.calendar, at);
            findings.push(Finding {
                kind: FindingKind::BossEarlyRespawn,
                map: Some(map.name.to_string()),
                server: event.server.clone(),
                other_server: (kill.server != event.server).then(|| kill.server.clone()),
                at: event.at.to_utc(),
                detail: format!(
                    "{} respawned {} early: killed on {} at {}, it was due at {}. {}",
                    match &*event.spawn {
                        "" => "The boss".to_owned(),
                        spawn => format!("Boss {spawn}"),
                    },
                    lasting(due - event.at),
                    kill.server,
                    time(kill.at),
                    time(due),
                    lead_up(history, map, kill, event),
                ),
            });
        }
    }
    findings
}

/// What happened to the map and its server between a kill and a spawn.
fn lead_up(history: &History, map: &MapHistory, kill: &BossEvent, spawn: &BossEvent) -> String {
    let between = Span::new(kill.at, spawn.at + 1);
    let mut causes: Vec<(Timestamp, String)> = Vec::new();
    for host in &map.hosts {
        let server = &history.servers[host.server];
        if *server.name == spawn.server {
            let verb = if kill.server == spawn.server { "restarted" } else { "started" };
            let starts = server.runs.iter().filter_map(|run| Some(run.running.extent()?.start));
            // A run that the window cuts into only seems to start with it.
            let starts = starts.filter(|at| *at > kill.at.max(history.span().start));
            causes.extend(starts.map(|at| (at, format!("{} {verb}", server.name))));
        } else if *server.name != kill.server {
            continue;
        }
        let emptied = map.occupied_on(host).within(between).map(|stay| stay.end);
        let emptied = emptied.filter(|at| *at <= spawn.at && server.summary.observed.contains(*at));
        causes.extend(emptied.last().map(|at| (at, "the last player left".to_owned())));
        let events = &host.lifecycle.events;
        let events = &events[events.partition_point(|event| event.at < kill.at)..];
        for event in events.iter().take_while(|event| event.at <= spawn.at) {
            let what = match event.change {
                Change::LoadFinished { outcome: LoadOutcome::Ready, .. } => "loaded the map",
                Change::MobsEvicted => "evicted its mobs",
                Change::MobsRespawned { .. } => "respawned its mobs",
                Change::Unloaded => "unloaded the map",
                _ => continue,
            };
            causes.push((event.at, format!("{} {what}", server.name)));
        }
    }
    causes.retain(|(at, _)| between.contains(*at));
    causes.sort_by_key(|(at, _)| *at);
    let latest = causes[causes.len().saturating_sub(CAUSES_SHOWN)..].iter();
    let latest = latest.map(|(at, what)| format!("{what} ({} earlier)", lasting(spawn.at - *at)));
    let mut text = match latest.collect::<Vec<_>>().join(", ") {
        none if none.is_empty() => {
            "The window holds no restart, unload or eviction between.".into()
        }
        latest => format!("Just before: {latest}."),
    };
    if kill.server != spawn.server {
        text += &format!(" The map had moved from {} to {}.", kill.server, spawn.server);
    }
    text
}
