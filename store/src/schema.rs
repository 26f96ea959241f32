//! The tables, described once for both back ends.
//!
//! Blobs hold the summaries and are all that maplens reads back. The plain figures beside them are
//! written for people, SQL and dashboards.

use Kind::{Blob, Date, Flag, Integer, Name, Real, Time};

/// The newest schema that this build reads, and the one that it writes.
pub const SCHEMA_VERSION: i64 = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Flag,
    Integer,
    Real,
    /// Text of at most `MAX_NAME_CHARS`, compared exactly.
    Name,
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
}

#[derive(Debug)]
pub(crate) struct Table {
    pub(crate) name: &'static str,
    pub(crate) columns: &'static [Column],
}

const fn column(name: &'static str, kind: Kind) -> Column {
    Column { name, kind, nullable: false }
}

const fn nullable(name: &'static str, kind: Kind) -> Column {
    Column { name, kind, nullable: true }
}

pub(crate) const TABLES: [&Table; 9] = [
    &STORE_INFO,
    &WORLDS,
    &MAPS,
    &MAP_DAYS,
    &SERVER_DAYS,
    &RUN_MAPS,
    &BOSS_EVENTS,
    &COLLECTED_FRAMES,
    &IMPORTED_ROWS,
];

/// One row.
pub(crate) const STORE_INFO: Table = Table {
    name: "store_info",
    columns: &[column("schema_version", Integer), column("timezone", Name)],
};

/// A row for each world that holds player hashes.
pub(crate) const WORLDS: Table =
    Table { name: "worlds", columns: &[column("world", Name), column("key_fingerprint", Integer)] };

/// A row for each world and map key.
pub(crate) const MAPS: Table = Table {
    name: "maps",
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
    ],
};

/// A row for each world, day, server, origin, content version and map key.
pub(crate) const MAP_DAYS: Table = Table {
    name: "map_days",
    columns: &[
        column("world", Name),
        column("day", Date),
        column("server", Name),
        column("origin", Name),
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
    columns: &[
        column("world", Name),
        column("day", Date),
        column("server", Name),
        column("origin", Name),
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

/// A row for each world, server, origin, run and map key, with the day on which the run first
/// named the map.
pub(crate) const RUN_MAPS: Table = Table {
    name: "run_maps",
    columns: &[
        column("world", Name),
        column("server", Name),
        column("origin", Name),
        column("run", Integer),
        column("map_key", Name),
        column("day", Date),
    ],
};

/// A row for each kill and spawn. No columns are unique.
pub(crate) const BOSS_EVENTS: Table = Table {
    name: "boss_events",
    columns: &[
        column("world", Name),
        column("day", Date),
        column("server", Name),
        column("origin", Name),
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
    columns: &[
        column("world", Name),
        column("day", Date),
        column("server", Name),
        column("origin", Name),
        column("part_number", Integer),
        column("content", Blob),
    ],
};
