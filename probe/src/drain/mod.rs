//! The drain: takes what the hooks have recorded, and writes it to the spool.

mod covered;
mod frame_builder;
mod host_figures;
mod intake;
mod losses;
mod pending_frame;
mod pending_stats;
mod presence;
mod stalls;
mod timeline;
mod writer;

pub(crate) use timeline::{Drain, FlushReason, Published};
