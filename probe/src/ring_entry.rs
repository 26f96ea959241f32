//! What a ring's words mean.
//!
//! Nearly every word is a map's [`Cost`]. No map has the id zero, which leaves room for two more:
//!
//! ```text
//! a round           │ map 0, tick, nanoseconds │
//! a timed activity  │ map 0, work, depth       │ outermost │ … │ innermost │ nanoseconds │
//! ```

use maplens_spool::MapId;

use crate::activity::{ActivityStack, Doing, MAX_DEPTH};
use crate::cost::{Cost, CostKind, Phase};
use crate::ring::RingWriter;

const NO_MAP: MapId = 0;

pub(crate) enum RingEntry<'a> {
    Cost(Cost),
    Round {
        nanos: u64,
    },
    /// One run of the last activity of `path`, inside those before it.
    Activity {
        path: &'a [Doing],
        nanos: u64,
    },
}

/// False if the round was not written.
pub(crate) fn write_round(writer: &mut RingWriter, nanos: u64) -> bool {
    let round = Cost { map: NO_MAP, kind: CostKind::Tick, nanos };
    round.pack().is_some_and(|word| writer.push(&[word]))
}

/// Writes a run of the activity at this depth of the stack. False if it was not written.
pub(crate) fn write_activity(
    writer: &mut RingWriter,
    stack: &ActivityStack,
    depth: usize,
    nanos: u64,
) -> bool {
    let heading = Cost { map: NO_MAP, kind: CostKind::Work(Phase::NONE), nanos: depth as u64 };
    let Some(heading) = heading.pack().filter(|_| depth <= MAX_DEPTH) else { return false };
    let mut words = [heading; MAX_DEPTH + 2];
    for (word, doing) in words[1..].iter_mut().zip(stack.outermost(depth)) {
        *word = doing.pack();
    }
    words[depth + 1] = nanos;
    writer.push(&words[..depth + 2])
}

#[inline]
pub(crate) fn read_entries(mut words: impl Iterator<Item = u64>, mut take: impl FnMut(RingEntry)) {
    let mut path = Vec::new();
    while let Some(word) = words.next() {
        match Cost::unpack(word) {
            Cost { map: NO_MAP, kind: CostKind::Tick, nanos } => take(RingEntry::Round { nanos }),
            Cost { map: NO_MAP, nanos: depth, .. } => {
                path.clear();
                path.extend(words.by_ref().take(MAX_DEPTH.min(depth as usize)).map(Doing::unpack));
                if let Some(nanos) = words.next() {
                    take(RingEntry::Activity { path: &path, nanos });
                }
            }
            cost => take(RingEntry::Cost(cost)),
        }
    }
}
