//! Lets a game server follow a maplens policy. The keeper decides, and the host does the loading.
//!
//! It reads the entries and leaves that the host already reports to its [probe](maplens_probe), and
//! records there whatever is done.
//!
//! ```
//! use maplens_keeper::{Config, Keeper, Residency};
//! use maplens_probe::Probe;
//!
//! # let folder = tempfile::tempdir()?;
//! # let [spool, policy, state] = ["spool", "policy.json", "state"].map(|name| folder.path().join(name));
//! # fn carry_out(_: maplens_keeper::Action, _: u64) -> std::io::Result<()> { Ok(()) }
//! let probe = Probe::start(maplens_probe::Config::new(spool, "map-1"))?;
//! let keeper = Keeper::start(&probe, Config::new(policy, state).active(true))?;
//! let marsh = probe.register("salt_marsh");
//! keeper.manage(&marsh, 7, Residency::Unloaded);
//!
//! // When a player arrives:
//! let admission = keeper.ensure_loaded(&marsh, |action| carry_out(action, 7))?;
//! marsh.enter(150_001);
//! drop(admission);
//!
//! // Each round:
//! while let Some(task) = keeper.next_due() {
//!     carry_out(task.action(), task.tag())?;
//!     task.done();
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Unless it is made [`active`](Config::active) the keeper is in *shadow mode*: it records what it
//! would have done, and nothing is ever due.

#![deny(missing_docs)]
#![allow(unexpected_cfgs, reason = "`maplens_loom` is set by the check that runs the models")]

mod admission;
mod bosses;
mod config;
mod keeper;
#[cfg(all(test, maplens_loom))]
mod models;
#[doc(hidden)]
pub mod raw;
mod runtime;
mod state_folder;
mod task;
mod watch;

pub use admission::{Admission, LoadError, Readiness};
pub use bosses::BossStorage;
pub use config::{Config, StartError};
pub use keeper::{Keeper, Status};
pub use maplens_spool::{Action, Residency};
pub use task::Task;
