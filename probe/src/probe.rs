//! The probe itself: its start and end, registration, and the hooks that concern no one map.

use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;
use std::{fmt, io};

use crate::cell::Cell;
use crate::clock::{Clock, nanos};
use crate::config::is_name;
use crate::drain::{Drain, Driver, Published};
use crate::link::Link;
use crate::player_id::Player;
use crate::record::Record;
use crate::registry::Registry;
use crate::sync::lock;
use crate::tap::Identity;
use crate::{
    Config, Health, Host, Lap, Loop, LoopOptions, Map, MapOptions, Phase, PlayerId, StartError,
};
use maplens_spool::WHOLE_SERVER;

/// One process's recorder. Share it by reference, in an `Arc` or in a `static`.
///
/// Dropping it is a [`shutdown`](Self::shutdown). The default is a no-op.
#[derive(Default)]
pub struct Probe(Option<Running>);

struct Running {
    whole_server: Arc<Cell>,
    registry: Arc<Mutex<Registry>>,
    published: Arc<Mutex<Published>>,
    driver: Mutex<Option<Driver>>,
    identity: Identity,
}

impl Probe {
    /// Starts recording. This does not touch the disk, so a bad disk cannot stop a server's start.
    /// The first call in a process may spend up to 200 ms calibrating the processor's clock.
    pub fn start(config: Config) -> Result<Self, StartError> {
        let config = config.validated()?;
        let run = getrandom::u64().map_err(|error| io::Error::other(error.to_string()))?;
        let clock = config.virtual_clock.clone();
        let clock = clock.map_or_else(|| Clock::Real(quanta::Clock::new()), Clock::Virtual);
        let registry = Arc::new_cyclic(|registry| {
            let (capacity, key) = (config.queue_capacity, config.player_key);
            let link = Link::new(capacity, clock, key, Weak::clone(registry));
            let whole_server = Arc::new(Cell::new(Arc::new(link), WHOLE_SERVER));
            Mutex::new(Registry::new(whole_server, config.max_maps))
        });
        let whole_server = Arc::clone(&lock(&registry).whole_server);
        let published = Arc::default();
        let drain = Drain::new(&config, run, &whole_server, &registry, &published);
        let driver = match config.virtual_clock {
            Some(_) => Driver::Caller(Box::new(drain)),
            None => Driver::spawn(drain, config.flush_interval)?,
        };
        let Config { world, server, owns_presence, queue_capacity, .. } = config;
        let identity = Identity { world, server, owns_presence, queue_capacity };
        let driver = Some(driver).into();
        Ok(Self(Some(Running { whole_server, registry, published, driver, identity })))
    }

    /// A probe that records nothing, and whose maps are no-ops.
    pub const fn noop() -> Self {
        Self(None)
    }

    /// Registers a normal map. While it is live, the same name gives the same map.
    ///
    /// Register every map that the server could host, loaded or not: that is how maplens knows of
    /// the maps that nobody visits.
    pub fn register(&self, name: &str) -> Map {
        self.register_with(name, MapOptions::new())
    }

    /// Registers one more copy of a template. [`Release`](Map::release) it when it closes.
    pub fn register_instance(&self, template: &str) -> Map {
        self.register_with(template, MapOptions::new().instance(true))
    }

    /// Registers a map or an instance, saying more about it.
    pub fn register_with(&self, name: &str, options: MapOptions) -> Map {
        let found = self.0.as_ref().and_then(|on| lock(&on.registry).register(name, options));
        found.map_or_else(Map::noop, |(id, cell)| Map {
            handle: cell.link.tag | id,
            cell: Some(cell),
        })
    }

    /// Registers a loop. The same name gives the same loop, with the options that it had first.
    /// A blank or overlong name, or a 257th loop, gives a no-op handle and is counted.
    pub fn register_loop(&self, name: &str, options: LoopOptions) -> Loop {
        Loop(self.0.as_ref().and_then(|on| lock(&on.registry).register_loop(name, options)))
    }

    /// Registers a phase. The same name gives the same phase. A blank or overlong name, or a 32nd
    /// phase, gives [`Phase::NONE`] and is counted.
    pub fn register_phase(&self, name: &str) -> Phase {
        self.0.as_ref().map(|on| lock(&on.registry).register_phase(name)).unwrap_or_default()
    }

    /// Says what this server can do, in place of any earlier declaration.
    pub fn declare_host(&self, mut host: Host) {
        if let Some(running) = &self.0 {
            host.preset.take_if(|preset| !is_name(preset));
            lock(&running.registry).host = host;
        }
    }

    /// Names the build or the content in force from now on, so that versions can be compared.
    /// Like registering, this locks and allocates.
    pub fn set_content_version(&self, version: &str) {
        if let Some(running) = &self.0 {
            lock(&running.registry).set_version(version);
        }
    }

    #[inline]
    fn mark(&self, player: PlayerId, record: impl FnOnce(Player) -> Record) {
        if let Some(running) = &self.0 {
            running.whole_server.link.send_about(WHOLE_SERVER, player, record);
        }
    }

