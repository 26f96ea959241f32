//! Fits where each map's players come from.
//!
//! A source's rate is the gaps that its players ended, over the time that they spent on it while
//! the map was empty. Plain counts of moves would mostly count those to maps that are occupied.

use foldhash::HashMap;
use maplens_policy::decide::Crowds;
use maplens_policy::{Forecast, MAX_SOURCES};
use maplens_summary::{HOUR_MS, PARTS_OF_A_GAP, Span, Timestamp};

use crate::advice::replaying::walk::{Follower, ReplayEvent, ReplayedServer};

/// After this many sweeps of one player, a source's own rate is half trusted.
const HALF_TRUSTED_SWEEPS: f64 = 30.0;

/// Arrivals an hour for each player.
pub struct Rates {
    /// For those anywhere on the server.
    pub server: f64,
    /// Further arrivals, by place in [`ReplayedServer::maps`]: the map that ends most gaps first.
    pub sources: Vec<(usize, f64)>,
    pub gaps_ended: u64,
}

/// Weighted player-milliseconds on one map, or on the server, while another was empty.
#[derive(Clone, Copy, Default)]
struct Exposure {
    gaps_ended: f64,
    player_ms: f64,
}

#[derive(Default)]
struct Target {
    is_empty: bool,
    sources: Vec<(usize, Exposure)>,
    /// Its `gaps_ended` are those by players from any map, without the logins.
    server: Exposure,
    gaps_ended: u64,
}

struct Meter<'a> {
    forecast: &'a Forecast,
    crowds: Crowds,
    last_sweep: Option<Timestamp>,
    /// Each map's weighted player-milliseconds up to the last sweep, and the server's.
    sums: Vec<f64>,
    server_sum: f64,
    targets: Vec<Target>,
}

/// In the order of the server's maps. Of `forecast`, only how players are weighed is used.
pub fn fit(server: &ReplayedServer, period: Span, forecast: &Forecast) -> Vec<Rates> {
    let maps = server.maps.len();
    let sweep_ms = i64::from(forecast.sweep_s) * 1000;
    let crowds = Crowds::default();
    let targets = targets(server, period);
    let mut meter = Meter {
        forecast,
        crowds,
        last_sweep: None,
        sums: vec![0.0; maps],
        server_sum: 0.0,
        targets,
    };
    server.walk(period, Some(sweep_ms), &mut meter);
    let prior_ms = HALF_TRUSTED_SWEEPS * sweep_ms as f64;
    meter.targets.iter().map(|target| target.rates(prior_ms, sweep_ms as f64)).collect()
}

fn targets(server: &ReplayedServer, period: Span) -> Vec<Target> {
    let places = server.places();
    let mut parts = HashMap::<(u32, u32), u64>::default();
    for comers in server.history.moves.first_comers(period) {
        if let Some(pair) = places[comers.to as usize].zip(places[comers.from as usize]) {
            *parts.entry(pair).or_default() += comers.parts;
        }
    }
    let mut pairs = Vec::from_iter(parts);
    pairs.sort_unstable_by_key(|&(pair, parts)| (std::cmp::Reverse(parts), pair));
    let mut targets = Vec::from_iter(server.maps.iter().map(|_| Target::default()));
    for ((to, from), parts) in pairs {
        let target = &mut targets[to as usize];
        let gaps_ended = parts as f64 / PARTS_OF_A_GAP as f64;
        target.server.gaps_ended += gaps_ended;
        if target.sources.len() < MAX_SOURCES {
            target.sources.push((from as usize, Exposure { gaps_ended, player_ms: 0.0 }));
        }
    }
    targets
}

impl Target {
    fn rates(&self, prior_ms: f64, sweep_ms: f64) -> Rates {
        let per_hour =
            |gaps: f64, ms: f64| gaps.max(0.0) / (ms.max(0.0) + sweep_ms) * HOUR_MS as f64;
        let Exposure { gaps_ended: moved, player_ms: server_ms } = self.server;
        let sum = |part: fn(&Exposure) -> f64| {
            self.sources.iter().map(|(_, exposure)| part(exposure)).sum::<f64>()
        };
        let elsewhere = per_hour(
            moved - sum(|exposure| exposure.gaps_ended),
            server_ms - sum(|exposure| exposure.player_ms),
        );
        let logins = per_hour((self.gaps_ended as f64 - moved).max(0.0) + 0.5, server_ms);
        let prior_gaps = per_hour(moved, server_ms) * prior_ms / HOUR_MS as f64;
        let sources = self.sources.iter().map(|(map, exposure)| {
            (
                *map,
                per_hour(exposure.gaps_ended + prior_gaps, exposure.player_ms + prior_ms)
                    - elsewhere,
            )
        });
        let sources = sources.filter(|(_, rate)| *rate > 0.0).collect();
        Rates { server: elsewhere + logins, sources, gaps_ended: self.gaps_ended }
    }
}

impl Meter<'_> {
    fn since_sweep_ms(&self, at: Timestamp) -> f64 {
        self.last_sweep.map_or(0.0, |last| (at - last) as f64)
    }
}

impl Follower for Meter<'_> {
    fn begin(&mut self, _: Timestamp) {
        (self.crowds, self.last_sweep) = Default::default();
        self.crowds.make_room(self.targets.len());
    }

    fn event(&mut self, at: Timestamp, map: usize, event: ReplayEvent) {
        let since_ms = self.since_sweep_ms(at);
        let weights = self.crowds.weights();
        let target = &mut self.targets[map];
        // Time before a stretch's first visit is left out, as is that visit.
        let is_empty = event == ReplayEvent::Vacate;
        if std::mem::replace(&mut target.is_empty, is_empty) == is_empty {
            return;
        }
        target.gaps_ended += u64::from(event == ReplayEvent::Occupy);
        // A gap's exposure is the running sum at its end, less that at its start.
        let sign = if is_empty { -1.0 } else { 1.0 };
        for (source, exposure) in &mut target.sources {
            exposure.player_ms +=
                sign * (self.sums[*source] + f64::from(weights[*source]) * since_ms);
        }
        target.server.player_ms +=
            sign * (self.server_sum + f64::from(self.crowds.total()) * since_ms);
    }

    fn count(&mut self, map: usize, arrivals: u32, change: i32) {
        self.crowds.count(map, arrivals, change);
    }

    fn sweep(&mut self, at: Timestamp) {
        let since_ms = self.since_sweep_ms(at);
        for (sum, weight) in self.sums.iter_mut().zip(self.crowds.weights()) {
            *sum += f64::from(*weight) * since_ms;
        }
        self.server_sum += f64::from(self.crowds.total()) * since_ms;
        self.crowds.weigh(self.forecast, since_ms as i64);
        self.last_sweep = Some(at);
    }
}
