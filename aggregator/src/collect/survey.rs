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

/// Less than this at the end of a run's last file is taken for a frame that is being written.
const LONGEST_UNFINISHED_BYTES: u64 = 16 * 1024;

/// A run's part of a file.
pub(super) struct RunSurvey {
    pub(super) world: Option<String>,
    pub(super) server: String,
    /// `None` for a process that reports no players.
    pub(super) key_fingerprint: Option<u64>,
    pub(super) frames: RangeSet<u64>,
    /// The probe itself says that it lost frames just before this file.
    follows_loss: bool,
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
        let mut runs = BTreeMap::<u64, RunSurvey>::new();
        let mut damage = Vec::new();
        for item in open(&file)? {
            let raw = match item? {
                Item::Frame(raw) => raw,
                Item::Damage(found) => {
                    damage.push(found);
                    continue;
                }
            };
            // A file opens with a roster alone, so its first report is in its second frame.
            if runs.get(&raw.run).is_none_or(|run| count(&run.frames) < 2)
                && let Some(frame) = raw.decode()
            {
                let run = runs.entry(raw.run).or_insert_with(|| RunSurvey {
                    world: frame.world.clone(),
                    server: storable(&frame.server),
                    key_fingerprint: frame.owns_presence.then_some(frame.key_fingerprint),
                    frames: RangeSet::default(),
                    follows_loss: false,
                });
                run.follows_loss |= frame.drops.frames > 0;
            }
            if let Some(run) = runs.get_mut(&raw.run) {
                run.frames.insert(only(raw.sequence));
            }
        }
        Ok(Self { file, runs, damage })
    }

    /// The numbers that a run's frames would have in this file, were it not damaged. `next` is the
    /// run's next file.
    pub(super) fn intended(&self, run: u64, next: Option<&Self>) -> Option<Span<u64>> {
        let found = self.runs[&run].frames.extent().filter(|_| !self.damage.is_empty())?;
        let start = self.first_sequence().filter(|_| self.runs.len() == 1);
        let at_end = self.damage.last().filter(|damage| damage.at_end);
        let end = at_end.and_then(|damage| match next {
            Some(next) if next.runs[&run].follows_loss => None,
            Some(next) => next.first_sequence(),
            None => (damage.len > LONGEST_UNFINISHED_BYTES).then_some(found.end + 1),
        });
        Some(Span::new(
            start.unwrap_or(found.start).min(found.start),
            end.unwrap_or(0).max(found.end),
        ))
    }

    /// As the file's name gives it.
    fn first_sequence(&self) -> Option<u64> {
        let name = self.file.path.file_stem()?.to_str()?;
        name.splitn(3, '-').nth(2)?.parse().ok()
    }
}
