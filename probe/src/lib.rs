//! A lock-free probe that records how a game server's maps are used and what they cost.
//!
//! The host calls *hooks* from any thread. One background thread, the *drain*, writes what they
//! record to a folder, the *spool*, which `maplens collect` reads.
//!
//! ```
//! use maplens_probe::{Config, Probe};
//!
//! # let folder = tempfile::tempdir()?;
//! # let spool = folder.path();
//! let probe = Probe::start(Config::new(spool, "map-1"))?;
//! let prontera = probe.register("prontera");
//!
//! prontera.enter(150_001);
//! let mut lap = probe.lap();
//! // The map's tick runs here.
//! lap.record(&prontera);
//! prontera.leave(150_001);
//!
//! probe.shutdown();
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Loops and phases
//!
//! A server that names its loops gets the load of each, and a [`Recorder`], which is the cheapest
//! way to record a tick. Phases say which part of a map's tick is the costly one.
//!
//! ```
//! use std::time::Duration;
//! use maplens_probe::{Host, LoopOptions, Probe, Step};
//!
//! # let probe = Probe::noop();
//! probe.declare_host(Host::new().can([Step::Evict, Step::Move]));
//! let north = probe.register_loop("north", LoopOptions::with_budget(Duration::from_millis(100)));
//! let ai = probe.register_phase("ai");
//! let maps = [probe.register("prontera"), probe.register("prt_fild08")];
//!
//! let mut round = north.begin_round();
//! for map in &maps {
//!     // The map's mobs think here.
//!     round.lap_phase(map, ai);
//!     // The rest of its tick runs here.
//!     round.lap(map);
//! }
//! drop(round);
//! ```
//!
//! # Stalls and activities
//!
//! Each round that takes too long is kept as a [`Stall`], with the maps and phases in it. A host that
//! says what it is doing gets that named too, even in a round that never ends.
//!
//! ```
//! # use maplens_probe::{Loop, Map, Phase, Probe};
//! # let probe = Probe::noop();
//! # let main = Loop::noop();
//! # let prontera = Map::noop();
//! let mut round = main.begin_round();
//! let mut script = round.enter(probe.activity("Arena::OnTimer"), &prontera, Phase::NONE);
//! let sql = "SELECT points FROM ladder WHERE name = 'Alice'";
//! let query = script.enter(probe.query_activity(sql), &prontera, Phase::NONE);
//! // The query runs here.
//! drop(query);
//! ```
//!
//! # What it costs the host
//!
//! No hook allocates, waits, makes a system call or panics. The hooks are the methods of [`Lap`],
//! [`Loop`] and [`Recorder`], those of [`Map`] but `release`, and [`Probe`]'s `idle`, `active`,
//! `ignore`, `unignore`, `server_tick`, `server_pause`, `lap`, `set_gc_pause_total` and the three that give an
//! [`Activity`]. Registering and releasing take a short lock and allocate, but never wait for the
//! disk. What cannot be recorded is dropped, and counted in [`Health`].
//!
//! [`Probe::noop`] and [`Map::noop`] record nothing, so a host needs no `Option` to switch it off.
//!
//! # Simulations and tests
//!
//! Under a [`VirtualClock`] there is no drain thread: the caller moves time and flushes.
//!
//! ```
//! use std::time::{Duration, UNIX_EPOCH};
//! use maplens_probe::{Config, Probe, VirtualClock};
//!
//! # let folder = tempfile::tempdir()?;
//! # let spool = folder.path();
//! let clock = VirtualClock::new(UNIX_EPOCH + Duration::from_secs(1_800_000_000));
//! let probe = Probe::start(Config::new(spool, "map-1").virtual_clock(&clock))?;
//! let field = probe.register("prt_fild08");
//!
//! field.enter("Alice");
//! field.tick_weighted(Duration::from_micros(40), 9_000);
//! clock.advance(Duration::from_secs(900));
//! probe.flush();
//! assert_eq!(probe.players_by_map(), [("prt_fild08".to_owned(), 1)]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![deny(missing_docs)]
#![allow(unexpected_cfgs, reason = "`maplens_loom` is set by the check that runs the models")]

// No module uses one of a later group. First, plain values.
mod clock;
mod config;
mod cost;
mod health;
mod options;
mod player_id;
mod sync;
mod threads;
mod zeroed;

// Lock-free structures.
mod activity;
mod buckets;
mod cell;
mod event;
mod queue;
mod ring;
mod ring_entry;
mod stall;
mod tap_queue;

// What the hooks share with the drain.
mod link;
mod loop_state;
mod registry;

// The drain, and the host's handles.
mod drain;
mod driver;
mod lap;
mod loops;
mod map;
mod probe;
mod recorder;

#[cfg(test)]
mod driver_tests;
#[cfg(all(test, maplens_loom))]
mod models;
#[doc(hidden)]
pub mod raw;
#[doc(hidden)]
#[allow(missing_docs, reason = "no host uses it")]
pub mod tap;

pub use activity::Activity;
pub use clock::VirtualClock;
pub use config::{Config, StartError};
pub use cost::Phase;
pub use health::Health;
pub use lap::Lap;
pub use loops::Loop;
pub use map::Map;
pub use maplens_spool::{Host, LoadOutcome, Stall, StallCause, Step, Steps};
pub use options::{LoopOptions, MapOptions};
pub use player_id::PlayerId;
pub use probe::Probe;
pub use recorder::{ActivityScope, Recorder};
