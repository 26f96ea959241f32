//! The drain's side of stalls: it watches rounds as they run, and explains the long ones.

mod causes;
mod explain;
mod looks;
mod pending;
mod thread_times;
mod watcher;

pub(super) use pending::PendingStalls;
pub(super) use watcher::Watcher;
