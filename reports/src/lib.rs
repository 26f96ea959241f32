//! Answers and advice from maplens day summaries.
//!
//! Stored days are folded into a [`History`]. Each question is a pure function from that to a
//! [`Report`](render::Report), which [`render`] writes in any format.

pub mod advice;
pub mod capacity;
mod globs;
pub mod history;
pub mod html;
pub mod render;
mod settings;
mod suggest;
pub mod units;
pub mod usage;

pub use globs::Globs;
pub use history::History;
pub use settings::{Baseline, Policy, Settings};
pub use suggest::did_you_mean;