    /// A player is away or vending, until they are [`active`](Self::active) or leave their map.
    pub fn idle<'a>(&self, player: impl Into<PlayerId<'a>>) {
        self.mark(player.into(), |player| Record::Idle(player, true));
    }

    /// A player is no longer idle.
    pub fn active<'a>(&self, player: impl Into<PlayerId<'a>>) {
        self.mark(player.into(), |player| Record::Idle(player, false));
    }

    /// A game master or a bot: keeps a map occupied, and counts for nothing else. Call it before
    /// they enter. The mark outlasts a log-out.
    pub fn ignore<'a>(&self, player: impl Into<PlayerId<'a>>) {
        self.mark(player.into(), |player| Record::Ignore(player, true));
    }

    /// An ignored player counts again.
    pub fn unignore<'a>(&self, player: impl Into<PlayerId<'a>>) {
        self.mark(player.into(), |player| Record::Ignore(player, false));
    }

    /// One round of the server's unnamed loop took this long, not counting its sleep.
    #[inline]
    pub fn server_tick(&self, took: Duration) {
        self.server_tick_weighted(took, 1);
    }

    /// One sampled round that stands for `weight` like it.
    #[inline]
    pub fn server_tick_weighted(&self, took: Duration, weight: u32) {
        if let Some(running) = &self.0 {
            running.whole_server.ticks(WHOLE_SERVER, nanos(took), weight);
        }
    }

    /// Starts a lap timer.
    #[inline]
    pub fn lap(&self) -> Lap<'_> {
        Lap::new(self.clock())
    }

    #[inline]
    pub(crate) fn clock(&self) -> Option<&Clock> {
        self.0.as_ref().map(|running| &running.whole_server.link.clock)
    }

    /// The probe's own figures, as of the last flush.
    pub fn health(&self) -> Health {
        self.0.as_ref().map(|on| lock(&on.published).health.clone()).unwrap_or_default()
    }

    /// How many players each occupied map had at the last flush, in order of name. Instances
    /// count under their template, and ignored players do not count.
    pub fn players_by_map(&self) -> Vec<(String, u64)> {
        self.0.as_ref().map(|on| lock(&on.published).players.clone()).unwrap_or_default()
    }

    /// Each map's ticks and work up to the last flush, in order of name. Instances count under their
    /// template. A map that costs nothing for ten minutes is left out, and starts again from zero.
    pub fn cost_by_map(&self) -> Vec<(String, Duration)> {
        let costs = self.0.as_ref().map(|on| lock(&on.published).costs.clone());
        let mut costs = costs.unwrap_or_default();
        costs.sort_unstable();
        costs.into_iter().map(|(map, ns)| (map.to_string(), Duration::from_nanos(ns))).collect()
    }

    /// Each named loop's load over the last flush interval, or over a second if that is longer, in
    /// order of name. At 1 a loop uses all of its budget.
    pub fn load_by_loop(&self) -> Vec<(String, f64)> {
        self.0.as_ref().map(|on| lock(&on.published).loads.clone()).unwrap_or_default()
    }

    /// Writes all that happened before this millisecond. Waits for the disk, for 5 s at most.
    pub fn flush(&self) {
        if let Some(running) = &self.0
            && let Some(driver) = &mut *lock(&running.driver)
        {
            driver.flush();
        }
    }

    /// Writes all that is left and stops. Waits for the disk, for 5 s at most. Later calls, on the
    /// probe or its maps, are harmless.
    pub fn shutdown(&self) {
        if let Some(driver) = self.stop() {
            driver.finish();
        }
    }

    /// Stops without writing, as a kill would: for tests.
    pub fn abandon(self) {
        self.stop();
    }

    pub(crate) fn for_tap(&self) -> Option<(&Arc<Link>, &Identity)> {
        self.0.as_ref().map(|running| (&running.whole_server.link, &running.identity))
    }

    pub(crate) fn stop(&self) -> Option<Driver> {
        let running = self.0.as_ref()?;
        lock(&running.registry).close();
        lock(&running.driver).take()
    }
}

impl Drop for Probe {
    fn drop(&mut self) {
        self.shutdown();
    }
}

impl fmt::Debug for Probe {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Probe").field(&self.health()).finish()
    }
}

#[cfg(test)]
#[path = "../tests/probe/every_hook.rs"]
mod every_hook;

#[cfg(test)]
mod tests {
    use std::sync::mpsc;
    use std::thread;

    use super::*;
    use crate::VirtualClock;

    #[test]
    fn hooks_finish_while_every_lock_is_held() {
        let spool = tempfile::tempdir().unwrap();
        let clock = VirtualClock::new(std::time::UNIX_EPOCH);
        let probe = Probe::start(Config::new(spool.path(), "s").virtual_clock(&clock)).unwrap();
        let map = probe.register("town");
        let named = every_hook::Named::new(&probe);
        let Running { registry, published, driver, .. } = probe.0.as_ref().unwrap();
        thread::scope(|scope| {
            let _held = (lock(registry), lock(published), lock(driver));
            let (done, wait) = mpsc::channel();
            let (probe, map) = (&probe, &map);
            scope.spawn(move || {
                every_hook::call(probe, map, 1);
                every_hook::call_with_names(&named, map, 1);
                done.send(())
            });
            wait.recv_timeout(Duration::from_secs(60)).unwrap();
        });
    }
}
