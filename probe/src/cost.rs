//! One piece of a map's cost, and how it is packed into a word.
//!
//! ```text
//!  63            36   35    34   30 29           0
//! ┌────────────────┬───────┬───────┬──────────────┐
//! │    map's id    │ work? │ phase │ nanoseconds  │
//! └────────────────┴───────┴───────┴──────────────┘
//! ```
//!
//! The C# package packs ticks too, so this layout is part of the ABI.

use maplens_spool::MapId;

/// The most phases that a probe can name. A model can afford only one.
pub(crate) const MAX_PHASES: usize = if cfg!(all(test, maplens_loom)) { 1 } else { 31 };

/// A loop's place among its probe's loops.
pub(crate) type LoopNumber = usize;
/// The loop of the hooks that name none.
pub(crate) const UNNAMED_LOOP: LoopNumber = 0;
/// The most named loops.
pub(crate) const MAX_LOOPS: usize = 256;

pub(crate) const PHASE_SHIFT: u32 = 30;
pub(crate) const MAP_SHIFT: u32 = 36;
const PHASE_BITS: u32 = 5;
const IS_WORK: u64 = 1 << (PHASE_SHIFT + PHASE_BITS);

/// A [registered](crate::Probe::register_phase) name for a part of a map's cost, such as `ai` or
/// `scripts`. Use it only with the probe that gave it. The default is [`Phase::NONE`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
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

    /// A word that holds only this phase.
    #[inline(always)]
    pub(crate) fn pack(self) -> u64 {
        u64::from(self.0) << PHASE_SHIFT
    }

    #[inline(always)]
    pub(crate) fn unpack(word: u64) -> Self {
        Self((word >> PHASE_SHIFT) as u8 % (1 << PHASE_BITS))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CostKind {
    Tick,
    /// Names time that a tick also records. Never with `Phase::NONE`.
    PartOfTick(Phase),
    Work(Phase),
}

impl CostKind {
    #[inline(always)]
    pub fn phase(self) -> Phase {
        match self {
            Self::Tick => Phase::NONE,
            Self::PartOfTick(phase) | Self::Work(phase) => phase,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Cost {
    pub map: MapId,
    pub kind: CostKind,
    pub nanos: u64,
}

/// Whether a word has room for this id. A probe would have to register 268 million maps.
#[inline(always)]
pub(crate) fn fits_in_a_word(map: MapId) -> bool {
    map >> (u64::BITS - MAP_SHIFT) == 0
}

impl Cost {
    /// `None` if the word has no room for the id, or for the time, which is 1.07 s at most.
    #[inline(always)]
    pub fn pack(self) -> Option<u64> {
        let work = if matches!(self.kind, CostKind::Work(_)) { IS_WORK } else { 0 };
        let word = self.map << MAP_SHIFT | work | self.kind.phase().pack() | self.nanos;
        (fits_in_a_word(self.map) && self.nanos >> PHASE_SHIFT == 0).then_some(word)
    }

    #[inline]
    pub fn unpack(word: u64) -> Self {
        let kind = match Phase::unpack(word) {
            phase if word & IS_WORK != 0 => CostKind::Work(phase),
            Phase::NONE => CostKind::Tick,
            phase => CostKind::PartOfTick(phase),
        };
        Self { map: word >> MAP_SHIFT, kind, nanos: word % (1 << PHASE_SHIFT) }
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
