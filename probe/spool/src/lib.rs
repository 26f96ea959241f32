//! The spool, which is the only link between a game server and the rest of maplens, and the words
//! that both sides share.
//!
//! A spool is a folder of append-only files, each a row of checksummed [`Frame`]s of one run.
//! Its bytes stay readable for ever. This Rust interface serves maplens' own crates, and may change.
//!
//! # Format 2
//!
//! A file is a row of frames. A collector reads formats 1 and 2. It refuses a newer one than it
//! knows and says to upgrade, so upgrade collectors before game servers. Every format keeps this
//! little-endian header:
//!
//! | offset | bytes | field |
//! |---|---|---|
//! | 0 | 4 | `MLSP` |
//! | 4 | 2 | format version |
//! | 6 | 8 | run, a random number |
//! | 14 | 8 | sequence number, from 0, counting lost frames too |
//! | 22 | 4 | the payload's length |
//! | 26 | 4 | the payload's CRC-32 |
//! | 30 | 4 | the CRC-32 of the 30 bytes before |
//!
//! The payload is the fields of `Frame` in the postcard encoding, followed by its totals and
//! histograms as a row of varints. Format 1 ends there. Format 2 goes on with sections: each is a
//! varint tag, a varint length and that many bytes of postcard. Empty ones are left out, and a
//! reader skips tags that it does not know.
//!
//! | tag | section |
//! |---|---|
//! | 1 | What the host has declared |
//! | 2 | Each named loop's rounds, and its part of each map's totals |
//! | 3 | Each phase's part of each map's cost |
//! | 4 | The mobs' part of each map's memory, written as a gauge is |
//! | 5, 32 | What was lost with the files that this probe deleted: drops by server, and frames by run |
//! | 6 | The keeper's decisions |
//! | 30 | Stalls: those that ended, those still going on, and the count of any left out |
//! | 31 | What each timed activity cost, by map |
//! | 50 | The host's own time-outs |
//! | 51 | The keeper's policy, what that promises, and why its file cannot be used |
//! | 52 | The process's resident memory |
//! | 53 | Whether each map has a process of its own |
//!
//! | part | written |
//! |---|---|
//! | Timed events: presence, loads, evictions, bosses | every frame |
//! | Each map's tick count, total and maximum, its counters, and gauges that changed | every frame |
//! | Tick histograms, 32 buckets an octave | every five minutes, and before a gap, a new content version or the end |
//! | The roster (who is where), all live maps and every gauge | at the start of a file, every five minutes, and after a gap or a drop |
//! | Counts of what was dropped | the next frame that reaches the disk |
//!
//! A frame covers one flush interval, and is cut short at each quarter hour and at a change of
//! content version. A file opens with a frame of no length that holds the roster, which the next
//! frame repeats.
//!
//! A player is the SipHash-2-4 of their id as text, with numbers in decimal. The key is the 128-bit
//! SipHash-2-4 of the world's `player_key` under a key of zeros, or is itself zeros if there is
//! none.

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
