//! Answers and advice from maplens day summaries.
//!
//! [`core`] reads stored days into a history and loads, and has the tables and units that answers
//! are told in. Each feature then keeps its questions, their sentences and their rows together, and
//! uses only those before it: [`usage`], [`advice`], [`map`], [`capacity`], [`stalls`], [`health`]
//! and [`overview`]. [`render`] writes any answer in any format, and [`sql`] runs the operator's own
//! query over answers' rows.
//!
//! A question is one function, from a [`Reader`](core::Reader) and the question's options to an
//! [`Answer`](core::Answer) that is plain data. The answer's fields are its JSON keys. Each question
//! declares what it reads as a `NEEDS` constant, so that [`overview`] can read once for all of them.

pub mod advice;
pub mod capacity;
pub mod core;
pub mod health;
pub mod map;
pub mod overview;
pub mod render;
pub mod sql;
pub mod stalls;
pub mod usage;

pub use crate::core::{Baseline, Globs, Policy, Settings, did_you_mean, units};
