//! Lets a caller show how long work is getting on.

/// Hears of progress. `()` ignores it.
pub trait Progress: Sync {
    /// A new stage of `total` units begins.
    fn begin(&self, _stage: &str, _total: u64) {}

    /// Some more units of the current stage are done.
    fn advance(&self, _units: u64) {}
}

impl Progress for () {}
