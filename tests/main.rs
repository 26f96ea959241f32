//! End-to-end tests through the built binary. They are one program, so that it is linked once.

#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod advice;
mod agreement;
mod capacity;
mod check;
mod collector;
mod command_line;
mod counting;
mod db;
mod demo;
mod evidence;
mod figures;
mod follow_ups;
mod formats;
mod histories;
mod importing;
mod manual;
mod players;
mod probed;
mod questions;
mod record;
mod reimporting;
mod released_formats;
mod report;
mod sandbox;
mod snapshots;
mod sql;
mod sql_views;
mod stalls;
mod summary;
mod their_files;
mod top;
mod writing_files;
