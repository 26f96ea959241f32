//! Which maps, loops and phases are registered. Its lock is never held while the disk is used.

use std::collections::VecDeque;
use std::mem;
use std::sync::Arc;

use foldhash::HashMap;

use crate::cell::{Cell, Harvest};
use crate::clock::Stamp;
use crate::config::is_name;
use crate::cost::MAX_PHASES;
use crate::link::Link;
use crate::loops::LoopState;
use crate::record::Record;
use crate::ring::Ring;
use crate::{Host, LoopOptions, MapOptions, Phase};
use maplens_spool::{KeeperReport, MapId, MapInfo, WHOLE_SERVER};

/// How many changes may wait for a stalled drain, beyond one for each map allowed.
const BACKLOG: usize = 1 << 16;
/// How many changes of content version may wait with their own figures.
const VERSION_BACKLOG: usize = 16;
const MAX_LOOPS: usize = 256;
/// Bounds the rings' memory. Loops that get no ring record by the any-thread path.
const MAX_RINGS: usize = 256;
/// Longer than any thread stays inside one hook.
const REST_NS: u64 = 3_600_000_000_000;

/// Something that the drain must not miss, and so does not go by the queue.
pub(crate) struct Change {
    /// It follows the events before this position of the queue.
    pub position: u64,
    pub stamp: Stamp,
    pub kind: ChangeKind,
}

pub(crate) enum ChangeKind {
    Registered(MapInfo, Arc<Cell>),
    Released(MapId, Box<Harvest>),
    /// With what the cells recorded under the version before.
    Version(NewVersion, Vec<(MapId, Harvest)>),
}

pub(crate) struct NewVersion {
    pub name: String,
    /// What the rings hold before these positions belongs to the version before.
    pub ring_tails: Vec<u64>,
}

pub(crate) struct Registry {
    link: Arc<Link>,
    pub whole_server: Arc<Cell>,
    max_maps: usize,
    last_id: MapId,
    live: HashMap<MapId, (MapInfo, Arc<Cell>)>,
    by_name: HashMap<String, MapId>,
    /// Cells are never freed while the probe lives, since a C host's stale handles point at them.
    vacant: Vec<Arc<Cell>>,
    resting: VecDeque<(Stamp, Arc<Cell>)>,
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
    pub fn new(whole_server: Arc<Cell>, max_maps: usize) -> Self {
        Self {
            link: Arc::clone(&whole_server.link),
            whole_server,
            max_maps,
            last_id: WHOLE_SERVER,
            live: HashMap::default(),
            by_name: HashMap::default(),
            vacant: Vec::new(),
            resting: VecDeque::new(),
            loops: Vec::new(),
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
            let (position, stamp) = (self.link.queue.tail(), self.link.clock.stamp());
            self.changes.push(Change { position, stamp, kind });
        }
    }

    pub fn register(&mut self, name: &str, options: MapOptions) -> Option<(MapId, Arc<Cell>)> {
        let MapOptions { is_instance, has_boss } = options;
        let known = self.by_name.get(name).filter(|_| !is_instance);
        if let Some((info, cell)) = known.and_then(|id| self.live.get_mut(id)) {
            let found = (info.id, Arc::clone(cell));
            if has_boss && !mem::replace(&mut info.has_boss, true) {
                let change = ChangeKind::Registered(info.clone(), Arc::clone(cell));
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
        let cell = self.cell_for(id);
        let info = MapInfo { id, name: name.to_owned(), is_instance, has_boss };
        if !is_instance {
            self.by_name.insert(name.to_owned(), id);
        }
        self.live.insert(id, (info.clone(), Arc::clone(&cell)));
        self.note(ChangeKind::Registered(info, Arc::clone(&cell)));
        Some((id, cell))
    }

    pub fn register_loop(&mut self, name: &str, options: LoopOptions) -> Option<Arc<LoopState>> {
        if let Some(known) = self.loops.iter().find(|state| state.name == name) {
            return Some(Arc::clone(known));
        }
        if self.closed || self.loops.len() == MAX_LOOPS || !is_name(name) {
            self.refused += 1;
            return None;
        }
        let rings = (options.threads as usize).min(MAX_RINGS - self.rings().count());
        let state = LoopState::new(Arc::clone(&self.link), self.loops.len(), name, options, rings);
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

    fn rings(&self) -> impl Iterator<Item = &Ring> {
        self.loops.iter().flat_map(|state| &state.rings)
    }

    /// How far each ring of each loop has been written.
    pub fn ring_tails(&self) -> Vec<u64> {
        self.rings().map(Ring::tail).collect()
    }

    fn cell_for(&mut self, id: MapId) -> Arc<Cell> {
        let clock = &self.link.clock;
        let rested = self
            .resting
            .pop_front_if(|(since, _)| clock.nanos_between(*since, clock.stamp()) > REST_NS);
        match rested.map(|(_, cell)| cell).or_else(|| self.vacant.pop()) {
            Some(cell) => {
                cell.assign(id);
                cell
            }
            None => Arc::new(Cell::new(Arc::clone(&self.link), id)),
        }
    }

    pub fn info(&self, id: MapId) -> Option<&MapInfo> {
        self.live.get(&id).map(|(info, _)| info)
    }

    /// Does nothing for a stale handle.
    pub fn release(&mut self, id: MapId) {
        let Some((info, cell)) = self.live.remove(&id) else { return };
        if !info.is_instance {
            self.by_name.remove(&info.name);
        }
        self.note(ChangeKind::Released(id, Box::new(cell.vacate())));
        self.link.send_to_tap(self.link.clock.stamp(), id, Record::Reconcile);
        if cell.generation_wrapped() {
            self.resting.push_back((self.link.clock.stamp(), cell));
        } else {
            self.vacant.push(cell);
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
        let cells = self.live.iter().map(|(&id, (_, cell))| (id, cell));
        let cells = cells.chain([(WHOLE_SERVER, &self.whole_server)]);
        let cells = cells.chain(self.loops.iter().map(|state| (state.id(), &state.rounds)));
        let tallies = cells.map(|(id, cell)| (id, cell.harvest(id))).collect();
        let version = NewVersion { name: version.to_owned(), ring_tails: self.ring_tails() };
        self.note(ChangeKind::Version(version, tallies));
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
