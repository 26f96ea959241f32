//! The probe, tested through its public interface and the spool that it leaves.
#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod activities;
mod clocks;
mod codec;
mod disk;
mod every_hook;
mod frames;
#[cfg(unix)]
mod kills;
mod loops;
mod memory;
mod rig;
mod roster;
mod stalls;
#[cfg(target_os = "linux")]
mod stalls_live;
#[cfg(target_os = "linux")]
mod system_calls;
mod threads;
mod ticks;

use maplens_probe::{LoadOutcome, Loop, LoopOptions, Map, Phase, Probe};
