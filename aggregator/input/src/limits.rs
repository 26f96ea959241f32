//! Bounds on what a file may hold: far above real use, and low enough to refuse a wrong file fast.

use std::ops::RangeInclusive;

/// The longest line, or quoted row of several lines.
pub const MAX_LINE_BYTES: usize = 1 << 20;

/// The header must be among this many first lines that are not blank.
pub const MAX_HEADER_LINE: usize = 50;

/// In a file that a query reads.
pub const MAX_COLUMNS: usize = 10_000;

/// How far past the present a row may be dated: more than a wrong time zone can cause.
pub const MAX_HOURS_AHEAD: i64 = 24;

/// Different maps in one import.
pub const MAX_MAPS: usize = 1_000_000;

/// Different servers in one file.
pub const MAX_SERVERS: usize = 10_000;

/// From a file's earliest row to its latest. Each day between them may become rows in the store.
pub const MAX_SPAN_DAYS: i64 = 3660;

/// No MMO is older, and a time outside these years is nearly always a misread one.
pub const YEARS: RangeInclusive<i32> = 1990..=2099;

/// In one row of counts. A larger number is an id or an amount of something else.
pub const MAX_PLAYERS_ON_A_MAP: u64 = 1_000_000;

/// The longest tick, load or piece of work.
pub const MAX_DURATION_HOURS: u64 = 24;

/// The most that a gzip file may hold.
pub const MAX_UNPACKED_BYTES: u64 = 64 << 30;

/// Logs shrink 5 to 50 times. Only one line repeated without end shrinks more than this.
pub const MAX_UNPACK_RATIO: u64 = 200;

/// A file may unpack to this size whatever its ratio.
pub const UNPACK_ALLOWANCE_BYTES: u64 = 32 << 20;

/// How many skipped rows are listed one by one.
pub const MAX_LISTED_ROWS: u64 = 20;

/// The largest file of a server tree. Map caches, the largest, are a few megabytes.
pub const MAX_TREE_FILE_MIB: u64 = 256;

/// How many configuration files a server tree may pull in, counting repeats.
pub const MAX_TREE_IMPORTS: usize = 1000;
