//! The definitions, worked out the slow way: one second at a time, by looking at every player.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::script::{MAPS, Script, Step};

#[derive(Clone, Copy, Default)]
struct Player {
    on: Option<usize>,
    /// The map last left, and when.
    left: Option<(usize, i64)>,
    idle: bool,
    ignored: bool,
}

impl Player {
    /// Says whether it is a new visit.
    fn enter(&mut self, map: usize, now: i64) -> bool {
        if self.on == Some(map) {
            return false;
        }
        let is_back =
            self.on.is_none() && self.left.is_some_and(|(from, at)| from == map && now - at <= 2);
        self.on = Some(map);
        self.idle = false;
        !is_back
    }

    fn leave(&mut self, map: usize, now: i64) {
        if self.on == Some(map) {
            self.on = None;
            self.left = Some((map, now));
            self.idle = false;
        }
    }
}

#[derive(Clone, Default)]
struct Sums {
    visit_times: Vec<i64>,
    players: BTreeSet<usize>,
    /// For each observed second: players present, active, and there at all.
    seconds: Vec<[usize; 3]>,
    ticks: Vec<u64>,
}

/// Each observed map's JSON figures within some seconds. A figure that is `null` is given as 0.
pub fn figures(script: &Script, window: &Range<i64>) -> BTreeMap<String, Vec<(&'static str, f64)>> {
    let mut sums = vec![Sums::default(); MAPS];
    for run in &script.runs {
        let mut players = [Player::default(); 8];
        let mut steps = run.steps.iter().peekable();
        for now in run.start..run.stop {
            let mut arrivals = Vec::new();
            let mut ticks = Vec::new();
            while let Some((_, step)) = steps.next_if(|(at, _)| *at == now) {
                for (id, player) in players.iter_mut().enumerate() {
                    let who = id as u64;
                    match step {
                        Step::Enter(map, p) if *p == who => {
                            arrivals.extend(player.enter(*map, now).then_some((*map, id)))
                        }
                        Step::Reconcile(map, list) if list.contains(&who) => {
                            arrivals.extend(player.enter(*map, now).then_some((*map, id)))
                        }
                        Step::Leave(map, p) if *p == who => player.leave(*map, now),
                        Step::Reconcile(map, _) => player.leave(*map, now),
                        Step::Idle(p, idle) if *p == who => player.idle = *idle,
                        Step::Ignore(p, ignored) if *p == who => player.ignored = *ignored,
                        Step::Tick(map, micros) if id == 0 => ticks.push((*map, *micros)),
                        _ => {}
                    }
                }
            }
            if !window.contains(&now) {
                continue;
            }
            ticks.into_iter().for_each(|(map, micros)| sums[map].ticks.push(micros));
            for (map, id) in arrivals.into_iter().filter(|(_, id)| !players[*id].ignored) {
                sums[map].visit_times.push(now);
                sums[map].players.insert(id);
            }
            for (map, sums) in sums.iter_mut().enumerate() {
                let mut counts = [0; 3];
                for (id, player) in players.iter().enumerate().filter(|(_, p)| p.on == Some(map)) {
                    counts[2] += 1;
                    if !player.ignored {
                        counts[0] += 1;
                        counts[1] += usize::from(!player.idle);
                        sums.players.insert(id);
                    }
                }
                sums.seconds.push(counts);
            }
        }
    }
    let observed = sums.iter().enumerate().filter(|(_, sums)| !sums.seconds.is_empty());
    observed.map(|(map, sums)| (script.map_name(map), as_json(sums))).collect()
}

fn as_json(sums: &Sums) -> Vec<(&'static str, f64)> {
    let minutes =
        |of: fn(&[usize; 3]) -> usize| sums.seconds.iter().map(of).sum::<usize>() as f64 / 60.0;
    vec![
        ("visits", sums.visit_times.len() as f64),
        ("unique_players", sums.players.len() as f64),
        ("first_visited_at", *sums.visit_times.first().unwrap_or(&0) as f64),
        ("last_visited_at", *sums.visit_times.last().unwrap_or(&0) as f64),
        ("observed_minutes", minutes(|_| 1)),
        ("player_minutes", minutes(|second| second[0])),
        ("active_minutes", minutes(|second| second[1])),
        ("occupied_minutes", minutes(|second| second[2].min(1))),
        ("peak_players", sums.seconds.iter().map(|second| second[0]).max().unwrap() as f64),
        ("tick_count", sums.ticks.len() as f64),
        ("tick_total_ms", sums.ticks.iter().sum::<u64>() as f64 / 1000.0),
        ("tick_max_ms", *sums.ticks.iter().max().unwrap_or(&0) as f64 / 1000.0),
    ]
}
