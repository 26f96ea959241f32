//! Which maps are used, and what they cost.

pub mod activities;
pub mod expensive;
pub mod export;
pub mod lists;
pub mod map_usage;
pub mod never_visited;
pub mod outages;
pub mod players;
mod rows;
pub mod sentences;
pub mod status;
