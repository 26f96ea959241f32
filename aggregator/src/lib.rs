//! Turns maplens spools and imported files into day summaries.

pub mod input;
mod names;
mod progress;
mod row;

pub use names::{MapIndex, MapTable};
pub use progress::Progress;
pub use row::{Action, Row};
