//! Finds the deadlines that a server left under its earlier settings.
//!
//! Deadlines are kept by world, in the state folder, and an operator may change either. So each
//! server leaves a note of the world that it ran in, and takes that world's deadlines along when it
//! next starts in another. In doubt it takes them: a boss may be late, but never early.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use maplens_probe::tap::Identity;
use serde::{Deserialize, Serialize};

use crate::state_folder::{self, BOSSES, SERVER};

/// A server, and the world in which it last ran. A world without a name is `""`.
#[derive(Serialize, Deserialize)]
pub(crate) struct ServerNote {
    server: String,
    spool: String,
    pub world: String,
}

impl ServerNote {
    pub fn of(identity: &Identity) -> Self {
        Self {
            server: identity.server.clone(),
            spool: identity.spool.to_string_lossy().into_owned(),
            world: identity.world.as_deref().unwrap_or_default().trim().to_owned(),
        }
    }

    fn path_in(&self, folder: &Path) -> PathBuf {
        state_folder::path_for(folder, SERVER, &[&self.server, &self.spool])
    }

    /// The worlds that this server may have run in when it last used `folder`.
    pub fn former_worlds(&self, folder: &Path) -> Vec<String> {
        if let Some(own) = Self::read(&self.path_in(folder)) {
            return vec![own.world];
        }
        let mut paths = state_folder::list(folder, SERVER);
        paths.retain(|path| path.extension().is_none());
        if paths.is_empty() {
            // Without notes, only the world that has no name can be told by its files.
            let unnamed = state_folder::path_for(folder, BOSSES, &[""]).with_extension("lock");
            return Vec::from_iter(unnamed.exists().then(String::new));
        }
        // Its name or its spool has changed, or it is new.
        let stopped = paths.iter().filter(|path| !is_running(path));
        let notes = stopped.filter_map(|path| Self::read(path));
        let alike = notes.filter(|note| note.server == self.server || note.spool == self.spool);
        alike.map(|note| note.world).collect()
    }

    fn read(path: &Path) -> Option<Self> {
        postcard::from_bytes(&fs::read(path).ok()?).ok()
    }

    /// The server counts as running for as long as the file that this gives is open.
    pub fn leave_in(&self, folder: &Path) -> io::Result<File> {
        let path = self.path_in(folder);
        state_folder::replace(&path, &postcard::to_stdvec(self).map_err(io::Error::other)?)?;
        let running = state_folder::create(&path.with_extension("lock"))?;
        running.lock_shared()?;
        Ok(running)
    }
}

fn is_running(note: &Path) -> bool {
    File::open(note.with_extension("lock")).is_ok_and(|lock| lock.try_lock().is_err())
}
