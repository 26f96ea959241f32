//! The columns of these answers' rows, in CSV, Parquet and `sql`.

use maplens_policy::{Policy, PreloadWindow};

use super::{Confidence, DecisionRow, MapAdvice, MapOutcome, Outcome, Reason, WeightSource};
use crate::core::cells::{cells, row};

cells!(Text: Policy, Confidence, Reason, WeightSource => ToString::to_string);
cells!(Text: Vec<PreloadWindow> => |list| serde_json::json!(list).to_string());

row!(MapAdvice: map, policy, evict_mobs_after_s, unload_after_s, confidence, reason, cold_loads,
    baseline_cold_loads, memory_bytes, weight_source, weekly_burst, has_boss, preload, mob_respawns,
    baseline_mob_respawns, memory_saved_bytes, saved_share);
row!(Outcome: cold_loads, first_loads, idle_resident_minutes, mob_respawns, wait_seconds,
    idle_tick_ms, measured_cold_loads, measured_first_loads, preloads, players_waiting,
    player_wait_seconds, measured_preloads, shadow_cold_loads, shadow_first_loads, shadow_preloads);
row!(DecisionRow: time, map, action);
row!(MapOutcome: map, policy, evict_mobs_after_s, unload_after_s, outcome, by_forecast);
