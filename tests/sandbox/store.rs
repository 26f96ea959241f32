//! The store that a test works on.

use std::path::Path;

/// A store that does not exist yet.
pub struct TestStore {
    /// The value of `--store`.
    pub location: String,
}

impl TestStore {
    pub fn new(folder: &Path) -> Self {
        Self { location: folder.join("store.duckdb").to_str().unwrap().to_owned() }
    }
}
