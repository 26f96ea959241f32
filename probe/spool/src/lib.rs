//! The spool, which is the only link between a game server and the rest of maplens, and the words
//! that both sides share.
//!
//! A spool is a folder of append-only files, each a row of checksummed [`Frame`]s of one run.
//! Its bytes stay readable for ever. This Rust interface serves maplens' own crates, and may change.

mod bucket;
mod codec;
mod figures;
mod folder;
mod frame;
mod host;
mod keeper;
#[cfg(feature = "compare")]
mod map_name;
mod player_key;
mod sections;
mod stall;
#[cfg(feature = "compare")]
mod time;
mod timeouts;

pub use bucket::{bucket_midpoint_ns, bucket_of};
pub use codec::{Damage, FORMAT_VERSION, FrameReader, Item, RawFrame, ReadError, encode};
pub use folder::{SpoolFile, create_folder, file_name, list, private_file};
pub use frame::{
    Decision, DeletedDrops, DeletedFrames, Drops, Event, EventKind, Frame, LINGER_MS, LoadOutcome,
    LoopShare, LoopTotals, MapId, MapInfo, MapTotals, Measure, PhaseTotals, Residency, Roster,
    RosterEntry, TickBuckets, WHOLE_SERVER,
};
pub use host::{Host, Preset, Step, Steps, UnknownPreset};
pub use keeper::{Action, Figure, KeeperNote, KeeperReport, Promise};
#[cfg(feature = "compare")]
pub use map_name::{MAX_NAME_CHARS, MapName, NameError, checked_name};
pub use player_key::PlayerKey;
pub use stall::{
    ACTIVITY_SEPARATOR, ActivityCost, ActivityTotals, HUNG_AFTER_NS, LOAD_PHASE, RESPAWN_PHASE,
    SHORTEST_STALL_NS, Stall, StallCause, StallReport, StallsLeftOut, stall_threshold_ns,
};
#[cfg(feature = "compare")]
pub use time::{
    DAY_MS, HOUR_MS, MINUTE_MS, QUARTER_MS, Quarter, SAME_VISIT_MS, Span, Timestamp, millis,
    minutes,
};
pub use timeouts::{NEVER, Timeouts};
