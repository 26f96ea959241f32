//! Reads operators' files as they come: event logs, polls, stays, counts and catalogs.
//!
//! Bytes become text (`text`), text becomes records with named cells (`table`), and each kind of
//! file gives those cells their meaning. The report says which column was taken for what. Where
//! two readings fit and differ, the file is refused with the flag that settles it.

mod catalog;
mod counts;
mod empty_polls;
mod error;
mod event_name;
mod events;
mod history;
mod instances;
mod kill_values;
mod limits;
mod look_alikes;
mod names;
mod number;
mod players;
mod presence;
mod progress;
mod repeats;
mod report;
mod rivals;
mod row;
mod servers;
mod spacing;
mod stated;
mod stays;
mod stream;
mod table;
mod text;
mod time;
mod tree;

use std::time::Duration;

use chrono_tz::Tz;
use maplens_spool::PlayerKey;
use maplens_summary::Calendar;

pub use catalog::read_catalog;
pub use encoding_rs::Encoding;
pub use error::InputError;
pub use history::read_history;
pub use kill_values::KillValue;
pub use names::{MapIndex, MapTable};
pub use progress::Progress;
pub use report::ReadReport;
pub use row::{Action, Qualifiers, Row, instance_hash};
pub use servers::DEFAULT_SERVER;
pub use spacing::{PollTimes, Spacing, begins_new_poll, stands_until_next};
pub use stream::{EventSink, StreamedEvent, read_event_lines};
pub use table::Field;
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
    /// The heading of each column that a flag names; `none` where the file has no such column.
    pub named_columns: Vec<(Field, String)>,
    /// One SELECT over the table `rows`, whose result is read in place of the file.
    pub query: Option<String>,
}

/// How to read a history.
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
    /// The time between polls.
    pub interval: Option<Duration>,
    /// Count and list bad rows instead of stopping at the first.
    pub skip_bad_rows: bool,
    /// An event log has no event column: each row is a player's move to a map.
    pub rows_are_moves: bool,
    /// Without it, a number is a count unless it looks like an id.
    pub kill_value: Option<KillValue>,
    /// Globs for the ids or names of bots and staff.
    pub ignored_players: Vec<String>,
    /// The server of rows that name none.
    pub default_server: Option<String>,
}

/// How to read a catalog.
#[derive(Clone, Debug, Default)]
pub struct CatalogOptions {
    pub form: FileForm,
    /// Read a server tree's pre-renewal files instead of its renewal ones.
    pub pre_renewal: bool,
    /// The respawn delay from which a tree's boss-class monster is a boss; an hour without it.
    pub boss_respawn: Option<Duration>,
    /// Count and list bad rows instead of stopping at the first.
    pub skip_bad_rows: bool,
}

/// Takes each row, in file order, with its server's checked name.
pub type RowSink<'a> = dyn FnMut(&str, Row) -> std::io::Result<()> + 'a;
