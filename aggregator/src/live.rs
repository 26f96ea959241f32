//! The state of running servers, straight from their spools.
