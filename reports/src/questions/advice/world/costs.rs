//! What it costs to hold each map, and to bring it back.

use maplens_summary::{Change, LoadOutcome, minutes};

use super::median::median;
use super::weights::{WeightSource, weigh};
use crate::model::MapHistory;
use crate::questions::advice::replaying::Replay;

/// A time that a map's own history lacks is the median of the other maps', so that a map which
/// has stayed unloaded does not look free. It is `None` where no map has it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Costs {
    pub weight: f64,
    pub weight_source: WeightSource,
    pub load_ms: Option<f64>,
    pub respawn_ms: Option<f64>,
    /// Tick time in an empty minute.
    pub empty_ms_per_minute: Option<f64>,
    /// The same without mobs. Taken as nothing where no eviction was ever measured.
    pub evicted_ms_per_minute: f64,
}

impl Costs {
    pub fn of(maps: &[&MapHistory]) -> Vec<Self> {
        let column = |figure: &dyn Fn(&MapHistory) -> Option<f64>| -> Vec<Option<f64>> {
            let own: Vec<_> = maps.iter().map(|map| figure(map)).collect();
            let typical = median(own.iter().copied().flatten());
            own.into_iter().map(|own| own.or(typical)).collect()
        };
        let load = column(&|map| mean_ms(map, load_time_us));
        let respawn = column(&|map| mean_ms(map, respawn_time_us));
        let empty = column(&|map| map.recent_cost.split().empty_ms_per_minute);
        let evicted = column(&|map| {
            let cost = &map.recent_cost;
            (cost.evicted_minutes > 0.0).then(|| cost.evicted_cost_ms / cost.evicted_minutes)
        });
        let costs = weigh(maps).into_iter().enumerate().map(|(at, (weight, weight_source))| {
            let with_mobs = empty[at].unwrap_or(0.0);
            let without_mobs =
                if has_no_mobs(maps[at]) { with_mobs } else { evicted[at].unwrap_or(0.0) };
            Self {
                weight,
                weight_source,
                load_ms: load[at],
                respawn_ms: respawn[at],
                empty_ms_per_minute: empty[at],
                evicted_ms_per_minute: without_mobs.min(with_mobs),
            }
        });
        costs.collect()
    }

    pub fn wait_seconds(&self, cold_loads: u64) -> Option<f64> {
        Some(self.load_ms? * cold_loads as f64 / 1000.0)
    }

    /// The time spent ticking the map while it was empty.
    pub fn idle_tick_ms(&self, replay: &Replay) -> Option<f64> {
        let without_mobs = minutes(replay.idle_ms - replay.idle_with_mobs_ms);
        Some(
            self.empty_ms_per_minute? * minutes(replay.idle_with_mobs_ms)
                + self.evicted_ms_per_minute * without_mobs,
        )
    }
}

/// How long a load took, if the change is one that succeeded.
pub(crate) fn load_time_us(change: Change) -> Option<u64> {
    match change {
        Change::LoadFinished { took_us, outcome: LoadOutcome::Ready } => Some(took_us),
        _ => None,
    }
}

fn respawn_time_us(change: Change) -> Option<u64> {
    match change {
        Change::MobsRespawned { took_us } => Some(took_us),
        _ => None,
    }
}

/// A time of zero is one that the host did not give.
fn mean_ms(map: &MapHistory, time_us: fn(Change) -> Option<u64>) -> Option<f64> {
    let events = map.hosts.iter().flat_map(|host| &host.lifecycle.events);
    let times = events.filter_map(|event| time_us(event.change)).filter(|time| *time > 0);
    let (count, total) = times.fold((0.0, 0.0), |(n, total), time| (n + 1.0, total + time as f64));
    (count > 0.0).then(|| total / count / 1000.0)
}

fn has_no_mobs(map: &MapHistory) -> bool {
    let listed = map.facts.catalog.and_then(|entry| entry.mob_count).map(u64::from);
    map.totals.mob_count.max(listed) == Some(0)
}
