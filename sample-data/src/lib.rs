//! A seeded simulator of a game world, for the maplens demo, tests and benchmarks.
//!
//! It drives the real probe under a virtual clock, and returns the [`Truth`]: what it planted and
//! what it counted, against which reports can be checked.
//!
//! ```
//! use maplens_sample::{Simulation, SimulationError};
//!
//! # let folder = tempfile::tempdir()?;
//! # let spool = folder.path();
//! let simulation = Simulation { days: 1, ..Simulation::small() };
//! let truth = simulation.run(spool, |_days_done| Ok::<_, SimulationError>(()))?;
//! assert_eq!(truth.maps.len(), 80);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod attendance;
mod bosses;
mod cost;
mod crowd;
mod engine;
mod freezes;
mod host;
mod itinerary;
mod names;
mod planted;
mod schedule;
mod simulation;
mod truth;
mod world;

pub use simulation::{Simulation, SimulationError};
pub use truth::{MapTruth, StallTruth, Truth};
