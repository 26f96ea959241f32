//! The spool: the only link between a game server and the rest of maplens.
//!
//! A spool is a folder of append-only files, each a row of checksummed [`Frame`]s of one run.
//! The bytes are a promise; this Rust interface serves maplens' own crates and is not.

mod bucket;
mod codec;
mod figures;
mod folder;
mod frame;
mod player_key;
mod sections;

pub use bucket::{bucket_midpoint_ns, bucket_of};
pub use codec::{Damage, FORMAT_VERSION, FrameReader, Item, RawFrame, ReadError, encode};
pub use folder::{SpoolFile, file_name, list};
pub use frame::{
    Decision, DeletedDrops, Drops, Event, EventKind, Frame, LINGER_MS, LoadOutcome, LoopShare,
    LoopTotals, MapId, MapInfo, MapTotals, Measure, PhaseTotals, Residency, Roster, RosterEntry,
    TickBuckets, WHOLE_SERVER,
};
pub use player_key::PlayerKey;
