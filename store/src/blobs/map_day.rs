//! The blobs of a map's day.

use std::collections::BTreeMap;
use std::sync::Arc;

use maplens_summary::{MapDay, MapQuarter, Parts, Quarters, TickHistogram};

use super::phases;
use super::sections::{BlobWriter, Sections, Tag};
use super::{Blob, InBlobs};

const PHASES: Tag = 1;
const MOB_MEMORY: Tag = 2;
const LOOPS: Tag = 3;
const DECISIONS: Tag = 10;
const MOVES: Tag = 11;
const PARTIES: Tag = 12;
const PHASE_QUARTERS: Tag = 41;

/// Each loop's share of the cost. `None` is all of it, which is the usual case.
type LoopShares = BTreeMap<Arc<str>, Option<Quarters<MapQuarter>>>;

impl InBlobs for MapDay {
    const BLOBS: &[Blob] =
        &[Blob::Totals, Blob::Sketches, Blob::Quarters, Blob::Lifecycle, Blob::Transitions];

    fn encode(&self, blob: Blob) -> Vec<u8> {
        let writer = match blob {
            Blob::Totals => BlobWriter::new(&(&self.totals, &self.occupied))
                .section(PHASES, &self.phases)
                .section(MOB_MEMORY, &self.mob_memory_bytes),
            Blob::Sketches => BlobWriter::new(&(&self.players, &self.tick_histogram)),
            Blob::JournalSketches => {
                BlobWriter::new(&(&self.players, self.tick_histogram.to_steps()))
            }
            Blob::Quarters => BlobWriter::new(&self.quarters)
                .section(LOOPS, &loop_shares(self))
                .section(PHASE_QUARTERS, &phases::packed(&self.phase_quarters)),
            Blob::Lifecycle => BlobWriter::new(&self.lifecycle)
                .section(PARTIES, &self.parties)
                .section(DECISIONS, &self.decisions),
            Blob::Transitions => BlobWriter::new(&self.transitions).section(MOVES, &self.moves),
        };
        writer.finish()
    }

    fn decode(&mut self, blob: Blob, bytes: &[u8], parts: Parts) -> postcard::Result<()> {
        let sections;
        match blob {
            Blob::Totals => {
                ((self.totals, self.occupied), sections) = Sections::after(bytes)?;
                self.phases = sections.get(PHASES)?;
                self.mob_memory_bytes = sections.get(MOB_MEMORY)?;
            }
            Blob::Sketches => ((self.players, self.tick_histogram), _) = Sections::after(bytes)?,
            Blob::JournalSketches => {
                let ((players, (steps, counts)), _) = Sections::after(bytes)?;
                self.players = players;
                self.tick_histogram = TickHistogram::from_steps(steps, counts);
            }
            Blob::Quarters => {
                let quarters;
                (quarters, sections) = Sections::after(bytes)?;
                if parts.loops {
                    for (name, share) in sections.get::<LoopShares>(LOOPS)? {
                        self.loops.insert(name, share.unwrap_or_else(|| whole_cost(&quarters)));
                    }
                }
                if parts.phases {
                    self.phase_quarters = phases::unpacked(sections.get(PHASE_QUARTERS)?);
                }
                if parts.quarters {
                    self.quarters = quarters;
                }
            }
            Blob::Lifecycle => {
                (self.lifecycle, sections) = Sections::after(bytes)?;
                if parts.decisions {
                    self.decisions = sections.get(DECISIONS)?;
                }
                if parts.lifecycle {
                    self.parties = sections.get(PARTIES)?;
                } else {
                    self.lifecycle = Default::default();
                }
            }
            Blob::Transitions => {
                (self.transitions, sections) = Sections::after(bytes)?;
                if parts.moves {
                    self.moves = sections.get(MOVES)?;
                }
                if !parts.transitions {
                    self.transitions.clear();
                }
            }
        }
        Ok(())
    }
}

fn loop_shares(day: &MapDay) -> LoopShares {
    let shares = day.loops.iter().map(|(name, share)| {
        (name.clone(), (*share != whole_cost(&day.quarters)).then(|| share.clone()))
    });
    shares.collect()
}

/// The share of a loop that did all of a map's ticks and work.
fn whole_cost(quarters: &Quarters<MapQuarter>) -> Quarters<MapQuarter> {
    let mut whole = Quarters::default();
    for &(quarter, MapQuarter { ticks, work_ns, .. }) in quarters.entries() {
        if ticks.count > 0 || work_ns > 0 {
            *whole.at(quarter) = MapQuarter { ticks, work_ns, ..MapQuarter::default() };
        }
    }
    whole
}
