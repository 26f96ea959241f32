//! Turns maplens spools and imported files into day summaries.
//!
//! Probes and importers report facts. They are all counted here, by one state machine, so a
//! counting rule can be mended without touching a game server.

pub mod collect;
mod count;
mod error;
pub mod import;
pub mod input;
pub mod live;
mod names;
mod progress;
mod row;
pub mod watch;

pub use error::Error;
pub use names::{MapIndex, MapTable};
pub use progress::Progress;
pub use row::{Action, Row};

/// The world of a command or a probe that names none.
pub const DEFAULT_WORLD: &str = "default";
