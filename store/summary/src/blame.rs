//! What a stall is put down to. Every command, view and alert takes that from here.

use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};
use std::sync::Arc;

use maplens_spool::{ACTIVITY_SEPARATOR, LOAD_PHASE, RESPAWN_PHASE, SHORTEST_STALL_NS};

use crate::{Merge, Stall, StallCause};

/// The one thing that the evidence points to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Blame {
    /// A map, a phase or an activity that the host named.
    Named(StallCause),
    /// The host named most of the time, in parts that have nothing in common.
    ManyParts,
    /// The thread was ready to run, and the machine ran something else.
    BusyMachine,
    GarbageCollector,
    /// The loop began no round.
    NoRound,
    UnnamedComputing,
    UnnamedBlocking,
    /// Too little was measured to say.
    Unknown,
}

impl Blame {
    /// The cause, if the host named it.
    pub fn named(&self) -> Option<&StallCause> {
        match self {
            Self::Named(cause) => Some(cause),
            _ => None,
        }
    }
}

impl Stall {
    /// Its causes, the largest first. Whatever happened to be running when the machine or the
    /// garbage collector stopped the thread is innocent, unless it would have been a stall anyway.
    pub fn blamed(&self) -> &[StallCause] {
        if self.stopped_ns() <= self.named_ns {
            return &self.causes;
        }
        let guilty = self.causes.partition_point(|cause| cause.nanos >= SHORTEST_STALL_NS);
        &self.causes[..guilty]
    }

    /// What took more than half of its time.
    pub fn blame(&self) -> Blame {
        let thread = self.thread;
        let own_ns = self.duration_ns.saturating_sub(self.stopped_ns());
        let takes_most = |nanos: Option<u64>| nanos.is_some_and(|nanos| nanos > own_ns / 2);
        let causes = self.blamed();
        let mut candidates = WIDENINGS.iter().filter_map(|widen| largest(causes, *widen));
        if let Some(cause) = candidates.find(|cause| takes_most(Some(cause.nanos))) {
            return Blame::Named(cause);
        }
        if self.stopped_ns() > own_ns {
            let is_collector = thread.gc_ns > thread.waiting_for_cpu_ns;
            return if is_collector { Blame::GarbageCollector } else { Blame::BusyMachine };
        }
        match causes.first() {
            Some(first) if takes_most(Some(self.named_ns)) => match first.nanos {
                SHORTEST_STALL_NS.. => Blame::Named(first.clone()),
                _ => Blame::ManyParts,
            },
            _ if self.between_rounds => Blame::NoRound,
            _ if takes_most(thread.blocked_ns) => Blame::UnnamedBlocking,
            _ if takes_most(thread.cpu_ns) => Blame::UnnamedComputing,
            _ => Blame::Unknown,
        }
    }

    /// The time for which the machine or the garbage collector kept the thread from running.
    fn stopped_ns(&self) -> u64 {
        let waiting_ns = self.thread.waiting_for_cpu_ns.unwrap_or(0);
        waiting_ns.saturating_add(self.thread.gc_ns.unwrap_or(0))
    }
}

/// Leaves out some of a cause's names, so that causes which share the rest add up.
type Widening = fn(StallCause) -> StallCause;

/// From the most exact. One script on a hundred maps is one culprit, and so is a script that runs
/// a hundred different queries.
const WIDENINGS: [Widening; 7] = [
    |cause| cause,
    |cause| StallCause { map: cause.map.filter(|_| cause.activity.is_none()), ..cause },
    |cause| StallCause { activity: outermost(&cause), ..cause },
    |cause| StallCause { map: None, activity: outermost(&cause), ..cause },
    |cause| StallCause { activity: None, ..cause },
    |cause| StallCause { phase: None, activity: None, ..cause },
    |cause| StallCause { map: None, activity: None, ..cause },
];

fn outermost(cause: &StallCause) -> Option<Arc<str>> {
    cause.activity.as_ref()?.split(ACTIVITY_SEPARATOR).next().map(Arc::from)
}

/// The largest of the widened causes that still names something.
fn largest(causes: &[StallCause], widen: Widening) -> Option<StallCause> {
    let mut sums = BTreeMap::<StallCause, u64>::new();
    for cause in causes {
        let names = widen(StallCause { nanos: 0, ..cause.clone() });
        sums.entry(names).or_default().merge(&cause.nanos);
    }
    sums.remove(&StallCause::default());
    let (names, nanos) = sums.into_iter().max_by_key(|(_, nanos)| *nanos)?;
    Some(StallCause { nanos, ..names })
}

impl Display for StallCause {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        match (self.activity.as_deref(), self.phase.as_deref(), &self.map) {
            (Some(activity), phase, map) => {
                out.write_str(activity)?;
                map.iter().try_for_each(|map| write!(out, " on {map}"))?;
                phase.iter().try_for_each(|phase| write!(out, " ({phase})"))
            }
            (None, Some(LOAD_PHASE), Some(map)) => write!(out, "the load of {map}"),
            (None, Some(RESPAWN_PHASE), Some(map)) => write!(out, "the respawn of mobs on {map}"),
            (None, Some(phase), Some(map)) => write!(out, "the {phase} phase on {map}"),
            (None, Some(phase), None) => write!(out, "the {phase} phase"),
            (None, None, Some(map)) => write!(out, "the map {map}"),
            (None, None, None) => out.write_str("work without a name"),
        }
    }
}

impl Display for Blame {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Named(cause) => return cause.fmt(out),
            Self::ManyParts => "many maps or activities at once",
            Self::BusyMachine => "waiting for a processor, on a busy machine",
            Self::GarbageCollector => "garbage collection",
            Self::NoRound => "the loop began no round",
            Self::UnnamedComputing => "computing, in work that the server does not name",
            Self::UnnamedBlocking => "blocked, on something that the server does not name",
            Self::Unknown => "cause not measured",
        })
    }
}
