//! The reading of operators' files, through the public functions of `input`.

#![allow(clippy::unwrap_used, reason = "a failure in a test's scaffolding should fail the test")]

mod bad_input;
mod catalogs;
mod events;
mod numbers;
mod reader;
mod saved_forms;
mod text_files;
mod times;
mod trees;
