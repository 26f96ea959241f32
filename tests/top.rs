//! End-to-end tests: top.
