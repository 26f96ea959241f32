//! A registered map's handle, and its hooks.

use std::fmt;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use crate::cell::Cell;
use crate::clock::{nanos, unix_nanos};
use crate::link::{ID_BITS, Link};
use crate::record::Record;
use crate::sync::lock;
use crate::{Phase, PlayerId};
use maplens_spool::{LoadOutcome, MapId, Measure};

/// What is known of a map when it is [registered](crate::Probe::register_with).
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct MapOptions {
    pub(crate) is_instance: bool,
    pub(crate) has_boss: bool,
}

impl MapOptions {
    /// A normal map with no boss.
    pub fn new() -> Self {
        Self::default()
    }

    /// The name is a template's, and this is one more copy of it.
    pub fn instance(self, is_instance: bool) -> Self {
        Self { is_instance, ..self }
    }

    /// A boss lives here, so the map is never advised to unload while that could reset its timer.
    pub fn boss(self, has_boss: bool) -> Self {
        Self { has_boss, ..self }
    }
}

/// A registered map. Cheap to clone, and usable from any thread.
///
/// Dropping a handle does not [`release`](Self::release) the map. The default is a no-op.
#[derive(Clone, Default)]
pub struct Map {
    pub(crate) cell: Option<Arc<Cell>>,
    /// The id, with the probe's tag.
    pub(crate) handle: u64,
}

impl Map {
    /// A handle that records nothing.
    pub const fn noop() -> Self {
        Self { cell: None, handle: 0 }
    }

    #[inline(always)]
    pub(crate) fn id(&self) -> MapId {
        self.handle % (1 << ID_BITS)
    }

    /// False for a no-op handle, and once the map is released.
    pub fn is_live(&self) -> bool {
        self.link().is_some()
    }

    #[inline]
    fn link(&self) -> Option<&Link> {
        self.cell.as_ref().filter(|cell| cell.belongs_to(self.id())).map(|cell| &*cell.link)
    }

    #[inline]
    fn send(&self, record: Record) {
        if let Some(link) = self.link() {
            link.send(self.id(), record);
        }
    }

    #[inline]
    fn add(&self, counter: Measure, amount: u64) {
        if let Some(cell) = &self.cell {
            cell.add(self.id(), counter, amount);
        }
    }

    #[inline]
    fn set(&self, gauge: Measure, value: u64) {
        if let Some(cell) = &self.cell {
            cell.set(self.id(), gauge, value);
        }
    }

