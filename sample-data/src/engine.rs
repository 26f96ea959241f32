//! Moves the world on, a quarter hour at a time.

use std::ops::Range;
use std::path::Path;

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use crate::attendance::Turnstile;
use crate::bosses::SimulatedBosses;
use crate::crowd::{Scene, SimulatedCrowd};
use crate::freezes::Freeze;
use crate::host::SimulatedHost;
use crate::itinerary::Itinerary;
use crate::planted::{self, Planted};
use crate::schedule::{self, DAY, HOUR, MINUTE, Millis, QUARTER_HOUR};
use crate::world::{self, CAPITAL, MapIndex, MapKind, MapPlan};
use crate::{MapTruth, Simulation, SimulationError, StallTruth, Truth, cost};

const VERSIONS: [&str; 2] = ["1.0", "1.1"];
const RECONCILE_EVERY: Millis = 6 * HOUR;

pub(crate) struct Engine<'a> {
    settings: &'a Simulation,
    spool: &'a Path,
    end: Millis,
    /// When the second content version is installed.
    update: Option<Millis>,
    maps: Vec<MapPlan>,
    planted: Planted,
    itinerary: Itinerary,
    bosses: SimulatedBosses,
    turnstiles: Vec<Turnstile>,
    crowd: SimulatedCrowd,
    stalls: Vec<StallTruth>,
    /// `None` while the server is down.
    host: Option<SimulatedHost>,
    rng: ChaCha8Rng,
}

impl<'a> Engine<'a> {
    pub fn new(settings: &'a Simulation, spool: &'a Path, run: Range<Millis>) -> Self {
        let mut rng = ChaCha8Rng::seed_from_u64(settings.seed);
        let mut maps = world::generate(settings.maps, &mut rng);
        let planted = planted::plant(&mut maps, settings.peak_players, &mut rng);
        Self {
            settings,
            spool,
            end: run.end,
            // A run that starts in the downtime has no first version to compare with.
            update: schedule::middle_restart(&run)
                .filter(|&at| !schedule::is_down(run.start) || at > run.start + DAY),
            planted,
            bosses: SimulatedBosses::new(&maps, &mut rng),
            itinerary: Itinerary::new(&maps, &run, &mut rng),
            turnstiles: vec![Turnstile::default(); maps.len()],
            crowd: SimulatedCrowd::new(settings.peak_players),
            stalls: Vec::new(),
            host: None,
            maps,
            rng,
        }
    }

    pub fn run_day(&mut self, start: Millis) -> Result<(), SimulationError> {
        self.itinerary.plan_day(&self.maps, start, &mut self.rng);
        let quarters = (start..start + DAY).step_by(QUARTER_HOUR as usize);
        quarters
            .filter(|&time| !schedule::is_down(time))
            .try_for_each(|time| self.run_quarter(time))
    }

    fn run_quarter(&mut self, start: Millis) -> Result<(), SimulationError> {
        let end = start + QUARTER_HOUR;
        let mut host = self.host.take().map_or_else(|| self.boot(start), Ok)?;
        if start.is_multiple_of(RECONCILE_EVERY) {
            self.crowd.reconcile(&host);
        }
        if schedule::is_mob_reset(start) {
            self.reset_mobs(&host);
        }
        let mut frozen_rounds = 0;
        for minute in (start..end).step_by(MINUTE as usize) {
            host.advance_to(minute);
            if let Some(freeze) = Freeze::ending_at(minute, &self.maps) {
                self.stalls.push(freeze.report(&host, &self.maps));
                frozen_rounds += 1;
            }
            self.bosses.spawn_due(&host);
            self.crowd.log_in(host.now, &mut self.rng);
            while let Some((time, player)) = self.crowd.next_turn(minute + MINUTE) {
                host.advance_to(time);
                let (crowd, mut scene) = self.stage(&host);
                crowd.act(player, &mut scene);
            }
        }
        // What is recorded at `end` itself could count toward the next quarter hour.
        host.advance_to(end - 1);
        self.report_costs(&host, end, frozen_rounds);
        host.advance_to(end);

        if end < self.end && !schedule::is_down(end) {
            return self.host.insert(host).flush();
        }
        let (crowd, mut scene) = self.stage(&host);
        crowd.disperse(&mut scene);
        self.bosses.despawn();
        host.shut_down()
    }

