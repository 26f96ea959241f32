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
        "the polls of {day} were imported with --interval {stored_s}s; use that, or import all \
         of that day anew with --replace"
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
    /// One's `stop` would end the other's stays.
    #[error(
        "these look like the logs of two servers, both taken for {server:?}: one starts or stops at \
         {at}, while the other goes on. Import each with its own --server NAME, or add --replace \
         if this file corrects the other"
    )]
    TwoServers { server: String, at: String },
    /// The later would erase the earlier.
    #[error(
        "another file of server {server:?} has another count for {map:?} in the poll of {at}. If \
         they are of two servers, import each with its own --server NAME, or add --replace if \
         this file corrects the other"
    )]
    TwoCounts { server: String, map: String, at: String },
    /// The same rows would look new.
    #[error(
        "server {server:?} has rows from {at} on that were imported under another player key, so \
         these would count twice. Give that key with --player-key, or add --replace"
    )]
    OtherPlayerKey { server: String, at: String },
    /// It is more likely forgotten than meant.
    #[error(
        "the players of world {0:?} were hashed under a player key. Give it with --player-key; to \
         import without one from now on, give an empty one"
    )]
    NoPlayerKey(String),
    /// Players hashed under another secret would match none that are stored.
    #[error(
        "the players of world {world:?} are hashed under a secret that {} does not hold. Copy \
         {made_at} there from the machine that first wrote this world, or name a copy with \
         --key-file. If it is lost for good, run `maplens db new-key`",
        path.display()
    )]
    NoKeyFile { world: String, path: PathBuf, made_at: String },
    /// The key file cannot be read or written.
    #[error("cannot use the key file {} (--key-file names another): {cause}", path.display())]
    KeyFile { path: PathBuf, cause: std::io::Error },
    /// Large imports are sorted on disk.
    #[error("cannot use the folder for temporary files (set TMPDIR to choose another): {0}")]
    Scratch(std::io::Error),
}
