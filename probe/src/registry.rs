//! Which maps, loops and phases are registered. Its lock is never held while the disk is used.

use std::collections::VecDeque;
use std::mem;
use std::sync::{Arc, Mutex, Weak};

use foldhash::HashMap;
use maplens_spool::{Host, KeeperReport, MapId, MapInfo, WHOLE_SERVER};

use crate::buckets::BucketSupply;
use crate::cell::{Cell, CellSnapshot};
use crate::clock::Stamp;
use crate::config::is_name;
use crate::cost::{LoopNumber, MAX_LOOPS, MAX_PHASES, Phase, UNNAMED_LOOP};
use crate::event::HookEvent;
use crate::link::Link;
use crate::loop_state::{Lane, LoopState};
use crate::options::{LoopOptions, MapOptions};
use crate::stall::MAX_LANES;

/// How many changes may wait for a stalled drain, beyond one for each map allowed.
const BACKLOG: usize = 1 << 16;
/// How many changes of content version may wait with their own figures.
const VERSION_BACKLOG: usize = 16;
/// Bounds the rings' memory. Loops that get no lane record by the any-thread route.
const MAX_LANES_IN_ALL: usize = 2 * MAX_LOOPS + 1;
/// Longer than any thread stays inside one hook.
const REST_NS: u64 = 3_600_000_000_000;

/// What a map's handle points at. It serves one map after another.
pub(crate) struct MapSlot {
    pub cell: Cell,
    pub link: Arc<Link>,
    /// Weak, since the registry holds the slot.
    pub registry: Weak<Mutex<Registry>>,
}

/// Whose figures a snapshot holds.
#[derive(Clone, Copy)]
pub(crate) enum Owner {
    Map(MapId),
    Rounds(LoopNumber),
}

/// Something that the drain must not miss, and so does not go by the queue.
pub(crate) struct Change {
    /// It follows the events before this position of the queue.
    pub position: u64,
    pub stamp: Stamp,
    pub kind: ChangeKind,
}

pub(crate) enum ChangeKind {
    Registered(MapInfo, Arc<MapSlot>),
    Released(MapId, Box<CellSnapshot>),
    /// With what the cells recorded under the version before.
    Version(NewVersion, Vec<(Owner, CellSnapshot)>),
}

pub(crate) struct NewVersion {
    pub name: String,
    /// What the rings hold before these positions belongs to the version before.
    pub ring_tails: Vec<u64>,
}

pub(crate) struct Registry {
    link: Arc<Link>,
    this: Weak<Mutex<Self>>,
    max_maps: usize,
    last_id: MapId,
    live: HashMap<MapId, (MapInfo, Arc<MapSlot>)>,
    by_name: HashMap<String, MapId>,
    /// Slots are never freed while the probe lives, since a C host's stale handles point at them.
    vacant: Vec<Arc<MapSlot>>,
    resting: VecDeque<(Stamp, Arc<MapSlot>)>,
    buckets: BucketSupply,
    /// By number.
    pub loops: Vec<Arc<LoopState>>,
    pub phases: Vec<String>,
    pub host: Host,
    pub keeper: Option<KeeperReport>,
    version: String,
    versions_waiting: usize,
    changes: Vec<Change>,
    refused: u64,
    closed: bool,
}

impl Registry {
    pub fn new(link: Arc<Link>, this: Weak<Mutex<Self>>, max_maps: usize) -> Self {
        let options = LoopOptions::event_driven();
        let mut buckets = BucketSupply::default();
        let unnamed = LoopState::new(
            Arc::clone(&link),
            UNNAMED_LOOP,
            None,
            options,
            1,
            buckets.for_new_cell(),
        );
        Self {
            link,
            this,
            max_maps,
            last_id: WHOLE_SERVER,
            live: HashMap::default(),
            by_name: HashMap::default(),
            vacant: Vec::new(),
            resting: VecDeque::new(),
            buckets,
            loops: vec![Arc::new(unnamed)],
            phases: Vec::new(),
            host: Host::default(),
            keeper: None,
            version: String::new(),
            versions_waiting: 0,
            changes: Vec::new(),
            refused: 0,
            closed: false,
        }
    }

    fn note(&mut self, kind: ChangeKind) {
        if !self.closed {
            let position = self.link.queue.tail();
            let stamp = self.link.clock.stamp();
            self.changes.push(Change { position, stamp, kind });
        }
    }

    pub fn register(&mut self, name: &str, options: MapOptions) -> Option<(MapId, Arc<MapSlot>)> {
        let MapOptions { is_instance, has_boss } = options;
        let known = self.by_name.get(name).filter(|_| !is_instance);
        if let Some((info, slot)) = known.and_then(|id| self.live.get_mut(id)) {
            let found = (info.id, Arc::clone(slot));
            if has_boss && !mem::replace(&mut info.has_boss, true) {
                let change = ChangeKind::Registered(info.clone(), Arc::clone(slot));
                self.note(change);
            }
            return Some(found);
        }
        let backed_up = self.changes.len() >= self.max_maps.saturating_add(BACKLOG);
        if self.closed || backed_up || self.live.len() >= self.max_maps || !is_name(name) {
            self.refused += 1;
            return None;
        }
        self.last_id += 1;
        let id = self.last_id;
        let slot = self.slot_for(id);
        let info = MapInfo { id, name: name.to_owned(), is_instance, has_boss };
        if !is_instance {
            self.by_name.insert(name.to_owned(), id);
        }
        self.live.insert(id, (info.clone(), Arc::clone(&slot)));
        self.note(ChangeKind::Registered(info, Arc::clone(&slot)));
        Some((id, slot))
    }

