//! `recommend`, `backtest`, `outcome`, `policy` and the trade-off of `map`, through the binary.

mod commands;
mod decisions;
mod evicting_host;
mod obedient_host;
mod one_reader;
mod refresh;