    /// A player arrived. That ends their stay on any other map of this server.
    #[inline]
    pub fn enter<'a>(&self, player: impl Into<PlayerId<'a>>) {
        if let Some(link) = self.link() {
            link.send_about(self.id(), player.into(), Record::Enter);
        }
    }

    /// A player left. Harmless if they are not here.
    #[inline]
    pub fn leave<'a>(&self, player: impl Into<PlayerId<'a>>) {
        if let Some(link) = self.link() {
            link.send_about(self.id(), player.into(), Record::Leave);
        }
    }

    /// Exactly these players are here now: the missing enter, and the others leave. Called about
    /// once a minute, it mends any enter or leave that the host missed or the probe dropped.
    pub fn reconcile<'a, P>(&self, players: P)
    where
        P: IntoIterator<Item: Into<PlayerId<'a>>, IntoIter: ExactSizeIterator>,
    {
        if let Some(link) = self.link() {
            link.reconcile(self.id(), players.into_iter().map(Into::into));
        }
    }

    /// One tick of this map took this long. A [`Lap`](crate::Lap) does the timing too.
    #[inline(always)]
    pub fn tick(&self, took: Duration) {
        self.tick_nanos(nanos(took));
    }

    /// One sampled tick that stands for `weight` like it.
    #[inline]
    pub fn tick_weighted(&self, took: Duration, weight: u32) {
        if let Some(cell) = &self.cell {
            cell.ticks(self.id(), nanos(took), weight);
        }
    }

    #[inline(always)]
    pub(crate) fn tick_nanos(&self, nanos: u64) {
        if let Some(cell) = &self.cell {
            cell.tick(self.id(), nanos);
        }
    }

    /// Work done for this map outside its tick, such as a script or a path search.
    #[inline]
    pub fn work(&self, took: Duration) {
        self.add(Measure::WorkNs, nanos(took));
    }

    /// [`work`](Self::work) that belongs to a phase.
    #[inline]
    pub fn phase_work(&self, phase: Phase, took: Duration) {
        self.work(took);
        if let Some(cell) = &self.cell {
            cell.add_to_phase(self.id(), phase, nanos(took));
        }
    }

    /// Processor time spent on this map since the last call, where the host can measure it.
    #[inline]
    pub fn cpu(&self, used: Duration) {
        self.add(Measure::CpuNs, nanos(used));
    }

    /// Players used NPCs `count` times.
    #[inline]
    pub fn npc_interactions(&self, count: u64) {
        self.add(Measure::NpcInteractions, count);
    }

    /// `count` mobs were killed.
    #[inline]
    pub fn mob_kills(&self, count: u64) {
        self.add(Measure::MobKills, count);
    }

    /// `packets` packets, of `bytes` bytes in all, came from players here.
    #[inline]
    pub fn packets_in(&self, packets: u64, bytes: u64) {
        self.add(Measure::PacketsIn, packets);
        self.add(Measure::BytesIn, bytes);
    }

    /// `packets` packets, of `bytes` bytes in all, went to players here.
    #[inline]
    pub fn packets_out(&self, packets: u64, bytes: u64) {
        self.add(Measure::PacketsOut, packets);
        self.add(Measure::BytesOut, bytes);
    }

    /// How many mobs are here now.
    #[inline]
    pub fn set_mobs(&self, count: u64) {
        self.set(Measure::Mobs, count);
    }

    /// How many NPCs are here now.
    #[inline]
    pub fn set_npcs(&self, count: u64) {
        self.set(Measure::Npcs, count);
    }

    /// How much memory the map holds now.
    #[inline]
    pub fn set_memory_bytes(&self, bytes: u64) {
        self.set(Measure::MemoryBytes, bytes);
    }

    /// The part of [`set_memory_bytes`](Self::set_memory_bytes) that its mobs hold now, and that
    /// evicting them would free.
    #[inline]
    pub fn set_mob_memory_bytes(&self, bytes: u64) {
        if let Some(cell) = &self.cell {
            cell.set_mob_memory(self.id(), bytes);
        }
    }

    /// The map began to load.
    pub fn load_started(&self) {
        self.send(Record::LoadStarted);
    }

    /// A load ended, well or badly.
    pub fn load_finished(&self, took: Duration, outcome: LoadOutcome) {
        self.send(Record::LoadFinished { took_us: nanos(took) / 1000, outcome });
    }

    /// The map's mobs were removed, while the map stays loaded.
    pub fn mobs_evicted(&self) {
        self.send(Record::MobsEvicted);
    }

    /// Evicted mobs were brought back.
    pub fn mobs_respawned(&self, took: Duration) {
        self.send(Record::MobsRespawned { took_us: nanos(took) / 1000 });
    }

    /// The map was unloaded. The handle stays good for the next load.
    pub fn unloaded(&self) {
        self.send(Record::Unloaded);
    }

    /// The boss of spawn point `spawn` died, and must not be back before `earliest_respawn`.
    pub fn boss_killed(&self, spawn: u64, earliest_respawn: SystemTime) {
        let respawn_at_ms = unix_nanos(earliest_respawn) / 1_000_000;
        self.send(Record::BossKilled { spawn, respawn_at_ms });
    }

    /// The boss of spawn point `spawn` appeared.
    pub fn boss_spawned(&self, spawn: u64) {
        self.send(Record::BossSpawned { spawn });
    }

    /// Gives the map back, as when an instance closes. Anyone still on it leaves, and all its
    /// handles become no-ops. Unlike the hooks, this locks and allocates.
    pub fn release(&self) {
        if let Some(registry) = self.link().and_then(|link| link.registry.upgrade()) {
            lock(&registry).release(self.id());
        }
    }
}

impl fmt::Debug for Map {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Map")
            .field("id", &self.id())
            .field("live", &self.is_live())
            .finish()
    }
}
