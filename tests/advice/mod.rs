//! `recommend`, `backtest` and the trade-off of `map`, through the binary.

mod commands;
mod obedient_host;
