//! The latest long costs that went by no ring. A cell only adds costs up, so it could not say
//! which of them fell in one round.

use std::sync::Mutex;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use maplens_spool::MapId;

use super::evidence::{Part, RoundEvidence, Source};
use crate::clock::{Clock, Stamp};
use crate::cost::{CostKind, LoopNumber};
use crate::sync::Padded;
use crate::threads::{ThreadId, current_thread};

/// Shorter costs are too many to note, since all threads share one count of the notes.
const SHORTEST_NS: u64 = 1_000_000;
const CAPACITY: u64 = 1024;

#[derive(Clone, Copy)]
pub(crate) enum LongCostKind {
    Cost(LoopNumber, CostKind),
    Load,
    Respawn,
}

#[derive(Clone, Copy)]
struct Note {
    /// Tells it from an older or a newer note in the same slot.
    number: u64,
    map: MapId,
    kind: LongCostKind,
    nanos: u64,
    ended: Stamp,
    thread: ThreadId,
}

/// Note number `n` goes to slot `n % CAPACITY`, over whatever was there.
pub(crate) struct LongCosts {
    count: Padded<AtomicU64>,
    slots: Box<[Mutex<Option<Note>>]>,
}

impl LongCosts {
    pub fn new() -> Self {
        let slots: Box<[_]> = (0..CAPACITY).map(|_| Mutex::new(None)).collect();
        // On some systems a mutex allocates when it is first used, which must not be in a hook.
        slots.iter().for_each(|slot| drop(slot.try_lock()));
        Self { count: Padded::default(), slots }
    }

    /// The number of the next note.
    #[inline]
    pub fn count(&self) -> u64 {
        self.count.0.load(Relaxed)
    }

    fn slot(&self, number: u64) -> &Mutex<Option<Note>> {
        &self.slots[(number % CAPACITY) as usize]
    }

    /// Notes a cost that has just ended, if it is long.
    #[inline]
    pub fn note(&self, clock: &Clock, map: MapId, kind: LongCostKind, nanos: u64) {
        if nanos >= SHORTEST_NS {
            std::hint::cold_path();
            let number = self.count.0.fetch_add(1, Relaxed);
            let ended = clock.stamp();
            if let Ok(mut slot) = self.slot(number).try_lock() {
                *slot = Some(Note { number, map, kind, nanos, ended, thread: current_thread() });
            }
        }
    }

    /// Adds the notes from number `first` on that ended during the round, and are its loop's.
    pub fn add_to(&self, round: &mut RoundEvidence, first: u64, clock: &Clock, thread: ThreadId) {
        let end = self.count();
        for number in first.max(end.saturating_sub(CAPACITY))..end {
            let note = self.slot(number).try_lock().ok().and_then(|note| *note);
            let Some(note) = note.filter(|note| note.number == number) else { continue };
            let ago_ns = clock.nanos_between(note.ended, round.until);
            let Some(into_round_ns) = round.nanos.checked_sub(ago_ns) else { continue };
            // The host's clock and the probe's may differ a little.
            let began_inside = note.nanos <= into_round_ns.saturating_add(round.nanos / 20);
            let is_inline = note.thread == thread && began_inside;
            let source = match note.kind {
                LongCostKind::Cost(number, _) if number != round.loop_number => continue,
                LongCostKind::Cost(_, kind) => Source::Cost(kind),
                LongCostKind::Load => Source::Load { is_respawn: false, is_inline },
                LongCostKind::Respawn => Source::Load { is_respawn: true, is_inline },
            };
            let nanos = if began_inside { note.nanos } else { into_round_ns };
            round.add_part(Part { map: note.map, source, nanos });
        }
    }
}
