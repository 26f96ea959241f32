//! End-to-end tests: advice.
