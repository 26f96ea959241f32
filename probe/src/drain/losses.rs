//! What is lost with a spool file that no collector has stored.
//!
//! The file may itself report drops, and earlier deletions. Those move on to the frame that reports
//! this deletion, so they survive however often the spool wraps round.

use std::fs::File;
use std::io::{Seek, SeekFrom};

use maplens_spool::{DeletedDrops, DeletedFrames, Drops, Frame, FrameReader, Item};

/// The frames of any earlier runs are only counted, so that a report stays short.
const MAX_RUNS: usize = 16;

#[derive(Default)]
pub(super) struct Losses {
    /// One entry for each run.
    pub frames: Vec<DeletedFrames>,
    /// One entry for each server.
    pub drops: Vec<DeletedDrops>,
}

impl Losses {
    /// How many frames follow the first `collected_len` bytes, and what is lost with them.
    pub fn in_file(mut file: &File, collected_len: u64) -> (u64, Self) {
        let mut frames = 0;
        let mut losses = Self::default();
        if file.seek(SeekFrom::Start(collected_len)).is_ok() {
            let whole = FrameReader::new(file).filter_map(|item| match item {
                Ok(Item::Frame(raw)) => raw.decode(),
                _ => None,
            });
            for frame in whole {
                frames += 1;
                losses.add_frame(&frame);
            }
        }
        (frames, losses)
    }

    pub fn add_frame(&mut self, frame: &Frame) {
        self.add_all(&frame.deleted_frames, &frame.deleted);
        // A failed write ends a file, so frames that were never written came just before its head.
        let unwritten = frame.drops.frames;
        let first = frame.sequence.saturating_sub(unwritten.saturating_add(unwritten.min(1)));
        self.add_frames(&DeletedFrames {
            world: frame.world.clone(),
            server: frame.server.clone(),
            run: frame.run,
            sequences: first..frame.sequence.saturating_add(1),
        });
        self.add_drops(&frame.world, &frame.server, Drops { frames: 0, ..frame.drops });
    }

    pub fn add_all(&mut self, frames: &[DeletedFrames], drops: &[DeletedDrops]) {
        frames.iter().for_each(|frames| self.add_frames(frames));
        drops.iter().for_each(|other| self.add_drops(&other.world, &other.server, other.drops));
    }

    fn add_frames(&mut self, new: &DeletedFrames) {
        if let Some(known) = self.frames.iter_mut().find(|known| known.run == new.run) {
            known.sequences.start = known.sequences.start.min(new.sequences.start);
            known.sequences.end = known.sequences.end.max(new.sequences.end);
            return;
        }
        self.frames.push(new.clone());
        if self.frames.len() > MAX_RUNS {
            let DeletedFrames { world, server, sequences, .. } = self.frames.remove(0);
            let frames = sequences.end.saturating_sub(sequences.start);
            self.add_drops(&world, &server, Drops { frames, ..Drops::default() });
        }
    }

    fn add_drops(&mut self, world: &Option<String>, server: &str, drops: Drops) {
        match self.drops.iter_mut().find(|known| known.world == *world && known.server == server) {
            _ if !drops.any() => {}
            Some(DeletedDrops { drops: sum, .. }) => {
                sum.events = sum.events.saturating_add(drops.events);
                sum.frames = sum.frames.saturating_add(drops.frames);
                sum.maps = sum.maps.saturating_add(drops.maps);
                sum.clock_ms = sum.clock_ms.saturating_add(drops.clock_ms);
            }
            None => {
                self.drops.push(DeletedDrops { world: world.clone(), server: server.into(), drops })
            }
        }
    }
}
