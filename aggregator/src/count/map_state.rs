//! What holds for a map right now, and what that adds up to over time.

use maplens_spool::Measure;
use maplens_summary::{Intervals, Residency, Span, Timestamp};

use super::{DaySummaryBuilder, Knowledge};
use crate::MapIndex;

pub(super) const GAUGES: [Measure; 3] = [Measure::Mobs, Measure::Npcs, Measure::MemoryBytes];

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct MapState {
    /// Time up to here has been counted.
    pub(super) since: Timestamp,
    /// Players who count, idle or not.
    pub(super) present: u32,
    pub(super) idle: u32,
    pub(super) ignored: u32,
    /// Nobody was on it when the instant `since` began.
    pub(super) was_empty: bool,
    pub(super) residency: Option<Residency>,
    /// The last value of each of [`GAUGES`].
    pub(super) gauges: [Option<u64>; 3],
}

impl MapState {
    pub(super) fn occupants(&self) -> u32 {
        self.present + self.ignored
    }

    /// Whether time passing on it adds nothing.
    pub(super) fn is_blank(&self) -> bool {
        self.occupants() == 0 && self.residency.is_none() && self.gauges == [None; 3]
    }

    /// Counts a span throughout which this state held.
    pub(super) fn count(
        &self,
        map: MapIndex,
        span: Span,
        knowledge: Knowledge,
        summaries: &mut DaySummaryBuilder,
    ) {
        let occupied = knowledge == Knowledge::Presence && self.occupants() > 0;
        let Some(seen) = summaries.seen_better.presence_on(map).filter(|_| occupied) else {
            return self.count_part(map, span, occupied, summaries);
        };
        let seen: Intervals = seen.within(span).collect();
        for part in Intervals::from_iter([span]).difference(&seen).spans() {
            self.count_part(map, *part, true, summaries);
        }
        for part in seen.spans() {
            self.count_part(map, *part, false, summaries);
        }
    }

    fn count_part(
        &self,
        map: MapIndex,
        span: Span,
        occupied: bool,
        summaries: &mut DaySummaryBuilder,
    ) {
        if !occupied && self.residency.is_none() && self.gauges == [None; 3] {
            return;
        }
        let flow = summaries.flow();
        for (quarter, part) in summaries.kept(span).by_quarter() {
            let Some(day) = summaries.map(part.start, map) else { continue };
            let millis = part.len_ms();
            let totals = &mut day.totals;
            if occupied {
                day.occupied.insert(part);
            }
            if occupied && self.present > 0 {
                totals.player_ms += i64::from(self.present) * millis;
                totals.active_ms += i64::from(self.present - self.idle) * millis;
                totals.peak_players = totals.peak_players.max(self.present);
                let quarter = day.quarters.at(quarter);
                quarter.player_ms += i64::from(self.present) * millis;
                quarter.peak_players = quarter.peak_players.max(self.present);
                let players = self.present.cast_signed();
                let came = flow(part.start, 0, players);
                let went = flow(part.end, 0, -players);
                if came.at < went.at {
                    day.moves.flows.add(came);
                    day.moves.flows.add(went);
                }
            }
            match self.residency {
                None => {}
                Some(Residency::Loaded) => day.lifecycle.loaded.insert(part),
                Some(Residency::Evicted) => {
                    day.lifecycle.loaded.insert(part);
                    day.lifecycle.evicted.insert(part);
                }
                Some(Residency::Unloaded) => {
                    day.lifecycle.unloaded.insert(part);
                    continue;
                }
            }
            let [mobs, npcs, memory] = self.gauges;
            totals.mob_count = totals.mob_count.max(mobs);
            totals.npc_count = totals.npc_count.max(npcs);
            totals.memory_bytes = totals.memory_bytes.max(memory);
            // A host that zeroes the gauge is saying that the map is not in memory.
            if let Some(bytes @ 1..) = memory {
                totals.memory_byte_ms += u128::from(bytes) * millis as u128;
                totals.memory_ms += millis;
            }
        }
    }
}
