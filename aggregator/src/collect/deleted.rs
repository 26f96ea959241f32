//! Charges what was lost with deleted spool files to the servers that wrote them.

use std::collections::BTreeMap;

use maplens_spool::Frame;
use maplens_summary::{Batch, Calendar, Origin, RunKey, ServerDayKey, Timestamp};

use super::CollectOptions;
use crate::count::{add_drops, storable};

/// Stands for runs that are not known. Its days hold drops, and no running time.
const UNKNOWN_RUN: i64 = 0;

/// Adds the losses that a frame reports to the batches of their worlds. In a shared spool they may
/// be another server's, and another world's.
pub(super) fn count_deleted(
    frame: &Frame,
    options: &CollectOptions,
    calendar: Calendar,
    worlds: &mut BTreeMap<String, Batch>,
) {
    let time = Timestamp(frame.start_ms);
    for deleted in &frame.deleted {
        let Ok(world) = options.world_of(deleted.world.as_deref()) else { continue };
        let server = storable(&deleted.server).into();
        let run = RunKey { server, origin: Origin::Probe, run: UNKNOWN_RUN };
        let key = ServerDayKey { day: calendar.day_of(time), run, content_version: "".into() };
        let day = worlds.entry(world.to_owned()).or_default().server_days.entry(key).or_default();
        add_drops(day, time, deleted.drops);
    }
}
