//! What can go wrong in collecting and importing.

use std::path::PathBuf;

use maplens_spool::ReadError;
use maplens_store::StoreError;
use maplens_summary::Day;

/// Why collecting or importing failed.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The store refused, or failed.
    #[error(transparent)]
    Store(#[from] StoreError),
    /// A spool folder or file could not be read.
    #[error("cannot read the spool {}: {cause}", path.display())]
    Spool { path: PathBuf, cause: ReadError },
    /// Worlds never mix.
    #[error(
        "the spool {} was written for world {written:?}, not {asked:?}; leave out --world",
        path.display()
    )]
    OtherWorld {
        /// The spool file.
        path: PathBuf,
        /// The world that its probe named.
        written: String,
        /// The world that was asked for.
        asked: String,
    },
    /// A day's polls are all read with one interval.
    #[error(
        "the polls of {day} were imported with --interval {stored_s}s; use that, or add --replace \
         to import the day anew"
    )]
    OtherInterval {
        /// The day.
        day: Day,
        /// Its interval, in seconds.
        stored_s: f64,
    },
    /// The days kept would be worked out again from the wrong state.
    #[error(
        "the days before {0} have been pruned, and these rows end before the pruned ones did; \
         import all rows up to that day together, or only rows from that day on"
    )]
    Pruned(Day),
    /// Large imports are sorted on disk.
    #[error("cannot use the folder for temporary files (set TMPDIR to choose another): {0}")]
    Scratch(std::io::Error),
}
