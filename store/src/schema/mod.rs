//! The tables, described once for both back ends.
//!
//! Blobs hold the summaries and are all that maplens reads back. The plain figures beside them are
//! written for people, SQL and dashboards.

mod ddl;
pub(crate) mod views;

use Kind::{Blob, Date, Flag, Integer, Name, Real, Time, Word};
pub use ddl::Dialect;

/// The newest schema that this build reads, and the one that it writes.
pub const SCHEMA_VERSION: i64 = 3;

const MAX_WORD_CHARS: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Flag,
    Integer,
    Real,
    /// Text of at most `MAX_NAME_CHARS`, compared exactly.
    Name,
    /// A word of our own, of at most `MAX_WORD_CHARS`: short enough to join two names in a key.
    Word,
    Blob,
    Date,
    /// An instant in UTC, to the millisecond.
    Time,
}

#[derive(Debug)]
pub(crate) struct Column {
    pub(crate) name: &'static str,
    pub(crate) kind: Kind,
    pub(crate) nullable: bool,
    /// The schema version that added it. Later columns come last, and a table is as old as its first.
    pub(crate) since: i64,
}

#[derive(Debug)]
pub(crate) struct Table {
    pub(crate) name: &'static str,
    /// The columns by which SQL Server keeps its rows in order. They need not be unique: the
    /// names that would make them so are too wide for a key, and writers take turns.
    pub(crate) order: &'static [&'static str],
    pub(crate) columns: &'static [Column],
}

impl Table {
    pub(crate) fn column_names(&self) -> Vec<&'static str> {
        self.columns.iter().map(|column| column.name).collect()
    }

    pub(crate) fn exists_in(&self, version: i64) -> bool {
        self.columns[0].since <= version
    }

    /// The columns that it has in a store of some version, for a `SELECT`.
    pub(crate) fn columns_in(&self, version: i64) -> String {
        let columns = self.columns.iter().filter(|column| column.since <= version);
        columns.map(|column| column.name).collect::<Vec<_>>().join(", ")
    }
}

const fn column(name: &'static str, kind: Kind) -> Column {
    Column { name, kind, nullable: false, since: 1 }
}

const fn nullable(name: &'static str, kind: Kind) -> Column {
    Column { name, kind, nullable: true, since: 1 }
}

const fn since(version: i64, column: Column) -> Column {
    Column { since: version, ..column }
}

pub(crate) const TABLES: [&Table; 16] = [
    &STORE_INFO,
    &WORLDS,
    &MAPS,
    &MAP_DAYS,
    &SERVER_DAYS,
    &JOURNAL,
    &OBSERVED_SPANS,
    &STALL_REPORTS,
    &PLAYER_DAYS,
    &MAP_FLOWS,
    &RUN_MAPS,
    &BOSS_EVENTS,
    &COLLECTED_FRAMES,
    &IMPORTED_ROWS,
    &IMPORT_SOURCES,
    &MAP_ALIASES,
];

/// One row.
pub(crate) const STORE_INFO: Table = Table {
    name: "store_info",
    order: &[],
    columns: &[column("schema_version", Integer), column("timezone", Name)],
};

/// A row for each world that holds player hashes.
pub(crate) const WORLDS: Table = Table {
    name: "worlds",
    order: &["world"],
    columns: &[
        column("world", Name),
        column("key_fingerprint", Integer),
        since(3, nullable("key_file_salt", Integer)),
        since(3, nullable("key_file_fingerprint", Integer)),
        since(3, nullable("key_file", Name)),
    ],
};

/// A row for each world and map key.
pub(crate) const MAPS: Table = Table {
    name: "maps",
    order: &["world", "map_key"],
    columns: &[
        column("world", Name),
        column("map_key", Name),
        column("map_name", Name),
        column("is_template", Flag),
        column("boss_reported", Flag),
        column("in_catalog", Flag),
        nullable("width", Integer),
        nullable("height", Integer),
        nullable("mob_count", Integer),
        nullable("npc_count", Integer),
        nullable("boss_spawns", Integer),
        nullable("added_on", Date),
        nullable("retired_on", Date),
        nullable("last_pruned_visit_at", Time),
        since(2, nullable("nosave", Flag)),
        since(3, nullable("stated_memory_bytes", Integer)),
        since(3, nullable("stated_load_us", Integer)),
    ],
};

