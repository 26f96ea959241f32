//! The reading of operators' files, through the crate's public functions.

#![allow(clippy::unwrap_used, reason = "a failure in a test's scaffolding should fail the test")]

mod bad_input;
mod catalogs;
mod clients;
mod columns;
mod encodings;
mod events;
mod numbers;
mod parquet;
mod queries;
mod reader;
mod repeats;
mod saved_forms;
mod shapes;
mod spacing;
mod text_files;
mod times;
mod trees;
