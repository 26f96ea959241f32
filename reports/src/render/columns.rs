//! The columns of each answer's rows in CSV and Parquet.

use maplens_keeper::policy::PreloadWindow;

use super::cells::{Batch, Cells, Field, cells};
use crate::model::Policy;
use crate::questions::advice::{
    Confidence, DecisionRow, MapAdvice, MapOutcome, Outcome, Reason, WeightSource,
};
use crate::questions::audit::{Fault, Finding, FindingKind};
use crate::questions::check::{Problem, ProblemKind, Trouble};
use crate::questions::compare::ComparedMap;
use crate::questions::expensive::ExpensiveMap;
use crate::questions::export::{DayUsage, PeriodUsage};
use crate::questions::lag::{LagMap, LagQuarter};
use crate::questions::map_usage::{MapUsage, Phase};
use crate::questions::never_visited::UnvisitedMap;
use crate::questions::split::Move;
use crate::questions::status::ServerStatus;

/// A column for each field, or several for a field that is a row itself. Leaving a field out does
/// not compile.
macro_rules! row {
    ($row:ty: $($field:ident),+) => {
        impl Field for $row {
            fn add_to(batch: &mut Batch, _: &str, rows: Vec<Option<&Self>>) {
                let _every_field = |Self { $($field: _),+ }: Self| ();
                $(Field::add_to(
                    batch,
                    stringify!($field).trim_start_matches("r#"),
                    rows.iter().map(|row| row.map(|row| &row.$field)).collect(),
                );)+
            }
        }
    };
}

cells!(Text: String => Clone::clone);
cells!(Text: Policy, Confidence, Reason, WeightSource, FindingKind, Fault, ProblemKind, Trouble => ToString::to_string);
cells!(Text: Vec<LagMap>, Vec<Phase>, Vec<PreloadWindow> => |list| serde_json::json!(list).to_string());

row!(MapUsage: map, visits, unique_players, player_minutes, active_minutes, peak_players,
    first_visited_at, last_visited_at, observed_minutes, occupied_minutes, npc_interactions,
    mob_kills, packets, bytes, mob_count, npc_count, memory_bytes, cpu_ms, work_ms, tick_count,
    tick_total_ms, tick_p50_ms, tick_p99_ms, tick_max_ms, cost_ms);
row!(DayUsage: day, usage);
row!(PeriodUsage: day, starts_at, map, visits, player_minutes, peak_players, observed_minutes,
    occupied_minutes, tick_count, tick_max_ms, cost_ms);
row!(Problem: kind, server, detail);
row!(ExpensiveMap: usage, loaded_minutes, mean_players, cost_ms_per_minute,
    empty_cost_ms_per_minute, cost_ms_per_player_minute, times_expected, phases);
row!(UnvisitedMap: map, observed_minutes, last_visited_at, too_early);
row!(ServerStatus: server, last_report_at, runs, maps, running_minutes, observed_minutes,
    dropped_events, dropped_frames, overflow_maps, clock_dropped_minutes, stray_leaves);
row!(Finding: kind, map, server, other_server, at, detail);
row!(ComparedMap: map, times_expected, cost_ms_per_minute_before, cost_ms_per_minute_after,
    expected_ms_per_minute, mean_players_before, mean_players_after);
row!(LagQuarter: at, server, players, load, rounds, overruns, mean_tick_ms, worst_tick_ms,
    unaccounted_ms, slowest_map, slowest_map_tick_ms, heaviest, r#loop);
row!(Move: map, from, to, peak_load, boss_risk);
row!(MapAdvice: map, policy, evict_mobs_after_s, unload_after_s, confidence, reason, cold_loads,
    baseline_cold_loads, memory_bytes, weight_source, weekly_burst, has_boss, preload, mob_respawns,
    baseline_mob_respawns, memory_saved_bytes, saved_share);
row!(Outcome: cold_loads, first_loads, idle_resident_minutes, mob_respawns, wait_seconds,
    idle_tick_ms, measured_cold_loads, measured_first_loads, preloads, players_waiting,
    player_wait_seconds, measured_preloads, shadow_cold_loads, shadow_first_loads, shadow_preloads);
row!(DecisionRow: time, map, action);
row!(MapOutcome: map, policy, evict_mobs_after_s, unload_after_s, outcome, by_forecast);
