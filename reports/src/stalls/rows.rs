//! The columns of these answers' rows, in CSV, Parquet and `sql`.

use super::lag::{LagMap, LagQuarter};
use crate::core::cells::{cells, row};

cells!(Text: Vec<LagMap> => |list| serde_json::json!(list).to_string());

row!(LagQuarter: at, server, players, load, rounds, overruns, mean_tick_ms, worst_tick_ms,
    unaccounted_ms, slowest_map, slowest_map_tick_ms, heaviest, r#loop);