/// A row for each world, day, server, origin, content version and map key.
pub(crate) const MAP_DAYS: Table = Table {
    name: "map_days",
    order: &["world", "day", "server", "origin"],
    columns: &[
        column("world", Name),
        column("day", Date),
        column("server", Name),
        column("origin", Word),
        column("content_version", Name),
        column("map_key", Name),
        column("visits", Integer),
        column("unique_players", Integer),
        column("player_minutes", Real),
        column("active_minutes", Real),
        column("occupied_minutes", Real),
        column("peak_players", Integer),
        nullable("last_visited_at", Time),
        column("npc_interactions", Integer),
        column("mob_kills", Integer),
        column("packets", Integer),
        column("bytes", Integer),
        nullable("mob_count", Integer),
        nullable("npc_count", Integer),
        nullable("memory_bytes", Integer),
        nullable("cpu_ms", Real),
        nullable("work_ms", Real),
        nullable("tick_count", Integer),
        nullable("tick_total_ms", Real),
        nullable("tick_p50_ms", Real),
        nullable("tick_p99_ms", Real),
        nullable("tick_max_ms", Real),
        column("totals", Blob),
        column("sketches", Blob),
        column("quarters", Blob),
        column("lifecycle", Blob),
        column("transitions", Blob),
    ],
};

/// A row for each world, day, server, origin, content version and run.
pub(crate) const SERVER_DAYS: Table = Table {
    name: "server_days",
    order: &["world", "day", "server", "origin"],
    columns: &[
        column("world", Name),
        column("day", Date),
        column("server", Name),
        column("origin", Word),
        column("content_version", Name),
        column("run", Integer),
        column("running_minutes", Real),
        column("observed_minutes", Real),
        nullable("last_report_at", Time),
        nullable("tick_count", Integer),
        nullable("tick_total_ms", Real),
        nullable("tick_max_ms", Real),
        column("dropped_events", Integer),
        column("dropped_frames", Integer),
        column("overflow_maps", Integer),
        column("totals", Blob),
        column("quarters", Blob),
    ],
};

/// A row for each commit to a server's day that is still being collected. Each blob holds that
/// column of all the commit's rows, compressed.
pub(crate) const JOURNAL: Table = Table {
    name: "journal",
    order: &["world", "day", "server", "origin", "entry_number"],
    columns: &[
        since(2, column("world", Name)),
        column("day", Date),
        column("server", Name),
        column("origin", Word),
        column("entry_number", Integer),
        column("is_published", Flag),
        column("running_ms", Integer),
        column("committed_at", Time),
        column("row_keys", Blob),
        column("totals", Blob),
        column("sketches", Blob),
        column("quarters", Blob),
        column("lifecycle", Blob),
        column("transitions", Blob),
    ],
};

/// A row for each unbroken stretch that a server day observed, in Unix milliseconds. For the views.
/// A map that some of the day's polls could not count has rows of its own instead.
pub(crate) const OBSERVED_SPANS: Table = Table {
    name: "observed_spans",
    order: &["world", "day", "server", "origin"],
    columns: &[
        column("world", Name),
        column("day", Date),
        column("server", Name),
        column("origin", Word),
        column("run", Integer),
        column("start_ms", Integer),
        column("end_ms", Integer),
        since(3, nullable("polls_saved_maps", Flag)),
        since(3, nullable("map_key", Name)),
        // These three are set where each map has a process of its own.
        since(3, nullable("day_start_ms", Integer)),
        since(3, nullable("day_end_ms", Integer)),
        since(3, nullable("is_unbroken", Flag)),
    ],
};

