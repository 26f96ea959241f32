//! One piece of a map's cost, and how it is packed into a word of a ring.

use maplens_spool::MapId;

/// The most phases that a probe can name. A model can afford only one.
pub(crate) const MAX_PHASES: usize = if cfg!(all(test, maplens_loom)) { 1 } else { 31 };

/// In place of a map's id, which is never zero: the cost is one round of the ring's loop.
pub(crate) const WHOLE_ROUND: MapId = 0;

// The C# package packs words too, so this layout is part of the ABI.
const NANOS_BITS: u32 = 30;
const KIND_BITS: u32 = 6;
const MAP_SHIFT: u32 = NANOS_BITS + KIND_BITS;
/// In a kind. The bits below it are the phase's number.
const IS_WORK: u8 = 32;

/// A [registered](crate::Probe::register_phase) name for a part of a map's cost, such as `ai` or
/// `scripts`. Use it only with the probe that gave it. The default is [`Phase::NONE`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Phase(u8);

impl Phase {
    /// No phase: the cost is recorded without a name.
    pub const NONE: Self = Self(0);

    /// Phases are numbered from 1. Any other number is no phase.
    #[inline(always)]
    pub(crate) fn numbered(number: usize) -> Self {
        if number <= MAX_PHASES { Self(number as u8) } else { Self::NONE }
    }

    /// Its place among the probe's phases.
    #[inline(always)]
    pub(crate) fn index(self) -> Option<usize> {
        usize::from(self.0).checked_sub(1)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CostKind {
    Tick,
    /// Names time that a tick also records. Never with `Phase::NONE`.
    PartOfTick(Phase),
    Work(Phase),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Cost {
    pub map: MapId,
    pub kind: CostKind,
    pub nanos: u64,
}

impl Cost {
    /// `None` for over a second, or for an id from 2^28 on.
    #[inline(always)]
    pub fn pack(self) -> Option<u64> {
        let kind = match self.kind {
            CostKind::Tick => 0,
            CostKind::PartOfTick(phase) => phase.0,
            CostKind::Work(phase) => IS_WORK | phase.0,
        };
        (self.map >> (u64::BITS - MAP_SHIFT) == 0 && self.nanos >> NANOS_BITS == 0)
            .then_some(self.map << MAP_SHIFT | u64::from(kind) << NANOS_BITS | self.nanos)
    }

    #[inline]
    pub fn unpack(word: u64) -> Self {
        let kind = match (word >> NANOS_BITS) as u8 % (1 << KIND_BITS) {
            0 => CostKind::Tick,
            phase @ ..IS_WORK => CostKind::PartOfTick(Phase(phase)),
            work => CostKind::Work(Phase(work - IS_WORK)),
        };
        Self { map: word >> MAP_SHIFT, kind, nanos: word % (1 << NANOS_BITS) }
    }
}

#[cfg(all(test, not(maplens_loom)))]
mod tests {
    use super::*;

    #[test]
    fn a_cost_is_packed_exactly_or_not_at_all() {
        let last = Phase::numbered(MAX_PHASES);
        let works = [Phase::NONE, last].map(CostKind::Work);
        for kind in [CostKind::Tick, CostKind::PartOfTick(last)].into_iter().chain(works) {
            let largest = Cost { map: (1 << 28) - 1, kind, nanos: (1 << 30) - 1 };
            assert_eq!(largest.pack().map(Cost::unpack), Some(largest));
            assert_eq!(Cost { map: 1 << 28, ..largest }.pack(), None);
            assert_eq!(Cost { nanos: 1 << 30, ..largest }.pack(), None);
        }
    }
}
