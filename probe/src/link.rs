//! The way from the hooks to the drain for timed events.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::{Arc, Mutex, OnceLock, Weak};

use crate::clock::{Clock, Stamp};
use crate::player_id::{Player, PlayerId};
use crate::queue::Queue;
use crate::record::Record;
use crate::registry::Registry;
use crate::sync::AtomicU64;
use crate::tap::Copies;
use maplens_spool::{MapId, PlayerKey};

/// A map's handle is its id in the low bits, and its probe's tag above them.
pub(crate) const ID_BITS: u32 = 48;

/// Never zero, which is a no-op handle's.
fn next_tag() -> u64 {
    static PROBES: std::sync::atomic::AtomicU64 = std::sync::atomic::AtomicU64::new(0);
    (PROBES.fetch_add(1, Relaxed) % (u64::MAX >> ID_BITS) + 1) << ID_BITS
}

pub(crate) struct Link {
    /// Tells this probe's maps from those of another probe in the process.
    pub tag: u64,
    pub queue: Queue,
    pub clock: Clock,
    pub key: PlayerKey,
    /// Weak, since the registry's cells hold the link.
    pub registry: Weak<Mutex<Registry>>,
    /// Set once a keeper is attached.
    pub tap: OnceLock<Arc<Copies>>,
    lost: AtomicU64,
    first_lost: AtomicU64,
    last_lost: AtomicU64,
}

impl Link {
    pub fn new(
        capacity: usize,
        clock: Clock,
        key: PlayerKey,
        registry: Weak<Mutex<Registry>>,
    ) -> Self {
        let [lost, first_lost, last_lost] = [0, Stamp::MAX, 0].map(AtomicU64::new);
        let (tag, queue) = (next_tag(), Queue::new(capacity));
        Self { tag, queue, clock, key, registry, tap: OnceLock::new(), lost, first_lost, last_lost }
    }

    #[inline]
    pub fn send(&self, map: MapId, record: Record) {
        let stamp = self.clock.stamp();
        self.send_to_drain(stamp, map, record);
        self.send_to_tap(stamp, map, record);
    }

    #[inline]
    pub fn send_to_tap(&self, stamp: Stamp, map: MapId, record: Record) {
        if let Some(tap) = self.tap.get() {
            tap.copy(stamp, map, record);
        }
    }

    #[inline]
    pub fn send_to_drain(&self, stamp: Stamp, map: MapId, record: Record) {
        match self.queue.claim(1) {
            Some(mut claim) => claim.push(record.pack(stamp, map)),
            None => self.lose(stamp),
        }
    }

    #[inline]
    pub fn send_about(&self, map: MapId, player: PlayerId, record: impl FnOnce(Player) -> Record) {
        self.send(map, record(player.compact(&self.key)));
    }

    /// Sends all of a map's players, or none.
    pub fn reconcile<'a>(&self, map: MapId, players: impl ExactSizeIterator<Item = PlayerId<'a>>) {
        let (stamp, len) = (self.clock.stamp(), players.len());
        let slots = (len as u64).saturating_add(1);
        let mut claims =
            [self.queue.claim(slots), self.tap.get().and_then(|it| it.claim(slots, map))];
        if claims[0].is_none() {
            self.lose(stamp);
        }
        if claims.iter().any(Option::is_some) {
            let members = players.take(len).map(|player| Record::Member(player.compact(&self.key)));
            for record in members.chain([Record::Reconcile]) {
                claims.iter_mut().flatten().for_each(|claim| claim.push(record.pack(stamp, map)));
            }
        }
    }

    #[cold]
    fn lose(&self, stamp: Stamp) {
        self.first_lost.fetch_min(stamp, Relaxed);
        self.last_lost.fetch_max(stamp, Relaxed);
        // Release: whoever sees the count sees its stamps.
        self.lost.fetch_add(1, Release);
    }

    /// How many events were lost since the last call, and when the first and the last were.
    pub fn take_losses(&self) -> Option<(u64, Stamp, Stamp)> {
        let count = self.lost.swap(0, Acquire);
        (count > 0).then(|| {
            let last = self.last_lost.swap(0, Relaxed);
            // The call before may have taken these stamps; zero then stands for its time.
            (count, self.first_lost.swap(Stamp::MAX, Relaxed).min(last), last)
        })
    }
}
