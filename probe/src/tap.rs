//! A second reader of the hooks' events. This serves `maplens-keeper`, and is not a promise.
//!
//! The keeper must know of an entry at once, while the drain may be waiting for the disk. So hooks
//! copy what concerns it into a queue of its own.

use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::Duration;
use std::{io, thread};

use crate::clock::{Anchor, Clock, Stamp, nanos};
use crate::link::{ID_BITS, Link};
use crate::queue::{Claim, Queue};
use crate::record::Record;
use crate::sync::lock;
use crate::{Host, Map, Probe};
use maplens_spool::{KeeperReport, LoadOutcome, MapId, MapInfo, WHOLE_SERVER};

/// Maps whose ids differ by a multiple of 64 times this share a mark, which errs on the safe side.
const MISS_WORDS: usize = 1024;
/// The wall clock has stepped once it is this far from the monotonic clock.
const STEP_MS: i64 = 1000;

/// The hooks' end of the tap.
pub(crate) struct Copies {
    queue: Queue,
    has_missed: AtomicBool,
    /// A bit for each map with an entry that did not fit the queue.
    missed: Box<[AtomicU64]>,
}

impl Copies {
    #[inline]
    pub fn copy(&self, stamp: Stamp, map: MapId, record: Record) {
        use Record::*;
        if !matches!(record, Idle(..) | LoadStarted | Ticks(_) | Decided { .. })
            && let Some(mut claim) = self.claim(1, map)
        {
            claim.push(record.pack(stamp, map));
        }
    }

    #[inline]
    pub fn claim(&self, len: u64, map: MapId) -> Option<Claim<'_>> {
        let claim = self.queue.claim(len);
        if claim.is_none() {
            let (word, bit) = miss_bit(map);
            self.missed[word].fetch_or(bit, Relaxed);
            // Release: whoever sees this sees the bit. A swap carries on other threads' releases.
            self.has_missed.swap(true, Release);
        }
        claim
    }
}

fn miss_bit(map: MapId) -> (usize, u64) {
    ((map / 64) as usize % MISS_WORDS, 1 << (map % 64))
}

/// What a probe was told of its process.
#[derive(Clone, Debug)]
pub struct Identity {
    pub world: Option<String>,
    pub server: String,
    pub owns_presence: bool,
    pub queue_capacity: usize,
}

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
pub struct Tapped(Arc<Link>);

impl Tapped {
    /// The wall clock, in Unix milliseconds.
    pub fn now_ms(&self) -> i64 {
        self.0.clock.anchor().wall_ms()
    }

    pub fn has_real_clock(&self) -> bool {
        matches!(self.0.clock, Clock::Real(_))
    }

    pub fn host(&self) -> Host {
        self.0.registry.upgrade().map(|registry| lock(&registry).host.clone()).unwrap_or_default()
    }

    /// Every frame repeats this, until the next call.
    pub fn report(&self, report: KeeperReport) {
        if let Some(registry) = self.0.registry.upgrade() {
            lock(&registry).keeper = Some(report);
        }
    }

    /// For a no-op handle or another probe's, an id that no map has.
    pub fn id_of(&self, map: &Map) -> MapId {
        if map.handle >> ID_BITS == self.0.tag >> ID_BITS { map.id() } else { WHOLE_SERVER }
    }

    /// `None` unless the map is live. This takes the registry's lock.
    pub fn describe(&self, map: &Map) -> Option<MapInfo> {
        let registry = self.0.registry.upgrade()?;
        lock(&registry).info(self.id_of(map)).cloned()
    }
}

/// The reader's end of the tap. It never allocates, locks or waits.
pub struct Tap {
    link: Arc<Link>,
    copies: Arc<Copies>,
    anchor: Anchor,
    missed: Box<[u64]>,
}

impl Tap {
    pub fn attach(probe: &Probe) -> Result<(Self, Identity), &'static str> {
        let (link, identity) = probe.for_tap().ok_or("the keeper needs a running probe")?;
        if !identity.owns_presence {
            return Err("the keeper needs a probe that owns presence");
        }
        let missed = (0..MISS_WORDS).map(|_| AtomicU64::new(0)).collect();
        let queue = Queue::new(identity.queue_capacity);
        let copies = Arc::new(Copies { queue, has_missed: false.into(), missed });
        if link.tap.get().is_none() && link.queue.tail() > 0 {
            return Err(
                "start the keeper before the probe's first event, or it would miss players",
            );
        }
        link.tap.set(Arc::clone(&copies)).map_err(|_| "this probe already has a keeper")?;
        let (anchor, missed) = (link.clock.anchor(), vec![0; MISS_WORDS].into());
        Ok((Self { link: Arc::clone(link), copies, anchor, missed }, identity.clone()))
    }

    pub fn probe(&self) -> Tapped {
        Tapped(Arc::clone(&self.link))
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
            let Some((record, stamp, map)) = Record::unpack(self.copies.queue.pop()?) else {
                continue;
            };
            let fact = match record {
                Record::Enter(player) => Fact::Enter(player.hash(key)),
                Record::Leave(player) => Fact::Leave(player.hash(key)),
                Record::Ignore(player, ignored) => Fact::Ignore(player.hash(key), ignored),
                Record::Member(player) => Fact::Listed(player.hash(key)),
                Record::Reconcile => Fact::EndOfList,
                Record::LoadFinished { outcome: LoadOutcome::Ready, .. } => Fact::Loaded,
                Record::MobsRespawned { .. } => Fact::Loaded,
                Record::MobsEvicted => Fact::Evicted,
                Record::Unloaded => Fact::Unloaded,
                Record::BossKilled { .. } | Record::BossSpawned { .. } => Fact::Boss,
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
        let flag = &self.copies.has_missed;
        let has_missed = flag.load(Relaxed) && flag.swap(false, Acquire);
        if has_missed {
            for (taken, word) in self.missed.iter_mut().zip(&self.copies.missed) {
                *taken = word.swap(0, Relaxed);
            }
        }
        has_missed
    }

    pub fn missed(&self, map: MapId) -> bool {
        let (word, bit) = miss_bit(map);
        self.missed[word] & bit != 0
    }

    pub fn stamp(&self) -> u64 {
        self.link.clock.stamp()
    }

    pub fn elapsed(&self, since: u64) -> Duration {
        Duration::from_nanos(self.link.clock.nanos_between(since, self.stamp()))
    }

    /// As the map's own hook would, but without a copy in the tap.
    pub fn record(&self, map: MapId, done: Done) {
        let record = match done {
            Done::LoadStarted => Record::LoadStarted,
            Done::LoadFinished(took, outcome) => {
                Record::LoadFinished { took_us: nanos(took) / 1000, outcome }
            }
            Done::MobsRespawned(took) => Record::MobsRespawned { took_us: nanos(took) / 1000 },
            Done::MobsEvicted => Record::MobsEvicted,
            Done::Unloaded => Record::Unloaded,
        };
        self.link.send_to_drain(self.stamp(), map, record);
    }

    pub fn record_decision(&self, map: MapId, kind: u8, policy_version: u64) {
        self.link.send_to_drain(self.stamp(), map, Record::Decided { kind, policy_version });
    }
}

/// Starts a thread that, like the drain, leaves the host's signals alone.
pub fn spawn(name: &str, work: impl FnOnce() + Send + 'static) -> io::Result<()> {
    let work = || {
        #[cfg(unix)]
        crate::drain::block_signals();
        work();
    };
    thread::Builder::new().name(name.into()).spawn(work).map(drop)
}
