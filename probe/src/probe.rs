//! The probe itself: its start and end, registration, and the hooks that concern no one map.

use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;
use std::{fmt, io};

use maplens_spool::{Host, Stall, WHOLE_SERVER};

use crate::activity::{Activity, Name, without_literals};
use crate::clock::{Clock, nanos};
use crate::config::{Config, Identity, StartError, is_name};
use crate::cost::{Phase, UNNAMED_LOOP};
use crate::drain::{Drain, Published};
use crate::driver::Driver;
use crate::event::HookEvent;
use crate::health::Health;
use crate::lap::Lap;
use crate::link::Link;
use crate::loop_state::LoopState;
use crate::loops::Loop;
use crate::map::Map;
use crate::options::{LoopOptions, MapOptions};
use crate::player_id::{Player, PlayerId};
use crate::registry::Registry;
use crate::sync::lock;

/// One process's recorder. Share it by reference, in an `Arc` or in a `static`.
///
/// Dropping it is a [`shutdown`](Self::shutdown). The default is a no-op.
#[derive(Default)]
pub struct Probe(Option<Running>);

pub(crate) struct Running {
    pub link: Arc<Link>,
    pub registry: Arc<Mutex<Registry>>,
    pub unnamed_loop: Arc<LoopState>,
    published: Arc<Mutex<Published>>,
    driver: Mutex<Option<Driver>>,
    pub identity: Identity,
}

impl Probe {
    /// Starts recording. This does not touch the disk, so a bad disk cannot stop a server's start.
    /// The first call in a process may spend up to 200 ms calibrating the processor's clock.
    pub fn start(config: Config) -> Result<Self, StartError> {
        let config = config.validated()?;
        let run = getrandom::u64().map_err(|error| io::Error::other(error.to_string()))?;
        let link = Arc::new(Link::new(&config));
        let registry = Arc::new_cyclic(|this| {
            Mutex::new(Registry::new(Arc::clone(&link), Weak::clone(this), config.max_maps))
        });
        let unnamed_loop = Arc::clone(&lock(&registry).loops[UNNAMED_LOOP]);
        let published = Arc::default();
        let drain = Drain::new(&config, run, &link, &registry, &published);
        let driver = match config.virtual_clock {
            Some(_) => Driver::Caller(Box::new(drain)),
            None => Driver::spawn(drain, config.flush_interval)?,
        };
        let identity = config.identity();
        let driver = Some(driver).into();
        Ok(Self(Some(Running { link, registry, unnamed_loop, published, driver, identity })))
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
        let found =
            self.0.as_ref().and_then(|running| lock(&running.registry).register(name, options));
        found.map_or_else(Map::noop, |(id, slot)| Map {
            handle: slot.link.tag | id,
            slot: Some(slot),
        })
    }

    /// Registers a loop. The same name gives the same loop, with the options that it had first.
    /// A blank or overlong name, or a 257th loop, gives a no-op handle and is counted.
    pub fn register_loop(&self, name: &str, options: LoopOptions) -> Loop {
        Loop(
            self.0
                .as_ref()
                .and_then(|running| lock(&running.registry).register_loop(name, options)),
        )
    }

    /// Registers a phase. The same name gives the same phase. A blank or overlong name, or a 32nd
    /// phase, gives [`Phase::NONE`] and is counted.
    pub fn register_phase(&self, name: &str) -> Phase {
        self.0
            .as_ref()
            .map(|running| lock(&running.registry).register_phase(name))
            .unwrap_or_default()
    }

    /// The activity with this name, to [`enter`](crate::Recorder::enter). This is a hook, so a name
    /// can be looked up each time that it is needed.
    ///
    /// A name is cut to 128 bytes, and need not be UTF-8. A probe keeps the first 16,000 or so, and
    /// any more share one. So put nothing in a name that varies without end, or that a player chose.
    pub fn activity(&self, name: impl AsRef<[u8]>) -> Activity {
        self.activity_named(|| Name::of(name.as_ref()))
    }

    /// The [`activity`](Self::activity) of running this SQL. Its name has no literals or comments:
    /// `SELECT name FROM char WHERE id IN (?)`.
    pub fn query_activity(&self, sql: impl AsRef<[u8]>) -> Activity {
        self.activity_named(|| without_literals(sql.as_ref()))
    }

    /// The [`activity`](Self::activity) of running this command. Its name has no arguments: `@warp`.
    /// Pass only commands that exist, since a player can type anything.
    pub fn command_activity(&self, command: impl AsRef<[u8]>) -> Activity {
        self.activity_named(|| Name::without_arguments(command.as_ref()))
    }

    fn activity_named(&self, name: impl FnOnce() -> Name) -> Activity {
        self.0
            .as_ref()
            .map_or(Activity::NONE, |running| running.link.activities.find_or_add(&name()))
    }

    /// For a host with a garbage collector: how long that has paused the process since it started.
    /// Call it just before each round begins and ends, and stalls will tell the pauses apart.
    #[inline]
    pub fn set_gc_pause_total(&self, total: Duration) {
        if let Some(running) = &self.0 {
            running.link.set_gc_pause_total(nanos(total));
        }
    }

