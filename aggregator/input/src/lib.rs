//! Reads operators' files as they come: event logs, polls, stays, counts and catalogs.
//!
//! Bytes become text (`text`), text becomes records with named cells (`table`), and each kind of
//! file gives those cells their meaning. Nothing is guessed in silence: a reading that could be
//! wrong is either refused or named in the report's notes.

mod catalog;
mod counts;
mod error;
mod event_name;
mod events;
mod history;
mod limits;
mod look_alikes;
mod names;
mod number;
mod players;
mod presence;
mod progress;
mod report;
mod row;
mod servers;
mod stays;
mod table;
mod text;
mod time;
mod tree;

use chrono_tz::Tz;
use maplens_spool::PlayerKey;
use maplens_summary::Calendar;

pub use catalog::read_catalog;
pub use encoding_rs::Encoding;
pub use error::InputError;
pub use history::read_history;
pub use names::{MapIndex, MapTable};
pub use progress::Progress;
pub use report::ReadReport;
pub use row::{Action, Qualifiers, Row, instance_hash};
pub use text::{TextFile, read_text};

/// What the rows of a history are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HistoryKind {
    /// An event log.
    Events,
    /// A row for each player at each poll.
    Presence,
    /// A row for each time that a player was on a map.
    Stays,
    /// A row for each map at each poll.
    Counts,
}

/// What the user says of a file that the file itself does not.
#[derive(Clone, Debug, Default)]
pub struct FileForm {
    /// Without one, it is guessed.
    pub encoding: Option<&'static Encoding>,
    /// Headings for a file that has none.
    pub columns: Option<Vec<String>>,
}

/// How to read a history. A column needs naming only if it has no common name.
#[derive(Clone, Debug)]
pub struct ReadOptions {
    pub form: FileForm,
    /// The store's calendar, whose zone is that of times that name none.
    pub calendar: Calendar,
    /// Takes the place of that zone.
    pub input_zone: Option<Tz>,
    /// Hashes the player ids.
    pub player_key: PlayerKey,
    /// A strftime pattern for the times; without one, their form is recognised.
    pub time_format: Option<String>,
    /// Count and list bad rows instead of stopping at the first.
    pub skip_bad_rows: bool,
    pub time_column: Option<String>,
    pub exit_column: Option<String>,
    pub player_column: Option<String>,
    pub map_column: Option<String>,
    pub count_column: Option<String>,
    /// Says whether the player is idle or, in counts, how many are.
    pub idle_column: Option<String>,
    /// Globs for the ids or names of bots and staff.
    pub ignored_players: Vec<String>,
    /// The server of rows that name none.
    pub default_server: String,
}

/// How to read a catalog.
#[derive(Clone, Debug, Default)]
pub struct CatalogOptions {
    pub form: FileForm,
    /// Read a server tree's pre-renewal files instead of its renewal ones.
    pub pre_renewal: bool,
    /// Count and list bad rows instead of stopping at the first.
    pub skip_bad_rows: bool,
    pub map_column: Option<String>,
}

/// Takes each row, in file order, with its server's checked name.
pub type RowSink<'a> = dyn FnMut(&str, Row) -> std::io::Result<()> + 'a;
