//! The blobs of a server's day.

use std::collections::BTreeMap;
use std::sync::Arc;

use maplens_summary::{Parts, Quarters, ServerDay, ServerQuarter};

use super::sections::{BlobWriter, Sections, Tag};
use super::{Blob, InBlobs};

const HOST: Tag = 1;
const IS_GATEWAY: Tag = 2;
const LOOP_LIMITS: Tag = 3;
const LOOP_ROUNDS: Tag = 4;
const POLLS_SAVED_MAPS: Tag = 5;
const HAS_MOVES: Tag = 10;
const POLLS: Tag = 11;
const POLICIES: Tag = 12;
const PLAYER_KEYS: Tag = 20;
const STAY_LENGTHS: Tag = 21;
const LOST_FRAMES: Tag = 22;
const UNCOUNTED: Tag = 23;
const STALLS: Tag = 30;
const ACTIVITIES: Tag = 31;
const PEAK_PLAYERS: Tag = 40;
const HOST_TIMEOUTS: Tag = 50;
const PROMISES: Tag = 51;
const POLICY_PROBLEMS: Tag = 52;
const RESIDENT_BYTES: Tag = 53;
const PROCESS_PER_MAP: Tag = 54;

/// Each named loop's budget and threads.
type LoopLimits = BTreeMap<Arc<str>, (Option<u64>, Option<u32>)>;
type LoopRounds = BTreeMap<Arc<str>, Quarters<ServerQuarter>>;

impl InBlobs for ServerDay {
    const BLOBS: &[Blob] = &[Blob::Totals, Blob::Quarters];

    fn encode(&self, blob: Blob) -> Vec<u8> {
        let loops = self.loops.iter().map(|(name, day)| (name.clone(), day));
        match blob {
            Blob::Totals => {
                let Self { running, observed, drops, stray_leaves, poll_interval_ms, .. } = self;
                let limits = loops.map(|(name, day)| (name, (day.budget_ns, day.threads)));
                BlobWriter::new(&(running, observed, drops, stray_leaves, poll_interval_ms))
                    .section(HOST, &self.host)
                    .section(IS_GATEWAY, &self.is_gateway)
                    .section(PROCESS_PER_MAP, &self.process_per_map)
                    .section(POLLS_SAVED_MAPS, &self.polls_saved_maps)
                    .section(PEAK_PLAYERS, &self.peak_players)
                    .section(HAS_MOVES, &self.has_moves)
                    .section(POLLS, &self.polls)
                    .section(POLICIES, &self.policies)
                    .section(PLAYER_KEYS, &self.player_keys)
                    .section(STAY_LENGTHS, &self.stay_lengths)
                    .section(LOST_FRAMES, &self.lost_frames)
                    .section(UNCOUNTED, &self.uncounted)
                    .section(HOST_TIMEOUTS, &self.own_timeouts)
                    .section(PROMISES, &self.promises)
                    .section(POLICY_PROBLEMS, &self.policy_problems)
                    .section(RESIDENT_BYTES, &self.resident_bytes)
                    .section(LOOP_LIMITS, &limits.collect::<LoopLimits>())
                    .finish()
            }
            Blob::Quarters => {
                let rounds: LoopRounds =
                    loops.map(|(name, day)| (name, day.quarters.clone())).collect();
                BlobWriter::new(&self.quarters)
                    .section(LOOP_ROUNDS, &rounds)
                    .section(STALLS, &self.stalls)
                    .section(ACTIVITIES, &self.activities)
                    .finish()
            }
            _ => Vec::new(),
        }
    }

    fn decode(&mut self, blob: Blob, bytes: &[u8], parts: Parts) -> postcard::Result<()> {
        let sections;
        match blob {
            Blob::Totals => {
                let Self { running, observed, drops, stray_leaves, poll_interval_ms, .. } = self;
                ((*running, *observed, *drops, *stray_leaves, *poll_interval_ms), sections) =
                    Sections::after(bytes)?;
                self.host = sections.get(HOST)?;
                self.own_timeouts = sections.get(HOST_TIMEOUTS)?;
                self.promises = sections.get(PROMISES)?;
                self.policy_problems = sections.get(POLICY_PROBLEMS)?;
                self.is_gateway = sections.get(IS_GATEWAY)?;
                self.process_per_map = sections.get(PROCESS_PER_MAP)?;
                self.polls_saved_maps = sections.get(POLLS_SAVED_MAPS)?;
                self.peak_players = sections.get(PEAK_PLAYERS)?;
                self.player_keys = sections.get(PLAYER_KEYS)?;
                self.stay_lengths = sections.get(STAY_LENGTHS)?;
                self.lost_frames = sections.get(LOST_FRAMES)?;
                self.uncounted = sections.get(UNCOUNTED)?;
                self.has_moves = sections.get(HAS_MOVES)?;
                if parts.moves {
                    self.polls = sections.get(POLLS)?;
                }
                if parts.decisions {
                    self.policies = sections.get(POLICIES)?;
                    self.resident_bytes = sections.get(RESIDENT_BYTES)?;
                }
                for (name, limits) in sections.get::<LoopLimits>(LOOP_LIMITS)? {
                    let day = self.loops.entry(name).or_default();
                    (day.budget_ns, day.threads) = limits;
                }
            }
            Blob::Quarters if parts.quarters => {
                (self.quarters, sections) = Sections::after(bytes)?;
                self.stalls = sections.get(STALLS)?;
                if parts.activities {
                    self.activities = sections.get(ACTIVITIES)?;
                }
                for (name, rounds) in sections.get::<LoopRounds>(LOOP_ROUNDS)? {
                    self.loops.entry(name).or_default().quarters = rounds;
                }
            }
            _ => {}
        }
        Ok(())
    }
}