    fn is_updated(&self, time: Millis) -> bool {
        self.update.is_some_and(|update| time >= update)
    }

    fn boot(&mut self, now: Millis) -> Result<SimulatedHost, SimulationError> {
        let version = VERSIONS[usize::from(self.is_updated(now))];
        let host = SimulatedHost::boot(
            self.settings,
            self.spool,
            version,
            &self.maps,
            now,
            &mut self.rng,
        )?;
        SimulatedCrowd::admit_game_masters(&host);
        Ok(host)
    }

    fn stage<'s>(&'s mut self, host: &'s SimulatedHost) -> (&'s mut SimulatedCrowd, Scene<'s>) {
        let Self { crowd, maps, itinerary, bosses, turnstiles, rng, .. } = self;
        (crowd, Scene { host, maps, itinerary, bosses, turnstiles, rng })
    }

    /// Once a week, empty maps without a boss get fresh mobs, which shows what a respawn costs.
    fn reset_mobs(&self, host: &SimulatedHost) {
        for ((map, plan), turnstile) in host.maps.iter().zip(&self.maps).zip(&self.turnstiles) {
            if plan.mobs > 0 && !plan.has_boss && turnstile.present.is_zero() {
                map.mobs_evicted();
                map.mobs_respawned(cost::respawn_time(plan));
            }
        }
    }

    fn report_costs(&mut self, host: &SimulatedHost, end: Millis, frozen_rounds: u32) {
        let is_updated = self.is_updated(host.now);
        let mut maps_us = 0.0;
        for ((map, plan), turnstile) in host.maps.iter().zip(&self.maps).zip(&mut self.turnstiles) {
            let present = turnstile.close_quarter(end);
            maps_us += cost::report_map(map, plan, present, is_updated, &mut self.rng);
        }
        let in_siege = schedule::siege(host.now).contains(&host.now);
        cost::report_server(&host.probe, maps_us, in_siege, frozen_rounds, &mut self.rng);
    }

    pub fn into_truth(self) -> Truth {
        let names = |is_wanted: &dyn Fn(MapIndex) -> bool| {
            let wanted = (0..self.maps.len()).filter(|&map| is_wanted(map));
            let mut names: Vec<_> = wanted.map(|map| self.maps[map].name.clone()).collect();
            names.sort_unstable();
            names
        };
        let describe = |(plan, turnstile): (&MapPlan, &Turnstile)| MapTruth {
            name: plan.name.clone(),
            width: plan.width,
            height: plan.height,
            mob_count: plan.mobs,
            npc_count: plan.npcs,
            boss_spawns: plan.has_boss.into(),
            visits: turnstile.visits,
            player_minutes: turnstile.player_minutes(),
        };
        let mut maps: Vec<_> = self.maps.iter().zip(&self.turnstiles).map(describe).collect();
        maps.sort_unstable_by(|a, b| a.name.cmp(&b.name));
        let was_updated = self.update.is_some();
        Truth {
            never_visited: names(&|map| map != CAPITAL && self.turnstiles[map].visits == 0),
            expensive: names(&|map| self.planted.expensive.contains(&map)),
            siege_maps: names(&|map| self.maps[map].kind == MapKind::Castle),
            boss_maps: names(&|map| self.maps[map].has_boss),
            content_versions: VERSIONS[..=was_updated.into()]
                .iter()
                .map(|&name| name.into())
                .collect(),
            regressed: names(&|map| was_updated && self.planted.regressed.contains(&map)),
            visits: maps.iter().map(|map| map.visits).sum(),
            stalls: self.stalls,
            maps,
        }
    }
}
