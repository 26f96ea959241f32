//! Charges what was lost with deleted spool files to the servers that wrote them.

use std::collections::BTreeMap;
use std::ops::Range;

use maplens_spool::Frame;
use maplens_summary::{
    Batch, Calendar, Drops, LostFrames, Origin, RangeSet, RunKey, ServerDay, ServerDayKey, Span,
    Timestamp,
};

use super::{CollectOptions, survey};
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
    let day_key = |server: &str, run: i64| {
        let run = RunKey { server: storable(server).into(), origin: Origin::Probe, run };
        ServerDayKey { day: calendar.day_of(time), run, content_version: "".into() }
    };
    for deleted in &frame.deleted {
        let Ok(world) = options.world_of(deleted.world.as_deref()) else { continue };
        let days = &mut worlds.entry(world.to_owned()).or_default().server_days;
        let day = days.entry(day_key(&deleted.server, UNKNOWN_RUN)).or_default();
        add_drops(day, time, deleted.drops);
    }
    // Readers count those that the store lacks, once each, however often they were reported.
    for deleted in frame.deleted_frames.iter().filter(|deleted| !deleted.sequences.is_empty()) {
        let Ok(world) = options.world_of(deleted.world.as_deref()) else { continue };
        let days = &mut worlds.entry(world.to_owned()).or_default().server_days;
        let day = days.entry(day_key(&deleted.server, deleted.run.cast_signed())).or_default();
        let Range { start, end } = deleted.sequences;
        day.lost_frames.insert(LostFrames { at: time, first_sequence: start, end_sequence: end });
    }
}

/// All that a day says was lost, as far as the frames that are `held` show.
pub(super) fn drops_of(day: &ServerDay, held: Option<&RangeSet<u64>>) -> Drops {
    let lost = day.lost_frames.iter().map(|lost| Span::new(lost.first_sequence, lost.end_sequence));
    let missing = RangeSet::from_iter(lost).difference(held.unwrap_or(&RangeSet::default()));
    Drops { frames: day.drops.frames.saturating_add(survey::count(&missing)), ..day.drops }
}
