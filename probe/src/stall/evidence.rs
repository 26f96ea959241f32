//! What is known of one long round, in a form that a hook can fill in without allocating.

use std::ops::Range;

use maplens_spool::MapId;

use crate::clock::Stamp;
use crate::cost::{CostKind, LoopNumber};
use crate::threads::ThreadId;

/// The most lanes of one loop: one for each of 64 threads, and one for their round.
pub(crate) const MAX_LANES: usize = 65;
const MAX_PARTS: usize = 32;

#[derive(Clone, Debug)]
pub(crate) struct RoundEvidence {
    pub loop_number: LoopNumber,
    /// `None` where the host timed the round, and told only how long it took.
    pub began: Option<Stamp>,
    /// Its end or, if it goes on, the time of this evidence.
    pub until: Stamp,
    pub nanos: u64,
    /// `None` unless one thread is known to have run all of it.
    pub thread: Option<ThreadId>,
    pub gc_ns: Option<u64>,
    /// What was written to the loop's rings meanwhile. The drain reads the words from there.
    pub stretches: Vec<Stretch>,
    /// The largest of the costs that went by no ring.
    pub parts: Vec<Part>,
}

#[derive(Clone, Debug)]
pub(crate) struct Stretch {
    pub lane: usize,
    pub positions: Range<u64>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Part {
    pub map: MapId,
    pub source: Source,
    pub nanos: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Source {
    Cost(CostKind),
    /// A map's load, or the respawn of its mobs.
    Load {
        is_respawn: bool,
        /// It ran on the round's thread, and began during the round. Any other ran beside the
        /// round, which may or may not have waited for it.
        is_inline: bool,
    },
}

impl RoundEvidence {
    /// With all the room that it can need.
    pub fn empty() -> Self {
        Self {
            loop_number: 0,
            began: None,
            until: 0,
            nanos: 0,
            thread: None,
            gc_ns: None,
            stretches: Vec::with_capacity(MAX_LANES),
            parts: Vec::with_capacity(MAX_PARTS),
        }
    }

    /// Once there is no room, a part takes the place of a smaller one.
    pub fn add_part(&mut self, new: Part) {
        let is_same = |part: &&mut Part| part.map == new.map && part.source == new.source;
        if let Some(part) = self.parts.iter_mut().find(is_same) {
            part.nanos = part.nanos.saturating_add(new.nanos);
        } else if self.parts.len() < MAX_PARTS {
            self.parts.push(new);
        } else if let Some(smallest) = self.parts.iter_mut().min_by_key(|part| part.nanos)
            && smallest.nanos < new.nanos
        {
            *smallest = new;
        }
    }
}