/// A row for each stall that a server day keeps, with its largest cause. For the views. A stall that
/// hung past midnight has a row on each day.
pub(crate) const STALL_REPORTS: Table = Table {
    name: "stall_reports",
    order: &["world", "day", "server", "origin"],
    columns: &[
        since(3, column("world", Name)),
        column("day", Date),
        column("server", Name),
        column("origin", Word),
        nullable("loop_name", Name),
        column("started_at", Time),
        column("duration_ms", Real),
        column("ended", Flag),
        nullable("players", Integer),
        nullable("cpu_ms", Real),
        nullable("waiting_for_cpu_ms", Real),
        nullable("blocked_ms", Real),
        nullable("gc_ms", Real),
        nullable("map_key", Name),
        nullable("phase", Name),
        nullable("activity", Name),
        nullable("cause_ms", Real),
    ],
};

/// A row for each world, server, origin, run and map key, with the day on which the run first
/// named the map, and the instant if the server added the map while running.
pub(crate) const RUN_MAPS: Table = Table {
    name: "run_maps",
    order: &["world", "run", "map_key"],
    columns: &[
        column("world", Name),
        column("server", Name),
        column("origin", Word),
        column("run", Integer),
        column("map_key", Name),
        column("day", Date),
        since(3, nullable("added_ms", Integer)),
    ],
};

/// A row for each kill and spawn. No columns are unique.
pub(crate) const BOSS_EVENTS: Table = Table {
    name: "boss_events",
    order: &["world", "day"],
    columns: &[
        column("world", Name),
        column("day", Date),
        column("server", Name),
        column("origin", Word),
        column("map_key", Name),
        column("happened_at", Time),
        column("instant_order", Integer),
        column("on_instance", Flag),
        column("spawn", Name),
        column("is_kill", Flag),
        nullable("respawn_at", Time),
    ],
};

/// A row for each unbroken range of a run's sequence numbers that a world holds.
pub(crate) const COLLECTED_FRAMES: Table = Table {
    name: "collected_frames",
    order: &["world", "run"],
    columns: &[
        column("world", Name),
        column("run", Integer),
        column("first_sequence", Integer),
        column("end_sequence", Integer),
    ],
};

/// A row for each world, day, server, origin and part number.
pub(crate) const IMPORTED_ROWS: Table = Table {
    name: "imported_rows",
    order: &["world", "server", "origin", "day", "part_number"],
    columns: &[
        column("world", Name),
        column("day", Date),
        column("server", Name),
        column("origin", Word),
        column("part_number", Integer),
        column("content", Blob),
    ],
};

/// A row for each world, server and origin that has imported rows.
pub(crate) const IMPORT_SOURCES: Table = Table {
    name: "import_sources",
    order: &["world", "server", "origin"],
    columns: &[
        since(3, column("world", Name)),
        column("server", Name),
        column("origin", Word),
        column("content", Blob),
    ],
};

/// A row for each map that the settings count under another name. For the views.
pub(crate) const MAP_ALIASES: Table = Table {
    name: "map_aliases",
    order: &["world", "map_key"],
    columns: &[
        since(3, column("world", Name)),
        column("map_key", Name),
        column("target_key", Name),
        column("target_name", Name),
    ],
};

/// A row for each world, day, server and origin with players, once its summaries are in their rows.
/// For the views.
pub(crate) const PLAYER_DAYS: Table = Table {
    name: "player_days",
    order: &["world", "day", "server", "origin"],
    columns: &[
        since(3, column("world", Name)),
        column("day", Date),
        column("server", Name),
        column("origin", Word),
        nullable("unique_players", Integer),
        nullable("peak_players", Integer),
        nullable("sessions", Integer),
    ],
};

/// For each of those, a row for each pair of maps that players went straight between.
pub(crate) const MAP_FLOWS: Table = Table {
    name: "map_flows",
    order: &["world", "day", "server", "origin"],
    columns: &[
        since(3, column("world", Name)),
        column("day", Date),
        column("server", Name),
        column("origin", Word),
        column("from_key", Name),
        column("to_key", Name),
        column("moves", Integer),
    ],
};
