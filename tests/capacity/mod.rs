//! `split`, `audit`, `lag` and `compare`.

mod audit;
mod compare;
mod headroom;
mod lag;
mod loops;
mod memory;
mod partitions;
mod simulated;
mod split;
mod what_if;

use crate::sandbox::Sandbox;

/// A sandbox with an event log. A time without a date, such as `20:00:00`, is on 5 January 2026.
fn log(rows: &str) -> Sandbox {
    let dated = rows.lines().map(str::trim).filter(|row| !row.is_empty()).map(|row| {
        let (time, rest) = row.split_once(',').unwrap();
        let date = if time.contains('T') { "" } else { "2026-01-05T" };
        format!("{date}{time}Z,{rest}\n")
    });
    Sandbox::with_events(&dated.collect::<String>())
}

/// The rows for a quarter hour in which each map's ticks take so many milliseconds.
fn ticks(time: &str, server: &str, maps: &[(&str, u32)]) -> String {
    maps.iter().map(|(map, ms)| format!("{time},{server},tick,{map},,{ms}000,,9000\n")).collect()
}
