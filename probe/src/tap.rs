//! A second reader of the hooks' events. This serves `maplens-keeper`, and is not a promise.
//!
//! The keeper must know of an entry at once, while the drain may be waiting for the disk. So hooks
//! copy what concerns it into a queue of its own.

use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use maplens_spool::{Host, KeeperReport, LoadOutcome, MapId, MapInfo, WHOLE_SERVER};

use crate::clock::{Anchor, nanos};
pub use crate::config::Identity;
use crate::event::HookEvent;
use crate::link::{ID_BITS, Link};
use crate::map::Map;
use crate::probe::Probe;
use crate::registry::Registry;
use crate::sync::lock;
use crate::tap_queue::{MissedMaps, TapQueue};
pub use crate::threads::spawn;

/// The wall clock has stepped once it is this far from the monotonic clock.
const STEP_MS: i64 = 1000;

/// What a host has reported. Players are hashes.
#[derive(Clone, Copy, Debug)]
pub enum Fact {
    Enter(u64),
    Leave(u64),
    Ignore(u64, bool),
    /// One of the players of a reconcile.
    Listed(u64),
    /// The end of a reconcile. A release is one that lists nobody.
    EndOfList,
    Loaded,
    Evicted,
    Unloaded,
    /// A boss died or appeared.
    Boss,
}

/// What a host has done at the keeper's request.
#[derive(Clone, Copy, Debug)]
pub enum Done {
    LoadStarted,
    LoadFinished(Duration, LoadOutcome),
    MobsRespawned(Duration),
    MobsEvicted,
    Unloaded,
}

/// What any thread may ask of a tapped probe.
#[derive(Clone)]
pub struct Tapped {
    link: Arc<Link>,
    registry: Weak<Mutex<Registry>>,
}

impl Tapped {
    /// The wall clock, in Unix milliseconds.
    pub fn now_ms(&self) -> i64 {
        self.link.clock.anchor().wall_ms()
    }

    pub fn has_real_clock(&self) -> bool {
        self.link.clock.is_real()
    }

    pub fn host(&self) -> Host {
        self.registry.upgrade().map(|registry| lock(&registry).host.clone()).unwrap_or_default()
    }

    /// Every frame repeats this, until the next call.
    pub fn report(&self, report: KeeperReport) {
        if let Some(registry) = self.registry.upgrade() {
            lock(&registry).keeper = Some(report);
        }
    }

    /// For a no-op handle or another probe's, an id that no map has.
    pub fn id_of(&self, map: &Map) -> MapId {
        if map.handle >> ID_BITS == self.link.tag >> ID_BITS { map.id() } else { WHOLE_SERVER }
    }

    /// `None` unless the map is live. This takes the registry's lock.
    pub fn describe(&self, map: &Map) -> Option<MapInfo> {
        let registry = self.registry.upgrade()?;
        lock(&registry).info(self.id_of(map)).cloned()
    }
}

/// The reader's end of the tap. It never allocates, locks or waits.
pub struct Tap {
    link: Arc<Link>,
    registry: Weak<Mutex<Registry>>,
    copies: Arc<TapQueue>,
    anchor: Anchor,
    missed: MissedMaps,
}

impl Tap {
    pub fn attach(probe: &Probe) -> Result<(Self, Identity), &'static str> {
        let running = probe.running().ok_or("the keeper needs a running probe")?;
        let link = &running.link;
        let identity = &running.identity;
        if !identity.owns_presence {
            return Err("the keeper needs a probe that owns presence");
        }
        let copies = Arc::new(TapQueue::new(identity.queue_capacity));
        if link.tap.get().is_none() && link.queue.tail() > 0 {
            return Err(
                "start the keeper before the probe's first event, or it would miss players",
            );
        }
        link.tap.set(Arc::clone(&copies)).map_err(|_| "this probe already has a keeper")?;
        let tap = Self {
            link: Arc::clone(link),
            registry: Arc::downgrade(&running.registry),
            copies,
            anchor: link.clock.anchor(),
            missed: MissedMaps::new(),
        };
        Ok((tap, identity.clone()))
    }

    pub fn probe(&self) -> Tapped {
        Tapped { link: Arc::clone(&self.link), registry: Weak::clone(&self.registry) }
    }

    /// The position after every event so far.
    pub fn end(&self) -> u64 {
        self.copies.queue.tail()
    }

    /// The position of the next event.
    pub fn position(&self) -> u64 {
        self.copies.queue.head()
    }

    /// The next fact, with its time in Unix milliseconds, unless it is still being written.
    pub fn pop_before(&mut self, end: u64) -> Option<(i64, MapId, Fact)> {
        let key = &self.link.key;
        while self.position() < end {
            let Some((event, stamp, map)) = HookEvent::unpack(self.copies.queue.pop()?) else {
                continue;
            };
            let fact = match event {
                HookEvent::Enter(player) => Fact::Enter(player.hash(key)),
                HookEvent::Leave(player) => Fact::Leave(player.hash(key)),
                HookEvent::Ignore(player, ignored) => Fact::Ignore(player.hash(key), ignored),
                HookEvent::Member(player) => Fact::Listed(player.hash(key)),
                HookEvent::Reconcile => Fact::EndOfList,
                HookEvent::LoadFinished { outcome: LoadOutcome::Ready, .. } => Fact::Loaded,
                HookEvent::MobsRespawned { .. } => Fact::Loaded,
                HookEvent::MobsEvicted => Fact::Evicted,
                HookEvent::Unloaded => Fact::Unloaded,
                HookEvent::BossKilled { .. } | HookEvent::BossSpawned { .. } => Fact::Boss,
                _ => continue,
            };
            return Some((self.anchor.wall_ms_at(&self.link.clock, stamp), map, fact));
        }
        None
    }

    /// The time as facts have had it so far, and the step that the wall clock has made from that,
    /// if any. Later facts have the stepped time.
    pub fn read_clock(&mut self) -> (i64, i64) {
        let now = self.link.clock.anchor();
        let now_ms = self.anchor.wall_ms_at(&self.link.clock, now.stamp);
        if (now.wall_ms() - now_ms).abs() <= STEP_MS {
            return (now_ms, 0);
        }
        self.anchor = now;
        (now_ms, now.wall_ms() - now_ms)
    }

    /// Whether events were missed since the last call. If so, [`missed`](Self::missed) says whose.
    pub fn take_misses(&mut self) -> bool {
        self.copies.take_misses(&mut self.missed)
    }

    pub fn missed(&self, map: MapId) -> bool {
        self.missed.contains(map)
    }

    pub fn stamp(&self) -> u64 {
        self.link.clock.stamp()
    }

    pub fn elapsed(&self, since: u64) -> Duration {
        Duration::from_nanos(self.link.clock.nanos_between(since, self.stamp()))
    }

    /// As the map's own hook would, but without a copy in the tap.
    pub fn record(&self, map: MapId, done: Done) {
        let event = match done {
            Done::LoadStarted => HookEvent::LoadStarted,
            Done::LoadFinished(took, outcome) => {
                HookEvent::LoadFinished { took_us: nanos(took) / 1000, outcome }
            }
            Done::MobsRespawned(took) => HookEvent::MobsRespawned { took_us: nanos(took) / 1000 },
            Done::MobsEvicted => HookEvent::MobsEvicted,
            Done::Unloaded => HookEvent::Unloaded,
        };
        self.link.send_to_drain(self.stamp(), map, event);
    }

    pub fn record_decision(&self, map: MapId, kind: u8, policy_version: u64) {
        self.link.send_to_drain(self.stamp(), map, HookEvent::Decided { kind, policy_version });
    }
}
