//! Replays a forecast under every `keep_rate` at once.
//!
//! Outlooks do not depend on what is loaded, and a map that is loaded under one rate is loaded under
//! every lower one. So it is enough to follow, for each map, the highest rate under which it is.

use foldhash::HashMap;
use maplens_policy::Forecast;
use maplens_policy::decide::{Forecaster, LinkedMap};
use maplens_summary::{Span, Timestamp};

use crate::advice::replaying::walk::{Follower, ReplayEvent, ReplayedServer};

/// Rates are tried at eight levels to each doubling, which are the top bits of a float.
const LEVEL_SHIFT: u32 = 20;
const LOWEST_RATE: f32 = 1.0 / 4096.0;
const LEVELS: usize = 24 * 8;
/// How many levels `preload_rate` may lie above `keep_rate`: about 1.3 to 11 times it, or never.
const PRELOAD_MARGINS: [i16; 16] =
    [3, 4, 5, 6, 8, 11, 14, 16, 18, 19, 20, 21, 22, 24, 28, LEVELS as i16];

/// For each margin, the number of levels under which a map is loaded.
type Heights = [i16; PRELOAD_MARGINS.len()];

fn rate_of(level: usize) -> f32 {
    f32::from_bits(LOWEST_RATE.to_bits() + ((level as u32) << LEVEL_SHIFT))
}

/// How many levels a rate reaches.
#[inline]
fn height_of(rate: f32) -> i16 {
    let levels = (rate.to_bits() as i32 - LOWEST_RATE.to_bits() as i32) >> LEVEL_SHIFT;
    (levels + 1).clamp(0, LEVELS as i32) as i16
}

/// What a pair of rates would have given on the forecast's maps.
#[derive(Clone, Copy, Debug, Default)]
pub struct Priced {
    pub keep_rate: f32,
    pub preload_rate: Option<f32>,
    pub idle_memory_time: f64,
    pub cold_loads: f64,
    pub preloads: f64,
}

/// Each figure as its change from the level below.
#[derive(Clone, Copy, Default)]
struct MapChange {
    idle_memory_time: f64,
    cold_loads: i32,
    preloads: i32,
}

pub struct Prices(Vec<[MapChange; LEVELS + 1]>);

impl Default for Prices {
    fn default() -> Self {
        Self(vec![[MapChange::default(); LEVELS + 1]; PRELOAD_MARGINS.len()])
    }
}

impl Prices {
    /// The forecast's own two rates are not used. `weight_of` takes a map's place in the world.
    pub fn add(
        &mut self,
        server: &ReplayedServer,
        weight_of: impl Fn(usize) -> f64,
        period: Span,
        forecast: &Forecast,
    ) {
        let linked: HashMap<_, _> = LinkedMap::all(forecast).collect();
        let states = server.maps.iter().map(|(at, map)| PricedMapState {
            weight: weight_of(*at),
            min_idle_ms: linked.get(map.name.key()).map(|linked| linked.min_idle_ms),
            ..PricedMapState::default()
        });
        let states = states.collect();
        let forecaster = Forecaster::default();
        let slots = server.maps.iter().map(|(_, map)| map.name.key()).zip(0..).collect();
        let mut replay = PriceReplay {
            prices: self,
            forecast,
            linked,
            slots,
            forecaster,
            states,
            start: period.start,
        };
        server.walk(period, Some(i64::from(forecast.sweep_s) * 1000), &mut replay);
    }

    /// For each margin, the figures at each level: idle time falls as the level rises.
    pub fn curves(&self) -> impl Iterator<Item = Vec<Priced>> {
        self.0.iter().zip(PRELOAD_MARGINS).map(|(changes, margin)| {
            let levels = changes[..LEVELS].iter().enumerate();
            let sums = levels.scan(Priced::default(), |sum, (level, change)| {
                let preload_level = Some(level + margin as usize).filter(|level| *level < LEVELS);
                *sum = Priced {
                    keep_rate: rate_of(level),
                    preload_rate: preload_level.map(rate_of),
                    idle_memory_time: sum.idle_memory_time + change.idle_memory_time,
                    cold_loads: sum.cold_loads + f64::from(change.cold_loads),
                    preloads: sum.preloads + f64::from(change.preloads),
                };
                Some(*sum)
            });
            sums.collect()
        })
    }
}

