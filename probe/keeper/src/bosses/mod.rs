//! Boss deadlines: held in memory, and saved by a thread of their own.

mod journal;
mod storage;
mod succession;

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use maplens_probe::tap::{Identity, Tapped};
use maplens_spool::Timestamp;
use storage::Storage;

use crate::Config;

/// Where boss deadlines are kept. A host whose maps move between machines gives the keeper one
/// that all of them share, such as a table in its database.
///
/// It is called by [`Keeper::start`](crate::Keeper::start) and
/// [`sync_bosses`](crate::Keeper::sync_bosses), and otherwise on the keeper's own thread. A call
/// that fails is tried again each second.
pub trait BossStorage: Send {
    /// Every spawn's latest deadline. Those that have passed may be left out.
    fn load(&mut self, world: &str) -> io::Result<Vec<(u64, SystemTime)>>;

    /// Returns once these are durable. Where a spawn already has a later deadline, that must stay.
    fn save(&mut self, world: &str, deadlines: &[(u64, SystemTime)]) -> io::Result<()>;

    /// When the storage found that it had lost deadlines. Any boss may have been killed just then.
    fn lost_at(&self) -> Option<SystemTime> {
        None
    }
}

#[derive(Default)]
struct Timers {
    deadlines_ms: BTreeMap<u64, i64>,
    unsaved_ms: BTreeMap<u64, i64>,
    /// Seen alive since their last kill, so that the next kill is a new one.
    alive: BTreeSet<u64>,
    /// When a read was last needed and failed.
    unread_at_ms: Option<i64>,
    lost_at_ms: Option<i64>,
    problem: Option<String>,
}

pub(crate) struct Bosses {
    probe: Tapped,
    /// Never held while the storage is used.
    timers: Mutex<Timers>,
    /// `None` once closed.
    storage: Mutex<Option<Storage>>,
}

impl Bosses {
    /// Takes the settings' storage, if they have one.
    pub fn new(config: &mut Config, identity: &Identity, probe: Tapped) -> Self {
        let storage = Storage::new(config, identity, probe.clone());
        Self { probe, timers: Mutex::default(), storage: Mutex::new(Some(storage)) }
    }

    fn timers(&self) -> MutexGuard<'_, Timers> {
        self.timers.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Gives the deadline that stands, and whether this kill chose it.
    pub fn killed(&self, spawn: u64, respawn_at: SystemTime) -> (SystemTime, bool) {
        let mut timers = self.timers();
        let now_ms = self.probe.now_ms();
        let standing_ms = timers.deadlines_ms.get(&spawn).copied().unwrap_or(0);
        if !timers.alive.remove(&spawn) && standing_ms > now_ms {
            return (system_time(standing_ms), false);
        }
        let deadline_ms = unix_ms(respawn_at).max(standing_ms);
        timers.deadlines_ms.insert(spawn, deadline_ms);
        timers.unsaved_ms.insert(spawn, deadline_ms);
        (system_time(deadline_ms), true)
    }

    pub fn spawned(&self, spawn: u64) {
        self.timers().alive.insert(spawn);
    }

    pub fn deadline(&self, spawn: u64, longest_respawn: Duration) -> Option<SystemTime> {
        let timers = self.timers();
        let longest_ms = i64::try_from(longest_respawn.as_millis()).unwrap_or(i64::MAX);
        let unknown_at_ms = timers.lost_at_ms.max(timers.unread_at_ms);
        let at_worst_ms = unknown_at_ms.map(|at| at.saturating_add(longest_ms));
        let deadline_ms = timers.deadlines_ms.get(&spawn).copied().max(at_worst_ms)?;
        (deadline_ms > self.probe.now_ms()).then(|| system_time(deadline_ms))
    }

    /// Saves the kills so far, and reads what others have saved.
    pub fn sync(&self) -> io::Result<()> {
        self.exchange(true)
    }

    /// Does only what is outstanding.
    pub fn catch_up(&self) {
        // The error is kept as the problem.
        let _ = self.exchange(false);
    }

    /// Makes a last try. No call to the storage follows, so the host may free what it uses.
    pub fn close(&self) {
        self.catch_up();
        self.storage.lock().unwrap_or_else(PoisonError::into_inner).take();
    }

    fn exchange(&self, must_read: bool) -> io::Result<()> {
        let mut storage = self.storage.lock().unwrap_or_else(PoisonError::into_inner);
        let storage =
            storage.as_mut().ok_or_else(|| io::Error::other("the keeper was shut down"))?;
        let (unsaved_ms, is_unread) = {
            let timers = self.timers();
            (timers.unsaved_ms.clone(), timers.unread_at_ms.is_some())
        };
        let unsaved: Vec<_> = unsaved_ms.iter().map(|(&id, &at)| (id, system_time(at))).collect();
        let saved = storage.save(&unsaved);
        let loaded = (must_read || is_unread).then(|| storage.load()).transpose();
        let lost_at_ms = storage.lost_at().map(unix_ms);

        let mut timers = self.timers();
        let now_ms = self.probe.now_ms();
        timers.lost_at_ms = lost_at_ms;
        if saved.is_ok() {
            timers.unsaved_ms.retain(|spawn, at| unsaved_ms.get(spawn) != Some(at));
        }
        match &loaded {
            Ok(Some(found)) => {
                timers.unread_at_ms = None;
                let found = found.iter().map(|&(spawn, at)| (spawn, unix_ms(at)));
                keep_later(&mut timers.deadlines_ms, found);
            }
            Err(_) if must_read => timers.unread_at_ms = Some(now_ms),
            _ => {}
        }
        timers.problem = match (&saved, &loaded) {
            (_, Err(error)) => Some(format!(
                "cannot read the boss deadlines: {error}. Until they can be read, each boss waits \
                 its longest respawn time"
            )),
            (Err(error), _) => Some(format!("cannot save boss deadlines: {error}")),
            _ => None,
        };
        saved.and(loaded.map(drop))
    }

    pub fn unsaved_kills(&self) -> usize {
        self.timers().unsaved_ms.len()
    }

    pub fn problem(&self) -> Option<String> {
        let timers = self.timers();
        let is_recent = |at: &i64| self.probe.now_ms() - at < maplens_spool::DAY_MS;
        let lost = timers.lost_at_ms.filter(is_recent).map(|at| {
            let at = Timestamp(at).to_utc().format("%Y-%m-%d %H:%M UTC");
            format!(
                "the boss journal was found damaged at {at}. Each boss waits its longest respawn \
                 time from then"
            )
        });
        timers.problem.clone().or(lost)
    }
}

fn keep_later(deadlines: &mut BTreeMap<u64, i64>, others: impl IntoIterator<Item = (u64, i64)>) {
    for (spawn, other_ms) in others {
        let deadline_ms = deadlines.entry(spawn).or_insert(other_ms);
        *deadline_ms = other_ms.max(*deadline_ms);
    }
}

/// The year 2262, which every platform's time can hold.
const LATEST_MS: i64 = i64::MAX / 1_000_000;

/// Rounded up, so that no deadline moves earlier.
pub(crate) fn unix_ms(time: SystemTime) -> i64 {
    let nanos = time.duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos();
    nanos.div_ceil(1_000_000).min(LATEST_MS as u128) as i64
}

pub(crate) fn system_time(unix_ms: i64) -> SystemTime {
    UNIX_EPOCH + Duration::from_millis(unix_ms.clamp(0, LATEST_MS).unsigned_abs())
}
