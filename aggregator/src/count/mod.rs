//! The counting rules. Every source of facts goes through the one [`Tracker`].

mod frame_sections;
mod frames;
mod log;
mod map_state;
mod polls;
mod tally;
mod tracker;

pub(crate) use frames::{FrameCounter, add_drops, storable};
pub(crate) use log::LogCounter;
pub(crate) use polls::PollCounter;
pub(crate) use tally::Tally;
use tracker::{Knowledge, Place, Tracker};
