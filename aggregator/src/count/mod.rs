//! The counting rules. Every source of facts goes through the one [`Tracker`].

mod conflicts;
mod day_summaries;
mod frame_sections;
mod frame_stalls;
mod frames;
mod log;
mod log_stalls;
mod map_state;
mod open_stays;
mod polls;
mod seen_better;
mod stays;
mod tracker;

pub(crate) use conflicts::Conflicts;
pub(crate) use day_summaries::DaySummaryBuilder;
pub(crate) use frames::{FrameCounter, add_drops, storable};
pub(crate) use log::LogCounter;
pub(crate) use open_stays::TrustLimits;
pub(crate) use polls::{PollCounter, Polling};
pub(crate) use seen_better::{SeenBetter, SeenFigure};
pub(crate) use stays::StayCounter;
use tracker::{Knowledge, Place, Tracker};
