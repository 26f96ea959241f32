//! A random life of one server, which can be played to a probe or written as a log.

use std::path::Path;
use std::time::{Duration, UNIX_EPOCH};

use chrono::{DateTime, SecondsFormat, Utc};
use maplens_probe::{Config, Map};
use rand::Rng;
use rand_chacha::ChaCha8Rng;

use crate::sandbox::Host;

/// 2026-03-02 00:00 UTC, in Unix seconds.
pub const MIDNIGHT: i64 = 1_772_409_600;
pub const MAPS: usize = 3;
const PLAYERS: u64 = 5;

pub fn time_of(second: i64) -> String {
    DateTime::from_timestamp(second, 0).unwrap().to_rfc3339_opts(SecondsFormat::Secs, true)
}

pub fn second_of(time: &str) -> i64 {
    time.parse::<DateTime<Utc>>().unwrap().timestamp()
}

#[derive(Clone, Debug)]
pub enum Step {
    Enter(usize, u64),
    Leave(usize, u64),
    Idle(u64, bool),
    Ignore(u64, bool),
    Reconcile(usize, Vec<u64>),
    /// Microseconds.
    Tick(usize, u64),
}

/// From `start` to `stop`, in Unix seconds.
pub struct Run {
    pub start: i64,
    pub stop: i64,
    pub steps: Vec<(i64, Step)>,
}

pub struct Script {
    pub server: String,
    pub runs: Vec<Run>,
}

impl Script {
    pub fn random(number: usize, rng: &mut ChaCha8Rng) -> Self {
        let mut now = MIDNIGHT - rng.random_range(600..6000);
        let mut runs = Vec::new();
        while now < MIDNIGHT + 3000 {
            let start = now;
            let mut steps = Vec::<(i64, Step)>::new();
            for _ in 0..rng.random_range(20..120) {
                // Ties, both sides of the two-second rule, and the stroke of a quarter hour.
                let pause = [0, 0, 1, 2, 3, 45, 200, 900 - now % 900][rng.random_range(0..8)];
                // In a log, two lists in a row at one instant would be one list.
                now += pause.max(matches!(steps.last(), Some((_, Step::Reconcile(..)))).into());
                steps.push((now, random_step(rng)));
            }
            now += rng.random_range(1..100);
            runs.push(Run { start, stop: now, steps });
            now += [0, 1, 700][rng.random_range(0..3)];
        }
        Self { server: format!("server{number}"), runs }
    }

    pub fn map_name(&self, map: usize) -> String {
        format!("{}_map{map}", self.server)
    }

    /// Plays it to the real probe, flushing at random.
    pub fn play(&self, spool: &Path, rng: &mut ChaCha8Rng) {
        let at = |second: i64| UNIX_EPOCH + Duration::from_secs(second as u64);
        for run in &self.runs {
            let config = Config::new(spool, &self.server).queue_capacity(1024);
            let Host { probe, clock, .. } = Host::start_with(config, at(run.start));
            let maps: Vec<Map> = (0..MAPS).map(|map| probe.register(&self.map_name(map))).collect();
            let mut now = run.start;
            for (second, step) in
                run.steps.iter().map(|(at, step)| (*at, Some(step))).chain([(run.stop, None)])
            {
                // The drain thread would flush on each quarter hour.
                for quarter in now / 900 + 1..=second / 900 {
                    clock.advance_to(at(quarter * 900));
                    probe.flush();
                }
                now = second;
                clock.advance_to(at(now));
                if rng.random_bool(0.3) {
                    probe.flush();
                }
                match step {
                    Some(Step::Enter(map, player)) => maps[*map].enter(*player),
                    Some(Step::Leave(map, player)) => maps[*map].leave(*player),
                    Some(Step::Idle(player, true)) => probe.idle(*player),
                    Some(Step::Idle(player, false)) => probe.active(*player),
                    Some(Step::Ignore(player, true)) => probe.ignore(*player),
                    Some(Step::Ignore(player, false)) => probe.unignore(*player),
                    Some(Step::Reconcile(map, players)) => maps[*map].reconcile(players.clone()),
                    Some(Step::Tick(map, micros)) => {
                        maps[*map].tick(Duration::from_micros(*micros))
                    }
                    None => probe.shutdown(),
                }
            }
        }
    }

    /// Its event log, each row with its time.
    pub fn log(&self) -> Vec<(i64, String)> {
        let mut rows = Vec::new();
        let mut add = |second: i64, rest: String| {
            rows.push((second, format!("{},{},{rest}", time_of(second), self.server)));
        };
        let name = |map: &usize| self.map_name(*map);
        // An entry on one server would end the same player's stay on another.
        let id = |player: &u64| format!("{}-{player}", self.server);
        for run in &self.runs {
            add(run.start, "start".into());
            (0..MAPS).for_each(|map| add(run.start, format!("host,{}", name(&map))));
            for (at, step) in &run.steps {
                match step {
                    Step::Enter(map, player) => {
                        add(*at, format!("enter,{},{}", name(map), id(player)))
                    }
                    Step::Leave(map, player) => {
                        add(*at, format!("leave,{},{}", name(map), id(player)))
                    }
                    Step::Idle(player, true) => add(*at, format!("idle,,{}", id(player))),
                    Step::Idle(player, false) => add(*at, format!("active,,{}", id(player))),
                    Step::Ignore(player, true) => add(*at, format!("ignore,,{}", id(player))),
                    Step::Ignore(player, false) => add(*at, format!("unignore,,{}", id(player))),
                    Step::Tick(map, micros) => add(*at, format!("tick,{},,{micros}", name(map))),
                    Step::Reconcile(map, players) => {
                        add(*at, format!("reconcile,{}", name(map)));
                        players.iter().for_each(|player| {
                            add(*at, format!("reconcile,{},{}", name(map), id(player)))
                        });
                    }
                }
            }
            add(run.stop, "stop".into());
        }
        rows
    }
}

fn random_step(rng: &mut ChaCha8Rng) -> Step {
    let map = rng.random_range(0..MAPS);
    let player = rng.random_range(0..PLAYERS);
    match rng.random_range(0..20) {
        0..7 => Step::Enter(map, player),
        7..13 => Step::Leave(map, player),
        13..15 => Step::Idle(player, rng.random_bool(0.7)),
        15 => Step::Ignore(player, rng.random_bool(0.4)),
        16 => Step::Reconcile(map, (0..PLAYERS).filter(|_| rng.random_bool(0.3)).collect()),
        _ => Step::Tick(map, rng.random_range(1..200_000)),
    }
}
