//! End-to-end tests: sql views.
