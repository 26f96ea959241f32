//! One server's way to its deadlines, under its present settings and its earlier ones.

use std::fs::File;
use std::io;
use std::path::PathBuf;
use std::time::SystemTime;

use maplens_probe::tap::{Identity, Tapped};

use super::BossStorage;
use super::journal::Journal;
use super::succession::ServerNote;
use crate::Config;

pub(super) struct Storage {
    backend: Box<dyn BossStorage>,
    probe: Tapped,
    note: ServerNote,
    state: PathBuf,
    former_state: Option<PathBuf>,
    /// Its former deadlines have been taken over.
    has_inherited: bool,
    /// Tells other servers that this one is running.
    _running: Option<File>,
}

impl Storage {
    pub fn new(config: &mut Config, identity: &Identity, probe: Tapped) -> Self {
        let journal = || Box::new(Journal::new(config.state.clone(), probe.clone())) as Box<_>;
        Self {
            backend: config.boss_storage.take().unwrap_or_else(journal),
            probe,
            note: ServerNote::of(identity),
            state: config.state.clone(),
            former_state: config.former_state.clone(),
            has_inherited: false,
            _running: None,
        }
    }

    pub fn lost_at(&self) -> Option<SystemTime> {
        self.backend.lost_at()
    }

    pub fn save(&mut self, deadlines: &[(u64, SystemTime)]) -> io::Result<()> {
        if deadlines.is_empty() { Ok(()) } else { self.backend.save(&self.note.world, deadlines) }
    }

    pub fn load(&mut self) -> io::Result<Vec<(u64, SystemTime)>> {
        if !self.has_inherited {
            self.inherit()?;
        }
        self.backend.load(&self.note.world)
    }

    /// Takes over the deadlines that this server had in another world or another state folder.
    fn inherit(&mut self) -> io::Result<()> {
        let mut inherited = Vec::new();
        for world in self.note.former_worlds(&self.state) {
            if world != self.note.world {
                inherited.extend(self.backend.load(&world)?);
            }
        }
        if let Some(folder) = self.former_state.as_ref().filter(|folder| folder.exists()) {
            let mut journal = Journal::new(folder.clone(), self.probe.clone());
            for world in self.note.former_worlds(folder).iter().chain([&self.note.world]) {
                inherited.extend(journal.load(world)?);
            }
        }
        self.save(&inherited)?;
        self.has_inherited = true;
        // A host with a storage of its own must not lose its deadlines to a read-only folder.
        self._running = self.note.leave_in(&self.state).ok();
        Ok(())
    }
}
