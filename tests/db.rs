//! End-to-end tests: db.
