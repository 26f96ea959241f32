//! End-to-end tests: their files.
