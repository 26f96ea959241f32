//! The columns of these answers' rows, in CSV, Parquet and `sql`.

use super::compare::ComparedMap;
use super::split::Move;
use crate::core::cells::row;

row!(ComparedMap: map, times_expected, cost_ms_per_minute_before, cost_ms_per_minute_after,
    expected_ms_per_minute, mean_players_before, mean_players_after, phase, activity);
row!(Move: map, from, to, peak_load, boss_risk);
