//! `backtest` and `recommend`, on histories that are written down by the minute.

#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod choosing;
mod costs;
mod hosts;
mod previous;
mod replay;
mod rules;
mod today;
mod validation;
mod worlds;
