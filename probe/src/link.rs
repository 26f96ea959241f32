//! What all of a probe's hooks share with its drain, and the way there for timed events.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::{Arc, OnceLock};

use maplens_spool::{MapId, PlayerKey};

use crate::activity::ActivityTable;
use crate::clock::{Clock, Stamp, nanos};
use crate::config::Config;
use crate::event::HookEvent;
use crate::player_id::{Player, PlayerId};
use crate::queue::Queue;
use crate::stall::{LongCostKind, LongCosts, StallInbox};
use crate::sync;
use crate::tap_queue::TapQueue;

/// A map's handle is its id in the low bits, and its probe's tag above them.
pub(crate) const ID_BITS: u32 = 48;

/// Never zero, which is a no-op handle's.
fn next_tag() -> u64 {
    static PROBES: AtomicU64 = AtomicU64::new(0);
    (PROBES.fetch_add(1, Relaxed) % (u64::MAX >> ID_BITS) + 1) << ID_BITS
}

pub(crate) struct Link {
    /// Tells this probe's maps from those of another probe in the process.
    pub tag: u64,
    pub queue: Queue,
    pub clock: Clock,
    pub key: PlayerKey,
    /// Set once a keeper is attached.
    pub tap: OnceLock<Arc<TapQueue>>,
    pub activities: ActivityTable,
    pub dropped_activities: AtomicU64,
    pub stall_after_ns: Option<u64>,
    pub stalls: StallInbox,
    pub long_costs: LongCosts,
    /// One more than the nanoseconds of the garbage collector's pauses. Zero if none are reported.
    pub gc_pauses: AtomicU64,
    lost: sync::AtomicU64,
    first_lost: sync::AtomicU64,
    last_lost: sync::AtomicU64,
}

/// Events that did not fit the queue.
pub(crate) struct LostEvents {
    pub count: u64,
    pub first: Stamp,
    pub last: Stamp,
}

impl Link {
    pub fn new(config: &Config) -> Self {
        let virtual_clock = config.virtual_clock.clone();
        Self {
            tag: next_tag(),
            queue: Queue::new(config.queue_capacity),
            clock: virtual_clock.map_or_else(|| Clock::Real(quanta::Clock::new()), Clock::Virtual),
            key: config.player_key,
            tap: OnceLock::new(),
            activities: ActivityTable::new(),
            dropped_activities: AtomicU64::new(0),
            stall_after_ns: config.stall_after.map(nanos),
            stalls: StallInbox::new(),
            long_costs: LongCosts::new(),
            gc_pauses: AtomicU64::new(0),
            lost: sync::AtomicU64::new(0),
            first_lost: sync::AtomicU64::new(Stamp::MAX),
            last_lost: sync::AtomicU64::new(0),
        }
    }

    #[inline]
    pub fn set_gc_pause_total(&self, total_ns: u64) {
        // It seldom changes, and every loop reads it.
        if self.gc_pauses.load(Relaxed) <= total_ns {
            self.gc_pauses.fetch_max(total_ns.saturating_add(1), Relaxed);
        }
    }

    #[inline]
    pub fn send(&self, map: MapId, event: HookEvent) {
        let stamp = self.clock.stamp();
        self.send_to_drain(stamp, map, event);
        self.send_to_tap(stamp, map, event);
    }

    #[inline]
    pub fn send_to_tap(&self, stamp: Stamp, map: MapId, event: HookEvent) {
        if let Some(tap) = self.tap.get() {
            tap.copy(stamp, map, event);
        }
    }

    #[inline]
    pub fn send_to_drain(&self, stamp: Stamp, map: MapId, event: HookEvent) {
        match self.queue.claim(1) {
            Some(mut claim) => claim.push(event.pack(stamp, map)),
            None => self.lose(stamp),
        }
        let (kind, took_us) = match event {
            HookEvent::LoadFinished { took_us, .. } => (LongCostKind::Load, took_us),
            HookEvent::MobsRespawned { took_us } => (LongCostKind::Respawn, took_us),
            _ => return,
        };
        self.long_costs.note(&self.clock, map, kind, took_us.saturating_mul(1000));
    }

    #[inline]
    pub fn send_about(
        &self,
        map: MapId,
        player: PlayerId,
        event: impl FnOnce(Player) -> HookEvent,
    ) {
        self.send(map, event(player.compact(&self.key)));
    }

    /// Sends all of a map's players, or none.
    pub fn reconcile<'a>(&self, map: MapId, players: impl ExactSizeIterator<Item = PlayerId<'a>>) {
        let stamp = self.clock.stamp();
        let len = players.len();
        let slots = (len as u64).saturating_add(1);
        let mut for_drain = self.queue.claim(slots);
        let mut for_tap = self.tap.get().and_then(|tap| tap.claim(slots, map));
        if for_drain.is_none() {
            self.lose(stamp);
            if for_tap.is_none() {
                return;
            }
        }
        let members = players.take(len).map(|player| HookEvent::Member(player.compact(&self.key)));
        for event in members.chain([HookEvent::Reconcile]) {
            for claim in for_drain.iter_mut().chain(&mut for_tap) {
                claim.push(event.pack(stamp, map));
            }
        }
    }

    /// The stamps come first and the count is released, so whoever acquires a count finds its stamps.
    #[cold]
    fn lose(&self, stamp: Stamp) {
        self.first_lost.fetch_min(stamp, Relaxed);
        self.last_lost.fetch_max(stamp, Relaxed);
        self.lost.fetch_add(1, Release);
    }

    /// What was lost since the last call.
    ///
    /// A hook that is between its stamps and its count loses the stamps to this call, and leaves the
    /// count for the next. That one then finds the stamps zero, which stands for this call's time.
    pub fn take_losses(&self) -> Option<LostEvents> {
        let count = self.lost.swap(0, Acquire);
        (count > 0).then(|| {
            let last = self.last_lost.swap(0, Relaxed);
            let first = self.first_lost.swap(Stamp::MAX, Relaxed).min(last);
            LostEvents { count, first, last }
        })
    }
}
