//! What has gone wrong, in the game's hosting or in its recording.

pub mod audit;
pub mod check;
mod rows;
