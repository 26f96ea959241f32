//! The names of an event log's events.

use maplens_spool::Measure;
use maplens_summary::LoadOutcome;

use crate::error::{Fault, quoted};
use crate::table::key_of;

/// Events that read their cells alike share a variant.
#[derive(Clone, Copy)]
pub enum Event {
    Start,
    Stop,
    Host,
    Release,
    Version,
    Enter,
    /// The same, but the map may be left to a later row.
    Login,
    Leave,
    /// The player leaves the server, from whatever map.
    Logout,
    Idle(bool),
    Ignore(bool),
    Reconcile,
    Tick,
    ServerTick,
    /// Microseconds spent.
    Spent(Measure),
    /// So many things happened; one, unless the value says.
    Happened(Measure),
    Bytes(Measure),
    Gauge(Measure),
    LoadStart,
    LoadEnd(LoadOutcome),
    Evict,
    Respawn,
    Unload,
    BossKill,
    BossSpawn,
}

/// The commonest first.
const EVENTS: &[(&str, Event)] = &[
    ("tick", Event::Tick),
    ("enter", Event::Enter),
    ("leave", Event::Leave),
    ("kill", Event::Happened(Measure::MobKills)),
    ("npc", Event::Happened(Measure::NpcInteractions)),
    ("server_tick", Event::ServerTick),
    ("idle", Event::Idle(true)),
    ("active", Event::Idle(false)),
    ("ignore", Event::Ignore(true)),
    ("unignore", Event::Ignore(false)),
    ("reconcile", Event::Reconcile),
    ("work", Event::Spent(Measure::WorkNs)),
    ("cpu", Event::Spent(Measure::CpuNs)),
    ("packets_in", Event::Happened(Measure::PacketsIn)),
    ("packets_out", Event::Happened(Measure::PacketsOut)),
    ("bytes_in", Event::Bytes(Measure::BytesIn)),
    ("bytes_out", Event::Bytes(Measure::BytesOut)),
    ("mobs", Event::Gauge(Measure::Mobs)),
    ("npcs", Event::Gauge(Measure::Npcs)),
    ("memory", Event::Gauge(Measure::MemoryBytes)),
    ("load_start", Event::LoadStart),
    ("load", Event::LoadEnd(LoadOutcome::Ready)),
    ("load_failed", Event::LoadEnd(LoadOutcome::Failed)),
    ("load_interrupted", Event::LoadEnd(LoadOutcome::Interrupted)),
    ("evict", Event::Evict),
    ("respawn", Event::Respawn),
    ("unload", Event::Unload),
    ("boss_kill", Event::BossKill),
    ("boss_spawn", Event::BossSpawn),
    ("start", Event::Start),
    ("stop", Event::Stop),
    ("host", Event::Host),
    ("release", Event::Release),
    ("version", Event::Version),
];

/// What other logs call a player's comings and goings, without spacing or punctuation.
const USUAL_WORDS: [(&str, Event); 4] = [
    ("login logon loggedin loggedon signin signedin join joined connect connected", Event::Login),
    (
        "enter entered arrive arrived entermap mapenter enterzone zoneenter zonein mapchange \
         changemap zonechange changezone warp",
        Event::Enter,
    ),
    (
        "leave left exit exited depart departed leavemap mapleave leavezone zoneleave zoneout",
        Event::Leave,
    ),
    (
        "logout logoff loggedout loggedoff signout signedout quit disconnect disconnected",
        Event::Logout,
    ),
];

impl Event {
    /// Case, spacing and punctuation do not matter.
    pub fn named(text: &str) -> Result<Self, Fault> {
        if let Some((_, event)) = EVENTS.iter().find(|(name, _)| name.eq_ignore_ascii_case(text)) {
            return Ok(*event);
        }
        let key = key_of(text);
        let spells = |name: &str| name.bytes().filter(|byte| *byte != b'_').eq(key.bytes());
        if let Some((_, event)) = EVENTS.iter().find(|(name, _)| spells(name)) {
            return Ok(*event);
        }
        let word = key.strip_prefix("player").or(key.strip_prefix("user")).unwrap_or(&key);
        let usual = USUAL_WORDS.iter().find(|(words, _)| words.split(' ').any(|own| own == word));
        match usual {
            Some((_, event)) => Ok(*event),
            None => Err(Fault::Row(format!("unknown event {}; {}", quoted(text), advice(&key)))),
        }
    }
}

fn advice(key: &str) -> String {
    const SLIPS: usize = 2;
    let names = EVENTS.iter().map(|(name, _)| *name);
    let near = names.clone().filter(|name| name.len().abs_diff(key.len()) <= SLIPS);
    let nearest = near.map(|name| (strsim::osa_distance(key, name), name)).min();
    match nearest {
        Some((distance, name)) if distance <= SLIPS => format!("did you mean {name}?"),
        _ => format!(
            "the events are {}; --query can rename others",
            names.collect::<Vec<_>>().join(", ")
        ),
    }
}
