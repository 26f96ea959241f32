//! Summaries as the bytes of a row's binary columns.
//!
//! A blob is the fields of format 1, then any number of [sections](sections). So a row of format 1
//! is a row of format 2 that has no sections.
//!
//! Summaries are read back from the blobs; the plain figures beside them are for SQL. A blob is
//! postcard of types in `store/summary`, so the order of their fields and variants is the format.
//!
//! Any number of *sections* may follow those fields: each a varint tag, a varint length and that
//! many bytes of postcard. A reader skips tags that it does not know, and takes a missing section
//! as empty, so additions need no new version. (A maplens that rewrites a row keeps only the
//! sections that it knows.) The tags are in `store/src/blobs`.
//!
//! | table | column | holds | sections |
//! |---|---|---|---|
//! | `map_days` | `totals` | `Totals`, and the intervals in which the map was occupied | Cost by phase; the mobs' memory |
//! | | `sketches` | The players (hashes up to 4,096, then a HyperLogLog of 2^14 registers) and the occupied buckets of an HDR histogram of ticks | |
//! | | `quarters` | Players and cost by quarter hour | Each named loop's share of the cost |
//! | | `lifecycle` | Loads, evictions and unloads, and the intervals that they bound | The keeper's decisions; how many arrived together at an empty map |
//! | | `transitions` | Arrivals by the map that the player left within the minute before, on the same server | Moves |
//! | `server_days` | `totals` | The running and observed intervals, drops, stray leaves and the poll interval | The host's abilities; whether it is a gateway; loops' budgets and threads; whether polls gave saved maps; the times of polls; when moves were kept; which player keys were used; the longest stays; frames lost to damage; the policies in force, their promises and their problems; the host's own time-outs; resident memory |
//! | | `quarters` | The unnamed loop's rounds, and drops, by quarter hour | Named loops' rounds; stalls; the cost of activities |
//! | `journal` | `row_keys`, and those of `map_days` | The keys and blobs of one commit's server and map rows, each column compressed with zstd. Histograms are the steps between their buckets, then the counts. While a server's day has rows here, its blobs in the two tables above are empty. | |
//! | `import_sources` | `content` | The outlines of imported files, removed days, and the limits on silences and stays (`aggregator/src/import/source.rs`) | |
//! | `imported_rows` | `content` | Imported rows (`aggregator/input/src/row.rs`), compressed with zstd | |

mod map_day;
mod phases;
mod sections;
mod server_day;

use maplens_summary::{Merge, Parts};

use crate::{Result, StoreError};

/// Most blobs of a quiet map fit in this, and so are allocated once.
const SHORT_BLOB_BYTES: usize = 64;

/// A binary column. A question fetches only the ones that hold what it wants.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Blob {
    Totals,
    Sketches,
    /// The same in the journal, laid out to compress well: histograms are most of a commit.
    JournalSketches,
    Quarters,
    Lifecycle,
    Transitions,
}

impl Blob {
    pub(crate) fn column(self) -> &'static str {
        match self {
            Self::Totals => "totals",
            Self::Sketches | Self::JournalSketches => "sketches",
            Self::Quarters => "quarters",
            Self::Lifecycle => "lifecycle",
            Self::Transitions => "transitions",
        }
    }

    pub(crate) fn in_journal(self) -> Self {
        if self == Self::Sketches { Self::JournalSketches } else { self }
    }

    fn holds_any_of(self, parts: Parts) -> bool {
        match self {
            Self::Totals => true,
            Self::Sketches | Self::JournalSketches => parts.sketches,
            Self::Quarters => parts.quarters || parts.loops || parts.phases,
            Self::Lifecycle => parts.lifecycle || parts.decisions,
            Self::Transitions => parts.transitions || parts.moves,
        }
    }
}

/// The names of some columns, for a `SELECT`.
pub(crate) fn column_list(blobs: &[Blob]) -> String {
    blobs.iter().map(|blob| blob.column()).collect::<Vec<_>>().join(", ")
}

/// A summary that is stored in blobs.
pub(crate) trait InBlobs: Default + Merge {
    /// Its columns, in the table's order. `Totals` is first.
    const BLOBS: &[Blob];

    /// Empty for a blob that is not one of its own.
    fn encode(&self, blob: Blob) -> Vec<u8>;

    /// Fills in what one blob holds of the wanted parts.
    fn decode(&mut self, blob: Blob, bytes: &[u8], parts: Parts) -> postcard::Result<()>;

    fn blobs_for(parts: Parts) -> Vec<Blob> {
        Self::BLOBS.iter().copied().filter(|blob| blob.holds_any_of(parts)).collect()
    }

    fn from_blobs<'b>(
        blobs: impl IntoIterator<Item = Result<(Blob, &'b [u8])>>,
        parts: Parts,
    ) -> Result<Self> {
        let mut summary = Self::default();
        for blob in blobs {
            let (blob, bytes) = blob?;
            summary.decode(blob, bytes, parts)?;
        }
        Ok(summary)
    }
}

impl From<postcard::Error> for StoreError {
    fn from(error: postcard::Error) -> Self {
        Self::Damaged(format!("a summary cannot be read: {error}"))
    }
}

pub(crate) fn encoded(value: &impl serde::Serialize) -> Vec<u8> {
    appended(value, Vec::with_capacity(SHORT_BLOB_BYTES))
}

fn appended(value: &impl serde::Serialize, blob: Vec<u8>) -> Vec<u8> {
    postcard::to_extend(value, blob).expect("summaries always serialise")
}
