//! The simulated server from one boot to the next shutdown.

use std::path::Path;
use std::time::Duration;

use maplens_probe::{Config, LoadOutcome, Map, MapOptions, Probe, VirtualClock};
use rand::Rng;

use crate::schedule::{Millis, wall};
use crate::world::MapPlan;
use crate::{Simulation, SimulationError, cost};

pub(crate) struct SimulatedHost {
    pub probe: Probe,
    /// In the order of the world's maps.
    pub maps: Vec<Map>,
    clock: VirtualClock,
    pub now: Millis,
}

impl SimulatedHost {
    /// Starts a probe and loads every map, which takes under a second.
    pub fn boot(
        settings: &Simulation,
        spool: &Path,
        version: &str,
        plans: &[MapPlan],
        now: Millis,
        rng: &mut impl Rng,
    ) -> Result<Self, SimulationError> {
        let clock = VirtualClock::new(wall(now));
        // Nothing empties the queue between flushes: it must hold the busiest quarter hour.
        let events = 4096 + settings.peak_players as usize * 48 + plans.len() * 4;
        let config = Config::new(spool, &settings.server)
            .virtual_clock(&clock)
            .max_maps(plans.len())
            .max_spool_bytes(u64::MAX)
            .queue_capacity(events);
        let probe = Probe::start(config)?;
        probe.set_content_version(version);
        let register =
            |plan: &MapPlan| probe.register_with(&plan.name, MapOptions::new().boss(plan.has_boss));
        let maps: Vec<_> = plans.iter().map(register).collect();
        maps.iter().for_each(Map::load_started);

        let mut host = Self { probe, maps, clock, now };
        let mut loads: Vec<_> =
            plans.iter().map(|plan| cost::load_time(plan, rng)).zip(0..).collect();
        loads.sort_unstable();
        for (took, index) in loads {
            host.advance_to(now + took);
            let map: &Map = &host.maps[index];
            map.load_finished(Duration::from_millis(took), LoadOutcome::Ready);
            map.set_mobs(plans[index].mobs.into());
            map.set_npcs(plans[index].npcs.into());
        }
        Ok(host)
    }

    /// A time already past changes nothing.
    pub fn advance_to(&mut self, time: Millis) {
        self.clock.advance(Duration::from_millis(time.saturating_sub(self.now)));
        self.now = self.now.max(time);
    }

    pub fn flush(&self) -> Result<(), SimulationError> {
        self.probe.flush();
        self.check()
    }

    pub fn shut_down(self) -> Result<(), SimulationError> {
        self.probe.shutdown();
        self.check()
    }

    fn check(&self) -> Result<(), SimulationError> {
        let health = self.probe.health();
        let cause = match (health.write_error, health.dropped_events, health.dropped_frames) {
            (Some(error), ..) => error,
            (None, 0, 0) => return Ok(()),
            (None, 0, _) => "a spool file was deleted while the probe had it open".to_owned(),
            (None, events, _) => format!("{events} events did not fit the probe's queue"),
        };
        Err(SimulationError::Lost(cause))
    }
}
