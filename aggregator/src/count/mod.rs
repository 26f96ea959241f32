//! The counting rules. Every source of facts goes through the one [`Tracker`].

mod conflicts;
mod frame_sections;
mod frame_stalls;
mod frames;
mod log;
mod log_stalls;
mod map_state;
mod polls;
mod stays;
mod tally;
mod tracker;

pub(crate) use conflicts::Conflicts;
pub(crate) use frames::{FrameCounter, add_drops, storable};
pub(crate) use log::LogCounter;
pub(crate) use polls::{PollCounter, Polling};
pub(crate) use stays::StayCounter;
pub(crate) use tally::Tally;
use tracker::{Knowledge, Place, Tracker};