#[derive(Default)]
struct PricedMapState {
    /// All 0 while it is occupied, which is no idle time.
    heights: Heights,
    is_observed: bool,
    kept_until: Timestamp,
    was_visited: bool,
    weight: f64,
    /// `None` for a map that the forecast does not decide.
    min_idle_ms: Option<i64>,
}

impl PricedMapState {
    /// A level's idle time is the sum of the times at which it was left, less those at which it was
    /// reached.
    #[inline]
    fn set_heights(
        &mut self,
        heights: Heights,
        elapsed_ms: i64,
        is_sweep: bool,
        prices: &mut Prices,
    ) {
        let before = std::mem::replace(&mut self.heights, heights);
        let idle = self.weight * elapsed_ms as f64;
        for (changes, (before, after)) in prices.0.iter_mut().zip(before.into_iter().zip(heights)) {
            let preloads = i32::from(is_sweep && after > before);
            let left = &mut changes[before as usize];
            left.idle_memory_time -= idle;
            left.preloads += preloads;
            let reached = &mut changes[after as usize];
            reached.idle_memory_time += idle;
            reached.preloads -= preloads;
        }
    }
}

struct PriceReplay<'a> {
    prices: &'a mut Prices,
    forecast: &'a Forecast,
    linked: HashMap<String, LinkedMap>,
    slots: HashMap<&'a str, usize>,
    forecaster: Forecaster,
    states: Vec<PricedMapState>,
    start: Timestamp,
}

impl Follower for PriceReplay<'_> {
    fn begin(&mut self, _: Timestamp) {
        self.forecaster = Forecaster::default();
        self.forecaster.make_room(self.states.len());
        for (key, &slot) in &self.slots {
            if let Some(linked) = self.linked.get(*key) {
                self.forecaster.link(slot, linked, |key| self.slots.get(key).copied());
            }
        }
    }

    fn event(&mut self, at: Timestamp, map: usize, event: ReplayEvent) {
        let state = &mut self.states[map];
        let Some(min_idle_ms) = state.min_idle_ms else { return };
        let mut heights = Heights::default();
        match event {
            ReplayEvent::Start => state.was_visited = false,
            ReplayEvent::Occupy => {
                if std::mem::replace(&mut state.was_visited, true) {
                    for (changes, height) in self.prices.0.iter_mut().zip(state.heights) {
                        changes[height as usize].cold_loads += 1;
                    }
                }
                self.forecaster.set_occupied(map, true);
            }
            ReplayEvent::Vacate => {
                heights.fill(LEVELS as i16);
                state.kept_until = at + min_idle_ms;
                self.forecaster.set_occupied(map, false);
            }
            ReplayEvent::Stop => {}
        }
        state.is_observed = event != ReplayEvent::Stop;
        state.set_heights(heights, at - self.start, false, self.prices);
    }

    fn count(&mut self, map: usize, arrivals: u32, change: i32) {
        self.forecaster.crowds.count(map, arrivals, change);
    }

    fn sweep(&mut self, at: Timestamp) {
        self.forecaster.sweep(self.forecast, at, |slot, outlook| {
            let state = &mut self.states[slot];
            let kept = height_of(outlook.lately);
            let wanted = height_of(outlook.now);
            let heights: Heights = std::array::from_fn(|margin| {
                state.heights[margin].min(kept).max(wanted - PRELOAD_MARGINS[margin])
            });
            if heights != state.heights && state.is_observed && at >= state.kept_until {
                state.set_heights(heights, at - self.start, true, self.prices);
            }
        });
    }
}
