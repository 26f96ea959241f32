//! Getting a player onto a map that may not be loaded.

use std::fmt;
use std::sync::Arc;

use maplens_spool::MapId;

use crate::runtime::{Need, Runtime};
use crate::{Action, Task};

/// Keeps a map from being evicted or unloaded. Drop it after the player's
/// [`enter`](maplens_probe::Map::enter) has been reported.
#[must_use = "once it is dropped, the map may be unloaded"]
pub struct Admission {
    runtime: Arc<Runtime>,
    map: MapId,
}

/// What stands between a player and a map.
#[derive(Debug)]
#[must_use]
pub enum Readiness {
    /// Nothing: let them in.
    Ready,
    /// The map has a task under way. Ask again later.
    Wait,
    /// Do this load or respawn, and ask again.
    Load(Task),
    /// The map has been released.
    Gone,
}

impl Readiness {
    pub(crate) fn of(runtime: &Arc<Runtime>, map: MapId) -> Self {
        let need = runtime.lock().need(map, true);
        match need {
            Need::Nothing => Self::Ready,
            Need::Wait => Self::Wait,
            Need::Task(handout) => Self::Load(Task::new(runtime, handout)),
            Need::NotManaged => Self::Gone,
        }
    }
}

/// Why a player could not be admitted.
#[derive(Debug, thiserror::Error)]
pub enum LoadError<E> {
    /// The keeper was never given the map, or it has been released.
    #[error("the keeper does not manage this map")]
    NotManaged,
    /// The host's own load failed. It may be tried again.
    #[error(transparent)]
    Failed(E),
}

impl Admission {
    pub(crate) fn new(runtime: &Arc<Runtime>, map: MapId) -> Option<Self> {
        let is_managed = runtime.lock().hold(map);
        is_managed.then(|| Self { runtime: Arc::clone(runtime), map })
    }

    /// Never waits for a load. Of all who ask, one at a time is told to load.
    pub fn readiness(&self) -> Readiness {
        Readiness::of(&self.runtime, self.map)
    }

    pub(crate) fn wait<E>(
        self,
        load: impl FnOnce(Action) -> Result<(), E>,
    ) -> Result<Self, LoadError<E>> {
        let task = match self.runtime.wait_for_turn(self.map) {
            Need::Nothing => return Ok(self),
            Need::Task(handout) => Task::new(&self.runtime, handout),
            Need::Wait | Need::NotManaged => return Err(LoadError::NotManaged),
        };
        if let Err(error) = load(task.action()) {
            task.fail();
            return Err(LoadError::Failed(error));
        }
        if task.done() { Ok(self) } else { Err(LoadError::NotManaged) }
    }
}

impl Drop for Admission {
    fn drop(&mut self) {
        self.runtime.lock().let_go(self.map);
    }
}

impl fmt::Debug for Admission {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Admission").field(&self.map).finish()
    }
}
