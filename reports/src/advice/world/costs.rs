//! The time that it takes to tick each map when empty, and to bring it back.

use maplens_summary::{Change, LoadOutcome, minutes};

use super::median::median;
use super::weights::{has_no_mobs, mob_count, was_evicted};
use crate::advice::replaying::Replay;
use crate::core::{MapHistory, Settings};

/// A time that a map's own history lacks is the median of the other maps', so that a map which
/// has stayed unloaded does not look free. It is `None` where no map has it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Costs {
    pub load_ms: Option<f64>,
    pub respawn_ms: Option<f64>,
    /// Tick time in an empty minute.
    pub empty_ms_per_minute: Option<f64>,
    /// The same without mobs. Taken as nothing where no eviction was ever measured.
    pub evicted_ms_per_minute: f64,
}

impl Costs {
    pub fn of(maps: &[&MapHistory], settings: &Settings) -> Vec<Self> {
        let column = |figure: &dyn Fn(&MapHistory) -> Option<f64>| -> Vec<Option<f64>> {
            let own: Vec<_> = maps.iter().map(|map| figure(map)).collect();
            let typical = median(own.iter().copied().flatten());
            own.into_iter().map(|own| own.or(typical)).collect()
        };
        let load = column(&|map| mean_load_ms(map).or_else(|| settings.stated_size(map).load_ms));
        let respawn = column(&|map| mean_ms(map, respawn_time_us));
        let own_empty = |map: &MapHistory| map.recent_cost.split().empty_ms_per_minute;
        let empty = column(&own_empty);
        let evicted = column(&|map| map.recent_cost.evicted_ms_per_minute());
        let per_mob = median(maps.iter().filter_map(|map| {
            let mobs = mob_count(map).filter(|mobs| *mobs > 0)? as f64;
            Some((own_empty(map)? - map.recent_cost.evicted_ms_per_minute().unwrap_or(0.0)) / mobs)
        }));
        let costs = maps.iter().enumerate().map(|(at, map)| {
            let without_mobs = evicted[at].unwrap_or(0.0);
            // A host that evicts may never have spawned this map's mobs.
            let by_count = (per_mob.zip(mob_count(map)).filter(|_| was_evicted(map)))
                .map(|(each, mobs)| without_mobs + each.max(0.0) * mobs as f64);
            // Or it had them only around visits too alike to tell what the players add.
            let around_visits =
                map.recent_cost.with_mobs_ms_per_minute().filter(|_| was_evicted(map));
            let with_mobs = own_empty(map).or(by_count).or(around_visits).or(empty[at]);
            let most = with_mobs.unwrap_or(0.0);
            Self {
                load_ms: load[at],
                respawn_ms: respawn[at],
                empty_ms_per_minute: with_mobs,
                evicted_ms_per_minute: if has_no_mobs(map) { most } else { without_mobs.min(most) },
            }
        });
        costs.collect()
    }

    pub fn wait_seconds(&self, cold_loads: u64) -> Option<f64> {
        Some(self.load_ms? * cold_loads as f64 / 1000.0)
    }

    /// The time spent ticking the map while it had players. It is worked out, not measured, so
    /// that it is the same whatever the host did with the map when it was empty.
    pub fn occupied_tick_ms(&self, map: &MapHistory) -> Option<f64> {
        let each = map.recent_cost.split().ms_per_player_minute.unwrap_or(0.0);
        let own = self.empty_ms_per_minute? * minutes(map.occupied.total_ms());
        Some(own + each * minutes(map.totals.player_ms))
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

pub(crate) fn mean_load_ms(map: &MapHistory) -> Option<f64> {
    mean_ms(map, load_time_us)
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
