//! The columns of these answers' rows, in CSV, Parquet and `sql`.

use super::expensive::ExpensiveMap;
use super::export::{DayUsage, PeriodUsage};
use super::map_usage::{MapUsage, Phase};
use super::never_visited::UnvisitedMap;
use super::players::{MapFlow, PlayerDay};
use super::status::ServerStatus;
use crate::core::cells::{cells, row};

cells!(Text: Vec<Phase> => |list| serde_json::json!(list).to_string());

row!(MapUsage: map, visits, unique_players, player_minutes, active_minutes, peak_players,
    first_visited_at, last_visited_at, observed_minutes, occupied_minutes, npc_interactions,
    mob_kills, packets, bytes, mob_count, npc_count, memory_bytes, cpu_ms, work_ms, tick_count,
    tick_total_ms, tick_p50_ms, tick_p99_ms, tick_max_ms, cost_ms, mean_visit_minutes,
    session_ends, peak_is_lower_bound);
row!(DayUsage: day, usage);
row!(PeriodUsage: day, starts_at, map, visits, player_minutes, peak_players, observed_minutes,
    occupied_minutes, tick_count, tick_max_ms, cost_ms, server, version, phase);
row!(ExpensiveMap: usage, loaded_minutes, mean_players, cost_ms_per_minute,
    empty_cost_ms_per_minute, cost_ms_per_player_minute, times_expected, phases);
row!(UnvisitedMap: map, observed_minutes, last_visited_at, too_early);
row!(ServerStatus: server, last_report_at, runs, maps, running_minutes, observed_minutes,
    dropped_events, dropped_frames, overflow_maps, clock_dropped_minutes, stray_leaves);
row!(PlayerDay: day, unique_players, mean_players, peak_players, sessions, player_minutes,
    observed_minutes);
row!(MapFlow: from_map, to_map, moves);
