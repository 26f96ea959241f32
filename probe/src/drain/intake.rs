//! Empties the queue and the registry's changes, in order, and gives each a wall-clock time.

use std::collections::VecDeque;
use std::mem;
use std::sync::{Arc, Mutex};

use maplens_spool::{Decision, EventKind, Host, KeeperReport, MapId};

use super::pending_frame::PendingFrame;
use crate::cell::CellSnapshot;
use crate::clock::{Anchor, Stamp};
use crate::event::HookEvent;
use crate::link::Link;
use crate::registry::{Change, ChangeKind, NewVersion, Owner, Registry};
use crate::sync::lock;

/// Figures that a release or a change of version took from the cells, and those changes in between.
pub(super) enum QueuedStats {
    Snapshot(Owner, Box<CellSnapshot>),
    Version(NewVersion),
}

/// Events that did not fit the queue.
#[derive(Clone, Copy)]
pub(super) struct Loss {
    pub count: u64,
    pub first_ms: i64,
    pub last_ms: i64,
}

/// What waits for its frame. Times are Unix milliseconds, and never fall.
pub(super) struct Intake {
    pub link: Arc<Link>,
    pub registry: Arc<Mutex<Registry>>,
    pub anchor: Anchor,
    pub latest_ms: i64,
    changes: VecDeque<Change>,
    members: Vec<u64>,
    pub events: VecDeque<(i64, EventKind)>,
    pub stats: VecDeque<(i64, QueuedStats)>,
    pub decisions: VecDeque<(i64, Decision)>,
    pub host: Host,
    pub keeper: Option<KeeperReport>,
    /// Every map that the rings name before these positions is known to the pending frame.
    ring_tails: Vec<u64>,
    pub loss: Option<Loss>,
    /// Events taken since the last flush.
    pub taken: usize,
}

impl Intake {
    pub fn new(link: Arc<Link>, registry: Arc<Mutex<Registry>>) -> Self {
        Self {
            anchor: link.clock.anchor(),
            link,
            registry,
            latest_ms: 0,
            changes: VecDeque::new(),
            members: Vec::new(),
            events: VecDeque::new(),
            stats: VecDeque::new(),
            decisions: VecDeque::new(),
            host: Host::default(),
            keeper: None,
            ring_tails: Vec::new(),
            loss: None,
            taken: 0,
        }
    }

    pub fn time_of(&self, stamp: Stamp) -> i64 {
        self.anchor.wall_ms_at(&self.link.clock, stamp)
    }

    /// Two threads can reach the queue in the other order than they read the clock.
    fn next_time(&mut self, stamp: Stamp) -> i64 {
        self.taken += 1;
        self.latest_ms = self.latest_ms.max(self.time_of(stamp));
        self.latest_ms
    }

    /// Takes all that is ready. Gives the number of events lost, and of maps refused.
    pub fn poll(&mut self, pending: &mut PendingFrame) -> (u64, u64) {
        // Read under the lock, the tails cover nothing of a map whose registration is not here.
        let mut registry = lock(&self.registry);
        pending.learn_names(&registry);
        if self.host != registry.host {
            self.host = registry.host.clone();
        }
        if self.keeper != registry.keeper {
            self.keeper = registry.keeper.clone();
        }
        let (changes, refused) = registry.take_changes();
        let tail = self.link.queue.tail();
        let ring_tails = registry.ring_tails();
        drop(registry);

        self.changes.extend(changes);
        loop {
            let head = self.link.queue.head();
            while let Some(change) = self.changes.pop_front_if(|change| change.position <= head) {
                self.take_change(change, pending);
            }
            let Some(words) = (head < tail).then(|| self.link.queue.pop()).flatten() else { break };
            match HookEvent::unpack(words) {
                Some((event, stamp, map)) => self.take_event(event, stamp, map),
                None => self.members.clear(),
            }
        }
        if self.changes.is_empty() {
            self.ring_tails = ring_tails;
        }
        (self.take_losses(), refused)
    }