    pub fn register_loop(&mut self, name: &str, options: LoopOptions) -> Option<Arc<LoopState>> {
        if let Some(known) = self.loops.iter().find(|state| state.name.as_deref() == Some(name)) {
            return Some(Arc::clone(known));
        }
        if self.closed || self.loops.len() > MAX_LOOPS || !is_name(name) {
            self.refused += 1;
            return None;
        }
        // One for each worker, and one for the round that they work in.
        let wanted = (options.threads as usize).saturating_add(1).min(MAX_LANES);
        let lanes = wanted.min(MAX_LANES_IN_ALL - self.lanes().count());
        let link = Arc::clone(&self.link);
        let buckets = self.buckets.for_new_cell();
        let state = LoopState::new(link, self.loops.len(), Some(name), options, lanes, buckets);
        self.loops.push(Arc::new(state));
        self.loops.last().cloned()
    }

    pub fn register_phase(&mut self, name: &str) -> Phase {
        if let Some(index) = self.phases.iter().position(|known| known == name) {
            return Phase::numbered(index + 1);
        }
        if self.phases.len() == MAX_PHASES || !is_name(name) {
            self.refused += 1;
            return Phase::NONE;
        }
        self.phases.push(name.to_owned());
        Phase::numbered(self.phases.len())
    }

    fn lanes(&self) -> impl Iterator<Item = &Lane> {
        self.loops.iter().flat_map(|state| &state.lanes)
    }

    /// How far each ring of each loop has been written.
    pub fn ring_tails(&self) -> Vec<u64> {
        self.lanes().map(|lane| lane.ring.tail()).collect()
    }

    fn slot_for(&mut self, id: MapId) -> Arc<MapSlot> {
        let clock = &self.link.clock;
        let rested = self
            .resting
            .pop_front_if(|(since, _)| clock.nanos_between(*since, clock.stamp()) > REST_NS);
        match rested.map(|(_, slot)| slot).or_else(|| self.vacant.pop()) {
            Some(slot) => {
                slot.cell.assign(id);
                slot
            }
            None => Arc::new(MapSlot {
                cell: Cell::new(id, self.buckets.for_new_cell()),
                link: Arc::clone(&self.link),
                registry: Weak::clone(&self.this),
            }),
        }
    }

    pub fn info(&self, id: MapId) -> Option<&MapInfo> {
        self.live.get(&id).map(|(info, _)| info)
    }

    /// Does nothing for a stale handle.
    pub fn release(&mut self, id: MapId) {
        let Some((info, slot)) = self.live.remove(&id) else { return };
        if !info.is_instance {
            self.by_name.remove(&info.name);
        }
        self.note(ChangeKind::Released(id, Box::new(slot.cell.vacate())));
        self.link.send_to_tap(self.link.clock.stamp(), id, HookEvent::Reconcile);
        if slot.cell.generation_wrapped() {
            self.resting.push_back((self.link.clock.stamp(), slot));
        } else {
            self.vacant.push(slot);
        }
    }

    pub fn set_version(&mut self, version: &str) {
        let version = &version[..version.floor_char_boundary(1024)];
        if version == self.version {
            return;
        }
        version.clone_into(&mut self.version);
        if self.versions_waiting == VERSION_BACKLOG {
            // The drain is stalled. To keep memory flat, the newest version replaces the last.
            let last = self.changes.iter_mut().rev().find_map(|change| match &mut change.kind {
                ChangeKind::Version(last, _) => Some(last),
                _ => None,
            });
            if let Some(last) = last {
                version.clone_into(&mut last.name);
            }
            return;
        }
        self.versions_waiting += 1;
        let of_maps =
            self.live.iter().map(|(&id, (_, slot))| (Owner::Map(id), slot.cell.take_snapshot(id)));
        let of_loops = self
            .loops
            .iter()
            .map(|state| (Owner::Rounds(state.number), state.rounds.take_snapshot(WHOLE_SERVER)));
        let snapshots = of_maps.chain(of_loops).collect();
        let version = NewVersion { name: version.to_owned(), ring_tails: self.ring_tails() };
        self.note(ChangeKind::Version(version, snapshots));
    }

    /// The changes and the number of refusals since the last call.
    pub fn take_changes(&mut self) -> (Vec<Change>, u64) {
        self.versions_waiting = 0;
        (mem::take(&mut self.changes), mem::take(&mut self.refused))
    }

    /// No drain will read further changes.
    pub fn close(&mut self) {
        self.closed = true;
    }
}
