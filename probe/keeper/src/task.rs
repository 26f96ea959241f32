//! Work that the keeper asks of the host.

use std::fmt;
use std::sync::Arc;

use maplens_probe::Map;

use crate::Action;
use crate::runtime::{Handout, Outcome, Runtime};

/// One step for the host to take, on any thread. Until it ends, its map gets no other task and
/// admits nobody.
///
/// Dropping it is a [`refuse`](Self::refuse), or during a panic a [`fail`](Self::fail).
#[must_use = "dropping a task refuses it"]
pub struct Task {
    /// `None` once it has ended.
    pub(crate) runtime: Option<Arc<Runtime>>,
    pub(crate) handout: Handout,
}

impl Task {
    pub(crate) fn new(runtime: &Arc<Runtime>, handout: Handout) -> Self {
        Self { runtime: Some(Arc::clone(runtime)), handout }
    }

    /// What to do.
    pub fn action(&self) -> Action {
        self.handout.action
    }

    /// The map to do it to.
    pub fn map(&self) -> &Map {
        &self.handout.map
    }

    /// The number under which the host gave that map to [`manage`](crate::Keeper::manage).
    pub fn tag(&self) -> u64 {
        self.handout.tag
    }

    /// It was carried out, which the probe records. False for a load that had been given up, or a
    /// map that was released: discard what was loaded.
    pub fn done(mut self) -> bool {
        self.end(Outcome::Done)
    }

    /// The map is as it was. The keeper asks again in a minute; a player may ask at once.
    pub fn refuse(self) {}

    /// It went wrong. A load can be tried again. An eviction or an unload counts as done, so that
    /// the next player has the map restored.
    pub fn fail(mut self) {
        self.end(Outcome::Failed);
    }

    fn end(&mut self, outcome: Outcome) -> bool {
        let Handout { id, ticket, .. } = self.handout;
        self.runtime.take().is_some_and(|runtime| runtime.finish(id, ticket, outcome))
    }
}

impl Drop for Task {
    fn drop(&mut self) {
        self.end(if std::thread::panicking() { Outcome::Failed } else { Outcome::Refused });
    }
}

impl fmt::Debug for Task {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Task({:?}, tag {})", self.action(), self.tag())
    }
}
