//! Works out how many arrivals each empty map should expect, from where the players are.
//!
//! It uses only sums, products and quotients of floats, so every machine gets the same bits.
//!
//! The keeper *sweeps* every `sweep_s`: 30 seconds, or the interval of the polls that it was fitted
//! on.
//!
//! 1. Each map's players are weighed. One who has just arrived counts 1, and fades over `settle_s`
//!    to `settled_share`. Ignored players do not count.
//! 2. An empty map expects, each hour, its `sources`' weights times their `rate`s, plus the whole
//!    server's weight times `server_rate`, plus a `return_rate` that fades once it is empty.
//! 3. That is multiplied by (came + 5) / (foretold + 5) over the last day or so, which follows new
//!    content, and divided by the map's `weight`.
//! 4. The map is unloaded when neither that nor its mean over `mean_s` reaches `keep_rate`, but not
//!    within `min_idle_s` of its last player. It is preloaded at `preload_rate`, once it has had a
//!    visit since the start.
//!
//! Mobs are still evicted by their time-out. Boss maps that must stay, pinned maps, maps with
//! weekly windows and maps that nobody returned to keep their own rules. A busy map is kept for at
//! least the baseline's time-out. A map that time-outs alone would keep loaded is decided too, and
//! is listed with one of 24 hours.

use maplens_spool::{DAY_MS, HOUR_MS, MapName, Timestamp};

use super::Slot;
use crate::{Forecast, MAX_SOURCES};

/// A map's expectation is multiplied by (came + this) / (foretold + this) over the last day or so,
/// which follows new content and fashions.
const CORRECTION_PRIOR: f32 = 5.0;
/// Fading values stop here, above the range in which floats are slow.
const FAINTEST: f32 = 1e-9;
/// The server's crowd is summed in this many parts of a player, so that map order cannot matter.
const CROWD_PARTS: f32 = 64.0;

/// What an empty map expects, in arrivals an hour for each unit of its weight.
#[derive(Clone, Copy, Debug)]
pub struct Outlook {
    /// Held against `preload_rate`.
    pub now: f32,
    /// Held against `keep_rate`: the greater of `now` and its recent mean.
    pub lately: f32,
}

/// Weighs the players on each map. One who has just arrived is the likeliest to move on.
#[derive(Clone, Debug, Default)]
pub struct Crowds {
    players: Vec<i32>,
    /// Since the last sweep.
    arrivals: Vec<f32>,
    newcomers: Vec<f32>,
    weights: Vec<f32>,
    total: f32,
}

impl Crowds {
    pub fn make_room(&mut self, slots: usize) {
        let slots = slots.max(self.players.len());
        self.players.resize(slots, 0);
        for column in [&mut self.arrivals, &mut self.newcomers, &mut self.weights] {
            column.resize(slots, 0.0);
        }
    }

    /// `change` is arrivals less departures, of players who count.
    #[inline]
    pub fn count(&mut self, slot: Slot, arrivals: u32, change: i32) {
        self.players[slot] = self.players[slot].saturating_add(change);
        self.arrivals[slot] += arrivals as f32;
    }

    /// Brings the weights up to date, `elapsed_ms` after the last time.
    pub fn weigh(&mut self, forecast: &Forecast, elapsed_ms: i64) {
        let unsettled = fade_s(forecast.settle_s, elapsed_ms);
        let share = forecast.settled_share;
        let counts = self.players.iter().zip(&mut self.arrivals);
        let mut parts = 0;
        for ((players, arrivals), (newcomers, weight)) in
            counts.zip(self.newcomers.iter_mut().zip(&mut self.weights))
        {
            let players = (*players).max(0) as f32;
            *newcomers = (*newcomers * unsettled + *arrivals).max(FAINTEST).min(players);
            *arrivals = 0.0;
            *weight = share * players + (1.0 - share) * *newcomers;
            parts += i64::from((*weight * CROWD_PARTS) as i32);
        }
        self.total = parts as f32 / CROWD_PARTS;
    }

    /// By slot.
    pub fn weights(&self) -> &[f32] {
        &self.weights
    }

    pub fn total(&self) -> f32 {
        self.total
    }

    fn forget_arrivals(&mut self) {
        self.arrivals.fill(0.0);
    }
}

/// One map's rates, and what has been learnt of it since the start.
#[derive(Clone, Debug, Default)]
struct ForecastMap {
    is_listed: bool,
    is_occupied: bool,
    /// Somebody has been there since the last sweep.
    was_visited: bool,
    has_had_players: bool,
    sources: [u32; MAX_SOURCES],
    rates: [f32; MAX_SOURCES],
    server_rate: f32,
    return_rate: f32,
    weight: f32,
    /// 1 while it is occupied, fading once it is empty.
    recency: f32,
    /// The last sweep's uncorrected rate, or 0 if the map was occupied then.
    expected: f32,
    came: f32,
    foretold: f32,
    mean: f32,
}

/// The forecast's state for one server. It never depends on which maps are loaded.
#[derive(Debug, Default)]
pub struct Forecaster {
    pub crowds: Crowds,
    targets: Vec<ForecastMap>,
    last_sweep: Option<Timestamp>,
}

impl Forecaster {
    pub fn make_room(&mut self, slots: usize) {
        self.crowds.make_room(slots);
        self.targets.resize(slots.max(self.targets.len()), ForecastMap::default());
    }

