//! The columns of these answers' rows, in CSV, Parquet and `sql`.

use maplens_policy::{Policy, PreloadWindow};

use super::{
    Confidence, DecisionRow, Figures, MapAdvice, MapOutcome, MapSetting, Outcome, PolicyChange,
    PolicyOutcome, Reason, Standing, WeightSource,
};
use crate::core::cells::{Batch, Field, cells, row};

cells!(Text: Policy, Confidence, Reason, WeightSource, MapSetting, Standing => ToString::to_string);
cells!(Text: Vec<PreloadWindow> => |list| serde_json::json!(list).to_string());
cells!(Whole: i64 => Clone::clone);

row!(MapAdvice: map, policy, evict_mobs_after_s, unload_after_s, confidence, reason, cold_loads,
    baseline_cold_loads, memory_bytes, weight_source, weekly_burst, has_boss, preload, mob_respawns,
    baseline_mob_respawns, memory_saved_bytes, saved_share, today_cold_loads, today_mob_respawns);
row!(Outcome: cold_loads, first_loads, idle_resident_minutes, mob_respawns, wait_seconds,
    idle_tick_ms, measured_cold_loads, measured_first_loads, preloads, players_waiting,
    player_wait_seconds, measured_preloads, shadow_cold_loads, shadow_first_loads, shadow_preloads,
    measured_respawns, shadow_respawns);
row!(DecisionRow: time, map, action);
row!(MapOutcome: map, policy, evict_mobs_after_s, unload_after_s, outcome, by_forecast);
row!(PolicyChange: map, from, to);
row!(PolicyOutcome: version, shadow, servers, from, to, observed_minutes, standing, waits, respawns,
    measured, promised, expected, own_rule);

/// Each column is named after the side that it is of, such as `measured_waits_per_day`.
impl Field for Figures {
    fn add_to(batch: &mut Batch, side: &str, rows: Vec<Option<&Self>>) {
        for (name, figure) in Self::ALL {
            let cells = Vec::from_iter(rows.iter().map(|row| row.and_then(figure)));
            Option::add_to(batch, &format!("{side}_{name}"), cells.iter().map(Some).collect());
        }
    }
}
