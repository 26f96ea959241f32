//! A quick first reading of a spool file: which frames it holds, and for which world.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{Read, Take};

use maplens_pipeline::{Feed, pipeline};
use maplens_spool::{Damage, Frame, FrameReader, Item, ReadError, SpoolFile};
use maplens_summary::{RangeSet, Span};

use crate::count::storable;

/// Enough to ride out the frames that hold histograms, which take longer on both sides.
const FRAMES_AHEAD: usize = 16;

/// A run's part of a file.
pub(super) struct RunSurvey {
    pub(super) world: Option<String>,
    pub(super) server: String,
    /// `None` for a process that reports no players.
    pub(super) key_fingerprint: Option<u64>,
    pub(super) frames: RangeSet<u64>,
}

pub(super) struct Survey {
    pub(super) file: SpoolFile,
    pub(super) runs: BTreeMap<u64, RunSurvey>,
    pub(super) damage: Vec<Damage>,
}

/// Reads a file as far as it reached when it was listed.
fn open(file: &SpoolFile) -> Result<FrameReader<Take<File>>, ReadError> {
    Ok(FrameReader::new(File::open(&file.path)?.take(file.len)))
}

/// Hands over a run's frames with their sequence numbers; `None` for one that makes no sense.
/// Decoding is a large part of the work, so it has a thread of its own.
pub(super) fn for_frames(
    file: &SpoolFile,
    run: u64,
    mut on_frame: impl FnMut(u64, Option<Frame>) + Send,
) -> Result<(), ReadError> {
    let items = open(file)?;
    let decode = |feed: &Feed<_>| {
        for item in items {
            if let Item::Frame(raw) = item?
                && raw.run == run
                && !only(raw.sequence).is_empty()
                && feed.send((raw.sequence, raw.decode())).is_err()
            {
                break;
            }
        }
        Ok(())
    };
    let (decoded, ()) = pipeline(FRAMES_AHEAD, decode, |frames| {
        frames.for_each(|(sequence, frame)| on_frame(sequence, frame));
    });
    decoded
}

/// The span that holds one sequence number; empty for one that no store could hold.
pub(super) fn only(sequence: u64) -> Span<u64> {
    Span::new(sequence, sequence.saturating_add(1).min(i64::MAX.cast_unsigned()))
}

pub(super) fn count(frames: &RangeSet<u64>) -> u64 {
    frames.spans().iter().map(|span| span.end - span.start).sum()
}

impl Survey {
    pub(super) fn of(file: SpoolFile) -> Result<Self, ReadError> {
        let (mut runs, mut damage) = (BTreeMap::new(), Vec::new());
        for item in open(&file)? {
            let raw = match item? {
                Item::Frame(raw) => raw,
                Item::Damage(found) => {
                    damage.push(found);
                    continue;
                }
            };
            if !runs.contains_key(&raw.run)
                && let Some(frame) = raw.decode()
            {
                let key_fingerprint = frame.owns_presence.then_some(frame.key_fingerprint);
                let (server, frames) = (storable(&frame.server), RangeSet::default());
                runs.insert(
                    raw.run,
                    RunSurvey { world: frame.world, server, key_fingerprint, frames },
                );
            }
            if let Some(run) = runs.get_mut(&raw.run) {
                run.frames.insert(only(raw.sequence));
            }
        }
        Ok(Self { file, runs, damage })
    }
}
