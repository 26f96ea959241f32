//! How the probe itself is doing.

/// The probe's own figures. Counts run from its start, and are brought up to date at each flush.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Health {
    /// Maps registered and not released.
    pub live_maps: u64,
    /// Frames that reached the spool.
    pub frames_written: u64,
    /// Their size.
    pub bytes_written: u64,
    /// Events that did not fit the queue. When this rises, [`reconcile`](crate::Map::reconcile).
    pub dropped_events: u64,
    /// Frames that could not be written, or were deleted before they were collected.
    pub dropped_frames: u64,
    /// Maps, loops and phases that were refused: one too many, or a blank or overlong name.
    pub refused_maps: u64,
    /// Milliseconds given up because the wall clock stepped back over them.
    pub dropped_clock_ms: u64,
    /// Runs of activities whose cost was not recorded, since their recorder had no room.
    pub dropped_activities: u64,
    /// Why the latest write failed, if it did.
    pub write_error: Option<String>,
}
