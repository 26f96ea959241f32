//! The columns of these answers' rows, in CSV, Parquet and `sql`.

use maplens_summary::{Blame, ListedCause, ListedStall};

use super::lag::{LagMap, LagQuarter};
use crate::core::cells::{cells, row};

cells!(Text: Vec<LagMap>, Vec<ListedCause> => |list| serde_json::json!(list).to_string());
cells!(Text: Blame => ToString::to_string);

row!(LagQuarter: at, server, players, load, rounds, overruns, mean_tick_ms, worst_tick_ms,
    unaccounted_ms, slowest_map, slowest_map_tick_ms, heaviest, r#loop, late_ms);
row!(ListedStall: at, duration_ms, ended, hung, server, r#loop, players, cpu_ms,
    waiting_for_cpu_ms, blocked_ms, gc_ms, cause, map, phase, activity, causes);
