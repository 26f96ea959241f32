//! Answers and advice from maplens day summaries.
//!
//! Each folder uses only those before it:
//!
//! - [`model`] reads stored days into a history and loads.
//! - [`questions`] has one function for each question, which returns plain data.
//! - [`present`] puts an answer into sentences and tables.
//! - [`render`] writes it for a terminal, or as Markdown, HTML, JSON, CSV or Parquet.
//! - [`sql`] runs the operator's own query over answers' rows.

pub mod model;
pub mod present;
pub mod questions;
pub mod render;
pub mod sql;

pub use model::{Baseline, Globs, Policy, Settings, did_you_mean};
pub use present::units;
