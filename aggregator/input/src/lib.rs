//! Reads operators' files as they come: event logs, polls and catalogs.
//!
//! Bytes become lines, lines become records with named cells, and each kind of file gives those
//! cells their meaning. Nothing is guessed in silence: a reading that could be wrong is either
//! refused or named in the report's notes.

mod catalog;
mod error;
mod event_name;
mod events;
mod history;
mod limits;
mod look_alikes;
mod names;
mod number;
mod presence;
mod progress;
mod report;
mod row;
mod servers;
mod table;
mod text;
mod time;
mod tree;

use maplens_probe::spool::PlayerKey;
use maplens_summary::Calendar;

pub use catalog::read_catalog;
pub use error::InputError;
pub use events::read_events;
pub use names::{MapIndex, MapTable};
pub use presence::read_presence;
pub use progress::Progress;
pub use report::ReadReport;
pub use row::{Action, Row};
pub use text::{TextFile, read_text};

/// How to read an event log or a poll file.
#[derive(Clone, Debug)]
pub struct ReadOptions {
    /// Gives the zone of times that name none.
    pub calendar: Calendar,
    /// Hashes the player ids.
    pub player_key: PlayerKey,
    /// A strftime pattern for the times; without one, their form is recognised.
    pub time_format: Option<String>,
    /// Count and list bad rows instead of stopping at the first.
    pub skip_bad_rows: bool,
    /// The name of the time column, if it is not a common one.
    pub time_column: Option<String>,
    /// The name of the player column, if it is not a common one.
    pub player_column: Option<String>,
    /// The name of the map column, if it is not a common one.
    pub map_column: Option<String>,
    /// The server of rows that name none.
    pub default_server: String,
}

/// How to read a catalog.
#[derive(Clone, Debug, Default)]
pub struct CatalogOptions {
    /// Read a server tree's pre-renewal files instead of its renewal ones.
    pub pre_renewal: bool,
    /// Count and list bad rows instead of stopping at the first.
    pub skip_bad_rows: bool,
    /// The name of the map column, if it is not a common one.
    pub map_column: Option<String>,
}

/// Takes each row, in file order, with its server's checked name.
pub type RowSink<'a> = dyn FnMut(&str, Row) -> std::io::Result<()> + 'a;
