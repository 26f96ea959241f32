//! End-to-end tests: capacity.