    /// Takes a map's rates. Sources that `slot_of` does not know are left out.
    pub fn link(&mut self, slot: Slot, map: &LinkedMap, slot_of: impl Fn(&str) -> Option<Slot>) {
        let target = &mut self.targets[slot];
        (target.sources, target.rates) = Default::default();
        for (place, (key, rate)) in map.sources.iter().enumerate() {
            if let Some(source) = slot_of(key) {
                target.sources[place] = source as u32;
                target.rates[place] = *rate;
            }
        }
        target.server_rate = map.server_rate;
        target.return_rate = map.return_rate;
        target.weight = map.weight;
        target.is_listed = true;
    }

    /// Forgets a map's rates, and how well they have done.
    pub fn unlink(&mut self, slot: Slot) {
        let ForecastMap { is_occupied, has_had_players, recency, .. } = self.targets[slot];
        self.targets[slot] =
            ForecastMap { is_occupied, has_had_players, recency, ..ForecastMap::default() };
    }

    /// Forgets all of a map, whose slot may then be used again.
    pub fn clear(&mut self, slot: Slot) {
        self.targets[slot] = ForecastMap::default();
        self.crowds.players[slot] = 0;
        self.crowds.arrivals[slot] = 0.0;
        self.crowds.newcomers[slot] = 0.0;
    }

    /// Arrivals that no sweep has seen are not recent, however many they are.
    pub(super) fn begin(&mut self) {
        self.crowds.forget_arrivals();
        self.last_sweep = None;
    }

    #[inline]
    pub fn set_occupied(&mut self, slot: Slot, is_occupied: bool) {
        let target = &mut self.targets[slot];
        target.is_occupied = is_occupied;
        target.was_visited = true;
        target.has_had_players = true;
    }

    pub(super) fn shift(&mut self, by_ms: i64) {
        self.last_sweep = self.last_sweep.map(|time| time + by_ms);
    }

    /// Gives `visit` the outlook of each linked map that is empty.
    #[inline]
    pub fn sweep(
        &mut self,
        forecast: &Forecast,
        now: Timestamp,
        mut visit: impl FnMut(Slot, Outlook),
    ) {
        let usual_ms = i64::from(forecast.sweep_s) * 1000;
        let elapsed_ms = self.last_sweep.replace(now).map_or(usual_ms, |last| (now - last).max(0));
        self.crowds.weigh(forecast, elapsed_ms);
        let hours = elapsed_ms as f32 / HOUR_MS as f32;
        let remembered = fade(DAY_MS, elapsed_ms);
        let still_recent = fade_s(forecast.return_s, elapsed_ms);
        let kept_of_mean = fade_s(forecast.mean_s, elapsed_ms);
        let weights = self.crowds.weights();
        let total = self.crowds.total();
        for (slot, target) in self.targets.iter_mut().enumerate() {
            if !target.is_listed {
                continue;
            }
            let was_visited = std::mem::take(&mut target.was_visited);
            // Several arrivals between two sweeps end only one gap.
            let expected = target.expected * hours;
            let chance = (expected / (1.0 + expected / 2.0)).min(1.0);
            let came = f32::from(was_visited && target.expected > 0.0);
            target.came = (target.came * remembered + came).max(FAINTEST);
            target.foretold = (target.foretold * remembered + chance).max(FAINTEST);
            if target.is_occupied {
                target.recency = 1.0;
                target.expected = 0.0;
                continue;
            }
            let recency = if was_visited { 1.0 } else { target.recency };
            target.recency = (recency * still_recent).max(FAINTEST);
            let from = |place: usize| weights[target.sources[place] as usize] * target.rates[place];
            let sourced = (from(0) + from(1)) + (from(2) + from(3));
            let sourced = sourced + ((from(4) + from(5)) + (from(6) + from(7)));
            let others = target.server_rate * total + target.return_rate * target.recency;
            target.expected = (sourced + others).max(FAINTEST);
            let now = target.expected * (target.came + CORRECTION_PRIOR)
                / ((target.foretold + CORRECTION_PRIOR) * target.weight);
            target.mean = target.mean * kept_of_mean + now * (1.0 - kept_of_mean);
            // Rates are fitted on gaps, which say nothing of a map's first visit since a start.
            let lately = now.max(target.mean);
            visit(slot, Outlook { now: if target.has_had_players { now } else { 0.0 }, lately });
        }
    }
}

/// A map's forecast with its sources' names as keys, so that linking it allocates nothing.
#[derive(Clone, Debug)]
pub struct LinkedMap {
    sources: Vec<(String, f32)>,
    server_rate: f32,
    return_rate: f32,
    weight: f32,
    pub min_idle_ms: i64,
}

impl LinkedMap {
    /// Each map of a forecast, under its key.
    pub fn all(forecast: &Forecast) -> impl Iterator<Item = (String, Self)> {
        forecast.maps.iter().map(|map| {
            let sources = map.sources.iter().take(MAX_SOURCES);
            let sources =
                sources.map(|source| (MapName::key_of(&source.map), source.rate)).collect();
            let server_rate = map.server_rate;
            let return_rate = map.return_rate;
            let weight = map.weight;
            let min_idle_ms = i64::from(map.min_idle_s) * 1000;
            (
                MapName::key_of(&map.map),
                Self { sources, server_rate, return_rate, weight, min_idle_ms },
            )
        })
    }
}

/// What is left after `elapsed_ms` of something that fades over `lifetime_ms`.
fn fade(lifetime_ms: i64, elapsed_ms: i64) -> f32 {
    lifetime_ms as f32 / (lifetime_ms + elapsed_ms).max(1) as f32
}

fn fade_s(lifetime_s: u32, elapsed_ms: i64) -> f32 {
    fade(i64::from(lifetime_s) * 1000, elapsed_ms)
}