    /// How far the rings may be read for the content version now in force.
    pub fn ring_tails(&self) -> &[u64] {
        self.next_version().map_or(&self.ring_tails, |(_, version)| &version.ring_tails)
    }

    fn take_losses(&mut self) -> u64 {
        let Some(lost) = self.link.take_losses() else { return 0 };
        let first_ms = self.time_of(lost.first);
        let last_ms = self.time_of(lost.last);
        let loss = self.loss.get_or_insert(Loss { count: 0, first_ms, last_ms });
        loss.count += lost.count;
        loss.last_ms = loss.last_ms.max(last_ms);
        lost.count
    }

    fn take_change(&mut self, change: Change, pending: &mut PendingFrame) {
        let time = self.next_time(change.stamp);
        match change.kind {
            ChangeKind::Registered(info, slot) => pending.add_map(info, slot),
            ChangeKind::Released(map, snapshot) => {
                self.stats.push_back((time, QueuedStats::Snapshot(Owner::Map(map), snapshot)));
                self.events.push_back((time, EventKind::Released { map }));
            }
            ChangeKind::Version(version, snapshots) => {
                for (owner, snapshot) in snapshots {
                    self.stats.push_back((time, QueuedStats::Snapshot(owner, snapshot.into())));
                }
                self.stats.push_back((time, QueuedStats::Version(version)));
            }
        }
    }

    fn take_event(&mut self, event: HookEvent, stamp: Stamp, map: MapId) {
        let time = self.next_time(stamp);
        let key = &self.link.key;
        let kind = match event {
            HookEvent::Member(player) => return self.members.push(player.hash(key)),
            HookEvent::Decided { kind, policy_version } => {
                let decision = Decision { offset_ms: 0, map, kind, policy_version };
                return self.decisions.push_back((time, decision));
            }
            HookEvent::Enter(player) => EventKind::Enter { map, player: player.hash(key) },
            HookEvent::Leave(player) => EventKind::Leave { map, player: player.hash(key) },
            HookEvent::Idle(player, idle) => EventKind::Idle { player: player.hash(key), idle },
            HookEvent::Ignore(id, ignored) => EventKind::Ignore { player: id.hash(key), ignored },
            HookEvent::Reconcile => {
                let mut players = mem::take(&mut self.members);
                players.sort_unstable();
                players.dedup();
                EventKind::Reconcile { map, players }
            }
            HookEvent::LoadStarted => EventKind::LoadStarted { map },
            HookEvent::LoadFinished { took_us, outcome } => {
                EventKind::LoadFinished { map, took_us, outcome }
            }
            HookEvent::MobsEvicted => EventKind::MobsEvicted { map },
            HookEvent::MobsRespawned { took_us } => EventKind::MobsRespawned { map, took_us },
            HookEvent::Unloaded => EventKind::Unloaded { map },
            HookEvent::BossKilled { spawn, respawn_at_ms } => {
                EventKind::BossKilled { map, spawn, respawn_at_ms }
            }
            HookEvent::BossSpawned { spawn } => EventKind::BossSpawned { map, spawn },
        };
        self.events.push_back((time, kind));
    }

    /// When the content version next changes, and to what.
    pub fn next_version(&self) -> Option<(i64, &NewVersion)> {
        self.stats.iter().find_map(|(time, queued)| match queued {
            QueuedStats::Version(version) => Some((*time, version)),
            QueuedStats::Snapshot(..) => None,
        })
    }

    /// The share of the lost events that a frame ending at `end_ms` reports. Each frame that a
    /// loss touches gets at least one, so that none of them passes for observed.
    pub fn lost_before(&mut self, end_ms: i64) -> u64 {
        match &mut self.loss {
            Some(loss) if loss.first_ms < end_ms && loss.last_ms >= end_ms => {
                loss.count = (loss.count - 1).max(1);
                1
            }
            loss => loss.take_if(|loss| loss.first_ms < end_ms).map_or(0, |loss| loss.count),
        }
    }
}
