//! A registered map's handle, and its hooks.

use std::fmt;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use maplens_spool::{LoadOutcome, MapId, Measure};

use crate::clock::{nanos, unix_nanos};
use crate::cost::{Cost, CostKind, Phase, UNNAMED_LOOP};
use crate::event::HookEvent;
use crate::link::{ID_BITS, Link};
use crate::loop_state::LoopState;
use crate::player_id::PlayerId;
use crate::registry::MapSlot;
use crate::stall::LongCostKind;
use crate::sync::lock;

/// A registered map. Cheap to clone, and usable from any thread.
///
/// Dropping a handle does not [`release`](Self::release) the map. The default is a no-op.
#[derive(Clone, Default)]
pub struct Map {
    pub(crate) slot: Option<Arc<MapSlot>>,
    /// The id, with the probe's tag.
    pub(crate) handle: u64,
}

impl Map {
    /// A handle that records nothing.
    pub const fn noop() -> Self {
        Self { slot: None, handle: 0 }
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
        self.slot.as_ref().filter(|slot| slot.cell.belongs_to(self.id())).map(|slot| &*slot.link)
    }

    #[inline]
    fn send(&self, event: HookEvent) {
        if let Some(link) = self.link() {
            link.send(self.id(), event);
        }
    }

    #[inline]
    fn add(&self, counter: Measure, amount: u64) {
        if let Some(slot) = &self.slot {
            slot.cell.add(self.id(), counter, amount);
        }
    }

    #[inline]
    fn set(&self, gauge: Measure, value: u64) {
        if let Some(slot) = &self.slot {
            slot.cell.set(self.id(), gauge, value);
        }
    }

    /// A player arrived. That ends their stay on any other map of this server.
    #[inline]
    pub fn enter<'a>(&self, player: impl Into<PlayerId<'a>>) {
        if let Some(link) = self.link() {
            link.send_about(self.id(), player.into(), HookEvent::Enter);
        }
    }

    /// A player left. Harmless if they are not here.
    #[inline]
    pub fn leave<'a>(&self, player: impl Into<PlayerId<'a>>) {
        if let Some(link) = self.link() {
            link.send_about(self.id(), player.into(), HookEvent::Leave);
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
    #[inline]
    pub fn tick(&self, took: Duration) {
        self.tick_weighted(took, 1);
    }

    /// One sampled tick that stands for `weight` like it.
    #[inline]
    pub fn tick_weighted(&self, took: Duration, weight: u32) {
        self.record(None, CostKind::Tick, nanos(took), weight);
    }

    /// Work done for this map outside its tick, such as a script or a path search.
    #[inline]
    pub fn work(&self, took: Duration) {
        self.phase_work(Phase::NONE, took);
    }

    /// [`work`](Self::work) that belongs to a phase.
    #[inline]
    pub fn phase_work(&self, phase: Phase, took: Duration) {
        self.record(None, CostKind::Work(phase), nanos(took), 1);
    }

    /// The route of every cost that does not go by a ring. Any thread may take it at any time.
    #[inline(never)]
    pub(crate) fn record(
        &self,
        owner: Option<&LoopState>,
        kind: CostKind,
        nanos: u64,
        weight: u32,
    ) {
        let Some(slot) = &self.slot else { return };
        let map = self.id();
        let (loop_number, kind) = match (owner, kind) {
            (None, kind) => (UNNAMED_LOOP, kind),
            (Some(owner), kind) if Arc::ptr_eq(&owner.link, &slot.link) => (owner.number, kind),
            // Another probe's map keeps the cost, without that probe's loop and phase.
            (_, CostKind::Tick) => (UNNAMED_LOOP, CostKind::Tick),
            (_, CostKind::Work(_)) => (UNNAMED_LOOP, CostKind::Work(Phase::NONE)),
            (_, CostKind::PartOfTick(_)) => return,
        };
        slot.cell.record(loop_number, Cost { map, kind, nanos }, weight);
        if weight == 1 {
            let Link { long_costs, clock, .. } = &*slot.link;
            long_costs.note(clock, map, LongCostKind::Cost(loop_number, kind), nanos);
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
        if let Some(slot) = &self.slot {
            slot.cell.set_mob_memory(self.id(), bytes);
        }
    }

    /// The map began to load.
    pub fn load_started(&self) {
        self.send(HookEvent::LoadStarted);
    }

    /// A load ended, well or badly.
    pub fn load_finished(&self, took: Duration, outcome: LoadOutcome) {
        self.send(HookEvent::LoadFinished { took_us: nanos(took) / 1000, outcome });
    }

    /// The map's mobs were removed, while the map stays loaded.
    pub fn mobs_evicted(&self) {
        self.send(HookEvent::MobsEvicted);
    }

    /// Evicted mobs were brought back.
    pub fn mobs_respawned(&self, took: Duration) {
        self.send(HookEvent::MobsRespawned { took_us: nanos(took) / 1000 });
    }

    /// The map was unloaded. The handle stays good for the next load.
    pub fn unloaded(&self) {
        self.send(HookEvent::Unloaded);
    }

    /// The boss of spawn point `spawn` died, and must not be back before `earliest_respawn`.
    pub fn boss_killed(&self, spawn: u64, earliest_respawn: SystemTime) {
        let respawn_at_ms = unix_nanos(earliest_respawn) / 1_000_000;
        self.send(HookEvent::BossKilled { spawn, respawn_at_ms });
    }

    /// The boss of spawn point `spawn` appeared.
    pub fn boss_spawned(&self, spawn: u64) {
        self.send(HookEvent::BossSpawned { spawn });
    }

    /// Gives the map back, as when an instance closes. Anyone still on it leaves, and all its
    /// handles become no-ops. Unlike the hooks, this locks and allocates.
    pub fn release(&self) {
        if let Some(registry) = self.slot.as_ref().and_then(|slot| slot.registry.upgrade()) {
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
