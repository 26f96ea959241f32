//! Turns maplens spools and imported files into day summaries.
//!
//! Probes and importers report facts. They are all counted here, by one state machine, so a
//! counting rule can be mended without touching a game server.

pub mod collect;
mod count;
mod error;
pub mod import;
pub mod key_file;
pub mod live;
pub mod record;
pub mod upkeep;
pub mod watch;

pub use error::Error;
pub use maplens_input::Progress;
use maplens_input::{Action, MapIndex, MapTable, Row};

/// The world of a command or a probe that names none.
pub const DEFAULT_WORLD: &str = "default";