    /// Says what this server can do, in place of any earlier declaration.
    pub fn declare_host(&self, mut host: Host) {
        if let Some(running) = &self.0 {
            host.preset.take_if(|preset| !is_name(preset));
            lock(&running.registry).host = host;
        }
    }

    /// What has been declared so far.
    pub fn declared_host(&self) -> Host {
        self.0.as_ref().map(|running| lock(&running.registry).host.clone()).unwrap_or_default()
    }

    /// Names the build or the content in force from now on, so that versions can be compared.
    /// Like registering, this locks and allocates.
    pub fn set_content_version(&self, version: &str) {
        if let Some(running) = &self.0 {
            lock(&running.registry).set_version(version);
        }
    }

    #[inline]
    fn mark(&self, player: PlayerId, event: impl FnOnce(Player) -> HookEvent) {
        if let Some(running) = &self.0 {
            running.link.send_about(WHOLE_SERVER, player, event);
        }
    }

    /// A player is away or vending, until they are [`active`](Self::active) or leave their map.
    pub fn idle<'a>(&self, player: impl Into<PlayerId<'a>>) {
        self.mark(player.into(), |player| HookEvent::Idle(player, true));
    }

    /// A player is no longer idle.
    pub fn active<'a>(&self, player: impl Into<PlayerId<'a>>) {
        self.mark(player.into(), |player| HookEvent::Idle(player, false));
    }

    /// A game master or a bot: keeps a map occupied, and counts for nothing else. Call it before
    /// they enter. The mark outlasts a log-out.
    pub fn ignore<'a>(&self, player: impl Into<PlayerId<'a>>) {
        self.mark(player.into(), |player| HookEvent::Ignore(player, true));
    }

    /// An ignored player counts again.
    pub fn unignore<'a>(&self, player: impl Into<PlayerId<'a>>) {
        self.mark(player.into(), |player| HookEvent::Ignore(player, false));
    }

    /// A round of the server's unnamed loop ends now, and took this long, not counting its sleep.
    #[inline]
    pub fn server_tick(&self, took: Duration) {
        self.server_tick_weighted(took, 1);
    }

    /// One sampled round that stands for `weight` like it.
    #[inline]
    pub fn server_tick_weighted(&self, took: Duration, weight: u32) {
        if let Some(running) = &self.0 {
            running.unnamed_loop.report_round(nanos(took), weight);
        }
    }

    /// [`Loop::pause`], for the server's unnamed loop.
    pub fn server_pause(&self) {
        if let Some(running) = &self.0 {
            running.unnamed_loop.expect_next_round(None);
        }
    }

    /// Starts a lap timer.
    #[inline]
    pub fn lap(&self) -> Lap<'_> {
        Lap::new(self.clock())
    }

    #[inline]
    pub(crate) fn clock(&self) -> Option<&Clock> {
        self.0.as_ref().map(|running| &running.link.clock)
    }

    /// The probe's own figures, as of the last flush.
    pub fn health(&self) -> Health {
        self.0.as_ref().map(|running| lock(&running.published).health.clone()).unwrap_or_default()
    }

    /// How many players each occupied map had at the last flush, in order of name. Instances
    /// count under their template, and ignored players do not count.
    pub fn players_by_map(&self) -> Vec<(String, u64)> {
        self.0.as_ref().map(|running| lock(&running.published).players.clone()).unwrap_or_default()
    }

    /// Each map's ticks and work up to the last flush, in order of name. Instances count under their
    /// template. A map that costs nothing for ten minutes is left out, and starts again from zero.
    pub fn cost_by_map(&self) -> Vec<(String, Duration)> {
        let costs = self.0.as_ref().map(|running| lock(&running.published).costs.clone());
        let mut costs = costs.unwrap_or_default();
        costs.sort_unstable();
        costs.into_iter().map(|(map, ns)| (map.to_string(), Duration::from_nanos(ns))).collect()
    }

    /// Each named loop's load over the last flush interval, or over a second if that is longer, in
    /// order of name. At 1 a loop uses all of its budget.
    pub fn load_by_loop(&self) -> Vec<(String, f64)> {
        self.0.as_ref().map(|running| lock(&running.published).loads.clone()).unwrap_or_default()
    }

    /// The last ten stalls that have ended, the latest first. They appear within a moment of their
    /// end, and without a count of players.
    pub fn latest_stalls(&self) -> Vec<Stall> {
        let stalls = |running: &Running| lock(&running.published).stalls.clone().into();
        self.0.as_ref().map(stalls).unwrap_or_default()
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

    pub(crate) fn running(&self) -> Option<&Running> {
        self.0.as_ref()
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
    use crate::clock::VirtualClock;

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
            let probe = &probe;
            let map = &map;
            scope.spawn(move || {
                every_hook::call(probe, map, 1);
                every_hook::call_with_names(probe, &named, map, 1);
                done.send(())
            });
            wait.recv_timeout(Duration::from_secs(60)).unwrap();
        });
    }
}
